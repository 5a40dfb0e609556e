# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["mediapipe==0.10.21"]
# ///
"""Times Polysign's whole job in turns with MediaPipe Holistic's tracking: `uv run peer.py POLYSIGN VIDEO...`.

Decoding counts on both sides. Polysign is timed as a whole process; Holistic, after its imports.
"""

import statistics
import subprocess
import sys
import time

import cv2
import mediapipe

ROUNDS = 3


def track_with_holistic(videos: list[str]) -> int:
    """Returns the number of frames."""
    frames = 0
    with mediapipe.solutions.holistic.Holistic() as holistic:
        for video in videos:
            capture = cv2.VideoCapture(video)
            while (frame := capture.read()[1]) is not None:
                holistic.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
                frames += 1
    return frames


def main(polysign: str, videos: list[str]) -> None:
    ratios = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        frames = track_with_holistic(videos)
        switched = time.perf_counter()
        subprocess.run([polysign, "translate", "--", *videos], check=True, capture_output=True)
        theirs, ours = frames / (switched - started), frames / (time.perf_counter() - switched)
        ratios.append(ours / theirs)
        print(f"{frames} frames: Holistic {theirs:.1f} frames/s, Polysign {ours:.1f}", flush=True)
    print(f"ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit("name some videos, as in: make peer VIDEOS='a.mp4 b.mp4'")
    main(sys.argv[1], sys.argv[2:])

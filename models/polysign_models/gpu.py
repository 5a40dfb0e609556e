"""Proves and times the CUDA path: `python3 gpu.py POLYSIGN VIDEO...`. It needs nothing but Python itself."""

import json
import subprocess
import sys
import time
from typing import Any


def run(*command: str) -> tuple[list[Any], float]:
    """Each line of JSON that a command prints, and the seconds that it took."""
    started = time.perf_counter()
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return list(map(json.loads, lines)), time.perf_counter() - started


def main(polysign: str, videos: list[str], device: str = "cuda") -> None:
    (live,), _ = run(polysign, "bench", "--live", "--format=json", f"--device={device}", "--", videos[0])
    # The reason names any network that could not be captured as a graph, as one with a node on the CPU cannot.
    print(f"device: {live['device_reason']}")
    print(f"start: {live['seconds_to_first_frame']} s")
    print(f"live: {live['frame_to_landmarks_ms_p95']} ms from a frame to its landmarks, at the 95th percentile")
    (counted,), _ = run(polysign, "bench", "--format=json", f"--device={device}", "--", *videos)
    print(f"one file at a time: {counted['frames_per_second']} frames/s")

    signs = []
    for each in (device, "cpu"):
        results, seconds = run(polysign, "translate", "--format=json", f"--device={each}", "--", *videos)
        print(f"translate on {each}: {counted['frames'] / seconds:.0f} frames/s, start included")
        signs.append([[sign["sign"] for line in result["captions"] for sign in line["signs"]] for result in results])
    same = sum(ours == theirs for ours, theirs in zip(*signs, strict=True))
    print(f"the same signs as the CPU in {same} of {len(videos)} videos")
    if same < 0.99 * len(videos):
        sys.exit("that is fewer than 99%")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit("name some videos, as in: make gpu VIDEOS='a.mp4 b.mp4'")
    main(sys.argv[1], sys.argv[2:])

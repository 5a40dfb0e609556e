"""faster-whisper in int8: MODEL BEAMS LANGUAGE:FILE..., to a line of text for each file.

It is given every advantage: each file's language, no timestamps, and a file on every core at once.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

from faster_whisper import WhisperModel  # type: ignore[import-not-found, import-untyped, unused-ignore]


def main() -> None:
    name, beams, *inputs = sys.argv[1:]
    cores = len(os.sched_getaffinity(0))
    model = WhisperModel(name, device="cpu", compute_type="int8", cpu_threads=1, num_workers=cores)

    def transcribe(given: str) -> str:
        language, path = given.split(":", 1)
        segments, _ = model.transcribe(path, language=language, beam_size=int(beams), without_timestamps=True)
        return " ".join(word for segment in segments for word in segment.text.split())

    with ThreadPoolExecutor(cores) as pool:
        print(*pool.map(transcribe, inputs), sep="\n")


if __name__ == "__main__":
    main()

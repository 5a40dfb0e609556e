"""Word errors, invented words and speed of `polysign listen` on the speech clips, beside faster-whisper's.

Its tools are not among the project's dependencies. `docs/speech.md` has the command that brings them.
"""

import argparse
import csv
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import jiwer  # type: ignore[import-not-found, unused-ignore]
from whisper_normalizer import basic, english  # type: ignore[import-not-found, import-untyped, unused-ignore]

from polysign_models import app
from polysign_models.paths import BINARY, DATA

CLIPS = DATA / "speech"
NOT_UNDERSTOOD = "[not understood]"
# The thresholds were chosen on every third row of the table, from the first.
TUNING_STRIDE = 3
NORMALISERS: dict[str, Callable[[str], str]] = {
    "en": english.EnglishTextNormalizer(),
    "de": basic.BasicTextNormalizer(),
}


class Clip(NamedTuple):
    path: Path
    language: str
    reference: str
    is_held_out: bool


def read_clips() -> list[Clip]:
    with (CLIPS / "clips.tsv").open(encoding="utf-8") as table:
        rows = enumerate(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
        return [Clip(CLIPS / row["file"], row["language"], row["text"], at % TUNING_STRIDE > 0) for at, row in rows]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(name: str, command: list[object]) -> list[str]:
    """The lines that a program prints. Its time includes starting, loading the model and decoding the files."""
    wall, cpu = time.monotonic(), children_seconds()
    done = subprocess.run(list(map(str, command)), check=True, text=True, stdout=subprocess.PIPE)
    print(f"{name}: {time.monotonic() - wall:.1f} s, {children_seconds() - cpu:.1f} s of CPU time")
    return done.stdout.splitlines()


def plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower()))


def print_errors(clips: list[Clip], hypotheses: list[str]) -> None:
    for language, normalise in NORMALISERS.items():
        pairs = [(clip, text) for clip, text in zip(clips, hypotheses, strict=True) if clip.language == language]
        held_out = [pair for pair in pairs if pair[0].is_held_out]
        every, held, unnormalised = (
            jiwer.wer([clean(clip.reference) for clip, _ in some], [clean(text) for _, text in some])
            for some, clean in ((pairs, normalise), (held_out, normalise), (pairs, plain))
        )
        print(f"  {language}: {every:.1%} word errors; held out {held:.1%}; spelling as written {unnormalised:.1%}")


def print_unsure(clips: list[Clip], results: list[list[Any]]) -> None:
    """How well the mark tells wrong words from right ones."""
    marked: dict[bool, list[bool]] = {True: [], False: []}
    for clip, captions in zip(clips, results, strict=True):
        words = [word for caption in captions for word in caption.get("words", [])]
        reference = plain(clip.reference).split()
        for word in words:
            marked[all(part in reference for part in plain(word["word"]).split())].append(word["unsure"])
    wrong, right = (sum(marked[is_right]) / len(marked[is_right]) for is_right in (False, True))
    print(f"  marked unsure: {wrong:.0%} of words that are not in the reference, {right:.0%} of those that are")


def room_tone(clips: list[Clip], folder: Path) -> Path:
    """Ten minutes of the four recordings of rooms, over and over."""
    rooms = [argument for clip in clips if clip.path.name.startswith("room") for argument in ("-i", str(clip.path))]
    loop = f"concat=n={len(rooms) // 2}:v=0:a=1,aresample=16000,aloop=loop=-1:size=1000000"
    subprocess.run(["ffmpeg", "-v", "error", *rooms, "-lavfi", loop, "-t", "600", folder / "room.wav"], check=True)
    return folder / "room.wav"


def print_unwanted(name: str, paths: list[Path], options: list[str]) -> None:
    lines = app.run("listen", *paths, "--format", "json", *options)
    texts = [{caption["text"] for caption in json.loads(line)["captions"]} for line in lines]
    worded, declined = sum(bool(own - {NOT_UNDERSTOOD}) for own in texts), texts.count({NOT_UNDERSTOOD})
    print(f"{name}: of {len(paths)}, {worded} got words, {declined} not understood, {texts.count(set())} nothing")


def print_refusals(clips: list[Clip], options: list[str]) -> None:
    for name, language in (("noises", "none"), ("Hindi", "hi")):
        for part, is_held_out in (("tuning", False), ("held out", True)):
            paths = [clip.path for clip in clips if (clip.language, clip.is_held_out) == (language, is_held_out)]
            print_unwanted(f"{name}, {part}", paths, options)
    with tempfile.TemporaryDirectory() as folder:
        print_unwanted("ten minutes of room tone", [room_tone(clips, Path(folder))], options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", default="base", help="faster-whisper's model: a name, or a converted folder")
    parser.add_argument("--beams", type=int, nargs="*", default=[5, 1], help="faster-whisper's; none skips it")
    parser.add_argument("--speech-model", help="a Whisper's folder, for polysign")
    parser.add_argument("--every", type=int, default=1, help="compare on one clip in this many, and do nothing else")
    arguments, clips = parser.parse_args(), read_clips()
    options = ["--device", "cpu", *(["--speech-model", arguments.speech_model] if arguments.speech_model else [])]
    spoken = [clip for clip in clips if clip.language in NORMALISERS][:: arguments.every]
    print(f"{len(spoken)} clips, on {len(os.sched_getaffinity(0))} cores")

    lines = timed("polysign", [BINARY, "listen", *(clip.path for clip in spoken), "--format", "json", *options])
    results = [json.loads(line)["captions"] for line in lines]
    print_errors(spoken, [" ".join(it["text"] for it in own).replace(NOT_UNDERSTOOD, "") for own in results])
    if arguments.every == 1:
        print_unsure(spoken, results)
        print_refusals(clips, options)

    for beams in arguments.beams:
        command = [sys.executable, "-m", "polysign_models.speech.baseline", arguments.baseline, beams]
        given = [f"{clip.language}:{clip.path}" for clip in spoken]
        print_errors(spoken, timed(f"faster-whisper, {beams} beams", [*command, *given]))


if __name__ == "__main__":
    main()

"""Prints the figures of `docs/fingerspelling.md`: `python -m polysign_models.spelling.scores [calibration]`.

The words are stitched from the single letters of hands that the speller did not learn from.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from lemminflect import getAllLemmas
from numpy.random import Generator
from torch import Tensor

from polysign_models import app, test_sets
from polysign_models import skeleton as layout
from polysign_models.data import tables, tracks
from polysign_models.data.corpus import Corpus
from polysign_models.language import texts
from polysign_models.paths import DATA
from polysign_models.spelling import letters
from polysign_models.spelling.letters import CHARACTERS, Alphabet, Split
from polysign_models.spelling.synthesis import spell

FPS = 30
# Names for each hand.
NAMES = 60
# The fewest and the most letters a second.
RATES = (1.2, 5)
# Whose each of a split's alphabets is. Only the test has the last.
HANDS = ("names_stills", "names_learners", "names_signer")

Sign = dict[str, Any]


@dataclass
class Trial:
    word: str
    path: Path
    # When the word starts and ends, in seconds.
    start: float
    end: float


Result = tuple[Trial, list[Sign]]


@cache
def names() -> dict[Split, list[str]]:
    """Words with a capital from the middle of Wikipedia sentences, which are no ordinary English word."""
    sentences = (english for english, _ in texts.pairs("de", "train.geneval"))
    found = {name.lower() for sentence in sentences for name in re.findall(r"(?<= )[A-Z][a-z]{2,8}\b", sentence)}
    drawn = np.random.default_rng(0).permutation(sorted(name for name in found if not getAllLemmas(name))).tolist()
    return {"test": drawn[: 3 * NAMES], "calibration": drawn[3 * NAMES : 5 * NAMES]}


def faded(first: Tensor, second: Tensor, frames: int) -> Tensor:
    """The frames between two skeletons. A point that one of them lacks appears or goes halfway."""
    weight = torch.linspace(0, 1, frames + 2)[1:-1, None, None]
    blend = first.lerp(second, weight)
    return torch.where(blend.isnan(), torch.where(weight < 0.5, first, second), blend)


def trial(name: str, word: str, alphabets: list[Alphabet], corpus: Corpus, random: Generator) -> Trial:
    """Half the words come between two signs of a validation signer, and half from rest. Half are left-handed."""
    takes = corpus.takes[(corpus.takes["split"] == "val") & (corpus.takes["view"] == "tracker")]
    own = takes[takes["signer"] == random.choice(takes["signer"].to_numpy())].sample(
        2, replace=True, random_state=random
    )
    before, after = (
        corpus.sampler().at(torch.tensor(take), torch.arange(start, end + 1e-3, 1.5 / FPS), slice(0, layout.POINTS))
        for take, start, end in own[["start", "end"]].itertuples()
    )
    hand = spell(word, alphabets, float(np.exp(random.uniform(*np.log(RATES)))), random, FPS).hands
    spelling = before[-1].repeat(len(hand), 1, 1)
    layout.hands_of(spelling)[:, 0] = torch.nan
    layout.hands_of(spelling)[:, 1] = (
        hand + torch.tensor([random.uniform(-0.7, -0.3), random.uniform(0, 0.4), 0]).float()
    )
    spelling[:, layout.ARMS.stop - 1, :2] = layout.hands_of(spelling)[:, 1, 0, :2]
    fade = round(random.uniform(0.1, 0.25) * FPS)
    if random.random() < 0.5:
        before, after, fade = spelling[:1].clone(), spelling[-1:].clone(), FPS // 3
        for lowered in (before, after):
            layout.hands_of(lowered)[..., 1] += 1.4
    rest = after[-1].repeat(FPS, 1, 1)
    layout.hands_of(rest)[:] = torch.nan
    lead = torch.cat([before, faded(before[-1], spelling[0], fade)])
    skeletons = torch.cat([lead, spelling, faded(spelling[-1], after[0], fade), after, rest])
    if random.random() < 0.5:
        skeletons = skeletons[:, layout.MIRRORED] * torch.tensor([-1, 1, 1])
    path = test_sets.saved(f"spelled/{name}", skeletons, FPS)
    return Trial(word, path, len(lead) / FPS, (len(lead) + len(hand)) / FPS)


def translated(paths: Iterable[Path], pack: list[str]) -> list[list[Sign]]:
    results = map(json.loads, app.run("translate", "--to", "signs", "--format", "json", *pack, *paths))
    return [[sign for caption in result["captions"] for sign in caption["signs"]] for result in results]


def spelled_among(signs: list[Sign]) -> list[Sign]:
    return [sign for sign in signs if sign["kind"] == "spelled"]


def likeliest(sign: Sign) -> str:
    return str(sign["sign"] or sign["alternatives"][0]["sign"]).lower()


def tally(results: list[Result]) -> dict[str, float]:
    """A word is shown if any spelling is, and right if what is shown is all of it and no more."""
    counts, delays = Counter[str](words=len(results)), []
    for each, signs in results:
        spelled = spelled_among(signs)
        shown = [sign["sign"].lower() for sign in spelled if sign["sign"]]
        counts.update(shown=int(bool(shown)), shown_and_right=int(shown == [each.word]))
        if not shown and len(spelled) == 1 and len(guess := likeliest(spelled[0])) == len(each.word):
            wrong = {place for place, letter in enumerate(guess) if letter != each.word[place]}
            marked = wrong.intersection(spelled[0].get("unsure_letters", []))
            counts.update(guessed_rightly=int(not wrong), wrong_letters=len(wrong), wrong_letters_marked=len(marked))
        during = (sign for sign in signs if each.start < (sign["start"] + sign["end"]) / 2 < each.end)
        counts.update(with_a_signs_word=int(any(sign["sign"] and sign["kind"] != "spelled" for sign in during)))
        delays += [sign["decided"] - each.end for sign in spelled[-1:]]
    return {**counts, "delay_95": round(float(np.percentile(delays or [np.nan], 95)), 2)}


def read_words(split: Split, pack: list[str]) -> dict[str, list[Result]]:
    """Names from each hand of a split, and in the test, words that are nothing like English."""
    corpus, random, people = Corpus.load(), np.random.default_rng(0), letters.alphabets(split)

    def read(title: str, words: list[str], hands: list[Alphabet]) -> list[Result]:
        # The first person lends whatever letters the others lack.
        trials = [
            trial(f"{split}/{title}/{index}", word, [hands[index % len(hands)], people[0]], corpus, random)
            for index, word in enumerate(words)
        ]
        return list(zip(trials, translated((each.path for each in trials), pack), strict=True))

    results = {
        title: read(title, names()[split][index * NAMES :][:NAMES], [hand])
        for index, (title, hand) in enumerate(zip(HANDS, people, strict=False))
    }
    results["names"] = [result for own in results.values() for result in own]
    if split == "test":
        shuffled = [part for _ in range(6) for part in np.array_split(random.permutation(list(CHARACTERS[:26])), 5)]
        results["random_letters"] = read("random_letters", ["".join(part) for part in shuffled], people)
        results["numbers"] = read("numbers", [str(number) for number in random.integers(100, 99_999, 20)], people[:1])
    return results


def in_signing(videos: list[Path], pack: list[str]) -> dict[str, object]:
    """How often signing is taken for spelling, and how long its signs wait."""
    tracks.track(videos)
    signs = [sign for own in translated(map(tracks.path_of, videos), pack) for sign in own]
    spelled, delay = spelled_among(signs), np.percentile([sign["decided"] - sign["end"] for sign in signs], 95)
    shown = [sign["sign"] for sign in spelled if sign["sign"]]
    return {"spans": len(signs), "spelled": len(spelled), "shown": shown, "delay_95": round(float(delay), 2)}


def signing_videos() -> dict[str, list[Path]]:
    fluent, clips = tables.fluent(), tables.clips()
    validation = clips.loc[(clips["split"] == "val") & (clips["video"] == "1"), "clip"]
    return {
        "fluent": [DATA / "fluent" / name for name in fluent.loc[fluent["split"] == "dev", "video"]],
        "wlasl100": [DATA / f"wlasl/video/{clip}.mp4" for clip in validation],
    }


def figures(pack: list[str]) -> dict[str, object]:
    """Every figure of the test. `pack` is the options that choose one."""
    words = {title: tally(results) for title, results in read_words("test", pack).items()}
    return {**words, **{title: in_signing(videos, pack) for title, videos in signing_videos().items()}}


def at_thresholds(results: list[Result]) -> dict[str, object]:
    """What each threshold would show, for choosing `train.THRESHOLD`."""
    found: dict[str, object] = {}
    for threshold in (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9):
        are_right = [
            words == [each.word]
            for each, signs in results
            if (words := [likeliest(sign) for sign in spelled_among(signs) if sign["confidence"] >= threshold])
        ]
        found[str(threshold)] = {"shown": len(are_right), "shown_and_right": sum(are_right)}
    return found


def main() -> None:
    for title, own in figures([]).items():
        print(title, json.dumps(own))


if __name__ == "__main__":
    if sys.argv[1:] == ["calibration"]:
        print(json.dumps(at_thresholds(read_words("calibration", [])["names"])))
    else:
        main()

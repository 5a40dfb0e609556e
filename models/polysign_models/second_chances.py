"""What a short list of words, or a second take, does for a sign that would not be read otherwise."""

import json
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from polysign_models import app, test_sets
from polysign_models.data.corpus import Corpus
from polysign_models.data.lexicon import Lexicon

LIST_LENGTH, OTHER_SIGNS = 5, 30
PAUSE_SECONDS = 1


def signs_in(paths: list[Path], *options: object) -> list[list[dict[str, Any]]]:
    lines = app.run("translate", *paths, "--format", "json", "--to", "signs", *options)
    return [[sign for caption in json.loads(line)["captions"] for sign in caption["signs"]] for line in lines]


def alike() -> dict[str, set[str]]:
    """Each word, with the others for its sign."""
    lexicon = Lexicon()
    pairs = zip(lexicon.words, lexicon.same_sign(lexicon.clips), strict=True)
    return {word: {word, *(lexicon.words[other] for other in others)} for word, others in pairs}


def percent(flags: list[bool]) -> float:
    return round(100 * float(np.mean(flags)), 1)


def short_lists(pack: list[str]) -> dict[str, float]:
    """WLASL100's words are allowed five at a time, for their own validation clips and for some of other words."""
    corpus, same = Corpus.load(), alike()
    takes = test_sets.validation_takes(corpus)
    takes["input"] = [str(row["input"]) for row in test_sets.one_sign_each(corpus, takes)]
    words = np.random.default_rng(0).permutation(sorted(set(takes["sign"])))
    accepted, forced = list[bool](), list[bool]()
    for listed in np.array_split(words, len(words) // LIST_LENGTH):
        (path := test_sets.SETS / "list.txt").write_text("\n".join(listed))
        own = takes[takes["sign"].isin(listed)]
        others = takes[~takes["sign"].isin(set().union(*map(same.__getitem__, listed)))]
        inputs = [*own["input"], *others.sample(OTHER_SIGNS, random_state=len(forced))["input"]]
        shown = [{sign["sign"] for sign in signs} - {None} for signs in signs_in(inputs, "--vocabulary", path, *pack)]
        accepted += [bool(said & same[word]) for word, said in zip(own["sign"], shown, strict=False)]
        forced += map(bool, shown[len(own) :])
    return {"listed_signs_shown_rightly": percent(accepted), "other_signs_given_a_word": percent(forced)}


def repeats(pack: list[str]) -> dict[str, float]:
    """Each validation clip that gets no word is followed by another of its word, and by one of the next word."""
    corpus, same = Corpus.load(), alike()
    takes = test_sets.validation_takes(corpus).sort_values(["sign", "signer"])
    paths = [Path(str(row["input"])) for row in test_sets.one_sign_each(corpus, takes)]
    alone = dict(zip(takes.index, signs_in(paths, *pack), strict=True))
    unread = {take for take, signs in alone.items() if signs and not any(sign["sign"] for sign in signs)}
    again = [(a, b) for _, own in takes.groupby("sign") for a, b in pairwise([*own.index, own.index[0]]) if a != b]
    again = [pair for pair in again if pair[0] in unread]
    another = [(a, b) for a, b in zip(takes.index, np.roll(takes.index, 20), strict=True) if a in unread]

    def joined(first: int, second: int) -> Path:
        frames, fps = corpus.frames_of(first), takes["fps"][first]
        pause = frames[-1:].expand(round(PAUSE_SECONDS * fps), -1, -1)
        return test_sets.saved(f"repeats/{first}_{second}", torch.cat([frames, pause, corpus.frames_of(second)]), fps)

    read, counts = signs_in([joined(*pair) for pair in again + another], *pack), Counter[str]()
    for (_, second), signs in zip(again, read, strict=False):
        counts["pooled"] += any(sign.get("repeats") is not None for sign in signs)
        for name, own in (("second_alone", alone[second]), ("both", signs)):
            shown = {sign["sign"] for sign in own} - {None}
            counts[f"{name}_right"] += bool(shown & same[takes["sign"][second]])
            counts[f"{name}_wrong"] += bool(shown - same[takes["sign"][second]])
    mistaken = [any(sign.get("repeats") is not None for sign in signs) for signs in read[len(again) :]]
    shares = {name: round(100 * count / len(again), 1) for name, count in sorted(counts.items())}
    return {"pairs": len(again), **shares, "another_sign_pooled": percent(mistaken)}

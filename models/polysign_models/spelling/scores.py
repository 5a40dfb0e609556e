"""Prints the fingerspelling figures of `docs/teaching.md`: `python -m polysign_models.spelling.scores`.

The words are synthetic: names joined from the stills of two people whom no model has learned from.
"""

import json
import re
from collections import Counter
from difflib import SequenceMatcher

import numpy as np
import torch
from lemminflect import getAllLemmas
from numpy.random import Generator
from torch import Tensor

from polysign_models import app, demo, test_sets
from polysign_models import skeleton as layout
from polysign_models.language import texts
from polysign_models.spelling import letters
from polysign_models.spelling.letters import CHARACTERS, Alphabet
from polysign_models.spelling.synthesis import spell

FPS = 30
NAMES = 100


def names(random: Generator) -> list[str]:
    """Words with a capital from the middle of news and Wikipedia sentences, which are in no dictionary."""
    found = Counter(
        name
        for english, _ in texts.pairs("de", "train.geneval")
        for name in re.findall(r"(?<= )[A-Z][a-z]{2,8}\b", english)
    )
    return random.choice(
        sorted(name.lower() for name in found if not getAllLemmas(name.lower())), NAMES, replace=False
    ).tolist()


def spelled(word: str, alphabet: Alphabet, rate: float, random: Generator) -> Tensor:
    """The demo's signer raises a hand, spells and lowers it. Half the words are spelled with the left."""
    hands = spell(word, [alphabet], rate, random, FPS).hands + torch.tensor([-0.5, 0.15, 0])
    drop = torch.linspace(1.4, 0, FPS // 3)[:, None, None] * torch.tensor([0, 1.0, 0])
    hidden = torch.full((FPS, layout.HAND_JOINTS, 3), torch.nan)
    hands = torch.cat([hidden[:10], hands[0] + drop, hands, hands[-1] + drop.flip(0), hidden])
    still = demo.read()[0]
    left, right = still[layout.SHOULDERS, :2]
    still[:, :2] -= (left + right) / 2
    skeletons = (still / (left - right).norm()).repeat(len(hands), 1, 1)
    layout.hands_of(skeletons)[:, 1] = hands
    skeletons[:, layout.ARMS.stop - 1] = hands[:, 0].where(~hands[:, 0].isnan(), skeletons[:, layout.ARMS.stop - 1])
    return skeletons if random.random() < 0.5 else skeletons[:, layout.MIRRORED] * torch.tensor([-1, 1, 1])


def read(words: list[str], rate: float, random: Generator) -> list[tuple[str, str]]:
    """For each word, the letters that were read, and those of them that were shown."""
    people = [alphabet for person, alphabet in letters.stills().items() if person in letters.HELD_OUT]
    paths = [
        test_sets.saved(f"spelled/{index}", spelled(word, people[index % 2], rate, random), FPS)
        for index, word in enumerate(words)
    ]
    results = []
    for line in app.run("translate", "--to", "signs", "--format", "json", *paths):
        signs = [
            sign for caption in json.loads(line)["captions"] for sign in caption["signs"] if sign["kind"] == "spelled"
        ]
        likeliest = "".join(sign["sign"] or sign["alternatives"][0]["sign"] for sign in signs)
        results.append((likeliest.lower(), "".join(sign["sign"] or "" for sign in signs).lower()))
    return results


def errors(said: str, meant: str) -> int:
    changes = SequenceMatcher(None, said, meant).get_opcodes()
    return sum(max(end - start, stop - first) for kind, start, end, first, stop in changes if kind != "equal")


def main() -> None:
    random = np.random.default_rng(0)
    chosen = names(random)
    alphabets = [
        "".join(part) for _ in range(12) for part in np.array_split(random.permutation(list(CHARACTERS[:26])), 5)
    ]
    numbers = [str(number) for number in random.integers(100, 99_999, 40)]
    for title, words, rate in [
        ("letters", alphabets, 1.5),
        ("numbers", numbers, 2),
        *(("names", chosen, rate) for rate in (2, 3, 4, 5)),
    ]:
        results = list(zip(read(words, rate, random), words, strict=True))
        wrong = sum(errors(said, word) for (said, _), word in results) / sum(map(len, words))
        shown = [shown == word for (_, shown), word in results if shown]
        print(
            f"{title}, {rate} a second: character errors {wrong:.1%};",
            f"{len(shown)} of {len(words)} shown, {sum(shown)} of those exactly",
            flush=True,
        )


if __name__ == "__main__":
    main()

"""Still hands for each letter and digit, by person."""

import string

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import tables
from polysign_models.data.corpus import Corpus, training_rows
from polysign_models.extractors.geometry import palm_size, unit
from polysign_models.paths import DATA

CHARACTERS = string.ascii_lowercase + string.digits
HELD_OUT = ("hand4", "hand5")
LOOKALIKES = 120
DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]

# For each character, its examples: stills, [joint, 3], or films, [frames, joint, 3].
Alphabet = dict[str, list[Tensor]]


def centred(hands: Tensor) -> Tensor:
    """From the wrist, at an ordinary size in shoulder widths."""
    return 0.25 * (hands - hands[..., :1, :]) / palm_size(hands)


def stills() -> dict[str, Alphabet]:
    """Each person's right hand."""
    table = pd.read_parquet(DATA / "letters/stills.parquet")
    hands, people = tables.points(table, "hand", range(21)), {}
    for person, rows in table.groupby("person", observed=True).indices.items():
        labels, own = table["label"].to_numpy()[rows], hands[rows]
        # A right hand that shows B has its index finger to the viewer's right of its little finger.
        flat = own[labels == "b"]
        own[..., 0] *= np.sign(np.median(flat[:, 5, 0] - flat[:, 17, 0]))
        people[str(person)] = {label: list(centred(torch.tensor(own[labels == label]))) for label in set(labels)}
    return people


def is_character(word: str) -> bool:
    """Whether a word of WLASL is one letter or digit, and so is spelling. Its "i" is the pronoun."""
    return word in DIGIT_WORDS or (len(word) == 1 and word != "i")


def from_signs(corpus: Corpus, people: list[Alphabet]) -> Alphabet:
    """Many signers' hands as video shows them, which are model-labelled.

    They are the hands in WLASL that lie nearest to each letter's stills, and nearer to it than to any other letter.
    """
    rows = torch.tensor(corpus.takes.index[training_rows(corpus.takes)])[:, None]
    seconds = torch.lerp(corpus.column("start")[rows], corpus.column("end")[rows], torch.linspace(0.1, 0.9, 6))
    hands = layout.hands_of(corpus.sampler().at(rows, seconds, layout.HANDS))[:, :, 1].flatten(0, 1)
    hands = centred(hands[~hands.isnan().any(-1).any(-1)])
    names = [letter for letter in string.ascii_lowercase if letter not in "jz"]
    means = torch.stack(
        [unit(layout.bones_of(torch.stack(person[name]))).mean(0) for name in names for person in people]
    )
    apart = torch.cdist(unit(layout.bones_of(hands)).flatten(1), means.flatten(1)).unflatten(1, (len(names), -1))
    distance, nearest = apart.amin(2).min(1)
    found = {
        name: hands[nearest == at][distance[nearest == at].argsort()[:LOOKALIKES]] for at, name in enumerate(names)
    }
    return {name: list(own) for name, own in found.items() if len(own)}


def films(corpus: Corpus) -> Alphabet:
    """The right hand in WLASL's own letters, at the hand channel's rate, from where the wrist mostly is."""
    clips, takes = tables.clips(), corpus.takes[training_rows(corpus.takes)]
    names = clips[clips["sign"].map(is_character) & (clips["sign"].str.len() == 1)].set_index("recording")["sign"]
    found: Alphabet = {}
    takes = takes.assign(letter=takes["recording"].map(names[~names.index.duplicated()])).dropna(subset="letter")
    for take, name, start, end in takes[["letter", "start", "end"]].itertuples():
        seconds = torch.arange(start, end, 1 / layout.RATES["hand"])
        hand = layout.hands_of(corpus.sampler().at(torch.tensor(take), seconds, layout.HANDS))[:, 1]
        if len(hand) >= 4 and not hand.isnan().any():
            # The hand is still arriving at the start, and leaving at the end.
            hand = hand[len(hand) // 8 : len(hand) - len(hand) // 8]
            found.setdefault(name, []).append(hand - hand[:, :1].median(0).values)
    return found

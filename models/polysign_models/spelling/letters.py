"""Real hands for each letter and digit, and whose are for training, for calibration and for the test."""

import string
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import tables, tracks
from polysign_models.data.corpus import Corpus, training_rows
from polysign_models.extractors.geometry import palm_size
from polysign_models.paths import DATA

CHARACTERS = string.ascii_lowercase + string.digits
# These are drawn in the air. Every other character is a still shape.
DRAWN = "jz"
# No model learns from these two people's stills: the first calibrates the speller, and the second tests it.
HELD_OUT = ("hand4", "hand5")
# The learners recorded this many clips of a letter at a sitting.
SITTING = 30
# Their frame size is not given. This is a webcam's default, and gives their palms the other sets' proportions.
LEARNERS_ASPECT = 4 / 3
DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]

# For each character, its examples: stills, [joint, 3], or films, [frames, joint, 3].
Alphabet = dict[str, list[Tensor]]
Split = Literal["train", "calibration", "test"]


def centred(hands: Tensor) -> Tensor:
    """From the wrist, at an ordinary size in shoulder widths."""
    return 0.25 * (hands - hands[..., :1, :]) / palm_size(hands)


@cache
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


def as_film(hands: Tensor, character: str) -> Tensor:
    """[frames, joint, 3] from where the wrist mostly is, at an ordinary size. A drawn letter loses its still ends."""
    film = 0.25 * (hands - hands[:, :1].median(0).values) / palm_size(hands).median()
    if character not in DRAWN:
        return film
    travelled = film.diff(dim=0).norm(dim=-1).mean(-1).cumsum(0)
    first, last = torch.searchsorted(travelled, travelled[-1] * torch.tensor([0.03, 0.95])).tolist()
    return film[first : last + 2]


@cache
def learners(split: Split) -> list[Alphabet]:
    """The learners' filmed letters, an alphabet a sitting.

    The people are not given, and the clips of a sitting are nearly alike, so whole sittings are kept out: each
    letter's last for the test, and its second for calibration if that leaves two to learn from.
    """
    table = pd.read_parquet(DATA / "letters/held.parquet")
    table = table[table["letter"].isin(list(CHARACTERS))]
    hands = torch.tensor(tables.points(table, "right", range(21))) * torch.tensor([LEARNERS_ASPECT, 1, LEARNERS_ASPECT])
    clips = table.groupby(["letter", "clip"], observed=True).indices
    sittings = table.groupby("letter", observed=True)["clip"].nunique() // SITTING
    found: dict[int, Alphabet] = {}
    for rows in clips.values():
        letter, clip = table.iloc[rows[0]][["letter", "clip"]]
        sitting, count = clip // SITTING, sittings[letter]
        use = "test" if sitting == count - 1 else "calibration" if sitting == 1 and count > 3 else "train"
        # A clip's first frame was taken before the pause in which the learner got ready.
        film = hands[list(rows[1:])]
        film = film[~film[:, 0, 0].isnan()]
        if use == split and len(film) > 0.8 * len(rows):
            found.setdefault(sitting * (use == "train"), {}).setdefault(letter, []).append(as_film(film, letter))
    return list(found.values())


def filmed_signer() -> Alphabet:
    """One more signer's alphabet, for the test, without the hand's way up and down."""
    found: Alphabet = {}
    for letter in string.ascii_lowercase:
        hands = layout.hands_of(torch.tensor(tracks.read(DATA / f"letters/moving/{letter}.pose")[0]))[:, 1]
        first, last = (round(share * len(hands)) for share in ((0.15, 0.85) if letter in DRAWN else (0.4, 0.7)))
        film = hands[first:last]
        found[letter] = [as_film(film[~film[:, 0, 0].isnan()], letter)]
    return found


def alphabets(split: Split) -> list[Alphabet]:
    """Everyone's hands in `letters/` that are for one use."""
    uses = dict(zip(HELD_OUT, ("calibration", "test"), strict=True))
    found = [alphabet for person, alphabet in stills().items() if uses.get(person, "train") == split]
    return found + learners(split) + ([filmed_signer()] if split == "test" else [])


def frames_of(examples: list[Tensor]) -> Tensor:
    """Every frame of some stills or films, from its wrist: [frames, joint, 3]."""
    return centred(torch.cat([example.reshape(-1, layout.HAND_JOINTS, 3) for example in examples]))


def is_character(word: str) -> bool:
    """Whether a word of WLASL is one letter or digit, and so is spelling. Its "i" is the pronoun."""
    return word in DIGIT_WORDS or (len(word) == 1 and word != "i")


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

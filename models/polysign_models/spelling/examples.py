"""Runs of real signing, some with a stitched word set into them, from which the speller learns when a hand spells."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import augment, tables
from polysign_models.data.corpus import Corpus, training_rows
from polysign_models.data.stitch import Stitcher
from polysign_models.extractors.bundle import ticks
from polysign_models.extractors.fit import CHANCE
from polysign_models.extractors.hand import HandShape
from polysign_models.spelling import letters, shapes
from polysign_models.spelling.letters import CHARACTERS, DRAWN, Alphabet, Split
from polysign_models.spelling.model import Speller
from polysign_models.spelling.synthesis import BETWEEN, NOTHING, Spelled, spell, there_and_back

RATE = layout.RATES["hand"]
UNLABELLED = -100
# Runs that are made at once, and how long each is.
RUNS, SECONDS = 48, 4
# One in so many of WLASL's training signers calibrates instead.
CALIBRATING = 6


@dataclass
class Examples:
    # [hands, ticks, CUES]
    cues: Tensor
    # [hands, ticks]
    states: Tensor


class Signing:
    """Draws runs with no spelling that anyone marked: [RUNS, ticks, BODY, 3]."""

    def __init__(self, corpus: Corpus, split: Split) -> None:
        takes, listed = corpus.takes, tables.clips()
        is_character = takes["recording"].isin(listed.loc[listed["sign"].map(letters.is_character), "recording"])
        is_kept_out = takes["signer"].map(lambda signer: signer.isdigit() and int(signer) % CALIBRATING == 0)
        shares = training_rows(takes) & ((is_kept_out == (split == "calibration")) & ~is_character).to_numpy()
        # No sign borrows another's hands here, so it does not matter which takes show the same one.
        signs = np.zeros(len(takes), np.int64)
        self.stitchers = [Stitcher(corpus, signs, shares.astype(np.float64), fluent) for fluent in (False, True)]
        self.sampler, self.lengths = corpus.sampler(), corpus.column("frames") / corpus.column("fps")
        is_continuous = takes["view"].isin(["fluent", "phoenix"]) & (takes["split"] == split)
        self.continuous = self.lengths * torch.tensor(is_continuous.to_numpy()) * (self.lengths > SECONDS / 2)

    def draw(self, seconds: Tensor) -> Tensor:
        """A third is real continuous signing, a third careful stitched signs, and a third quick ones."""
        seconds, count = seconds[: RUNS // 3], RUNS // 3
        takes = torch.multinomial(self.continuous, count, replacement=True)[:, None]
        played = seconds * CHANCE.uniform(0.6, 1.15, count, 1)
        played = played + CHANCE.uniform(0, 1, count, 1) * (self.lengths[takes] - played[:, -1:]).clamp(min=0)
        stitched = [each.play(each.plan(count, 0, 0, 1, 0.5), seconds, layout.BODY) for each in self.stitchers]
        return torch.cat([self.sampler.at(takes, played, layout.BODY), *stitched])


def restyled(alphabet: Alphabet, word: str, random: Generator) -> Alphabet:
    """One example of each character that a word needs, as someone else might make it."""

    def example(name: str) -> Tensor:
        return alphabet[name][random.integers(len(alphabet[name]))]

    def styled(name: str) -> Tensor:
        hand = example(name)
        if name == "z" and hand.ndim == 2:
            # A finger that points at the camera looks bent.
            hand = example(str(random.choice(list("zzdx"))))
        if name in DRAWN and hand.ndim == 3:
            # Some draw with the arm, and some with the wrist alone.
            hand = hand + random.uniform(-0.7, 0.4) * hand[:, :1]
        bearing = shapes.bearings(letters.frames_of([hand])[:1], torch.tensor([CHARACTERS.index(name)]))[0]
        # A letter that is held oddly is still part of its word, which must not be cut short there.
        hand = augment.turned(augment.turned(hand, bearing), CHANCE.normal(0.5 if random.random() < 0.25 else 0.1, 3))
        return hand * CHANCE.factor(0.12) + CHANCE.normal(unsteadiness, 3)

    unsteadiness = max(random.uniform(-0.03, 0.09), 0)
    needed = {*word, "c", *("i" if "j" in word else ""), *("1" if "z" in word else "")}
    return {name: [styled(name)] for name in sorted(needed & set(alphabet))}


def random_word(people: list[Alphabet], tremors: list[Tensor], random: Generator) -> Spelled:
    choices = list(CHARACTERS[26:] if random.random() < 0.12 else CHARACTERS[:26] + "aaceeijlmnnorstuxzz")
    word, length = "", random.choice([1, 1, 1, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8])
    while len(word) < length:
        word += str(random.choice(choices)) * (2 if random.random() < 0.1 else 1)
    alphabets, missing = [], {*word, "c"}
    for index in random.permutation(len(people)):
        if missing & set(people[index]):
            alphabets.append(restyled(people[index], "".join(sorted(missing)), random))
            missing -= set(alphabets[-1])
    rate = float(np.exp(random.uniform(np.log(0.7 if random.random() < 0.3 else 1.5), np.log(5.5))))
    spelled = spell(word, alphabets, rate, random, RATE)
    # How a real hand, and a tracker's view of it, wavers while it holds a letter.
    tremor = there_and_back(tremors[random.integers(len(tremors))], len(spelled.hands), random)
    spelled.hands += max(random.uniform(-0.4, 1.2), 0) * tremor
    spelled.hands += CHANCE.drift(max(random.uniform(-0.02, 0.04), 0), torch.arange(len(tremor))[None] / RATE, 1, 1, 3)[
        0
    ]
    return spelled


def set_into(body: Tensor, word: Spelled, random: Generator) -> Tensor:
    """Overwrites part of a run, [ticks, BODY, 3], and returns the right hand's states."""
    total = len(body)
    spare = total - len(word.hands)
    index = torch.arange(total) - int(random.integers(min(spare - 16, 0), max(spare, 16) + 1))
    outside = torch.maximum(-index, index - len(word.hands) + 1).clamp(min=0)
    index = index.clamp(0, len(word.hands) - 1)

    wrist = torch.tensor([random.uniform(-1.2, -0.1), random.uniform(-0.3, 0.6), 0]).float()
    spelling = body[:1].repeat(total, 1, 1)
    hands = layout.hands_of(spelling)
    hands[:, 1] = word.hands[index] * random.uniform(0.8, 1.35) + wrist
    # The other hand lies still, mostly low or out of the picture.
    idle = torch.tensor([random.uniform(0, 0.6), random.uniform(0.6, 1.6), 0]).float()
    hands[:, 0] += idle - hands[0, 0, 0] if random.random() < 0.6 else torch.nan
    fade = int(random.integers(1, 7))
    if random.random() < (0.3 if (word.states == BETWEEN).any() else 0.8):
        # The hand rises from rest already in its first shape, and falls in its last.
        layout.hands_of(body)[:] = torch.nan
        fade = int(random.integers(2, 12))
        hands[:, 1, :, 1] += random.choice([0, 2, 2, 2]) * outside[:, None] / fade
    weight = (1 - outside / fade).clamp(min=0)[:, None, None]
    blend = body.lerp(spelling, weight)
    body.copy_(torch.where(blend.isnan(), torch.where(weight > 0.5, spelling, body), blend))
    return torch.where(outside == 0, word.states[index], torch.where(outside < 2, UNLABELLED, NOTHING))


def hold_up(body: Tensor, people: list[Alphabet], tremor: Tensor, random: Generator) -> None:
    """Makes the left hand of a run keep one letter's shape throughout, as a hand does that waits or holds something."""
    name = str(random.choice(list("aaossce0" + CHARACTERS[:9] + CHARACTERS[10:25])))
    own = [alphabet[name] for alphabet in people if name in alphabet]
    stills = own[random.integers(len(own))]
    shape = letters.frames_of([stills[random.integers(len(stills))]])[0]
    shape = augment.turned(shape, CHANCE.normal(0.35, 3)) * random.uniform(0.85, 1.4)
    wrist = torch.tensor([random.uniform(-0.7, 0.1), random.uniform(0.1, 0.9), 0]).float()
    hand = shape + wrist + random.uniform(0, 1.2) * there_and_back(tremor, len(body), random)
    layout.hands_of(body)[:, 0] = hand * torch.tensor([-1, 1, 1])
    if random.random() < 0.3:
        layout.hands_of(body)[:, 1] = torch.nan


@torch.no_grad()
def examples(model: Speller, extractor: HandShape, corpus: Corpus, split: Split, batches: int, seed: int) -> Examples:
    """Half of the runs hold a word. Each word is used twice, among other signs and before another camera."""
    random, signing, films = np.random.default_rng(seed), Signing(corpus, split), letters.films(corpus)
    people = letters.alphabets(split) + ([films, films, shapes.from_signs(corpus)] if split == "train" else [])
    tremors = [film - film.median(0).values for name, own in films.items() if name not in DRAWN for film in own]
    words = [random_word(people, tremors, random) for _ in range(batches * RUNS // 4)]
    seconds = ticks("hand", SECONDS, torch.device("cpu")).expand(RUNS, -1)
    cues, labels = [], []
    for batch in range(batches):
        body, states = signing.draw(seconds), torch.full(seconds.shape, NOTHING)
        for row in range(0, RUNS, 2):
            states[row] = set_into(body[row], words[(batch * RUNS + row) // 2 % len(words)], random)
        for row in range(1, RUNS, 8):
            hold_up(body[row], people, tremors[random.integers(len(tremors))], random)
        body = augment.vary_body(body, seconds, CHANCE, random.uniform(0.2, 1.1))
        features = extractor(body[:, :, None]).features
        # The hand that does not lead never spells. In stitched runs it is mostly down, so few of those are kept.
        features = torch.cat([features[:, :, 1], features[1::8, :, 0], features[2 : RUNS // 2 : 3, :, 0]])
        states = torch.cat([states, torch.full((len(features) - RUNS, states.shape[1]), NOTHING)])
        # A tracker may lose a hand that spells for a moment, but nothing is spelled out of view for long.
        is_near_view = torch.max_pool1d(features.any(-1).float(), 5, 1, 2) > 0
        cues.append(model.cues(features)[0].bfloat16())
        labels.append(states.where(is_near_view, NOTHING))
    return Examples(torch.cat(cues), torch.cat(labels))

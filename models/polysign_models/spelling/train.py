"""Trains and exports the speller: `python -m polysign_models.spelling.train`.

Synthetic words are set into runs of real signs, from which it learns what is not spelling.
"""

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from polysign_models import skeleton as layout
from polysign_models.data import augment, tables
from polysign_models.data.corpus import training_rows
from polysign_models.data.stitch import SECONDS, Stitcher
from polysign_models.extractors.bundle import ticks
from polysign_models.extractors.hand import HandShape
from polysign_models.onnx_files import Given, write_onnx
from polysign_models.paths import MODELS
from polysign_models.spelling import letters
from polysign_models.spelling.letters import CHARACTERS, Alphabet
from polysign_models.spelling.model import REACH, Speller
from polysign_models.spelling.synthesis import FIRST_CHARACTER, NOTHING, Spelled, spell
from polysign_models.training.config import Run
from polysign_models.training.learner import Learner
from polysign_models.training.trainer import Materials

RUNS, WORDS = 48, 6000
RATE = layout.RATES["hand"]
UNLABELLED = -100


def tremor(films: Alphabet, frames: int, random: Generator) -> Tensor:
    """How a real hand, and a tracker's view of it, wavers while it holds a letter: [frames, joint, 3]."""
    own = films[random.choice(sorted(set(films) - {"j"}))]
    film = own[random.integers(len(own))]
    there_and_back = torch.cat([film, film.flip(0)]) - film.median(0).values
    return there_and_back[(torch.arange(frames) + int(random.integers(99))) % len(there_and_back)]


def in_another_style(alphabet: Alphabet, word: str, random: Generator) -> Alphabet:
    """One still of each character that a word needs, as someone else might make it."""

    def still(name: str) -> Tensor:
        return alphabet[name][random.integers(len(alphabet[name]))]

    def styled(name: str) -> Tensor:
        # A finger that points at the camera looks bent, and some people hardly spread two fingers.
        hand = still(str(random.choice([own for own in "zzdx" if own in alphabet])) if name == "z" else name)
        if name in "vk" and "u" in alphabet:
            hand = hand.lerp(still("u"), max(random.uniform(-0.5, 0.45), 0))
        return augment.turned(hand, torch.tensor([0, random.normal(0, 0.55 if name == "x" else 0.2), 0]).float())

    return {name: [styled(name)] for name in sorted({*word, "c", "i", "1"} & set(alphabet))}


def random_word(people: list[Alphabet], others: Alphabet, films: Alphabet, random: Generator) -> Spelled:
    choices = list(CHARACTERS[26:] if random.random() < 0.2 else CHARACTERS[:26] + "aeijmnorstuz")
    word, length = "", random.choice([1, 1, 2, 3, 4, 4, 5, 5, 6, 7, 8, 10])
    while len(word) < length:
        word += str(random.choice(choices)) * (2 if random.random() < 0.1 else 1)
    alphabets = [people[index] for index in random.permutation(len(people))]
    if random.random() < 0.3:
        alphabets.insert(0, others)
    alphabets = [in_another_style(alphabet, word, random) for alphabet in alphabets]
    is_filmed = random.random() < 0.25
    rate = float(np.exp(random.uniform(np.log(1.3), np.log(5.5))))
    spelled = spell(word, [films] * is_filmed + alphabets, rate, random, RATE)
    if not is_filmed:
        spelled.hands += max(random.uniform(-0.4, 0.8), 0) * tremor(films, len(spelled.hands), random)
    return spelled


def set_into(body: Tensor, word: Spelled, random: Generator) -> Tensor:
    """Overwrites part of a run, [ticks, BODY, 3], and returns the right hand's classes."""
    total = len(body)
    first = int(random.integers(-4, max(total - len(word.hands) + 8, 1)))
    index = torch.arange(total) - first
    outside = torch.maximum(-index, index - len(word.hands) + 1).clamp(min=0)
    index = index.clamp(0, len(word.hands) - 1)

    wrist = torch.tensor([random.uniform(-1, -0.1), random.uniform(-0.35, 0.55), 0]).float()
    spelling = body[:1].repeat(total, 1, 1)
    hands = layout.hands_of(spelling)
    hands[:, 1] = word.hands[index] * torch.tensor([random.uniform(0.85, 1.25), 1, 1]).float() + wrist
    # The other hand hangs or lies still, mostly out of the picture.
    idle = torch.tensor([random.uniform(0, 0.6), random.uniform(0.9, 1.6), 0]).float()
    hands[:, 0] += idle - hands[0, 0, 0] if random.random() < 0.4 else torch.nan
    fade = int(random.integers(2, 5))
    if random.random() < 0.4:
        # The hand rises from rest already in its first shape, and falls in its last.
        layout.hands_of(body)[:] = torch.nan
        fade = int(random.integers(3, 12))
        hands[:, 1, :, 1] += 2 * outside[:, None] / fade
    weight = (1 - outside / fade).clamp(min=0)[:, None, None]
    blend = body.lerp(spelling, weight)
    body.copy_(torch.where(blend.isnan(), torch.where(weight > 0.5, spelling, body), blend))
    return torch.where(outside == 0, word.classes[index], torch.where(outside < 2, UNLABELLED, NOTHING))


def train(run: Run) -> None:
    torch.manual_seed(run.seed)
    materials, random, model = Materials.load("cpu"), np.random.default_rng(run.seed), Speller(run.dropout)
    corpus, takes = materials.corpus, materials.corpus.takes
    people = [alphabet for person, alphabet in letters.stills().items() if person not in letters.HELD_OUT]
    others, films = letters.from_signs(corpus, people), letters.films(corpus)
    words = [random_word(people, others, films, random) for _ in range(WORDS)]
    characters = tables.clips().loc[tables.clips()["sign"].map(letters.is_character), "recording"]
    usable = training_rows(takes) & ~takes["recording"].isin(characters).to_numpy()
    stitcher = Stitcher(corpus, materials.lexicon.signs_of(takes["recording"]).argmax(1).numpy(), usable)
    seconds = ticks("hand", SECONDS, torch.device("cpu")).expand(RUNS, -1)

    def draw_loss() -> Tensor:
        with torch.no_grad():
            body = stitcher.play(stitcher.plan(RUNS, 0, 0, 1), seconds, layout.BODY)
            classes = torch.full(seconds.shape, NOTHING)
            for row in range(RUNS * 2 // 3):
                classes[row] = set_into(body[row], words[random.integers(WORDS)], random)
            body = augment.vary_body(body, seconds, stitcher.chance, 1)
            features = materials.extractors.hand(body[:, :, None]).features
            classes[~features[:, :, 1].any(-1)] = UNLABELLED
            # The hand that does not lead never spells, and a few of those are enough to learn it from.
            features = torch.cat([features[:, :, 1], features[-RUNS // 2 :: 3, :, 0]])
            classes = functional.pad(classes, (0, 0, 0, len(features) - RUNS), value=NOTHING)
        with torch.autocast("cpu", torch.bfloat16):
            chances, shapes = (part.flatten(0, 1) for part in model.read(features))
        classes, smoothing = classes.flatten(), run.label_smoothing
        is_letter = classes >= FIRST_CHARACTER
        by_shape = functional.cross_entropy(
            shapes[is_letter], classes[is_letter] - FIRST_CHARACTER, label_smoothing=smoothing
        )
        return functional.nll_loss(chances, classes) + by_shape

    Learner(model, run, draw_loss).fit()


def main() -> None:
    run, model = Run.named("spelling"), Speller()
    if not run.weights.exists():
        train(run)
    model.load_state_dict(load_file(run.weights))
    features = Given("features", torch.zeros(20, 2, HandShape.width), ("ticks",))
    facts = {"characters": CHARACTERS, "reach": REACH}
    write_onnx(model, [features], ["classes"], MODELS / "extractors" / "letters.onnx", {"spelling": facts})


if __name__ == "__main__":
    main()

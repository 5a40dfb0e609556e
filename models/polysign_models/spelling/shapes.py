"""Trains and calibrates the part of the speller that names one tick's hand shape."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from polysign_models import skeleton as layout
from polysign_models.data import augment, lexicon
from polysign_models.data.corpus import Corpus, training_rows
from polysign_models.extractors.fit import CHANCE, fit
from polysign_models.extractors.geometry import unit
from polysign_models.extractors.hand import HandShape, shape_geometry
from polysign_models.extractors.train_hand import LETTER_SHAPES, signed_hands
from polysign_models.spelling import letters
from polysign_models.spelling.letters import CHARACTERS, DRAWN, Alphabet

STEPS, BATCH = 3000, 256
# These point sideways or down.
POINTING = "ghpq"


def palm_axes(hands: Tensor) -> Tensor:
    """The way to the middle knuckle, and the way that the palm faces, for hands from their wrists: [..., 2, 3]."""
    up = unit(hands[..., 9, :])
    return torch.stack([up, unit(torch.linalg.cross(up, hands[..., 5, :] - hands[..., 17, :]))], -2)


def face_alike(hands: Tensor, axes: Tensor) -> Tensor:
    """Whether each hand is held within about 45 degrees of those axes."""
    return (palm_axes(hands) * axes).sum(-1).amin(-1) > 0.7


def bearings(hands: Tensor, characters: Tensor) -> Tensor:
    """Rotation vectors, [hands, 3], that turn each of [hands, joint, 3] as someone else might hold it.

    Learners point G, H, P and Q outward, as charts draw them, and signers point them forward or across the body.
    """
    count = len(hands)
    is_pointing = torch.isin(characters, torch.tensor([CHARACTERS.index(letter) for letter in POINTING]))
    is_swung = is_pointing & (hands[:, 8, 0] < hands[:, 0, 0]) & CHANCE.happens(0.5, count)
    yaw = CHANCE.normal(0.2, count) * (1 + 1.5 * (characters == CHARACTERS.index("x")))
    return (yaw + CHANCE.uniform(-2.9, -1.3, count) * is_swung)[:, None] * torch.tensor([0, 1.0, 0])


def from_signs(corpus: Corpus) -> Alphabet:
    """The hands of WLASL's signs that ASL-LEX gives a character's shape, where they face as one person's stills do."""
    person = letters.stills()["hand1"]
    hands, labels = signed_hands(corpus, training_rows(corpus.takes))
    hands, names, found = letters.centred(hands), lexicon.hand_shapes(), {}
    for character in sorted(set(person) - set(DRAWN + POINTING)):
        own = hands[labels == names.index(LETTER_SHAPES.get(character, character))]
        own = own[face_alike(own, unit(palm_axes(letters.frames_of(person[character])).mean(0)))]
        if len(own):
            found[character] = list(own)
    return found


def labelled(alphabets: list[Alphabet]) -> tuple[Tensor, Tensor, Tensor]:
    """Every frame, its character, and a weight that is the same for each character, and for each alphabet in it."""
    groups = [(letters.frames_of(own), CHARACTERS.index(name)) for each in alphabets for name, own in each.items()]
    sizes = torch.tensor([len(frames) for frames, _ in groups])
    names = torch.tensor([name for _, name in groups])
    weights = 1 / (sizes * names.bincount()[names])
    hands = torch.cat([frames for frames, _ in groups])
    return hands, names.repeat_interleave(sizes), weights.repeat_interleave(sizes)


def features_of(hands: Tensor, extractor: HandShape) -> Tensor:
    geometry = shape_geometry(hands)
    return torch.cat([geometry, extractor.encoder(geometry)], -1)


def train(model: nn.Sequential, extractor: HandShape, corpus: Corpus) -> None:
    people = [*letters.alphabets("train"), letters.films(corpus), from_signs(corpus)]
    hands, characters, weights = labelled(people)
    drawn = torch.multinomial(weights, STEPS * BATCH, replacement=True)
    order, partners = characters[drawn].argsort(stable=True), torch.empty_like(drawn)
    partners[order] = drawn[order.roll(1)]
    batches = zip(drawn.split(BATCH), partners.split(BATCH), strict=True)

    def loss() -> Tensor:
        rows, others = next(batches)
        # There are few people, so new ones are made: toward another hand that shows the character, or away from it.
        is_alike = (characters[rows] == characters[others]) & face_alike(hands[rows], palm_axes(hands[others]))
        mixed = hands[rows].lerp(hands[others], (CHANCE.uniform(-0.5, 0.5, BATCH) * is_alike)[:, None, None])
        pairs = augment.turned(mixed, bearings(mixed, characters[rows])).reshape(-1, 1, 2, layout.HAND_JOINTS, 3)
        varied = augment.other_hands(pairs, torch.zeros(len(pairs), 1), CHANCE, 1).flatten(0, 2)
        varied = augment.other_lens(varied[:, None], CHANCE, 1)[:, 0]
        # Nobody checked the learners' letters, and a word's match in ASL-LEX is a weak label.
        return functional.cross_entropy(model(features_of(varied, extractor)), characters[rows], label_smoothing=0.03)

    fit(model.requires_grad_(), loss, STEPS)


def calibrate(model: nn.Sequential, extractor: HandShape) -> float:
    """Scales the logits by the temperature that best fits the still letters of kept-out hands, and returns it.

    The hands are varied as in training, since two people's hands alone make too few mistakes to fit it by.
    """
    still = [index for index, name in enumerate(CHARACTERS) if name.isalpha() and name not in DRAWN]
    hands, characters, weights = labelled(letters.alphabets("calibration"))
    rows = torch.multinomial(weights * torch.isin(characters, torch.tensor(still)), 20_000, replacement=True)
    pairs = hands[rows].reshape(-1, 1, 2, layout.HAND_JOINTS, 3)
    varied = augment.other_hands(pairs, torch.zeros(len(pairs), 1), CHANCE, 1).flatten(0, 2)
    logits = model(features_of(varied, extractor))[:, still]
    targets = torch.searchsorted(torch.tensor(still), characters[rows])
    temperature = min(
        torch.linspace(0.4, 2, 33).tolist(), key=lambda each: functional.cross_entropy(logits / each, targets).item()
    )
    for parameter in model[-1].parameters():
        parameter.data /= temperature
    return temperature

"""Says, at each tick of the hand channel, whether each hand is spelling, and what."""

import torch
from torch import Tensor, nn

from polysign_models.extractors.geometry import length, perceptron
from polysign_models.extractors.hand import GEOMETRY, PLACE, HandShape
from polysign_models.onnx_files import Given, load_shipped, read_onnx
from polysign_models.paths import MODELS
from polysign_models.spelling.letters import CHARACTERS, DRAWN
from polysign_models.spelling.synthesis import FIRST_DRAWN, NOTHING, STATES, STILL
from polysign_models.transformer.layers import FeedForward, LocalMotion

FILE = MODELS / "extractors" / "letters.onnx"
INPUTS, OUTPUTS = [Given("features", torch.zeros(20, 2, HandShape.width), ("ticks",))], ["classes"]
WIDTH = 96
# Each layer's reach in ticks. The last is long enough to see a slow speller's next letter.
REACHES = (2, 2, 2, 9)
# How many ticks to either side a tick's classes can depend on.
REACH = sum(REACHES) + 1
# Among a hand's features: the way from the wrist to the middle knuckle, and the way that the palm faces.
UP, NORMAL = slice(PLACE + 24, PLACE + 27), slice(PLACE + GEOMETRY - 3, PLACE + GEOMETRY)
CUES = 2 * (PLACE + len(CHARACTERS) + 6) + 1


class Timing(nn.Module):
    """From [hands, ticks, CUES] to the logits of what the hand is doing, [hands, ticks, STATES]."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.first = nn.Linear(CUES, WIDTH)
        self.motions = nn.ModuleList(LocalMotion(WIDTH, dropout, reach) for reach in REACHES)
        self.afters = nn.ModuleList(FeedForward(WIDTH, dropout) for _ in REACHES)
        self.states = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, STATES))

    def forward(self, cues: Tensor) -> Tensor:
        values = self.first(cues)
        for motion, after in zip(self.motions, self.afters, strict=True):
            values = after(motion(values, torch.ones_like(values[..., 0])))
        return self.states(values).float()


class Speller(nn.Module):
    """`shapes` names each tick's shape. `timing` sees only those names, the hand's place and its movement.

    Given the shapes themselves, it learns to tell still photographs from video instead of spelling from signing.
    """

    def __init__(self, dropout: float = 0.1) -> None:
        super().__init__()
        self.shapes = perceptron(HandShape.width - PLACE, 192, 128, len(CHARACTERS), dropout=dropout)
        self.timing = Timing(dropout)

    @staticmethod
    def shipped() -> "Speller":
        model = Speller()
        load_shipped(model, [FILE], lambda: read_onnx(model, INPUTS, OUTPUTS, FILE))
        return model.eval()

    def cues(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """From [hands, ticks, features] to what `timing` reads, and the characters' logits by shape alone."""
        shapes, in_view = self.shapes(features[..., PLACE:]), is_in_view(features)

        def change(values: Tensor) -> Tensor:
            before, was_in_view = (torch.cat([part[:, :1], part[:, :-1]], 1) for part in (values, in_view))
            return (values - before) * in_view * was_in_view

        # A hand that is out of view has no length to divide by, and the exporter drops a tiny term added to one.
        up = features[..., UP] / length(features[..., UP]).clamp(min=0.01)
        named = torch.cat([features[..., :PLACE], 2 * shapes.softmax(-1), up, features[..., NORMAL]], -1) * in_view
        bending = change(features[..., PLACE:]).abs().mean(-1, keepdim=True)
        return torch.cat([named, 3 * change(named), 20 * bending], -1), shapes

    def forward(self, inputs: list[Tensor]) -> Tensor:
        """The hand channel's [ticks, side, features] to probabilities, [ticks, side, 2 + characters].

        They are that the hand is spelling, that it shows a character, and that it shows each. A hand that is out
        of view may be thought to show one, but none in particular.
        """
        features = inputs[0].transpose(0, 1)
        cues, shapes = self.cues(features)
        states = self.timing(cues).softmax(-1)
        drawn = torch.tensor([[float(letter == character) for character in CHARACTERS] for letter in DRAWN])
        still = (shapes - 1e4 * drawn.sum(0)).softmax(-1)
        characters = states[..., STILL, None] * still + states[..., FIRST_DRAWN:] @ drawn
        parts = [1 - states[..., NOTHING, None], characters.sum(-1, keepdim=True), characters * is_in_view(features)]
        return torch.cat(parts, -1).transpose(0, 1)


def is_in_view(features: Tensor) -> Tensor:
    return features.abs().sum(-1, keepdim=True).sign()

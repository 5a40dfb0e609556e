"""Names the letter that each hand shows at each tick of the hand channel."""

import torch
from torch import Tensor, nn

from polysign_models.extractors.geometry import perceptron
from polysign_models.extractors.hand import PLACE, HandShape
from polysign_models.spelling.letters import CHARACTERS
from polysign_models.spelling.synthesis import FIRST_CHARACTER
from polysign_models.transformer.layers import FeedForward, LocalMotion

WIDTH, LAYERS = 96, 3
# How many ticks to either side a tick's class can depend on.
REACH = 2 * LAYERS + 1


class Speller(nn.Module):
    """One part names each tick's shape. The other sees only those names, the hand's place and its movement.

    Given the shapes themselves, it learns to tell still photographs from video instead of spelling from signing.
    """

    def __init__(self, dropout: float = 0.1) -> None:
        super().__init__()
        self.shapes = perceptron(HandShape.width - PLACE, 128, 128, len(CHARACTERS), dropout=dropout)
        self.first = nn.Linear(2 * (PLACE + len(CHARACTERS)) + 1, WIDTH)
        self.motions = nn.ModuleList(LocalMotion(WIDTH, dropout) for _ in range(LAYERS))
        self.afters = nn.ModuleList(FeedForward(WIDTH, dropout) for _ in range(LAYERS))
        self.classes = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, FIRST_CHARACTER + 1 + len(CHARACTERS)))

    def read(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """From [hands, ticks, features] to the classes' log-probabilities, and characters' logits by shape alone."""
        shapes = self.shapes(features[..., PLACE:]).float()
        in_view = features.abs().sum(-1, keepdim=True).sign()

        def change(values: Tensor) -> Tensor:
            before, was_in_view = (torch.cat([part[:, :1], part[:, :-1]], 1) for part in (values, in_view))
            return (values - before) * in_view * was_in_view

        named = torch.cat([features[..., :PLACE], 2 * shapes.detach().softmax(-1)], -1) * in_view
        bending = change(features[..., PLACE:]).abs().mean(-1, keepdim=True)
        values = self.first(torch.cat([named, 3 * change(named), 20 * bending], -1))
        for motion, after in zip(self.motions, self.afters, strict=True):
            values = after(motion(values, torch.ones_like(values[..., 0])))
        # Movement tells J from I, and its neighbours tell a digit from a letter of the same shape.
        states, corrections = self.classes(values).float().split([FIRST_CHARACTER + 1, len(CHARACTERS)], -1)
        states, characters = states.log_softmax(-1), (shapes.detach() + corrections).log_softmax(-1)
        return torch.cat([states[..., :-1], states[..., -1:] + characters], -1), shapes

    def forward(self, inputs: list[Tensor]) -> Tensor:
        """The hand channel's [ticks, side, features] to probabilities, [ticks, side, classes]."""
        return self.read(inputs[0].transpose(0, 1))[0].exp().transpose(0, 1)

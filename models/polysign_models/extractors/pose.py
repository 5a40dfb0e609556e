"""Pose: 50 upper-body joints lifted from 2D to 3D, and the head's turn."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from polysign_models import skeleton as layout
from polysign_models.extractors.geometry import (
    Extracted,
    both_sides,
    known,
    palm_size,
    perceptron,
    seen,
    unit,
)

# Metres between an average pair of shoulders, which scales the hands.
SHOULDER_WIDTH = 0.32


class Lifted(NamedTuple):
    """Each is [..., side, ...], with side 0 mirrored."""

    # The nose, then this side's shoulder, elbow and wrist: [4, 3] metres from the neck.
    body: Tensor
    # The unit vector along which the face points.
    facing: Tensor
    # Each hand joint's depth from the wrist, in palm sizes: [21].
    depths: Tensor


class PoseLifter(nn.Module):
    """Reads x and y of [..., 1, BODY, 3].

    Its reading is [..., 51, 3]: in metres from the neck, the nose, the neck, the shoulders, elbows and wrists,
    and both hands, zero when out of view; then the direction of the face.
    """

    history = 1
    part = layout.BODY
    width = 12 + 3 + 63 + 24

    def __init__(self) -> None:
        super().__init__()
        self.body = perceptron(47, 192, 192, 15)
        self.hand = perceptron(40, 192, 192, 20)

    def lift(self, sides: Tensor) -> Lifted:
        flat = sides[..., :2]
        hands, arms, head = layout.hands_of(flat), flat[..., layout.ARMS, :], flat[..., layout.HEAD, :]
        own = hands[..., 1, :, :]
        shape = known((own[..., 1:, :] - own[..., :1, :]) / palm_size(own)).flatten(-2)
        inputs = [
            *(part.flatten(-2) for part in (arms, head, hands[..., :10:9, :].flatten(-3, -2))),
            8 * (head - head.mean(-2, keepdim=True)).flatten(-2),
            4 * palm_size(hands).flatten(-3),
            *(seen(part) for part in (arms, head, own)),
            shape[..., 6::6],
        ]
        body = self.body(known(torch.cat(inputs, -1))).float().unflatten(-1, (5, 3))
        depths = nn.functional.pad(self.hand(shape).float(), (1, 0))
        return Lifted(SHOULDER_WIDTH * body[..., :4, :], unit(body[..., 4, :]), depths)

    def forward(self, body: Tensor) -> Extracted:
        sides = both_sides(body[..., 0, :, :])
        lifted = self.lift(sides)
        flat = layout.hands_of(sides)[..., 1, :, :2]
        shape = torch.cat([flat - flat[..., :1, :], lifted.depths[..., None] * palm_size(flat)], -1)
        hand = known(lifted.body[..., 3:, :] + SHOULDER_WIDTH * shape)

        arms, head = sides[..., layout.ARMS, :2], sides[..., layout.HEAD, :2]
        flags = [seen(part) for part in (flat, arms, head, arms[..., :2, :])]
        seen_in_2d = known(torch.cat([arms.flatten(-2), head.flatten(-2), *flags], -1))
        joints = torch.cat([lifted.body, hand], -2).flatten(-2) / SHOULDER_WIDTH
        features = torch.cat([joints, lifted.facing, seen_in_2d], -1) * flags[-1]

        mirrored, right = torch.cat([lifted.body, hand, lifted.facing[..., None, :]], -2).unbind(-3)
        left = torch.cat([-mirrored[..., :1], mirrored[..., 1:]], -1)
        middle = (left + right) / 2
        pairs = torch.stack([left[..., 1:4, :], right[..., 1:4, :]], -2).flatten(-3, -2)
        nose, facing = middle[..., :1, :], unit(middle[..., -1:, :])
        reading = torch.cat([nose, 0 * nose, pairs, left[..., 4:-1, :], right[..., 4:-1, :], facing], -2)
        return Extracted(features, flags[-1][..., 0, 0], reading)

"""Hand shape: both hands through one encoder, with where each hand is."""

import torch
from torch import Tensor, nn

from polysign_models import skeleton as layout
from polysign_models.extractors.geometry import (
    Extracted,
    both_sides,
    known,
    length,
    palm_size,
    perceptron,
    seen,
    unit,
)

SHAPES = 58
GEOMETRY, LEARNED, PLACE = 208, 48, 31


def shape_geometry(hand: Tensor) -> Tensor:
    """A right hand [..., joint, 3], wherever it is and whatever its size, as [..., GEOMETRY]."""
    joints = (hand[..., 1:, :] - hand[..., :1, :]) / palm_size(hand)
    bones = unit(layout.bones_of(hand)).flatten(-3, -2)
    tips = joints[..., 3::4, :]
    gaps = length(tips[..., :, None, :] - tips[..., None, :, :]).flatten(-3)
    # The same bones seen from the palm, which do not change as the hand turns.
    up, across = unit(joints[..., 8, :]), joints[..., 4, :] - joints[..., 16, :]
    normal = unit(torch.linalg.cross(up, across))
    axes = torch.stack([up, normal, torch.linalg.cross(up, normal)], -2)
    in_palm = (bones[..., None, :] * axes[..., None, :, :]).sum(-1)
    return known(torch.cat([joints.flatten(-2), bones.flatten(-2), in_palm.flatten(-2), gaps, normal], -1))


class HandShape(nn.Module):
    """Reads [..., 1, BODY, 3]. Its reading is [..., side, SHAPES], zero for a hand that is not in view."""

    history = 1
    part = layout.BODY
    width = GEOMETRY + LEARNED + PLACE

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(perceptron(GEOMETRY, 256, 128, LEARNED, dropout=0.1), nn.Softsign())
        self.classifier = nn.Linear(LEARNED, SHAPES)

    def classify(self, hand: Tensor) -> Tensor:
        return self.classifier(self.encoder(shape_geometry(hand)))

    def forward(self, body: Tensor) -> Extracted:
        sides = both_sides(body[..., 0, :, :])
        other, own = layout.hands_of(sides).unbind(-3)
        geometry = shape_geometry(own)
        learned = self.encoder(geometry).float()

        # The wrist, the thumb's tip, the index finger's tip and the middle of the hand.
        marks = torch.cat([own[..., :9:4, :2], own[..., :2].mean(-2, keepdim=True)], -2)
        mouth = sides[..., layout.HEAD, :2][..., 2:, :].mean(-2, keepdim=True)
        partner = other[..., :2].mean(-2, keepdim=True)
        # Near the face or the other hand, a finger's breadth tells signs apart; far away it does not.
        near = [(3 * (marks - target)).tanh().flatten(-2) for target in (mouth, partner)]
        tips = (3 * (own[..., 8, :2] - other[..., 8, :2])).tanh()
        flags = [seen(own), seen(other), seen(mouth)]
        place = [2 * marks.flatten(-2), *near, tips, 4 * palm_size(own)[..., 0], length(tips), *flags]

        in_view = seen(own)
        features = torch.cat([known(torch.cat(place, -1)), geometry, learned], -1) * in_view
        shapes = self.classifier(learned).float().softmax(-1) * in_view
        return Extracted(features, in_view[..., 0].amax(-1), shapes)

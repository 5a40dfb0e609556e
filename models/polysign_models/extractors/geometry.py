"""Measurements that the extractors share. NaN passes through them, and `known` removes it at the end."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from polysign_models import skeleton as layout


class Extracted(NamedTuple):
    """What an extractor gives for each tick."""

    # [..., views, width]: once for each side of the body, the left mirrored to look like a right.
    features: Tensor
    # [...]: 1 if the part is in view.
    present: Tensor
    # The anchor classes' probabilities, or the lifted joints.
    reading: Tensor


def length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1, keepdim=True) + 1e-10).sqrt()


def unit(vectors: Tensor) -> Tensor:
    return vectors / length(vectors)


def known(values: Tensor) -> Tensor:
    return values.masked_fill(values.isnan(), 0).clamp(-8, 8)


def seen(points: Tensor) -> Tensor:
    """[..., 1]: 1 if all of [..., points, axes] are known."""
    return (~points[..., :1].sum(-2).isnan()).float()


def both_sides(body: Tensor) -> Tensor:
    """[..., BODY, 3] as [..., side, BODY, 3] in shoulder widths from the neck.

    Side 0 is mirrored, so in each the hand of that side is the right hand.
    """
    left, right = body[..., layout.SHOULDERS, :2].unbind(-2)
    width = length(left - right)[..., None]
    flat = (body[..., :2] - ((left + right) / 2)[..., None, :]) / width
    points = torch.cat([flat, body[..., 2:] / width], -1)
    hands, pairs = layout.hands_of(points), points[..., layout.HANDS.stop :, :].unflatten(-2, (5, 2))
    swapped = [torch.cat(part.split(1, axis)[::-1], axis).flatten(-3, -2) for part, axis in ((hands, -3), (pairs, -2))]
    mirror = torch.cat(swapped, -2)
    return torch.stack([torch.cat([-mirror[..., :1], mirror[..., 1:]], -1), points], -3)


def palm_size(hand: Tensor) -> Tensor:
    """The mean distance from the wrist to a knuckle: [..., 1, 1]."""
    return length(hand[..., 5::4, :] - hand[..., :1, :]).mean(-2, keepdim=True)


def perceptron(*widths: int, dropout: float = 0.0) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inner, outer in pairwise(widths[:-1]):
        layers += [nn.Linear(inner, outer), nn.SiLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Linear(widths[-2], widths[-1]))

"""Makes a recorded signer into another person, before another camera and a less steady tracker."""

import torch
from torch import Tensor
from torch.nn import functional

from polysign_models import skeleton as layout
from polysign_models.data.chance import Chance


def hidden(points: Tensor, where: Tensor) -> Tensor:
    return points.masked_fill(where[..., None, None], torch.nan)


def turned(points: Tensor, angles: Tensor) -> Tensor:
    """Turns [..., points, 3] about the origin by rotation vectors [..., 3]."""
    angle = angles.norm(dim=-1, keepdim=True).clamp(min=1e-6)[..., None, :]
    axis = (angles[..., None, :] / angle).expand_as(points)
    across = torch.linalg.cross(axis, points)
    return points + angle.sin() * across + (1 - angle.cos()) * torch.linalg.cross(axis, across)


def other_hands(hands: Tensor, seconds: Tensor, chance: Chance, strength: float) -> Tensor:
    """Changes the build, finger bends and bearing of [batch, ticks, side, joint, 3] about the palm."""
    batch = len(hands)
    bones = layout.bones_of(hands) * chance.factor(0.06 * strength, batch, 1, 1, 5, 4, 1)
    bends = chance.drift(0.07 * strength, seconds, 0.6, 2, 5, 3)
    fingers = torch.cat([bones[..., :1, :], turned(bones[..., 1:, :], bends)], -2).cumsum(-2).flatten(-3, -2)
    shape = torch.cat([torch.zeros_like(fingers[..., :1, :]), fingers], -2)
    camera = chance.normal(0.16 * strength, batch, 1, 1, 3)
    shape = turned(shape, camera + chance.drift(0.13 * strength, seconds, 0.6, 2, 3))
    shape = shape * chance.factor(0.1 * strength, batch, 1, 1, 1, 1)
    shape = shape + chance.normal(0.004, *shape.shape) * chance.uniform(0, 1.5, batch, 1, 1, 1, 1)
    # Some files have no depth at all.
    depth = chance.factor(0.2, batch, 1, 1, 1, 1) * ~chance.happens(0.05, batch, 1, 1, 1, 1)
    shape = torch.cat([shape[..., :2], shape[..., 2:] * depth], -1)
    return shape - shape.mean(-2, keepdim=True) + hands.mean(-2, keepdim=True)


def other_lens(points: Tensor, chance: Chance, strength: float) -> Tensor:
    """Stretches, shears and tilts the picture of [batch, ticks, points, 3]."""
    batch = len(points)
    x, y, z = points.unbind(-1)
    stretch, shear, tilt = (chance.normal(spread * strength, batch, 1, 1) for spread in (0.1, 0.06, 0.05))
    return torch.stack([x + (shear - tilt) * y, y * stretch.exp() + tilt * x, z], -1)


def reduced(body: Tensor, seconds: Tensor, chance: Chance, strength: float) -> Tensor:
    """Signs as fluent people form them: they blend into their neighbours, undershoot, and sit lower."""
    batch = len(body)
    before, after = torch.cat([body[:, :1], body[:, :-1]], 1), torch.cat([body[:, 1:], body[:, -1:]], 1)
    body = body + ((before + after) / 2 - body).nan_to_num() * chance.uniform(0, 0.6 * strength, batch, 1, 1, 1)

    hands = layout.hands_of(body)
    palms = hands.mean(-2, keepdim=True)
    usual = palms.clamp(max=1).nanmean(1, keepdim=True)
    short = (chance.uniform(0, 0.3, batch, 1, 1, 1, 1) + chance.drift(0.08, seconds, 1.5, 1, 1, 1)).clamp(min=0)
    # The higher a sign's place, the further it sinks: the forehead's signs are often made at the cheek.
    sinking = (0.1 - palms[..., 1:2]).clamp(min=0) * chance.uniform(0, 0.3, batch, 1, 1, 1, 1)
    shift = strength * (short * (usual - palms) * (palms[..., 1:2] < 1) + functional.pad(sinking, (1, 1)))

    shapes = hands - palms
    slack = strength * chance.uniform(-0.05, 0.2, batch, 1, 1, 1, 1).clamp(min=0)
    hands = palms + shift + torch.lerp(shapes, shapes.nanmean(1, keepdim=True), slack)
    shoulders, elbows, wrists, head = body[:, :, layout.ARMS.start :].split([2, 2, 2, 4], -2)
    shift = shift[..., 0, :].nan_to_num()
    return torch.cat([hands.flatten(2, 3), shoulders, elbows + shift / 2, wrists + shift, head], 2)


def vary_body(body: Tensor, seconds: Tensor, chance: Chance, strength: float) -> Tensor:
    """[batch, ticks, BODY, 3], varied."""
    batch, ticks = seconds.shape
    hands = other_hands(layout.hands_of(body), seconds, chance, strength)
    # Hands are nearer the camera than the body, so they move and spread as the camera moves or comes close;
    # less so at the face, which they touch.
    palms = hands.mean(-2, keepdim=True)
    reach = (palms[..., 1:2] + 0.6).clamp(0.3, 1)
    spread = chance.factor(0.12 * strength, batch, 1, 1, 1, 1) - 1
    shift = chance.normal(0.09 * strength, batch, 1, 1, 1, 3) + spread * palms
    shift = (shift + chance.drift(0.035 * strength, seconds, 0.7, 2, 1, 3)) * reach
    hands = hands + shift

    shoulders, elbows, wrists = body[:, :, layout.ARMS].chunk(3, -2)
    shoulders = shoulders * chance.factor(0.06, batch, 1, 1, 1) + chance.normal(0.03, batch, 1, 2, 3)
    shift = shift[..., 0, :].nan_to_num()
    forearms = torch.cat([elbows + shift / 2, wrists + shift], -2) + chance.drift(0.035, seconds, 2, 4, 3)
    head = body[:, :, layout.HEAD] + chance.drift(0.012, seconds, 1, 1, 3)
    head = head + chance.normal(0.008, batch, 1, 4, 3)

    # A webcam cuts people off at the chest, trackers lose hands, and some people sign with one hand.
    bottom = chance.uniform(0.5, 1.3, batch, 1, 1) + 9 * chance.happens(0.75, batch, 1, 1)
    lost = torch.rand_like(palms[..., 0, 0]) < chance.uniform(-0.08, 0.16, batch, 1, 1)
    lost |= (palms[..., 0, 1] > bottom) | (chance.drift(0.4, seconds, 1.5, 2) > 0.85)
    one_handed = chance.happens(0.05, batch, 1).expand(batch, ticks)
    lost |= torch.stack([one_handed, torch.zeros_like(one_handed)], -1)
    parts = [
        hidden(hands, lost).flatten(2, 3),
        shoulders,
        hidden(forearms, chance.happens(0.08, batch, 1)),
        hidden(head, chance.happens(0.2, batch, 1)),
    ]
    return other_lens(torch.cat(parts, 2), chance, strength)


def vary_face(face: Tensor, chance: Chance) -> Tensor:
    """[batch, ticks, FACE, 3], with other lips, opening more or less."""
    batch, _, points, _ = face.shape
    head, lips = face[:, :, :4], face[:, :, 4:]
    centre = lips.mean(2, keepdim=True)
    lips = lips - centre
    usual = lips.nanmean(1, keepdim=True)
    lips = usual * chance.factor(0.12, batch, 1, 1, 3) + (lips - usual) * chance.factor(0.25, batch, 1, 1, 1)
    face = torch.cat([head, lips + centre], 2) + chance.normal(0.0015, batch, 1, points, 3)
    return other_lens(face + chance.normal(0.001, *face.shape), chance, 1)

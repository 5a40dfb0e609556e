"""The points that the extractors read, in the order that the app sends them.

A skeleton is [..., POINTS, 3] in any one unit, y downward, with NaN for a point that is not known.
Pairs are the signer's left, then right.
"""

import torch
from torch import Tensor

HAND_JOINTS = 21
HANDS = slice(0, 42)
# Shoulders, elbows, wrists.
ARMS = slice(42, 48)
SHOULDERS = slice(42, 44)
# The left hand, elbow and wrist.
LEFT_ARM = [*range(HAND_JOINTS), 44, 46]
# The outer corners of the eyes, then the corners of the mouth.
HEAD = slice(48, 52)
LIPS = slice(52, 92)
POINTS = 92
# What the hand and pose extractors read, and what the mouthing extractor reads.
BODY = slice(0, HEAD.stop)
FACE = slice(HEAD.start, POINTS)

# MediaPipe's numbers for those points.
ARM_INDICES = [11, 12, 13, 14, 15, 16]
HEAD_INDICES_ON_BODY = [3, 6, 9, 10]
HEAD_INDICES_ON_FACE = [263, 33, 291, 61]
# The outer ring, then the inner, each from the right corner along the upper lip.
LIP_INDICES = [
    *(61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146),
    *(78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95),
]
FACE_INDICES = HEAD_INDICES_ON_FACE + LIP_INDICES
# For each point, the one that takes its place in a mirror.
MIRRORED = [
    *range(21, 42),
    *range(21),
    *(index ^ 1 for index in range(ARMS.start, HEAD.stop)),
    *(LIPS.start + ring + (10 - index) % 20 for ring in (0, 20) for index in range(20)),
]

CHANNELS = ("hand", "mouth", "pose")
# Ticks a second.
RATES = {"hand": 16, "mouth": 12, "pose": 8}


def hands_of(skeleton: Tensor) -> Tensor:
    """[..., side, joint, 3]"""
    return skeleton[..., HANDS, :].unflatten(-2, (2, HAND_JOINTS))


def bones_of(hand: Tensor) -> Tensor:
    """Each joint less the one before it on its finger: [..., finger, bone, 3]."""
    fingers = (hand[..., 1:, :] - hand[..., :1, :]).unflatten(-2, (5, 4))
    return torch.cat([fingers[..., :1, :], fingers[..., 1:, :] - fingers[..., :-1, :]], -2)

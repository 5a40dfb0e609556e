"""Joins still hands into a spelled word, in 3D. No corpus here holds real ones."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from polysign_models.data.augment import turned
from polysign_models.spelling.letters import CHARACTERS, Alphabet

# The classes before the characters: no spelling, and the way from one letter to the next.
NOTHING, BETWEEN = 0, 1
FIRST_CHARACTER = 2


@dataclass
class Spelled:
    # [frames, joint, 3], from where the wrist starts.
    hands: Tensor
    # [frames]
    classes: Tensor


def held(character: str, alphabet: Alphabet, random: Generator) -> Tensor:
    """The poses that a letter passes through: [poses, joint, 3]."""

    def still(name: str) -> Tensor:
        return alphabet[name][random.integers(len(alphabet[name]))]

    def with_rest(poses: Tensor) -> Tensor:
        return torch.cat([poses, poses[-1].expand(int(random.choice([0, 0, 1, 2, 3])), -1, -1)])

    example, size = still(character), random.uniform(0.08, 0.32)
    if example.ndim == 3:
        count = len(example) if character == "j" else min(len(example), int(random.integers(2, 9)))
        return example[random.integers(len(example) - count + 1) :][:count]
    if character == "j":
        # The little finger dips and draws a hook, as the forearm turns the palm inward.
        turn = torch.tensor([0, 0.1, 0.7, 1])[:, None] * torch.tensor([0, -random.uniform(1, 3), 0])
        dip = torch.tensor([0, 1, 0.7, 0.2])[:, None] * torch.tensor(
            [random.uniform(0.2, 1.6), 0, random.uniform(0, 0.4)]
        )
        path = torch.tensor([[0, 0, 0], [-0.5, 0.4, 0], [0, 1.1, 0], [0.6, 0.8, 0]]) * size * random.uniform(0.2, 1.2)
        poses = turned(turned(still("i").expand(4, -1, -1), turn), dip)
        if random.random() < 0.3:
            poses = still("j").expand(4, -1, -1)
        return with_rest(poses + path[:, None])
    if character == "z":
        # The index finger draws it, partly by the arm and partly by the wrist.
        path = torch.tensor([[0.3, -0.2, 0], [-0.7, -0.2, 0], [0.3, 0.7, 0], [-0.7, 0.7, 0]])
        across, down = path[:, 0] * random.uniform(0, 1), path[:, 1] * random.uniform(0, 1.9)
        finger = still("z" if random.random() < 0.5 or "1" not in alphabet else "1").expand(4, -1, -1)
        down = down + random.uniform(0, 0.8)
        return with_rest(turned(finger, torch.stack([down, -0.5 * across, across], -1)) + size * path[:, None])
    return example.expand(2, -1, -1)


def spell(word: str, alphabets: list[Alphabet], rate: float, random: Generator, fps: float) -> Spelled:
    """At about `rate` letters a second, each by the first of `alphabets` that has it.

    A doubled letter slides outward, bounces, or loosens and closes again.
    """
    times, poses, holds = list[float](), list[Tensor](), []
    now, place, moving_share = 0.0, torch.zeros(3), random.uniform(0.15, 0.55)
    for index, character in enumerate(word):
        shape = held(character, next(each for each in alphabets if character in each), random)
        length = random.uniform(0.8, 1.25) / rate * (random.uniform(1, 2.5) if character in "jz" else 1)
        if index:
            passing = max(min(moving_share / rate, 0.3), 0.04)
            if character == word[index - 1] and character not in "jz":
                passing, style = max(passing, 0.11), random.choice(["slide", "bounce", "loosen"], p=[0.5, 0.25, 0.25])
                shape = (poses[-1] - place).expand(2, -1, -1)
                if style == "slide":
                    place = place + torch.tensor([-random.uniform(0.06, 0.22), 0, 0])
                else:
                    open_hand = next(each["c"][0] for each in alphabets if "c" in each) + place
                    bounced = poses[-1] + torch.tensor([0, random.choice([-1, 1]) * random.uniform(0.05, 0.12), 0])
                    times.append(now + passing / 2)
                    poses.append(
                        (bounced if style == "bounce" else poses[-1].lerp(open_hand, random.uniform(0.3, 0.6))).float()
                    )
            now, length = now + passing, max(length - passing, 0.08)
        length += random.uniform(0, 0.9 if len(word) == 1 else 0.2) * (index in (0, len(word) - 1))
        place = (place + torch.tensor([random.normal(-0.004, 0.005), random.normal(0, 0.005), 0])).float()
        times += np.linspace(now, now + length, len(shape)).tolist()
        poses += list(shape + place)
        holds.append((now, now + length))
        now += length

    seconds = np.arange(random.uniform(0, 1 / fps), now, 1 / fps)
    position = torch.tensor(np.interp(seconds, times, np.arange(len(times)))).float()
    keys, weight = torch.stack(poses), position.frac()
    weight = weight.lerp(weight**2 * (3 - 2 * weight), random.uniform())
    hands = keys[position.floor().long()].lerp(keys[position.ceil().long()], weight[:, None, None])
    classes = np.full(len(seconds), BETWEEN)
    for character, (start, end) in zip(word, holds, strict=True):
        classes[(seconds >= start - 0.015) & (seconds <= end + 0.015)] = FIRST_CHARACTER + CHARACTERS.index(character)
    return Spelled(hands, torch.tensor(classes))

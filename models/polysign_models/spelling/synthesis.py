"""Stitches single letters into a spelled word, in 3D. No corpus here holds real words with their letters."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from polysign_models.data.augment import turned
from polysign_models.skeleton import RATES
from polysign_models.spelling.letters import DRAWN, Alphabet, frames_of

# What a hand is doing: not spelling, passing from one letter to the next, holding a character, or drawing J or Z.
NOTHING, BETWEEN, STILL, FIRST_DRAWN = range(4)
STATES = FIRST_DRAWN + len(DRAWN)


@dataclass
class Spelled:
    # [frames, joint, 3], from where the wrist starts.
    hands: Tensor
    # [frames]
    states: Tensor


def there_and_back(film: Tensor, frames: int, random: Generator) -> Tensor:
    """So many frames of a film that plays forward and backward in turn, from anywhere."""
    loop = torch.cat([film, film.flip(0)])
    return loop[(torch.arange(frames) + int(random.integers(len(loop)))) % len(loop)]


def held(character: str, alphabet: Alphabet, seconds: float, random: Generator) -> Tensor:
    """The poses that a letter passes through in about that time: [poses, joint, 3]."""

    def still(name: str) -> Tensor:
        return alphabet[name][random.integers(len(alphabet[name]))]

    def with_rest(poses: Tensor) -> Tensor:
        return torch.cat([poses, poses[-1].expand(int(random.choice([0, 0, 1, 2, 3])), -1, -1)])

    example, size = still(character), random.uniform(0.08, 0.32)
    if example.ndim == 3:
        return example if character in DRAWN else there_and_back(example, 2 + int(seconds * RATES["hand"]), random)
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
    before = torch.empty(0)
    for index, character in enumerate(word):
        length = random.uniform(0.8, 1.25) / rate
        if character in DRAWN:
            length = float(np.clip(length * random.uniform(1, 2.5), 0.45, 1.6))
        shape = held(character, next(each for each in alphabets if character in each), length, random)
        if index:
            passing = max(min(moving_share / rate, 0.3), 0.04)
            if character == word[index - 1] and character not in DRAWN:
                passing, style = max(passing, 0.11), random.choice(["slide", "bounce", "loosen"], p=[0.5, 0.25, 0.25])
                shape = before.flip(0)
                if style == "slide":
                    place = place + torch.tensor([-random.uniform(0.06, 0.22), 0, 0])
                else:
                    open_hand = next(frames_of(each["c"][:1])[0] for each in alphabets if "c" in each) + place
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
        now, before = now + length, shape

    seconds = np.arange(random.uniform(0, 1 / fps), now, 1 / fps)
    position = torch.tensor(np.interp(seconds, times, np.arange(len(times)))).float()
    keys, weight = torch.stack(poses), position.frac()
    weight = weight.lerp(weight**2 * (3 - 2 * weight), random.uniform())
    hands = keys[position.floor().long()].lerp(keys[position.ceil().long()], weight[:, None, None])
    states = np.full(len(seconds), BETWEEN)
    for character, (start, end) in zip(word, holds, strict=True):
        state = FIRST_DRAWN + DRAWN.index(character) if character in DRAWN else STILL
        states[(seconds >= start - 0.015) & (seconds <= end + 0.015)] = state
    # However quick the change, some frame must part two letters, or they would be read as one.
    for (_, end), (start, _) in pairwise(holds):
        states[np.abs(seconds - (end + start) / 2) < 0.65 / fps] = BETWEEN
    return Spelled(hands, torch.tensor(states))

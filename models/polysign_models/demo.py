"""Makes the demo's animated signer. Each sign is the mean of several people's, so it is nobody's own."""

import itertools
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import pose_files, tables, tracks
from polysign_models.data.corpus import Corpus, training_rows
from polysign_models.paths import REPOSITORY

PATH = REPOSITORY / "assets" / "demo.pose"
FPS = 24.0
PHRASES = (("who", "want", "book"), ("man", "need", "help"), ("finish", "cook", "now"))
PEOPLE = 6
FRAMES = 22


@dataclass
class Alike:
    """Six people's takes of one sign, in step with each other."""

    takes: Tensor
    # [people, FRAMES]: where in its take each frame is from.
    seconds: Tensor
    # [people, FRAMES, POINTS, 3]
    skeletons: Tensor

    @property
    def is_one_handed(self) -> bool:
        """A hand that most of them leave low or out of view is at rest."""
        is_raised = layout.hands_of(self.skeletons)[..., 1].mean((1, 3)) < 1
        return bool(is_raised[:, 0].sum() <= PEOPLE / 2)


def warping(sign: Tensor, model: Tensor) -> list[int]:
    """The sign's frame for each of the model's. Without it, the repeats of a movement would cancel in the mean."""
    costs = torch.cdist(model[:, 21:42, :2].flatten(1), sign[:, 21:42, :2].flatten(1)).numpy()
    totals = np.full((FRAMES + 1, FRAMES + 1), np.inf)
    totals[0, 0] = 0
    for row, column in itertools.product(range(FRAMES), repeat=2):
        totals[row + 1, column + 1] = costs[row, column] + totals[row : row + 2, column : column + 2].min()
    row, column, matched = FRAMES, FRAMES, {}
    while row > 0:
        matched[row - 1] = column - 1
        row, column = min((row - 1, column - 1), (row - 1, column), (row, column - 1), key=lambda at: totals[at])
    return [matched[frame] for frame in range(FRAMES)]


def most_alike(corpus: Corpus, word: str, views: tuple[str, ...] = ("holistic",)) -> Alike | None:
    """The six signers who make a sign most alike, if there are six, aligned by dynamic time warping."""
    takes, clips = corpus.takes, tables.clips()
    takes = takes[takes["clip"].isin(clips.loc[clips["sign"] == word, "clip"]) & takes["view"].isin(views)]
    takes = takes[training_rows(takes, with_validation=len(views) > 1)]
    if takes["signer"].nunique() < PEOPLE:
        return None
    rows = torch.tensor(takes.index)[:, None]
    seconds = torch.lerp(corpus.column("start")[rows], corpus.column("end")[rows], torch.linspace(0, 1, FRAMES))
    signs = corpus.sampler().at(rows, seconds, slice(0, layout.POINTS))
    signs = torch.where(signs.isnan(), signs.nanmedian(1, keepdim=True).values, signs)
    paths = signs[:, :, 21:42, :2].nan_to_num(9).flatten(1)
    apart = torch.cdist(paths, paths)
    typical = int(apart.sort().values[:, :PEOPLE].sum(1).argmin())
    nearest = takes.reset_index(drop=True).iloc[apart[typical].argsort().numpy()].drop_duplicates("signer")
    chosen = torch.tensor(nearest.index[:PEOPLE])[:, None]
    frames = torch.tensor([warping(signs[row], signs[typical]) for row in chosen[:, 0]])
    return Alike(rows[chosen[:, 0]], seconds[chosen, frames], signs[chosen, frames])


def mean_sign(corpus: Corpus, word: str) -> Tensor | None:
    """[FRAMES, POINTS, 3]"""
    if (alike := most_alike(corpus, word)) is None:
        return None
    mean = alike.skeletons.nanmean(0)
    return lowered(mean, [0]) if alike.is_one_handed else mean


def lowered(skeletons: Tensor, sides: list[int]) -> Tensor:
    """With those arms hanging, and their hands below the picture."""
    result = skeletons.clone()
    for side in sides:
        outward = 1 - 2 * side
        hand = layout.hands_of(result)[:, side]
        hand.copy_(hand.nan_to_num()[:1] - hand.nan_to_num()[:1, :1] + torch.tensor([0.45 * outward, 1.9, 0]))
        result[:, layout.ARMS.start + 2 + side] = torch.tensor([0.68 * outward, 0.9, 0])
    return result


def write(corpus: Corpus) -> None:
    frames: list[Tensor] = []

    def move_to(skeletons: Tensor, seconds: float) -> None:
        ease = torch.linspace(0, torch.pi, round(seconds * FPS) + 2)[1:-1, None, None]
        frames.extend([*torch.lerp(frames[-1], skeletons[0], (1 - ease.cos()) / 2), *skeletons])

    for phrase in PHRASES:
        signs = [sign for word in phrase if (sign := mean_sign(corpus, word)) is not None]
        frames = frames or list(lowered(signs[0][:1], [0, 1]).expand(6, -1, -1))
        for sign in signs:
            move_to(sign, 0.33)
        move_to(lowered(signs[-1][-1:], [0, 1]).expand(round(1.8 * FPS), -1, -1), 0.4)
    skeletons = torch.stack(frames)
    skeletons = torch.cat([skeletons[:1], (skeletons[:-2] + 2 * skeletons[1:-1] + skeletons[2:]) / 4])
    hands = layout.hands_of(skeletons)
    skeletons[:, layout.ARMS.stop - 2 : layout.ARMS.stop, :2] = hands[:, :, 0, :2]
    hands[hands[..., 1].mean(-1) > 1.4] = torch.nan
    pose_files.write(PATH, skeletons, FPS)


def read() -> Tensor:
    """The demo as the app reads it: [frames, POINTS, 3]."""
    skeletons = torch.tensor(tracks.read(PATH)[0])
    hands = layout.hands_of(skeletons)
    hands[..., 2] -= hands[..., :1, 2].clone()
    return skeletons


if __name__ == "__main__":
    write(Corpus.load())

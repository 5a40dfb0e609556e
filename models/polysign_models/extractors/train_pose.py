"""Trains the 2D-to-3D lifter on the reference tracker's 3D body, and its hands' depth."""

import pandas as pd
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import augment, tables
from polysign_models.data.corpus import STRANGERS, holistic_skeletons, training_rows
from polysign_models.extractors.fit import CHANCE, fit, some
from polysign_models.extractors.geometry import both_sides, length, palm_size, unit
from polysign_models.extractors.pose import SHOULDER_WIDTH, Lifted, PoseLifter
from polysign_models.paths import DATA


def references(table: pd.DataFrame) -> tuple[Tensor, Lifted]:
    """Each frame's body, and what should be lifted from it."""
    body = torch.tensor(holistic_skeletons(table))[:, layout.BODY]
    mirror = torch.tensor([-1.0, 1, 1])
    world = torch.tensor(tables.points(table, "world", range(17)))
    world = world - world[:, 11:13].mean(1, keepdim=True)
    joints = torch.stack([world[:, [0, 11, 13, 15]] * mirror, world[:, [0, 12, 14, 16]]], 1)
    # The face mesh's brow, chin and two cheeks.
    brow, chin, right, left = torch.tensor(tables.points(table, "face", [10, 152, 234, 454])).unbind(1)
    facing = unit(torch.linalg.cross(left - right, brow - chin))
    hands = layout.hands_of(body)
    depths = (hands[..., 2] - hands[..., :1, 2]) / palm_size(hands[..., :2])[..., 0]
    return body, Lifted(joints, torch.stack([facing * mirror, facing], 1), depths)


def errors(guess: Lifted, truth: Lifted) -> tuple[Tensor, Tensor, Tensor]:
    """Mean errors, where there is a reference: metres, a chord of the unit sphere, and palm sizes."""

    def mean(guessed: Tensor, true: Tensor) -> Tensor:
        return length(guessed - true.nan_to_num())[~true[..., 0].isnan()].mean()

    depths = mean(guess.depths[..., 1:, None], truth.depths[..., 1:, None])
    return mean(guess.body, truth.body), mean(guess.facing, truth.facing), depths


def train(model: PoseLifter, steps: int) -> dict[str, float]:
    """Returns errors on strangers, beside those of keeping each joint at its mean depth."""
    table = pd.read_parquet(DATA / "wlasl/holistic.parquet").dropna(subset="pose_11_x")
    clips = tables.clips()
    body, truth = references(table[table["clip"].isin(clips.loc[training_rows(clips), "clip"])])

    def loss() -> Tensor:
        rows = some(torch.arange(len(body)), 256)
        hands, shoulders, forearms, head = body[rows].split([42, 2, 4, 4], 1)
        forearms, head = (augment.hidden(part, CHANCE.happens(0.1, len(rows))) for part in (forearms, head))
        sides = both_sides(torch.cat([hands, shoulders, forearms, head], 1))
        guess = model.lift(sides + CHANCE.normal(0.003, *sides.shape))
        metres, chord, palms = errors(guess, Lifted(*(part[rows] for part in truth)))
        return metres / SHOULDER_WIDTH + chord + palms

    fit(model, loss, steps)
    means = Lifted(*(part.nanmean(0) for part in truth))
    body, truth = references(table[table["clip"].isin(clips.loc[clips["signer"].isin(STRANGERS), "clip"])])
    sides = both_sides(body)
    flat = means.body.expand(len(body), -1, -1, -1).clone()
    flat[..., 1:, :2] = sides[..., layout.ARMS, :2][..., 1::2, :] * 2 * length(means.body[1, 1, :2])
    scores = {}
    baseline = Lifted(flat, unit(means.facing), means.depths)
    for name, guess in (("lifter", model.lift(sides)), ("mean_depth", baseline)):
        metres, chord, palms = errors(guess, truth)
        scores[f"{name}_body_mm"] = round(1000 * metres.item(), 1)
        scores[f"{name}_head_degrees"] = round(2 * (chord / 2).asin().rad2deg().item(), 1)
        scores[f"{name}_hand_palm_sizes"] = round(palms.item(), 3)
    return scores

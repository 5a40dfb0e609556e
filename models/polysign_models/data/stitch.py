"""Joins one signer's clips into stitched runs, with rests, fidgeting and unknown signing among them.

A run is a row of slots. Each slot plays one take, and fades into the next. Neighbouring runs of a batch may
share their timing, so that they can be mixed.
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data.chance import Chance
from polysign_models.data.corpus import Corpus

SECONDS = 4
SLOTS = 8
# The three views of a video are one performance, so together they count little more than one recording.
VIEW_WEIGHTS = {"tables": 1.0, "holistic": 0.3, "tracker": 0.55}
REST, FIRST_HALF, SECOND_HALF = range(3)


def partner(values: Tensor) -> Tensor:
    """For each run along the first axis, the values of the neighbour that it may be mixed with."""
    return values.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)


@dataclass
class Runs:
    """Each tensor is [runs, SLOTS], and times are seconds into the run, unless its comment says otherwise."""

    take: Tensor
    # The take's own times that play at `start` and `end`.
    source_start: Tensor
    source_end: Tensor
    start: Tensor
    end: Tensor
    # The take plays on until `leave`, fades, and the next plays from its own `enter`.
    enter: Tensor
    leave: Tensor
    warp: Tensor
    # The take that lends its hand shapes, and its times; the take itself when none does.
    lender: Tensor
    lender_start: Tensor
    lender_end: Tensor
    is_known: Tensor
    is_unknown: Tensor
    # Fluent signing, whose boundaries nobody marked.
    is_unmarked: Tensor
    is_fidget: Tensor
    hands_down: Tensor
    # [runs, 1]: where the run is cut off, how much takes keep moving in a fade, and whether it is mixed.
    length: Tensor
    momentum: Tensor
    is_mixed: Tensor

    def tags(self, seconds: Tensor) -> tuple[Tensor, Tensor]:
        """For [runs, ticks]: each tick's tag, and whether that tag is known."""
        phase = (seconds[..., None] - self.start[:, None]) / (self.end - self.start)[:, None]
        inside = (phase >= 0) & (phase <= 1) & (self.is_known | self.is_unknown)[:, None]
        tags = (inside * (FIRST_HALF + (phase > 0.5))).amax(-1)
        return tags, (seconds <= self.length) & ~(inside & self.is_unmarked[:, None]).any(-1)


class Pool:
    """Draws takes by weight from within a group."""

    def __init__(self, groups: NDArray[np.integer], weights: NDArray[np.floating], device: torch.device) -> None:
        order = np.flatnonzero(weights)
        order = order[np.argsort(groups[order], kind="stable")]
        totals = np.concatenate([[0], np.cumsum(weights[order])])
        low, high = (totals[np.searchsorted(groups[order], groups, side)] for side in ("left", "right"))
        self.order, self.totals, self.low, self.high = (
            torch.tensor(array, device=device) for array in (order, totals[1:], low, high)
        )

    def draw(self, shares: Tensor, like: Tensor | None = None) -> Tensor:
        """A take for each of `shares` in 0..1: from the group of `like`, or from them all."""
        low, high = (0, self.totals[-1]) if like is None else (self.low[like], self.high[like])
        found = torch.searchsorted(self.totals, low + shares * (high - low), right=True)
        return self.order[found.clamp(max=len(self.order) - 1)]


class Stitcher:
    """`signs` gives each take's sign, and `usable` says which takes may be played."""

    def __init__(self, corpus: Corpus, signs: NDArray[np.int64], usable: NDArray[np.bool_]) -> None:
        takes, device = corpus.takes, corpus.points.device
        self.chance, self.sampler = Chance(device), corpus.sampler()
        self.weights = takes["view"].map(VIEW_WEIGHTS).fillna(0).to_numpy(np.float64) * usable
        self.by_signer = Pool(takes.groupby(["signer", "view"]).ngroup().to_numpy(), self.weights, device)
        self.by_sign = Pool(signs, self.weights, device)
        self.german = Pool(signs, np.where(usable & (takes["view"] == "german"), 1.0, 0.0), device)
        self.rise, self.start, self.end = (corpus.column(name) for name in ("rise", "start", "end"))
        self.duration = (corpus.column("frames") - 1) / corpus.column("fps")

    def plan(self, runs: int, mixed: float, borrowed: float, negatives: float) -> Runs:
        """`mixed` is the share of runs, `borrowed` of signs, and `negatives` scales what is not a sign."""
        chance, shape = self.chance, (runs, SLOTS)

        def shared(values: Tensor) -> Tensor:
            return values[::2].repeat_interleave(2, 0)

        def uniform(low: float, high: float, slots: int = SLOTS) -> Tensor:
            return shared(chance.uniform(low, high, runs, slots))

        is_german = (uniform(0, 1, 1) < 0.025 * negatives).expand(shape)
        is_idle = uniform(0, 1, 1) < 0.04 * negatives
        kind = torch.where(is_idle, uniform(0, 0.09), uniform(0, 1 / max(negatives, 1e-6)))
        is_rest, is_fidget, is_reversed, is_scrambled = (
            (kind >= low) & (kind < high) & ~is_german
            for low, high in ((0, 0.05), (0.05, 0.09), (0.09, 0.1), (0.1, 0.14))
        )
        is_unknown = is_reversed | is_scrambled | is_german
        is_known = ~(is_rest | is_fidget | is_unknown)
        is_mixed = (uniform(0, 1, 1) < mixed) & ~is_german[:, :1] & ~is_idle

        signer = self.by_signer.draw(chance.uniform(0, 1, runs, 1))
        take = self.by_signer.draw(chance.uniform(0, 1, *shape), like=signer)
        take = torch.where(is_german, self.german.draw(chance.uniform(0, 1, runs, 1)), take)
        lender = self.by_sign.draw(chance.uniform(0, 1, *shape), like=take)
        lender = torch.where(is_known & chance.happens(borrowed, *shape), lender, take)
        lender = torch.where(is_scrambled, self.by_sign.draw(chance.uniform(0, 1, *shape)), lender)

        # Running signing clips the start of a sign, and cuts its repeats and its final hold short.
        is_running = uniform(0, 1, 1) < 0.7
        cut_start = chance.uniform(-0.06, 0.1, *shape) + 0.12 * chance.happens(0.1, *shape)
        cut_end = chance.uniform(-0.06, 0.12, *shape) + 0.2 * chance.happens(0.15, *shape) * is_running

        def played(takes: Tensor) -> tuple[Tensor, Tensor]:
            start, end = self.start[takes], self.end[takes]
            start, end = torch.lerp(start, end, cut_start), torch.lerp(end, start, cut_end)
            return start.clamp(min=0), end.minimum(self.duration[takes])

        source_start, source_end = played(take)
        anywhere = chance.uniform(0, 1, *shape) * (self.duration[take] - 0.8)
        # A fidget borrows the slack hand that is on its way up to a sign.
        slack = torch.lerp(self.rise[take], self.start[take], chance.uniform(0, 0.6, *shape))
        for where, first, last in (
            (is_reversed, source_end, source_start),
            (is_german, anywhere, anywhere + chance.uniform(0.25, 0.8, *shape)),
            (is_rest, torch.zeros_like(slack), (self.rise[take] - 0.1).clamp(min=0)),
            (is_fidget, slack, slack + 0.03),
        ):
            source_start, source_end = first.where(where, source_start), last.where(where, source_end)

        speed = torch.where(is_running, uniform(-0.2, 1.15, 1), uniform(-0.35, 0.4, 1)).exp()
        speed = torch.where(is_german, 1, speed * uniform(0.8, 1.25))
        natural = (source_end - source_start).abs()
        natural = torch.where(is_mixed, (natural * partner(natural)).sqrt(), natural)
        lasts = torch.where(is_rest | is_fidget, uniform(0.2, 1.3) * (1 + 2 * is_idle), natural / speed)
        lasts = lasts.clamp(0.25, 3.3)

        rests_after = uniform(0, 1) < torch.where(is_running, 0.1, 0.9)
        rests_before = torch.cat([uniform(0, 1, 1) < 0.6, rests_after[:, :-1]], 1)

        def lead(rests: Tensor, available: Tensor) -> Tensor:
            available = available * lasts / (source_end - source_start).abs().clamp(min=0.05)
            available = torch.where(is_mixed, available.minimum(partner(available)), available)
            wanted = torch.where(rests, uniform(0.15, 0.7), uniform(-0.08, 0.14).clamp(min=0) / speed)
            return wanted.minimum(available.clamp(min=0)) * (is_known | is_scrambled)

        lead_in = lead(rests_before, source_start)
        lead_out = lead(rests_after, self.duration[take] - source_end)
        fade = (uniform(-0.04, 0.36) / speed.sqrt()).clamp(min=0.01)
        whole = lead_in + lasts + lead_out + fade
        # The app's window may open in the middle of a sign.
        opening = uniform(-2.5, 0.9, 1).clamp(min=0) * (lead_in + lasts)[:, :1]
        enter = whole.cumsum(1) - whole - opening
        start = enter + lead_in
        leave = start + lasts + lead_out
        lender_start, lender_end = played(lender)
        return Runs(
            take=take,
            source_start=source_start,
            source_end=source_end,
            start=start,
            end=start + lasts,
            enter=enter,
            leave=leave,
            warp=chance.uniform(-0.14, 0.14, *shape),
            lender=lender,
            lender_start=lender_start,
            lender_end=lender_end,
            is_known=is_known,
            is_unknown=is_unknown,
            is_unmarked=is_german,
            is_fidget=is_fidget,
            hands_down=is_rest & (self.rise[take] < 0.15),
            length=uniform(1, 14, 1).minimum(leave[:, -1:]).clamp(max=SECONDS),
            momentum=uniform(-0.3, 1, 1).clamp(min=0),
            is_mixed=is_mixed,
        )

    def play(self, runs: Runs, seconds: Tensor, part: slice) -> Tensor:
        """The skeletons at [runs, ticks] `seconds`: [runs, ticks, points of `part`, 3]."""
        slot = ((seconds[..., None] >= runs.enter[:, None]).sum(-1) - 1).clamp(0, SLOTS - 1)
        following = (slot + 1).clamp(max=SLOTS - 1)
        leave, enter = runs.leave.gather(1, slot), runs.enter.gather(1, following)
        weight = ((seconds - leave) / (enter - leave).clamp(min=1e-3)).clamp(0, 1)
        weight = torch.lerp(weight, weight**2 * (3 - 2 * weight), runs.momentum.sqrt())[..., None, None]
        old, new = self.play_slots(runs, torch.stack([slot, following]), seconds, part)
        blend = torch.lerp(old, new, weight)
        return torch.where(blend.isnan(), torch.where(weight < 0.5, old, new), blend)

    def play_slots(self, runs: Runs, slots: Tensor, seconds: Tensor, part: slice) -> Tensor:
        """What `slots` of [2, runs, ticks] show at those times."""

        def of(values: Tensor) -> Tensor:
            return values.expand(2, -1, -1).gather(2, slots)

        inside = seconds.clamp(of(runs.enter), of(runs.leave))
        phase = (torch.lerp(inside, seconds, runs.momentum) - of(runs.start)) / of(runs.end - runs.start)
        phase = phase + of(runs.warp) * torch.sin(torch.pi * phase.clamp(0, 1))
        source = torch.lerp(of(runs.source_start), of(runs.source_end), phase)
        points = self.sampler.at(of(runs.take), source, part)
        if part.start >= layout.HANDS.stop:
            return points

        hands = layout.hands_of(points)
        source = torch.lerp(of(runs.lender_start), of(runs.lender_end), phase)
        lent = layout.hands_of(self.sampler.at(of(runs.lender), source, layout.HANDS))
        lent = lent - lent.mean(-2, keepdim=True) + hands.mean(-2, keepdim=True)
        hands = torch.where(of(runs.lender != runs.take)[..., None, None, None] & ~lent.isnan(), lent, hands)

        # A fidgeting hand settles somewhere between lap and face, then wanders or rubs.
        chance, count = self.chance, len(seconds)
        across, down = chance.normal(0.3, count, 1, 2, 1), chance.uniform(-0.8, 1.4, count, 1, 2, 1)
        place = torch.stack([across, down, torch.zeros_like(down)], -1)
        wander = chance.drift(0.1, seconds, 0.5, 2, 1, 3) + chance.drift(0.012, seconds, 5, 2, 1, 3)
        move = place + wander * chance.uniform(-0.3, 1, count, 1, 1, 1, 1) - hands.mean(-2, keepdim=True)
        move = move.nan_to_num() * of(runs.is_fidget)[..., None, None, None]
        hands = (hands + move).masked_fill(of(runs.hands_down)[..., None, None, None], torch.nan)
        shoulders, elbows, wrists, head = points[..., layout.ARMS.start :, :].split([2, 2, 2, 4], -2)
        move = move[..., 0, :]
        return torch.cat([hands.flatten(-3, -2), shoulders, elbows + move / 3, wrists + move, head], -2)

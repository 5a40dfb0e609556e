"""Joins one signer's clips into stitched runs, with rests, fidgeting and unknown signing among them.

A run is a row of slots. Each slot plays one take, and fades into the next. Neighbouring runs of a batch may
share their timing, so that they can be mixed. A run is careful, as a dictionary's signs made one after another, or
fluent: about two signs a second, which keep only their stroke.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data.chance import Chance
from polysign_models.data.corpus import Corpus

SECONDS = 3
SLOTS = 8
# Two views of a video are one performance, so together they count for less than two recordings.
VIEW_WEIGHTS = {"tables": 1.0, "holistic": 0.8, "tracker": 0.8}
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
    # Where the left hand has no part in the sign and stays in view: the take, and its time, that show that hand.
    is_left_idle: Tensor
    idle: Tensor
    idle_time: Tensor
    is_known: Tensor
    is_unknown: Tensor
    is_fidget: Tensor
    hands_down: Tensor
    # [runs, 1]: where the run is cut off, how much takes keep moving in a fade, and whether it is mixed.
    length: Tensor
    momentum: Tensor
    is_mixed: Tensor


def tags_of(start: Tensor, end: Tensor, is_sign: Tensor, seconds: Tensor) -> Tensor:
    """The tag at each of [runs, ticks] `seconds`, from [runs, spans]."""
    phase = (seconds[..., None] - start[:, None]) / (end - start)[:, None]
    return ((phase >= 0) & (phase <= 1) & is_sign[:, None]).mul(FIRST_HALF + (phase > 0.5)).amax(-1)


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
    """`signs` gives each take's sign, and `shares` how often it is to be played, apart from its view."""

    def __init__(self, corpus: Corpus, signs: NDArray[np.int64], shares: NDArray[np.float64], fluent: bool) -> None:
        takes, device = corpus.takes, corpus.points.device
        self.chance, self.sampler, self.fluent = Chance(device), corpus.sampler(), fluent
        self.weights = takes["view"].map(VIEW_WEIGHTS).fillna(0).to_numpy(np.float64) * shares
        self.by_signer = Pool(takes.groupby(["signer", "view"]).ngroup().to_numpy(), self.weights, device)
        self.by_sign = Pool(signs, self.weights, device)
        self.rise, self.start, self.end = (corpus.column(name) for name in ("rise", "start", "end"))
        self.duration = (corpus.column("frames") - 1) / corpus.column("fps")
        self.one_handed = corpus.column("one_handed").bool()
        self.left_arm = torch.isin(torch.arange(layout.BODY.stop), torch.tensor(layout.LEFT_ARM)).to(device)

    def shared(self, low: float, high: float, runs: int, slots: int = SLOTS) -> Tensor:
        """Uniform numbers that are the same in two runs that may be mixed."""
        return self.chance.uniform(low, high, runs // 2, slots).repeat_interleave(2, 0)

    def cuts(self, is_running: Tensor) -> tuple[Tensor, Tensor]:
        """The shares of a sign that are lost at its start, and of its repeats and its final hold at its end."""
        chance, shape = self.chance, (len(is_running), SLOTS)
        if self.fluent:
            return chance.uniform(0, 0.25, *shape), chance.uniform(0.03, 0.45, *shape)
        return (
            chance.uniform(-0.06, 0.1, *shape) + 0.12 * chance.happens(0.1, *shape),
            chance.uniform(-0.06, 0.12, *shape) + 0.2 * chance.happens(0.15, *shape) * is_running,
        )

    def timing(self, natural: Tensor, is_running: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From the seconds that each sign takes in its clip: how long it lasts, is led into, and fades for."""
        uniform = partial(self.shared, runs=len(natural))
        if self.fluent:
            tempo = uniform(-0.3, 0.35, slots=1).exp()
            lasts = 0.36 * natural**0.5 * tempo * uniform(-0.35, 0.4).exp()
            return lasts.clamp(0.14, 0.9), torch.zeros_like(lasts), uniform(0.07, 0.27) * tempo
        speed = torch.where(is_running, uniform(-0.2, 1.0, slots=1), uniform(-0.35, 0.4, slots=1)).exp()
        speed = speed * uniform(0.8, 1.25)
        fade = (uniform(-0.04, 0.36) / speed.sqrt()).clamp(min=0.01)
        return (natural / speed).clamp(0.25, 3.3), uniform(-0.08, 0.14).clamp(min=0) / speed, fade

    def idle_hands(self, take: Tensor, share: float) -> tuple[Tensor, Tensor, Tensor]:
        """In a run, a hand that has no part in a sign stays where the last sign that used it left it, or sinks."""
        chance, slots = self.chance, torch.arange(SLOTS, device=take.device)
        uses_left = ~self.one_handed[take]
        last_use = torch.where(uses_left, slots, -1).cummax(1).values.roll(1, 1)
        # The slots at the end are seldom played, so they can stand for what came before the run.
        last_use = torch.where((last_use < 0) | (slots == 0), (uses_left * slots).amax(1, keepdim=True), last_use)
        idle = take.gather(1, last_use)
        is_dropped = chance.happens(0.1 * self.fluent, *take.shape)
        is_idle = (~uses_left | is_dropped) & chance.happens(share, len(take), 1) & (idle != take)
        return is_idle, idle, self.end[idle] + chance.uniform(-0.15, 0.2, *take.shape)

    def plan(self, runs: int, mixed: float, borrowed: float, negatives: float, idle_hands: float) -> Runs:
        """`mixed` and `idle_hands` are shares of runs, `borrowed` of signs, and `negatives` scales what is no sign."""
        chance, shape, uniform = self.chance, (runs, SLOTS), partial(self.shared, runs=runs)
        is_idle = uniform(0, 1, slots=1) < 0.07 * negatives * (not self.fluent)
        kind = torch.where(is_idle, uniform(0, 0.09), uniform(0.09 * self.fluent, 1 / max(negatives, 1e-6)))
        is_rest, is_fidget, is_reversed, is_scrambled = (
            (kind >= low) & (kind < high) for low, high in ((0, 0.05), (0.05, 0.09), (0.09, 0.1), (0.1, 0.14))
        )
        is_unknown = is_reversed | is_scrambled
        is_known = ~(is_rest | is_fidget | is_unknown)
        is_mixed = (uniform(0, 1, slots=1) < mixed) & ~is_idle

        signer = self.by_signer.draw(chance.uniform(0, 1, runs, 1))
        take = self.by_signer.draw(chance.uniform(0, 1, *shape), like=signer)
        lender = self.by_sign.draw(chance.uniform(0, 1, *shape), like=take)
        lender = torch.where(is_known & chance.happens(borrowed, *shape), lender, take)
        lender = torch.where(is_scrambled, self.by_sign.draw(chance.uniform(0, 1, *shape)), lender)

        is_running = (uniform(0, 1, slots=1) < 0.6) | self.fluent
        cut_start, cut_end = self.cuts(is_running)

        def played(takes: Tensor) -> tuple[Tensor, Tensor]:
            start, end = self.start[takes], self.end[takes]
            start, end = torch.lerp(start, end, cut_start), torch.lerp(end, start, cut_end)
            return start.clamp(min=0), end.minimum(self.duration[takes])

        source_start, source_end = played(take)
        # A fidget borrows the slack hand that is on its way up to a sign.
        slack = torch.lerp(self.rise[take], self.start[take], chance.uniform(0, 0.6, *shape))
        for where, first, last in (
            (is_reversed, source_end, source_start),
            (is_rest, torch.zeros_like(slack), (self.rise[take] - 0.1).clamp(min=0)),
            (is_fidget, slack, slack + 0.03),
        ):
            source_start, source_end = first.where(where, source_start), last.where(where, source_end)

        natural = (source_end - source_start).abs()
        lasts, led, fade = self.timing(torch.where(is_mixed, (natural * partner(natural)).sqrt(), natural), is_running)
        lasts = torch.where(is_rest | is_fidget, uniform(0.25, 1.3) * (1 + 2 * is_idle), lasts)

        rests_after = uniform(0, 1) < (0.04 if self.fluent else torch.where(is_running, 0.1, 0.9))
        rests_before = torch.cat([uniform(0, 1, slots=1) < (0.2 if self.fluent else 0.6), rests_after[:, :-1]], 1)

        def lead(rests: Tensor, available: Tensor, usual: Tensor) -> Tensor:
            available = available * lasts / natural.clamp(min=0.05)
            available = torch.where(is_mixed, available.minimum(partner(available)), available)
            wanted = torch.where(rests, uniform(0.15, 0.7), usual)
            return wanted.minimum(available.clamp(min=0)) * (is_known | is_scrambled)

        lead_in = lead(rests_before, source_start, led)
        lead_out = lead(rests_after, self.duration[take] - source_end, led.flip(1))
        whole = lead_in + lasts + lead_out + fade
        # The app's window may open in the middle of a sign.
        opening = uniform(-2.5, 0.9, slots=1).clamp(min=0) * (lead_in + lasts)[:, :1]
        enter = whole.cumsum(1) - whole - opening
        start = enter + lead_in
        leave = start + lasts + lead_out
        lender_start, lender_end = played(lender)
        is_left_idle, idle, idle_time = self.idle_hands(take, idle_hands)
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
            is_left_idle=is_left_idle & (is_known | is_unknown),
            idle=idle,
            idle_time=idle_time,
            is_known=is_known,
            is_unknown=is_unknown,
            is_fidget=is_fidget,
            hands_down=is_rest & (self.rise[take] < 0.15),
            length=uniform(1, 10, slots=1).minimum(leave[:, -1:]).clamp(max=SECONDS),
            momentum=uniform(-0.3, 1, slots=1).clamp(min=0),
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

        is_idle = of(runs.is_left_idle)[..., None, None] & self.left_arm[:, None]
        points = torch.cat([hands.flatten(-3, -2), points[..., layout.ARMS.start :, :]], -2)
        points = torch.where(is_idle, self.sampler.at(of(runs.idle), of(runs.idle_time), part), points)
        hands = layout.hands_of(points)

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

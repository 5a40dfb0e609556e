"""From the corpus to what the sign model reads and should say."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import augment
from polysign_models.data.chance import Chance
from polysign_models.data.corpus import Corpus, training_rows
from polysign_models.data.lexicon import Lexicon
from polysign_models.data.marks import Marks
from polysign_models.data.stitch import SECONDS, SLOTS, Stitcher, tags_of
from polysign_models.extractors.bundle import Extractors, ticks
from polysign_models.extractors.geometry import Extracted, both_sides, palm_size
from polysign_models.extractors.mouth import HISTORY
from polysign_models.training.config import Config
from polysign_models.transformer.channel import Channel

# Fluent runs draw a sign in proportion to this power of its frequency.
FREQUENCY_POWER = 0.6
# Each view's share of the runs that are cut from real signing. Only `dgs` has boundaries that people marked.
REAL_SHARES = {"fluent": 0.5, "dgs": 0.42, "phoenix": 0.08}


class Played(NamedTuple):
    """Runs of skeletons, and what they show."""

    body: Tensor
    face: Tensor
    # [runs, 1]: the seconds until each is cut off, whether it is mixed with its neighbour, and whether it is fluent.
    length: Tensor
    is_mixed: Tensor
    is_fluent: Tensor
    # [runs, SLOTS, ...]. A slot is tagged if it is a sign, and named if that is known. `weight` is its label's.
    start: Tensor
    end: Tensor
    is_sign: Tensor
    is_known: Tensor
    is_unknown: Tensor
    weight: Tensor
    signs: Tensor
    prior: Tensor


class Batch(NamedTuple):
    channels: list[Channel]
    # The hand and mouth extractors' own classes at each tick, which anchor those channels.
    anchors: list[Tensor]
    # [runs]: how much of each run is its own; the rest is its neighbour's.
    own: Tensor
    is_fluent: Tensor
    # [runs, ticks]
    tags: Tensor
    tagged: Tensor
    # [runs, SLOTS, ...]
    spans: Tensor
    signs: Tensor
    prior: Tensor
    is_known: Tensor
    is_unknown: Tensor
    weight: Tensor

    def first(self, runs: int) -> "Batch":
        channels = [Channel(c.values[:runs], c.present[:runs], c.times, c.within[:runs]) for c in self.channels]
        return self._replace(channels=channels, own=self.own[:runs], spans=self.spans[:runs])


def channels_of(extracted: list[Extracted], length: Tensor, seconds: int) -> list[Channel]:
    """`length` is [batch, 1]: the ticks after it are padding."""
    channels = []
    for name, part in zip(layout.CHANNELS, extracted, strict=True):
        times = ticks(name, seconds, length.device)
        within = (times <= length).float()
        channels.append(Channel(part.features, part.present * within, times, within))
    return channels


def run_seconds(runs: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """When the body is read, and when the face is: each [runs, ticks]."""
    return ticks("hand", SECONDS, device).expand(runs, -1), ticks("mouth", SECONDS, device, HISTORY - 1).expand(
        runs, -1
    )


class StitchedRuns:
    """With a `frequency` for each sign, they are fluent."""

    def __init__(self, corpus: Corpus, lexicon: Lexicon, config: Config, frequency: Tensor | None = None) -> None:
        self.config, self.device, takes = config, corpus.points.device, corpus.takes
        signs = lexicon.signs_of(takes["recording"])
        shares = training_rows(takes, config.with_validation).astype(np.float64)
        if frequency is not None:
            shares *= (signs @ (frequency**FREQUENCY_POWER / (signs.T @ torch.tensor(shares).float() + 3))).numpy()
        self.stitcher = Stitcher(corpus, signs.argmax(1).numpy(), shares, fluent=frequency is not None)
        self.signs = signs.to(self.device)

        # Only WLASL100 has video. Each kind of take gets its own prior over signs, so that neither a sign's
        # count nor the look of one tracker's output is worth learning.
        is_video = (takes["view"] != "tables").to_numpy()
        weights = self.stitcher.weights
        counts = torch.tensor(np.stack([weights * ~is_video, weights * is_video])).float() @ signs
        self.priors = (counts / counts.amax(1, keepdim=True).clamp(min=1e-9)).clamp(min=0.003).log().to(self.device)
        self.is_video = torch.tensor(is_video, device=self.device).long()

    def draw(self, count: int) -> Played:
        config, stitcher, fluent = self.config, self.stitcher, self.stitcher.fluent
        idle_hands = config.idle_hands * (1 if fluent else 0.25)
        runs = stitcher.plan(count, config.mixed * (not fluent), config.borrowed, config.negatives, idle_hands)
        seconds, face_seconds = run_seconds(count, self.device)
        body = stitcher.play(runs, seconds, layout.BODY)
        return Played(
            body=augment.reduced(body, seconds, stitcher.chance, config.reduction) if fluent else body,
            face=stitcher.play(runs, face_seconds, layout.FACE),
            length=runs.length,
            is_mixed=runs.is_mixed,
            is_fluent=torch.full_like(runs.length, fluent),
            start=runs.start,
            end=runs.end,
            is_sign=runs.is_known | runs.is_unknown,
            is_known=runs.is_known,
            is_unknown=runs.is_unknown | runs.is_fidget,
            # A fluent run holds over twice as many signs.
            weight=torch.full_like(runs.start, 0.45 if fluent else 1),
            signs=self.signs[runs.take],
            prior=self.priors[self.is_video[runs.take]],
        )


class RealRuns:
    """Stretches of real, continuous signing."""

    def __init__(self, corpus: Corpus, extractors: Extractors, marks: Marks, frequency: Tensor) -> None:
        self.device, self.sampler, self.extractors = corpus.points.device, corpus.sampler(), extractors
        self.marks, self.prior = Marks(*(part.to(self.device) for part in marks)), frequency.log().to(self.device)
        self.chance = Chance(self.device)
        takes = corpus.takes.iloc[marks.take.numpy()]
        self.duration = torch.tensor(((takes["frames"] - 1) / takes["fps"]).to_numpy(np.float32), device=self.device)
        shares = takes["view"].map(REAL_SHARES) / takes["view"].map(takes["view"].value_counts())
        self.totals = torch.tensor((shares.cumsum() / shares.sum()).to_numpy(np.float32), device=self.device)
        self.is_flat = torch.tensor((takes["view"] == "dgs").to_numpy(), device=self.device)

    def draw(self, count: int) -> Played:
        """Each is placed around one sign, and played a little faster or slower."""
        chance, marks = self.chance, self.marks
        chosen = torch.searchsorted(self.totals, chance.uniform(0, 1, count, 1)).clamp(max=len(self.totals) - 1)
        take, duration, speed = marks.take[chosen], self.duration[chosen], chance.uniform(-0.3, 0.3, count, 1).exp()
        opening = (marks.start[chosen] - chance.uniform(0, SECONDS, count, 1)).minimum(duration - 2).clamp(min=0)
        first = ((marks.take == take) & (marks.end > opening)).float().argmax(1, keepdim=True)
        slots = first + torch.arange(SLOTS + 1, device=self.device)
        is_sign = (slots < len(marks.take)) & (marks.take[slots % len(marks.take)] == take)
        slots = slots % len(marks.take)
        start, end = ((times[slots] - opening) / speed for times in (marks.start, marks.end))
        # It stops before a sign for which there is no slot.
        length = torch.where(is_sign[:, -1:], start[:, -1:], (duration - opening) / speed)
        slots, is_sign = slots[:, :-1], is_sign[:, :-1]

        seconds, face_seconds = run_seconds(count, self.device)
        body = self.sampler.at(take, opening + speed * seconds, layout.BODY)
        is_lifted = self.is_flat[chosen] & chance.happens(0.7, count, 1)
        return Played(
            body=torch.where(is_lifted[..., None, None], self.with_depth(body), body),
            face=self.sampler.at(take, opening + speed * face_seconds, layout.FACE),
            length=length.minimum(chance.uniform(1, 10, count, 1)).clamp(max=SECONDS),
            is_mixed=torch.zeros_like(is_lifted),
            is_fluent=torch.ones_like(speed),
            start=start[:, :-1],
            end=end[:, :-1],
            is_sign=is_sign,
            is_known=is_sign & (marks.weight[slots] > 0),
            is_unknown=is_sign & marks.is_foreign[slots] & chance.happens(0.25, count, SLOTS),
            weight=marks.weight[slots],
            signs=marks.signs[slots],
            prior=self.prior.expand(count, SLOTS, -1),
        )

    def with_depth(self, body: Tensor) -> Tensor:
        """The pose extractor's guess at the hands' depth, so that having none does not mark signing as fluent."""
        flat = layout.hands_of(body)[..., :2]
        depths = self.extractors.pose.lift(both_sides(body)).depths[..., None] * palm_size(flat)
        return torch.cat([torch.cat([flat, depths], -1).flatten(2, 3), body[:, :, layout.ARMS.start :]], 2)


class Batches:
    """Careful runs come first in each."""

    def __init__(self, sources: list[tuple[StitchedRuns | RealRuns, int]], extractors: Extractors, config: Config):
        self.sources, self.extractors, self.config = sources, extractors, config

    @torch.no_grad()
    def draw(self) -> Batch:
        runs = Played(*map(torch.cat, zip(*(source.draw(count) for source, count in self.sources), strict=True)))
        count, chance = len(runs.body), Chance(runs.body.device)
        seconds = run_seconds(count, chance.device)[0]
        body = augment.vary_body(runs.body, seconds, chance, self.config.augmentation)
        face = augment.vary_face(runs.face, chance)
        has_head = ~body[:, :1, layout.HEAD.start, 0].isnan()
        extracted = self.extractors(body, augment.hidden(face, chance.happens(0.15, count, 1) | ~has_head))

        # Each channel is sometimes withheld, as it is when the app measures its share.
        hand, mouth, pose = channels_of(extracted, runs.length, SECONDS)
        withheld = chance.uniform(0, 1, count, 1)
        hand = hand._replace(present=hand.present * (withheld > 0.03))
        pose = pose._replace(present=pose.present * (withheld < 0.9))

        # The app's own spans are a tick or two off, and it names a sign that is nearly over.
        jitter = chance.normal(0.05, count, SLOTS, 2) * (1 - 0.3 * runs.is_fluent[..., None])
        spans = (torch.stack([runs.start, runs.end], -1) + jitter).clamp(min=0).minimum(runs.length[..., None])
        shown = (runs.end.minimum(runs.length) - runs.start.clamp(min=0)) / (runs.end - runs.start) > 0.7
        own = chance.uniform(0.5, 1, count // 2).repeat_interleave(2)
        return Batch(
            channels=[hand, mouth, pose],
            anchors=[part.reading.sum(2) for part in extracted[:2]],
            own=torch.where(runs.is_mixed[:, 0], own, 1),
            is_fluent=runs.is_fluent,
            tags=tags_of(runs.start, runs.end, runs.is_sign, seconds),
            tagged=seconds <= runs.length,
            spans=spans,
            signs=runs.signs,
            prior=runs.prior,
            is_known=runs.is_known & shown,
            is_unknown=runs.is_unknown & shown,
            weight=runs.weight,
        )

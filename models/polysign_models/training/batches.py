"""From the corpus to what the sign model reads and should say."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import augment
from polysign_models.data.corpus import Corpus, training_rows
from polysign_models.data.lexicon import Lexicon
from polysign_models.data.stitch import SECONDS, SLOTS, Stitcher
from polysign_models.extractors.bundle import Extractors, ticks
from polysign_models.extractors.geometry import Extracted
from polysign_models.extractors.mouth import HISTORY
from polysign_models.training.config import Config
from polysign_models.transformer.channel import Channel


class Batch(NamedTuple):
    channels: list[Channel]
    # The hand and mouth extractors' own classes at each tick, which anchor those channels.
    anchors: list[Tensor]
    # [runs]: how much of each run is its own; the rest is its neighbour's.
    own: Tensor
    # [runs, ticks]
    tags: Tensor
    tagged: Tensor
    # [runs, SLOTS, ...]
    spans: Tensor
    signs: Tensor
    prior: Tensor
    is_known: Tensor
    is_unknown: Tensor


def channels_of(extracted: list[Extracted], length: Tensor, seconds: int) -> list[Channel]:
    """`length` is [batch, 1]: the ticks after it are padding."""
    channels = []
    for name, part in zip(layout.CHANNELS, extracted, strict=True):
        times = ticks(name, seconds, length.device)
        within = (times <= length).float()
        channels.append(Channel(part.features, part.present * within, times, within))
    return channels


def left_out_words(lexicon: Lexicon, config: Config) -> list[str]:
    return lexicon.words[:: config.leave_out_every] if config.leave_out_every else []


class Batches:
    def __init__(self, corpus: Corpus, lexicon: Lexicon, extractors: Extractors, config: Config) -> None:
        self.config, self.extractors, self.device = config, extractors, corpus.points.device
        takes, clips = corpus.takes, lexicon.clips
        left_out = clips.loc[clips["sign"].isin(left_out_words(lexicon, config)), "recording"]
        usable = training_rows(takes, config.with_validation) & ~takes["recording"].isin(left_out).to_numpy()
        signs = lexicon.signs_of(takes["recording"])
        self.stitcher = Stitcher(corpus, signs.argmax(1).numpy(), usable)
        self.signs = signs.to(self.device)

        # Only WLASL100 has video. Each kind of take gets its own prior over signs, so that neither a sign's
        # count nor the look of one tracker's output is worth learning.
        is_video = (takes["view"] != "tables").to_numpy()
        weights = self.stitcher.weights
        counts = torch.tensor(np.stack([weights * ~is_video, weights * is_video])).float() @ signs
        self.priors = (counts / counts.amax(1, keepdim=True).clamp(min=1)).clamp(min=0.003).log().to(self.device)
        self.is_video = torch.tensor(is_video, device=self.device).long()

    @torch.no_grad()
    def draw(self) -> Batch:
        config, chance, count = self.config, self.stitcher.chance, self.config.batch
        runs = self.stitcher.plan(count, config.mixed, config.borrowed, config.negatives)
        seconds = ticks("hand", SECONDS, self.device).expand(count, -1)
        body = augment.vary_body(self.stitcher.play(runs, seconds, layout.BODY), seconds, chance, config.augmentation)
        face_seconds = ticks("mouth", SECONDS, self.device, HISTORY - 1).expand(count, -1)
        face = augment.vary_face(self.stitcher.play(runs, face_seconds, layout.FACE), chance)
        has_head = ~body[:, :1, layout.HEAD.start, 0].isnan()
        extracted = self.extractors(body, augment.hidden(face, chance.happens(0.15, count, 1) | ~has_head))

        # Each channel is sometimes withheld, as it is when the app measures its share.
        hand, mouth, pose = channels_of(extracted, runs.length, SECONDS)
        withheld = chance.uniform(0, 1, count, 1)
        hand = hand._replace(present=hand.present * (withheld > 0.03))
        pose = pose._replace(present=pose.present * (withheld < 0.9))

        # The app's own spans are a tick or two off, and it names a sign that is nearly over.
        spans = torch.stack([runs.start, runs.end], -1) + chance.normal(0.05, count, SLOTS, 2)
        spans = spans.clamp(min=0).minimum(runs.length[..., None])
        shown = (runs.end.minimum(runs.length) - runs.start.clamp(min=0)) / (runs.end - runs.start) > 0.7
        own = chance.uniform(0.5, 1, count // 2).repeat_interleave(2)
        tags, tagged = runs.tags(seconds)
        return Batch(
            channels=[hand, mouth, pose],
            anchors=[part.reading.sum(2) for part in extracted[:2]],
            own=torch.where(runs.is_mixed[:, 0], own, 1),
            tags=tags,
            tagged=tagged,
            spans=spans,
            signs=self.signs[runs.take],
            prior=self.priors[self.is_video[runs.take]],
            is_known=runs.is_known & shown,
            is_unknown=(runs.is_unknown | runs.is_fidget) & shown,
        )

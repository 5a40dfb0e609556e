"""Reads a whole take of running signing, for mining, calibration and quick scores. The app reads it as it comes."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data.corpus import Corpus
from polysign_models.data.stitch import FIRST_HALF, REST, SECOND_HALF
from polysign_models.extractors.bundle import Extractors, ticks
from polysign_models.extractors.mouth import HISTORY
from polysign_models.training.batches import channels_of
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.model import COSINE_SCALE, SignModel, opening_costs


class Spans(NamedTuple):
    """A row for each sign that was found."""

    times: Tensor
    # [spans, signs]: the hands' logits and the lips'.
    hands: Tensor
    lips: Tensor
    known: Tensor
    fluency: Tensor

    @staticmethod
    def joined(parts: list["Spans"]) -> "Spans":
        return Spans(*map(torch.cat, zip(*parts, strict=True)))


@torch.no_grad()
def whole_take(corpus: Corpus, extractors: Extractors, take: int) -> list[Channel]:
    sampler, device = corpus.sampler(), corpus.points.device
    takes = torch.tensor([[take]], device=device)
    length = (sampler.frames[takes] - 1) / sampler.fps[takes]
    seconds = math.floor(length) + 1
    body = sampler.at(takes, ticks("hand", seconds, device)[None], layout.BODY)
    face = sampler.at(takes, ticks("mouth", seconds, device, HISTORY - 1)[None], layout.FACE)
    return channels_of(extractors(body, face), length, seconds)


def viterbi_spans(log_probs: Tensor, costs: Tensor) -> list[tuple[int, int]]:
    """The ticks of each sign on the likeliest path through rest, first half and second half."""
    scores, came_from = np.array([0, -np.inf, -np.inf]), []
    for tag, cost in zip(log_probs.tolist(), costs.tolist(), strict=True):
        moves = scores[:, None] + np.array([[0, -cost, -np.inf], [-np.inf, 0, 0], [0, -cost, 0]])
        scores = moves.max(0) + tag
        came_from.append(moves.argmax(0))
    path = [int(scores.argmax())]
    for sources in reversed(came_from):
        path.append(sources[path[-1]])
    spans: list[tuple[int, int]] = []
    for tick, (before, state) in enumerate(zip(path[:0:-1], path[-2::-1], strict=True)):
        if state == FIRST_HALF and before in (REST, SECOND_HALF):
            spans.append((tick, tick + 1))
        elif state != REST:
            spans[-1] = (spans[-1][0], tick + 1)
    return spans


@torch.no_grad()
def read(model: SignModel, channels: list[Channel]) -> Spans:
    states, tags, lip_cues = model.encode(model.embed(channels))
    tags = tags[0, : int(channels[0].within.sum())]
    found = [span for span in viterbi_spans(*opening_costs(tags)) if channels[0].present[0, slice(*span)].sum() > 1]
    times = (torch.tensor(found, device=tags.device).reshape(-1, 2) - 0.5) / layout.RATES["hand"]
    named = model.name_around(times[None], states, lip_cues, model.sign_directions())
    parts = times[None], COSINE_SCALE * named.cosines, named.mouthed, named.known, named.fluency
    return Spans(*(part[0].cpu() for part in parts))

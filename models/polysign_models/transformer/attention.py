"""Scaled dot-product attention (equation 2) between ticks, and from spans to ticks."""

import torch
from torch import Tensor, nn

from polysign_models.transformer.channel import Channel

HEADS = 4
INNER = 128
# Added to the score of a tick that is not there. Finite, so that an empty channel gives no NaN.
NEVER = -1e4


def split_heads(values: Tensor, heads: int) -> Tensor:
    """[batch, ticks, heads * width] to [batch, heads, ticks, width]."""
    return values.unflatten(-1, (heads, -1)).transpose(1, 2)


def nearness(queries: Channel, keys: list[Channel], local: bool) -> tuple[Tensor, Tensor]:
    """A bias toward nearby times, [batch, heads, queries, keys]; and 1 where there is any key, [batch, 1, 1].

    It depends on seconds alone, so channels of any rates line up, wherever a window starts.
    """
    times, present = torch.cat([key.times for key in keys]), torch.cat([key.present for key in keys], 1)
    slopes = torch.arange(1, HEADS + 1, device=times.device).float().exp2() if local else times.new_zeros(1)
    bias = -slopes[:, None, None] * (queries.times[:, None] - times).abs()
    return bias + NEVER * (1 - present[:, None, None]), present.amax(1)[:, None, None]


class TickAttention(nn.Module):
    """One channel's side of an attention: its queries, keys and values (equations 5 and 9)."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * INNER))
        self.output = nn.Linear(INNER, width)

    def offer(self, values: Tensor) -> list[Tensor]:
        return [split_heads(part, self.heads) for part in self.project(values).chunk(3, -1)]

    def forward(self, query: Tensor, key: Tensor, value: Tensor, near: tuple[Tensor, Tensor]) -> Tensor:
        bias, any_key = (part.to(query.dtype) for part in near)
        # Written out, because the fused kernel's gradient is slow on a CPU for windows this short.
        read = (query @ key.mT / key.shape[-1] ** 0.5 + bias).softmax(-1) @ value
        return self.output(read.transpose(1, 2).flatten(2) * any_key)


class SpanAttention(nn.Module):
    """One channel's term of equation 13. Each head favours its own part of the span, which keeps order."""

    heads = 8

    def __init__(self, width: int, channel_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(channel_width, 2 * width)
        self.centre = nn.Parameter(torch.linspace(0, 1, self.heads)[:, None, None])
        self.focus = nn.Parameter(torch.ones(self.heads, 1, 1))

    def forward(self, query: Tensor, spans: Tensor, channel: Channel) -> tuple[Tensor, Tensor]:
        """What `spans` of [batch, spans, 2] read, [batch, spans, width]; and from when, [batch, spans, ticks]."""
        key, value = (split_heads(part, self.heads) for part in self.project(channel.values).chunk(2, -1))
        start, end = spans[:, None, :, :1], spans[:, None, :, 1:]
        phase = ((channel.times - start) / (end - start).clamp(min=0.05)).clamp(0, 1)
        outside = torch.maximum(start - channel.times, channel.times - end).clamp(min=0)
        bias = -20 * outside - 2 * (self.focus * (phase - self.centre)).square()
        scores = split_heads(query, self.heads) @ key.mT / key.shape[-1] ** 0.5
        weights = (scores + bias + NEVER * (1 - channel.present[:, None, None])).softmax(-1)
        # A part that was in view only long before or after the span says nothing about it.
        weights = weights * (channel.present[:, None, None] * (outside < 0.25)).amax(-1, keepdim=True)
        return (weights @ value).transpose(1, 2).flatten(2), weights.mean(1)

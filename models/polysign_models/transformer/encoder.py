"""The multi-channel encoder (section 4.2)."""

from typing import TypeVar

import torch
from torch import Tensor, nn

from polysign_models.transformer.attention import TickAttention, nearness
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.layers import FeedForward, LocalMotion, Residual

Nearness = tuple[Tensor, Tensor]
T = TypeVar("T")


class ChannelLayer(nn.Module):
    """One channel's parameters in one layer."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.motion = LocalMotion(width, dropout)
        self.own, self.across = TickAttention(width), TickAttention(width)
        self.after_own, self.after_across = FeedForward(width, dropout), FeedForward(width, dropout)
        self.add = Residual(dropout)

    def attend_to_self(self, channel: Channel, near: Nearness) -> Tensor:
        """Channel-wise self-attention (equations 5 to 8): [batch, ticks, width]."""
        values = self.motion(channel.values, channel.within)
        return self.after_own(self.add(values, self.own(*self.own.offer(values), near)))

    def attend_to_others(self, values: Tensor, query: Tensor, others: list[list[Tensor]], near: Nearness) -> Tensor:
        """Attends to the other channels, joined along time (equations 10 and 11): [batch, ticks, width]."""
        keys, offered = (torch.cat([other[part] for other in others], 2) for part in (1, 2))
        return self.after_across(self.add(values, self.across(query, keys, offered, near)))


def without(items: list[T], index: int) -> list[T]:
    return items[:index] + items[index + 1 :]


class Encoder(nn.Module):
    def __init__(self, widths: list[int], layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = [[ChannelLayer(width, dropout) for width in widths] for _ in range(layers)]
        self.registered = nn.ModuleList(nn.ModuleList(layer) for layer in self.layers)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)

    def forward(self, channels: list[Channel]) -> list[Channel]:
        near_own = [nearness(channel, [channel]) for channel in channels]
        near_others = [nearness(channel, without(channels, index)) for index, channel in enumerate(channels)]
        for layer in self.layers:
            values = list(map(ChannelLayer.attend_to_self, layer, channels, near_own))
            offers = [part.across.offer(own) for part, own in zip(layer, values, strict=True)]
            channels = [
                channels[i].holding(part.attend_to_others(values[i], offers[i][0], without(offers, i), near_others[i]))
                for i, part in enumerate(layer)
            ]
        return [channel.holding(norm(channel.values)) for channel, norm in zip(channels, self.norms, strict=True)]

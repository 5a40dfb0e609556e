"""The multi-channel encoder (section 4.2)."""

from typing import TypeVar

import torch
from torch import Tensor, nn

from polysign_models.transformer.attention import HEADS, TickAttention, nearness
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.layers import FeedForward, LocalMotion, Residual

Nearness = tuple[Tensor, Tensor]
T = TypeVar("T")


class ChannelLayer(nn.Module):
    """One channel's parameters in one layer."""

    def __init__(self, width: int, dropout: float, fused: bool, local: bool) -> None:
        super().__init__()
        self.motion = LocalMotion(width, dropout) if local else None
        heads = HEADS if local else 1
        self.own, self.after_own = TickAttention(width, heads), FeedForward(width, dropout)
        if fused:
            self.across, self.after_across = TickAttention(width, heads), FeedForward(width, dropout)
        self.add = Residual(dropout)

    def attend_to_self(self, channel: Channel, near: Nearness) -> Tensor:
        """Channel-wise self-attention (equations 5 to 8): [batch, ticks, width]."""
        values = self.motion(channel.values, channel.within) if self.motion else channel.values
        return self.after_own(self.add(values, self.own(*self.own.offer(values), near)))

    def attend_to_others(self, values: Tensor, query: Tensor, others: list[list[Tensor]], near: Nearness) -> Tensor:
        """Attends to the other channels, joined along time (equations 10 and 11): [batch, ticks, width]."""
        keys, offered = (torch.cat([other[part] for other in others], 2) for part in (1, 2))
        return self.after_across(self.add(values, self.across(query, keys, offered, near)))


def without(items: list[T], index: int) -> list[T]:
    return items[:index] + items[index + 1 :]


class Encoder(nn.Module):
    """Unless `fused`, or when there is only one, each channel is encoded apart from the others.

    `local` adds what the paper does not have: short convolutions, and several heads that favour nearby times.
    """

    def __init__(self, widths: list[int], layers: int, dropout: float, fused: bool = True, local: bool = True) -> None:
        super().__init__()
        self.fused, self.local = fused and len(widths) > 1, local
        self.layers = [[ChannelLayer(width, dropout, self.fused, local) for width in widths] for _ in range(layers)]
        self.registered = nn.ModuleList(nn.ModuleList(layer) for layer in self.layers)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)

    def forward(self, channels: list[Channel]) -> list[Channel]:
        near_own = [nearness(channel, [channel], self.local) for channel in channels]
        near_others = [
            nearness(channel, without(channels, index), self.local)
            for index, channel in enumerate(channels)
            if self.fused
        ]
        for layer in self.layers:
            values = list(map(ChannelLayer.attend_to_self, layer, channels, near_own))
            if self.fused:
                offers = [part.across.offer(own) for part, own in zip(layer, values, strict=True)]
                values = [
                    part.attend_to_others(values[i], offers[i][0], without(offers, i), near_others[i])
                    for i, part in enumerate(layer)
                ]
            channels = list(map(Channel.holding, channels, values))
        return [channel.holding(norm(channel.values)) for channel, norm in zip(channels, self.norms, strict=True)]

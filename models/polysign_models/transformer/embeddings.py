"""Channel embeddings (equation 3)."""

import torch
from torch import Tensor, distributed, nn
from torch.distributed.nn.functional import all_reduce
from torch.nn import functional

from polysign_models.transformer.channel import Channel
from polysign_models.transformer.layers import LocalMotion


class ChannelEmbedding(nn.Module):
    """[batch, ticks, views, features] to [batch, ticks, width].

    The views are the body's two sides. They pass through the same layers and are summed, so a left-handed
    signer and a mirrored video give exactly the same embedding.
    """

    def __init__(self, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.still, self.moving = nn.Linear(features, width), nn.Linear(features, width, bias=False)
        self.side = nn.Sequential(nn.LayerNorm(width), nn.SiLU(), nn.Dropout(dropout), nn.Linear(width, width))
        self.pair = nn.Sequential(nn.SiLU(), nn.Linear(2 * width, width))
        self.motion = LocalMotion(width, dropout)
        self.output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.SiLU())
        self.norm = nn.LayerNorm(width)

    def forward(self, channel: Channel) -> Tensor:
        features = channel.values * channel.present[..., None, None]
        before = functional.pad(features, (0, 0, 0, 0, 1, 0))[:, :-1]
        # A part that has just come into view, or left it, has not moved.
        steady = (features * before).abs().sum(-1, keepdim=True).sign()
        sides = self.side(self.still(features) + self.moving(3 * steady * (features - before)))
        pairs = self.pair(torch.cat([sides, sides.flip(2)], -1)).transpose(1, 2)  # [batch, views, ticks, width]
        views = pairs.shape[1]
        moved = self.motion(pairs.flatten(0, 1), channel.within[:, None].expand(-1, views, -1).flatten(0, 1))
        return self.norm(self.output(moved).unflatten(0, (-1, views)).sum(1))


class PlainEmbedding(nn.Module):
    """The paper's: a linear layer, batch normalisation and a soft-sign.

    The statistics are of the ticks that are in view, over every process's part of the batch.
    """

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(features, width, bias=False)
        self.gain, self.bias = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))
        self.mean, self.variance = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def forward(self, channel: Channel) -> Tensor:
        values, mean, variance = self.linear(channel.values.flatten(2)).float(), self.mean, self.variance
        if self.training:
            seen = values[channel.present > 0]
            sums = torch.stack([torch.ones_like(seen).sum(0), seen.sum(0), seen.square().sum(0)])
            count, total, squares = all_reduce(sums) if distributed.is_initialized() else sums
            mean = total / count.clamp(min=1)
            variance = (squares / count.clamp(min=1) - mean.square()).clamp(min=0)
            self.mean.lerp_(mean.detach(), 0.1)
            self.variance.lerp_(variance.detach(), 0.1)
        return functional.softsign((values - mean) * (variance + 1e-5).rsqrt() * self.gain + self.bias)


class WordEmbedding(nn.Module):
    """Text as a channel, whose values are [batch, words]."""

    # The encoder favours what is near in time, so each word is given a time.
    words_a_second = 32

    @staticmethod
    def channel(words: Tensor) -> Channel:
        """`words` is padded with -1."""
        present = (words >= 0).float()
        times = torch.arange(words.shape[1], device=words.device).float() / WordEmbedding.words_a_second
        return Channel(words.clamp(min=0), present, times, present)

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(words, width) / width**0.5 / 2)

    def forward(self, channel: Channel) -> Tensor:
        return functional.embedding(channel.values, self.words) * self.words.shape[1] ** 0.5

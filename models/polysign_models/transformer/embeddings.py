"""Channel embeddings (equation 3). Time enters through the attention's bias, not a position code."""

import torch
from torch import Tensor, nn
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

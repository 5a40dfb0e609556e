"""The multi-channel decoder (section 4.3), queried by spans of time instead of by the words so far."""

import torch
from torch import Tensor, nn

from polysign_models.transformer.attention import SpanAttention
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.layers import FeedForward


class DecoderLayer(nn.Module):
    def __init__(self, width: int, channel_widths: list[int], dropout: float) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.attentions = nn.ModuleList(SpanAttention(width, channel) for channel in channel_widths)
        self.output = nn.Linear(width, width)
        self.after = FeedForward(width, dropout)

    def forward(self, values: Tensor, spans: Tensor, channels: list[Channel]) -> tuple[Tensor, list[Tensor]]:
        """Equations 12 to 14: the mean of what each channel offers, and each channel's attention."""
        query = self.query(values)
        reads = [attend(query, spans, channel) for attend, channel in zip(self.attentions, channels, strict=True)]
        mean = torch.stack([read for read, _ in reads]).mean(0)
        return self.after(values + self.output(mean)), [weights for _, weights in reads]


class SpanDecoder(nn.Module):
    """A span's query holds only its length, so all that the decoder knows came through its attention.

    Spans do not attend to one another: stitched runs have no grammar to learn.
    """

    def __init__(self, width: int, channel_widths: list[int], layers: int, dropout: float) -> None:
        super().__init__()
        self.length = nn.Linear(1, width)
        for parameter in self.length.parameters():
            nn.init.uniform_(parameter, -0.05, 0.05)
        self.layers = nn.ModuleList(DecoderLayer(width, channel_widths, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, spans: Tensor, channels: list[Channel]) -> tuple[Tensor, list[Tensor]]:
        """[batch, spans, width], and for each channel [batch, spans, ticks], the mean over heads and layers."""
        values = self.length((spans[..., 1:] - spans[..., :1]).clamp(0.1, 3.0).log())
        attention = []
        for layer in self.layers:
            values, weights = layer(values, spans, channels)
            attention.append(weights)
        return self.norm(values), [torch.stack(weights).mean(0) for weights in zip(*attention, strict=True)]

"""The multi-channel decoder as the paper has it (section 4.3): queried by the words so far."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from polysign_models.transformer.attention import HEADS, NEVER, split_heads
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.layers import FeedForward, Residual, SteadyDropout


class Memory(NamedTuple):
    """What one channel offers the decoder. Its batch may be one, for any number of sentences."""

    # [batch, ticks, layers * 2 * width]: each layer's keys and values.
    offered: Tensor
    # [batch, ticks]
    present: Tensor


class Written(NamedTuple):
    # [batch, words, width]
    states: Tensor
    # [batch, words, layers * 2 * width]: these words' keys and values, for later words to attend to.
    cache: Tensor
    # For each channel [batch, words, ticks], the mean over heads and layers.
    attention: list[Tensor]


def position_code(positions: Tensor, width: int) -> Tensor:
    """Sinusoids, [positions, width]."""
    angles = positions[:, None] * 1000 ** -torch.linspace(0, 1, width // 2, device=positions.device)
    return torch.cat([angles.sin(), angles.cos()], -1)


def attend(query: Tensor, offered: Tensor, bias: Tensor, heads: int) -> tuple[Tensor, Tensor]:
    """Equation 2: [batch, queries, width], and the weights, [batch, heads, queries, keys]."""
    key, value = (split_heads(part, heads) for part in offered.chunk(2, -1))
    weights = (split_heads(query, heads) @ key.mT / key.shape[-1] ** 0.5 + bias.to(query.dtype)).softmax(-1)
    return (weights @ value).transpose(1, 2).flatten(2), weights


class WriterLayer(nn.Module):
    def __init__(self, width: int, dropout: float, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.own = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.query = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.own_output, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.after, self.add = FeedForward(width, dropout), Residual(dropout)

    def forward(self, values: Tensor, past: Tensor, causal: Tensor, memories: list[Memory]) -> Written:
        """Masked self-attention, then the mean of what each channel offers (equations 12 to 14)."""
        query, cache = self.own(values).split([values.shape[-1], 2 * values.shape[-1]], -1)
        read, _ = attend(query, torch.cat([past.to(cache.dtype), cache], 1), causal, self.heads)
        values = self.add(values, self.own_output(read))
        query, reads, attention = self.query(values), [], []
        for offered, present in memories:
            read, weights = attend(query, offered, NEVER * (1 - present[:, None, None]), self.heads)
            reads.append(read * present.amax(1)[:, None, None].to(read.dtype))
            attention.append(weights.mean(1))
        return Written(self.after(self.add(values, self.output(torch.stack(reads).mean(0)))), cache, attention)


class Writer(nn.Module):
    def __init__(
        self, words: int, width: int, channel_widths: list[int], layers: int, dropout: float, heads: int = HEADS
    ) -> None:
        super().__init__()
        self.width, self.cache_width = width, layers * 2 * width
        self.words = nn.Parameter(torch.randn(words, width) / width**0.5 / 2)
        self.dropout = SteadyDropout(dropout)
        self.offers = nn.ModuleList(
            nn.ModuleList(nn.Linear(channel, 2 * width) for _ in range(layers)) for channel in channel_widths
        )
        self.layers = nn.ModuleList(WriterLayer(width, dropout, heads) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def embed(self, words: Tensor, first: int = 0) -> Tensor:
        """[batch, words] to [batch, words, width] (equation 4). The first word is at position `first`."""
        positions = first + torch.arange(words.shape[1], device=words.device)
        embedded = functional.embedding(words, self.words) * self.width**0.5
        return self.dropout(embedded + 0.5 * position_code(positions.float(), self.width))

    def remember(self, channels: list[Channel]) -> list[Memory]:
        return [
            Memory(torch.cat([offer(channel.values) for offer in offers.children()], -1), channel.present)
            for channel, offers in zip(channels, self.offers, strict=True)
        ]

    def forward(self, words: Tensor, memories: list[Memory], past: Tensor | None = None) -> Written:
        """`past` is a row of zeros, which any word may attend to, and then the cache of the words before these."""
        if past is None:
            past = torch.zeros(len(words), 1, self.cache_width, device=words.device)
        count, before, layers = words.shape[1], past.shape[1], len(self.layers)
        keys = torch.arange(before + count, device=words.device)
        causal = NEVER * (keys > before + torch.arange(count, device=words.device)[:, None]).float()
        values, results = self.embed(words, before - 1), []
        offers = [memory.offered.chunk(layers, -1) for memory in memories]
        for index, (layer, own_past) in enumerate(zip(self.layers, past.chunk(layers, -1), strict=True)):
            own = [Memory(offer[index], memory.present) for offer, memory in zip(offers, memories, strict=True)]
            results.append(layer(values, own_past, causal, own))
            values = results[-1].states
        attention = [torch.stack(weights).mean(0) for weights in zip(*(r.attention for r in results), strict=True)]
        return Written(self.norm(values), torch.cat([result.cache for result in results], -1), attention)


class Writing(nn.Module):
    """A model that writes words one after another, which is all that the losses and the export need of it."""

    cache_width: int

    @property
    def words(self) -> Tensor:
        """The output layer: [words, width]."""
        raise NotImplementedError

    def write(self, words: Tensor, memories: list[Memory], past: Tensor | None = None) -> Written:
        """As `Writer.forward`."""
        raise NotImplementedError

    def remember(self, inputs: list[Tensor]) -> list[Memory]:
        """From the exported encoder's inputs to what the decoder reads, as a batch of one."""
        raise NotImplementedError

    def step(self, words: Tensor, past: Tensor, memories: list[Memory]) -> tuple[Tensor, Tensor, list[Tensor]]:
        """One word for each of [batch]: the next one's logits, a row to add to `past`, and each memory's attention."""
        states, cache, attention = self.write(words[:, None], memories, past)
        return functional.linear(states[:, 0], self.words), cache[:, 0], [weights[:, 0] for weights in attention]

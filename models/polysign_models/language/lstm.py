"""The paper's translator: one two-layer bidirectional LSTM encoder, and an attention decoder for each language."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from polysign_models.transformer.attention import NEVER
from polysign_models.transformer.writer import Memory, Writing, Written

LAYERS = 2


class SharedEncoder(nn.Module):
    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(features, width // 2, LAYERS, batch_first=True, bidirectional=True)

    def forward(self, vectors: Tensor, present: Tensor) -> Memory:
        """Batches are of one length or nearly, so padding is passed as zeros."""
        return Memory(self.lstm(vectors * present[..., None])[0], present)


class AttentionDecoder(nn.Module):
    """Two LSTM layers, then Luong's global attention."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(words, width) / width**0.5)
        self.lstm = nn.LSTM(width, width, LAYERS, batch_first=True)
        self.query, self.output = nn.Linear(width, width, bias=False), nn.Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, words: Tensor, memory: Memory, past: Tensor | None) -> Written:
        """A row of the cache holds the hidden states and the cells, so only the last row of `past` is read."""
        state = None
        if past is not None:
            hidden, cells = past[:, -1].unflatten(-1, (2, LAYERS, -1)).permute(1, 2, 0, 3).contiguous()
            state = (hidden, cells)
        states, (hidden, cells) = self.lstm(functional.embedding(words, self.words) * self.words.shape[1] ** 0.5, state)
        weights = (self.query(states) @ memory.offered.mT + NEVER * (1 - memory.present[:, None])).softmax(-1)
        read = weights.to(memory.offered.dtype) @ memory.offered
        cache = torch.cat([hidden, cells]).transpose(0, 1).flatten(1)[:, None]
        return Written(self.norm(self.output(torch.cat([states, read], -1)).tanh()), cache, [weights])


class Direction(Writing):
    """One language's vectors, the shared encoder, and one language's decoder."""

    def __init__(self, vectors: nn.Embedding, encoder: SharedEncoder, decoder: AttentionDecoder) -> None:
        super().__init__()
        self.vectors, self.encoder, self.decoder = vectors, encoder, decoder
        self.cache_width = 2 * LAYERS * decoder.words.shape[1]

    @property
    def words(self) -> Tensor:
        return self.decoder.words

    def encode(self, sources: Tensor) -> list[Memory]:
        return [self.encoder(self.vectors(sources.clamp(min=0)), (sources >= 0).float())]

    def remember(self, inputs: list[Tensor]) -> list[Memory]:
        return self.encode(inputs[0][None])

    def write(self, words: Tensor, memories: list[Memory], past: Tensor | None = None) -> Written:
        return self.decoder(words, memories[0], past)

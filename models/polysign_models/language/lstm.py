"""The paper's translator: one two-layer bidirectional LSTM encoder, and an attention decoder for each language."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from polysign_models.transformer.attention import NEVER
from polysign_models.transformer.writer import Memory, Writing, Written

LAYERS = 2


def run(lstm: nn.LSTM, inputs: Tensor, state: Tensor | None) -> tuple[Tensor, Tensor]:
    """[batch, time, features] and each layer's hidden state and cell, [layers, 2, ways, batch, width], to the same.

    PyTorch's exporter fixes an LSTM's length, so an export names ONNX's own operator.
    """
    if not torch.onnx.is_in_onnx_export():
        states, last = lstm(inputs, None if state is None else tuple(state.transpose(0, 1).flatten(1, 2)))
        return states, torch.stack(last).unflatten(1, (LAYERS, -1)).transpose(0, 1)
    states, lasts, ways, width = inputs.transpose(0, 1), [], 1 + lstm.bidirectional, lstm.hidden_size
    for layer in range(LAYERS):
        # ONNX orders the gates input, output, forget, cell.
        by_input, by_hidden, *biases = (
            torch.stack(own).unflatten(1, (4, width))[:, [0, 3, 1, 2]].flatten(1, 2)
            for own in zip(*lstm.all_weights[ways * layer : ways * (layer + 1)], strict=True)
        )
        time, batch = states.shape[:2]
        states, *last = torch.onnx.ops.symbolic_multi_out(
            "LSTM",
            [states, by_input, by_hidden, torch.cat(biases, 1), *([] if state is None else [None, *state[layer]])],
            {"hidden_size": width, "direction": "bidirectional" if lstm.bidirectional else "forward"},
            dtypes=[states.dtype] * 3,
            shapes=[(time, ways, batch, width), (ways, batch, width), (ways, batch, width)],
        )
        states = states.transpose(1, 2).flatten(2)
        lasts.append(torch.stack(last))
    return states.transpose(0, 1), torch.stack(lasts)


class SharedEncoder(nn.Module):
    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(features, width // 2, LAYERS, batch_first=True, bidirectional=True)

    def forward(self, vectors: Tensor, present: Tensor) -> Memory:
        """Batches are of one length or nearly, so padding is passed as zeros."""
        return Memory(run(self.lstm, vectors * present[..., None], None)[0], present)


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
        state = None if past is None else past[:, -1].unflatten(-1, (LAYERS, 2, 1, -1)).movedim(0, 3)
        states, state = run(self.lstm, functional.embedding(words, self.words) * self.words.shape[1] ** 0.5, state)
        cache = state.movedim(3, 0).flatten(1)[:, None]
        weights = (self.query(states) @ memory.offered.mT + NEVER * (1 - memory.present[:, None])).softmax(-1)
        read = weights.to(memory.offered.dtype) @ memory.offered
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

"""The multi-channel transformer with one channel, which is text."""

from dataclasses import dataclass

from torch import Tensor

from polysign_models.training.config import Run
from polysign_models.transformer.embeddings import WordEmbedding
from polysign_models.transformer.encoder import Encoder
from polysign_models.transformer.writer import Memory, Writer, Writing, Written


@dataclass(frozen=True)
class TextConfig(Run):
    width: int = 256
    encoder_layers: int = 4
    decoder_layers: int = 3
    # Pieces a side in one batch, and batches a step.
    batch: int = 1000
    batches: int = 3
    # Whether to go on from the shipped files, and not from random weights.
    from_shipped: bool = False


class TextModel(Writing):
    def __init__(self, config: TextConfig, pieces: int) -> None:
        super().__init__()
        self.encoder = Encoder([config.width], config.encoder_layers, config.dropout)
        self.writer = Writer(pieces, config.width, [config.width], config.decoder_layers, config.dropout)
        self.cache_width = self.writer.cache_width

    def encode(self, sources: Tensor) -> list[Memory]:
        """`sources` is [batch, pieces], padded with -1."""
        channel = WordEmbedding.channel(sources)
        return self.writer.remember(self.encoder([channel.holding(self.writer.embed(channel.values))]))

    def remember(self, inputs: list[Tensor]) -> list[Memory]:
        return self.encode(inputs[0][None])

    def write(self, words: Tensor, memories: list[Memory], past: Tensor | None = None) -> Written:
        return self.writer(words, memories, past)

    @property
    def words(self) -> Tensor:
        return self.writer.words

"""The paper's multi-channel transformer and its baselines, which differ in where the channels meet."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from polysign_models import skeleton as layout
from polysign_models.data.lexicon import VISEMES
from polysign_models.extractors.hand import SHAPES, HandShape
from polysign_models.extractors.mouth import Mouthing
from polysign_models.extractors.pose import PoseLifter
from polysign_models.packs import unbatched
from polysign_models.sentences.config import SentenceConfig
from polysign_models.transformer.attention import HEADS
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.embeddings import ChannelEmbedding, PlainEmbedding, WordEmbedding
from polysign_models.transformer.encoder import Encoder
from polysign_models.transformer.writer import Memory, Writer, Writing, Written, position_code

# The views and the width of each channel's features.
FEATURES = {"hand": (2, HandShape.width), "mouth": (1, Mouthing.width), "pose": (2, PoseLifter.width)}
ANCHOR_CLASSES = {"hand": SHAPES, "mouth": len(VISEMES)}


def side_by_side(channels: list[Channel]) -> Channel:
    """Early fusion: every channel's features at the first one's ticks, as one view."""
    first = channels[0]
    nearest = [(first.times[:, None] - channel.times).abs().argmin(1) for channel in channels]
    values = [(c.values.flatten(2) * c.present[..., None])[:, at] for c, at in zip(channels, nearest, strict=True)]
    present = torch.stack([c.present[:, at] for c, at in zip(channels, nearest, strict=True)]).amax(0)
    return first._replace(values=torch.cat(values, -1)[:, :, None], present=present * first.within)


class SentenceModel(Writing):
    def __init__(self, config: SentenceConfig, words: int, source_words: int = 0) -> None:
        super().__init__()
        self.config, width, dropout = config, config.width, config.dropout
        # The channel whose ticks each of the encoder's streams has.
        self.streams = config.channels[:1] if config.fusion == "early" else config.channels
        if source_words:
            self.embeddings = nn.ModuleList([WordEmbedding(source_words, width)])
        else:
            shapes = [FEATURES[name] for name in config.channels]
            if config.fusion == "early":
                shapes, width = [(1, sum(views * count for views, count in shapes))], width * len(shapes)
            self.embeddings = nn.ModuleList(
                PlainEmbedding(views * count, width) if config.plain else ChannelEmbedding(count, width, dropout)
                for views, count in shapes
            )
        widths = [width] * len(self.streams)
        self.encoder = Encoder(widths, config.layers, dropout, config.fusion == "multi", not config.plain)
        groups = [[width]] * len(widths) if config.fusion == "late" else [widths]
        heads = 1 if config.plain else HEADS
        self.writers = [Writer(words, width, group, config.layers, dropout, heads) for group in groups]
        self.registered = nn.ModuleList(self.writers)
        self.joining = nn.Linear(width * len(groups), width) if len(groups) > 1 else nn.Identity()
        anchored = [name for name in self.streams if name in ANCHOR_CLASSES and config.fusion == "multi"]
        self.anchors = nn.ModuleDict({name: nn.Linear(width, ANCHOR_CLASSES[name]) for name in anchored})
        self.cache_width = sum(writer.cache_width for writer in self.writers)
        for layer in self.modules():
            if config.plain and isinstance(layer, nn.Linear):
                nn.init.xavier_uniform_(layer.weight)

    def encode(self, channels: list[Channel]) -> list[Channel]:
        """From hand, mouth and pose, or from one channel of words, to each stream's states (equations 3 to 11)."""
        if len(channels) > 1:
            channels = [channels[layout.CHANNELS.index(name)] for name in self.config.channels]
        if self.config.fusion == "early":
            channels = [side_by_side(channels)]
        embedded = [embed(channel) for embed, channel in zip(self.embeddings, channels, strict=True)]
        codes = [position_code(layout.RATES["hand"] * channel.times, embedded[0].shape[-1]) for channel in channels]
        parts = zip(channels, embedded, codes, strict=True)
        return self.encoder([channel.holding(values + 0.5 * code) for channel, values, code in parts])

    def memories(self, states: list[Channel]) -> list[Memory]:
        if len(self.writers) == 1:
            return self.writers[0].remember(states)
        return [writer.remember([own])[0] for writer, own in zip(self.writers, states, strict=True)]

    def write(self, words: Tensor, memories: list[Memory], past: Tensor | None = None) -> Written:
        count = len(self.writers)
        pasts = [None] * count if past is None else past.chunk(count, -1)
        groups = [memories] if count == 1 else [[memory] for memory in memories]
        parts = [writer(words, own, before) for writer, own, before in zip(self.writers, groups, pasts, strict=True)]
        states, caches = (torch.cat([part[field] for part in parts], -1) for field in (0, 1))
        return Written(self.joining(states), caches, [weights for part in parts for weights in part.attention])

    @property
    def words(self) -> Tensor:
        return self.writers[0].words

    def anchoring_loss(self, states: list[Channel], classes: dict[str, Tensor]) -> Tensor:
        """Equations 17 and 18, summed over ticks: each anchored stream must still name its extractor's class."""
        total = states[0].values.new_zeros(()).float()
        for name, stream in zip(self.streams, states, strict=True):
            if name in self.anchors:
                logits, seen = self.anchors[name](stream.values), stream.present > 0
                total = total + functional.cross_entropy(logits[seen], classes[name][seen], reduction="sum")
        return total

    def remember(self, inputs: list[Tensor]) -> list[Memory]:
        channels = [WordEmbedding.channel(inputs[0][None])] if len(inputs) == 1 else unbatched(inputs)
        return self.memories(self.encode(channels))

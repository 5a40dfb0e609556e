"""The sign model: the transformer, and the heads that tag ticks and name spans."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from polysign_models.data.lexicon import VISEMES, Lexicon
from polysign_models.extractors.hand import SHAPES, HandShape
from polysign_models.extractors.mouth import Mouthing
from polysign_models.extractors.pose import PoseLifter
from polysign_models.training.config import Config
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.decoder import SpanDecoder
from polysign_models.transformer.embeddings import ChannelEmbedding
from polysign_models.transformer.encoder import Encoder

COSINE_SCALE = 24
LIP_CUE = 32
FEATURES = (HandShape.width, Mouthing.width, PoseLifter.width)
# The tagger's column after those of the tags.
FLUENT = 3
# What it costs to begin a sign, in log-probability. In careful signing a repeated movement must not read as two signs.
CAREFUL_OPENING, FLUENT_OPENING = 4.4, -0.6
# Seconds by which a span's start and end are moved, to name it from several views.
AROUND = ((0.0, 0.0), (-0.06, 0.06))


class Named(NamedTuple):
    """Each is [batch, spans, ...]."""

    embedding: Tensor
    # How like each sign the span is, from -1 to 1.
    cosines: Tensor
    # How well the lips alone suit each sign's word, as logits.
    mouthed: Tensor
    # The log-odds that the span is a sign of this vocabulary at all.
    known: Tensor
    # The chance that it was signed fluently.
    fluency: Tensor
    attention: list[Tensor]


def opening_costs(tags: Tensor) -> tuple[Tensor, Tensor]:
    """From the tagger's logits: the tags' log-probabilities, and the cost of beginning a sign, at each tick."""
    fluency = tags[..., FLUENT].sigmoid()
    return tags[..., :FLUENT].log_softmax(-1), CAREFUL_OPENING + (FLUENT_OPENING - CAREFUL_OPENING) * fluency


class SignModel(nn.Module):
    """Channels are hand, mouth and pose, in that order."""

    descriptions: Tensor
    mouthings: Tensor

    def __init__(self, config: Config, lexicon: Lexicon) -> None:
        super().__init__()
        widths, width, dropout = config.channel_widths, config.decoder_width, config.dropout
        self.embeddings = nn.ModuleList(
            ChannelEmbedding(count, inner, dropout) for count, inner in zip(FEATURES, widths, strict=True)
        )
        self.encoder = Encoder(widths, config.encoder_layers, dropout)
        self.decoder = SpanDecoder(width, widths, config.decoder_layers, dropout)
        # Rest, first half and second half; then the log-odds that the signing is fluent.
        self.tagger = nn.Linear(widths[0], 4)
        # Equation 17. The pose channel has no anchor classes.
        self.anchors = nn.ModuleList([nn.Linear(widths[0], SHAPES), nn.Linear(widths[1], len(VISEMES))])

        descriptions, mouthings = torch.cat(lexicon.properties(), 1), lexicon.mouthings()
        self.register_buffer("descriptions", descriptions, persistent=False)
        self.register_buffer("mouthings", mouthings - mouthings.mean(0), persistent=False)
        self.dropout = nn.Dropout(config.final_dropout)
        self.prototypes = nn.Parameter(0.02 * torch.randn(len(descriptions), width))
        # Signs that ASL-LEX describes alike start near one another, which helps when each has five examples.
        self.described = nn.Parameter(0.005 * torch.randn(descriptions.shape[1], width))
        self.properties = nn.Linear(width, descriptions.shape[1])
        self.known = nn.Linear(width, 1)
        self.lip_cue = nn.Linear(widths[1], LIP_CUE)
        self.lip_reader = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * LIP_CUE, mouthings.shape[1], bias=False))

    def embed(self, channels: list[Channel]) -> list[Channel]:
        return [channel.holding(embed(channel)) for channel, embed in zip(channels, self.embeddings, strict=True)]

    def encode(self, embedded: list[Channel]) -> tuple[list[Channel], Tensor, Tensor]:
        """The channels' states; the tags' logits at the hand's ticks; and the lips before fusion, at theirs."""
        states: list[Channel] = self.encoder(embedded)
        return states, self.tagger(states[0].values), self.lip_cue(embedded[1].values).softmax(-1)

    def sign_directions(self) -> Tensor:
        """[signs, width], each of unit length."""
        return functional.normalize(self.prototypes + self.descriptions @ self.described, dim=-1)

    def name(self, spans: Tensor, states: list[Channel], lip_cues: Tensor, directions: Tensor) -> Named:
        """`spans` is [batch, spans, 2], in seconds."""
        embedding, attention = self.decoder(spans, states)
        cosines = functional.normalize(self.dropout(embedding), dim=-1) @ directions.T

        # The lips are matched to how each word is said, not to how it was mouthed in five examples.
        mouth, start, end = states[1], spans[..., :1], spans[..., 1:]
        during = mouth.present[:, None] * (mouth.times > start - 0.1) * (mouth.times < end + 0.25)
        late = ((mouth.times - start) / (end - start + 0.25)).clamp(0, 1)
        halves = torch.cat([(during * late) @ lip_cues, (during * (1 - late)) @ lip_cues], -1)
        mouthed = self.lip_reader(halves.log1p()) @ self.mouthings.T
        known = self.known(embedding)[..., 0].float()
        fluency = attention[0].float() @ self.tagger(states[0].values)[..., FLUENT:].float().sigmoid()
        return Named(embedding, cosines.float(), mouthed.float(), known, fluency[..., 0], attention)

    def name_around(self, spans: Tensor, states: list[Channel], lip_cues: Tensor, directions: Tensor) -> Named:
        """The mean opinion of spans a little larger and smaller, since no boundary is exact."""
        around = (spans[:, :, None] + spans.new_tensor(AROUND)).flatten(1, 2)
        *parts, attention = self.name(around, states, lip_cues, directions)

        def mean(values: Any) -> Tensor:
            return values.unflatten(1, (spans.shape[1], len(AROUND))).mean(2)

        embedding, cosines, mouthed, known, fluency = map(mean, parts)
        return Named(embedding, cosines, mouthed, known, fluency, list(map(mean, attention)))

"""The sign model as the two networks of a pack, and back again."""

import torch
from torch import Tensor, nn

from polysign_models import skeleton as layout
from polysign_models.data.lexicon import Lexicon
from polysign_models.extractors.bundle import ticks
from polysign_models.onnx_files import Given, load_shipped, read_onnx
from polysign_models.packs import channel_inputs, unbatched
from polysign_models.paths import MODELS
from polysign_models.training.config import Config
from polysign_models.transformer.model import COSINE_SCALE, FEATURES, LIP_CUE, SignModel, opening_costs

Network = tuple[nn.Module, list[Given], list[str]]
NETWORKS = ("encoder.onnx", "decoder.onnx")


class Calibration(nn.Module):
    """Turns scores into probabilities. It has a row of numbers for careful signing, and one for fluent."""

    def __init__(self) -> None:
        super().__init__()
        # The weights of the hands and of the lips; the logit of a sign that the pack lacks; and a slope and an
        # offset for the log-odds that it is an ASL sign at all.
        self.numbers = nn.Parameter(torch.tensor([[1.0, 0.9, 9.0, 1.0, 0.0], [0.8, 0.8, 7.0, 0.5, 2.0]]))

    def at(self, fluency: Tensor) -> tuple[Tensor, ...]:
        # Real fluent signing is nearly certain to be so, while a quick careful sign is often in doubt.
        return (self.numbers[0] + (self.numbers[1] - self.numbers[0]) * fluency[..., None] ** 4).split(1, -1)

    def sign_logits(self, hands: Tensor, lips: Tensor, fluency: Tensor) -> Tensor:
        of_hands, of_lips, *_ = self.at(fluency)
        return of_hands * hands + of_lips * lips

    def forward(self, words: Tensor, known: Tensor, fluency: Tensor) -> Tensor:
        """[..., words + 1]. The last logit, for "none of these", wins when no word fits or it is not a sign."""
        *_, none, slope, offset = self.at(fluency)
        not_a_sign = torch.cat([words, none], -1).logsumexp(-1, keepdim=True) - slope * known[..., None] - offset
        return torch.cat([words, torch.cat([none, not_a_sign], -1).logsumexp(-1, keepdim=True)], -1)


class PackEncoder(nn.Module):
    def __init__(self, model: SignModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        """The tags' log-probabilities, [hand ticks, 3]; each channel's states, [ticks, width]; and opening costs."""
        (hand, mouth, pose), tags, lip_cues = self.model.encode(self.model.embed(unbatched(inputs)))
        log_probs, costs = opening_costs(tags[0])
        return log_probs, hand.values[0], torch.cat([mouth.values, lip_cues], -1)[0], pose.values[0], costs


class PackDecoder(nn.Module):
    def __init__(self, model: SignModel, calibration: Calibration, lexicon: Lexicon) -> None:
        super().__init__()
        self.model, self.calibration = model, calibration
        self.directions = nn.Buffer(model.sign_directions())
        # Each word's signs, padded by repeating the first.
        signs = [(lexicon.word_of_sign == word).nonzero()[:, 0].tolist() for word in range(len(lexicon.words))]
        most = max(map(len, signs))
        self.signs = nn.Buffer(torch.tensor([own + own[:1] * (most - len(own)) for own in signs]))

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        """For the last input, a span: logits, [words + 1]; each channel's attention, [ticks]; and its embedding.

        The embedding's length is the hands' weight, so that taught signs are calibrated as the pack's own are.
        """
        (hand, mouth, pose), span = unbatched(inputs[:-1]), inputs[-1]
        states = [hand, mouth.holding(mouth.values[..., :-LIP_CUE]), pose]
        named = self.model.name_around(span[None, None], states, mouth.values[..., -LIP_CUE:], self.directions)
        fluency = named.fluency[0, 0]
        signs = self.calibration.sign_logits(COSINE_SCALE * named.cosines[0, 0], named.mouthed[0, 0], fluency)
        logits = self.calibration(signs[self.signs].amax(-1), named.known[0, 0], fluency)
        embedding = nn.functional.normalize(named.embedding[0, 0], dim=-1) * self.calibration.at(fluency)[0]
        return logits, *(weights[0, 0] for weights in named.attention), embedding


def memory_of(encoder: nn.Module, inputs: list[Tensor]) -> list[Tensor]:
    """The encoder's inputs, with its states in place of the features."""
    states = encoder(inputs)[1:]
    return [states[index // 3] if index % 3 == 0 else tensor for index, tensor in enumerate(inputs)]


def networks(model: SignModel, calibration: Calibration, lexicon: Lexicon) -> tuple[Network, Network]:
    """The encoder and the decoder, each with its inputs and outputs."""
    inputs = []
    for name, views, width in zip(layout.CHANNELS, (2, 1, 2), FEATURES, strict=True):
        times = ticks(name, 2, torch.device("cpu"))
        inputs += [torch.zeros(len(times), views, width), torch.ones_like(times), times]
    encoder, decoder = PackEncoder(model), PackDecoder(model, calibration, lexicon)
    memory = [*channel_inputs(memory_of(encoder, inputs)), Given("span", torch.tensor([0.5, 1.5]))]
    return (
        (encoder, channel_inputs(inputs), ["tags", *(f"{name}_states" for name in layout.CHANNELS), "opening_costs"]),
        (decoder, memory, ["logits", *(f"{name}_attention" for name in layout.CHANNELS), "embedding"]),
    )


def shipped_model(lexicon: Lexicon) -> SignModel:
    """The pack in `asl/`. The heads that only training uses start again from zero."""
    model = SignModel(Config("shipped"), lexicon).eval().requires_grad_(False)
    files = [MODELS / "asl" / name for name in NETWORKS]

    def read() -> None:
        encoder, decoder = networks(model, Calibration().requires_grad_(False), lexicon)
        read_onnx(*encoder, files[0])
        read_onnx(*decoder, files[1])
        model.prototypes.copy_(decoder[0].get_buffer("directions"))
        for unused in (model.described, *model.anchors.parameters(), *model.properties.parameters()):
            unused.zero_()

    load_shipped(model, files, read)
    return model

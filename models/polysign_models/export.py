"""Writes the extractors and a pack as ONNX, with PyTorch's own outputs for the app's tests to match."""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from polysign_models import demo
from polysign_models import skeleton as layout
from polysign_models.data.corpus import Sampler, training_rows
from polysign_models.data.lexicon import Lexicon
from polysign_models.extractors.bundle import Extractors, ticks
from polysign_models.extractors.geometry import Extracted
from polysign_models.extractors.mouth import HISTORY
from polysign_models.onnx_files import save_compact
from polysign_models.paths import MODELS, REPOSITORY
from polysign_models.training.calibration import THRESHOLD, Calibration, calibrate
from polysign_models.training.config import Config
from polysign_models.training.trainer import Materials
from polysign_models.transformer.channel import Channel
from polysign_models.transformer.model import COSINE_SCALE, LIP_CUE, SignModel

PACK_FORMAT = 1
PARITY = REPOSITORY / "tests" / "fixtures" / "pytorch.safetensors"
PARITY_SECONDS = 2
CHANNEL_INPUTS = [f"{name}{part}" for name in layout.CHANNELS for part in ("", "_present", "_times")]


def unbatched(inputs: list[Tensor]) -> list[Channel]:
    """Each channel's values, presence and times, for one window with no padding."""
    triples = zip(inputs[0::3], inputs[1::3], inputs[2::3], strict=True)
    return [
        Channel(values[None], present[None], times, torch.ones_like(present)[None])
        for values, present, times in triples
    ]


class PackEncoder(nn.Module):
    def __init__(self, model: SignModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        """The tags' log-probabilities, [hand ticks, 3], and each channel's states, [ticks, width]."""
        (hand, mouth, pose), tags, lip_cues = self.model.encode(self.model.embed(unbatched(inputs)))
        return (
            tags[0].log_softmax(-1),
            hand.values[0],
            torch.cat([mouth.values, lip_cues], -1)[0],
            pose.values[0],
        )


class PackDecoder(nn.Module):
    def __init__(self, model: SignModel, calibration: Calibration, lexicon: Lexicon) -> None:
        super().__init__()
        self.model, self.calibration = model, calibration
        self.directions = nn.Buffer(model.sign_directions())
        # Each word's signs, padded by repeating the first.
        signs = [(lexicon.word_of_sign == word).nonzero()[:, 0].tolist() for word in range(len(lexicon.words))]
        most = max(map(len, signs))
        self.signs = nn.Buffer(torch.tensor([own + own[:1] * (most - len(own)) for own in signs]))

    def forward(self, inputs: list[Tensor], span: Tensor) -> tuple[Tensor, ...]:
        """Logits, [words + 1], and each channel's attention, [ticks], for one span of [start, end]."""
        hand, mouth, pose = unbatched(inputs)
        states = [hand, mouth.holding(mouth.values[..., :-LIP_CUE]), pose]
        named = self.model.name(span[None, None], states, mouth.values[..., -LIP_CUE:], self.directions)
        signs = self.calibration.sign_logits(COSINE_SCALE * named.cosines, named.mouthed)[0, 0]
        logits = self.calibration(signs[self.signs].amax(-1), named.known[0, 0])
        return logits, *(weights[0, 0] for weights in named.attention)


def write_onnx(
    module: nn.Module,
    example: tuple[Tensor | list[Tensor], ...],
    path: Path,
    inputs: list[str],
    outputs: list[str],
    properties: dict[str, object],
) -> None:
    """A list among the example's inputs holds three tensors for each channel, of any number of ticks."""
    counts = [{0: torch.export.Dim(f"{name}_ticks")} for name in layout.CHANNELS]
    shapes = [[count for count in counts for _ in range(3)] if isinstance(part, list) else None for part in example]
    program = torch.onnx.export(
        module.eval(),
        example,
        input_names=inputs,
        output_names=outputs,
        dynamic_shapes=shapes,
        opset_version=20,
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    for key, value in properties.items():
        model.metadata_props.add(key=key, value=json.dumps(value))
    save_compact(model, path)


def demo_window(extractors: Extractors) -> tuple[list[Extracted], list[Tensor]]:
    """What the extractors make of the start of the demo, and that as the encoder's inputs."""
    skeletons, cpu = demo.read(), torch.device("cpu")
    sampler = Sampler(skeletons, torch.tensor([0]), torch.tensor([len(skeletons)]), torch.tensor([demo.FPS]))
    body = sampler.at(torch.tensor(0), ticks("hand", PARITY_SECONDS, cpu), layout.BODY)
    face = sampler.at(torch.tensor(0), ticks("mouth", PARITY_SECONDS, cpu), layout.FACE)
    face = nn.functional.pad(face, (0, 0, 0, 0, HISTORY - 1, 0), value=torch.nan)
    extracted = [Extracted(*(values[0] for values in part)) for part in extractors(body[None], face[None])]
    inputs = [
        tensor
        for name, part in zip(layout.CHANNELS, extracted, strict=True)
        for tensor in (part.features, part.present, ticks(name, PARITY_SECONDS, cpu))
    ]
    return extracted, inputs


def export_extractors(extractors: Extractors) -> None:
    for name, part in zip(layout.CHANNELS, demo_window(extractors)[0], strict=True):
        extractor = getattr(extractors, name)
        points = {"start": extractor.part.start, "end": extractor.part.stop}
        facts = {"rate": layout.RATES[name], "history": extractor.history, "points": points}
        example = torch.zeros(extractor.history, points["end"] - points["start"], 3)
        properties: dict[str, object] = {"layout": {**facts, "features": list(part.features.shape[1:])}}
        path = MODELS / "extractors" / f"{name}.onnx"
        write_onnx(extractor, (example,), path, ["landmarks"], list(Extracted._fields), properties)


def export_pack(materials: Materials, config: Config, folder: Path) -> dict[str, Tensor]:
    """Returns PyTorch's outputs for the start of the demo."""
    lexicon, model = materials.lexicon, materials.trained(config)
    same_sign = lexicon.same_sign(lexicon.clips[training_rows(lexicon.clips, config.with_validation)])
    calibration = calibrate(model, materials, same_sign)
    encoder, decoder = PackEncoder(model), PackDecoder(model, calibration, lexicon)

    extracted, inputs = demo_window(materials.extractors)
    tags, *states = encoder(inputs)
    memory = [states[index // 3] if index % 3 == 0 else tensor for index, tensor in enumerate(inputs)]
    span = torch.tensor([0.75, 1.75])
    logits, *attention = decoder(memory, span)
    outputs = ["tags", *(f"{name}_states" for name in layout.CHANNELS)]
    write_onnx(encoder, (inputs,), folder / "encoder.onnx", CHANNEL_INPUTS, outputs, {})
    outputs = ["logits", *(f"{name}_attention" for name in layout.CHANNELS)]
    write_onnx(decoder, (memory, span), folder / "decoder.onnx", [*CHANNEL_INPUTS, "span"], outputs, {})

    manifest = {
        "format": PACK_FORMAT,
        "name": "American Sign Language",
        "queries": "spans",
        "threshold": THRESHOLD,
    }
    (folder / "pack.json").write_text(json.dumps(manifest, indent=2) + "\n")
    entries = [
        json.dumps({"word": word} | ({"same_sign": others} if others else {}))
        for word, others in zip(lexicon.words, same_sign, strict=True)
    ]
    (folder / "vocabulary.json").write_text("[\n" + ",\n".join(entries) + "\n]\n")

    expected = {"tags": tags, "span": span, "logits": logits}
    for name, part, weights in zip(layout.CHANNELS, extracted, attention, strict=True):
        expected |= {f"{name}_readings": part.reading[part.present > 0], f"{name}_attention": weights}
    return expected


def export_bundled(materials: Materials, config: Config) -> None:
    """Replaces the models that are built into the app."""
    export_extractors(materials.extractors)
    expected = export_pack(materials, config, MODELS / "asl")
    PARITY.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: values.contiguous().clone() for name, values in expected.items()}, PARITY)

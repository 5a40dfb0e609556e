"""Writes the extractors and a pack as ONNX, with PyTorch's own outputs for the app's tests to match."""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from polysign_models import demo
from polysign_models import skeleton as layout
from polysign_models.data.corpus import Sampler, training_rows
from polysign_models.data.lexicon import VISEMES, Lexicon, hand_shapes
from polysign_models.extractors.bundle import FILES, Extractors, ticks
from polysign_models.extractors.geometry import Extracted
from polysign_models.extractors.mouth import HISTORY
from polysign_models.onnx_files import Given, write_onnx
from polysign_models.packs import channel_inputs, unbatched, write_pack
from polysign_models.paths import MODELS, REPOSITORY
from polysign_models.training.calibration import THRESHOLD, Calibration, calibrate
from polysign_models.training.config import Config
from polysign_models.training.trainer import Materials
from polysign_models.transformer.model import COSINE_SCALE, LIP_CUE, SignModel

PARITY = REPOSITORY / "tests" / "fixtures" / "pytorch.safetensors"
PARITY_SECONDS = 2
# A taught sign's logit, before calibration, is a built-in sign's at the same cosine, less this. Lessons come from one
# person, so they lie nearer to unrelated signs than a learned prototype does.
TAUGHT_HANDICAP = 4.4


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

    def forward(self, inputs: list[Tensor]) -> tuple[Tensor, ...]:
        """For the last input, a span: logits, [words + 1]; each channel's attention, [ticks]; and its embedding."""
        (hand, mouth, pose), span = unbatched(inputs[:-1]), inputs[-1]
        states = [hand, mouth.holding(mouth.values[..., :-LIP_CUE]), pose]
        named = self.model.name(span[None, None], states, mouth.values[..., -LIP_CUE:], self.directions)
        signs = self.calibration.sign_logits(COSINE_SCALE * named.cosines, named.mouthed)[0, 0]
        logits = self.calibration(signs[self.signs].amax(-1), named.known[0, 0])
        embedding = nn.functional.normalize(named.embedding[0, 0], dim=-1)
        return logits, *(weights[0, 0] for weights in named.attention), embedding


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
        properties: dict[str, object] = {"layout": {**facts, "features": list(part.features.shape[1:])}}
        write_onnx(*extractors.network(name), FILES[name], properties)
    export_classes()


def export_classes() -> None:
    classes = {"hand_shapes": hand_shapes(), "visemes": list(VISEMES)}
    (MODELS / "extractors" / "classes.json").write_text(json.dumps(classes) + "\n")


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
    logits, *attention, _ = decoder([*memory, span])
    outputs = ["tags", *(f"{name}_states" for name in layout.CHANNELS)]
    write_onnx(encoder, channel_inputs(inputs), outputs, folder / "encoder.onnx")
    outputs = ["logits", *(f"{name}_attention" for name in layout.CHANNELS), "embedding"]
    write_onnx(decoder, [*channel_inputs(memory), Given("span", span)], outputs, folder / "decoder.onnx")

    scale = float(calibration.hands)
    taught = {"scale": round(scale * COSINE_SCALE, 3), "offset": round(-scale * TAUGHT_HANDICAP, 3)}
    manifest = {"name": "American Sign Language", "queries": "spans", "threshold": THRESHOLD, "taught": taught}
    entries = [
        {"word": word, **({"same_sign": others} if others else {})}
        for word, others in zip(lexicon.words, same_sign, strict=True)
    ]
    write_pack(folder, manifest, entries)

    expected = {"tags": tags, "span": span, "logits": logits}
    for name, part, weights in zip(layout.CHANNELS, extracted, attention, strict=True):
        expected |= {f"{name}_readings": part.reading[part.present > 0], f"{name}_attention": weights}
    return expected


def export_bundled(materials: Materials, config: Config) -> None:
    """Replaces the models that are built into the app."""
    expected = export_pack(materials, config, MODELS / "asl")
    PARITY.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: values.contiguous().clone() for name, values in expected.items()}, PARITY)

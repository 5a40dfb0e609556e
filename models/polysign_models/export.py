"""Writes the extractors and a pack as ONNX, with PyTorch's own outputs for the app's tests to match."""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from polysign_models import demo
from polysign_models import skeleton as layout
from polysign_models.data import tracks
from polysign_models.data.corpus import Sampler, training_rows
from polysign_models.data.lexicon import VISEMES, hand_shapes
from polysign_models.extractors.bundle import FILES, Extractors, ticks
from polysign_models.extractors.geometry import Extracted
from polysign_models.extractors.mouth import HISTORY
from polysign_models.onnx_files import write_onnx
from polysign_models.pack_graphs import NETWORKS, memory_of, networks
from polysign_models.packs import write_pack
from polysign_models.paths import MODELS, REPOSITORY
from polysign_models.training.calibration import calibrate
from polysign_models.training.config import Config
from polysign_models.training.materials import Materials
from polysign_models.transformer.model import COSINE_SCALE

PARITY = REPOSITORY / "tests" / "fixtures" / "pytorch.safetensors"
PARITY_SECONDS = 2
# The frames from which the face and the body are taken away, so that the test also holds both sides to one way of
# filling gaps.
PARITY_GAP = slice(20, 30)
# A wrong word is worse than a gap, so a word is shown only at good odds. A guess must be worth a glance.
THRESHOLD, GUESS_THRESHOLD = 0.65, 0.3
# A taught sign's logit, before calibration, is a built-in sign's at the same cosine, less this. Lessons come from one
# person, so they lie nearer to unrelated signs than a learned prototype does.
TAUGHT_HANDICAP = 4.4


def demo_window(extractors: Extractors) -> tuple[list[Extracted], list[Tensor]]:
    """What the extractors make of the start of the demo, and that as the encoder's inputs."""
    skeletons, cpu = demo.read(), torch.device("cpu")
    skeletons[PARITY_GAP, layout.ARMS.start :] = torch.nan
    skeletons = torch.tensor(tracks.lingered(skeletons.numpy(), demo.FPS))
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


def vocabulary(materials: Materials, same_sign: list[list[int]]) -> list[dict[str, object]]:
    prior, entries = materials.prior, []
    for index, (word, others) in enumerate(zip(materials.lexicon.words, same_sign, strict=True)):
        entry = {
            "word": word,
            "same_sign": others,
            "log_prior": round(float(prior.log_prior[index]), 1),
            "followed_by": list(prior.neighbours[index].items()),
            "is_literal": bool(prior.is_literal[index]),
        }
        entries.append({key: value for key, value in entry.items() if value})
    return entries


def export_pack(materials: Materials, config: Config, folder: Path) -> dict[str, Tensor]:
    """Returns PyTorch's outputs for the start of the demo."""
    lexicon, model = materials.lexicon, materials.trained(config.name)
    same_sign = lexicon.same_sign(lexicon.clips[training_rows(lexicon.clips, config.with_validation)])
    calibration = calibrate(model, materials, same_sign)
    encoder, decoder = networks(model, calibration, lexicon)
    for network, name in zip((encoder, decoder), NETWORKS, strict=True):
        write_onnx(*network, folder / name)

    taught = {"scale": COSINE_SCALE, "offset": round(-float(calibration.numbers[0, 0]) * TAUGHT_HANDICAP, 3)}
    thresholds = {"threshold": THRESHOLD, "guess_threshold": GUESS_THRESHOLD}
    manifest = {"name": "American Sign Language", "queries": "spans", **thresholds, "taught": taught}
    write_pack(folder, manifest, vocabulary(materials, same_sign))
    return demo_outputs(materials.extractors, encoder[0], decoder[0])


def demo_outputs(extractors: Extractors, encoder: nn.Module, decoder: nn.Module) -> dict[str, Tensor]:
    (extracted, inputs), span = demo_window(extractors), torch.tensor([0.75, 1.75])
    logits, *attention, _ = decoder([*memory_of(encoder, inputs), span])
    expected = {"tags": encoder(inputs)[0], "span": span, "logits": logits}
    for name, part, weights in zip(layout.CHANNELS, extracted, attention, strict=True):
        expected |= {f"{name}_readings": part.reading[part.present > 0], f"{name}_attention": weights}
    return expected


def export_bundled(materials: Materials, config: Config) -> None:
    """Replaces the models that are built into the app."""
    expected = export_pack(materials, config, MODELS / "asl")
    PARITY.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: values.contiguous().clone() for name, values in expected.items()}, PARITY)

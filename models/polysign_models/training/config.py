"""One experiment's settings. A file in `configs/` states only what differs from these."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from polysign_models.paths import MODELS, WORK


def read_settings(path: Path) -> dict[str, Any]:
    """A file that names another of `configs/` as its `base` has that one's settings too."""
    settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if "base" not in settings:
        return settings
    base = f"{settings.pop('base')}.toml"
    return read_settings(MODELS / "configs" / base) | settings


@dataclass(frozen=True)
class Run:
    """What every kind of model is trained by."""

    name: str
    seed: int = 0
    # Where its weights and checkpoint are kept.
    folder: Path = WORK / "runs"
    steps: int = 3600
    learning_rate: float = 3e-3
    weight_decay: float = 0.1
    # Whether hidden matrices take Muon's steps. Everything else takes AdamW's.
    muon: bool = True
    betas: tuple[float, float] = (0.9, 0.98)
    # The span of the moving average of the weights, as a share of the steps.
    averaging: float = 0.1
    dropout: float = 0.1
    label_smoothing: float = 0.1

    @classmethod
    def named(cls, name: str) -> Self:
        """`file.3` is member 3 of an ensemble: it has that seed and any `[members.3]`, and starts from member 3."""
        file, _, member = name.partition(".")
        settings = read_settings(MODELS / "configs" / f"{file}.toml")
        members = settings.pop("members", {})
        if member:
            settings |= {"seed": int(member), **members.get(member, {})}
            if "start_from" in settings:
                settings["start_from"] += f".{member}"
        return cls(name=name, **settings)

    @property
    def weights(self) -> Path:
        return self.folder / f"{self.name}.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.weights.with_suffix(".checkpoint")


@dataclass(frozen=True)
class Config(Run):
    """A model of signs that is queried by spans."""

    # Hand, mouth, pose.
    channel_widths: list[int] = field(default_factory=lambda: [192, 64, 96])
    encoder_layers: int = 2
    decoder_width: int = 256
    decoder_layers: int = 2
    final_dropout: float = 0.2

    # Runs of three seconds a step: stitched from dictionary clips, carefully or fluently, and cut from real signing.
    batch: int = 128
    fluent_batch: int = 0
    real_batch: int = 0
    # How far fluent runs blend, undershoot and sink; and the share of them in which an idle hand stays in view.
    reduction: float = 1.0
    idle_hands: float = 0.75
    # Whether the run that it starts from marks and names the signs in real ASL, for this one to learn.
    mines: bool = False

    augmentation: float = 1.0
    # The share of runs that are mixed with another, and of signs that borrow another signer's hand shapes.
    mixed: float = 0.5
    borrowed: float = 0.15
    negatives: float = 1.0

    margin: float = 0.1
    anchoring: float = 0.15
    properties: float = 0.5

    # Runs whose mean prediction on careful signing this one also learns, how much, and a run whose weights it starts
    # from. "shipped" is the pack in `asl/`.
    teachers: list[str] = field(default_factory=list)
    distillation: float = 0.8
    start_from: str = ""
    # How far those weights are first taken back toward the shipped ones. The mean of a model and its fine-tuned self
    # reads careful signs better than either.
    rewind: float = 0.0

    # Whether to learn from the validation split too, except for WLASL100's videos.
    with_validation: bool = False

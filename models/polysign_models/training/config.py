"""One experiment's settings. A file in `configs/` states only what differs from these."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from polysign_models.paths import MODELS, WORK


@dataclass(frozen=True)
class Config:
    name: str
    seed: int = 0

    # Hand, mouth, pose.
    channel_widths: list[int] = field(default_factory=lambda: [192, 64, 96])
    encoder_layers: int = 2
    decoder_width: int = 256
    decoder_layers: int = 2
    dropout: float = 0.1
    final_dropout: float = 0.2

    steps: int = 3600
    # Stitched runs a step, each of about three signs.
    batch: int = 128
    learning_rate: float = 3e-3
    weight_decay: float = 0.1
    # The span of the moving average of the weights, as a share of the steps.
    averaging: float = 0.1

    augmentation: float = 1.0
    # The share of runs that are mixed with another, and of signs that borrow another signer's hand shapes.
    mixed: float = 0.5
    borrowed: float = 0.15
    negatives: float = 1.0

    margin: float = 0.1
    label_smoothing: float = 0.1
    anchoring: float = 0.15
    properties: float = 0.5

    # Runs whose mean prediction this one also learns, how much, and a run whose weights it starts from.
    teachers: list[str] = field(default_factory=list)
    distillation: float = 0.8
    start_from: str = ""

    # Whether to learn from the validation split too, except for WLASL100's videos.
    with_validation: bool = False
    # Leaves out every nth word, to measure what happens to signs that the model does not know.
    leave_out_every: int = 0

    @staticmethod
    def named(name: str) -> "Config":
        """`file.3` is member 3 of an ensemble: it has that seed and any `[members.3]`, and starts from member 3."""
        file, _, member = name.partition(".")
        settings = tomllib.loads((MODELS / "configs" / f"{file}.toml").read_text())
        members = settings.pop("members", {})
        if member:
            settings |= {"seed": int(member), **members.get(member, {})}
            if "start_from" in settings:
                settings["start_from"] += f".{member}"
        return Config(name=name, **settings)

    @property
    def weights(self) -> Path:
        return WORK / "runs" / f"{self.name}.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.weights.with_suffix(".checkpoint")

"""One experiment's settings. A file in `configs/sentences/` states only what differs from these."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from polysign_models import skeleton as layout
from polysign_models.paths import MODELS
from polysign_models.training.config import Run, read_settings


@dataclass(frozen=True)
class SentenceConfig(Run):
    # Some of hand, mouth and pose; or just "text", for a corpus whose inputs are glosses.
    channels: list[str] = field(default_factory=lambda: list(layout.CHANNELS))
    # "multi" is the multi-channel transformer. "early" joins the features, and "late" the decoders' outputs.
    fusion: str = "multi"
    # The paper's embeddings and layers, without this project's convolutions, mirroring and time bias.
    plain: bool = False
    width: int = 128
    layers: int = 2
    anchoring: float = 0.15

    batch: int = 32
    half_precision: bool = True
    # The share of the input's ticks or words that is hidden in each step.
    masking: float = 0.1
    # Rarer words are written as a gap.
    least_count: int = 1
    # Steps between scores on the dev split, and how many in a row may be no better. 0 steps is never.
    score_every: int = 200
    patience: int = 8
    # What the beam search tries on the dev split.
    beams: list[int] = field(default_factory=lambda: [1, 3, 6])
    length_penalties: list[float] = field(default_factory=lambda: [0, 1, 2])
    # A sentence whose words have a lower geometric mean probability is shown as a gap.
    threshold: float = 0.4

    def __post_init__(self) -> None:
        if self.channels != ["text"] and not (self.channels and set(self.channels) <= set(layout.CHANNELS)):
            raise ValueError(f"channels must be some of {', '.join(layout.CHANNELS)}, or text alone")
        if self.fusion not in ("multi", "early", "late"):
            raise ValueError("fusion must be multi, early or late")

    @classmethod
    def read(cls, name: str, folder: Path) -> Self:
        """`name` is a TOML file, or the name of one in `configs/sentences/`."""
        path = Path(name) if name.endswith(".toml") else MODELS / "configs" / "sentences" / f"{name}.toml"
        return cls(name=path.stem, folder=folder, **read_settings(path))

"""A corpus as `polysign corpus` prepares it. Only its table is held in memory: clips are read a batch at a time."""

import csv
import itertools
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from polysign_models import skeleton as layout
from polysign_models.transformer.channel import Channel

TABLE = "corpus.tsv"
ANCHORED = ("hand", "mouth")


@dataclass(frozen=True)
class Row:
    split: str
    # A file of features, from the corpus's folder; or glosses.
    input: str
    sentence: str


def read_rows(folder: Path) -> list[Row]:
    with (folder / TABLE).open(newline="", encoding="utf-8") as file:
        return [Row(row["split"], row["input"], row["sentence"]) for row in csv.DictReader(file, delimiter="\t")]


def write_rows(folder: Path, rows: list[Row]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / TABLE).open("w", newline="", encoding="utf-8") as file:
        table = [("split", "input", "sentence"), *((row.split, row.input, row.sentence) for row in rows)]
        csv.writer(file, delimiter="\t").writerows(table)


@dataclass
class Signing:
    channels: list[Channel]
    # For the hand and the mouth, the extractor's own class: [batch, ticks].
    anchors: dict[str, Tensor]


def load_signing(folder: Path, rows: list[Row], device: torch.device) -> Signing:
    clips = [load_file(folder / row.input) for row in rows]

    def joined(name: str) -> Tensor:
        return pad_sequence([clip[name] for clip in clips], batch_first=True).to(device)

    channels = []
    for name in layout.CHANNELS:
        present = joined(f"{name}_present")
        ticks = torch.arange(present.shape[1], device=device)
        lengths = torch.tensor([len(clip[f"{name}_present"]) for clip in clips], device=device)
        channels.append(Channel(joined(name), present, ticks / layout.RATES[name], (ticks < lengths[:, None]).float()))
    for clip, name in itertools.product(clips, ANCHORED):
        clip[name] = clip[f"{name}_readings"].sum(1).argmax(-1)
    return Signing(channels, {name: joined(name) for name in ANCHORED})

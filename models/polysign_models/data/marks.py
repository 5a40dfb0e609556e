"""Where the signs of continuous signing lie, and what is known of each."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from polysign_models.data import tables
from polysign_models.data.corpus import Corpus

# Seconds. A sign needs a tick for each of its halves.
SHORTEST = 0.135


class Marks(NamedTuple):
    """A row a sign, in order within each take."""

    take: Tensor
    start: Tensor
    end: Tensor
    # Whether it is of another sign language.
    is_foreign: Tensor
    # [marks, signs]: the chance of each of the pack's signs; and how far to trust that, which is 0 if it has no label.
    signs: Tensor
    weight: Tensor

    @staticmethod
    def foreign(take: Tensor, start: Tensor, end: Tensor, signs: int) -> "Marks":
        unlabelled = torch.zeros(len(take), signs), torch.zeros(len(take))
        return Marks(take, start, end, torch.ones(len(take), dtype=torch.bool), *unlabelled)

    @staticmethod
    def joined(parts: list["Marks"]) -> "Marks":
        return Marks(*map(torch.cat, zip(*parts, strict=True)))


def annotated(corpus: Corpus, split: str, signs: int) -> Marks:
    """The boundaries that the Public DGS Corpus's annotators marked."""
    takes = corpus.takes[(corpus.takes["view"] == "dgs") & (corpus.takes["split"] == split)]
    table = tables.tsv("fluent/german.tsv").merge(takes["clip"].rename_axis("take").reset_index())
    table = table.astype({"start": np.float32, "end": np.float32}).sort_values(["take", "start"])
    take, start, end = (torch.tensor(table[name].to_numpy()) for name in ("take", "start", "end"))
    widening = (SHORTEST - (end - start)).clamp(min=0) / 2
    return Marks.foreign(take, start - widening, end + widening, signs)

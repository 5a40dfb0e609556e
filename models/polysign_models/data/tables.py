"""The corpus's tables, as arrays with NaN for whatever was not found."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polysign_models.paths import DATA

Floats = NDArray[np.float32]


def tsv(name: str) -> pd.DataFrame:
    """Every cell as text: clip numbers have leading zeros, and "null" and "none" are words."""
    return pd.read_csv(DATA / name, sep="\t", dtype=str, keep_default_na=False)


@cache
def clips() -> pd.DataFrame:
    """WLASL's list, a row a clip."""
    return tsv("wlasl/clips.tsv")


def fluent() -> pd.DataFrame:
    """How2Sign's list, a row a sentence."""
    table = tsv("fluent/asl.tsv")
    return table.assign(clip=[Path(video).stem for video in table["video"]])


def points(table: pd.DataFrame, part: str, indices: Iterable[int], axes: str = "xyz") -> Floats:
    """[rows, points, 3] in fractions of the frame, or metres for `world`. An axis not asked for is zero."""
    indices = list(indices)
    values = np.zeros((len(table), len(indices), 3), np.float32)
    for axis in axes:
        columns = [f"{part}_{index}_{axis}" for index in indices]
        values[..., "xyz".index(axis)] = table[columns].to_numpy(np.float32, na_value=np.nan) / 1000
    return values


def rows_by_clip(table: pd.DataFrame) -> Iterator[tuple[str, NDArray[np.intp]]]:
    for clip, rows in table.groupby("clip", observed=True).indices.items():
        yield str(clip), np.asarray(rows)

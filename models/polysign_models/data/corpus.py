"""Every recording as a skeleton, in one array.

A dictionary clip has up to three views: the corpus's `tables`, the reference tracker's (`holistic`) and, if it is
held out for calibration or scoring, this project's (`tracker`). Continuous signing is `fluent` ASL, or German Sign
Language from `phoenix` and `dgs`. `talking` is a face that makes no sign.
"""

import json
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from polysign_models import skeleton as layout
from polysign_models.data import spans, tables, tracks
from polysign_models.data.tables import Floats
from polysign_models.paths import DATA, WORK, content_hash

GRID_ASPECT = 360 / 288
VIDEO_FPS = 25.0
# Nothing of these signers is ever trained on: they calibrate confidence, and stand for strangers.
STRANGERS = ("20", "52", "56", "88", "118")
# The strangers who calibrate. Stitched sentences are made from the others.
CALIBRATING = ("20", "88")
# Talks of How2Sign's train split that calibrate confidence, and are not learned from.
CALIBRATING_TALKS = ("_0-JkwZ9o4Q", "_2u0MkRqpjA", "_4PBd_wiX_A")
# The German signer whose boundaries are only scored.
HELD_OUT_GERMAN = "ber-36"
DGS_FPS, DGS_ASPECT = 50.0, 16 / 9

# A view's name, its clip, its skeletons and their rate.
Found = tuple[str, str, Floats, float]


@dataclass
class Corpus:
    """`points` is [frames, POINTS, 3] in shoulder widths from the neck, with the leading hand on the right.

    `takes` has a row for each view of each recording: where its frames are, and what it shows.
    """

    points: Tensor
    takes: pd.DataFrame

    @staticmethod
    def load(track_all: bool = False) -> "Corpus":
        """With `track_all`, the training videos have a `tracker` view too, which takes a quarter of an hour more."""
        made_by = f"{tracks.tracker_hash()}.{content_hash(Path(__file__))[:8]}"
        cache = WORK / f"corpus{'_all' * track_all}.{made_by}.safetensors"
        if not cache.exists():
            build(track_all).save(cache)
        with safe_open(cache, "pt") as file:
            return Corpus(file.get_tensor("points"), pd.DataFrame(json.loads(file.metadata()["takes"])))

    def save(self, path: Path) -> None:
        save_file({"points": self.points}, path, {"takes": json.dumps(self.takes.to_dict("list"))})

    def column(self, name: str) -> Tensor:
        return torch.tensor(self.takes[name].to_numpy(np.float32), device=self.points.device)

    def sampler(self) -> "Sampler":
        return Sampler(self.points, self.column("first").long(), self.column("frames"), self.column("fps"))

    def frames_of(self, take: int) -> Tensor:
        first, frames = self.takes.iloc[take][["first", "frames"]]
        return self.points[first : first + frames].float()


@dataclass
class Sampler:
    """Reads takes at any time, as the app's channel clocks do."""

    points: Tensor
    first: Tensor
    frames: Tensor
    fps: Tensor

    def at(self, takes: Tensor, seconds: Tensor, part: slice) -> Tensor:
        """[..., points of `part`, 3]. Times outside a take give its first or last frame."""
        last = self.frames[takes] - 1
        position = (seconds * self.fps[takes]).clamp(min=0).minimum(last)
        later = position.ceil()
        before, after = (
            self.points[:, part][self.first[takes] + index.long()].float() for index in ((later - 1).relu(), later)
        )
        between = torch.lerp(before, after, (position - later + 1)[..., None, None])
        return torch.where(between.isnan(), torch.fmax(before, after), between)


def interpolated(frames: NDArray[np.int64], values: Floats, count: int, longest_gap: float) -> Floats:
    """Spreads rows over `count` frames, bridging gaps of up to `longest_gap` frames."""
    known = np.isfinite(values[:, 0, 0])
    frames, values = frames[known], values[known]
    if len(frames) == 0:
        return np.full((count, *values.shape[1:]), np.nan, np.float32)
    wanted = np.arange(count)
    position = np.interp(wanted, frames, np.arange(len(frames)))
    before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
    result = values[before] + (values[after] - values[before]) * (position - before)[:, None, None]
    gap = np.maximum(frames[after] - frames[before], 2 * np.abs(frames[before] - wanted) * (before == after))
    return np.where((gap > longest_gap)[:, None, None], np.nan, result).astype(np.float32)


def table_views() -> Iterator[Found]:
    hands, body = (pd.read_parquet(DATA / f"wlasl/{name}.parquet") for name in ("hands", "body"))
    joints, is_right = tables.points(hands, "hand", range(21)), (hands["side"] == "right").to_numpy()
    arms = tables.points(body, "pose", layout.ARM_INDICES, "xy")
    face = tables.points(body, "face", layout.FACE_INDICES, "xy")
    hand_frames, body_frames = hands["frame"].to_numpy(np.int64), body["frame"].to_numpy(np.int64)
    hand_rows = dict(tables.rows_by_clip(hands))
    facts = tables.clips().set_index("clip")[["frames", "fps", "aspect"]].to_dict("index")
    for clip, rows in tables.rows_by_clip(body):
        frames, fps, aspect = map(float, facts[clip].values())
        skeleton = np.full((int(frames), layout.POINTS, 3), np.nan, np.float32)
        for side, part in enumerate((slice(0, 21), slice(21, 42))):
            own = hand_rows.get(clip, rows[:0])
            own = own[is_right[own] == side]
            skeleton[:, part] = interpolated(hand_frames[own], joints[own], len(skeleton), 1)
        skeleton[:, layout.ARMS] = interpolated(body_frames[rows], arms[rows], len(skeleton), np.inf)
        skeleton[:, layout.FACE] = interpolated(body_frames[rows], face[rows], len(skeleton), 0.5 * fps)
        yield "tables", clip, skeleton * np.array([aspect, 1, aspect], np.float32), fps


def holistic_skeletons(table: pd.DataFrame) -> Floats:
    left, right = (tables.points(table, side, range(21)) for side in ("left", "right"))
    arms, head = (
        tables.points(table, "pose", part, "xy") for part in (layout.ARM_INDICES, layout.HEAD_INDICES_ON_BODY)
    )
    return tracks.assembled(left, right, arms, head, tables.points(table, "face", layout.FACE_INDICES))


def holistic_views() -> Iterator[Found]:
    table = pd.read_parquet(DATA / "wlasl/holistic.parquet")
    skeletons = holistic_skeletons(table)
    for clip, rows in tables.rows_by_clip(table):
        yield "holistic", clip, skeletons[rows], VIDEO_FPS


def tracked_views(track_all: bool) -> Iterator[Found]:
    clips = tables.clips()
    chosen = clips.loc[(clips["video"] == "1") & (track_all | ~training_rows(clips)), "clip"]
    for view, videos in (
        ("tracker", [DATA / f"wlasl/video/{clip}.mp4" for clip in sorted(chosen)]),
        ("phoenix", sorted(DATA.glob("phoenix/video/*.mp4"))),
        ("fluent", [DATA / "fluent" / video for video in tables.fluent()["video"]]),
    ):
        tracks.track(videos)
        for video in videos:
            yield view, video.stem, *tracks.read(tracks.path_of(video))


def dgs_views() -> Iterator[Found]:
    """The table has no depth, and of the head only the nose and the eyes' centres, which place an average face."""
    table = pd.read_parquet(DATA / "fluent/german.parquet")
    left, right = (tables.points(table, side, range(21), "xy") for side in ("left", "right"))
    arms = tables.points(table, "pose", layout.ARM_INDICES, "xy")
    nose, eyes = np.split(tables.points(table, "pose", [0, 2, 5], "xy"), [1], 1)
    between = eyes.mean(1, keepdims=True)
    head = np.concatenate([between + 1.4 * (eyes - between), nose + 0.9 * (nose - between) + 0.7 * (eyes - between)], 1)
    no_face = np.full((len(table), len(layout.FACE_INDICES), 3), np.nan, np.float32)
    skeletons = tracks.assembled(left, right, arms, head, no_face) * np.array([DGS_ASPECT, 1, 1], np.float32)
    for clip, rows in tables.rows_by_clip(table):
        yield "dgs", clip, skeletons[rows], DGS_FPS


def talking_views() -> Iterator[Found]:
    """GRID has faces only, so each gets the shoulders of an average build."""
    table = pd.read_parquet(DATA / "grid/faces.parquet")
    faces = tables.points(table, "face", layout.FACE_INDICES, "xy") * np.array([GRID_ASPECT, 1, 1])
    for clip, rows in tables.rows_by_clip(table):
        frames = table["frame"].to_numpy(np.int64)[rows]
        skeleton = np.full((frames.max() + 1, layout.POINTS, 3), np.nan, np.float32)
        skeleton[frames, layout.FACE] = faces[rows]
        head = faces[rows, :4].mean(0)
        width = np.linalg.norm(head[0] - head[1]) / 0.27
        skeleton[:, layout.SHOULDERS] = head[2:].mean(0) + np.array([[0.5, 0.45, 0], [-0.5, 0.45, 0]]) * width
        yield "talking", clip, skeleton, VIDEO_FPS


def normalised(skeleton: Floats) -> Floats:
    left, right = np.nanmedian(skeleton[:, layout.SHOULDERS], 0)
    skeleton = (skeleton - (left + right) / 2) / np.linalg.norm(left - right)
    raised = np.nansum(np.maximum(spans.OUT_OF_VIEW - spans.palm_depths(skeleton), 0), 0)
    if raised[0] > 1.3 * raised[1]:
        return skeleton[:, layout.MIRRORED] * np.array([-1, 1, 1], np.float32)
    return skeleton


def listings() -> dict[Hashable, dict[Hashable, str]]:
    """The recording, signer and split of each clip that a table lists."""
    german = tables.tsv("fluent/german.tsv").drop_duplicates("clip")
    german["split"] = np.where(german["signer"] == HELD_OUT_GERMAN, "val", "train")
    fluent = tables.fluent().assign(signer=lambda table: "how2sign " + table["signer"])
    fluent.loc[fluent["talk"].isin(CALIBRATING_TALKS), "split"] = "calibration"
    listed = pd.concat([tables.clips(), german, fluent]).set_index("clip")
    return listed[["recording", "signer", "split"]].fillna("").to_dict("index")


def build(track_all: bool) -> Corpus:
    listed, counts = listings(), Counter[str]()
    takes, skeletons, first = [], [], 0
    for views in (table_views(), holistic_views(), tracked_views(track_all), dgs_views(), talking_views()):
        for view, clip, found, fps in views:
            if np.isnan(found[:, layout.SHOULDERS]).all():
                continue
            skeleton = normalised(tracks.lingered(found, fps))
            # Every other PHOENIX14T or talking clip is kept for tests.
            counts[view] += 1
            unlisted = {"recording": "", "signer": view, "split": "train" if counts[view] % 2 else "val"}
            span = dict(zip(("rise", "start", "end", "fall"), spans.sign_span(skeleton, fps), strict=True))
            place = {"view": view, "clip": clip, "first": first, "frames": len(skeleton), "fps": fps}
            one_handed = {"one_handed": spans.is_one_handed(skeleton, span["start"] * fps, span["end"] * fps)}
            takes.append(dict([*place.items(), *listed.get(clip, unlisted).items(), *span.items()]) | one_handed)
            skeletons.append(skeleton.astype(np.float16))
            first += len(skeleton)
    return Corpus(torch.from_numpy(np.concatenate(skeletons)), pd.DataFrame(takes))


def training_rows(takes: pd.DataFrame, with_validation: bool = False) -> NDArray[np.bool_]:
    """Which takes or clips may be learned from.

    WLASL100's validation videos never are, in any view, so that every pack can be scored on them.
    """
    listed = tables.clips()
    scored = listed.loc[(listed["split"] == "val") & (listed["video"] == "1"), "recording"]
    extra = with_validation & (takes["recording"] != "") & ~takes["recording"].isin(scored)
    return (((takes["split"] == "train") | extra) & ~takes["signer"].isin(STRANGERS)).to_numpy()

"""Scores the app's tracker against MediaPipe Holistic's landmarks for the same clips."""

import json
from collections.abc import Iterable

import numpy as np
import pandas as pd

from polysign_models.data import tables, tracks
from polysign_models.paths import DATA


def compare(clips: Iterable[str]) -> dict[str, float]:
    """Shares are of frames or of hands. A hand's size is the longer side of the reference's box around it."""
    videos = {clip: DATA / f"wlasl/video/{clip}.mp4" for clip in clips}
    tracks.track(list(videos.values()))
    table = pd.read_parquet(DATA / "wlasl/holistic.parquet")
    table = table[table["clip"].isin(videos)]
    all_theirs = np.stack([tables.points(table, side, range(21)) for side in ("left", "right")], 1)
    pairs = []
    for clip, rows in tables.rows_by_clip(table):
        hands = tracks.read(tracks.path_of(videos[clip]))[0][:, :42].reshape(-1, 2, 21, 3)
        pairs.append(np.stack([hands[: len(rows)], all_theirs[rows[: len(hands)]]]))
    ours, theirs = np.concatenate(pairs, 1)[..., :2]  # [frames, side, joint, xy]

    size = np.ptp(theirs, axis=2).max(-1)
    apart = np.linalg.norm(ours - theirs, axis=-1) / size[..., None]
    crossed = np.linalg.norm(ours[:, ::-1] - theirs, axis=-1).mean(-1) / size
    we_found, they_found = np.isfinite(ours[..., 0, 0]), np.isfinite(size)
    # A reference hand is matched if one of ours lies on it; the nearer of the two gives our side.
    same, other = np.nan_to_num(apart.mean(-1), nan=np.inf), np.nan_to_num(crossed, nan=np.inf)
    matched = np.minimum(same, other) < 0.5
    return {
        "frames": len(ours),
        "frames_with_a_hand": float(we_found.any(1).mean()),
        "reference_frames_with_a_hand": float(they_found.any(1).mean()),
        "hands_a_frame": float(we_found.sum(1).mean()),
        "reference_hands_a_frame": float(they_found.sum(1).mean()),
        "reference_hands_matched": float(matched[they_found].mean()),
        "same_side": float((same <= other)[matched].mean()),
        "median_joint_distance": float(np.nanmedian(apart)),
    }


if __name__ == "__main__":
    print(json.dumps(compare(tables.clips().query("video == '1' and split == 'val'")["clip"]), indent=2))

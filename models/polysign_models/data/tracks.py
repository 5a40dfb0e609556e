"""The app's own tracker's landmarks for the corpus's videos."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from pose_format import Pose

from polysign_models.data.tables import Floats
from polysign_models.paths import BINARY, WORK

TRACKS = WORK / "tracks"


def path_of(video: Path) -> Path:
    return TRACKS / f"{video.stem}.pose"


def track(videos: list[Path]) -> None:
    """Runs `polysign track` on each video that has no track yet."""
    TRACKS.mkdir(parents=True, exist_ok=True)

    def run(video: Path) -> None:
        subprocess.run([BINARY, "track", video, "--out", path_of(video)], check=True, capture_output=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, [video for video in videos if not path_of(video).exists()]))


def read(path: Path) -> tuple[dict[str, Floats], float]:
    """Each component as [frames, points, 3] in frame heights, NaN where absent; and the frame rate."""
    pose = Pose.read(path.read_bytes())
    size = pose.header.dimensions
    points = np.array(pose.body.data.data[:, 0], np.float32) * np.array([1, 1, size.width], np.float32)
    points[pose.body.confidence[:, 0] == 0] = np.nan
    ends = np.cumsum([len(component.points) for component in pose.header.components])
    parts = np.split(points / size.height, ends[:-1], axis=1)
    names = [component.name for component in pose.header.components]
    return dict(zip(names, parts, strict=True)), float(pose.body.fps)

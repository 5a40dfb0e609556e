"""The app's own tracker's landmarks for the corpus's videos."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from pose_format import Pose

from polysign_models import app
from polysign_models import skeleton as layout
from polysign_models.data.pose_files import COMPONENTS
from polysign_models.data.tables import Floats
from polysign_models.paths import MODELS, WORK, content_hash

HEAD_ON_BODY = ["LEFT_EYE_OUTER", "RIGHT_EYE_OUTER", "MOUTH_LEFT", "MOUTH_RIGHT"]
# Seconds for which the app's channel clock lets the last place of a lost arm, or of a lost face, stand.
ARMS_LINGER, FACE_LINGERS = 1.0, 0.2


@cache
def tracker_hash() -> str:
    return content_hash(*sorted((MODELS / "landmarks").glob("*.onnx")))[:12]


def path_of(video: Path) -> Path:
    return WORK / "tracks" / tracker_hash() / f"{video.stem}.pose"


def track(videos: list[Path]) -> None:
    """Runs `polysign track` on each video that has no track yet."""

    def run(video: Path) -> None:
        path_of(video).parent.mkdir(parents=True, exist_ok=True)
        app.run("track", video, "--out", path_of(video))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, [video for video in videos if not path_of(video).exists()]))


def read(path: Path) -> tuple[Floats, float]:
    """Skeletons, [frames, POINTS, 3] in frame heights, NaN where absent; and the frame rate."""
    pose = Pose.read(path.read_bytes())
    size = pose.header.dimensions
    points = np.array(pose.body.data.data[:, 0], np.float32) * np.array([1, 1, size.width], np.float32) / size.height
    points[pose.body.confidence[:, 0] == 0] = np.nan
    # The last point stands for any that the file lacks.
    points = np.pad(points, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    held = [(component.name, name) for component in pose.header.components for name in component.points]
    places = {point: index for index, point in enumerate(held)}

    def of(component: str, names: list[str]) -> Floats:
        return points[:, [places.get((component, name), -1) for name in names]]

    left, right, arms, face = (of(component, names) for component, names in COMPONENTS.items())
    return assembled(left, right, arms, of("POSE_LANDMARKS", HEAD_ON_BODY), face), float(pose.body.fps)


def assembled(left: Floats, right: Floats, arms: Floats, head: Floats, face: Floats) -> Floats:
    """A skeleton from Holistic's parts. The body's `head` stands in for the face's."""
    face = face.copy()
    face[:, :4] = np.where(np.isnan(face[:, :4]), head, face[:, :4])
    skeleton = np.concatenate([left, right, arms, face], 1)
    skeleton[:, layout.ARMS.start :, 2] = skeleton[:, layout.ARMS.start :, 0] * 0
    return skeleton


def lingered(skeletons: Floats, fps: float) -> Floats:
    """With gaps filled as the app fills them. A test holds the two to the same result."""
    frames = np.arange(len(skeletons))[:, None]
    last_seen = np.maximum.accumulate(np.where(np.isnan(skeletons[..., 0]), 0, frames))
    lingers = np.zeros(layout.POINTS)
    lingers[layout.ARMS], lingers[layout.FACE] = ARMS_LINGER, FACE_LINGERS
    source = np.where(frames - last_seen <= lingers * fps, last_seen, frames)
    return np.take_along_axis(skeletons, source[..., None], 0)

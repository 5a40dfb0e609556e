"""Writes skeletons as `.pose` files, with only the points of Holistic's layout that they hold."""

from pathlib import Path

import numpy as np
from pose_format import Pose
from pose_format.numpy import NumPyPoseBody
from pose_format.pose_header import PoseHeader, PoseHeaderComponent, PoseHeaderDimensions
from torch import Tensor

from polysign_models import skeleton as layout

FINGERS = ("INDEX_FINGER", "MIDDLE_FINGER", "RING_FINGER", "PINKY")
HAND = [
    "WRIST",
    *(f"THUMB_{joint}" for joint in ("CMC", "MCP", "IP", "TIP")),
    *(f"{finger}_{joint}" for finger in FINGERS for joint in ("MCP", "PIP", "DIP", "TIP")),
]
COMPONENTS = {
    "LEFT_HAND_LANDMARKS": HAND,
    "RIGHT_HAND_LANDMARKS": HAND,
    "POSE_LANDMARKS": [f"{side}_{joint}" for joint in ("SHOULDER", "ELBOW", "WRIST") for side in ("LEFT", "RIGHT")],
    "FACE_LANDMARKS": [str(index) for index in layout.FACE_INDICES],
}
# A picture in which the shoulders are this wide, with the neck here.
WIDTH, HEIGHT, SHOULDER_PIXELS, NECK = 960, 720, 290, (480, 340, 0)


def write(path: Path, skeletons: Tensor, fps: float) -> None:
    """`skeletons` is [frames, POINTS, 3] in shoulder widths from the neck."""
    points = (skeletons.numpy() * SHOULDER_PIXELS + np.array(NECK))[:, None] / np.array([1, 1, WIDTH])
    components = [PoseHeaderComponent(name, names, [], [(255, 0, 0)], "XYZC") for name, names in COMPONENTS.items()]
    header = PoseHeader(0.2, PoseHeaderDimensions(WIDTH, HEIGHT, 0), components)
    body = NumPyPoseBody(fps, np.nan_to_num(points), np.isfinite(points[..., 0]).astype(np.float32))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        Pose(header, body).write(file)

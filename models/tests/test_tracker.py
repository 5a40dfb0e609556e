"""The app's tracker, read back through the pose-format package."""

import numpy as np
import pytest
from pose_format import Pose

from polysign_models.data import tables, tracks
from polysign_models.landmarks.compare import compare


@pytest.fixture(autouse=True)
def fresh_tracks(tmp_path, monkeypatch):
    monkeypatch.setattr(tracks, "WORK", tmp_path)


def test_pose_format_opens_a_tracked_video(data):
    video = data / "how2sign/20g7MG8K1U_1-8.mp4"
    tracks.track([video])
    pose = Pose.read(tracks.path_of(video).read_bytes())
    assert [len(component.points) for component in pose.header.components] == [33, 468, 21, 21, 33]
    assert (pose.header.dimensions.width, pose.header.dimensions.height) == (1280, 720)
    assert (pose.body.data.shape, pose.body.fps) == ((144, 1, 576, 3), pytest.approx(24))
    # MediaPipe Holistic finds 85% of the hands in this fluent clip.
    assert (pose.get_components(["LEFT_HAND_LANDMARKS", "RIGHT_HAND_LANDMARKS"]).body.confidence > 0).mean() >= 0.85
    for side in ("LEFT", "RIGHT"):
        names = {"POSE_LANDMARKS": [f"{side}_WRIST"], f"{side}_HAND_LANDMARKS": ["WRIST"]}
        wrists = pose.get_components(list(names), names).body
        assert np.ma.median(abs(wrists.data[:, 0, 0, :2] - wrists.data[:, 0, 1, :2])) < 15


def test_hands_are_found_as_often_as_holistic_finds_them_and_in_the_same_place(data):
    scores = compare(tables.clips().query("video == '1' and split == 'val'")["clip"][::10])
    assert scores["frames_with_a_hand"] >= scores["reference_frames_with_a_hand"]
    assert scores["same_side"] > 0.96
    assert scores["median_joint_distance"] < 0.1

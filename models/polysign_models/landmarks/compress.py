"""Makes the shipped landmark files from the converted ones: smaller, and in int8 where that is faster."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import torch
from numpy.typing import NDArray
from onnxruntime import quantization
from torch.nn import functional

from polysign_models.data import tables
from polysign_models.onnx_files import save_compact
from polysign_models.paths import DATA, MODELS, WORK

CONVERTED = WORK / "float"
SHIPPED = MODELS / "landmarks"
CALIBRATION_CLIPS = 120
VIDEO_SIDE = 256


def calibration_crops(network: str, side: int) -> Iterator[NDArray[np.uint8]]:
    """Crops like the tracker's, placed by the reference landmarks, from training clips only."""
    clips = tables.clips().query("split == 'train' and video == '1'").sample(CALIBRATION_CLIPS, random_state=0)
    reference = pd.read_parquet(DATA / "wlasl/holistic.parquet").dropna(subset="right_0_x")
    for clip in clips["clip"]:
        rows = reference[reference["clip"] == clip]
        if rows.empty:
            continue
        row = rows.sample(random_state=0)
        if network == "hand":
            hand = tables.points(row, "right", range(21))[0, :, :2]
            centre, up = hand[9], hand[9] - hand[0]
            reach = max(np.ptp(hand, axis=0).max() * 0.8, 0.08)
        else:
            body = tables.points(row, "pose", [0, 23, 24], "xy")[0, :, :2]
            centre = body[1:].mean(0)
            up = body[0] - centre
            reach = np.linalg.norm(up) * 1.6
        x, y = up / np.linalg.norm(up) * reach * 2
        frame_from_crop = torch.tensor([[[-y, -x, centre[0] * 2 - 1], [x, -y, centre[1] * 2 - 1]]]).float()
        decode = ["ffmpeg", "-v", "error", "-i", DATA / f"wlasl/video/{clip}.mp4", "-pix_fmt", "rgb24"]
        pixels = subprocess.check_output([*map(str, decode), "-f", "rawvideo", "-"])
        frames = np.frombuffer(pixels, np.uint8).reshape(-1, VIDEO_SIDE, VIDEO_SIDE, 3)
        frame = torch.tensor(frames[[min(int(row["frame"].iloc[0]), len(frames) - 1)]]).permute(0, 3, 1, 2)
        grid = functional.affine_grid(frame_from_crop, [1, 3, side, side], align_corners=False)
        crop = functional.grid_sample(frame.float(), grid, align_corners=False)
        yield crop.permute(0, 2, 3, 1).round().byte().contiguous().numpy()


class Crops(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, network: str, side: int) -> None:
        self.crops = calibration_crops(network, side)

    def get_next(self) -> dict[str, NDArray[np.uint8]] | None:
        return next(({"image": crop} for crop in self.crops), None)


def quantised(network: str) -> onnx.ModelProto:
    """The trunk in int8. The heads stay in float, because 256 steps are too coarse for a position."""
    model = onnx.load(CONVERTED / f"{network}.onnx")
    readers = {name: node for node in model.graph.node for name in node.input}
    heads = [
        node.name
        for node in model.graph.node
        if node.op_type == "Conv" and readers[node.output[0]].op_type in ("Reshape", "Sigmoid")
    ]
    side = model.graph.input[0].type.tensor_type.shape.dim[1].dim_value
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        quantization.quantize_static(
            model,
            path,
            Crops(network, side),
            op_types_to_quantize=["Conv", "Add", "Clip", "MaxPool", "GlobalAveragePool"],
            nodes_to_exclude=heads,
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
        )
        return onnx.load(path)


def main() -> None:
    for network in ("body", "hand", "hand_crop", "face"):
        save_compact(onnx.load(CONVERTED / f"{network}.onnx"), SHIPPED / f"{network}.onnx")
    # The detector only says roughly where to look, so coarse weights cost nothing.
    save_compact(onnx.load(CONVERTED / "person.onnx"), SHIPPED / "person.onnx", bits=8)
    for network in ("body", "hand"):
        save_compact(quantised(network), SHIPPED / f"{network}.int8.onnx")


if __name__ == "__main__":
    main()

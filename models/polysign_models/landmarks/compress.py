"""Makes the shipped landmark files from the converted ones: smaller, and in int8 where that is faster."""

import copy
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from onnxruntime import InferenceSession, quantization
from torch.nn import functional

from polysign_models.data import tables
from polysign_models.landmarks.equalise import equalised
from polysign_models.landmarks.rewrite import attribute, rewritten
from polysign_models.landmarks.rounding import round_again
from polysign_models.onnx_files import save_compact
from polysign_models.paths import DATA, MODELS, WORK

CONVERTED = WORK / "float"
SHIPPED = MODELS / "landmarks"
CALIBRATION_CLIPS = 160
VIDEO_SIDE, HAND_SIDE = 256, 224


def hand_crops() -> Iterator[NDArray[np.uint8]]:
    """Crops like the tracker's, placed by the reference landmarks, from training clips only."""
    clips = tables.clips().query("split == 'train' and video == '1'").sample(CALIBRATION_CLIPS, random_state=0)
    reference = pd.read_parquet(DATA / "wlasl/holistic.parquet").dropna(subset="right_0_x")
    for clip in clips["clip"]:
        rows = reference[reference["clip"] == clip]
        if rows.empty:
            continue
        row = rows.sample(random_state=0)
        hand = tables.points(row, "right", range(21))[0, :, :2]
        centre, up = hand[9], hand[9] - hand[0]
        reach = max(np.ptp(hand, axis=0).max() * 0.8, 0.08)
        x, y = up / np.linalg.norm(up) * reach * 2
        frame_from_crop = torch.tensor([[[-y, -x, centre[0] * 2 - 1], [x, -y, centre[1] * 2 - 1]]]).float()
        decode = ["ffmpeg", "-v", "error", "-i", DATA / f"wlasl/video/{clip}.mp4", "-pix_fmt", "rgb24"]
        pixels = subprocess.check_output([*map(str, decode), "-f", "rawvideo", "-"])
        frames = np.frombuffer(pixels, np.uint8).reshape(-1, VIDEO_SIDE, VIDEO_SIDE, 3)
        frame = torch.tensor(frames[[min(int(row["frame"].iloc[0]), len(frames) - 1)]]).permute(0, 3, 1, 2)
        grid = functional.affine_grid(frame_from_crop, [1, 3, HAND_SIDE, HAND_SIDE], align_corners=False)
        crop = functional.grid_sample(frame.float(), grid, align_corners=False)
        yield functional.pad(crop.permute(0, 2, 3, 1), (0, 1)).round().byte().numpy()


class Crops(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, crops: list[NDArray[np.uint8]]) -> None:
        self.crops = iter(crops)

    def get_next(self) -> dict[str, NDArray[np.uint8]] | None:
        return next(({"image": crop} for crop in self.crops), None)


def prepared(network: str) -> onnx.ModelProto:
    """The converted network after the rewrites, which must not have changed what it computes."""
    path = CONVERTED / f"{network}.onnx"
    model = rewritten(onnx.load(path))
    before, after = InferenceSession(path), InferenceSession(model.SerializeToString())
    image = np.random.default_rng(0).integers(256, size=after.get_inputs()[0].shape, dtype=np.uint8)
    expected = before.run(None, {"image": image[..., :3].copy()})
    for ours, theirs in zip(after.run(None, {"image": image}), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=0.02)
    return model


def quantised(original: onnx.ModelProto, crops: list[NDArray[np.uint8]]) -> onnx.ModelProto:
    """The trunk in int8. The heads stay in float, because 256 steps are too coarse for a position."""
    model = equalised(original, crops)
    # Without VNNI, only the sums of depthwise convolutions are wide enough for eight bits of weight.
    dense = [node.input[1] for node in model.graph.node if node.op_type == "Conv" and attribute(node, "group").i == 1]
    seven_bits = {name: [{"axis": 0, "reduce_range": True}] for name in dense}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        quantization.quantize_static(
            copy.deepcopy(model),
            path,
            Crops(crops),
            op_types_to_quantize=["Conv", "Add", "Clip", "GlobalAveragePool"],
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            weight_type=quantization.QuantType.QInt8,
            extra_options={"TensorQuantOverrides": seven_bits},
        )
        result = onnx.load(path)
    round_again(result, model, crops)
    return result


def batched(model: onnx.ModelProto) -> onnx.ModelProto:
    """Frees the first axis, whose length the app sets as it loads: one on a CPU, and more on a GPU."""
    graph = model.graph
    for value in (*graph.input, *graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    shapes = {node.input[1] for node in graph.node if node.op_type == "Reshape"}
    ends = {node.input[2] for node in graph.node if node.op_type == "Slice"}
    sizes = {node.input[3]: node for node in graph.node if node.op_type == "Resize" and len(node.input) > 3}
    for tensor in graph.initializer:
        if tensor.name in shapes | ends:
            # In a shape, a zero keeps the input's length. Each slice names the first axis first.
            first = 0 if tensor.name in shapes else np.iinfo(np.int32).max
            tensor.CopyFrom(numpy_helper.from_array(np.r_[first, numpy_helper.to_array(tensor)[1:]], tensor.name))
        elif tensor.name in sizes:
            # The detector only ever doubles a grid.
            tensor.CopyFrom(numpy_helper.from_array(np.array([1, 1, 2, 2], np.float32), tensor.name))
            sizes[tensor.name].input[1:] = ["", tensor.name]
    return model


def main() -> None:
    for network in ("person", "body", "hand", "hand_crop", "face"):
        save_compact(batched(prepared(network)), SHIPPED / f"{network}.onnx")
    # The body network is not quantised: its joints move by several pixels, and its depths by more.
    save_compact(batched(quantised(prepared("hand"), list(hand_crops()))), SHIPPED / "hand.int8.onnx")


if __name__ == "__main__":
    main()

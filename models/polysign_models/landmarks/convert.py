# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["mediapipe==0.10.21", "tensorflow-cpu==2.18.*", "tf2onnx==1.17.*", "onnx==1.17.*"]
# ///
"""Converts the TFLite networks in the MediaPipe wheel to ONNX: `uv run convert.py OUT_DIR`.

A script with its own dependencies, because TensorFlow cannot share an environment with the training code.
"""

import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import mediapipe
import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from onnx import helper, numpy_helper
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils


@dataclass(frozen=True)
class Network:
    """`outputs` renames the heads that the tracker reads; the rest are cut. Pixels map to `black`..1."""

    tflite: str
    outputs: dict[str, str]
    black: float = 0.0


NETWORKS = {
    "person": Network("pose_detection", {"Identity": "boxes", "Identity_1": "scores"}, black=-1.0),
    "body": Network("pose_landmark_full", {"Identity": "points", "Identity_1": "score", "Identity_4": "world"}),
    "hand": Network("hand_landmark_full", {"Identity": "points", "Identity_1": "score", "Identity_2": "handedness"}),
    "hand_crop": Network("hand_recrop", {"output_crop": "points"}),
    "face": Network("face_landmark", {"conv2d_21": "points", "conv2d_31": "score"}),
}


def densified(path: Path) -> object:
    """The model with each DENSIFY operator, which tf2onnx lacks, replaced by its result."""
    model = flatbuffer_utils.read_model(str(path))
    graph = model.subgraphs[0]
    sparse = [
        op
        for op in graph.operators
        if model.operatorCodes[op.opcodeIndex].builtinCode == schema.BuiltinOperator.DENSIFY
    ]
    interpreter = tf.lite.Interpreter(str(path), experimental_preserve_all_tensors=True)
    interpreter.allocate_tensors()
    interpreter.invoke()
    for op in sparse:
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(interpreter.get_tensor(op.outputs[0]).tobytes(), np.uint8)
        graph.tensors[op.outputs[0]].buffer = len(model.buffers)
        model.buffers.append(buffer)
        source = graph.tensors[op.inputs[0]]
        source.sparsity, source.buffer = None, 0
        graph.operators.remove(op)
    return model


def convert(network: Network) -> onnx.ModelProto:
    """A graph from `image`, bytes as [1, side, side, RGB], to the renamed outputs."""
    source = next(Path(mediapipe.__file__).parent.glob(f"modules/*/{network.tflite}.tflite"))
    with tempfile.NamedTemporaryFile(suffix=".tflite") as dense:
        flatbuffer_utils.write_model(densified(source), dense.name)
        whole, _ = tf2onnx.convert.from_tflite(dense.name, opset=17)
    pixels = whole.graph.input[0]
    inferred = onnx.shape_inference.infer_shapes(whole)
    model = onnx.utils.Extractor(inferred).extract_model([pixels.name], list(network.outputs))
    graph = model.graph

    shape = [dim.dim_value for dim in pixels.type.tensor_type.shape.dim]
    graph.input[0].CopyFrom(helper.make_tensor_value_info("image", onnx.TensorProto.UINT8, shape))
    step = (1 - network.black) / 255
    graph.initializer.append(numpy_helper.from_array(np.array(step, np.float32), "step"))
    graph.initializer.append(numpy_helper.from_array(np.array(round(-network.black / step), np.uint8), "zero"))
    graph.node.insert(0, helper.make_node("DequantizeLinear", ["image", "step", "zero"], [pixels.name]))
    for output in graph.output:
        graph.node.append(helper.make_node("Identity", [output.name], [network.outputs[output.name]]))
        output.name = network.outputs[output.name]
    del graph.value_info[:]
    return model


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, network in NETWORKS.items():
        onnx.save(convert(network), folder / f"{name}.onnx")

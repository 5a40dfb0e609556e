"""Scales each channel of each activation to fill the same range, before int8 gives them all one step size.

The convolutions on either side take up the scale, so the network computes the same (Nagel and others, 2019).
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import onnx
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from polysign_models.landmarks.rewrite import Graph, attribute

# Operators through which a channel's scale passes unchanged. ReLU6 is one while nothing reaches its ceiling.
TRANSPARENT = ("Clip", "Add", "MaxPool", "GlobalAveragePool", "Squeeze")
CEILING = 6
# Room for pictures that the calibration set lacks, and a limit for channels that it never wakes.
HEADROOM, MOST_GAIN = 1.2, 16


def activations(
    model: onnx.ModelProto, names: list[str], images: list[NDArray[np.uint8]]
) -> Iterator[list[NDArray[np.float32]]]:
    """The named tensors, for one image after another."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in dict.fromkeys(names))
    session = InferenceSession(probe.SerializeToString())
    return (session.run(names, {"image": image}) for image in images)


def channel_peaks(
    model: onnx.ModelProto, names: list[str], images: list[NDArray[np.uint8]]
) -> list[NDArray[np.float32]]:
    peaks = [[np.abs(values).max((0, 2, 3)) for values in tensors] for tensors in activations(model, names, images)]
    return [np.max(tensor, 0) for tensor in zip(*peaks, strict=True)]


def equalised(model: onnx.ModelProto, images: list[NDArray[np.uint8]]) -> onnx.ModelProto:
    graph = Graph(model)
    # Tensors that must share their scales, each named for the first of them.
    family = {node.output[0]: node.output[0] for node in graph.of_type("Conv")}
    for node in graph.nodes:
        if node.op_type in TRANSPARENT:
            joined = [family[name] for name in node.input if name in family]
            family = {name: joined[0] if head in joined else head for name, head in family.items()}
            family[node.output[0]] = joined[0]
    members = defaultdict(list)
    for node in graph.nodes:
        if node.output[0] in family:
            members[family[node.output[0]]].append(node)

    kept = [node for nodes in members.values() for node in nodes if node.op_type != "Squeeze"]
    names = [node.output[0] for node in kept if graph.readers(node)[0].op_type != "Clip"]
    peaks = dict(zip(names, channel_peaks(model, names, images), strict=True))
    for nodes in members.values():
        readers = [reader for node in nodes for reader in graph.readers(node) if reader.op_type not in TRANSPARENT]
        if any(reader.op_type not in ("Conv", "Gemm") for reader in readers):
            continue
        peak = np.max([peaks[node.output[0]] for node in nodes if node.output[0] in peaks], 0)
        full = CEILING if any(node.op_type == "Clip" for node in nodes) else peak.max()
        gain = (full / (HEADROOM * peak + 1e-9)).clip(1, MOST_GAIN)
        for writer in (node for node in nodes if node.op_type == "Conv"):
            for index in range(1, len(writer.input)):
                graph.scale(writer, index, 0, gain)
        for reader in readers:
            is_dense = reader.op_type == "Conv" and attribute(reader, "group").i == 1
            is_transposed = any(found.name == "transB" and found.i for found in reader.attribute)
            graph.scale(reader, 1, int(is_dense or is_transposed), 1 / gain)
    return graph.finished()

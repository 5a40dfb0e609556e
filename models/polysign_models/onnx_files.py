"""Writes ONNX files small."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Smaller tensors save nothing, and include constants that need their precision.
LEAST_SIZE = 1024


def save_compact(model: onnx.ModelProto, path: Path) -> None:
    """Stores large weights in 16 bits. The runtime widens them as it loads, so arithmetic stays in 32."""
    graph = model.graph
    widening = []
    for tensor in graph.initializer:
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.dtype == np.float32 and weights.size >= LEAST_SIZE:
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), f"{name}.stored"))
            widening.append(helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    for node in reversed(widening):
        graph.node.insert(0, node)
    shorten_names(graph)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)


def shorten_names(graph: onnx.GraphProto) -> None:
    """Exporters leave long names, stack traces and file paths in a graph."""
    names = {value.name: value.name for value in [*graph.input, *graph.output]} | {"": ""}

    def short(name: str) -> str:
        return names.setdefault(name, f"t{len(names)}")

    for tensor in graph.initializer:
        tensor.name = short(tensor.name)
    for index, node in enumerate(graph.node):
        node.name, node.doc_string = f"n{index}", ""
        node.input[:], node.output[:] = map(short, list(node.input)), map(short, list(node.output))
    for holder in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        holder.ClearField("metadata_props")
    graph.ClearField("value_info")
    graph.ClearField("doc_string")

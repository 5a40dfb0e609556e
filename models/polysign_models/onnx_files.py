"""Writes ONNX files, small."""

import json
import logging
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

# Smaller tensors save nothing, and include constants that need their precision.
LEAST_SIZE = 1024


class Given(NamedTuple):
    """One input of a network: an example, and the names of those leading axes whose length may vary."""

    name: str
    example: Tensor
    axes: tuple[str, ...] = ()


def write_onnx(
    module: nn.Module,
    inputs: list[Given],
    outputs: list[str],
    path: Path,
    properties: dict[str, object] | None = None,
    bytewise: bool = False,
) -> None:
    """The module takes its inputs as one list."""
    lengths = {axis: torch.export.Dim(axis) for given in inputs for axis in given.axes}
    # The exporter remarks on its own workings, which whoever trains a pack can do nothing about.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            ([given.example for given in inputs],),
            input_names=[given.name for given in inputs],
            output_names=outputs,
            dynamic_shapes=[[{index: lengths[axis] for index, axis in enumerate(given.axes)} for given in inputs]],
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for key, value in (properties or {}).items():
        model.metadata_props.add(key=key, value=json.dumps(value))
    save_compact(model, path, bytewise)


def save_compact(model: onnx.ModelProto, path: Path, bytewise: bool = False) -> None:
    """Stores large weights in 16 bits, or matrices in 8. The runtime widens them as it loads, and computes in 32."""
    graph = model.graph
    widening = []
    for tensor in list(graph.initializer):
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.dtype != np.float32 or weights.size < LEAST_SIZE:
            continue
        stored, wide, steps = (f"{name}.{part}" for part in ("stored", "wide", "steps"))
        if bytewise and weights.ndim == 2 and min(weights.shape) >= 64:
            step = np.abs(weights).max(int(weights.shape[0] > weights.shape[1]), keepdims=True).clip(min=1e-8) / 127
            tensor.CopyFrom(numpy_helper.from_array((weights / step).round().astype(np.int8), stored))
            graph.initializer.append(numpy_helper.from_array(step, steps))
            widening.append(helper.make_node("Cast", [stored], [wide], to=onnx.TensorProto.FLOAT))
            widening.append(helper.make_node("Mul", [wide, steps], [name]))
        else:
            tensor.CopyFrom(numpy_helper.from_array(weights.astype(np.float16), stored))
            widening.append(helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))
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

"""Writes ONNX files, small, and reads their weights back."""

import copy
import json
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from polysign_models.paths import WORK, content_hash

# Smaller tensors save nothing, and include constants that need their precision.
LEAST_SIZE = 1024
# Weights are numbered from here to find them in a graph: above any constant, and exact in 32 bits up to 2**24.
FIRST_NUMBER = 2**20


class Given(NamedTuple):
    """One input of a network: an example, and the names of those leading axes whose length may vary."""

    name: str
    example: Tensor
    axes: tuple[str, ...] = ()


def exported(module: nn.Module, inputs: list[Given], outputs: list[str]) -> onnx.ModelProto:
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
    return program.model_proto


def write_onnx(
    module: nn.Module,
    inputs: list[Given],
    outputs: list[str],
    path: Path,
    properties: dict[str, object] | None = None,
    bytewise: bool = False,
) -> None:
    model = exported(module, inputs, outputs)
    for key, value in (properties or {}).items():
        model.metadata_props.add(key=key, value=json.dumps(value))
    save_compact(model, path, bytewise)


def read_onnx(module: nn.Module, inputs: list[Given], outputs: list[str], path: Path) -> set[str]:
    """Undoes `write_onnx`: gives the module the file's weights, and returns the names of those that it held.

    The exporter renames, transposes and slices weights. So a copy of the module whose weights are their own
    serial numbers is exported, and that graph says which weight stands in each place of the file's.
    """
    numbered = copy.deepcopy(module)
    weights, copies = (
        {name: part.data for name, part in [*own.named_parameters(), *own.named_buffers()] if part.is_floating_point()}
        for own in (module, numbered)
    )
    sizes = [part.numel() for part in weights.values()]
    for part, numbers in zip(copies.values(), (FIRST_NUMBER + torch.arange(sum(sizes))).split(sizes), strict=True):
        part.copy_(numbers.reshape(part.shape))

    places, stored = weights_of(exported(numbered, inputs, outputs).graph), weights_of(onnx.load(path).graph)
    if [place.shape for place in places] != [tensor.shape for tensor in stored]:
        raise ValueError(f"{path} was not written from a {type(module).__name__} like this one")
    found = np.full(sum(sizes), np.nan, np.float32)
    for place, tensor in zip(places, stored, strict=True):
        if place.dtype == np.float32 and place.size and place.min() >= FIRST_NUMBER:
            found[place.astype(np.int64) - FIRST_NUMBER] = tensor

    held = set()
    for (name, part), values in zip(weights.items(), torch.from_numpy(found).split(sizes), strict=True):
        if not values.isnan().any():
            part.copy_(values.reshape(part.shape))
            held.add(name)
    return held


def load_shipped(model: nn.Module, files: list[Path], read: Callable[[], object]) -> None:
    """Calls `read`, which fills `model` from `files`, unless that was done before for files of this content."""
    cache = WORK / "shipped" / f"{type(model).__name__}.{content_hash(*files)[:16]}.safetensors"
    if not cache.exists():
        read()
        cache.parent.mkdir(parents=True, exist_ok=True)
        save_model(model, str(cache))
    load_model(model, cache)


def weights_of(graph: onnx.GraphProto) -> list[NDArray[Any]]:
    """The initialisers in the order of their first use, with those that `save_compact` narrowed widened again."""
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    used = []
    for node in graph.node:
        first = tensors.get(node.input[0]) if node.input else None
        if first is not None and node.op_type == "Cast" and first.dtype in (np.float16, np.int8):
            tensors[node.output[0]] = first
        elif first is not None and node.op_type == "Mul" and first.dtype == np.int8:
            tensors[node.output[0]] = first * tensors[node.input[1]]
        else:
            used += [name for name in node.input if name in tensors]
    return [tensors[name] for name in dict.fromkeys(used)]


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

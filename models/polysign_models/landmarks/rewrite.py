"""Rewrites that keep a network's outputs, but keep ONNX Runtime on its fast convolution kernels.

Those kernels hold channels in blocks of 16. Any other operator, or any other count of channels, makes the
runtime copy the whole tensor out of that layout and back.
"""

import itertools

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

BLOCK = 16


class Graph:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        self.nodes = list(model.graph.node)
        self.weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
        values = onnx.shape_inference.infer_shapes(model).graph.value_info
        self.shapes = {value.name: [dim.dim_value for dim in value.type.tensor_type.shape.dim] for value in values}

    def of_type(self, op_type: str) -> list[NodeProto]:
        return [node for node in self.nodes if node.op_type == op_type]

    def readers(self, node: NodeProto) -> list[NodeProto]:
        return [other for other in self.nodes if node.output[0] in other.input]

    def writer(self, node: NodeProto) -> NodeProto:
        return next(other for other in self.nodes if node.input[0] in other.output)

    def replace(self, node: NodeProto, *nodes: NodeProto) -> None:
        index = self.nodes.index(node)
        self.nodes[index : index + 1] = nodes

    def constant(self, values: NDArray[np.generic]) -> str:
        name = next(name for index in itertools.count() if (name := f"constant{index}") not in self.weights)
        self.weights[name] = values.astype(np.float32)
        return name

    def widen(self, node: NodeProto, index: int, axis: int, by: int) -> None:
        """Pads one of a node's weights with zeros."""
        values = self.weights[node.input[index]]
        node.input[index] = self.constant(np.pad(values, [(0, by * (at == axis)) for at in range(values.ndim)]))

    def scale(self, node: NodeProto, index: int, axis: int, factors: NDArray[np.float32]) -> None:
        values = np.moveaxis(self.weights[node.input[index]], axis, -1)
        node.input[index] = self.constant(np.moveaxis(values * factors, -1, axis))

    def finished(self) -> onnx.ModelProto:
        used = {name for node in self.nodes for name in node.input}
        kept = [numpy_helper.from_array(values, name) for name, values in self.weights.items() if name in used]
        for index, node in enumerate(self.nodes):
            node.name = f"node{index}"
        graph = helper.make_graph(self.nodes, "network", self.model.graph.input, self.model.graph.output, kept)
        return helper.make_model(graph, opset_imports=self.model.opset_import, ir_version=self.model.ir_version)


def attribute(node: NodeProto, name: str) -> onnx.AttributeProto:
    if not any(found.name == name for found in node.attribute):
        node.attribute.append(helper.make_attribute(name, {"group": 1, "pads": [0] * 4}[name]))
    return next(found for found in node.attribute if found.name == name)


def fold_pads(graph: Graph) -> None:
    """Padding around a picture moves into the convolution after it; padding of channels becomes one."""
    for pad in graph.of_type("Pad"):
        before, after = graph.weights[pad.input[1]].reshape(2, 4).tolist()
        if after[1] and not any(before + after[2:]):
            channels = graph.shapes[pad.input[0]][1]
            copy = graph.constant(np.eye(channels + after[1], channels)[..., None, None])
            graph.replace(pad, helper.make_node("Conv", [pad.input[0], copy], pad.output))
            continue
        readers, source = graph.readers(pad), pad.input[0]
        if [reader.op_type for reader in readers] == ["Transpose"] and not after[3]:
            readers[0].input[0] = source
            source, readers = readers[0].output[0], graph.readers(readers[0])
            before, after = [0, 0, *before[1:3]], [0, 0, *after[1:3]]
        elif any(reader.op_type != "Conv" for reader in readers):
            continue
        for reader in readers:
            pads = attribute(reader, "pads")
            pads.ints[:] = np.add(pads.ints, before[2:] + after[2:]).tolist()
            reader.input[0] = source
        graph.replace(pad)


def unfold_prelus(graph: Graph) -> None:
    """PReLU(x) = a x + (1 - a) ReLU(x), and a scale for each channel is a depthwise convolution."""
    for node in graph.of_type("PRelu"):
        slopes, (result,) = graph.weights[node.input[1]].reshape(-1, 1, 1, 1), node.output
        if len(slopes) % BLOCK == 0:
            positive, low, high = (f"{result}.{part}" for part in ("positive", "low", "high"))
            graph.replace(
                node,
                helper.make_node("Relu", node.input[:1], [positive]),
                helper.make_node("Conv", [node.input[0], graph.constant(slopes)], [low], group=len(slopes)),
                helper.make_node("Conv", [positive, graph.constant(1 - slopes)], [high], group=len(slopes)),
                helper.make_node("Add", [low, high], [result]),
            )


def align_depthwise(graph: Graph) -> None:
    """Adds channels of zeros to each depthwise convolution that stands alone between two ordinary ones."""
    for node in graph.of_type("Conv"):
        group = attribute(node, "group")
        if group.i == 1 or group.i % BLOCK == 0:
            continue
        chain = [graph.writer(node), node, graph.readers(node)[0]]
        if chain[0].op_type == "Clip":
            chain.insert(0, graph.writer(chain[0]))
        if chain[-1].op_type == "Clip":
            chain.append(graph.readers(chain[-1])[0])
        ends_are_plain = all(end.op_type == "Conv" and attribute(end, "group").i == 1 for end in (chain[0], chain[-1]))
        if ends_are_plain and all(len(graph.readers(link)) == 1 for link in chain[:-1]):
            extra = -group.i % BLOCK
            group.i += extra
            for writer in (chain[0], node):
                for index in range(1, len(writer.input)):
                    graph.widen(writer, index, 0, extra)
            graph.widen(chain[-1], 1, 1, extra)


def add_fourth_byte(graph: Graph) -> None:
    """The app's crops have four bytes a pixel, which the int8 kernels need; the fourth is ignored."""
    graph.model.graph.input[0].type.tensor_type.shape.dim[3].dim_value = 4
    graph.widen(graph.of_type("Conv")[0], 1, 1, 1)


def rewritten(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = Graph(model)
    for rewrite in (fold_pads, unfold_prelus, align_depthwise, add_fourth_byte):
        rewrite(graph)
    return graph.finished()

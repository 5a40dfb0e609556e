"""Rounds the weights of an int8 network so that each one's error is made up for by the weights after it.

AVX2 adds pairs of products in 16 bits, which is safe only while weights have seven. Plain rounding to seven bits
moves the joints; this wins that back (Frantar and others, GPTQ, 2022).
"""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import numpy_helper

from polysign_models.landmarks.equalise import activations
from polysign_models.landmarks.rewrite import Graph

LARGEST = 64
# Added to the inputs' mean square, so that the rounding does not fit the calibration pictures too closely.
DAMPING = 0.01


def compensated(weights: NDArray[np.float64], products: NDArray[np.float64]) -> NDArray[np.int8]:
    """`weights` is [outputs, inputs], in steps. `products` is [inputs, inputs], the mean product of each two."""
    damped = products + DAMPING * products.diagonal().mean() * np.eye(len(products))
    spread = np.linalg.cholesky(np.linalg.inv(damped)).T
    remaining = weights.T.copy()
    for index, row in enumerate(remaining):
        rounded = row.round().clip(-LARGEST, LARGEST)
        remaining[index:] -= np.outer(spread[index, index:] / spread[index, index], row - rounded)
    return remaining.T.round().astype(np.int8)


def round_again(quantised: onnx.ModelProto, original: onnx.ModelProto, images: list[NDArray[np.uint8]]) -> None:
    """Replaces the weights of the 1x1 convolutions, which ONNX Runtime's quantiser rounded to the nearest step."""
    graph, stored = Graph(original), {tensor.name: tensor for tensor in quantised.graph.initializer}
    layers = [node for node in graph.of_type("Conv") if graph.weights[node.input[1]].shape[2:] == (1, 1)]
    products: list[NDArray[np.float64]] = [np.zeros(1)] * len(layers)
    for inputs in activations(original, [layer.input[0] for layer in layers], images):
        pixels = [values.reshape(values.shape[1], -1) for values in inputs]
        products = [total + own @ own.T for total, own in zip(products, pixels, strict=True)]
    for layer, own in zip(layers, products, strict=True):
        name = layer.input[1]
        steps = graph.weights[name][..., 0, 0] / numpy_helper.to_array(stored[f"{name}_scale"])[:, None]
        target = stored[f"{name}_quantized"]
        target.CopyFrom(numpy_helper.from_array(compensated(steps.astype(float), own)[..., None, None], target.name))

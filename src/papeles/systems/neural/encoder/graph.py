"""The encoder's layers as an ONNX graph, in floats or with 8-bit products.

Plain 8-bit products spoil a BERT, since a few channels are far larger than the rest. So each product's input is first
centred, and each channel's size is shared out between the input and the weights (SmoothQuant: Xiao et al. 2023). Each
piece is then scaled by its own range, which also keeps a result from depending on the rest of the batch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from papeles.progress import track_progress
from papeles.systems.neural.encoder.pretrained import Pretrained

type Moments = Mapping[str, np.ndarray]  # for each product's input, its channels' means and standard deviations
MAX_WEIGHT = 63  # seven bits, since processors without VNNI overflow on eight
_MICROSOFT = "com.microsoft"


class GraphBuilder:
    """With `moments`, products are 8-bit."""

    def __init__(self, pretrained: Pretrained, moments: Moments | None = None) -> None:
        self.pretrained, self.config, self.moments = pretrained, pretrained.config, moments
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.product_inputs: dict[str, str] = {}
        states = self.add_layer_norm("embedded", "embeddings")
        layers = []
        for layer in track_progress(range(pretrained.layer_count), "Preparing the encoder"):
            layers.append(states)
            states = self.add_layer(states, layer)
        self.output = self.add_node("Mean", *layers[pretrained.first_averaged_layer :], states)

    def add_node(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self.add_constant(item) for item in inputs]
        self.nodes.append(helper.make_node(kind, names, [name := f"{kind}{len(self.nodes)}"], **attributes))
        return name

    def add_constant(self, values: np.ndarray | np.generic) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(values), name := f"constant{len(self.constants)}"))
        return name

    def add_layer_norm(self, states: str, prefix: str) -> str:
        scale, bias = (self.pretrained[f"{prefix}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.add_node("LayerNormalization", states, scale, bias, epsilon=self.config.layer_norm_eps)

    def add_layer(self, states: str, layer: int) -> str:
        prefix = f"encoder.layer.{layer}"
        projections = self.add_products(
            states, layer, *(f"attention.self.{part}" for part in ("query", "key", "value"))
        )
        attended = self.add_node(
            "MultiHeadAttention", *projections, num_heads=self.config.num_attention_heads, domain=_MICROSOFT
        )
        [mixed] = self.add_products(attended, layer, "attention.output.dense")
        states = self.add_layer_norm(self.add_node("Add", mixed, states), f"{prefix}.attention.output")
        [widened] = self.add_products(states, layer, "intermediate.dense")
        [narrowed] = self.add_products(self.add_node("Gelu", widened, domain=_MICROSOFT), layer, "output.dense")
        return self.add_layer_norm(self.add_node("Add", narrowed, states), f"{prefix}.output")

    def add_products(self, states: str, layer: int, *names: str) -> list[str]:
        """Apply linear layers to one input."""
        site = f"{layer}.{names[0]}"
        self.product_inputs[site] = states
        linears = [self.pretrained.get_linear(layer, name) for name in names]
        if self.moments is None:
            return [self.add_node("Add", self.add_node("MatMul", states, weight), bias) for weight, bias in linears]
        mean, spread = self.moments[site].astype(np.float32)
        weight_sizes = np.sqrt(np.mean([np.square(weight).mean(1) for weight, _ in linears], 0))
        smoothing = np.sqrt((spread + 0.1 * spread.mean()) / (weight_sizes + 1e-6))
        smooth = self.add_node("Mul", self.add_node("Sub", states, mean), 1 / smoothing)
        largest = self.add_node("ReduceMax", self.add_node("Abs", smooth), axes=[-1])
        step = self.add_node("Add", self.add_node("Mul", largest, np.float32(1 / 127)), np.float32(1e-12))
        one, middle = np.float32(1), np.uint8(128)
        rounded = self.add_node(
            "QuantizeLinear", self.add_node("Mul", smooth, self.add_node("Reciprocal", step)), one, middle
        )
        results = []
        for weight, bias in linears:
            scaled = weight * smoothing[:, None]
            steps = np.maximum(np.abs(scaled).max(0), 1e-12) / MAX_WEIGHT
            integers = np.round(scaled / steps).astype(np.int8)
            product = self.add_node("MatMulIntegerToFloat", rounded, integers, one, steps, middle, domain=_MICROSOFT)
            results.append(self.add_node("Add", self.add_node("Mul", product, step), bias + mean @ weight))
        return results

    def serialize(self, *outputs: str) -> bytes:
        inputs = [helper.make_tensor_value_info("embedded", TensorProto.FLOAT, ["sentences", "pieces", "width"])]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs or [self.output]]
        graph = helper.make_graph(self.nodes, "encoder", inputs, results, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()

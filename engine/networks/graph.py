"""Writing a transformer as an ONNX graph with int8 weights. Values are 1 x token x width."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

Value = str  # the name of an input, a constant or a node's output

_FUSED = "com.microsoft"  # the domain of onnxruntime's own operators
_OPSETS, _IR_VERSION = {"": 20, _FUSED: 1}, 10
_LARGEST_WEIGHT = 63  # without VNNI, processors add two products in 16 bits, which a full byte would overflow
_LEAST_SCALE = np.float32(0.5)  # GELU goes down to -0.17, so no token is all but zero


class Affine(NamedTuple):
    weight: np.ndarray  # output x input; or a normalisation's gain
    bias: np.ndarray

    @classmethod
    def stacked(cls, parts: Sequence[Affine]) -> Affine:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def scaled(self, by: np.ndarray) -> Affine:
        return Affine(self.weight * by[:, None], self.bias * by)


class Block(NamedTuple):
    """The weights of one layer."""

    attention_norm: Affine
    query_key_value: Affine
    attention_output: Affine
    mlp_norm: Affine
    expansion: Affine
    contraction: Affine


class Graph:
    def __init__(self, heads: int, epsilon: float, tanh_gelu: bool, by_token: bool = False) -> None:
        """With `by_token`, every layer rounds each token on a scale of its own, which is slower and more exact."""
        self.heads, self._epsilon, self._by_token = heads, epsilon, by_token
        self._gelu = f"{_FUSED}.FastGelu" if tanh_gelu else "Gelu"
        self._model = helper.make_model(
            helper.make_graph([], "network", [], []),
            opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
            ir_version=_IR_VERSION,
        )
        self._graph = self._model.graph

    def input(self, name: str, kind: type, shape: Sequence[int]) -> Value:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def save(self, output: Value, file: Path) -> None:
        self._graph.output.append(helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None))
        file.write_bytes(self._model.SerializeToString())

    def op(self, name: str, *inputs: Any, **attributes: Any) -> Value:
        """Add a node. Inputs that are not values become constants."""
        return self._node(name, 1, inputs, attributes)[0]

    def norm(self, x: Value, norm: Affine) -> Value:
        return self.op("LayerNormalization", x, *norm, epsilon=self._epsilon)

    def gelu(self, x: Value) -> Value:
        return self.op(self._gelu, x)

    def exact_linear(self, x: Value, layer: Affine) -> Value:
        return self.op("Add", self.op("MatMul", x, layer.weight.T), layer.bias)

    def block(self, x: Value, block: Block, only: int | None = None) -> Value:
        """Add a layer. A last one need work out `only` the token that is read."""
        joined = self._linear(self.norm(x, block.attention_norm), block.query_key_value, self._by_token)
        query, key, value = self._node("Split", 3, [joined], {"axis": 2, "num_outputs": 3})
        if only is not None:
            x, query = (self.op("Gather", each, [only], axis=1) for each in (x, query))
        attended = self.op(f"{_FUSED}.MultiHeadAttention", query, key, value, num_heads=self.heads)
        x = self.op("Add", x, self._linear(attended, block.attention_output, self._by_token))
        hidden = self.gelu(self._linear(self.norm(x, block.mlp_norm), block.expansion, self._by_token))
        # A few tokens grow enormous here. On a shared scale, they would round all the others away.
        return self.op("Add", x, self._linear(hidden, block.contraction, by_token=True))

    def _linear(self, x: Value, layer: Affine, by_token: bool) -> Value:
        levels, scales = quantised(layer.weight, _LARGEST_WEIGHT)
        multiply, no_zero_point = f"{_FUSED}.DynamicQuantizeMatMul", ""
        if not by_token:
            return self.op(multiply, x, levels.T, scales, no_zero_point, layer.bias)
        peaks = self.op("Max", self.op("ReduceMax", x, [-1]), _LEAST_SCALE)
        product = self.op(multiply, self.op("Div", x, peaks), levels.T, scales)
        return self.op("Add", self.op("Mul", product, peaks), layer.bias)

    def _node(self, name: str, outputs: int, inputs: Sequence[Any], attributes: dict[str, Any]) -> list[Value]:
        domain, _, operator = name.rpartition(".")
        given = [each if isinstance(each, Value) else self._constant(np.asarray(each)) for each in inputs]
        made = [f"{operator} {len(self._graph.node)}.{at}" for at in range(outputs)]
        self._graph.node.append(helper.make_node(operator, given, made, domain=domain, **attributes))
        return made

    def _constant(self, table: np.ndarray) -> Value:
        name = f"constant {len(self._graph.initializer)}"
        narrowed = table.astype(np.float32) if table.dtype == np.float64 else table
        self._graph.initializer.append(numpy_helper.from_array(narrowed, name))
        return name


def quantised(rows: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Round each row to int8 on a scale of its own. Give the levels and the scales."""
    scales = np.abs(rows).max(axis=1) / largest + np.float32(1e-12)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales

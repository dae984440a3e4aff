"""A network as its publisher saved it: a configuration and named weights."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from inlier.engine.networks.catalogue import CONFIG, WEIGHTS
from inlier.engine.networks.graph import Affine, Graph, Value


class Checkpoint:
    def __init__(self, folder: Path, on_read: Callable[[int], None]) -> None:
        """`on_read` is given the number of bytes that have been read so far."""
        self.folder = folder
        self.config: dict[str, Any] = json.loads((folder / CONFIG).read_bytes())
        self._on_read, self._read = on_read, 0

    def tensor(self, name: str) -> np.ndarray:
        with safe_open(self.folder / WEIGHTS, "numpy") as weights:  # each time, or what was read would stay in memory
            tensor = weights.get_tensor(name)
        self._read += tensor.nbytes
        self._on_read(self._read)
        return tensor.astype(np.float32, copy=False)

    def affine(self, name: str) -> Affine:
        return Affine(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))


def embed_patches(graph: Graph, convolution: Affine, count: int, mean: np.ndarray, deviation: np.ndarray) -> Value:
    """Begin a picture's graph, whose input is a row of RGB levels for each patch. The levels' scaling is folded in."""
    weight = np.moveaxis(convolution.weight, 1, -1) / deviation
    bias = convolution.bias - (weight * mean).sum(axis=(1, 2, 3))
    weight = weight.reshape(len(weight), -1) / 255
    return graph.exact_linear(graph.input("patches", np.float32, (1, count, weight.shape[1])), Affine(weight, bias))

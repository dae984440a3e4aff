"""DINOv2 (Oquab et al., 2023), whose tokens say what a picture looks like."""

import math
from pathlib import Path

import cv2
import numpy as np

from inlier.engine.networks.catalogue import PICTURE_GRAPH
from inlier.engine.networks.checkpoint import Checkpoint, embed_patches
from inlier.engine.networks.graph import Affine, Block, Graph, Value
from inlier.engine.networks.runtime import Manifest

MODEL_TYPE = "dinov2"
_GRIDS = [(14, 10), (10, 14)]  # patches across and down; about a photo's shape, at half the cost of the usual 16 x 16
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])  # ImageNet's
_POOLING_POWER = 3  # so that a small thing is not averaged away
_PATCHES_WEIGHT = 0.7  # against the class token, which alone knows a breed but is less sure of a kind


def convert(checkpoint: Checkpoint, target: Path) -> Manifest:
    config = checkpoint.config
    graph = Graph(config["num_attention_heads"], config["layer_norm_eps"], tanh_gelu=False)
    convolution = checkpoint.affine("embeddings.patch_embeddings.projection")
    positions = checkpoint.tensor("embeddings.position_embeddings")[0]
    by_grid = np.array([_interpolated(positions[1:], grid) for grid in _GRIDS])
    x = embed_patches(graph, convolution, by_grid.shape[1], _MEAN, _DEVIATION)
    x = graph.op("Add", x, graph.op("Gather", by_grid, graph.input("grid", np.int64, [1])))
    x = graph.op("Concat", checkpoint.tensor("embeddings.cls_token") + positions[0], x, axis=1)
    for layer in range(config["num_hidden_layers"]):
        x = graph.block(x, _block(checkpoint, f"encoder.layer.{layer}"))
    tokens = graph.norm(x, checkpoint.affine("layernorm"))
    graph.save(_pooled(graph, tokens, by_grid.shape[1]), target / PICTURE_GRAPH)
    return Manifest(patch=convolution.weight.shape[-1], grids=_GRIDS)


def _pooled(graph: Graph, tokens: Value, patch_count: int) -> Value:
    """Add the patches' generalised mean (Radenović et al., 2018) to the class token."""
    whole, patches = (graph.op("Gather", tokens, places, axis=1) for places in ([0], 1 + np.arange(patch_count)))
    powers = graph.op("Pow", graph.op("Relu", patches), float(_POOLING_POWER))
    parts = graph.op("Pow", graph.op("ReduceMean", powers, [1]), 1 / _POOLING_POWER)
    parts = graph.op("Sub", parts, graph.op("ReduceMean", parts, [2]))  # or all pictures would share its level
    whole, parts = (graph.op("LpNormalization", vector) for vector in (whole, parts))
    return graph.op("Add", whole, graph.op("Mul", parts, _PATCHES_WEIGHT))


def _interpolated(positions: np.ndarray, grid: tuple[int, int]) -> np.ndarray:
    side = math.isqrt(len(positions))
    planes = positions.T.reshape(-1, side, side)
    return np.column_stack([cv2.resize(plane, grid, interpolation=cv2.INTER_CUBIC).ravel() for plane in planes])


def _block(checkpoint: Checkpoint, layer: str) -> Block:
    def affine(name: str) -> Affine:
        return checkpoint.affine(f"{layer}.{name}")

    return Block(
        affine("norm1"),
        Affine.stacked([affine(f"attention.attention.{name}") for name in ("query", "key", "value")]),
        affine("attention.output.dense").scaled(checkpoint.tensor(f"{layer}.layer_scale1.lambda1")),
        affine("norm2"),
        affine("mlp.fc1"),
        affine("mlp.fc2").scaled(checkpoint.tensor(f"{layer}.layer_scale2.lambda1")),
    )

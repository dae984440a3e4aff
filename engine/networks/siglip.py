"""SigLIP (Zhai et al., 2023), which gives a picture and the words that fit it nearby vectors."""

import math
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from inlier.engine.networks.catalogue import PICTURE_GRAPH, PIECES, TEXT_GRAPH
from inlier.engine.networks.checkpoint import Checkpoint, embed_patches
from inlier.engine.networks.graph import Affine, Block, Graph, Value, quantised
from inlier.engine.networks.runtime import Manifest

MODEL_TYPE = "siglip"
_DEFAULTS = {"num_attention_heads": 12, "num_hidden_layers": 12, "layer_norm_eps": 1e-6}  # left out of a configuration
_MEAN = _DEVIATION = np.full(3, 0.5)


def convert(checkpoint: Checkpoint, target: Path) -> Manifest:
    patch, side = _convert_pictures(checkpoint, _DEFAULTS | checkpoint.config["vision_config"], target / PICTURE_GRAPH)
    tokens = _convert_text(checkpoint, _DEFAULTS | checkpoint.config["text_config"], target / TEXT_GRAPH)
    shutil.copyfile(checkpoint.folder / PIECES, target / PIECES)
    scale, bias = math.exp(checkpoint.tensor("logit_scale").item()), checkpoint.tensor("logit_bias").item()
    return Manifest(patch, [(side, side)], tokens, scale, bias)


def _convert_pictures(checkpoint: Checkpoint, config: dict[str, Any], file: Path) -> tuple[int, int]:
    """Return the side of a patch in pixels, and that of a picture in patches."""
    graph = Graph(config["num_attention_heads"], config["layer_norm_eps"], tanh_gelu=True)
    convolution = checkpoint.affine("vision_model.embeddings.patch_embedding")
    positions = checkpoint.tensor("vision_model.embeddings.position_embedding.weight")
    x = embed_patches(graph, convolution, len(positions), _MEAN, _DEVIATION)
    x = graph.op("Add", x, graph.op("Gather", positions[None], graph.input("grid", np.int64, [1])))
    for layer in range(config["num_hidden_layers"]):
        x = graph.block(x, _block(checkpoint, f"vision_model.encoder.layers.{layer}"))
    x = _pooled(graph, graph.norm(x, checkpoint.affine("vision_model.post_layernorm")), checkpoint)
    norm, expansion, contraction = (
        checkpoint.affine(f"vision_model.head.{name}") for name in ("layernorm", "mlp.fc1", "mlp.fc2")
    )
    hidden = graph.gelu(graph.exact_linear(graph.norm(x, norm), expansion))
    graph.save(graph.op("Add", x, graph.exact_linear(hidden, contraction)), file)
    return convolution.weight.shape[-1], math.isqrt(len(positions))


def _pooled(graph: Graph, x: Value, checkpoint: Checkpoint) -> Value:
    """Attend from one fixed probe. So its query folds into the keys' weights, and values are made after averaging."""
    weights, biases = (
        np.split(checkpoint.tensor(f"vision_model.head.attention.in_proj_{name}"), 3) for name in ("weight", "bias")
    )
    query = (weights[0] @ checkpoint.tensor("vision_model.head.probe")[0, 0] + biases[0]).reshape(graph.heads, -1)
    keys, values = (weight.reshape(*query.shape, -1) for weight in weights[1:])  # head x its width x input
    scores = graph.op("MatMul", x, np.einsum("hw,hwi->ih", query, keys) / math.sqrt(query.shape[1]))
    attention = graph.op("Transpose", graph.op("Softmax", scores, axis=1), perm=[2, 0, 1])
    by_head = graph.op("MatMul", graph.op("MatMul", attention, x), values.swapaxes(1, 2))
    attended = graph.op("Add", graph.op("Reshape", by_head, [1, 1, -1]), biases[2])
    return graph.exact_linear(attended, checkpoint.affine("vision_model.head.attention.out_proj"))


def _convert_text(checkpoint: Checkpoint, config: dict[str, Any], file: Path) -> int:
    """Return the number of tokens that a text is padded to. It is read at the last."""
    graph = Graph(config["num_attention_heads"], config["layer_norm_eps"], tanh_gelu=True, by_token=True)
    levels, scales = quantised(checkpoint.tensor("text_model.embeddings.token_embedding.weight"), 127)
    positions = checkpoint.tensor("text_model.embeddings.position_embedding.weight")
    tokens = graph.input("tokens", np.int64, (1, len(positions)))
    x = graph.op("DequantizeLinear", graph.op("Gather", levels, tokens), np.float32(1))
    x = graph.op("Add", graph.op("Mul", x, graph.op("Gather", scales[:, None], tokens)), positions)
    layers = config["num_hidden_layers"]
    for layer in range(layers):
        block = _block(checkpoint, f"text_model.encoder.layers.{layer}")
        x = graph.block(x, block, only=-1 if layer == layers - 1 else None)
    x = graph.norm(x, checkpoint.affine("text_model.final_layer_norm"))
    graph.save(graph.exact_linear(x, checkpoint.affine("text_model.head")), file)
    return len(positions)


def _block(checkpoint: Checkpoint, layer: str) -> Block:
    def affine(name: str) -> Affine:
        return checkpoint.affine(f"{layer}.{name}")

    return Block(
        affine("layer_norm1"),
        Affine.stacked([affine(f"self_attn.{name}_proj") for name in "qkv"]),
        *map(affine, ("self_attn.out_proj", "layer_norm2", "mlp.fc1", "mlp.fc2")),
    )

"""Networks of the published architectures with a few random weights, and their plain forward passes.

`python tiny_networks.py FOLDER` writes one for each feature.
"""

import io
import json
import math
import sys
from pathlib import Path

import numpy as np
import sentencepiece
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax

WIDTH, HEADS, LAYERS, PATCH, TOKENS, PIECES = 32, 4, 2, 4, 12, 40
SIDE = 6  # patches
DINOV2_LAYER = [
    "norm1", *(f"attention.attention.{name}" for name in ("query", "key", "value")), "attention.output.dense",
    "norm2", "mlp.fc1", "mlp.fc2",
]  # fmt: skip
SIGLIP_LAYER = [
    "layer_norm1", *(f"self_attn.{name}_proj" for name in ("q", "k", "v", "out")), "layer_norm2", "mlp.fc1", "mlp.fc2",
]  # fmt: skip


class _Weights(dict):
    def __init__(self, seed):
        super().__init__()
        self.random = np.random.default_rng(seed)

    def add(self, name, *shape, mean=0.0, spread=0.3):
        self[name] = self.random.normal(mean, spread, shape).astype(np.float32)

    def affine(self, name):
        shapes = {"fc1": (2 * WIDTH, WIDTH), "fc2": (WIDTH, 2 * WIDTH)}
        shape = (WIDTH, 3, PATCH, PATCH) if "patch" in name else shapes.get(name[-3:], (WIDTH, WIDTH))
        if "norm" in name:
            self.add(f"{name}.weight", WIDTH, mean=1)
        else:
            self.add(f"{name}.weight", *shape, spread=1.3 / math.sqrt(math.prod(shape[1:])))
        self.add(f"{name}.bias", len(self[f"{name}.weight"]), spread=0.1)

    def save(self, folder, **config):
        folder.mkdir(parents=True)
        save_file(self, folder / "model.safetensors")
        (folder / "config.json").write_text(json.dumps(config))
        return folder


def write_dinov2(folder, seed=0):
    weights = _Weights(seed)
    weights.add("embeddings.cls_token", 1, 1, WIDTH)
    weights.add("embeddings.position_embeddings", 1, 1 + SIDE**2, WIDTH)
    layers = [f"encoder.layer.{layer}" for layer in range(LAYERS)]
    for name in ["embeddings.patch_embeddings.projection", "layernorm"]:
        weights.affine(name)
    for layer in layers:
        for name in DINOV2_LAYER:
            weights.affine(f"{layer}.{name}")
        for number in (1, 2):
            weights.add(f"{layer}.layer_scale{number}.lambda1", WIDTH, mean=0.8)
    sizes = {"num_attention_heads": HEADS, "num_hidden_layers": LAYERS, "layer_norm_eps": 1e-6}
    return weights.save(folder, model_type="dinov2", **sizes)


def write_siglip(folder, seed=0):
    weights = _Weights(seed)
    for tower in ("vision_model", "text_model"):
        for name in (f"{tower}.encoder.layers.{layer}.{part}" for layer in range(LAYERS) for part in SIGLIP_LAYER):
            weights.affine(name)
    head = "attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2"
    for name in ("embeddings.patch_embedding", "post_layernorm", *(f"head.{name}" for name in head)):
        weights.affine(f"vision_model.{name}")
    for name in ("final_layer_norm", "head"):
        weights.affine(f"text_model.{name}")
    weights.add("vision_model.embeddings.position_embedding.weight", SIDE**2, WIDTH)
    weights.add("vision_model.head.probe", 1, 1, WIDTH, spread=1)
    weights.add("vision_model.head.attention.in_proj_weight", 3 * WIDTH, WIDTH)
    weights.add("vision_model.head.attention.in_proj_bias", 3 * WIDTH)
    weights.add("text_model.embeddings.token_embedding.weight", PIECES, WIDTH, spread=1)
    weights.add("text_model.embeddings.position_embedding.weight", TOKENS, WIDTH)
    weights.add("logit_scale", 1, mean=math.log(30), spread=0)
    weights.add("logit_bias", 1, mean=-8, spread=0)
    sizes = {"num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    weights.save(folder, model_type="siglip", vision_config=sizes, text_config=sizes)
    lines = ["the quick brown fox jumps over a lazy dog", "a cat in the kitchen with coffee", "a rocket by night"]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=(model := io.BytesIO()), vocab_size=PIECES, hard_vocab_limit=False,
        pad_id=0, eos_id=1, unk_id=2, bos_id=-1, minloglevel=2,
    )  # fmt: skip
    (folder / "spiece.model").write_bytes(model.getvalue())
    return folder


class Plain:
    """The forward passes as the papers give them, in float64."""

    def __init__(self, folder):
        self.folder, self.weights = folder, load_file(folder / "model.safetensors")

    def affine(self, x, name):
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        if "norm" in name:
            return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6) * weight + bias
        return x @ weight.reshape(len(weight), -1).T + bias

    def patches(self, levels, name):
        rows, columns = range(0, levels.shape[0], PATCH), range(0, levels.shape[1], PATCH)
        cut = [levels[y : y + PATCH, x : x + PATCH].transpose(2, 0, 1).ravel() for y in rows for x in columns]
        return self.affine(np.array(cut), name)

    def mlp(self, x, names):
        hidden = self.affine(self.affine(x, names[0]), names[1])
        return self.affine(hidden * (1 + erf(hidden / math.sqrt(2))) / 2, names[2])

    def layers(self, x, prefix, parts):
        for layer in range(LAYERS):
            names = [f"{prefix}.{layer}.{part}" for part in parts]
            first, second = (self.weights.get(f"{prefix}.{layer}.layer_scale{n}.lambda1", 1) for n in (1, 2))
            attended = _attention(*(self.affine(self.affine(x, names[0]), name) for name in names[1:4]))
            x = x + first * self.affine(attended, names[4])
            x = x + second * self.mlp(x, names[5:])
        return x

    def dinov2(self, pixels):
        levels = (pixels / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        x = self.patches(levels, "embeddings.patch_embeddings.projection")
        positions = self.weights["embeddings.position_embeddings"][0]
        down, across = (_bicubic(side // PATCH) for side in pixels.shape[:2])
        x += np.einsum("yi,xj,ijw->yxw", down, across, positions[1:].reshape(SIDE, SIDE, -1)).reshape(x.shape)
        x = np.vstack([self.weights["embeddings.cls_token"][0] + positions[0], x])
        x = self.affine(self.layers(x, "encoder.layer", DINOV2_LAYER), "layernorm")
        parts = np.cbrt((x[1:].clip(0) ** 3).mean(axis=0))
        parts -= parts.mean()
        return x[0] / np.linalg.norm(x[0]) + 0.7 * parts / np.linalg.norm(parts)

    def siglip_picture(self, pixels):
        x = self.patches(pixels / 127.5 - 1, "vision_model.embeddings.patch_embedding")
        x += self.weights["vision_model.embeddings.position_embedding.weight"]
        x = self.affine(self.layers(x, "vision_model.encoder.layers", SIGLIP_LAYER), "vision_model.post_layernorm")
        head = "vision_model.head"
        weights, biases = (np.split(self.weights[f"{head}.attention.in_proj_{n}"], 3) for n in ("weight", "bias"))
        inputs = zip((self.weights[f"{head}.probe"][0], x, x), weights, biases, strict=True)
        x = self.affine(_attention(*(each @ w.T + b for each, w, b in inputs)), f"{head}.attention.out_proj")
        return (x + self.mlp(x, [f"{head}.{name}" for name in ("layernorm", "mlp.fc1", "mlp.fc2")]))[0]

    def siglip_text(self, text):
        pieces = sentencepiece.SentencePieceProcessor(model_file=str(self.folder / "spiece.model")).encode(text)
        x = self.weights["text_model.embeddings.token_embedding.weight"][(pieces[: TOKENS - 1] + [1] * TOKENS)[:TOKENS]]
        x = x + self.weights["text_model.embeddings.position_embedding.weight"]
        x = self.layers(x, "text_model.encoder.layers", SIGLIP_LAYER)
        return self.affine(self.affine(x[-1], "text_model.final_layer_norm"), "text_model.head")


def _attention(*query_key_value):
    heads = zip(*(np.split(each, HEADS, axis=1) for each in query_key_value), strict=True)
    return np.hstack([softmax(q @ k.T / math.sqrt(q.shape[1]), axis=1) @ v for q, k, v in heads])


def _bicubic(size):
    """Keys' kernel with a = -0.75, and pixel centres, as PyTorch has it."""
    matrix = np.zeros((size, SIDE))
    for at in range(size):
        centre = (at + 0.5) * SIDE / size - 0.5
        for tap in range(math.floor(centre) - 1, math.floor(centre) + 3):
            t = abs(tap - centre)
            weight = 1.25 * t**3 - 2.25 * t**2 + 1 if t <= 1 else -0.75 * (t**3 - 5 * t**2 + 8 * t - 4)
            matrix[at, min(max(tap, 0), SIDE - 1)] += weight
    return matrix


if __name__ == "__main__":
    write_dinov2(Path(sys.argv[1], "lookalikes"))
    write_siglip(Path(sys.argv[1], "words"))

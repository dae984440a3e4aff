"""Running a converted network: a picture or a text to a vector of length one."""

import json
import math
import os
import shutil
import string
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from sentencepiece import SentencePieceProcessor
from xxhash import xxh3_64_hexdigest as checksum_of

from inlier.engine.errors import NetworkUnavailable
from inlier.engine.networks.catalogue import MANIFEST, PICTURE_GRAPH, PIECES, TEXT_GRAPH

# onnxruntime reports to its makers, unless this is set before it loads (its Privacy.md).
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # for Windows' own tracing

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ONLY_FATAL = 4  # onnxruntime's level of logging; it raises its errors as well


@dataclass(frozen=True)
class Manifest:
    """What running a network needs besides its graphs."""

    patch: int  # pixels
    grids: list[tuple[int, int]]  # patches across and down; a picture is squashed to the nearest in shape
    tokens: int = 0  # of a text
    logit_scale: float = 1
    logit_bias: float = 0
    checksums: dict[str, str] = field(default_factory=dict)  # by file

    def log_odds(self, cosines: np.ndarray) -> np.ndarray:
        """Give the log odds that a text is a picture's caption, from the cosine of their vectors."""
        return self.logit_scale * cosines + self.logit_bias

    def write(self, folder: Path) -> None:
        checksums = {file.name: checksum_of(file.read_bytes()) for file in folder.iterdir()}
        (folder / MANIFEST).write_text(json.dumps(asdict(replace(self, checksums=checksums))), "utf-8")


class Encoder:
    """Loads each part of a network when it is first used. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            self.manifest = Manifest(**json.loads((folder / MANIFEST).read_bytes()))
        except (FileNotFoundError, TypeError, ValueError) as error:
            raise self._dropped() from error

    def picture(self, pixels: np.ndarray) -> np.ndarray:
        patch, grids, shape = self.manifest.patch, self.manifest.grids, pixels.shape[1] / pixels.shape[0]
        across, down = grid = min(grids, key=lambda grid: abs(math.log(grid[0] / grid[1] / shape)))
        squashed = Image.fromarray(pixels).resize((across * patch, down * patch), Image.Resampling.BICUBIC)  # as taught
        patches = np.asarray(squashed).reshape(down, patch, across, -1).swapaxes(1, 2)
        inputs = {"patches": patches.reshape(1, across * down, -1).astype(np.float32), "grid": [grids.index(grid)]}
        return _unit(*self._pictures.run(None, inputs))

    def text(self, text: str) -> np.ndarray:
        """Read the words as SigLIP was taught them: without capitals or punctuation, and padded with their end."""
        plain = " ".join(text.lower().translate(_NO_PUNCTUATION).split()).encode(errors="ignore")
        pieces = self._pieces.encode(plain)[: self.manifest.tokens - 1]
        padding = [self._pieces.eos_id()] * (self.manifest.tokens - len(pieces))
        return _unit(*self._texts.run(None, {"tokens": np.array([pieces + padding], np.int64)}))

    def check_pictures(self) -> None:
        """Raise NetworkUnavailable if the pictures' graph is damaged."""
        self._read(PICTURE_GRAPH)

    @cached_property
    def _pictures(self) -> onnxruntime.InferenceSession:
        return self._session(PICTURE_GRAPH)

    @cached_property
    def _texts(self) -> onnxruntime.InferenceSession:
        return self._session(TEXT_GRAPH)

    @cached_property
    def _pieces(self) -> SentencePieceProcessor:
        return SentencePieceProcessor(model_proto=self._read(PIECES))

    def _session(self, name: str) -> onnxruntime.InferenceSession:
        self._read(name)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _ONLY_FATAL
        # By its path, since a session would keep the bytes that it is given.
        # Its fallback would only try the same processor again, and say so on standard output.
        return onnxruntime.InferenceSession(self._folder / name, options, ["CPUExecutionProvider"], enable_fallback=0)

    def _read(self, name: str) -> bytes:
        with suppress(FileNotFoundError):
            if checksum_of(data := (self._folder / name).read_bytes()) == self.manifest.checksums.get(name):
                return data
        raise self._dropped()

    def _dropped(self) -> NetworkUnavailable:
        """Remove a damaged network, so that it counts as missing and is offered again."""
        shutil.rmtree(self._folder, ignore_errors=True)
        return NetworkUnavailable(
            f"The model in {self._folder} was damaged, and has been removed. Switch it on again; what it has made of "
            "your photos is kept."
        )


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector.ravel() / np.linalg.norm(vector)

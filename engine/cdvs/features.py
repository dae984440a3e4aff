"""Compressed local features, as the matcher reads them and the library stores them."""

import math
import struct
from dataclasses import dataclass

import numpy as np

from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.ternary import ELEMENTS, GROUP, Ternary, pack_codes, unpack_codes
from inlier.engine.kernel import kernel

GROUPS = ELEMENTS // GROUP
STORED_GROUPS = 24  # the last eight add nothing that can be measured
_STORED_LANES = STORED_GROUPS // 8
_HEADER = struct.Struct("<HHI")  # canvas width, height, feature count
_STEPS_PER_OCTAVE = 28
_SCALES = np.exp2(np.arange(256) / _STEPS_PER_OCTAVE)
_PACKED_FRAME = np.dtype([("x", "<u2"), ("y", "<u2"), ("scale", "u1"), ("angle", "u1")])


@dataclass(frozen=True, eq=False)
class Features:
    size: tuple[int, int]  # of the canvas
    frames: np.ndarray  # feature x (x, y, scale, angle); a descriptor file of version 1 has only x and y
    lanes: np.ndarray  # the ternary codes, as 64-bit lane x feature, so that comparing them vectorises
    groups: int = GROUPS  # how many of the element groups are there; the rest are zero

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def positions(self) -> np.ndarray:
        return self.frames[:, :2]

    @property
    def oriented(self) -> bool:
        return self.frames.shape[1] == 4

    @property
    def codes(self) -> np.ndarray:
        """Feature x element group."""
        return np.ascontiguousarray(self.lanes.T).view(np.uint8)[:, : self.groups]

    @classmethod
    def from_codes(cls, size: tuple[int, int], frames: np.ndarray, codes: np.ndarray) -> Features:
        padded = np.zeros((len(codes), GROUPS), np.uint8)
        padded[:, : codes.shape[1]] = codes
        return cls(size, frames.astype(np.float32), padded.view("<u8").T.copy(), codes.shape[1])

    @classmethod
    def compress(cls, extraction: Extraction, ternary: Ternary, groups: int = STORED_GROUPS) -> Features:
        frames = np.column_stack([extraction.points[name] for name in ("x", "y", "scale", "angle")])
        return cls.from_codes(extraction.size, frames, ternary.encode(extraction.descriptors)[:, :groups])

    def first(self, count: int) -> Features:
        return Features(self.size, self.frames[:count], self.lanes[:, :count], self.groups)

    def shortened(self, groups: int) -> Features:
        return self if groups >= self.groups else self.from_codes(self.size, self.frames, self.codes[:, :groups])

    def to_bytes(self) -> bytes:
        packed = np.empty(len(self), _PACKED_FRAME)
        packed["x"], packed["y"] = np.rint(self.positions / max(self.size) * 0xFFFF).T
        packed["scale"] = np.rint(np.log2(self.frames[:, 2]) * _STEPS_PER_OCTAVE).clip(0, 255)
        packed["angle"] = pack_angles(self.frames[:, 3])
        return _HEADER.pack(*self.size, len(self)) + pack_codes(self.lanes[:_STORED_LANES]) + packed.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Features:
        width, height, count = _HEADER.unpack_from(data)
        frames, lanes = np.empty((count, 4), np.float32), np.zeros((GROUPS // 8, count), "<u8")
        stored, codes = np.frombuffer(data, np.uint8), lanes[:_STORED_LANES].reshape(-1).view(np.uint8)
        end = len(data) - count * _PACKED_FRAME.itemsize
        if end - _HEADER.size == len(codes):  # Inlier 0.1.0 did not pack them
            codes[:] = stored[_HEADER.size : end]
        else:
            unpack_codes(stored[_HEADER.size : end], codes)
        _unpack_frames(np.frombuffer(data, _PACKED_FRAME, count, end), max(width, height) / 0xFFFF, frames)
        return cls((width, height), frames, lanes, STORED_GROUPS)


@kernel
def _unpack_frames(packed: np.ndarray, step: float, frames: np.ndarray) -> None:
    for at, frame in enumerate(packed):
        frames[at, 0], frames[at, 1] = frame["x"] * step, frame["y"] * step
        frames[at, 2], frames[at, 3] = _SCALES[frame["scale"]], frame["angle"] * (math.tau / 256)


def pack_angles(radians: np.ndarray) -> np.ndarray:
    return np.rint(radians * (256 / math.tau)).astype(np.int64).astype(np.uint8)

"""Lining up two pictures as wholes, for those with too few keypoints."""

from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.matching.outline import Size

_SKETCH = 32
_BLANK = 2.0  # grey levels


class Sketch(NamedTuple):
    """A picture shrunk to a tiny square, and the size that it had."""

    pixels: np.ndarray
    size: Size

    @classmethod
    def of(cls, pixels: np.ndarray) -> Sketch:
        tiny = cv2.resize(pixels, (_SKETCH, _SKETCH), interpolation=cv2.INTER_AREA).astype(np.float32)
        return cls(tiny, (pixels.shape[1], pixels.shape[0]))


def is_blank(pixels: np.ndarray) -> bool:
    return bool(Sketch.of(pixels).pixels.std(axis=(0, 1)).max() < _BLANK)


def same_shape(a: Size, b: Size) -> bool:
    return abs(a[0] / a[1] * b[1] / b[0] - 1) <= 0.01 + 1 / min(*a, *b)


def whole_frame_copy(a: Sketch, b: Sketch) -> np.ndarray | None:
    """The homography from `a` to `b`, if one is the other resized, turned by right angles or mirrored."""
    (of_a, size_a), (of_b, size_b) = a, b
    contrast = of_a.std(axis=(0, 1)).max()
    allowed = 0.6 + min(0.03 * contrast, 1.2)
    if contrast < _BLANK or np.abs((of_a - of_b).mean(axis=(0, 1))).max() > 2 * allowed:
        return None
    for mirrored, turns in np.ndindex(2, 4):
        if not same_shape(size_a[::-1] if turns % 2 else size_a, size_b):
            continue
        difference = np.rot90(of_a[:, :: -1 if mirrored else 1], turns) - of_b
        if difference.mean(axis=2).std() < allowed and difference.std() < 2 * allowed:
            corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
            source = (corners[[1, 0, 3, 2]] if mirrored else corners) * size_a - 0.5
            target = np.roll(corners, turns, axis=0) * size_b - 0.5
            return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))
    return None

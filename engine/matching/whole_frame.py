"""Lining up two pictures as wholes, for those with too few keypoints."""

import cv2
import numpy as np

_SKETCH = 32
_BLANK = 2.0  # grey levels


def sketch(pixels: np.ndarray) -> np.ndarray:
    return cv2.resize(pixels, (_SKETCH, _SKETCH), interpolation=cv2.INTER_AREA).astype(np.float32)


def is_blank(pixels: np.ndarray) -> bool:
    return bool(sketch(pixels).std(axis=(0, 1)).max() < _BLANK)


def whole_frame_copy(a: np.ndarray, b: np.ndarray) -> np.ndarray | None:
    """The homography from `a` to `b`, if one is the other resized, turned by right angles or mirrored."""
    of_a, of_b = sketch(a), sketch(b)
    contrast = of_a.std(axis=(0, 1)).max()
    allowed = 0.6 + min(0.03 * contrast, 1.2)
    if contrast < _BLANK or np.abs((of_a - of_b).mean(axis=(0, 1))).max() > 2 * allowed:
        return None
    size_a, size_b = a.shape[1::-1], b.shape[1::-1]
    for mirrored, turns in np.ndindex(2, 4):
        width, height = size_a[:: -1 if turns % 2 else 1]
        if abs(width / height * size_b[1] / size_b[0] - 1) > 0.01 + 1 / min(*size_a, *size_b):
            continue
        difference = np.rot90(of_a[:, :: -1 if mirrored else 1], turns) - of_b
        if difference.mean(axis=2).std() < allowed and difference.std() < 2 * allowed:
            corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
            source = (corners[[1, 0, 3, 2]] if mirrored else corners) * size_a - 0.5
            target = np.roll(corners, turns, axis=0) * size_b - 0.5
            return cv2.getPerspectiveTransform(source.astype(np.float32), target.astype(np.float32))
    return None

"""Vectors of signed bytes, which take a quarter of the room of floats and of the time to read."""

import numpy as np

from inlier.engine.kernel import kernel


def vector_bytes(vector: np.ndarray) -> bytes:
    """Give a network's vector as it is stored, with 127 for its largest value."""
    return np.rint(127 / np.abs(vector).max() * vector).astype(np.int8).tobytes()


@kernel
def row_dots(rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Multiply each row of bytes by a vector of floats."""
    dots = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        total = np.float32(0)
        for at in range(rows.shape[1]):
            total += np.float32(rows[row, at]) * vector[at]
        dots[row] = total
    return dots

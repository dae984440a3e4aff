"""A network's vector as it is stored: a signed byte for each value, the largest of which is 127."""

import numpy as np


def vector_bytes(vector: np.ndarray) -> bytes:
    return np.rint(127 / np.abs(vector).max() * vector).astype(np.int8).tobytes()

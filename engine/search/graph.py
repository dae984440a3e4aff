"""The hnswlib graph on dense vectors."""

from collections.abc import Mapping

import hnswlib
import numpy as np


class Graph:
    """Not safe to grow while another thread searches it."""

    def __init__(self, arrays: Mapping[str, np.ndarray] | None = None) -> None:
        self._index = None
        if arrays:
            self._index = hnswlib.Index({name: array if array.ndim else array.item() for name, array in arrays.items()})

    def __len__(self) -> int:
        return self._index.element_count if self._index else 0

    def arrays(self) -> dict[str, np.ndarray]:
        """hnswlib's own files take only narrow paths, and fail silently."""
        (state,) = self._index.__getstate__() if self._index else ({},)
        return {name: np.asarray(value) for name, value in state.items()}

    def add(self, ids: np.ndarray, vectors: np.ndarray) -> None:
        if self._index is None:
            self._index = hnswlib.Index("ip", vectors.shape[1])
            self._index.init_index(len(ids), M=12, ef_construction=80)
        if len(self) + len(ids) > self._index.max_elements:
            self._index.resize_index(int(1.2 * len(self)) + len(ids))
        self._index.add_items(vectors.astype(np.float32), ids, num_threads=1)

    def nearest(self, vectors: np.ndarray, count: int, breadth: int) -> np.ndarray:
        """The ids near any of the vectors. A greater `breadth` misses fewer."""
        count = min(count, len(self))
        while self._index and count:
            try:
                self._index.set_ef(max(breadth, count))
                return np.unique(self._index.knn_query(vectors.astype(np.float32), count, num_threads=1)[0]).astype(
                    np.int64
                )
            except RuntimeError:  # Many equal vectors can leave fewer than `count` within reach.
                count //= 2
        return np.empty(0, np.int64)

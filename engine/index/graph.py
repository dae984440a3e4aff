"""An hnswlib graph on dense vectors."""

from collections.abc import Mapping
from dataclasses import dataclass

import hnswlib
import numpy as np

_LEAST_BREADTH = 16  # hnswlib searches at least as broadly as the count that it is asked for
_BATCH = 1024  # vectors that are held as floats


@dataclass(frozen=True)
class Graph:
    """A graph for approximate nearest neighbours. It never changes, so threads may share it."""

    index: hnswlib.Index

    @classmethod
    def build(cls, ids: np.ndarray, vectors: np.ndarray) -> Graph:
        index = hnswlib.Index("ip", vectors.shape[1])
        index.init_index(len(ids), M=12, ef_construction=80)
        for at in range(0, len(ids), _BATCH):
            index.add_items(vectors[at : at + _BATCH].astype(np.float32), ids[at : at + _BATCH], num_threads=1)
        index.set_ef(_LEAST_BREADTH)
        return cls(index)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Graph:
        return cls(hnswlib.Index({name: array if array.ndim else array.item() for name, array in arrays.items()}))

    def arrays(self) -> dict[str, np.ndarray]:
        """Give the graph's state. hnswlib's own files take only narrow paths, and fail silently."""
        (state,) = self.index.__getstate__()
        return {name: np.asarray(value) for name, value in state.items()}

    def nearest(self, vector: np.ndarray, count: int) -> list[tuple[float, int]]:
        """List distances and ids, nearest first."""
        count = min(count, self.index.element_count)
        while count:
            try:
                (ids,), (distances,) = self.index.knn_query(vector.astype(np.float32), count, num_threads=1)
                return list(zip(distances.tolist(), ids.tolist(), strict=True))
            except RuntimeError:  # Many equal vectors can leave fewer than `count` within reach.
                count //= 2
        return []

"""One network's vectors in memory, searched exactly. A graph would double their room on disk, to save milliseconds."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from inlier.engine.kernel import kernel
from inlier.engine.signatures.vector import row_dots
from inlier.engine.store import photos, vectors
from inlier.engine.store.connection import Reader

_READ_AT_ONCE = 4096  # rows
_PRIOR_PICTURES = 100  # are imagined at the origin, since the mean of a few photos is mostly those photos


@dataclass(frozen=True, eq=False)
class Vectors:
    """Those of the present pictures at one moment. It never changes."""

    ids: np.ndarray  # ascending
    values: np.ndarray  # picture x dimension, in int8
    state: tuple[int, int] = (0, -1)  # the record's latest row and its count of removals, when they were read

    @classmethod
    def none(cls) -> Vectors:
        return cls(np.empty(0, np.int64), np.empty((0, 0), np.int8))

    def brought_up_to_date(self, reader: Reader, kind: str) -> Vectors:
        """Read only the new rows, unless a picture has gone or come back."""
        state = vectors.latest_row(reader), vectors.removals(reader)
        if state == self.state:
            return self
        known = self if state[1] == self.state[1] and state[0] > self.state[0] else Vectors.none()
        rows, parts = vectors.made_after(reader, kind, known.state[0]), [known] if len(known.ids) else []
        while batch := dict(islice(rows, _READ_AT_ONCE)):
            values = np.frombuffer(b"".join(batch.values()), np.int8).reshape(len(batch), -1)
            parts.append(Vectors(np.fromiter(batch, np.int64), values))
        if parts in ([], [known]):
            return Vectors(known.ids, known.values, state)
        ids = np.concatenate([part.ids for part in parts])
        latest = len(ids) - 1 - np.unique(ids[::-1], return_index=True)[1]  # a provisional vector may be replaced
        kept = latest[np.isin(ids[latest], photos.present(reader))]
        return Vectors(ids[kept], np.concatenate([part.values for part in parts])[kept], state)

    def places_of(self, pictures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Say which pictures have a vector, and where those lie."""
        places = np.searchsorted(self.ids, pictures)
        has = places < len(self.ids)
        has[has] = self.ids[places[has]] == pictures[has]
        return has, places[has]

    def at(self, places: np.ndarray) -> np.ndarray:
        return self.values[places] / self._lengths[places, None]

    def dots(self, vector: np.ndarray) -> np.ndarray:
        """Multiply every picture's vector, at length one, by another."""
        return row_dots(self.values, vector.astype(np.float32)) / self._lengths

    @cached_property
    def _lengths(self) -> np.ndarray:
        return _row_lengths(self.values)

    @cached_property
    def total(self) -> np.ndarray:
        """The sum of all the vectors, each at length one."""
        return _weighted_sum(self.values, 1 / self._lengths)

    @cached_property
    def centred(self) -> Centred:
        return Centred(self, self.total / np.float32(len(self.ids) + _PRIOR_PICTURES))


class Centred:
    """Vectors less the library's mean, so that what all its pictures share makes none of them alike."""

    def __init__(self, vectors: Vectors, centre: np.ndarray) -> None:
        self.vectors, self._centre = vectors, centre
        self._lengths = np.sqrt(1 - 2 * vectors.dots(centre) + centre @ centre)

    def of(self, vector: np.ndarray) -> np.ndarray:
        """Centre a network's vector."""
        centred = vector - self._centre if len(self.vectors.ids) else vector
        return centred / np.linalg.norm(centred)

    def at(self, places: np.ndarray) -> np.ndarray:
        return (self.vectors.at(places) - self._centre) / self._lengths[places, None]

    def cosines(self, centred: np.ndarray) -> np.ndarray:
        """Compare every picture with a centred vector."""
        if not len(self.vectors.ids):
            return np.empty(0, np.float32)
        return (self.vectors.dots(centred) - self._centre @ centred) / (self._lengths * np.linalg.norm(centred))


@kernel
def _weighted_sum(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    total = np.zeros(rows.shape[1], np.float32)
    for row in range(len(rows)):
        for at in range(rows.shape[1]):
            total[at] += np.float32(rows[row, at]) * weights[row]
    return total


@kernel
def _row_lengths(rows: np.ndarray) -> np.ndarray:
    lengths = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        total = np.float32(0)
        for at in range(rows.shape[1]):
            total += np.float32(rows[row, at]) ** 2
        lengths[row] = np.sqrt(total)
    return lengths

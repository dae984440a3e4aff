"""Location coding: a map of occupied blocks and their counts, under context-based arithmetic coding."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from inlier.engine.cdvs import arithmetic
from inlier.engine.cdvs.arithmetic import ONE, code
from inlier.engine.kernel import kernel
from inlier.engine.tables import Tables

BLOCK = 3
MOST_IN_BLOCK = 64
CENTRAL = 56  # the context of the innermost rings; those below it count occupied neighbours
_REACH = 5
_FULL_WINDOW = (2 * _REACH + 1) * _REACH

Size = tuple[int, int]


def histogram(positions: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """Features in each block, and the order that the features take in a file: block by block, row by row."""
    shape = _grid(size)
    blocks = np.ravel_multi_index(((positions[:, ::-1] + 0.5) // BLOCK).astype(int).T, shape, mode="clip")
    return np.bincount(blocks, minlength=shape[0] * shape[1]).reshape(shape), np.argsort(blocks, kind="stable")


def _grid(size: Size) -> Size:
    return -(-size[1] // BLOCK), -(-size[0] // BLOCK)


@dataclass(frozen=True, eq=False)
class LocationContexts(Tables):
    counts: np.ndarray  # the cumulative frequencies of 1 to 64 features in a block, for every length
    line: np.ndarray  # at the shortest length: features, A (the centre), B (no neighbours) and C (each neighbour)
    growth: np.ndarray  # of A, B and C with each further feature

    def chances(self, features: int) -> np.ndarray:
        """That a block is occupied, in each context. In doubles, which round alike on every machine."""
        line = self.line.astype(float)
        central, empty, slope = line[1:] + self.growth.astype(float) * (features - line[0])
        return np.append(empty + slope * np.arange(CENTRAL), central).clip(8, ONE / 2).astype(np.int64)

    def _chances_of_more(self) -> np.ndarray:
        beyond = ONE - np.append(0, self.counts).astype(np.int64)
        return (beyond[1:] * ONE // beyond[:-1]).clip(1, ONE - 1)

    def encode(self, counts: np.ndarray) -> bytes:
        total = int(counts.sum())
        coder, bits = arithmetic.start_writing(), np.zeros(64 * total + 64 + counts.size, np.uint8)
        walk(coder, bits, counts, total, self.chances(total), self._chances_of_more())
        return np.packbits(arithmetic.finish_writing(coder, bits)).tobytes()

    def decode(self, data: bytes, size: Size, total: int) -> np.ndarray:
        """Positions; fewer than `total` if the data are wrong."""
        bits, counts = np.unpackbits(np.frombuffer(data, np.uint8)), np.zeros(_grid(size), np.int64)
        walk(arithmetic.start_reading(bits), bits, counts, total, self.chances(total), self._chances_of_more())
        blocks = np.argwhere(counts)[:, ::-1]
        return np.repeat(blocks * BLOCK + BLOCK // 2, counts[counts > 0], axis=0)


def walk(
    coder: np.ndarray, bits: np.ndarray, counts: np.ndarray, total: int, chances: np.ndarray, more: np.ndarray
) -> np.ndarray:
    """Code the blocks from the centre outwards. Returns how often each context was (empty, occupied)."""
    tally = np.zeros((CENTRAL + 1, 2), np.int64)
    _walk(coder, bits, counts, total, chances, more, *_rings(counts.shape), np.zeros_like(counts), tally)
    return tally


@lru_cache(maxsize=8)
def _rings(shape: Size) -> tuple[np.ndarray, np.ndarray]:
    """Return each block's distance from the border, and the blocks from the farthest to the nearest."""
    rings = np.minimum.outer(*(np.minimum(np.arange(side), np.arange(side)[::-1]) for side in shape)).astype(np.int16)
    return rings, np.argsort(-rings, axis=None, kind="stable")


@kernel
def _walk(
    coder: np.ndarray,
    bits: np.ndarray,
    counts: np.ndarray,
    total: int,
    chances: np.ndarray,
    more: np.ndarray,
    rings: np.ndarray,
    order: np.ndarray,
    neighbours: np.ndarray,
    tally: np.ndarray,
) -> None:
    height, width = counts.shape
    for block in order:
        if total <= 0:
            break
        y, x = block // width, block % width
        ring, context = rings[y, x], CENTRAL
        if min(height, width) - 2 * ring >= _REACH:
            rows = min(y + _REACH, height - 2 - ring) - max(y - _REACH, ring + 1) + 1
            columns = min(x + _REACH, width - 2 - ring) - max(x - _REACH, ring + 1) + 1
            context = (neighbours[y, x] * _FULL_WINDOW + rows * columns // 2) // (rows * columns)
        occupied = code(coder, bits, chances[context], counts[y, x] > 0)
        tally[context, 1 if occupied else 0] += 1
        if not occupied:
            continue
        count = 1
        while count < min(total, MOST_IN_BLOCK) and code(coder, bits, more[count - 1], counts[y, x] > count):
            count += 1
        counts[y, x], total = count, total - count
        for row in range(max(y - _REACH, 0), min(y + _REACH + 1, height)):
            for column in range(max(x - _REACH, 0), min(x + _REACH + 1, width)):
                neighbours[row, column] += rings[row, column] < ring

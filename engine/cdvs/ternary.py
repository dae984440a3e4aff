"""Local descriptor compression: the A/B transform, and three levels for each of its 128 elements."""

from dataclasses import dataclass

import numpy as np

from inlier.engine.kernel import kernel
from inlier.engine.tables import Tables

ELEMENTS = 128
GROUP = 4  # elements in an element group, and in a byte of a code

# Each element as (directions added, directions subtracted).
_A = ["2 6", "3 7", "0 1", "2 3", "4 5", "6 7", "04 26", "0246 1357"]
_B = ["0 4", "1 5", "7 0", "1 2", "3 4", "5 6", "15 37", "0123 4567"]
_CELL_SETS = [(5, 10, 6, 9), (7, 8, 1, 14), (2, 13, 4, 11), (0, 15, 3, 12)]  # from the centre outwards
_GROUPS = [  # (element, cell set), most telling first
    *((0, cells) for cells in _CELL_SETS),
    (6, _CELL_SETS[0]),
    *((element, cells) for element in (1, 2) for cells in _CELL_SETS),
    *((6, cells) for cells in _CELL_SETS[1:]),
    *((element, cells) for element in (7, 3, 4, 5) for cells in _CELL_SETS),
]


def _transform_matrix() -> np.ndarray:
    matrix = np.zeros((16, 8, ELEMENTS), np.float32)
    for column, (element, cell) in enumerate((element, cell) for element, cells in _GROUPS for cell in cells):
        added, subtracted = (_B if (cell // 4 + cell) % 2 else _A)[element].split()
        for directions, sign in ((added, 1), (subtracted, -1)):
            matrix[cell, list(map(int, directions)), column] = sign / (2 * len(added))
    return matrix.reshape(-1, ELEMENTS)


_TRANSFORM = _transform_matrix()
TRITS = 3 ** np.arange(5)  # five symbols fit in a byte
_SYMBOLS_OF_CODE = np.bitwise_count(np.arange(256)[:, None] >> 2 * np.arange(GROUP) & 3).view("<u4").ravel()
# The two bits of each of a packed byte's symbols, each pair in a byte of its own.
_BITS_OF_PACKED = (2 ** (np.arange(256)[:, None] // TRITS % 3) - 1) @ 256 ** np.arange(len(TRITS))


def transform(descriptors: np.ndarray) -> np.ndarray:
    """The elements in priority order, so that every descriptor length is a prefix."""
    return descriptors @ _TRANSFORM


@dataclass(frozen=True, eq=False)
class Ternary(Tables):
    low: np.ndarray
    high: np.ndarray

    def symbols(self, descriptors: np.ndarray) -> np.ndarray:
        """0, 1 or 2 for each element."""
        elements = transform(descriptors)
        return (elements > self.low).view(np.uint8) + (elements > self.high).view(np.uint8)

    def encode(self, descriptors: np.ndarray) -> np.ndarray:
        return pack_symbols(self.symbols(descriptors))


def pack_symbols(symbols: np.ndarray) -> np.ndarray:
    """Two bits a symbol (00, 01, 11), so that the Hamming distance of two codes is their L1 distance."""
    pairs = np.ascontiguousarray(symbols | symbols >> 1).view("<u4")
    return (pairs | pairs >> 6 | pairs >> 12 | pairs >> 18).astype(np.uint8)


def pack_codes(codes: np.ndarray) -> bytes:
    """Store every five bytes of codes in four. The first of those has the first symbol of each, and so on."""
    padded = np.append(codes.view(np.uint8), np.zeros(-codes.nbytes % len(TRITS), np.uint8))
    # The sums stay below 256, so all four bytes of a word are worked out at once.
    return (_SYMBOLS_OF_CODE[padded].reshape(-1, len(TRITS)) @ TRITS).astype("<u4").tobytes()


@kernel
def unpack_codes(packed: np.ndarray, codes: np.ndarray) -> None:
    for block in range(len(packed) // GROUP):
        five = 0
        for symbol in range(GROUP):
            five |= _BITS_OF_PACKED[packed[np.uint64(GROUP * block + symbol)]] << 2 * symbol
        for at in range(5):
            if 5 * block + at < len(codes):
                codes[np.uint64(5 * block + at)] = five >> 8 * at

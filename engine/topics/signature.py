"""A photo's signature ([CTD] §4.2): which topics it hits, as Huffman-coded gaps, and that as a short text."""

import base64
import heapq
import re
import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from inlier.engine.errors import InlierError

MOST_HITS = 18
_FAINT = 0.25  # of the strongest topic; a bit would make a fainter one count as much
_END = 0  # no gap is 0
_LOOKALIKES = str.maketrans("018", "OIB")  # base 32 has no such digits


def strongest(code: np.ndarray, most: int = MOST_HITS, faint: float = _FAINT) -> np.ndarray:
    """List the topics that a code hits, in ascending order."""
    best = np.argsort(-code, kind="stable")[:most]
    return np.sort(best[code[best] > faint * code.max()])


def gaps(hits: np.ndarray) -> list[int]:
    return [*np.diff(hits.astype(int), prepend=-1).tolist(), _END]


class GapCode:
    def __init__(self, frequencies: Sequence[int]) -> None:
        self.frequencies = frequencies
        heap = [(int(count), gap, [gap]) for gap, count in enumerate(frequencies)]
        self._bits = [""] * len(heap)
        heapq.heapify(heap)
        while len(heap) > 1:
            first, second = heapq.heappop(heap), heapq.heappop(heap)
            for bit, branch in (("0", first), ("1", second)):
                for gap in branch[2]:
                    self._bits[gap] = bit + self._bits[gap]
            heapq.heappush(heap, (first[0] + second[0], first[1], first[2] + second[2]))

    @classmethod
    def fit(cls, signatures: Iterable[np.ndarray], topics: int) -> GapCode:
        seen = np.bincount([gap for hits in signatures for gap in gaps(hits)], minlength=topics + 1)
        return cls((seen + 1).tolist())

    def encode(self, hits: np.ndarray) -> str:
        return "".join(self._bits[gap] for gap in gaps(hits))

    def decode(self, bits: str) -> np.ndarray:
        gap_of = {word: gap for gap, word in enumerate(self._bits)}
        found: list[int] = []
        word = ""
        for bit in bits:
            if (word := word + bit) in gap_of:
                if gap_of[word] == _END and sum(found) < len(self._bits):
                    return np.cumsum(found, dtype=int) - 1
                found.append(gap_of[word])
                word = ""
        raise InlierError("The signature is cut short or mistyped.")


def to_text(dictionary: str, bits: str) -> str:
    data = np.packbits([bit == "1" for bit in bits]).tobytes()
    return f"{dictionary}-{base64.b32encode(data + _check(data)).decode().rstrip('=')}"


def from_text(dictionary: str, text: str) -> str:
    parts = re.fullmatch(r"([0-9a-f]{6})-([0-8a-z]{1,200})", "".join(text.lower().split()))
    if not parts:
        raise InlierError("That is not a signature. One looks like 3fa9c1-KRSXG5CTMVRXEZLU.")
    if parts[1] != dictionary:
        raise InlierError(
            f"The signature was made with other topics ({parts[1]}) than this library's ({dictionary}). "
            "It only has a meaning in the library that made it, until the topics are learned again."
        )
    body = parts[2].upper().translate(_LOOKALIKES)
    data = base64.b32decode(body + "=" * (-len(body) % 8)) if len(body) % 8 not in (1, 3, 6) else b""
    if data[-2:] != _check(data[:-2]):
        raise InlierError("The signature is cut short or mistyped.")
    return "".join(f"{byte:08b}" for byte in data[:-2])


def _check(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)[:2]

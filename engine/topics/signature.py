"""A photo's signature ([CTD] §4.2): the topics that it hits, as Huffman-coded gaps, with their strengths."""

import base64
import heapq
import re
import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from inlier.engine.errors import InlierError
from inlier.engine.topics.codes import HIT

MOST_BITS = 128
STRENGTH_BITS = 2
_USUAL_HITS = 11  # that fit into a signature, among some thousand topics
_END = 0  # no gap is 0
_LOOKALIKES = str.maketrans("018", "OIB")  # base 32 has no such digits
_MISTYPED = "The signature is cut short or mistyped."


def gaps(topics: np.ndarray) -> list[int]:
    """List the steps from each of some ascending numbers to the next, and then the end."""
    return [*np.diff(topics.astype(int), prepend=-1).tolist(), _END]


def gap_frequencies(codes: Iterable[np.ndarray], topics: int) -> np.ndarray:
    seen = [gap for code in codes for gap in gaps(np.sort(code["topic"][:_USUAL_HITS]))]
    return np.bincount(seen, minlength=topics + 1) + 1


def huffman_words(frequencies: Sequence[int]) -> list[str]:
    heap = [(count, gap, [gap]) for gap, count in enumerate(frequencies)]
    words = [""] * len(heap)
    heapq.heapify(heap)
    while len(heap) > 1:
        first, second = heapq.heappop(heap), heapq.heappop(heap)
        for bit, branch in (("0", first), ("1", second)):
            for gap in branch[2]:
                words[gap] = bit + words[gap]
        heapq.heappush(heap, (first[0] + second[0], first[1], first[2] + second[2]))
    return words


class SignatureCode:
    """The gaps come first, and then a level for each hit: its strength in steps of the strongest one's."""

    def __init__(self, frequencies: Sequence[int], strength_bits: int) -> None:
        self._words, self._width = huffman_words(frequencies), strength_bits
        self._gaps = {word: gap for gap, word in enumerate(self._words)}

    def encode(self, code: np.ndarray) -> str:
        """Give the bits of as many of the strongest hits as fit into MOST_BITS."""
        return next(bits for count in range(len(code), -1, -1) if len(bits := self._bits(code[:count])) <= MOST_BITS)

    def decode(self, bits: str) -> np.ndarray:
        found, rest = self._read_gaps(bits)
        if len(rest) < self._width * len(found) or sum(found) >= len(self._words):
            raise InlierError(_MISTYPED)
        code = np.empty(len(found), HIT)
        code["topic"] = np.cumsum(found) - 1
        code["strength"] = [1 + int("0" + rest[at * self._width :][: self._width], 2) for at in range(len(found))]
        return code

    def _bits(self, code: np.ndarray) -> str:
        code, steps = np.sort(code, order="topic"), 2**self._width
        levels = np.rint(steps * (code["strength"] / code["strength"].max(initial=0))).astype(int)
        topics, levels = code["topic"][levels > 0], levels[levels > 0]
        strengths = (f"{level - 1:0{self._width}b}" for level in levels) if self._width else ()
        return "".join([*(self._words[gap] for gap in gaps(topics)), *strengths])

    def _read_gaps(self, bits: str) -> tuple[list[int], str]:
        """Give the gaps, and the bits after them."""
        found: list[int] = []
        start = 0
        for end in range(1, len(bits) + 1):
            if (gap := self._gaps.get(bits[start:end])) == _END:
                return found, bits[end:]
            if gap:
                found.append(gap)
                start = end
        raise InlierError(_MISTYPED)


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
        raise InlierError(_MISTYPED)
    return "".join(f"{byte:08b}" for byte in data[:-2])


def _check(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)[:2]

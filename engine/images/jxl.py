"""The size of a JPEG XL picture, from its header. The plugin decodes the whole file just to open it."""

import os
import struct
from typing import BinaryIO

_CODESTREAM = b"\xff\x0a"
_CONTAINER = b"\0\0\0\x0cJXL \r\n\x87\n"
_SIDE_BITS = (9, 13, 18, 30)
_ASPECTS = (1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)
_MOST_BOXES = 100


def jxl_pixels(stream: BinaryIO) -> int:
    """0 for any other format."""
    start = stream.read(len(_CONTAINER))
    if start == _CONTAINER:
        start = _start_of_codestream(stream)
    stream.seek(0)
    if not start.startswith(_CODESTREAM):
        return 0
    bits = int.from_bytes(start[len(_CODESTREAM) :], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    in_eights = take(1)

    def side() -> int:
        return 8 * (take(5) + 1) if in_eights else take(_SIDE_BITS[take(2)]) + 1

    height, aspect = side(), take(3)
    return height * (int(height * _ASPECTS[aspect - 1]) if aspect else side())


def _start_of_codestream(stream: BinaryIO) -> bytes:
    for _ in range(_MOST_BOXES):
        size, kind = struct.unpack(">I4s", stream.read(8))
        remaining = int.from_bytes(stream.read(8)) - 16 if size == 1 else size - 8
        if kind in (b"jxlc", b"jxlp"):
            return stream.read(16)[4 if kind == b"jxlp" else 0 :]
        stream.seek(max(remaining, 0), os.SEEK_CUR)
    return b""

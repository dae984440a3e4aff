"""The parts that JPEG, PNG and WebP files are made of, including those that decoders step over."""

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

TRAILER = "trailer"  # whatever follows the last part
SCAN = "SOS"

_JPEG_MARKER = re.compile(rb"\xff+([^\x00\xd0-\xd7\xff])")  # not a stuffed byte, nor a restart marker
_JPEG_NAMES = {
    0xC0: "SOF0", 0xC1: "SOF1", 0xC2: "SOF2", 0xC4: "DHT", 0xDA: SCAN, 0xDB: "DQT", 0xDD: "DRI", 0xFE: "COM",
    **{0xE0 + number: f"APP{number}" for number in range(16)},
}  # fmt: skip
_END_OF_IMAGE = 0xD9
_SECTOR = bytes(512)
_END_OF_BLOCK = 0


class Part(NamedTuple):
    name: str
    payload: bytes


def jpeg_parts(data: bytes) -> Iterator[Part]:
    """Yield each segment (ITU T.81, annex B). A scan's part is its header, without the coded pixels."""
    for name, start, end in _jpeg_spans(data):
        yield Part(name, data[start:end])


def _jpeg_spans(data: bytes) -> Iterator[tuple[str, int, int]]:
    at, in_scan = 2, False
    while marker := _JPEG_MARKER.search(data, at):
        if marker.start() > at and not in_scan:
            yield "stray bytes", at, marker.start()
        code, start = marker[1][0], marker.end()
        if code == _END_OF_IMAGE:
            yield TRAILER, start, len(data)
            return
        name, at = _JPEG_NAMES.get(code, f"marker {code:X}"), start + int.from_bytes(data[start : start + 2])
        in_scan = name == SCAN
        yield name, start + 2, at


def png_parts(data: bytes) -> Iterator[Part]:
    at, name = 8, b""
    while name != b"IEND" and at + 12 <= len(data):
        size, name = struct.unpack_from(">I4s", data, at)
        yield Part(name.decode("latin-1"), data[at + 8 : at + 8 + size])
        at += size + 12
    yield Part(TRAILER, data[at:])


def webp_parts(data: bytes) -> Iterator[Part]:
    at, end = 12, min(8 + int.from_bytes(data[4:8], "little"), len(data))
    while at + 8 <= end:
        name, size = struct.unpack_from("<4sI", data, at)
        yield Part(name.decode("latin-1").strip(), data[at + 8 : at + 8 + size])
        at += 8 + size + size % 2
    yield Part(TRAILER, data[at:])


def zeroed_sectors(data: bytes) -> int:
    """Count the runs of zeros that are as long as a disk's sector. A failing disk or a broken copy leaves them."""
    return data.count(_SECTOR)


def jpeg_has_hole(data: bytes) -> bool:
    """Whether a sector of a sequential JPEG's coded pixels is zeros, which libjpeg decodes without complaint.

    Zeros repeat the first Huffman code. Only if that code ends a block can they be a flat area of a sound picture.
    """
    first_code, sequential = _END_OF_BLOCK, False
    for name, start, end in _jpeg_spans(data):
        sequential = sequential or name in ("SOF0", "SOF1")
        if name == "DHT":
            first_code = _first_symbols(data[start:end]).get(0x10, first_code)  # the table of brightness's detail
        elif name == SCAN:
            has_brightness = data[start + 2 : start + 3] == b"\0"
            hole = data.find(_SECTOR, end) if sequential and has_brightness and first_code != _END_OF_BLOCK else -1
            return hole >= 0 and not _JPEG_MARKER.search(data, end, hole)
    return False


def _first_symbols(tables: bytes) -> dict[int, int]:
    """Give the symbol with the shortest code in each table of a DHT segment, by the table's class and number."""
    symbols, at = {}, 0
    while at + 17 < len(tables):
        symbols[tables[at]] = tables[at + 17]
        at += 17 + sum(tables[at + 1 : at + 17])
    return symbols

"""Arrays kept in files beside the record, which lists each file with its layout and checksum."""

import json
import math
import mmap
import uuid
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import xxhash

from inlier.engine.library.record import Record

_ALIGNMENT = 64


class CacheFile(NamedTuple):
    name: str
    kind: str
    last: int  # the newest content that it covers
    layout: str
    checksum: str


def listed(record: Record) -> list[CacheFile]:
    return [CacheFile(*row) for row in record.rows("SELECT * FROM caches ORDER BY last")]


def load(record: Record, file: CacheFile) -> dict[str, np.ndarray] | None:
    """The arrays, mapped; None unless the file is exactly what was written."""
    try:
        with (record.location / "cache" / file.name).open("rb") as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return None
    if xxhash.xxh3_64_hexdigest(data) != file.checksum:
        return None
    return {
        name: np.frombuffer(data, kind, math.prod(shape), offset).reshape(shape)
        for name, kind, shape, offset in json.loads(file.layout)
    }


def write(record: Record, kind: str, last: int, arrays: Mapping[str, np.ndarray]) -> CacheFile:
    """Always under a new name, since a reader may have the old file mapped."""
    path = record.location / "cache" / f"{kind}-{uuid.uuid4().hex}.bin"
    path.parent.mkdir(exist_ok=True)
    layout, checksum = [], xxhash.xxh3_64()
    with path.open("wb") as stream:
        for name, array in arrays.items():
            layout.append((name, array.dtype.str, array.shape, stream.tell()))
            for data in (array.ravel().view(np.uint8).data, bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT)):
                stream.write(data)
                checksum.update(data)
    return CacheFile(path.name, kind, last, json.dumps(layout), checksum.hexdigest())


def publish(record: Record, files: list[CacheFile]) -> None:
    """Make these the only cache files."""
    with record.transaction():
        record.rows("DELETE FROM caches")
        record.for_each("INSERT INTO caches VALUES (?, ?, ?, ?, ?)", files)
    kept = {file.name for file in files}
    for kind in ("words", "graph"):
        for path in (record.location / "cache").glob(f"{kind}-{'[0-9a-f]' * 32}.bin"):
            if path.name not in kept:
                with suppress(OSError):  # Windows keeps a mapped file; a later save removes it
                    path.unlink()

"""One part of the search index: the words and the graph of a span of contents, and the file that holds them."""

import json
import math
import mmap
import uuid
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from inlier.engine.library.record import Record
from inlier.engine.search.graph import Graph
from inlier.engine.search.segment import Rows, Segment, build_segment
from inlier.engine.search.spans import Span, planned

FOLDER = "cache"
_ALIGNMENT = 64


class Part(NamedTuple):
    segment: Segment
    graph: Graph


def build(record: Record, span: Span) -> Part:
    """The caller holds a snapshot, or is the writer."""

    def rows(column: str) -> Rows:
        return record.rows(f"SELECT id, {column} FROM descriptors WHERE id > ? AND id <= ? ORDER BY id", *span[:2])

    ids, dense = zip(*rows("dense"), strict=True)
    graph = Graph.build(np.array(ids), np.frombuffer(b"".join(dense), np.int8).reshape(len(ids), -1))
    return Part(build_segment(lambda: rows("words")), graph)


def load(folder: Path, span: Span) -> Part | None:
    """None unless the file is exactly what was written. The words stay in it, mapped."""
    try:
        with (folder / span.file).open("rb") as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return None
    if xxhash.xxh3_64_hexdigest(data) != span.checksum:
        return None
    arrays = {
        name: np.frombuffer(data, kind, math.prod(shape), offset).reshape(shape)
        for name, kind, shape, offset in json.loads(span.layout)
    }
    return Part(Segment(*map(arrays.pop, Segment._fields)), Graph.from_arrays(arrays))


def save(record: Record, damaged: Collection[Span] = ()) -> None:
    """Give every content a sound file. The caller is the writer."""
    folder = record.location / FOLDER
    spans = [span if span.file else _write(folder, span, build(record, span)) for span in planned(record, damaged)]
    with record.transaction():
        record.rows("DELETE FROM parts")
        record.for_each("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", spans)
    for path in {*folder.glob(f"part-{'[0-9a-f]' * 32}.bin")} - {folder / span.file for span in spans}:
        with suppress(OSError):  # Windows keeps a mapped file; a later save removes it
            path.unlink()


def _write(folder: Path, span: Span, part: Part) -> Span:
    """Always under a new name, since a reader may have the old file mapped."""
    path = folder / f"part-{uuid.uuid4().hex}.bin"
    folder.mkdir(exist_ok=True)
    arrays = part.segment._asdict() | part.graph.arrays()
    layout, checksum = [], xxhash.xxh3_64()
    with path.open("wb") as stream:
        for name, array in arrays.items():
            layout.append((name, array.dtype.str, array.shape, stream.tell()))
            for data in (array.ravel().view(np.uint8).data, bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT)):
                stream.write(data)
                checksum.update(data)
    return span._replace(file=path.name, layout=json.dumps(layout), checksum=checksum.hexdigest())

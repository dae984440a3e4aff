"""One part of the search index: the words and the graph of a span of contents, and the file that holds them."""

import hashlib
import json
import math
import mmap
import uuid
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from inlier.engine.library.record import Record
from inlier.engine.search.graph import Graph
from inlier.engine.search.segment import POSTINGS, Rows, Segment, blank_segment, build_segment, postings
from inlier.engine.search.spans import Span, planned

FOLDER = "cache"
_ALIGNMENT = 64


class Part(NamedTuple):
    segment: Segment
    graph: Graph


def build(record: Record, span: Span) -> Part:
    """The caller holds a snapshot, or is the writer."""
    return Part(build_segment(partial(_rows, record, span, "words")), _graph(record, span))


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
    spans = [span if span.file else _write(record, span) for span in planned(record, damaged)]
    with record.transaction():
        record.rows("DELETE FROM parts")
        record.for_each("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", spans)
    for path in {*folder.glob(f"part-{'[0-9a-f]' * 32}.bin")} - {folder / span.file for span in spans}:
        with suppress(OSError):  # Windows keeps a mapped file; a later save removes it
            path.unlink()


def _write(record: Record, span: Span) -> Span:
    """Always under a new name, since a reader may have the old file mapped."""
    path = record.location / FOLDER / f"part-{uuid.uuid4().hex}.bin"
    path.parent.mkdir(exist_ok=True)
    words = partial(_rows, record, span, "words")
    segment = blank_segment(words())
    arrays = segment._asdict() | _graph(record, span).arrays()
    offsets, size = {}, 0
    for name, array in arrays.items():
        offsets[name], size = size, size + (array.nbytes // _ALIGNMENT + 1) * _ALIGNMENT
    whole = ((name, 0, array) for name, array in arrays.items() if name not in POSTINGS)
    with path.open("w+b") as stream:
        stream.truncate(size)
        for name, first, values in chain(whole, postings(words, segment.starts)):
            stream.seek(offsets[name] + first * values.itemsize)
            stream.write(values.ravel().view(np.uint8).data)
        stream.seek(0)
        checksum = hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()
    layout = [(name, array.dtype.str, array.shape, offsets[name]) for name, array in arrays.items()]
    return span._replace(file=path.name, layout=json.dumps(layout), checksum=checksum)


def _rows(record: Record, span: Span, column: str) -> Rows:
    return record.rows(f"SELECT id, {column} FROM descriptors WHERE id > ? AND id <= ? ORDER BY id", *span[:2])


def _graph(record: Record, span: Span) -> Graph:
    ids, dense = zip(*_rows(record, span, "dense"), strict=True)
    return Graph.build(np.array(ids), np.frombuffer(b"".join(dense), np.int8).reshape(len(ids), -1))

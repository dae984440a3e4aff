"""One part of the search index: the words and the graph of a span of pictures, and the file that holds them."""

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

from inlier.engine.index import merging
from inlier.engine.index.graph import Graph
from inlier.engine.index.inverted_file import (
    POSTINGS,
    InvertedFile,
    Rows,
    blank_inverted_file,
    build_inverted_file,
    postings,
)
from inlier.engine.kinds import DENSE, WORDS
from inlier.engine.signatures.layout import DIMENSIONS
from inlier.engine.store import derived, parts
from inlier.engine.store.connection import Reader, Store
from inlier.engine.store.parts import Span

FOLDER = "cache"
_ALIGNMENT = 64


class Part(NamedTuple):
    inverted_file: InvertedFile
    graph: Graph


def build(reader: Reader, span: Span) -> Part:
    """Make a part in memory."""
    return Part(build_inverted_file(partial(_words, reader, span)), _graph(reader, span))


def load(folder: Path, span: Span) -> Part | None:
    """Open a saved part, whose words stay in the file, mapped. Return None unless it is exactly as written."""
    try:
        with (folder / span.file).open("rb") as stream:
            data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError, ValueError:
        return None
    if xxhash.xxh3_64_hexdigest(data) != span.checksum:
        return None
    arrays = {
        name: np.frombuffer(data, kind, math.prod(shape), offset).reshape(shape)
        for name, kind, shape, offset in json.loads(span.layout)
    }
    return Part(InvertedFile(*map(arrays.pop, InvertedFile._fields)), Graph.from_arrays(arrays))


def save(store: Store, damaged: Collection[Span] = ()) -> None:
    """Give every picture a sound file. The caller holds the indexing lock."""
    folder, spans = store.location / FOLDER, []
    with store.reading() as reader:
        plan = merging.planned(reader, damaged)
    for span in plan:
        with store.reading() as reader:
            spans.append(span if span.file else _write(reader, span))
    with store.writing() as writer:
        parts.replace_all(writer, spans)
    for path in {*folder.glob(f"part-{'[0-9a-f]' * 32}.bin")} - {folder / span.file for span in spans}:
        with suppress(OSError):  # Windows keeps a mapped file; a later save removes it
            path.unlink()


def _write(reader: Reader, span: Span) -> Span:
    """Write a part's file, always under a new name, since a search may have the old one mapped."""
    path = reader.location / FOLDER / f"part-{uuid.uuid4().hex}.bin"
    path.parent.mkdir(exist_ok=True)
    words = partial(_words, reader, span)
    inverted_file = blank_inverted_file(words())
    arrays = inverted_file._asdict() | _graph(reader, span).arrays()
    offsets, size = {}, 0
    for name, array in arrays.items():
        offsets[name], size = size, size + (array.nbytes // _ALIGNMENT + 1) * _ALIGNMENT
    whole = ((name, 0, array) for name, array in arrays.items() if name not in POSTINGS)
    try:
        with path.open("w+b") as stream:
            stream.truncate(size)
            for name, first, values in chain(whole, postings(words, inverted_file.starts)):
                stream.seek(offsets[name] + first * values.itemsize)
                stream.write(values.ravel().view(np.uint8).data)
            stream.seek(0)
            checksum = hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()
    except OSError:
        path.unlink(missing_ok=True)  # or half a part would keep the disk full
        raise
    layout = [(name, array.dtype.str, array.shape, offsets[name]) for name, array in arrays.items()]
    return span._replace(file=path.name, layout=json.dumps(layout), checksum=checksum)


def _words(reader: Reader, span: Span) -> Rows:
    return ((picture, words or b"") for picture, words in derived.between(reader, WORDS.name, span.after, span.last))


def _graph(reader: Reader, span: Span) -> Graph:
    dense = {picture: data for picture, data in derived.between(reader, DENSE.name, span.after, span.last) if data}
    return Graph.build(np.array([*dense]), np.frombuffer(b"".join(dense.values()), np.int8).reshape(-1, DIMENSIONS))

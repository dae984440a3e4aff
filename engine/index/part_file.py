"""The file of a part of the search index: named arrays, and the checks that they are as they were written.

Checking all of a million pictures' files would take seconds at each start. So a large file that has passed its check
gets a *seal*, which holds until its size, its time, or any array but the postings changes.
"""

import json
import math
import mmap
import os
import uuid
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

from inlier.engine.index.inverted_file import POSTINGS
from inlier.engine.paths import INDEX_FOLDER, SEAL
from inlier.engine.store.parts import Span

SEALED_FROM = 4096  # pictures; fewer are checked in a few milliseconds
_ALIGNMENT = 64

Arrays = dict[str, np.ndarray]


def write(library: Path, span: Span, arrays: Iterable[tuple[str, np.ndarray]]) -> Span:
    """Write a file, always under a new name, since a search may have the old one mapped."""
    path, checksum, layout = library / INDEX_FOLDER / f"part-{uuid.uuid4().hex}.bin", xxhash.xxh3_64(), []
    path.parent.mkdir(exist_ok=True)
    try:
        with path.open("wb") as stream:
            for name, array in arrays:
                layout.append((name, array.dtype.str, array.shape, stream.tell()))
                for data in (array.ravel().view(np.uint8).data, bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT)):
                    stream.write(data)
                    checksum.update(data)
            if span.pictures >= SEALED_FROM:
                stream.flush()
                os.fsync(stream.fileno())  # or a seal could outlast a power cut that the file does not
    except OSError:
        path.unlink(missing_ok=True)  # or half a part would keep the disk full
        raise
    saved = span._replace(file=path.name, layout=json.dumps(layout), checksum=checksum.hexdigest())
    if span.pictures >= SEALED_FROM:
        read(library, saved)  # which seals it
    return saved


def read(library: Path, span: Span, trust_seal: bool = True) -> Arrays | None:
    """Map a file's arrays. Return None if it is damaged."""
    path = library / INDEX_FOLDER / span.file
    try:
        with path.open("rb") as stream:
            data, status = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), os.fstat(stream.fileno())
        arrays = {
            name: np.frombuffer(data, kind, math.prod(shape), offset).reshape(shape)
            for name, kind, shape, offset in json.loads(span.layout)
        }
    except OSError, TypeError, ValueError:
        return None
    seal = _seal_of(span, status, arrays) if span.pictures >= SEALED_FROM else None
    with suppress(OSError):
        if seal and trust_seal and path.with_suffix(SEAL).read_bytes() == seal:
            return arrays
    is_sound = xxhash.xxh3_64_hexdigest(data) == span.checksum
    with suppress(OSError):  # the disk may be read-only
        if seal:
            path.with_suffix(SEAL).write_bytes(seal if is_sound else b"")
    return arrays if is_sound else None


def remove_all_but(library: Path, kept: Collection[Span]) -> None:
    names = {Path(span.file).stem for span in kept}
    for path in (library / INDEX_FOLDER).glob(f"part-{'[0-9a-f]' * 32}.*"):
        with suppress(OSError):  # Windows keeps a mapped file; a later save removes it
            if path.stem not in names and path.suffix in (".bin", SEAL):
                path.unlink()


def _seal_of(span: Span, status: os.stat_result, arrays: Mapping[str, np.ndarray]) -> bytes:
    """A flaw in the postings costs a few votes. One in any other array could crash a search."""
    seal = xxhash.xxh3_64(repr((span, status.st_size, status.st_mtime_ns)).encode())
    for name, array in arrays.items():
        if name not in POSTINGS:
            seal.update(array.ravel().view(np.uint8).data)
    return seal.digest()

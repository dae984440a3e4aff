"""What the record keeps about one content."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # workers load this module, and have no use for SQLite
    from inlier.engine.library.record import Record


class Facts(NamedTuple):
    width: int
    height: int
    taken: str | None
    camera: str | None
    latitude: float | None
    longitude: float | None
    damaged: bool


class Descriptors(NamedTuple):
    dense: bytes
    scfv: bytes
    words: bytes
    features: bytes


class Entry(NamedTuple):
    facts: Facts
    descriptors: Descriptors
    thumbnail: bytes


def store_entry(record: "Record", digest: bytes, entry: Entry) -> int | None:
    content = record.rows("INSERT INTO contents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", digest, *entry.facts).lastrowid
    record.rows("INSERT INTO descriptors VALUES (?, ?, ?, ?, ?)", content, *entry.descriptors)
    record.rows("INSERT INTO thumbnails VALUES (?, ?)", content, entry.thumbnail)
    return content


def content_with(record: "Record", digest: bytes) -> int | None:
    return record.value("SELECT id FROM contents WHERE hash = ?", digest)

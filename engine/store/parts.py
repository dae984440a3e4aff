"""The list of the search index's saved parts."""

from collections.abc import Iterable
from typing import NamedTuple

from inlier.engine.store.connection import Reader, Writer


class Span(NamedTuple):
    """The pictures with an id above `after`, up to and including `last`."""

    after: int
    last: int
    pictures: int
    file: str = ""  # empty until it is saved
    layout: str = ""
    checksum: str = ""


class State(NamedTuple):
    """All that an index in memory depends on."""

    last_picture: int | None
    removals: int  # grows when a content vanishes, comes back or is dropped
    rewrites: int  # grows when a picture gets other words or another dense vector
    saved: list[Span]


def saved(reader: Reader) -> list[Span]:
    return [Span(*row) for row in reader.rows(f"SELECT {', '.join(Span._fields)} FROM parts ORDER BY last")]


def outdated(reader: Reader) -> set[str]:
    """Name the files that still serve, but lack some of their pictures' latest rows."""
    return set(reader.column("SELECT file FROM parts WHERE outdated"))


def state(reader: Reader) -> State:
    sql = "SELECT (SELECT max(id) FROM pictures), removals, rewrites FROM counters"
    last, removals, rewrites = reader.rows(sql).fetchone()
    return State(last, removals, rewrites, saved(reader))


def next_span(reader: Reader, after: int, most: int) -> Span:
    sql = "SELECT max(id), count(*) FROM (SELECT id FROM pictures WHERE id > ? ORDER BY id LIMIT ?)"
    return Span(after, *reader.rows(sql, after, most).fetchone())


def recounted(reader: Reader, span: Span) -> Span:
    """Return the span as it is now, unsaved."""
    count = reader.value("SELECT count(*) FROM pictures WHERE id > ? AND id <= ?", span.after, span.last)
    return Span(span.after, span.last, count)


def replace_all(writer: Writer, spans: Iterable[Span]) -> None:
    writer.rows("DELETE FROM parts")
    for span in spans:
        writer.insert("parts", **span._asdict(), outdated=False)


def outdate(writer: Writer, picture: int) -> None:
    """Note that a picture's indexed rows have been rewritten."""
    writer.rows("UPDATE parts SET outdated = 1 WHERE after < :picture AND last >= :picture", picture=picture)
    writer.rows("UPDATE counters SET rewrites = rewrites + 1")


def discard_all(writer: Writer) -> None:
    writer.rows("DELETE FROM parts")
    writer.rows("UPDATE counters SET rewrites = rewrites + 1")

"""How the contents are divided among the parts of the search index, and saving those parts.

New photos form a small part, which merges with its neighbours while they are of like size. Parts stop growing at
a limit, so the work of adding a photo does not grow with the library.
"""

from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from inlier.engine.library.record import Record

FOLDER = "cache"
WORTH_SAVING = 64  # photos
LARGEST = 16_384
_LEAST_ALIVE = 0.75  # a part with more removed photos than this allows is made again


class Span(NamedTuple):
    """The contents with an id above `after`, up to and including `last`."""

    after: int
    last: int
    photos: int
    file: str = ""  # empty until it is saved
    layout: str = ""
    checksum: str = ""


def saved(record: Record) -> list[Span]:
    return [Span(*row) for row in record.rows("SELECT * FROM parts ORDER BY last")]


def following(record: Record, spans: list[Span]) -> list[Span]:
    """New spans, for the contents that come after these."""
    last, new = spans[-1].last if spans else 0, []
    sql = "SELECT ?1, max(id), count(*) FROM (SELECT id FROM contents WHERE id > ?1 ORDER BY id LIMIT ?2)"
    while (span := Span(*record.rows(sql, last, LARGEST).fetchone())).photos:
        new.append(span)
        last = span.last
    return new


def recounted(record: Record, span: Span) -> Span:
    """The span as it is now, unsaved."""
    return Span(*span[:2], record.value("SELECT count(*) FROM contents WHERE id > ? AND id <= ?", *span[:2]))


def is_behind(record: Record, far: bool = False) -> bool:
    waiting = sum(span.photos for span in following(record, saved(record)))
    return waiting >= (LARGEST // 4 if far else WORTH_SAVING)


def save(record: Record, damaged: Collection[Span] = ()) -> None:
    """Give every content a sound file. The caller is the writer."""
    from inlier.engine.search import parts

    folder, planned = record.location / FOLDER, _plan(record, damaged)
    spans = [span if span.file else parts.write(folder, span, parts.build(record, span)) for span in planned]
    with record.transaction():
        record.rows("DELETE FROM parts")
        record.for_each("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", spans)
    for path in {*folder.glob(f"part-{'[0-9a-f]' * 32}.bin")} - {folder / span.file for span in spans}:
        with suppress(OSError):  # Windows keeps a mapped file; a later save removes it
            path.unlink()


def _plan(record: Record, damaged: Collection[Span]) -> list[Span]:
    old, plan = saved(record), list[Span]()
    for span in [*old, *following(record, old)]:
        now = recounted(record, span)
        if span in damaged or now.photos < _LEAST_ALIVE * span.photos:
            span = now
        while plan and plan[-1].photos <= 2 * span.photos and plan[-1].photos + span.photos <= LARGEST:
            span = recounted(record, Span(plan.pop().after, span.last, 0))
        if span.photos:
            plan.append(span)
    return plan

"""How the contents are divided among the parts of the search index.

New photos form a small part, which merges with its neighbours while they are of like size. Parts stop growing at
a limit, so the work of adding a photo does not grow with the library.
"""

from collections.abc import Collection
from typing import NamedTuple

from inlier.engine.library.record import Record

WORTH_SAVING = 64  # photos
LARGEST = 20_480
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
    return waiting >= (LARGEST // 5 if far else WORTH_SAVING)


def planned(record: Record, damaged: Collection[Span]) -> list[Span]:
    """Spans for all contents. Those that need making have no file."""
    old, plan = saved(record), list[Span]()
    for span in [*old, *following(record, old)]:
        now = recounted(record, span)
        if span in damaged or now.photos < _LEAST_ALIVE * span.photos:
            span = now
        while plan and plan[-1].photos <= 4 * span.photos and plan[-1].photos + span.photos <= LARGEST:
            span = recounted(record, Span(plan.pop().after, span.last, 0))
        if span.photos:
            plan.append(span)
    return plan

"""How the pictures are divided among the parts of the search index, and when parts merge.

New pictures form a small part, which merges with its neighbours while they are of like size, as in a log-structured
merge tree. Parts stop growing at a limit, so the work of adding a photo does not grow with the library.
"""

from collections.abc import Collection

from inlier.engine.store import parts
from inlier.engine.store.connection import Reader
from inlier.engine.store.parts import Span

WORTH_SAVING = 64  # pictures; fewer are read from the record as quickly as from a file
LARGEST = 20_480  # pictures; a part of this size is written in seconds
_LIKE_SIZE = 4  # a part merges into a neighbour with up to this many times its pictures
_LEAST_ALIVE = 0.75  # a part that has lost more of its pictures is made again


def following(reader: Reader, spans: list[Span]) -> list[Span]:
    """Make new spans for the pictures that come after these."""
    last, new = spans[-1].last if spans else 0, []
    while (span := parts.next_span(reader, last, LARGEST)).pictures:
        new.append(span)
        last = span.last
    return new


def is_behind(reader: Reader) -> bool:
    """Whether saving the index would spare searches noticeable work, or give them rows that they lack."""
    return _unsaved(reader) >= WORTH_SAVING or bool(parts.outdated(reader))


def is_far_behind(reader: Reader) -> bool:
    """Whether it is worth breaking off indexing to save the index."""
    return _unsaved(reader) >= LARGEST * 0.33  # so that three such parts merge into one


def _unsaved(reader: Reader) -> int:
    return sum(span.pictures for span in following(reader, parts.saved(reader)))


def planned(reader: Reader, damaged: Collection[Span]) -> list[Span]:
    """Give spans for all pictures. Those that need making have no file."""
    old, outdated, plan = parts.saved(reader), parts.outdated(reader), list[Span]()
    for span in [*old, *following(reader, old)]:
        now = parts.recounted(reader, span)
        if span in damaged or span.file in outdated or now.pictures < _LEAST_ALIVE * span.pictures:
            span = now
        while plan and plan[-1].pictures <= min(_LIKE_SIZE * span.pictures, LARGEST - span.pictures):
            span = parts.recounted(reader, Span(plan.pop().after, span.last, 0))
        if span.pictures:
            plan.append(span)
    return plan

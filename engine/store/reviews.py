"""Reviews, what was found for their pictures, and the user's decisions about matches."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from inlier.engine.paths import as_path
from inlier.engine.results import Decision, ReviewSummary
from inlier.engine.store import named
from inlier.engine.store.changes import Editor
from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.derived import checksum_of, verified
from inlier.engine.store.pins import Pin

Decisions = dict[Pin, Decision]  # about one query

NO_PHOTO = Pin(b"")  # stands for the library as a whole, when the user says that nothing in it matches
# If one picture is no match for another, the reverse holds too.
_DECISIONS = """SELECT * FROM (
    SELECT hash AS query, 'rejected', query AS hash, x'' AS path, NULL, NULL FROM match_decisions
        WHERE decision = 'rejected' AND hash != query
    UNION ALL SELECT query, decision, hash, path, page, time FROM match_decisions
)"""


def every(reader: Reader) -> list[ReviewSummary]:
    """List them, the latest first."""
    sizes = dict(reader.rows("SELECT review, count(*) FROM review_pictures GROUP BY review"))
    names = reversed(named.names(reader, "review").items())
    return [ReviewSummary(number, name, sizes.get(number, 0)) for number, name in names]


def create(editor: Editor, name: str, queries: Iterable[Path]) -> None:
    review = named.create(editor, "review", name)
    rows = ((review, place, os.fsencode(path)) for place, path in enumerate(queries))
    editor.for_each("INSERT OR REPLACE INTO review_pictures VALUES (?, ?, ?)", rows)
    editor.rows("DELETE FROM lookups WHERE review = ?", review)  # a repair may have left some under this number


def delete(editor: Editor, review: int) -> None:
    """The decisions stay, since they hold for every search."""
    editor.rows("DELETE FROM lookups WHERE review = ?", review)
    editor.remove("review_pictures", review=review)
    editor.remove("reviews", id=review)


def queries(reader: Reader, review: int) -> list[Path]:
    return [*map(as_path, reader.column("SELECT path FROM review_pictures WHERE review = ? ORDER BY place", review))]


def lookups(reader: Reader, review: int) -> Iterator[tuple[int, bytes]]:
    for place, checksum, data in reader.rows("SELECT place, checksum, bytes FROM lookups WHERE review = ?", review):
        yield place, verified(reader, checksum, data)


def put_lookup(writer: Writer, review: int, place: int, data: bytes) -> None:
    if writer.value("SELECT 1 FROM reviews WHERE id = ?", review):
        writer.insert("lookups", "REPLACE", review=review, place=place, checksum=checksum_of(data), bytes=data)


def decisions(reader: Reader) -> dict[bytes, Decisions]:
    """Give the decisions about each query."""
    found: dict[bytes, Decisions] = defaultdict(dict)
    for query, decision, *pin in reader.rows(_DECISIONS):
        found[query][Pin(*pin)] = Decision(decision)
    return found


def decisions_about(reader: Reader, query: bytes) -> Decisions:
    rows = reader.rows(f"{_DECISIONS} WHERE query = ?", query)
    return {Pin(*pin): Decision(decision) for _, decision, *pin in rows}


def decide(editor: Editor, query: bytes, pin: Pin, decision: Decision | None) -> None:
    """Replace the decision about a pair, or with None take it back."""
    editor.remove("match_decisions", query=query, hash=pin.hash)
    editor.remove("match_decisions", query=pin.hash, hash=query, decision=Decision.REJECTED.value)
    if decision:
        editor.add("match_decisions", query=query, **pin._asdict(), decision=decision.value)

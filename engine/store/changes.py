"""Transactions that change what the user has decided. Each can be undone, and keeps a second copy up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from inlier.engine.store.connection import COPY_NAME, Store, Writer

# Nothing can recompute these tables.
DECISIONS = (
    "folders", "excluded", "networks", "switched_off", "not_duplicates", "kept_twins", "keepers", "folder_rules",
    "albums", "album_photos", "reviews", "review_pictures", "match_decisions", "topic_names", "trashed",
)  # fmt: skip


class _Step(NamedTuple):
    table: str
    row: dict[str, Any]
    was_added: bool  # or else removed


@dataclass(frozen=True, eq=False)
class Change:
    """What one decision did to the library, for `Library.undo`. It is false if it changed nothing."""

    steps: list[_Step] = field(default_factory=list, repr=False)

    def __bool__(self) -> bool:
        return bool(self.steps)


class Editor(Writer):
    """A writer that notes the rows which it adds and removes."""

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer.db, writer.location)
        self.change = Change()

    def add(self, table: str, **row: Any) -> dict[str, Any]:
        """Add a row unless its key is taken. Return it with its id, or else an empty one."""
        sql = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) RETURNING *"
        return next(iter(self._note(table, self.rows(sql, *row.values()), was_added=True)), {})

    def remove(self, table: str, **having: Any) -> None:
        tests = " AND ".join(f"{column} IS ?" for column in having)
        sql = f"DELETE FROM {table} WHERE {tests} RETURNING *"
        self._note(table, self.rows(sql, *having.values()), was_added=False)

    def revert(self, change: Change) -> None:
        for table, row, was_added in reversed(change.steps):
            if was_added:  # its folder may have been relocated since
                self.remove(table, **({"id": row["id"]} if "id" in row else row))
            else:
                self.add(table, **row)

    def _note(self, table: str, cursor: sqlite3.Cursor, was_added: bool) -> list[dict[str, Any]]:
        columns = [column for column, *_ in cursor.description]
        rows = [dict(zip(columns, values, strict=True)) for values in cursor]
        self.change.steps.extend(_Step(table, row, was_added) for row in rows)
        return rows


@contextmanager
def deciding(store: Store) -> Iterator[Editor]:
    """Begin a transaction that changes decisions."""
    with store.writing() as writer:
        yield Editor(writer)
        save_copy(writer)


def undo(store: Store, change: Change) -> Change:
    with deciding(store) as editor:
        editor.revert(change)
    return editor.change


def save_copy(writer: Writer) -> None:
    """Write the second copy, if there is room. A decision never fails for want of it."""
    unfinished = writer.location / f"{COPY_NAME}.new"
    with suppress(OSError, sqlite3.OperationalError):
        unfinished.unlink(missing_ok=True)
        with closing(sqlite3.connect(unfinished)) as copy, copy:
            copy.executescript("PRAGMA journal_mode = OFF; BEGIN")
            for table in DECISIONS:
                copy.execute(writer.value("SELECT sql FROM sqlite_master WHERE name = ?", table))
                rows = writer.rows(f"SELECT * FROM {table}")
                copy.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows.description))})", rows)
        unfinished.replace(writer.location / COPY_NAME)

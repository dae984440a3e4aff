"""The library's SQLite file: connections, transactions and the one writer."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from inlier.engine.errors import LibraryBusy, LibraryError
from inlier.engine.library.schema import connect, prepare
from inlier.resources import shipped_tables

FILE_NAME = "library.db"


def is_library(location: Path) -> bool:
    return (location.expanduser() / FILE_NAME).is_file()


class Record:
    """Safe to share between threads."""

    def __init__(self, location: Path) -> None:
        self.location = location
        self._connections: dict[int, sqlite3.Connection] = {}
        with self.explaining_errors():
            location.mkdir(parents=True, exist_ok=True)
            prepare(location / FILE_NAME)

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    @property
    def db(self) -> sqlite3.Connection:
        thread = threading.get_ident()
        if thread not in self._connections:
            self._connections[thread] = connect(self.location / FILE_NAME)
        return self._connections[thread]

    def rows(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        return self.db.execute(sql, parameters)

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [value for (value,) in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: Any) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def for_each(self, sql: str, rows: Sequence[Sequence[Any]]) -> None:
        self.db.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.db:
            self.rows("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one moment, whatever a writer does meanwhile."""
        with self.explaining_errors():
            if self.db.in_transaction:
                yield
                return
            with self.db:
                self.rows("BEGIN")
                yield

    @contextmanager
    def writing(self, wait: float = 3) -> Iterator[None]:
        """Be the one writer. The wait outlasts a search that is mending a cache."""
        from filelock import FileLock, Timeout  # slow to import, and readers never need it

        writer = FileLock(self.location / "writer.lock")
        with self.explaining_errors():
            try:
                writer.acquire(timeout=wait)
            except Timeout:
                raise LibraryBusy(
                    f"The library {self.location} is being updated by another window or command. "
                    "Try again when that has finished; searching works meanwhile."
                ) from None
            try:
                yield
            finally:
                writer.release()

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise LibraryError(
                    f"The library {self.location} is damaged. Restore {FILE_NAME} from a backup, "
                    "or index your folders into a new library. Your photos are not affected."
                ) from error
            if not isinstance(error, sqlite3.OperationalError):
                raise
            raise self._unusable(str(error)) from error
        except OSError as error:
            raise self._unusable(error.strerror or str(error)) from error

    def _unusable(self, cause: str) -> LibraryError:
        return LibraryError(
            f"The library {self.location} can't be used: {cause}. Check that it is a writable folder "
            "on a disk with free space, then try again. Everything indexed so far is kept."
        )

    def tables(self) -> bytes:
        """The library's own copy of its trained tables; the shipped ones until it has indexed anything."""
        return self.value("SELECT tables FROM models ORDER BY id LIMIT 1") or shipped_tables()

    def model_id(self) -> int | None:
        """Changes whenever the tables do."""
        return self.value("SELECT min(id) FROM models")

    def keep_tables(self, tables: bytes) -> None:
        self.rows("INSERT INTO models (tables) SELECT ? WHERE NOT EXISTS (SELECT 1 FROM models)", tables)

    def drop_vanished(self, condition: str, *parameters: Any) -> None:
        """Drop what was computed for the vanished contents that meet a condition on their last `path` or `since`."""
        self.rows(f"DELETE FROM contents WHERE id IN (SELECT id FROM vanished WHERE {condition})", *parameters)

    def removals(self) -> int | None:
        """Changes whenever contents vanish, come back or are dropped."""
        return self.value("SELECT value FROM settings WHERE key = 'removals'")

    def release_space(self) -> None:
        self.db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)")

"""The library's SQLite file, and the two ways to use it: a Reader's snapshot and a Writer's transaction."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from inlier.engine.errors import ForeignLibrary, InlierError, LibraryBusy, LibraryDamaged, LibraryError

FILE_NAME = "library.db"
COPY_NAME = "decisions.db"  # a second copy of what the user decided
INDEXING_LOCK = "writer.lock"  # version 1 took it for every write
APPLICATION_ID = int.from_bytes(b"INLR")
VERSION = 2

_PATIENCE = 30  # seconds; no transaction of Inlier's comes near it
_LONG_LOG = 4_000_000  # bytes; about where SQLite itself would checkpoint
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_GARBLED = ("Could not decode to UTF-8", "unsupported file format")  # damage whose errors have no name of their own
_NO_WRITING = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR_SHM", "SQLITE_FULL")
# Every table but those with a large blob for each picture, which take minutes to check in a large library.
_SMALL_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'derived' AND name NOT LIKE 'v1_%'"

Parameters = Sequence[Any] | Mapping[str, Any]


def is_library(location: Path) -> bool:
    """Whether a folder holds a library, or enough of one to repair."""
    return any((location.expanduser() / name).is_file() for name in (FILE_NAME, COPY_NAME))


class Reader:
    """Sees the record at one moment, whatever is written meanwhile. SQLite refuses any write through it."""

    def __init__(self, db: sqlite3.Connection, location: Path) -> None:
        self.db, self.location = db, location

    def rows(self, sql: str, *values: Any, **named: Any) -> sqlite3.Cursor:
        return self.db.execute(sql, named or values)

    def column(self, sql: str, *values: Any, **named: Any) -> list[Any]:
        return [value for (value,) in self.rows(sql, *values, **named)]

    def value(self, sql: str, *values: Any, **named: Any) -> Any:
        """Return the first value of the first row, or None."""
        return next(iter(self.column(sql, *values, **named)), None)

    @cached_property
    def kind_ids(self) -> dict[str, int]:
        """The number under which each kind's current rows are kept, by its name."""
        return dict(self.rows("SELECT name, id FROM kinds WHERE role = 'current'"))

    def is_sound(self, table: str) -> bool:
        with suppress(sqlite3.DatabaseError, UnicodeError):
            return self.column("SELECT * FROM pragma_integrity_check(?)", table) == ["ok"]
        return False


class Writer(Reader):
    """One transaction. Every other writer waits for it, so it must be short."""

    def insert(self, table: str, on_conflict: str = "ABORT", **columns: Any) -> int:
        """Insert a row and return its id."""
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        cursor = self.rows(f"INSERT OR {on_conflict} INTO {table} ({names}) VALUES ({marks})", *columns.values())
        return cursor.lastrowid or 0

    def for_each(self, sql: str, rows: Iterable[Parameters]) -> None:
        self.db.executemany(sql, rows)


class Store:
    """Hands out readers and writers. Threads may share it: each gets connections of its own."""

    def __init__(self, location: Path, file: Path | None = None) -> None:
        """Refuse a foreign or newer file before anything is written. `file` stands in for the library's own."""
        self.location, self.file = location, file or location / FILE_NAME
        self._connections: dict[tuple[int, bool], sqlite3.Connection] = {}
        self._snapshots: dict[int, Reader] = {}
        self._frozen = False
        with self.explaining_errors():
            location.mkdir(parents=True, exist_ok=True)
            existed, has_copy = self.file.exists(), not file and (location / COPY_NAME).exists()
            if has_copy and not existed:  # a new, empty library would overwrite the copy
                raise LibraryDamaged(location)
            try:
                self.version, has_old_tables = self._read_version()
            except sqlite3.OperationalError as error:
                if not (error.sqlite_errorname.startswith(_NO_WRITING) and existed):
                    raise
                self._frozen = True
                self.version, has_old_tables = self._read_version()
        if has_copy and not self.version:  # it has been emptied
            raise LibraryDamaged(location)
        self.needs_upgrade = self.version < VERSION or has_old_tables
        self.read_only = self._frozen or not os.access(self.file, os.W_OK)

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    @contextmanager
    def reading(self) -> Iterator[Reader]:
        """Take a snapshot, or go on with the one that this thread has."""
        thread = threading.get_ident()
        if thread in self._snapshots:
            yield self._snapshots[thread]
            return
        with self.explaining_errors(), self._connection(writes=False) as db:
            db.execute("BEGIN")
            reader = self._snapshots[thread] = Reader(db, self.location)
            try:
                with _suspecting_damage(reader):
                    yield reader
            finally:
                del self._snapshots[thread]

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """Begin a transaction, which is committed unless the block raises."""
        self.require_writable()
        with self.explaining_errors(), self._connection(writes=True) as db:
            db.execute("BEGIN IMMEDIATE")
            with _suspecting_damage(writer := Writer(db, self.location)):
                yield writer
        with suppress(OSError, sqlite3.DatabaseError):  # the commit stands, and the next one tries again
            if _log_of(self.file).stat().st_size > _LONG_LOG:
                self._checkpoint()

    def require_writable(self) -> None:
        if self.read_only:
            raise LibraryError(
                f"The library {self.location} can be searched but not changed, because its disk is read-only or "
                "full. Mend that, and open it again."
            )

    def release_space(self) -> None:
        """Hand freed pages back to the system, a few thousand to a transaction."""
        with self.explaining_errors():
            db, before = self._connection(writes=True), None
            while (free := db.execute("PRAGMA freelist_count").fetchone()[0]) and free != before:
                db.executescript("PRAGMA incremental_vacuum(10000)")
                self._checkpoint()
                before = free
            self._checkpoint()

    def _checkpoint(self) -> None:
        """Copy the log into the file, while holding the lock for writing.

        SQLite up to 3.51.2 can lose part of a transaction that commits just as a checkpoint begins
        (sqlite.org/wal.html#walresetbug). Its own automatic checkpoints take no such lock, so they are off.
        """
        with self._connection(writes=True) as db, closing(self.connect()) as other:
            db.execute("BEGIN IMMEDIATE")
            other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turn what SQLite and the system raise into errors that say what to do."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(_DAMAGE) or str(error).startswith(_GARBLED):
                raise LibraryDamaged(self.location) from error
            if name.startswith("SQLITE_BUSY"):
                raise LibraryBusy(self.location) from error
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

    def _connection(self, writes: bool) -> sqlite3.Connection:
        key = threading.get_ident(), writes
        if key not in self._connections:
            self._connections[key] = db = self.connect()
            db.executescript(f"PRAGMA query_only = {not writes}; PRAGMA wal_autocheckpoint = 0")
        return self._connections[key]

    def connect(self) -> sqlite3.Connection:
        """Open a connection that the caller must close."""
        db = connect_frozen(self.file) if self._frozen else _connect(self.file)
        try:
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 0")
        except (sqlite3.Error, UnicodeError) as error:
            db.close()
            if isinstance(error, UnicodeError):  # SQLite's message quotes the garbled schema
                raise LibraryDamaged(self.location) from error
            raise
        db.execute("PRAGMA recursive_triggers = ON")  # or a row that is replaced would still be counted
        return db

    def _read_version(self) -> tuple[int, bool]:
        """Return the format's version, and whether an upgrade to it is unfinished."""
        with closing(self.connect()) as db:
            application, version, tables, old_tables = db.execute(
                """SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master),
                (SELECT count(*) FROM sqlite_master WHERE name GLOB 'v1_*')
                FROM pragma_application_id, pragma_user_version"""
            ).fetchone()
        if tables and application != APPLICATION_ID:
            raise ForeignLibrary(f"{self.file} belongs to another program. Choose another folder for the library.")
        if version > VERSION:
            raise LibraryError(f"{self.location} was made by a newer version of Inlier. Update Inlier to open it.")
        return version, bool(old_tables)


def _connect(target: Path | str) -> sqlite3.Connection:
    # Whichever thread closes the library closes every connection.
    return sqlite3.connect(
        target, timeout=_PATIENCE, check_same_thread=False, isolation_level=None, uri=isinstance(target, str)
    )


def _log_of(file: Path) -> Path:
    return file.with_name(file.name + "-wal")


def connect_frozen(file: Path) -> sqlite3.Connection:
    """Open a file without locks or shared memory, which a read-only or full disk has no room for."""
    log = _log_of(file)
    if not (log.exists() and log.stat().st_size):
        return _connect(f"{file.as_uri()}?immutable=1")
    # In exclusive mode, SQLite keeps the index of its log in memory (sqlite.org/wal.html, section 8).
    db = _connect(f"{file.as_uri()}?mode=ro&vfs={'win32' if os.name == 'nt' else 'unix'}-none")
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    return db


@contextmanager
def _suspecting_damage(reader: Reader) -> Iterator[None]:
    """SQLite hands out a garbled row as values of any type, so check the tables after any unforeseen error."""
    try:
        yield
    except InlierError, OSError:
        raise
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, sqlite3.DatabaseError) as error:
        is_from_system = getattr(error, "sqlite_errorname", "").startswith((*_NO_WRITING, "SQLITE_BUSY", "SQLITE_IO"))
        if not is_from_system and not all(map(reader.is_sound, reader.column(_SMALL_TABLES))):
            raise LibraryDamaged(reader.location) from error
        raise

"""Checking a library's file, and copying all that is sound from a damaged one into a new one."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from inlier.engine.errors import LibraryBusy, LibraryDamaged
from inlier.engine.kinds import METADATA, Facts
from inlier.engine.store import derived, photos
from inlier.engine.store.changes import DECISIONS
from inlier.engine.store.connection import COPY_NAME, Reader, Store, Writer, connect_frozen
from inlier.engine.store.schema import OLD

Tick = Callable[[], None]

_CHECKED_BLOBS = {"derived": "bytes", "models": "file", "topics": "dictionary"} | dict.fromkeys(
    ("lookups", "links", "judged_groups"), "bytes"
)
_REBUILT = ("counters", "parts", "waiting", "stand_ins", "left_out", "compared", "links", "judged_groups")
_TYPES = {"INTEGER": int, "REAL": float, "TEXT": str, "BLOB": bytes}
_BATCH = 2000  # rows
_MOST_FAILURES = 200_000  # ids in a row that can't be reached, after which the rest of a table is given up
_WIDEST_GAP = 50_000_000  # between ids; a wider one leads to a garbled id
_FAULTS = (sqlite3.DatabaseError, UnicodeError, MemoryError, OverflowError)  # a garbled length may be enormous
_LOOSE_ENDS = """
    DELETE FROM pictures WHERE content NOT IN (SELECT id FROM contents);
    DELETE FROM files WHERE content NOT NULL AND content NOT IN (SELECT content FROM pictures);
    DELETE FROM contents WHERE id NOT IN (SELECT content FROM pictures);
    DELETE FROM derived WHERE picture NOT IN (SELECT id FROM pictures);
    DELETE FROM vanished WHERE content NOT IN (SELECT id FROM contents) OR content IN (SELECT content FROM files);
    INSERT OR IGNORE INTO vanished (content, since) SELECT id, strftime('%s') FROM contents
        WHERE NOT EXISTS (SELECT 1 FROM files WHERE content = contents.id);
    UPDATE contents SET standing = 'misread'
        WHERE picture_count != (SELECT count(*) FROM pictures WHERE content = contents.id);
    UPDATE pictures SET is_first = 1 WHERE NOT is_first AND id IN (SELECT min(id) FROM pictures GROUP BY content);
    DELETE FROM company WHERE path NOT IN (SELECT path FROM files) OR (taken NOT NULL AND datetime(taken) IS NULL);
    DELETE FROM models WHERE NOT json_valid(fingerprints);
    UPDATE files SET absence = NULL WHERE absence NOT IN (SELECT id FROM absences);
    UPDATE pictures SET taken = NULL WHERE datetime(taken) IS NULL;
    UPDATE pictures SET exposed = NULL WHERE datetime(exposed) IS NULL
"""


def has_sound_structure(reader: Reader) -> bool:
    with suppress(*_FAULTS):
        is_whole = reader.column("PRAGMA integrity_check(1)") == ["ok"]
        return is_whole and not reader.rows("PRAGMA foreign_key_check").fetchall()
    return False


def check_rows(reader: Reader, tick: Tick) -> None:
    """Read every row, and raise LibraryDamaged unless each has values of the right types and passes its checksum."""
    for table in _tables(reader):
        columns = _columns(reader, table)
        for row in reader.rows(f"SELECT {', '.join(columns)} FROM {table}"):
            if not _is_sound(table, columns, row):
                raise LibraryDamaged(reader.location)
            tick()


def count_rows(reader: Reader) -> int:
    return sum(reader.value(f"SELECT count(*) FROM {table}") for table in _tables(reader))


def require_unused(file: Path) -> None:
    """Raise LibraryBusy if another connection has the file open, since it is about to be replaced."""
    with closing(sqlite3.connect(file, timeout=3)) as db:
        try:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except _FAULTS as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise LibraryBusy(file.parent, "is open in") from error


def salvage(damaged: Path, target: Store, tick: Tick) -> None:
    """Fill a new, empty library. Tables of version 1 arrive under the names from which an upgrade takes them."""
    with closing(_open_leniently(damaged)) as db, closing(target.connect()) as new:
        source, writer = Reader(db, target.location), Writer(new, target.location)
        writer.rows("PRAGMA foreign_keys = OFF")
        found, own = _tables(source), _tables(writer)
        is_version_1 = "descriptors" in found
        for table in found:
            name = OLD + table if is_version_1 else table
            if name.startswith(OLD):
                declared = [f"{column} {kind}" for column, kind in _columns(source, table).items()]
                key = ", PRIMARY KEY (id)" if "id INTEGER" in declared else ""
                writer.rows(f"CREATE TABLE {name} ({', '.join(declared)}{key})")
            if (name in own or name.startswith(OLD)) and name not in (*_REBUILT, *DECISIONS):
                _copy(source, table, writer, name, tick)
        for table in () if is_version_1 else DECISIONS:
            _copy_decisions(source, table, writer, tick)
        for statement in _LOOSE_ENDS.split(";"):
            writer.rows(statement)


def finish(writer: Writer) -> None:
    """Once the kinds are registered: drop the rows of no kind, restore the facts, and await all that is missing."""
    writer.rows("DELETE FROM derived WHERE kind NOT IN (SELECT id FROM kinds)")
    writer.rows("DELETE FROM parts")
    for picture, data in derived.every(writer, METADATA.name):
        photos.set_facts(writer, picture, Facts.from_bytes(data))
    derived.await_missing(writer)
    writer.rows("UPDATE folders SET unfinished = 1")


def _open_leniently(file: Path) -> sqlite3.Connection:
    """Open with a writable schema, so that SQLite bears with a file that is cut short or has garbled definitions."""
    if not file.exists():
        return sqlite3.connect(":memory:")
    db = connect_frozen(file)
    db.text_factory = lambda text: text.decode(errors="replace")
    with suppress(*_FAULTS):
        db.execute("PRAGMA writable_schema = ON")
    return db


def _tables(reader: Reader) -> list[str]:
    """List the tables whose definitions can be read."""
    tables = []
    with suppress(*_FAULTS):
        for (name,) in reader.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE '%sqlite%'"):
            if str(name).isidentifier() and _columns(reader, name):
                tables.append(name)
    return tables


def _columns(reader: Reader, table: str) -> dict[str, str]:
    return dict(reader.rows("SELECT name, type FROM pragma_table_info(?)", table))


def _is_sound(table: str, columns: dict[str, str], row: tuple[Any, ...]) -> bool:
    named = dict(zip(columns, row, strict=True))
    if not all(value is None or isinstance(value, _TYPES.get(columns[name], object)) for name, value in named.items()):
        return False
    return table not in _CHECKED_BLOBS or derived.checksum_of(named[_CHECKED_BLOBS[table]] or b"") == named["checksum"]


def _copy_decisions(source: Reader, table: str, writer: Writer, tick: Tick) -> None:
    """Take a table from the second copy if the library's own is damaged."""
    with closing(_open_leniently(writer.location / COPY_NAME)) as db:
        copy = Reader(db, writer.location)
        sound = (each for each in (source, copy) if table in _tables(each) and each.is_sound(table))
        _copy(next(sound, source), table, writer, table, tick)


def _copy(source: Reader, table: str, writer: Writer, name: str, tick: Tick) -> None:
    columns = _columns(writer, name)
    writer.rows("BEGIN")
    for number, row in enumerate(_readable_rows(source, table, list(columns)), 1):
        tick()
        if _is_sound(name, columns, row):
            writer.insert(name, "IGNORE", **dict(zip(columns, row, strict=True)))
        if not number % _BATCH:
            writer.db.executescript("COMMIT; BEGIN")
    writer.rows("COMMIT")


def _readable_rows(source: Reader, table: str, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    """A scan ends at the first bad page, so fetch each row by its id, or else scan from both ends."""
    select = f"SELECT {', '.join(columns)} FROM {table} NOT INDEXED"
    with suppress(*_FAULTS):
        if not source.column("SELECT name FROM pragma_index_info(?)", table):  # only one without rowids is an index
            yield from _rows_by_id(source, table, select)
            return
        key = source.column("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table)
        with suppress(*_FAULTS):
            yield from source.rows(select)
            return
        yield from source.rows(f"{select} ORDER BY {', '.join(f'{column} DESC' for column in key)}")


def _rows_by_id(source: Reader, table: str, select: str) -> Iterator[tuple[Any, ...]]:
    """A garbled id may hide sound ones before it, so a gap is searched for a while before it is jumped."""
    wanted = failures = 0
    while failures < _MOST_FAILURES:
        failures += 1
        with suppress(*_FAULTS):
            found = source.value(f"SELECT rowid FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1", wanted)
            if found is None:
                return
            if failures == _MOST_FAILURES and 0 < found - wanted < _WIDEST_GAP:
                wanted = found
            if found == wanted:
                failures = 0
                yield from source.rows(f"{select} WHERE rowid = ?", wanted).fetchall()
        wanted += 1

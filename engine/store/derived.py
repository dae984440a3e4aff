"""What is computed from pictures: the kinds, their rows, and the rows that are still to be made.

A kind's *basis* names the trained tables or the dictionary behind it; rows of two bases can't be compared. Its
*version* counts the fixes to its code; a row of an older version serves until it is replaced.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from xxhash import xxh3_64_digest as checksum_of

from inlier.engine.errors import LibraryDamaged
from inlier.engine.results import Position
from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.packing import packed

PROVISIONAL = 0  # the version of a row that was made from a thumbnail, and goes on waiting for its file
# One pass over the index, which is quicker than looking up each picture of the view `present`.
_OF_PRESENT = "kind = ? AND picture NOT IN (SELECT id FROM vanished CROSS JOIN pictures USING (content))"
_SWEEP = 2000  # pictures whose retired rows go in one transaction


class Role(StrEnum):
    CURRENT = "current"
    NEXT = "next"  # of the model that the library is moving to
    RETIRED = "retired"  # its rows are being deleted


class Registered(NamedTuple):
    id: int
    name: str
    basis: str
    version: int
    role: Role


class Row(NamedTuple):
    picture: int
    kind: int
    version: int
    data: bytes


class Need(NamedTuple):
    """A picture that lacks rows which are made from its pixels."""

    picture: int
    path: bytes
    digest: bytes
    position: Position
    kinds: list[int]


def verified(reader: Reader, checksum: bytes, data: bytes) -> bytes:
    """Return `data` if it is as it was written. SQLite itself notices no change within a blob."""
    if not isinstance(data, bytes) or checksum_of(data) != checksum:
        raise LibraryDamaged(reader.location)
    return data


def get(reader: Reader, kind: str, picture: int) -> bytes | None:
    """Return a picture's bytes of a kind, or None if it has none."""
    sql = "SELECT checksum, bytes FROM derived WHERE picture = ? AND kind = ?"
    row = reader.rows(sql, picture, reader.kind_ids.get(kind)).fetchone()
    return verified(reader, *row) if row else None


def get_many(reader: Reader, kind: str, pictures: Iterable[int]) -> dict[int, bytes]:
    """Return the bytes of those pictures that have any, in the order of their ids."""
    sql = """SELECT picture, checksum, bytes FROM derived
        WHERE picture IN (SELECT value FROM json_each(?)) AND kind = ? ORDER BY picture"""
    rows = reader.rows(sql, json.dumps([*map(int, pictures)]), reader.kind_ids.get(kind))
    return {picture: verified(reader, checksum, data) for picture, checksum, data in rows}


def between(reader: Reader, kind: str, after: int, last: int) -> Iterator[tuple[int, bytes | None]]:
    """Yield each picture with an id above `after` and up to `last`, vanished ones too, with its bytes or None."""
    sql = """SELECT id, checksum, bytes FROM pictures LEFT JOIN derived ON picture = id AND kind = ?
        WHERE id > ? AND id <= ? ORDER BY id"""
    for picture, checksum, data in reader.rows(sql, reader.kind_ids.get(kind), after, last):
        yield picture, checksum and verified(reader, checksum, data)


def every(reader: Reader, kind: str) -> Iterator[tuple[int, bytes]]:
    """Yield each present picture that has the kind, with its bytes."""
    sql = f"SELECT picture, checksum, bytes FROM derived WHERE {_OF_PRESENT} ORDER BY picture"
    for picture, checksum, data in reader.rows(sql, reader.kind_ids.get(kind)):
        yield picture, verified(reader, checksum, data)


def with_any_bytes(reader: Reader, kind: str) -> list[int]:
    """List the present pictures whose bytes of a kind are not empty."""
    sql = f"SELECT picture FROM derived WHERE {_OF_PRESENT} AND length(bytes) ORDER BY picture"
    return reader.column(sql, reader.kind_ids.get(kind))


def insert(writer: Writer, rows: Iterable[Row]) -> None:
    """Store rows in place of any that their pictures have of those kinds. The more at once, the better they pack."""
    writer.for_each(
        "INSERT OR REPLACE INTO derived (picture, kind, version, bytes, checksum) VALUES (?, ?, ?, ?, ?)",
        ((*row, checksum_of(row.data)) for row in packed(rows, lambda row: len(row.data))),
    )


def fill(writer: Writer, picture: int, kind: Registered, data: bytes) -> bool:
    """Store a row that was waited for. Return False if the picture or the kind has gone meanwhile."""
    if is_wanted := bool(writer.rows("DELETE FROM waiting WHERE picture = ? AND kind = ?", picture, kind.id).rowcount):
        insert(writer, [Row(picture, kind.id, kind.version, data)])
    return is_wanted


def registered(reader: Reader) -> list[Registered]:
    rows = reader.rows("SELECT id, name, basis, version, role FROM kinds ORDER BY id")
    return [Registered(number, name, basis, version, Role(role)) for number, name, basis, version, role in rows]


def add_kind(writer: Writer, name: str, basis: str, role: Role, version: int = 1) -> int:
    """Register a kind. Its id follows from its name and basis, so its rows are known again even if the list is lost."""
    vars(writer).pop("kind_ids", None)
    number = int.from_bytes(checksum_of(f"{name}: {basis}".encode())[:4]) >> 1
    writer.rows(
        """INSERT INTO kinds (id, name, basis, version, role) VALUES (:id, :name, :basis, :version, :role)
        ON CONFLICT DO UPDATE SET name = :name, basis = :basis, role = :role""",
        id=number, name=name, basis=basis, version=version, role=role,
    )  # fmt: skip
    return number


def set_role(writer: Writer, kind: int, role: Role) -> None:
    vars(writer).pop("kind_ids", None)
    writer.rows("UPDATE kinds SET role = ? WHERE id = ?", role, kind)
    if role is Role.RETIRED:
        writer.rows("DELETE FROM waiting WHERE kind = ?", kind)


def set_version(writer: Writer, kind: int, version: int) -> None:
    writer.rows("UPDATE kinds SET version = ? WHERE id = ?", version, kind)


def await_again(writer: Writer, kind: int, extensions: Collection[str] | None) -> None:
    """Have a kind made again for the pictures in files with these extensions, or with None for all."""
    if extensions is None:
        writer.rows("INSERT OR REPLACE INTO waiting (picture, kind) SELECT id, ? FROM pictures", kind)
    sql = """INSERT OR REPLACE INTO waiting (picture, kind) SELECT id, :kind FROM pictures JOIN files USING (content)
        WHERE lower(CAST(substr(path, -length(:extension)) AS TEXT)) = :extension"""
    writer.for_each(sql, [{"kind": kind, "extension": extension} for extension in extensions or ()])


def await_one(writer: Writer, picture: int, kind: str) -> None:
    if kind in writer.kind_ids:
        writer.insert("waiting", "REPLACE", picture=picture, kind=writer.kind_ids[kind])


def await_missing(writer: Writer, picture: int | None = None, kind: int | None = None) -> None:
    """Have every missing row made, or only those of one picture or one kind."""
    chosen = [test for test, value in (("pictures.id = :picture", picture), ("kinds.id = :kind", kind)) if value]
    lacking = "NOT EXISTS (SELECT 1 FROM derived WHERE picture = pictures.id AND kind = kinds.id)"
    writer.rows(
        f"""INSERT OR IGNORE INTO waiting (picture, kind) SELECT pictures.id, kinds.id FROM pictures, kinds
        WHERE {" AND ".join([*chosen, "role != 'retired'", lacking])}""",
        picture=picture,
        kind=kind,
    )


def waiting_for(reader: Reader, kind: str, having: str) -> list[int]:
    """List the pictures that wait for one kind and have another, the last indexed first."""
    sql = """SELECT picture FROM waiting WHERE kind = ?
        AND EXISTS (SELECT 1 FROM derived WHERE picture = waiting.picture AND kind = ?) ORDER BY picture DESC"""
    return reader.column(sql, reader.kind_ids.get(kind), reader.kind_ids.get(having))


def awaiting(reader: Reader, kind: str) -> set[int]:
    """Give the pictures whose row of a kind is missing, or is to be made again."""
    return set(reader.column("SELECT picture FROM waiting WHERE kind = ?", reader.kind_ids.get(kind)))


def is_provisional(reader: Reader, kind: str, picture: int) -> bool:
    sql = "SELECT version FROM derived WHERE picture = ? AND kind = ?"
    return reader.value(sql, picture, reader.kind_ids.get(kind)) == PROVISIONAL


def needs(reader: Reader, kinds: Collection[int], decoders: Callable[[], str]) -> list[Need]:
    """List the pictures that wait for any of these kinds and have a file to read, the newest file first.

    Those that these `decoders` have failed on are left out.
    """
    sql = """SELECT picture, kind, waiting.decoders, path, hash, page, time FROM waiting
        CROSS JOIN pictures ON pictures.id = picture JOIN contents ON contents.id = pictures.content
        JOIN files ON files.content = contents.id
        WHERE kind IN (SELECT value FROM json_each(?)) AND absence IS NULL AND problem IS NULL
        ORDER BY modified DESC, path, picture"""
    files: dict[int, tuple[bytes, bytes, Position]] = {}
    wanted = defaultdict(set)
    for picture, kind, failed, path, digest, page, time in reader.rows(sql, json.dumps([*kinds])):
        if failed is None or failed != decoders():
            files.setdefault(picture, (path, digest, Position(page, time)))
            wanted[picture].add(kind)
    return [Need(picture, *file, sorted(wanted[picture])) for picture, file in files.items()]


def note_failure(writer: Writer, picture: int, decoders: str) -> None:
    writer.rows("UPDATE waiting SET decoders = ? WHERE picture = ?", decoders, picture)


def photos_waiting(reader: Reader, role: Role) -> int:
    """Count the files whose pictures wait for a kind in this role."""
    sql = """SELECT count(*) FROM files WHERE content IN (SELECT content FROM waiting
        CROSS JOIN pictures ON pictures.id = picture JOIN kinds ON kinds.id = kind WHERE role = ?)"""
    return reader.value(sql, role)


def sweep(writer: Writer, kind: int, after: int) -> int | None:
    """Delete some rows of a retired kind. Return the id to go on after, or None once the kind itself has gone."""
    if writer.value("SELECT role FROM kinds WHERE id = ?", kind) != Role.RETIRED:  # it is wanted again
        return None
    last = writer.value("SELECT max(id) FROM (SELECT id FROM pictures WHERE id > ? ORDER BY id LIMIT ?)", after, _SWEEP)
    if last is None:
        writer.rows("DELETE FROM kinds WHERE id = ?", kind)
    writer.rows("DELETE FROM derived WHERE picture > ? AND picture <= ? AND kind = ?", after, last, kind)
    return last

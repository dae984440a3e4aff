"""What a library has been trained with: its model, any that it is moving to, and its topic dictionary."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from inlier.engine.errors import LibraryDamaged
from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.derived import Role, checksum_of, verified

ARCHIVES = {"models": "file", "topics": "dictionary"}  # the column of each table that holds an .npz file


class Adopted(NamedTuple):
    """A model, without its bytes."""

    fingerprints: dict[str, str]
    own_ranker: bool  # or else the one that ships with Inlier is used
    checksum: bytes


def adopted(reader: Reader, role: Role = Role.CURRENT) -> Adopted | None:
    row = reader.rows("SELECT fingerprints, own_ranker, checksum FROM models WHERE role = ?", role).fetchone()
    try:
        return Adopted(json.loads(row[0]), bool(row[1]), row[2]) if row else None
    except ValueError:
        raise LibraryDamaged(reader.location) from None


def file_of(reader: Reader, role: Role = Role.CURRENT) -> bytes | None:
    row = reader.rows("SELECT checksum, file FROM models WHERE role = ?", role).fetchone()
    return verified(reader, *row) if row else None


def put(writer: Writer, role: Role, file: bytes, fingerprints: Mapping[str, str], own_ranker: bool) -> None:
    columns = {"fingerprints": json.dumps(fingerprints), "own_ranker": own_ranker, "checksum": checksum_of(file)}
    writer.insert("models", "REPLACE", role=role, file=file, **columns)


def drop(writer: Writer, role: Role) -> None:
    writer.rows("DELETE FROM models WHERE role = ?", role)


def promote_next(writer: Writer) -> None:
    drop(writer, Role.CURRENT)
    writer.rows("UPDATE models SET role = ?", Role.CURRENT)


def verify_all(reader: Reader) -> None:
    """Raise LibraryDamaged if a model or the topic dictionary is garbled."""
    for role in (Role.CURRENT, Role.NEXT):
        if adopted(reader, role):
            file_of(reader, role)
    topics_dictionary(reader)


def drop_damaged(writer: Writer) -> None:
    for table, blob in ARCHIVES.items():
        for number, checksum, data in writer.rows(f"SELECT rowid, checksum, {blob} FROM {table}").fetchall():
            if checksum_of(data) != checksum:
                writer.rows(f"DELETE FROM {table} WHERE rowid = ?", number)


def topics_name(reader: Reader) -> str | None:
    return reader.value("SELECT name FROM topics")


def topics_dictionary(reader: Reader) -> bytes | None:
    row = reader.rows("SELECT checksum, dictionary FROM topics").fetchone()
    return verified(reader, *row) if row else None


def put_topics(writer: Writer, name: str, dictionary: bytes) -> None:
    drop_topics(writer)
    writer.insert("topics", name=name, checksum=checksum_of(dictionary), dictionary=dictionary)


def drop_topics(writer: Writer) -> None:
    writer.rows("DELETE FROM topics")

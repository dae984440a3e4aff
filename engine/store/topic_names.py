"""The names that the user gave to topics. Each keeps some photos' hashes, so that it outlasts learning again."""

import json
from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from inlier.engine.store.changes import Editor
from inlier.engine.store.connection import Reader

_HASH_BYTES = 32


class Naming(NamedTuple):
    id: int
    name: str
    pictures: list[int]  # of its photos that the library has


def every(reader: Reader) -> list[Naming]:
    sql = "SELECT pictures.id FROM contents JOIN pictures ON content = contents.id WHERE hash = ? AND is_first"
    return [
        Naming(number, name, [found for digest in _split(hashes) if (found := reader.value(sql, digest))])
        for number, name, hashes in reader.rows("SELECT id, name, hashes FROM topic_names ORDER BY id").fetchall()
    ]


def add(editor: Editor, name: str, pictures: Sequence[int]) -> None:
    sql = """SELECT hash FROM pictures JOIN contents ON content = contents.id
        WHERE pictures.id IN (SELECT value FROM json_each(?))"""
    editor.add("topic_names", name=name, hashes=b"".join(editor.column(sql, json.dumps(pictures))))


def remove(editor: Editor, naming: Naming) -> None:
    editor.remove("topic_names", id=naming.id)


def _split(hashes: bytes) -> list[bytes]:
    return [*map(bytes, batched(hashes, _HASH_BYTES, strict=False))]

"""The names of albums and reviews, whose tables are alike."""

import unicodedata
from itertools import count
from typing import Literal

from inlier.engine.errors import InlierError
from inlier.engine.paths import printable
from inlier.engine.store.changes import Editor
from inlier.engine.store.connection import Reader

Kind = Literal["album", "review"]

LONGEST_NAME = 200  # characters


def names(reader: Reader, kind: Kind) -> dict[int, str]:
    return dict(reader.rows(f"SELECT id, name FROM {kind}s ORDER BY id"))


def find(reader: Reader, kind: Kind, name: str) -> int | None:
    """Case, spacing and the way in which accents are typed make no difference."""
    return next((number for number, known in names(reader, kind).items() if _folded(known) == _folded(name)), None)


def require(reader: Reader, kind: Kind, name: str) -> int:
    if (number := find(reader, kind, name)) is None:
        raise InlierError(f"There is no {kind} named “{name}”.")
    return number


def unused(reader: Reader, kind: Kind, name: str) -> str:
    """Add a number to a name if it is taken."""
    start = tidied(name)[: LONGEST_NAME - 10] or kind.capitalize()
    numbered = (f"{start} {number}" if number > 1 else start for number in count(1))
    return next(each for each in numbered if find(reader, kind, each) is None)


def create(editor: Editor, kind: Kind, name: str) -> int:
    return editor.add(f"{kind}s", name=_acceptable(editor, kind, name))["id"]


def rename(editor: Editor, kind: Kind, old: str, new: str) -> None:
    editor.remove(f"{kind}s", id=(number := require(editor, kind, old)))
    editor.add(f"{kind}s", id=number, name=_acceptable(editor, kind, new))


def _acceptable(reader: Reader, kind: Kind, name: str) -> str:
    name = tidied(name)
    if not 0 < len(name) <= LONGEST_NAME:
        raise InlierError(f"The name of the {kind} must have 1 to {LONGEST_NAME} characters.")
    if find(reader, kind, name) is not None:
        raise InlierError(f"Another {kind} is named “{name}”.")
    return name


def tidied(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(printable(name).split()))


def _folded(name: str) -> str:
    return tidied(name).casefold()

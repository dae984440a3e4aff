"""Paths as the record keeps them, and as people read them."""

import os
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

import platformdirs

SEPARATOR = os.fsencode(os.sep)
INDEX_FOLDER, SEAL = "cache", ".seal"  # in a library; and the suffix of the seals on the files there


def default_location() -> Path:
    return platformdirs.user_data_path("Inlier", appauthor=False) / "library"


def stored(path: str | os.PathLike[str]) -> bytes:
    """Return the one spelling of a place, as bytes so that any name survives."""
    return os.fsencode(_as_listed(Path(path).expanduser().resolve()))


def as_on_disk(typed: Path) -> Path:
    """An accent can be part of its letter or follow it, and Linux and Windows take those for different names."""
    spellings = typed, *(Path(unicodedata.normalize(form, str(typed))) for form in ("NFC", "NFD"))
    return next(filter(Path.exists, spellings), typed)


def _as_listed(path: Path) -> Path:
    """macOS and memory cards open a folder in any case, and with its accents composed or not."""
    if not path.name:
        return path
    parent = _as_listed(path.parent)
    with suppress(OSError):
        if (parent / path.name).exists() and path.name not in (names := os.listdir(parent)):  # noqa: PTH208
            return parent / next((name for name in names if _folded(name) == _folded(path.name)), path.name)
    return parent / path.name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def inside(folder: bytes) -> tuple[bytes, bytes]:
    """Return the half-open range of every path below a folder."""
    stem = folder.rstrip(SEPARATOR)
    return stem + SEPARATOR, stem + bytes([SEPARATOR[0] + 1])


def is_within(path: bytes, folder: bytes) -> bool:
    return path == folder or path.startswith(inside(folder)[0])


def moved(path: bytes, old: bytes, new: bytes) -> bytes:
    """Return where a path within the folder `old` lies once that folder is at `new`."""
    return new if path == old else inside(new)[0] + path.removeprefix(inside(old)[0])


def printable(text: str | os.PathLike[str]) -> str:
    """Write the undecodable bytes of a name or message as escapes."""
    return os.fspath(text).encode("utf-8", sys.getfilesystemencodeerrors()).decode("utf-8", "backslashreplace")

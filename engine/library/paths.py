"""Paths as the record keeps them, and as people read them."""

import os
import sys
from pathlib import Path

import platformdirs

SEPARATOR = os.fsencode(os.sep)


def default_location() -> Path:
    return platformdirs.user_data_path("Inlier", appauthor=False) / "library"


def stored(path: str | os.PathLike[str]) -> bytes:
    """One spelling for each place, as bytes so that any name survives."""
    return os.fsencode(Path(path).expanduser().resolve())


def as_path(path: bytes) -> Path:
    return Path(os.fsdecode(path))


def inside(folder: bytes) -> tuple[bytes, bytes]:
    """The half-open range of every path below a folder."""
    stem = folder.rstrip(SEPARATOR)
    return stem + SEPARATOR, stem + bytes([SEPARATOR[0] + 1])


def is_within(path: bytes, folder: bytes) -> bool:
    return path == folder or path.startswith(inside(folder)[0])


def printable(text: str | os.PathLike[str]) -> str:
    """A name or message with its undecodable bytes written as escapes."""
    return os.fspath(text).encode("utf-8", sys.getfilesystemencodeerrors()).decode("utf-8", "backslashreplace")

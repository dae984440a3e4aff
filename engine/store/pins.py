"""How a decision names a photo: by its content, so that it outlasts moves, renames and a rebuilt index."""

import os
from typing import Any, NamedTuple

from inlier.engine.errors import InlierError
from inlier.engine.results import Photo
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader
from inlier.engine.store.photo_list import photo_of

Row = tuple[Any, ...]  # what `photo_of` takes

_TIME = 10  # its place in a row
_NEAREST = f"""{photos.PHOTOS} WHERE content = (SELECT id FROM contents WHERE hash = :hash)
    ORDER BY absence NOT NULL, path != :path, abs(coalesce(page - :page, time - :time, 0)), id LIMIT 1"""


class Pin(NamedTuple):
    hash: bytes
    path: bytes = b""  # says which of some identical files was meant
    page: int | None = None
    time: float | None = None


def pin_of(reader: Reader, photo: Photo) -> Pin:
    if (digest := photos.hash_of(reader, photo.content)) is None:
        raise InlierError(f"{photo.path.name} is no longer in the library.")
    return Pin(digest, os.fsencode(photo.path), photo.page, photo.time)


def row_at(reader: Reader, pin: Pin) -> Row | None:
    """A video keeps the pinned time, which may lie between its indexed frames."""
    row = reader.rows(_NEAREST, **pin._asdict()).fetchone()
    return (*row[:_TIME], pin.time, *row[_TIME + 1 :]) if row and pin.time is not None else row


def photo_at(reader: Reader, pin: Pin) -> Photo | None:
    """Return None while no file of the library has the content."""
    row = row_at(reader, pin)
    return photo_of(*row) if row else None

"""Albums, and the photos that their entries stand for now."""

from collections.abc import Iterable
from typing import NamedTuple

from inlier.engine.results import Album, Photo, Position
from inlier.engine.store import named, pins
from inlier.engine.store.changes import Editor
from inlier.engine.store.connection import Reader
from inlier.engine.store.photo_list import PhotoList, photo_of
from inlier.engine.store.pins import Pin, Row

_LONGEST_CHAIN = 5  # of spares whose covers were spare in their turn


class _Entry(NamedTuple):
    id: int
    pin: Pin
    trait: str


def every(reader: Reader) -> list[Album]:
    sizes = dict(reader.rows("SELECT album, count(*) FROM album_photos GROUP BY album"))
    found = [Album(number, name, sizes.get(number, 0)) for number, name in named.names(reader, "album").items()]
    return sorted(found, key=lambda album: album.name.casefold())


def photos_in(reader: Reader, album: int) -> PhotoList:
    """List those that the library has, each once, in the order in which they were added."""
    rows = (_row_for(reader, entry) for entry in _entries(reader, album))
    return PhotoList(list(dict.fromkeys(filter(None, rows))))


def add(editor: Editor, album: int, chosen: Iterable[Photo]) -> None:
    present = {_identity(photo) for photo in photos_in(editor, album)}
    for photo in chosen:
        if _identity(photo) not in present:
            present.add(_identity(photo))
            editor.add("album_photos", album=album, **pins.pin_of(editor, photo)._asdict(), trait=_trait(photo))


def remove(editor: Editor, album: int, chosen: Iterable[Photo]) -> None:
    unwanted = {_identity(photo) for photo in chosen}
    for entry in _entries(editor, album):
        if (row := _row_for(editor, entry)) and _identity(photo_of(*row)) in unwanted:
            editor.remove("album_photos", id=entry.id)


def delete(editor: Editor, album: int) -> None:
    editor.remove("album_photos", album=album)
    editor.remove("albums", id=album)


def _entries(reader: Reader, album: int) -> list[_Entry]:
    rows = reader.rows("SELECT id, trait, hash, path, page, time FROM album_photos WHERE album = ? ORDER BY id", album)
    return [_Entry(number, Pin(*pin), trait) for number, trait, *pin in rows]


def _row_for(reader: Reader, entry: _Entry) -> Row | None:
    return pins.row_at(reader, entry.pin) or _edited(reader, entry) or _cover(reader, entry.pin)


def _edited(reader: Reader, entry: _Entry) -> Row | None:
    """Another program may have tagged or edited the file, which changes its hash."""
    sql = "SELECT hash FROM files JOIN contents ON id = content WHERE path = ?"
    row = (digest := reader.value(sql, entry.pin.path)) and pins.row_at(reader, entry.pin._replace(hash=digest))
    return row if row and _trait(photo_of(*row)) == entry.trait else None


def _cover(reader: Reader, pin: Pin) -> Row | None:
    """A smaller copy that went to the trash is replaced by the file that made it safe to lose."""
    for _ in range(_LONGEST_CHAIN):
        if not (cover := reader.value("SELECT cover FROM trashed WHERE hash = ? AND cover != hash", pin.hash)):
            break
        if row := pins.row_at(reader, pin := Pin(cover)):
            return row
    return None


def _trait(photo: Photo) -> str:
    """Give what an edit in place usually keeps, and another photo under the same name usually lacks."""
    return photo.exposed.isoformat() if photo.exposed else f"{photo.width} x {photo.height}"


def _identity(photo: Photo) -> tuple[int, Position]:
    return photo.content, photo.position

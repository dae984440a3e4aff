"""What must hold on disk for one file to be let go while another stays."""

import os
from pathlib import Path

from inlier.engine.digest import digest_of
from inlier.engine.disk import is_at_hand, is_placeholder
from inlier.engine.duplicates.companions import Companions
from inlier.engine.images.formats import EXTENSIONS
from inlier.engine.indexing.listing import is_in_phones_bin
from inlier.engine.indexing.scanning import PHOTO_APP_LIBRARIES
from inlier.engine.results import Photo
from inlier.engine.store import photos
from inlier.engine.store.connection import Store

_APP_LIBRARIES = (*(suffix.decode() for suffix in PHOTO_APP_LIBRARIES), ".lrlibrary", ".lrdata", ".cocatalog")


class Safety:
    """Remembers what it has read, until `forget_digests`. Make a new one for each piece of work."""

    def __init__(self, store: Store) -> None:
        self._store, self._companions = store, Companions()
        self._digests: dict[Path, bytes] = {}

    def forget_digests(self) -> None:
        self._digests.clear()

    def preference(self, photo: Photo) -> tuple[object, ...]:
        """Give a sort key for identical files: first one that is there, well named, best accompanied and oldest."""
        absent = not is_at_hand(photo) or photo.path.is_symlink() or is_in_phones_bin(os.fsencode(photo.path.name))
        companions = 0 if absent else self.companions(photo)
        return absent, not is_well_named(photo), -companions, photo.modified, len(str(photo.path)), photo.path

    def companions(self, photo: Photo) -> int:
        return self._companions.count(photo.path)

    def objection(self, spare: Photo, keeper: Photo) -> str:
        """Say why removing `spare` might lose or harm something, or return an empty string."""
        if is_well_named(spare) and not is_well_named(keeper):
            return "the file to keep has no picture's extension"
        try:
            return (
                _objection_to_paths(spare.path, keeper.path)
                or self._objection_to_companions(spare.path, keeper.path)
                or self._objection_to_bytes(keeper)
                or self._objection_to_bytes(spare)
            )
        except OSError as error:
            return f"{error.filename or spare.path} can't be reached"

    def _objection_to_companions(self, spare: Path, keeper: Path) -> str:
        lost = self._companions.lost_with(spare, keeper)
        return f"it comes with {lost}, and the file to keep does not" if lost else ""

    def _objection_to_bytes(self, photo: Photo) -> str:
        """A file can rot, or be edited in place, and keep its size and time."""
        if photo.path not in self._digests:
            self._digests[photo.path] = digest_of(photo.path)
        with self._store.reading() as reader:
            is_as_indexed = photos.content_with(reader, self._digests[photo.path]) == photo.content
        return "" if is_as_indexed else f"{photo.path.name} has changed since it was indexed"


def is_well_named(photo: Photo) -> bool:
    """Whether other programs will know it for what it is. If not, it may be a backup or lie in a cache."""
    return photo.path.suffix.lower() in EXTENSIONS


def _objection_to_paths(spare: Path, keeper: Path) -> str:
    """Opens neither file."""
    if any(part.lower().endswith(_APP_LIBRARIES) for path in (spare, spare.resolve()) for part in path.parts):
        return "it is inside another app's library"
    if spare.is_symlink() or keeper.is_symlink():
        return "it or the file to keep is only a link"
    if spare.samefile(keeper) or spare.resolve() == keeper.resolve():
        return "it is the file to keep, under another name"
    if is_placeholder(spare.stat()) or is_placeholder(keeper.stat()):
        return "it or the file to keep is only in the cloud"
    if is_in_phones_bin(os.fsencode(keeper.name)):
        return "the file to keep is in a phone's bin"
    return ""

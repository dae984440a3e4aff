"""What must hold on disk for one file to be let go while another stays."""

import os
from contextlib import suppress
from pathlib import Path

from inlier.engine.digest import digest_of
from inlier.engine.disk import is_at_hand, is_placeholder
from inlier.engine.duplicates.companions import Companions
from inlier.engine.images.formats import EXTENSIONS
from inlier.engine.indexing.listing import is_in_phones_bin
from inlier.engine.indexing.scanning import PHOTO_APP_LIBRARIES
from inlier.engine.results import FolderRule, Photo
from inlier.engine.store import decided, files, photos
from inlier.engine.store.connection import Store

_APP_LIBRARIES = (*(suffix.decode() for suffix in PHOTO_APP_LIBRARIES), ".lrlibrary", ".lrdata", ".cocatalog")


class Safety:
    """Remembers what it has read, until `forget_digests`. Make a new one for each piece of work."""

    def __init__(self, store: Store) -> None:
        self._store, self._companions = store, Companions()
        self._digests: dict[Path, bytes] = {}
        self.faults = 0  # how often an objection was one that may pass
        with store.reading() as reader:
            self._rules, self._keepers = decided.folder_rules(reader), {*map(str, decided.keepers(reader))}

    def forget_digests(self) -> None:
        self._digests.clear()

    def is_chosen(self, photo: Photo) -> bool:
        """Whether the user has made it a keeper."""
        return str(photo.path) in self._keepers

    def is_preferred(self, photo: Photo) -> bool:
        """Whether it lies in a preferred or protected folder."""
        return bool(self._rules_for(photo.path))

    def preference(self, photo: Photo) -> tuple[object, ...]:
        """Give a sort key for identical files: first the user's choice; then one that is there, well named, in a
        protected or preferred folder, best accompanied and oldest.
        """
        absent = not is_at_hand(photo) or photo.path.is_symlink() or is_in_phones_bin(os.fsencode(photo.path.name))
        standing = not self.is_chosen(photo), absent, not is_well_named(photo)
        place = not self._is_protected(photo.path), not self.is_preferred(photo)
        companions = 0 if absent else self.companions(photo)
        return *standing, *place, -companions, photo.modified, len(str(photo.path)), photo.path

    def circumstances(self, photo: Photo) -> list[object]:
        """Give facts that change whenever an objection might, unless bytes have rotted. No photo is opened."""
        facts: list[object] = [self.is_chosen(photo), sorted(self._rules_for(photo.path))]
        with suppress(OSError):
            if photo.online:
                facts.append(_state_of(photo.path))
                for file in self._companions.of(photo.path):
                    facts += file.name, _state_of(file), len(self._companions.owners_of(file))
        return facts

    def going_with(self, spare: Photo, keeper: Photo) -> tuple[Path, ...]:
        """List the companions that may go with a file. Those that are photos of the library have their own say."""
        with suppress(OSError), self._store.reading() as reader:
            redundant = self._companions.redundant(spare.path, keeper.path)
            return tuple(file for file in redundant if files.picture_of(reader, os.fsencode(file)) is None)
        return ()

    def companions(self, photo: Photo) -> int:
        return self._companions.count(photo.path)

    def objection(self, spare: Photo, keeper: Photo, by_choice: bool = False) -> str:
        """Say why removing `spare` might lose or harm something, or return an empty string.

        If it goes `by_choice`, the user accepts the loss of what only it has. The keeper must still be sound.
        """
        if is_well_named(spare) and not is_well_named(keeper):
            return "the file to keep has no picture's extension"
        if self.is_chosen(spare):
            return "you chose to keep it"
        try:
            return (
                ("its folder is protected" if self._is_protected(spare.path) else "")
                or _objection_to_paths(spare.path, keeper.path)
                or ("" if by_choice else self._objection_to_companions(spare.path, keeper.path))
                or self._objection_to_bytes(keeper)
                or self._objection_to_bytes(spare)
            )
        except OSError as error:
            self.faults += spare.online and keeper.online
            return f"{error.filename or spare.path} can't be reached"

    def _rules_for(self, file: Path) -> set[FolderRule]:
        """A link may lead into a folder that has a rule."""
        paths = (file, file.resolve()) if self._rules else ()
        return {self._rules[folder] for path in paths for folder in path.parents if folder in self._rules}

    def _is_protected(self, file: Path) -> bool:
        return FolderRule.PROTECTED in self._rules_for(file)

    def _objection_to_companions(self, spare: Path, keeper: Path) -> str:
        lost = self._companions.lost_with(spare, keeper)
        return f"it comes with {lost}, and the file to keep does not" if lost else ""

    def _objection_to_bytes(self, photo: Photo) -> str:
        """A file can rot, or be edited in place, and keep its size and time."""
        if photo.path not in self._digests:
            self._digests[photo.path] = digest_of(photo.path)
        with self._store.reading() as reader:
            is_as_indexed = photos.content_with(reader, self._digests[photo.path]) == photo.content
        self.faults += not is_as_indexed
        return "" if is_as_indexed else f"{photo.path.name} has changed since it was indexed"


def _state_of(file: Path) -> tuple[object, ...]:
    """The time of the last change of status also moves when a file is tagged, linked or replaced."""
    status = file.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, is_placeholder(status), file.is_symlink()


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

"""Telling files that were deleted or edited from those in a place that can't be reached.

A place is a library folder, or a subfolder that can go away by itself, such as a mounted disk. It is reached if
anything shows that it is the same place as before: its directory, or one of its photos. Only then do its missing
files count as deleted, and its changed ones as edited. Neither device numbers nor file times have to be stable.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from os.path import dirname
from typing import NamedTuple

from inlier.engine.indexing.listing import Listing
from inlier.engine.store.files import Absence, Directory


class Place(NamedTuple):
    folder: bytes
    absence: Absence | None  # if its files were offline already


class Survey:
    """Sorts the files that are missing or changed by their places, and says which of those are reached."""

    def __init__(
        self,
        files: Mapping[bytes, Absence | None],
        stale: Collection[bytes],
        directories: Mapping[bytes, Directory],
        listing: Listing,
        roots: Collection[bytes],
    ) -> None:
        """`files` and `directories` are what the record knows, and `stale` those files that the listing contradicts."""
        self._directories, self._listing, self._roots = directories, listing, roots
        self.stale: dict[Place, list[bytes]] = defaultdict(list)
        place_of = cache(self._place_of)
        for path in stale:
            self.stale[place_of(dirname(path), files[path])].append(path)
        intact = {(dirname(path), absence) for path, absence in files.items() if path not in stale}
        self._reached = {Place(folder, absence) for start, absence in intact for folder in self._up_from(start)}
        self._reached |= {place for place in self.stale if self._is_unmoved(*place) and self._has_entries(place.folder)}

    def is_reached(self, place: Place) -> bool:
        return place in self._reached

    def look_closer(self, has_its_photos: Callable[[Place, list[bytes]], bool]) -> None:
        """Put a costlier question to each place that is there, and has not been recognised yet."""
        for place, paths in self.stale.items():
            if place not in self._reached and self._has_entries(place.folder) and has_its_photos(place, paths):
                self._reached |= {Place(folder, place.absence) for folder in self._up_from(place.folder)}

    def deleted(self) -> list[bytes]:
        gone = (path for place, paths in self.stale.items() if self._accounts_for_all(place) for path in paths)
        return [path for path in gone if path not in self._listing.files]

    def changed(self) -> set[bytes]:
        """Give the files to read again. Those in other places only share their names with ours."""
        paths = (path for place, paths in self.stale.items() if self.is_reached(place) for path in paths)
        return {path for path in paths if path in self._listing.files}

    def gone_offline(self) -> Iterator[tuple[bytes, Directory | None, list[bytes]]]:
        """Yield each place that has just become unreachable, as it was last seen, with its files."""
        for (folder, absence), paths in self.stale.items():
            was_reachable = not absence or self.is_reached(Place(absence.folder, absence))
            if was_reachable and not self.is_reached(Place(folder, absence)):
                yield folder, self._directories.get(folder), paths

    def _accounts_for_all(self, place: Place) -> bool:
        """Without its directory, an absence may be of several disks, and only one of them be back."""
        return self.is_reached(place) and not (place.absence and place.absence.directory is None)

    def _up_from(self, directory: bytes) -> Iterable[bytes]:
        """Yield the directory and its parents, as far as the nearest root."""
        yield directory
        while directory not in self._roots and directory != (directory := dirname(directory)):
            yield directory

    def _place_of(self, directory: bytes, absence: Absence | None) -> Place:
        for folder in self._up_from(directory):
            if (absence and folder == absence.folder) or self._stands_alone(folder):
                break
        return Place(folder, absence)

    def _stands_alone(self, folder: bytes) -> bool:
        """Whether a folder can be out of reach while its parent is not."""
        before, now = self._directories.get(folder), self._listing.directories.get(folder)
        if folder in self._listing.problems or any(seen and seen.mounted for seen in (before, now)):
            return True
        # A bind mount is on its parent's volume, and shows only when another, empty directory is in its place.
        return folder in self._listing.empty and not self._is_unmoved(folder) and self._is_unmoved(dirname(folder))

    def _is_unmoved(self, folder: bytes, absence: Absence | None = None) -> bool:
        """Whether a folder is the very directory that it was. The tops of two disks can look alike."""
        before = absence.directory if absence and absence.folder == folder else self._directories.get(folder)
        now = self._listing.directories.get(folder)
        return bool(before and now and before.is_same_as(now) and not now.mounted)

    def _has_entries(self, folder: bytes) -> bool:
        """A share that has lost its server can look empty, so an empty folder shows nothing."""
        return folder in self._listing.directories and folder not in self._listing.empty

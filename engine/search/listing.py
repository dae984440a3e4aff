"""Every photo's path in memory, for searches by words."""

import os
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from inlier.engine.paths import SEPARATOR, inside
from inlier.engine.search.names import folded
from inlier.engine.store import decided, photos
from inlier.engine.store.connection import Reader


@dataclass(frozen=True, eq=False)
class Listing:
    paths: list[bytes]  # in order
    names: list[str]  # the same, folded, from the name of their library folder on
    pictures: np.ndarray
    state: tuple[int, int]  # the record's counts of changes, when it was read

    @classmethod
    def of(cls, reader: Reader, earlier: Listing | None) -> Listing:
        """Read the photos, unless they are as they were."""
        state = photos.changes(reader)
        if earlier and earlier.state == state:
            return earlier
        rows = photos.paths_and_pictures(reader)
        paths, pictures = [path for path, _ in rows], np.array([picture for _, picture in rows], np.int64)
        listing = cls(paths, [""] * len(paths), pictures, state)
        for root in reversed(decided.roots(reader)):  # an outer folder has the last word
            span, start = listing.within(root), root.rfind(SEPARATOR) + 1
            listing.names[span] = [folded(os.fsdecode(path[start:])) for path in paths[span]]
        return listing

    def within(self, folder: bytes | None) -> slice:
        return slice(*(bisect_left(self.paths, end) for end in inside(folder))) if folder else slice(None)

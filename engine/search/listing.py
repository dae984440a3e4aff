"""Every photo's path and metadata in memory, for searches by words."""

import os
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from inlier.engine.paths import SEPARATOR, inside
from inlier.engine.search.names import folded
from inlier.engine.store import decided, photos
from inlier.engine.store.connection import Reader
from inlier.engine.store.photo_list import description


@dataclass(frozen=True, eq=False)
class Listing:
    paths: list[bytes]  # in order; a file has an entry for each of its pictures
    names: list[str]  # the same, folded, from the name of their library folder on, and with their metadata
    pictures: np.ndarray
    files: np.ndarray  # a number that the entries of one file share
    state: tuple[int, int]  # the record's counts of changes, when it was read

    @classmethod
    def of(cls, reader: Reader, earlier: Listing | None) -> Listing:
        """Read the photos, unless they are as they were."""
        state = photos.changes(reader)
        if earlier and earlier.state == state:
            return earlier
        rows = photos.described(reader)
        paths, pictures = [row[0] for row in rows], np.array([row[1] for row in rows], np.int64)
        files = np.cumsum([path != before for before, path in pairwise([b"", *paths])], dtype=np.int64)
        listing = cls(paths, [""] * len(paths), pictures, files, state)
        for root in reversed(decided.roots(reader)):  # an outer folder has the last word
            span, start = listing.within(root), root.rfind(SEPARATOR) + 1
            listing.names[span] = [
                folded(f"{os.fsdecode(row[0][start:])} {description(*row[2:])}") for row in rows[span]
            ]
        return listing

    def within(self, folder: bytes | None) -> slice:
        return slice(*(bisect_left(self.paths, end) for end in inside(folder))) if folder else slice(None)

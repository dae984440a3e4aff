"""Many photos, kept as the record's rows until one is asked for."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self, overload

from inlier.engine.paths import SEPARATOR, as_path, inside
from inlier.engine.results import Photo

_LATEST_TIME = 2**33  # seconds; Windows can't convert times outside 1970 to 3000


def photo_of(
    path: bytes, content: int, picture: int, width: int, height: int, size: int, modified: int, *rest: Any
) -> Photo:
    taken, camera, latitude, longitude, damaged, offline = rest
    return Photo(
        as_path(path),
        content,
        picture,
        width,
        height,
        size,
        datetime.fromtimestamp(min(max(modified / 1e9, 86400), _LATEST_TIME)),
        taken and datetime.fromisoformat(taken),
        camera,
        None if latitude is None else (latitude, longitude),
        bool(damaged),
        offline is None,
    )


@dataclass(frozen=True)
class PhotoList(Sequence[Photo]):
    """Quick to make, narrow and sort, even with a whole library in it."""

    _rows: list[tuple[Any, ...]] = field(repr=False)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, at: int) -> Photo: ...
    @overload
    def __getitem__(self, at: slice) -> Self: ...
    def __getitem__(self, at: int | slice) -> Photo | Self:
        return type(self)(self._rows[at]) if isinstance(at, slice) else photo_of(*self._rows[at])

    def within(self, folder: Path) -> PhotoList:
        start, _ = inside(os.fsencode(folder))
        return PhotoList([row for row in self._rows if row[0].startswith(start)])

    def where(self, path_fits: Callable[[str], bool]) -> PhotoList:
        return PhotoList([row for row in self._rows if path_fits(os.fsdecode(row[0]))])

    def by_name(self) -> PhotoList:
        return PhotoList(sorted(self._rows, key=lambda row: os.fsdecode(row[0].rpartition(SEPARATOR)[2]).casefold()))

    def place_of(self, path: Path) -> int | None:
        wanted = os.fsencode(path)
        return next((at for at, row in enumerate(self._rows) if row[0] == wanted), None)

    def folders(self) -> dict[Path, int]:
        """Count the photos that lie directly in each folder."""
        counts = Counter(row[0].rpartition(SEPARATOR)[0] for row in self._rows)
        return {as_path(folder + SEPARATOR): count for folder, count in counts.items()}

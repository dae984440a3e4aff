"""Many photos, kept as the record's rows until one is asked for."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self, overload

from inlier.engine.paths import SEPARATOR, as_path, inside
from inlier.engine.results import Photo

STAR = "★"
_DESCRIBING = 5  # columns at the end of a row
_LATEST_TIME = 2**33  # seconds; Windows can't convert times outside 1970 to 3000


def photo_of(
    path: bytes, content: int, picture: int, width: int, height: int, size: int, modified: int, *rest: Any
) -> Photo:
    damaged, offline, page, time, pages, duration, exposed, latitude, longitude = rest[:-_DESCRIBING]
    taken, camera, caption, keywords, rating = rest[-_DESCRIBING:]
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
        page,
        time,
        pages,
        duration,
        exposed and datetime.fromisoformat(exposed),
        caption,
        tuple(keywords.split("\n")) if keywords else (),
        rating,
    )


def description(
    taken: str | None, camera: str | None, caption: str | None, keywords: str | None, rating: int | None
) -> str:
    """Give the words of a photo's metadata that a search may find."""
    return " ".join(filter(None, (taken and taken[:4], camera, caption, keywords, STAR * (rating or 0))))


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

    def described_so(self, fits: Callable[[str, str], bool]) -> PhotoList:
        """Keep the photos whose path and `description` fit."""
        return PhotoList([row for row in self._rows if fits(os.fsdecode(row[0]), description(*row[-_DESCRIBING:]))])

    def by_name(self) -> PhotoList:
        return PhotoList(sorted(self._rows, key=lambda row: os.fsdecode(row[0].rpartition(SEPARATOR)[2]).casefold()))

    def reversed(self) -> PhotoList:
        return PhotoList(self._rows[::-1])

    def place_of(self, path: Path) -> int | None:
        wanted = os.fsencode(path)
        return next((at for at, row in enumerate(self._rows) if row[0] == wanted), None)

    def places_of(self, paths: Iterable[Path]) -> list[int]:
        wanted = set(map(os.fsencode, paths))
        return [at for at, row in enumerate(self._rows) if row[0] in wanted]

    def folders(self) -> dict[Path, int]:
        """Count the photos that lie directly in each folder."""
        counts = Counter(row[0].rpartition(SEPARATOR)[0] for row in self._rows)
        return {as_path(folder + SEPARATOR): count for folder, count in counts.items()}

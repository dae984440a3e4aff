"""Inlier's public names. The kernels and decoders are imported only when a call needs them."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self

from inlier.engine.errors import InlierError, LibraryBusy, LibraryError, UnreadablePicture
from inlier.engine.images.formats import EXTENSIONS
from inlier.engine.library import catalogue, folders
from inlier.engine.library.control import Cancelled, Control
from inlier.engine.library.indexing import Refresh
from inlier.engine.library.paths import as_path, default_location, printable, stored
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import pictures_in
from inlier.engine.library.workers import all_cores
from inlier.engine.report import Lookup, Outcome, write_csv
from inlier.engine.results import (
    Comparison,
    Description,
    Factor,
    Folder,
    IndexReport,
    Match,
    Photo,
    Progress,
    Region,
    Relation,
    Results,
    Skipped,
    Stage,
    Status,
    Verdict,
)
from inlier.engine.search.index import SearchIndex

if TYPE_CHECKING:
    from inlier.engine.images.decode import Picture
    from inlier.engine.model import Model

__all__ = [
    "EXTENSIONS", "Cancelled", "Comparison", "Control", "Description", "Factor", "Folder", "IndexReport",
    "InlierError", "Library", "LibraryBusy", "LibraryError", "Lookup", "Match", "Outcome", "Photo", "Progress",
    "Region", "Relation", "Results", "Skipped", "Source", "Stage", "Status", "UnreadablePicture", "Verdict",
    "default_location", "describe", "match", "pictures_in", "printable", "read_picture", "write_csv",
]  # fmt: skip

PathLike = str | os.PathLike[str]
Source = PathLike | bytes  # a picture file, or its bytes


class Library:
    """An index of photo folders, kept in a folder of its own. Threads may share it."""

    def __init__(self, location: PathLike | None = None) -> None:
        self.location = as_path(stored(location or default_location()))
        self._record = Record(self.location)
        self._index = SearchIndex(self._record)

    def close(self) -> None:
        self._record.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def model(self) -> "Model":
        """The trained tables that this library uses. Opaque to programs."""
        from inlier.engine.model import Model

        with self._record.snapshot():
            return Model.from_bytes(self._record.tables())

    def index(
        self,
        *paths: PathLike,
        workers: int | None = None,
        on_progress: Callable[[Progress], None] = lambda _: None,
        control: Control | None = None,
    ) -> IndexReport:
        """Add folders and index them; with none, refresh all. Work is committed as it goes."""
        if workers is not None and workers < 1:
            raise ValueError("workers must be at least 1")
        with self._changing():
            added = [stored(path) for path in paths]
            folders.add(self._record, added)
            chosen = added or folders.roots(self._record)
            refresh = Refresh(self._record, chosen, control or Control(), on_progress, self._index.save_if_far_behind)
            report = refresh.run(workers or all_cores())
            if not report.cancelled:
                on_progress(Progress(Stage.SAVING))
                self._index.save_if_behind()
        return report

    def search(
        self,
        query: Source,
        *,
        top: int = 50,
        region: tuple[int, int, int, int] | None = None,
        control: Control | None = None,
    ) -> Results:
        """The best matches, filled up with `similar` ones. Raises Cancelled if `control` is cancelled."""
        from inlier.engine.search.query import Query
        from inlier.engine.search.ranking import Search

        if top < 1:
            raise ValueError("top must be at least 1")
        model, started = self.model, time.perf_counter()
        asked = Query(query, model, Region(*region) if region else None)
        return Search(asked, self._record, self._index, control or Control()).run(top, started)

    def look_up(
        self, queries: Iterable[PathLike], *, top: int = 50, region: tuple[int, int, int, int] | None = None
    ) -> Iterator[Lookup]:
        """Search for each file in turn. One that can't be read gives its error and stops nothing."""
        for query in queries:
            try:
                yield Lookup(os.fspath(query), self.search(query, top=top, region=region))
            except LibraryError:
                raise
            except InlierError as error:
                yield Lookup(os.fspath(query), error=str(error))

    def describe(self, source: Source) -> Description:
        """As the function `describe`, with this library's tables."""
        return _describe(source, self.model)

    def warm_up(self) -> None:
        """Load, and the first time compile, all that a search needs."""
        from inlier.engine.search.warm_up import warm_up

        warm_up(self.model)
        self._index.catch_up()

    def photos(self) -> list[Photo]:
        with self._record.snapshot():
            return catalogue.photos(self._record)

    def thumbnail(self, photo: Photo) -> bytes:
        """A JPEG of about 256 px, there even when the photo is offline. Empty if the photo has been removed."""
        with self._record.snapshot():
            return self._record.value("SELECT jpeg FROM thumbnails WHERE id = ?", photo.content) or b""

    def status(self) -> Status:
        with self._record.snapshot():
            return catalogue.status(self._record)

    def remove(self, folder: PathLike) -> None:
        """Forget one of the library's folders. Like every call here, it leaves the photos alone."""
        with self._changing():
            folders.remove(self._record, stored(folder))

    def exclude(self, folder: PathLike) -> None:
        """Forget a subfolder, and pass over it from now on."""
        with self._changing():
            folders.exclude(self._record, stored(folder))

    def include(self, folder: PathLike) -> None:
        """Undo `exclude`. The next refresh indexes the folder."""
        with self._changing():
            folders.include(self._record, stored(folder))

    def relocate(self, old: PathLike, new: PathLike) -> None:
        """Point a folder or subfolder at its new place."""
        with self._changing():
            folders.relocate(self._record, stored(old), stored(new))

    def prune(self, folder: PathLike) -> int:
        """Forget the photos in a folder that the last refresh found offline, and say how many they were."""
        with self._changing():
            return folders.prune(self._record, stored(folder))

    def changes(self, stop: threading.Event) -> Iterator[None]:
        """Watch the folders. Yields once at the start, then whenever a refresh is due, until `stop` is set."""
        from inlier.engine.library.watching import watch

        return watch(lambda: [as_path(root) for root in folders.roots(self._record)], self.location, stop)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._record.writing():
            yield
            self._record.release_space()


def describe(source: Source) -> Description:
    """A picture's keypoints and their relevance."""
    from inlier.engine.model import shipped_model

    return _describe(source, shipped_model())


def _describe(source: Source, model: "Model") -> Description:
    from inlier.engine.search.description import description_of
    from inlier.engine.search.query import Query

    return description_of(Query(source, model))


def match(a: Source, b: Source) -> Comparison:
    """Compare two pictures. `a` is the query."""
    from inlier.engine.model import shipped_model
    from inlier.engine.search.query import Query
    from inlier.engine.search.trial import compare

    return compare(Query(a, shipped_model()), Query(b, shipped_model()))


def read_picture(source: Source, longest: int | None = None) -> "Picture":
    """Upright sRGB pixels, shrunk to `longest` if they are larger, with the original's size."""
    from inlier.engine.images.decode import decode

    return decode(source, lambda width, height: longest / max(width, height) if longest else 1)

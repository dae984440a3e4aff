"""Inlier's public names. The kernels and decoders are imported only when a call needs them."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from inlier.engine.cdvs.lengths import DESCRIPTOR_EXTENSION, DESCRIPTOR_SIZES, is_descriptor
from inlier.engine.errors import BadDescriptor, InlierError, LibraryBusy, LibraryError, UnreadablePicture, UnsafeRemoval
from inlier.engine.images.formats import EXTENSIONS
from inlier.engine.library import catalogue, folders
from inlier.engine.library.control import Cancelled, Control
from inlier.engine.library.paths import as_path, default_location, printable, stored
from inlier.engine.library.photo_list import PhotoList
from inlier.engine.library.record import Record, is_library
from inlier.engine.library.scanning import pictures_in
from inlier.engine.report import Lookup, Outcome, group_as_json, write_csv, write_groups_csv
from inlier.engine.results import (
    Comparison,
    Description,
    DuplicateGroup,
    Factor,
    Folder,
    IndexReport,
    Match,
    Member,
    OnProgress,
    Photo,
    PhotoTopics,
    Progress,
    Region,
    Relation,
    Results,
    Role,
    Skipped,
    Stage,
    Status,
    Topic,
    Verdict,
)
from inlier.engine.search import spans

if TYPE_CHECKING:
    from inlier.engine.images.decode import Picture
    from inlier.engine.model import Model
    from inlier.engine.search.by_topics import Topics
    from inlier.engine.search.index import LiveIndex

__all__ = [
    "DESCRIPTOR_EXTENSION", "DESCRIPTOR_SIZES", "EXTENSIONS", "BadDescriptor", "Cancelled", "Comparison", "Control",
    "Description", "DuplicateGroup", "Factor", "Folder", "IndexReport", "InlierError", "Library", "LibraryBusy",
    "LibraryError", "Lookup", "Match", "Member", "Outcome", "Photo", "PhotoList", "PhotoTopics", "Progress", "Region",
    "Relation", "Results", "Role", "Skipped", "Source", "Stage", "Status", "Topic", "UnreadablePicture",
    "UnsafeRemoval", "Verdict", "default_location", "describe", "descriptor", "group_as_json", "is_descriptor",
    "is_library", "match", "pictures_in", "printable", "read_picture", "write_csv", "write_groups_csv",
]  # fmt: skip

PathLike = str | os.PathLike[str]
Source = PathLike | bytes  # a picture or descriptor file, or its bytes


class Library:
    """An index of photo folders, kept in a folder of its own. Threads may share it."""

    def __init__(self, location: PathLike | None = None) -> None:
        self.location = as_path(stored(location or default_location()))
        self._record = Record(self.location)
        self._model: tuple[int | None, Model] | None = None

    def close(self) -> None:
        vars(self).pop("_index", None)  # Windows can't remove a folder while its files are mapped
        self._record.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def model(self) -> "Model":
        """The trained tables that this library uses. Opaque to programs."""
        from inlier.engine.model import Model

        with self._record.snapshot():
            key = self._record.model_id()
            if self._model is None or self._model[0] != key:
                self._model = key, Model.from_bytes(self._record.tables())
            return self._model[1]

    @cached_property
    def _index(self) -> "LiveIndex":
        from inlier.engine.search.index import LiveIndex

        return LiveIndex(self._record)

    def use_model(self, file: PathLike) -> None:
        """Adopt a model from `inlier train`. Photos already indexed move to it during the next `index`."""
        from inlier.engine.library import remodelling
        from inlier.engine.model import read_model

        tables = read_model(Path(file)).to_bytes()
        with self._changing():
            remodelling.begin(self._record, tables)

    def index(
        self,
        *paths: PathLike,
        changed: Collection[PathLike] = (),
        workers: int | None = None,
        on_progress: OnProgress = lambda _: None,
        control: Control | None = None,
    ) -> IndexReport:
        """Add folders and index them; with none, refresh all. Work is committed as it goes.

        `changed` is what `changes` yielded. If it is only new files, nothing else is looked at.
        """
        from inlier.engine.library.indexing import Refresh
        from inlier.engine.library.workers import all_cores

        if workers is not None and workers < 1:
            raise ValueError("workers must be at least 1")
        with self._changing():
            added = [stored(path) for path in paths]
            folders.add(self._record, added)
            chosen = added or folders.roots(self._record)
            refresh = Refresh(
                self._record,
                chosen,
                workers or all_cores(),
                control or Control(),
                on_progress,
                self._save_if_far_behind,
            )
            report = refresh.run([] if paths else [os.fsencode(path) for path in changed])
            if not report.cancelled:
                on_progress(Progress(Stage.SAVING))
                if spans.is_behind(self._record):
                    self._save_index()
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
        live = self._index
        from inlier.engine.search import asking

        if top < 1:
            raise ValueError("top must be at least 1")
        while True:
            model, index = self.model, live.current()
            with self._record.snapshot():
                if self.model is model:  # or another process has just finished moving the library to a new one
                    box = Region(*region) if region else None
                    return asking.search(query, box, top, model, self._record, index, control or Control())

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
        from inlier.engine.search import asking

        return asking.describe(source, self.model)

    def match(self, a: Source, b: Source) -> Comparison:
        """As the function `match`, with this library's tables."""
        from inlier.engine.search import asking

        return asking.match(a, b, self.model)

    def descriptor(self, source: Source, size: str = "4k") -> bytes:
        """As the function `descriptor`, with this library's tables."""
        from inlier.engine.search.descriptor_files import write_descriptor

        return write_descriptor(source, size, self.model)

    @cached_property
    def topics(self) -> "Topics":
        from inlier.engine.search.by_topics import Topics

        return Topics(self._record, lambda: self.model)

    def duplicates(
        self, *, on_progress: OnProgress = lambda _: None, control: Control | None = None
    ) -> list[DuplicateGroup]:
        """Identical files and versions of one photo. Raises Cancelled if `control` is cancelled."""
        from inlier.engine.duplicates.groups import find_groups

        index = self._index.current()
        with self._record.snapshot():
            return find_groups(self._record, index, self.model, control or Control(), on_progress)

    def dismiss(self, group: DuplicateGroup) -> None:
        """Remember that these are not duplicates."""
        from inlier.engine.duplicates.groups import dismiss

        with self._record.explaining_errors():
            dismiss(self._record, group)

    def check_removal(self, spare: Photo, keeper: Photo) -> None:
        """Raise UnsafeRemoval unless both are separate files, as indexed, and the keeper has the spare's companions."""
        from inlier.engine.duplicates.trashing import check_removal

        with self._record.snapshot():
            check_removal(self._record, spare, keeper)

    def trash(
        self,
        members: Sequence[Member],
        move: Callable[[Path], None],
        *,
        on_progress: OnProgress = lambda _: None,
        control: Control | None = None,
    ) -> dict[Member, str | None]:
        """Check each spare once more, hand it to `move`, and forget it. `move` raises OSError to refuse.

        The result has None for each member that went, and the reason for each that stayed.
        """
        from inlier.engine.duplicates.trashing import trash_spares

        with self._record.explaining_errors():
            return trash_spares(self._record, members, move, control or Control(), on_progress)

    def warm_up(self) -> None:
        """Load, and the first time compile, all that a search needs."""
        from inlier.engine.search.warm_up import warm_up

        warm_up(self.model)
        self._index.current()

    def photos(self) -> list[Photo]:
        with self._record.snapshot():
            return catalogue.photos(self._record)

    def browse(self) -> PhotoList:
        """The same photos, newest first, in a form that suits a large library."""
        with self._record.snapshot():
            return catalogue.newest_first(self._record)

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

    def changes(self, stop: threading.Event) -> Iterator[set[Path]]:
        """Watch the folders. Yields once at the start, then whenever a refresh is due, until `stop` is set.

        It gives the paths that changed, or none if all must be looked at.
        """
        from inlier.engine.library.watching import watch

        def roots() -> list[Path]:
            with self._record.snapshot():
                return [as_path(root) for root in folders.roots(self._record)]

        return watch(roots, self.location, stop)

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._record.writing():
            removals = self._record.removals()
            yield
            if self._record.removals() != removals and spans.saved(self._record):
                self._save_index()
            self._record.release_space()

    def _save_if_far_behind(self) -> None:
        if spans.is_behind(self._record, far=True):
            self._save_index()

    def _save_index(self) -> None:
        from inlier.engine.search import parts

        parts.save(self._record)


def describe(source: Source) -> Description:
    """A picture's keypoints and their relevance."""
    from inlier.engine.model import shipped_model
    from inlier.engine.search import asking

    return asking.describe(source, shipped_model())


def match(a: Source, b: Source) -> Comparison:
    """Compare two pictures or descriptor files. `a` is the query."""
    from inlier.engine.model import shipped_model
    from inlier.engine.search import asking

    return asking.match(a, b, shipped_model())


def descriptor(source: Source, size: str = "4k") -> bytes:
    """The bytes of a descriptor file, at one of DESCRIPTOR_SIZES."""
    from inlier.engine.model import shipped_model
    from inlier.engine.search.descriptor_files import write_descriptor

    return write_descriptor(source, size, shipped_model())


def read_picture(source: Source, longest: int | None = None) -> "Picture":
    """Upright sRGB pixels, shrunk to `longest` if they are larger, with the original's size."""
    from inlier.engine.images.decode import decode

    return decode(source, lambda width, height: longest / max(width, height) if longest else 1)

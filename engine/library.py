"""What programs call: the Library, and its repair.

Each call imports the layer that does its work, so that the window, `status` and a refresh start without numpy, OpenCV
and numba.
"""

import os
import threading
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from inlier.engine import kinds
from inlier.engine.albums.shelf import Albums
from inlier.engine.control import Control
from inlier.engine.disk import is_at_hand
from inlier.engine.errors import InlierError, LibraryError
from inlier.engine.indexing.status import status
from inlier.engine.paths import as_path, default_location, stored
from inlier.engine.results import (
    Comparison,
    Decision,
    Description,
    DuplicateGroup,
    FolderRule,
    IndexReport,
    Medium,
    Member,
    Network,
    OnProgress,
    Photo,
    Region,
    RepairReport,
    Results,
    Source,
    Stage,
    Status,
    Trashed,
)
from inlier.engine.reviews.lookup import Lookup
from inlier.engine.reviews.review import Review
from inlier.engine.reviews.shelf import Reviews
from inlier.engine.standalone import describe, descriptor, match
from inlier.engine.store import decided, derived, duplicates, models, parts, photos, trashed
from inlier.engine.store.changes import Change, deciding, undo
from inlier.engine.store.connection import Reader, Store
from inlier.engine.store.photo_list import PhotoList

if TYPE_CHECKING:
    from inlier.engine.analysis import Analysis
    from inlier.engine.helpers import Job
    from inlier.engine.index.live import LiveIndex
    from inlier.engine.indexing.models import ModelFile
    from inlier.engine.model.file import Model
    from inlier.engine.networks.runtime import Encoder
    from inlier.engine.search.listing import Listing
    from inlier.engine.search.networks import Networks
    from inlier.engine.topics.browsing import Topics

PathLike = str | os.PathLike[str]

_MOST_OF_A_SUBJECT = 200  # matches that one photo of an album may bring


def _ignore(_: object) -> None:
    pass


def _topic_coder(reader: Reader) -> Callable[[bytes], bytes]:
    from inlier.engine.topics.library import coder

    return coder(reader)


_TOPIC_CODES = kinds.SecondaryKind(kinds.TOPIC_CODE, kinds.WORDS.name, Stage.CODING, _topic_coder)


def _encoder(folder: Path) -> Encoder:
    from inlier.engine.networks.runtime import Encoder

    return Encoder(folder)


_workers_encoder = cache(_encoder)


def _vector(folder: Path, analysis: Analysis) -> bytes:
    from inlier.engine.signatures.vector import vector_bytes

    return vector_bytes(_workers_encoder(folder).picture(analysis.picture.pixels))


def _vector_kind(name: str, folder: Path) -> kinds.Kind:
    _encoder(folder).check_pictures()  # or a worker would fail, and blame each photo
    return kinds.Kind(name, partial(_vector, folder))


def _looking_up(top: int, region: tuple[int, int, int, int] | None, library: Library) -> Callable[[PathLike], Lookup]:
    def look_up(query: PathLike) -> Lookup:
        try:
            return Lookup(os.fspath(query), library.search(query, top=top, region=region))
        except LibraryError:
            raise
        except InlierError as error:
            return Lookup(os.fspath(query), error=str(error))

    return look_up


def _finding(library: Library) -> Callable[[Path], object]:
    from inlier.engine.reviews.found import Finder

    return partial(Finder(library._store, library._search).look_up, control=Control())


def _linking(library: Library) -> Callable[[Sequence[int]], object]:
    from inlier.engine.duplicates.linking import linker

    return linker(library._store, library._index.current(), library.model, Control())


class Library:
    """An index of photo folders, kept in a folder of its own. Threads may share it."""

    _listing: Listing | None = None  # as the last search by words read it

    def __init__(
        self, location: PathLike | None = None, *, on_progress: OnProgress = _ignore, control: Control | None = None
    ) -> None:
        """Open or create a library. One from an older Inlier is upgraded first, which reports its progress."""
        self.location = as_path(stored(location or default_location()))
        self._model: tuple[models.Adopted | None, Model] | None = None
        self._store = Store(self.location)
        self._closing = ExitStack()
        if self._store.needs_upgrade:
            from inlier.engine.store.upgrade import upgraded

            self._store = self._closing.enter_context(upgraded(self._store, control or Control(), on_progress))

    def close(self) -> None:
        vars(self).pop("_index", None)  # Windows can't remove a folder while its files are mapped
        vars(self).pop("_networks", None)
        self._store.close()
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def read_only(self) -> bool:
        """Whether the library's disk was read-only or full when it was opened. It can then only be searched."""
        return self._store.read_only

    @property
    def model(self) -> Model:
        """The library's extractor, with the ranker that goes with it. Opaque to programs."""
        from inlier.engine.model.file import library_model

        with self._store.reading() as reader:
            adopted = models.adopted(reader)
            if self._model is None or self._model[0] != adopted:
                self._model = adopted, library_model(models.file_of(reader), bool(adopted and adopted.own_ranker))
            return self._model[1]

    def use_model(self, file: PathLike) -> None:
        """Adopt a model from `inlier train`. If it describes photos differently, the next `index` moves them."""
        from inlier.engine.indexing.models import adopt

        model = _read_model_file(file)
        with self._store.writing() as writer:
            adopt(writer, model)
            decided.note_change(writer)

    def enable(
        self,
        network: Network | str,
        folder: PathLike | None = None,
        *,
        on_progress: OnProgress = _ignore,
        control: Control | None = None,
    ) -> None:
        """Switch a network on, with its model from the hub or from a folder. The next `index` makes its vectors."""
        from inlier.engine.indexing.networks import switch
        from inlier.engine.networks.install import install

        self._store.require_writable()
        source = as_path(stored(folder)) if folder else None
        switch(self._store, Network(network), install(Network(network), source, control or Control(), on_progress))
        self.rest()

    def disable(self, network: Network | str) -> None:
        """Switch a network off, and drop its vectors. The model stays on this computer."""
        from inlier.engine.indexing.networks import switch

        switch(self._store, Network(network), None)
        self.rest()

    def switch(self, medium: Medium | str, is_on: bool) -> None:
        """Index PDFs or videos from the next `index` on; or forget them, and pass over them from now on."""
        from inlier.engine.indexing.folders import switch

        switch(self._store, Medium(medium), is_on)
        self._drop_what_was_given_up()

    def rest(self) -> None:
        """Free the memory of the networks and their vectors, until a search needs them again."""
        from inlier.engine.memory import release_freed_memory

        vars(self).pop("_networks", None)
        self._listing = None
        release_freed_memory()

    def add(self, *folders: PathLike) -> None:
        """Add folders without indexing them yet."""
        from inlier.engine.indexing.folders import add

        add(self._store, [stored(folder) for folder in folders])

    def index(
        self,
        *paths: PathLike,
        changed: Collection[PathLike] = (),
        workers: int | None = None,
        on_progress: OnProgress = _ignore,
        control: Control | None = None,
    ) -> IndexReport:
        """Add folders and index them; with none, refresh all. Work is committed as it goes.

        `changed` is what `changes` yielded. If it is only new files, nothing else is looked at.
        """
        from inlier.engine.indexing.indexer import Indexer
        from inlier.engine.isolation import all_cores

        if workers is not None and workers < 1:
            raise ValueError("workers must be at least 1")
        chosen = [stored(path) for path in paths]
        with self._store.reading() as reader:
            is_any_new = not set(chosen).issubset(decided.roots(reader))
        if is_any_new:
            self.add(*paths)
        workers, control = workers or all_cores(), control or Control()
        indexer = Indexer(self._store, [_TOPIC_CODES], _vector_kind, self._save_index, workers, control, on_progress)
        return indexer.run(chosen, [] if paths else [os.fsencode(path) for path in changed])

    def search(
        self,
        query: Source,
        *,
        top: int = 50,
        region: tuple[int, int, int, int] | None = None,
        control: Control | None = None,
    ) -> Results:
        """Find the best matches, filled up with `similar` ones. Raise Cancelled if `control` is cancelled.

        Each page or distinct frame of the query is searched for, and each file is listed once, by its best picture.
        """
        if top < 1:
            raise ValueError("top must be at least 1")
        search = partial(self._search, query, control=control or Control(), region=Region(*region) if region else None)
        results = search(top)
        from inlier.engine.reviews.deciding import as_decided

        return as_decided(self._store, results, top, search)

    def search_text(
        self, text: str, *, top: int = 50, most_weak: int | None = None, folder: PathLike | None = None
    ) -> Results:
        """Find photos by their names, folders and metadata and, if words are switched on, by what they show."""
        from inlier.engine.search.listing import Listing
        from inlier.engine.search.meaning import by_words

        if top < 1:
            raise ValueError("top must be at least 1")
        with self._store.reading() as reader:
            within, most_weak = stored(folder) if folder else None, top if most_weak is None else most_weak
            self._listing = listing = Listing.of(reader, self._listing)
            return by_words(text, top, most_weak, within, reader, listing, self._networks)

    def more_like(self, examples: Sequence[Photo], *, top: int = 50) -> Results:
        """Find the other photos that look most like some of the library's. Lookalikes must be switched on."""
        from inlier.engine.search.meaning import more_like

        if top < 1 or not examples:
            raise ValueError("top must be at least 1, and there must be an example")
        with self._store.reading() as reader:
            return more_like(examples, top, reader, self._networks)

    def look_up(
        self, queries: Iterable[PathLike], *, top: int = 50, region: tuple[int, int, int, int] | None = None
    ) -> Iterator[Lookup]:
        """Search for each file in turn. One that can't be read gives its error and stops nothing.

        A long list is shared among the cores. An iterator is read one file at a time.
        """
        job = partial(_looking_up, top, region)
        if not isinstance(queries, Sequence):
            return map(job(self), queries)
        return self._shared_out([*map(os.fspath, queries)], job(self), job)

    def describe(self, source: Source, region: tuple[int, int, int, int] | None = None) -> Description:
        """Do as the function `describe`, with this library's model."""
        return describe(source, self.model, region)

    def match(self, a: Source, b: Source) -> Comparison:
        """Do as the function `match`, with this library's model."""
        return match(a, b, self.model)

    def descriptor(self, source: Source, size: str = "4k") -> bytes:
        """Do as the function `descriptor`, with this library's model."""
        return descriptor(source, size, self.model)

    @cached_property
    def topics(self) -> Topics:
        from inlier.engine.topics.browsing import Topics

        return Topics(self._store, lambda: self.model.extractor, lambda: self._networks, _TOPIC_CODES)

    @cached_property
    def albums(self) -> Albums:
        return Albums(self._store, self._search_with)

    @cached_property
    def reviews(self) -> Reviews:
        return Reviews(self._store, self._review)

    def decide(self, results: Results, photo: Photo | None, decision: Decision | None) -> Change:
        """Remember the user's word about a search's query and a photo, or with None for `decision` take it back.

        Without a photo, NONE confirms that no candidate matches, and None takes back all about the query.
        """
        from inlier.engine.reviews.deciding import decide

        return decide(self._store, results, photo, decision and Decision(decision))

    def undo(self, change: Change) -> Change:
        """Take a decision back. Undoing the result makes it again."""
        return undo(self._store, change)

    def duplicates(
        self, *, recall: bool = False, on_progress: OnProgress = _ignore, control: Control | None = None
    ) -> list[DuplicateGroup]:
        """Group identical files and versions of one photo. Raise Cancelled if `control` is cancelled.

        Only new photos are compared. With `recall`, spares that seem unchanged are not hashed again either.
        """
        from inlier.engine.duplicates.groups import find_groups

        while True:
            model, index = self.model, self._index.current()
            share = partial(self._shared_out, job=_linking)
            groups = find_groups(self._store, index, model, share, recall, control or Control(), on_progress)
            if self.model is model:  # or the library has moved to another model meanwhile
                return groups

    def duplicates_of(self, photo: Photo) -> list[DuplicateGroup]:
        """Give a photo's group as it is now, with any that border on it. Only `duplicates` compares new photos."""
        from inlier.engine.duplicates.groups import groups_around

        return groups_around(self._store, photo)

    def has_compared(self) -> bool:
        """Whether `duplicates` has worked on this library."""
        with self._store.reading() as reader:
            return duplicates.has_compared(reader)

    def forget_comparisons(self) -> None:
        """Have the next `duplicates` compare every photo again. The user's decisions stay."""
        with self._store.writing() as writer:
            duplicates.forget_all(writer)

    def dismiss(self, group: DuplicateGroup) -> Change:
        """Remember that these are not duplicates."""
        from inlier.engine.store import decisions

        with deciding(self._store) as editor:
            decisions.dismiss(editor, {member.photo.content for member in group.members})
        return editor.change

    def choose_keeper(self, group: DuplicateGroup, keeper: Photo) -> Change:
        """Make one of a group's files its keeper from now on."""
        from inlier.engine.store import decisions

        with deciding(self._store) as editor:
            decisions.choose_keeper(editor, keeper, [member.photo for member in group.members])
        return editor.change

    def set_folder_rule(self, folder: PathLike, rule: FolderRule | str | None) -> Change:
        """Have `duplicates` prefer or protect a folder, or with None treat it like any other."""
        from inlier.engine.store import decisions

        with deciding(self._store) as editor:
            decisions.set_folder_rule(editor, stored(folder), FolderRule(rule) if rule else None)
        return editor.change

    def check_removal(self, spare: Photo, keeper: Photo) -> None:
        """Raise UnsafeRemoval unless both are separate files, as indexed, and the keeper has the spare's companions."""
        from inlier.engine.duplicates.trashing import check_removal

        check_removal(self._store, spare, keeper)

    def trash(
        self,
        members: Sequence[Member],
        move: Callable[[Path], Path | None],
        *,
        on_progress: OnProgress = _ignore,
        control: Control | None = None,
    ) -> dict[Member, str | None]:
        """Check each spare once more, hand it to `move`, and forget it. `move` raises OSError to refuse.

        The result has None for each member that went, and the reason for each that stayed. If `move` returns the
        file's new place, `restore` can bring it back.
        """
        from inlier.engine.duplicates.trashing import trash_spares

        outcomes = trash_spares(self._store, members, move, control or Control(), on_progress)
        self._drop_what_was_given_up()
        return outcomes

    def trash_version(self, photo: Photo, group: DuplicateGroup, move: Callable[[Path], Path | None]) -> None:
        """Let one file go though it is not spare. Raise UnsafeRemoval unless the group's keeper is there, and sound."""
        from inlier.engine.duplicates.trashing import trash_version

        trash_version(self._store, photo, group, move)
        self._drop_what_was_given_up()

    def trashed(self) -> list[Trashed]:
        """List what went to the trash and was not restored, the latest first."""
        with self._store.reading() as reader:
            return trashed.history(reader)

    def restore(self, items: Iterable[Trashed]) -> dict[Trashed, str | None]:
        """Bring files back for the next `index`. The result has None for each that is back, or else the reason."""
        from inlier.engine.duplicates.restoring import restore

        return restore(self._store, items)

    def warm_up(self) -> None:
        """Load, and the first time compile, all that a search needs."""
        from inlier.engine.search.warm_up import warm_up

        warm_up(self.model.extractor)
        self._index.current()

    def photos(self) -> list[Photo]:
        """List every photo, in the order of their paths."""
        with self._store.reading() as reader:
            return photos.by_path(reader)

    def browse(self) -> PhotoList:
        """List the same photos, newest first, in a form that suits a large library."""
        with self._store.reading() as reader:
            return photos.newest_first(reader)

    def pictures_of(self, photo: Photo) -> PhotoList:
        """List the pages or indexed frames of a photo's file, in order. A still has one."""
        with self._store.reading() as reader:
            return photos.pictures_of(reader, os.fsencode(photo.path))

    def thumbnail(self, photo: Photo) -> bytes:
        """Return a JPEG of about 256 px, even if the photo is offline. It is empty if the photo has been removed."""
        with self._store.reading() as reader:
            return derived.get(reader, kinds.THUMBNAIL.name, photo.picture) or b""

    def status(self) -> Status:
        with self._store.reading() as reader:
            return status(reader)

    def remove(self, folder: PathLike) -> None:
        """Forget one of the library's folders. Like every call here, it leaves the photos alone."""
        from inlier.engine.indexing.folders import remove

        remove(self._store, stored(folder))
        self._drop_what_was_given_up()

    def exclude(self, folder: PathLike) -> None:
        """Forget a subfolder, and pass over it from now on."""
        from inlier.engine.indexing.folders import exclude

        exclude(self._store, stored(folder))
        self._drop_what_was_given_up()

    def include(self, folder: PathLike) -> None:
        """Undo `exclude`. The next refresh indexes the folder."""
        from inlier.engine.indexing.folders import include

        include(self._store, stored(folder))

    def relocate(self, old: PathLike, new: PathLike) -> None:
        """Point a folder or subfolder at its new place."""
        from inlier.engine.indexing.folders import relocate

        relocate(self._store, stored(old), stored(new))

    def prune(self, folder: PathLike) -> int:
        """Forget the photos in a folder that the last refresh found offline, and say how many they were."""
        from inlier.engine.indexing.folders import prune

        count = prune(self._store, stored(folder))
        self._drop_what_was_given_up()
        return count

    def changes(self, stop: threading.Event) -> Iterator[set[Path]]:
        """Watch the folders. Yield once at the start, then whenever a refresh is due, until `stop` is set.

        It gives the paths that changed, or none if all must be looked at.
        """
        from inlier.engine.indexing.watching import watch

        return watch(self._store, stop)

    @cached_property
    def _index(self) -> LiveIndex:
        from inlier.engine.index.live import LiveIndex

        return LiveIndex(self._store, self._try_to_save_index)

    @cached_property
    def _networks(self) -> Networks:
        from inlier.engine.search.networks import Networks

        return Networks(_encoder)

    def _search(self, query: Source, top: int, control: Control, region: Region | None = None) -> Results:
        """Search without regard to the user's decisions."""
        live = self._index  # its files open while the kernels load
        from inlier.engine.search.pipeline import Search

        while True:
            model, index = self.model, live.current()
            with self._store.reading():
                if self.model is model:  # or another process has just finished moving the library to a new one
                    return Search(model, self._store, index, self._networks, control).run(query, region, top)

    def _search_with(self, photo: Photo, control: Control) -> Results:
        """An offline photo still has its thumbnail."""
        source = photo.source if is_at_hand(photo) else self.thumbnail(photo)
        return self.search(source, top=_MOST_OF_A_SUBJECT, control=control)

    def _review(self, number: int, name: str, queries: list[Path]) -> Review:
        from inlier.engine.reviews.found import Finder

        finder = Finder(self._store, self._search)
        return Review(self._store, finder, partial(self._shared_out, job=_finding), number, name, queries)

    def _shared_out[Result](self, values: Sequence[Any], work: Callable[[Any], Result], job: Job) -> Generator[Result]:
        """A library that can only be read may be an upgraded copy, which a helper could not open."""
        from inlier.engine.helpers import shared_out

        return shared_out(values, work, None if self.read_only else self.location, job)

    def _drop_what_was_given_up(self) -> None:
        from inlier.engine.indexing.indexer import drop_vanished

        if drop_vanished(self._store):
            self._try_to_save_index()
            self._store.release_space()

    def _try_to_save_index(self, damaged: Collection[parts.Span] = ()) -> None:
        """Leave it if the disk takes nothing, or if indexing is under way, which ends by saving the index."""
        from inlier.engine.indexing.lock import indexing_lock

        with suppress(LibraryError, OSError):
            self._store.require_writable()
            with indexing_lock(self.location, wait=0):
                self._save_index(damaged)

    def _save_index(self, damaged: Collection[parts.Span] = ()) -> None:
        from inlier.engine.index.parts import save

        save(self._store, damaged)


def repair(
    location: PathLike | None = None,
    *,
    model: PathLike | None = None,
    on_progress: OnProgress = _ignore,
    control: Control | None = None,
) -> RepairReport:
    """Check a library, and mend it if it is damaged. Close it first, and `index` afterwards to make what was lost.

    `model` is the file of a library's own model, in case its copy is lost.
    """
    from inlier.engine.indexing.repair import repair

    folder = as_path(stored(location or default_location()))
    return repair(folder, _read_model_file(model) if model else None, control or Control(), on_progress)


def _read_model_file(file: PathLike) -> ModelFile:
    from inlier.engine.indexing.models import ModelFile
    from inlier.engine.model.file import has_own_ranker, read_model

    model = read_model(Path(file))
    return ModelFile(model.to_bytes(), has_own_ranker(model))

"""Which of the library's photos are in view: by folder, by words and in what order."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from inlier.engine.api import Coverage, Library, Network, Photo, Reason, Terms
from inlier.gui.phrases import Heading
from inlier.gui.state.catalogue import Catalogue, CatalogueState
from inlier.gui.state.networks import NetworksState
from inlier.gui.work.backend import Backend

MOST_FOUND = 5000  # by words
_MOST_WEAK = 30
_TYPING_MS = 250  # of quiet, before the network is asked


class Order(StrEnum):
    NEWEST = "Newest first"
    OLDEST = "Oldest first"
    NAME = "By name"


class Shown(NamedTuple):
    photos: Sequence[Photo] = ()
    place_of_current: int | None = None
    weak: Sequence[Photo] = ()  # those that hardly fit the words
    coverage: Coverage | None = None  # if content was searched too, and the best come first
    months: Sequence[Heading] = ()
    places_selected: Sequence[int] = ()


@dataclass(frozen=True)
class Filter:
    folder: Path | None = None
    text: str = ""
    order: Order = Order.NEWEST

    def applied_to(self, catalogue: Catalogue, current: Photo | None, selected: Sequence[Photo]) -> Shown:
        """Keep the photos in the folder whose metadata or paths, from their library folder on, hold every word."""
        chosen = catalogue.photos.within(self.folder) if self.folder else catalogue.photos
        if self.text:
            terms = Terms(self.text)
            above = sorted((str(root.path.parent) for root in catalogue.status.folders), key=len)
            chosen = chosen.described_so(lambda path, said: terms.are_in(f"{_from_library_folder(path, above)} {said}"))
        if self.order is not Order.NEWEST:
            chosen = chosen.by_name() if self.order is Order.NAME else chosen.reversed()
        months = [] if self.order is Order.NAME else _months(chosen)
        places = chosen.places_of(photo.path for photo in selected) if len(selected) > 1 else []
        return Shown(chosen, chosen.place_of(current.path) if current else None, months=months, places_selected=places)

    def searched_in(self, library: Library, current: Photo | None) -> Shown:
        results = library.search_text(self.text, top=MOST_FOUND, most_weak=_MOST_WEAK, folder=self.folder)
        strong = [match.photo for match in results.matches if match.reason is not Reason.WEAK]
        weak = [match.photo for match in results.matches if match.reason is Reason.WEAK]
        return Shown(strong, strong.index(current) if current in strong else None, weak, results.coverage)


class PhotosState(QObject):
    asked = Signal()  # the network, whose answer takes a moment
    narrowed = Signal()  # the filter has changed, so the view starts at the top
    refreshed = Signal()  # the library has, so the view keeps its place

    def __init__(self, backend: Backend, catalogue: CatalogueState, networks: NetworksState) -> None:
        super().__init__()
        self.filter, self.shown = Filter(), Shown()
        self.current: Photo | None = None  # the one that the user is on
        self.selected: Sequence[Photo] = ()
        self.is_searching = False
        self._backend, self._catalogue, self._networks = backend, catalogue, networks
        self._answered = self.filter  # the one that is shown
        self._typing = QTimer(self, interval=_TYPING_MS, singleShot=True)
        self._typing.timeout.connect(self._search)
        catalogue.changed.connect(self._refresh)

    def show_folder(self, folder: Path | None) -> None:
        self._narrow(replace(self.filter, folder=folder))

    def set_text(self, text: str) -> None:
        self._narrow(replace(self.filter, text=text.strip()))

    def set_order(self, order: Order) -> None:
        self._narrow(replace(self.filter, order=order))

    def _narrow(self, wanted: Filter) -> None:
        if wanted != self.filter:
            self.filter, self.current, self.selected = wanted, None, ()
            self._select()

    def _refresh(self) -> None:
        """A search under way is left to finish, or a library that keeps changing could starve it."""
        if not self.is_searching:
            self._select()

    def _select(self) -> None:
        self._typing.stop()
        for lane in (self._backend.filtering, self._backend.searching):
            lane.drop(self)
        self.is_searching = bool(self.filter.text) and self._networks.is_on(Network.WORDS)
        if not self.is_searching:
            self._filter()
            return
        self._typing.start()
        if self.filter != self._answered:
            self.asked.emit()

    def _filter(self) -> None:
        if catalogue := self._catalogue.current:
            work = partial(self.filter.applied_to, catalogue, self.current, self.selected)
            self._backend.filtering.submit(work, self._take, key=self)

    def _search(self) -> None:
        work = partial(self.filter.searched_in, self._backend.library, self.current)
        self._backend.searching.submit(work, self._take, self._fall_back_on_names, key=self)

    def _fall_back_on_names(self, problem: str) -> None:
        self._backend.failed.emit(problem)
        self._catalogue.read()  # the model may have been removed
        self._filter()

    def _take(self, shown: Shown) -> None:
        signal = self.refreshed if self.filter == self._answered else self.narrowed
        self.shown, self._answered, self.is_searching = shown, self.filter, False
        signal.emit()


def _months(photos: Sequence[Photo]) -> list[Heading]:
    """Head photos that are in the order of their dates. Only a few of them need looking at."""
    headings, start = [], 0
    while start < len(photos):
        month = _month_of(photos[start])
        headings.append(Heading(start, month))
        start = bisect_left(photos, True, start + 1, key=partial(_is_of_another_month, month))
    return headings


def _is_of_another_month(month: str, photo: Photo) -> bool:
    return _month_of(photo) != month


def _month_of(photo: Photo) -> str:
    return f"{photo.date:%B} {photo.date.year}"


def _from_library_folder(path: str, above: list[str]) -> str:
    return next((path[len(start) :] for start in above if path.startswith(start)), path)

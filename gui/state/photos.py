"""Which of the library's photos are in view: by folder, by name and in what order."""

from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Photo, PhotoList
from inlier.gui.state.catalogue import Catalogue, CatalogueState
from inlier.gui.work.lanes import Lane


@dataclass(frozen=True)
class Filter:
    folder: Path | None = None
    text: str = ""
    by_name: bool = False  # or else the newest come first

    def applied_to(self, catalogue: Catalogue) -> PhotoList:
        """Keep the photos in the folder whose paths, from their library folder on, hold every word of the text."""
        chosen = catalogue.photos.within(self.folder) if self.folder else catalogue.photos
        if terms := self.text.casefold().split():
            above = sorted((str(root.path.parent) for root in catalogue.status.folders), key=len)
            chosen = chosen.where(lambda path: _mentions(path, above, terms))
        return chosen.by_name() if self.by_name else chosen


class PhotosState(QObject):
    narrowed = Signal()  # the filter has changed, so the view starts at the top
    refreshed = Signal()  # the library has, so the view keeps its place

    def __init__(self, catalogue: CatalogueState, lane: Lane) -> None:
        super().__init__()
        self.filter, self.photos = Filter(), PhotoList([])
        self.current: Photo | None = None  # the one that the user is on
        self.place_of_current: int | None = None  # among the photos, when they last changed
        self._catalogue, self._lane = catalogue, lane
        catalogue.changed.connect(self._refresh)

    def show_folder(self, folder: Path | None) -> None:
        self._narrow(replace(self.filter, folder=folder))

    def set_text(self, text: str) -> None:
        self._narrow(replace(self.filter, text=text))

    def set_order(self, by_name: bool) -> None:
        self._narrow(replace(self.filter, by_name=by_name))

    def _narrow(self, wanted: Filter) -> None:
        if wanted != self.filter:
            self.filter, self.current = wanted, None
            self._select(keep_place=False)

    def _refresh(self) -> None:
        self._select(keep_place=True)

    def _select(self, keep_place: bool) -> None:
        catalogue, wanted, current = self._catalogue.current, self.filter, self.current
        if not catalogue:
            return

        def work() -> tuple[PhotoList, int | None]:
            photos = wanted.applied_to(catalogue)
            return photos, photos.place_of(current.path) if current else None

        def done(found: tuple[PhotoList, int | None]) -> None:
            self.photos, self.place_of_current = found
            (self.refreshed if keep_place else self.narrowed).emit()

        self._lane.submit(work, done, key=self)


def _mentions(path: str, above: list[str], terms: list[str]) -> bool:
    shown = next((path[len(start) :] for start in above if path.startswith(start)), path).casefold()
    return all(term in shown for term in terms)

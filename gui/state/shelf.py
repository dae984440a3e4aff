"""What the user has saved: the lists of albums and reviews, and the history of the trash."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Album, Photo, ReviewSummary, Trashed
from inlier.gui import phrases
from inlier.gui.phrases import Heading
from inlier.gui.state.decisions import Decisions, Matter
from inlier.gui.work.backend import Backend


class _Reading(NamedTuple):
    albums: list[Album]
    reviews: list[ReviewSummary]
    trashed: list[Trashed]
    trashed_days: list[Heading]


class Shelf(QObject):
    changed = Signal()

    def __init__(self, backend: Backend, decisions: Decisions) -> None:
        super().__init__()
        self.albums: dict[int, Album] = {}
        self.reviews: dict[int, ReviewSummary] = {}
        self.trashed: list[Trashed] = []
        self.trashed_days: list[Heading] = []
        self.last_album = ""  # that photos were added to
        self._backend, self._library, self._decisions = backend, backend.library, decisions
        decisions.changed.connect(self._follow)

    def read(self) -> None:
        """It shares a lane with the decisions, so that it shows each of them at once."""
        self._backend.deciding.submit(self._fetch, self._take, lambda _: None, key=self)  # the catalogue reports faults

    def add_to_album(self, name: str, photos: Sequence[Photo]) -> None:
        self.last_album = name
        news = f"Added {phrases.count(len(photos), 'photo')} to “{name}”" if photos else f"Made the album “{name}”"
        work = partial(self._library.albums.add, name, photos)
        self._decisions.make("Add to Album", Matter.ALBUMS, work, news, f"Already in “{name}”")

    def remove_from_album(self, album: Album, photos: Sequence[Photo]) -> None:
        news = f"Removed {phrases.count(len(photos), 'photo')} from “{album.name}”"
        work = partial(self._library.albums.remove, album.name, photos)
        self._decisions.make("Remove from Album", Matter.ALBUMS, work, news)

    def rename(self, saved: Album | ReviewSummary, name: str) -> None:
        if isinstance(saved, Album):
            self._decisions.make("Rename", Matter.ALBUMS, partial(self._library.albums.rename, saved.name, name))
        else:
            self._decisions.make("Rename", Matter.REVIEWS, partial(self._library.reviews.rename, saved.name, name))

    def delete(self, saved: Album | ReviewSummary) -> None:
        news = f"Deleted “{saved.name}”"
        if isinstance(saved, Album):
            work = partial(self._library.albums.delete, saved.name)
            self._decisions.make("Delete Album", Matter.ALBUMS, work, news)
        else:
            work = partial(self._library.reviews.delete, saved.name)
            self._decisions.make("Delete Review", Matter.REVIEWS, work, news)

    def _follow(self, matter: Matter) -> None:
        if matter in (Matter.ALBUMS, Matter.REVIEWS, Matter.TRASH):
            self.read()

    def _fetch(self) -> _Reading:
        trashed = self._library.trashed()
        days = phrases.headings(phrases.day(item.moment) for item in trashed)
        known = self.trashed
        return _Reading(
            self._library.albums.all(), self._library.reviews.all(), known if trashed == known else trashed, days
        )

    def _take(self, reading: _Reading) -> None:
        self.albums = {album.id: album for album in reading.albums}
        self.reviews = {review.id: review for review in reading.reviews}
        self.trashed, self.trashed_days = reading.trashed, reading.trashed_days
        self.changed.emit()

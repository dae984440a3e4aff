"""Going from place to place, and back and forward through the history."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Photo
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.shell.pages import Pages
from inlier.gui.state.places import Place, Query, Search, Section, Viewing
from inlier.gui.state.session import Session

_KEPT = 50  # places
_UNSAVED = 0  # stands for the number of a review until it has one


class Navigator(QObject):
    arrived = Signal(object)  # at a Place

    def __init__(self, session: Session, pages: Pages) -> None:
        super().__init__()
        self._session, self._pages = session, pages
        self._history, self._at = [Place(Section.PHOTOS)], 0
        self._shown: Page | None = None
        session.catalogue.changed.connect(self._leave_missing_folder)
        session.shelf.changed.connect(self._leave_deleted)
        session.review.opened.connect(self._name_new_review)

    @property
    def here(self) -> Place:
        return self._history[self._at]

    @property
    def page(self) -> Page:
        return self._pages.page(self.here.section)

    @property
    def folder(self) -> Path | None:
        """The folder whose photos are showing, if any."""
        return self.here.subject if isinstance(self.here.subject, Path) else None

    def go(self, place: Place) -> None:
        if place != self.here:
            self._history = [*self._history[: self._at + 1], place][-_KEPT:]
            self._at = len(self._history) - 1
        self._show()

    def choose(self, place: Place) -> None:
        """Go to one of the sidebar's places. Search is as it was left."""
        self.go(Place(Section.SEARCH, self._session.search.search) if place.section is Section.SEARCH else place)

    def view(self, viewing: Viewing) -> None:
        self.go(Place(Section.VIEWER, viewing))

    def can_step(self, by: int) -> bool:
        return 0 <= self._at + by < len(self._history)

    def step(self, by: int) -> None:
        if self.can_step(by):
            self._at += by
            self._show()

    def search(self, query: Query) -> None:
        self.go(Place(Section.SEARCH, Search(query)))

    def look_up(self, paths: list[Path]) -> None:
        self._session.review.start(paths)
        self.go(Place(Section.REVIEW, _UNSAVED))

    def find_matches(self, photo: Photo) -> None:
        self._with_picture_of(photo, self.search)

    def show_alike(self, photos: Sequence[Photo]) -> None:
        self.go(Place(Section.ALIKE, tuple(photos)))

    def show_topics(self, photo: Photo) -> None:
        self.go(Place(Section.TOPICS, photo))

    def show_relevance(self, picture: Query | Photo) -> None:
        if isinstance(picture, Photo):
            self._with_picture_of(picture, self.show_relevance)
        else:
            self.go(Place(Section.RELEVANCE, picture))

    def filter_photos(self) -> None:
        if self.here.section is not Section.PHOTOS:
            self.go(Place(Section.PHOTOS))
        self._pages.photos.edit_filter()

    def _show(self) -> None:
        if self._shown:
            self._shown.leave()
        page = self._shown = self.page
        self._pages.setCurrentWidget(page)
        page.present(self.here.subject)
        page.setFocus()
        self.arrived.emit(self.here)

    def _leave_missing_folder(self) -> None:
        catalogue = self._session.catalogue.current
        if self.folder and catalogue and not catalogue.has(self.folder):
            self.go(Place(Section.PHOTOS))

    def _leave_deleted(self) -> None:
        (section, subject), shelf = self.here, self._session.shelf
        saved = shelf.albums if section is Section.ALBUM else shelf.reviews
        if isinstance(subject, int) and subject != _UNSAVED and subject not in saved:
            self.go(Place(Section.PHOTOS if section is Section.ALBUM else Section.REVIEW))

    def _name_new_review(self) -> None:
        if review := self._session.review.review:
            unsaved, saved = Place(Section.REVIEW, _UNSAVED), Place(Section.REVIEW, review.id)
            self._history = [saved if place == unsaved else place for place in self._history]
            self.arrived.emit(self.here)

    def _with_picture_of(self, photo: Photo, then: Callable[[Query], None]) -> None:
        """A tile stands for its whole file, and a result for one picture. An offline photo still has its thumbnail."""
        backend, name = self._session.backend, phrases.name(photo.path)
        is_whole_file = self.here.section is Section.PHOTOS and not self._session.photos.filter.text

        def fetch() -> Query:
            if not os.path.isfile(photo.path):  # noqa: PTH113 (never raises)
                return Query(backend.library.thumbnail(photo), name, photo.path)
            query = Query(photo.path, name, photo.path)
            return query if is_whole_file else query.at(photo.position)

        backend.drawing.submit(fetch, then)

"""The window's pages, and its one lazy-import boundary.

Each page is imported and built when it is first needed, so that the window opens without numpy and OpenCV.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget

from inlier.gui.pages.album import AlbumPage
from inlier.gui.pages.alike import AlikePage
from inlier.gui.pages.page import Page
from inlier.gui.pages.photos import PhotosPage
from inlier.gui.pages.skipped import SkippedPage
from inlier.gui.pages.trashed import TrashedPage
from inlier.gui.state.places import Section
from inlier.gui.state.session import Session

if TYPE_CHECKING:
    from inlier.gui.pages.duplicates import DuplicatesPage
    from inlier.gui.pages.relevance import RelevancePage
    from inlier.gui.pages.review import ReviewPage
    from inlier.gui.pages.search import SearchPage
    from inlier.gui.pages.topics import TopicsPage
    from inlier.gui.pages.viewer import ViewerPage


_PAUSE_MS = 50  # between building two pages


class Pages(QStackedWidget):
    built = Signal(object)  # a Page

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._unbuilt = [Section.SEARCH, Section.VIEWER, Section.REVIEW, Section.DUPLICATES]

    @property
    def is_prepared(self) -> bool:
        return not self._unbuilt

    def prepare(self) -> None:
        """Build the larger pages one at a time, so that none has to be built when the user asks for it."""
        self.page(self._unbuilt.pop(0)).ensurePolished()
        if self._unbuilt:
            QTimer.singleShot(_PAUSE_MS, self, self.prepare)

    def page(self, section: Section) -> Page:
        match section:
            case Section.PHOTOS:
                return self.photos
            case Section.SEARCH:
                return self.search
            case Section.REVIEW:
                return self.review
            case Section.TOPICS:
                return self.topics
            case Section.DUPLICATES:
                return self.duplicates
            case Section.SKIPPED:
                return self.skipped
            case Section.RELEVANCE:
                return self.relevance
            case Section.ALIKE:
                return self.alike
            case Section.ALBUM:
                return self.album
            case Section.TRASHED:
                return self.trashed
            case Section.VIEWER:
                return self.viewer

    @cached_property
    def photos(self) -> PhotosPage:
        return self._add(PhotosPage(self._session))

    @cached_property
    def skipped(self) -> SkippedPage:
        return self._add(SkippedPage(self._session))

    @cached_property
    def alike(self) -> AlikePage:
        return self._add(AlikePage(self._session))

    @cached_property
    def album(self) -> AlbumPage:
        return self._add(AlbumPage(self._session))

    @cached_property
    def trashed(self) -> TrashedPage:
        return self._add(TrashedPage(self._session))

    @cached_property
    def viewer(self) -> ViewerPage:
        from inlier.gui.pages.viewer import ViewerPage

        return self._add(ViewerPage(self._session))

    @cached_property
    def search(self) -> SearchPage:
        from inlier.gui.pages.search import SearchPage

        return self._add(SearchPage(self._session))

    @cached_property
    def review(self) -> ReviewPage:
        from inlier.gui.pages.review import ReviewPage

        return self._add(ReviewPage(self._session))

    @cached_property
    def topics(self) -> TopicsPage:
        from inlier.gui.pages.topics import TopicsPage

        return self._add(TopicsPage(self._session))

    @cached_property
    def duplicates(self) -> DuplicatesPage:
        from inlier.gui.pages.duplicates import DuplicatesPage

        return self._add(DuplicatesPage(self._session))

    @cached_property
    def relevance(self) -> RelevancePage:
        from inlier.gui.pages.relevance import RelevancePage

        return self._add(RelevancePage(self._session))

    def _add[SomePage: Page](self, page: SomePage) -> SomePage:
        self.addWidget(page)
        self.built.emit(page)
        return page

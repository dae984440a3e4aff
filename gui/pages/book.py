"""The window's pages. Each is imported and built when it is first needed, so that the window opens quickly."""

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QStackedWidget

from inlier.gui.lists import PictureList
from inlier.gui.pages.page import Page, Section
from inlier.gui.pages.photos import PhotosPage
from inlier.gui.pages.skipped import SkippedPage

if TYPE_CHECKING:
    from inlier.gui.pages.duplicates import DuplicatesPage
    from inlier.gui.pages.many import ManyPage
    from inlier.gui.pages.relevance import RelevancePage
    from inlier.gui.pages.search import SearchPage
    from inlier.gui.pages.topics import TopicsPage
    from inlier.gui.window import Window

SomePage = TypeVar("SomePage", bound=Page)


class Book(QStackedWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._backend = window, window.backend

    def page(self, section: Section) -> Page:
        return getattr(self, section.name.lower())

    @cached_property
    def photos(self) -> PhotosPage:
        return self._add(PhotosPage(self._backend, self._window.folders))

    @cached_property
    def skipped(self) -> SkippedPage:
        return self._add(SkippedPage(self._backend))

    @cached_property
    def search(self) -> "SearchPage":
        from inlier.gui.pages.search import SearchPage

        page = SearchPage(self._backend, ("Choose a Picture…", self._window.choose_pictures))
        page.requested.connect(self._window.search)
        return self._add(page)

    @cached_property
    def many(self) -> "ManyPage":
        from inlier.gui.pages.many import ManyPage

        page = ManyPage(self._backend, ("Choose a Folder…", self._window.choose_lookups))
        page.requested.connect(self._window.search)
        return self._add(page)

    @cached_property
    def topics(self) -> "TopicsPage":
        from inlier.gui.pages.topics import TopicsPage

        page = TopicsPage(self._backend)
        page.requested.connect(self._window.show_topics)
        return self._add(page)

    @cached_property
    def duplicates(self) -> "DuplicatesPage":
        from inlier.gui.pages.duplicates import DuplicatesPage

        return self._add(DuplicatesPage(self._backend))

    @cached_property
    def relevance(self) -> "RelevancePage":
        from inlier.gui.pages.relevance import RelevancePage

        return self._add(RelevancePage(self._backend))

    def _add(self, page: SomePage) -> SomePage:
        commands = self._window.commands
        self.addWidget(page)
        page.changed.connect(self._window.reflect)
        page.opened.connect(commands["Find Matches"].trigger)
        for view in page.findChildren(PictureList):
            view.addActions(commands.menus["&Photo"].actions())
        return page

"""All that one window knows of its library."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from inlier.engine.api import Library
from inlier.gui.state.album import AlbumState
from inlier.gui.state.alike import AlikeState
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.state.decisions import Decisions
from inlier.gui.state.duplicates import DuplicatesState
from inlier.gui.state.networks import NetworksState
from inlier.gui.state.photos import PhotosState
from inlier.gui.state.review import ReviewState
from inlier.gui.state.search import SearchState
from inlier.gui.state.shelf import Shelf
from inlier.gui.state.topics import TopicsState
from inlier.gui.work.backend import Backend

_FIRST_PAINT_MS = 30


class Session(QObject):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self.backend = backend = Backend(library)
        self.catalogue = catalogue = CatalogueState(backend)
        self.networks = NetworksState(backend, catalogue)
        self.photos, self.alike = PhotosState(backend, catalogue, self.networks), AlikeState(backend, catalogue)
        self.decisions = decisions = Decisions(backend)
        self.shelf = shelf = Shelf(backend, decisions)
        self.search, self.review = SearchState(backend, decisions), ReviewState(backend, catalogue, shelf, decisions)
        self.duplicates = DuplicatesState(backend, catalogue, decisions)
        self.topics = TopicsState(backend, catalogue, decisions)
        self.album = AlbumState(backend, shelf)
        catalogue.changed.connect(shelf.read)  # a command may have made an album or a review
        if isinstance(application := QGuiApplication.instance(), QGuiApplication):
            application.applicationStateChanged.connect(self._catch_up)
        QTimer.singleShot(_FIRST_PAINT_MS, self, self._start)

    def close(self) -> None:
        self.search.cancel()
        self.backend.close()

    def _catch_up(self, state: Qt.ApplicationState) -> None:
        """A user who comes back from a terminal may have changed the library there."""
        if state == Qt.ApplicationState.ApplicationActive and self.catalogue.current:
            self.catalogue.read()
            self.shelf.read()

    def _start(self) -> None:
        """One thing after another, since Python's threads only slow each other: photos, then search, then refresh."""
        self.catalogue.read()
        self.backend.reading.submit(lambda: None, lambda _: self.backend.warm_up())

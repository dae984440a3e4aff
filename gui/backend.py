"""An open library, and the threads that work on it."""

import gc
import threading
import time

from PySide6.QtCore import QObject, QTimer, Signal

from inlier.engine.api import Control, Library
from inlier.gui.catalogue import Catalogue
from inlier.gui.indexer import Indexer
from inlier.gui.jobs import Lane
from inlier.gui.tasks import Task
from inlier.gui.thumbnails import Thumbnails

CLOSING = "closing a library"  # the name of the thread that does
_REREAD_SECONDS = 1.5
_FIRST_PAINT_MS = 30


class Backend(QObject):
    catalogued = Signal()
    became_ready = Signal()
    failed = Signal(str)

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library = library
        self.catalogue: Catalogue | None = None
        self.ready = False  # to search without first loading or compiling
        self.searching, self.reading, self.drawing = Lane("searching"), Lane("reading"), Lane("drawing")
        self.indexer, self.thumbnails = Indexer(library), Thumbnails(library)
        self.learning, self.tidying = Task("learning"), Task("tidying")
        owners = self.thumbnails, self.indexer, self.learning, self.tidying
        self._lanes = self.searching, self.reading, self.drawing, *(owner.lane for owner in owners)
        self._search = Control()
        self._next_reading = 0.0
        for lane in self._lanes:
            lane.failed.connect(self.failed)
        self.indexer.changed.connect(self._read_catalogue)
        self.indexer.progressed.connect(self._keep_up)
        QTimer.singleShot(_FIRST_PAINT_MS, self, self._start)

    @property
    def idle(self) -> bool:
        return self.ready and all(lane.idle for lane in self._lanes)

    def new_search(self) -> Control:
        """Cancels the one before."""
        self._search.cancel()
        self._search = Control()
        return self._search

    def close(self) -> None:
        """Returns at once. The library is closed when its threads have finished what they were doing."""
        self._search.cancel()
        self.learning.cancel()
        self.tidying.cancel()
        self.indexer.stop()
        for lane in self._lanes:
            lane.stop()

        def finish() -> None:
            self.indexer.join()
            for lane in self._lanes:
                lane.join()
            self.library.close()

        threading.Thread(target=finish, name=CLOSING, daemon=True).start()

    def _start(self) -> None:
        """One thing after another, since Python's threads only slow each other: photos, then search, then refresh."""
        self._read_catalogue()
        self.reading.submit(lambda: None, lambda _: self._warm_up())

    def _warm_up(self) -> None:
        def finish(problem: str | None) -> None:
            gc.freeze()  # or each full collection would walk the compiler's objects, and stall the window
            self.ready = True
            self.indexer.watch()
            self.became_ready.emit()
            if problem:
                self.failed.emit(problem)

        self.searching.submit(self.library.warm_up, finish, finish)

    def _keep_up(self) -> None:
        if self.indexer.progress and not self.indexer.paused and time.monotonic() > self._next_reading:
            self._read_catalogue()

    def _read_catalogue(self) -> None:
        started, before = time.monotonic(), self.catalogue
        self._next_reading = float("inf")

        def read() -> Catalogue:
            now = Catalogue.read(self.library)
            return before if before and before == now else now

        def done(catalogue: Catalogue) -> None:
            now = time.monotonic()
            self._next_reading = now + max(_REREAD_SECONDS, 30 * (now - started))
            if catalogue is not self.catalogue:
                self.catalogue = catalogue
                self.catalogued.emit()

        self.reading.submit(read, done, key="catalogue")


def wait_for_closing(seconds: float) -> bool:
    """Whether every library that was being closed now is."""
    closing = [thread for thread in threading.enumerate() if thread.name == CLOSING]
    for thread in closing:
        thread.join(seconds)
    return not any(thread.is_alive() for thread in closing)

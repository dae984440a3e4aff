"""An open library, and the threads that work on it."""

import gc
import threading

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Library, Network
from inlier.gui.work.indexer import Indexer
from inlier.gui.work.lanes import Lane
from inlier.gui.work.task import Task
from inlier.gui.work.thumbnails import Thumbnails

_CLOSING = "closing a library"  # the name of the thread that does


class Backend(QObject):
    became_ready = Signal()
    failed = Signal(str)
    met_damage = Signal()

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.library = library
        self.ready = False  # to search without first loading or compiling
        self._lanes: list[Lane] = []
        self._tasks: list[Task] = []
        self.searching = self._lane("searching")
        self.drawing = self._lane("drawing")  # decodes pictures for the viewers
        self.reading = self._lane("reading")  # the catalogue, which may wait for a sleeping disk
        self.filtering = self._lane("filtering")  # touches no disk, so that the filter box never waits
        self.deciding = self._adopt(Lane("deciding", finishes=True))  # the user's own writes to the library
        self.outside = self._lane("outside")  # other programs, and files that are not the library's
        self.learning, self.tidying, self.reviewing = map(self._task, ("learning", "tidying", "reviewing"))
        self.comparing, self.copying, self.gathering = map(self._task, ("comparing", "copying", "gathering"))
        self.fetching = {network: self._task(f"fetching {network}") for network in Network}
        self.indexer = Indexer(library, self._task("indexing"), self.deciding)
        self.thumbnails = Thumbnails(library, self._lane("thumbnails"), self._lane("sharpening"))

    @property
    def idle(self) -> bool:
        return self.ready and all(lane.idle for lane in self._lanes)

    def warm_up(self) -> None:
        """Load all that a search needs, and then start to watch the folders."""

        def finish(problem: str | None) -> None:
            gc.freeze()  # or each full collection would walk the compiler's objects, and stall the window
            self.ready = True
            if not self.library.read_only:
                self.indexer.watch()
            self.became_ready.emit()
            if problem:
                self.failed.emit(problem)

        self.searching.submit(self.library.warm_up, finish, finish)

    def close(self) -> None:
        """Return at once. The library is closed when its threads have finished what they were doing."""
        self.indexer.stop()
        for task in self._tasks:
            task.stop()
        for lane in self._lanes:
            lane.stop()

        def finish() -> None:
            self.indexer.join()
            for lane in self._lanes:
                lane.join()
            self.library.close()

        threading.Thread(target=finish, name=_CLOSING, daemon=True).start()

    def _lane(self, name: str) -> Lane:
        return self._adopt(Lane(name))

    def _task(self, name: str) -> Task:
        self._tasks.append(task := Task(name))
        self._adopt(task.lane)
        return task

    def _adopt(self, lane: Lane) -> Lane:
        lane.failed.connect(self.failed)
        lane.met_damage.connect(self.met_damage)
        self._lanes.append(lane)
        return lane


def wait_for_closing(seconds: float) -> bool:
    """Wait for the libraries that are being closed, and return whether they all are."""
    closing = [thread for thread in threading.enumerate() if thread.name == _CLOSING]
    for thread in closing:
        thread.join(seconds)
    return not any(thread.is_alive() for thread in closing)

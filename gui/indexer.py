"""Every change to the library, one at a time, and the progress of indexing."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from inlier.engine.api import Control, Library, LibraryBusy, Progress, Stage
from inlier.gui.jobs import Lane

_TICK_MS = 200
_RETRY_MS = 5000
_QUIET_SECONDS = 0.7  # a refresh that nobody asked for shows only once it has read for this long


class _Run:
    def __init__(self, quiet: bool) -> None:
        self.quiet, self.control = quiet, Control()
        self.progress = Progress(Stage.SCANNING)
        self.reading_since = float("inf")

    def note(self, progress: Progress) -> None:
        self.progress = progress
        if progress.total:
            self.reading_since = min(self.reading_since, time.monotonic())


class Indexer(QObject):
    progressed = Signal()
    changed = Signal()
    _due = Signal(object)

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.lane = Lane("writing")
        self._library = library
        self._run: _Run | None = None
        self._again = False
        self._pace: deque[tuple[float, int]] = deque(maxlen=100)
        self._ticker = QTimer(self, interval=_TICK_MS)
        self._ticker.timeout.connect(self._tick)
        self._retry = QTimer(self, interval=_RETRY_MS, singleShot=True)
        self._retry.timeout.connect(self._refresh_quietly)
        self._due.connect(self._refresh_quietly)
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="watching", daemon=True)

    @property
    def progress(self) -> Progress | None:
        """None when there is nothing worth showing."""
        run = self._run
        if run and (not run.quiet or time.monotonic() > run.reading_since + _QUIET_SECONDS):
            return run.progress
        return None

    @property
    def paused(self) -> bool:
        return bool(self._run and self._run.control.paused)

    @property
    def rate(self) -> float:
        """Photos a second, lately; 0 until it is known."""
        if len(self._pace) < 5:
            return 0
        (start, first), (end, last) = self._pace[0], self._pace[-1]
        return (last - first) / (end - start)

    def watch(self) -> None:
        self._watcher.start()

    def index(self, *folders: Path) -> None:
        """Add folders, or with none refresh all. It goes ahead of any run under way, which carries on after it."""
        self._again |= self._interrupt()
        self._start(folders, quiet=False)

    def change(self, work: Callable[[], object]) -> None:
        self._interrupt()
        self.lane.submit(work, lambda _: self.changed.emit())
        self._start((), quiet=True)

    def toggle_pause(self) -> None:
        if self._run:
            (self._run.control.resume if self.paused else self._run.control.pause)()
            self._pace.clear()
            self.progressed.emit()

    def stop(self) -> None:
        self._stop.set()
        self._interrupt()
        self._ticker.stop()
        self._retry.stop()
        self.lane.stop()

    def join(self) -> None:
        self.lane.join()
        if self._watcher.is_alive():
            self._watcher.join()

    def _watch(self) -> None:
        for changed in self._library.changes(self._stop):
            self._due.emit(changed)

    def _interrupt(self) -> bool:
        if self._run:
            self._run.control.cancel()
        return self._run is not None

    def _refresh_quietly(self, changed: Collection[Path] = ()) -> None:
        self._again = self._run is not None
        if not self._run and not self._stop.is_set():
            self._start((), quiet=True, changed=changed)

    def _start(self, folders: tuple[Path, ...], quiet: bool, changed: Collection[Path] = ()) -> None:
        run = self._run = _Run(quiet)

        def work() -> bool:
            try:
                self._library.index(*folders, changed=changed, on_progress=run.note, control=run.control)
            except LibraryBusy:
                if not quiet:
                    raise
                return False
            return True

        def done(ran: bool) -> None:
            if not ran:
                self._retry.start()
            self._finish(run)

        def failed(message: str) -> None:
            self.lane.failed.emit(message)
            self._finish(run)

        self._pace.clear()
        self.lane.submit(work, done, failed)
        self._ticker.start()
        self.progressed.emit()

    def _finish(self, run: _Run) -> None:
        if run is self._run:
            self._run = None
            self._ticker.stop()
            if self._again:
                self._refresh_quietly()
        self.changed.emit()
        self.progressed.emit()

    def _tick(self) -> None:
        if progress := self.progress:
            if progress.done and progress.total and not self.paused:
                self._pace.append((time.monotonic(), progress.done))
            self.progressed.emit()

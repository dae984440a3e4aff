"""When to index: on request, after a change to the folders, and whenever the watcher says so."""

import threading
import time
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from inlier.engine.api import STILL_EXTENSIONS, Control, Library, LibraryBusy, OnProgress, Progress, Stage
from inlier.gui.work.lanes import Lane
from inlier.gui.work.task import Task

_RETRY_MS = 5000  # while another process is indexing
_QUIET_SECONDS = 0.7  # a refresh that nobody asked for shows only once it has read for this long


class Indexer(QObject):
    wrote = Signal()  # the library may hold something else now
    _due = Signal(object)

    def __init__(self, library: Library, task: Task, deciding: Lane) -> None:
        super().__init__()
        self.task, self._library, self._deciding = task, library, deciding
        self._shown_from = 0.0  # the time from which the running task is worth showing
        self._again = False  # a refresh is due once it ends
        self._retry = QTimer(self, interval=_RETRY_MS, singleShot=True)
        self._retry.timeout.connect(self._refresh_quietly)
        self._due.connect(self._refresh_quietly)
        task.changed.connect(self._catch_up)
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="watching", daemon=True)

    @property
    def progress(self) -> Progress | None:
        """The task's progress, or None when there is nothing worth showing."""
        return self.task.progress if time.monotonic() >= self._shown_from else None

    def watch(self) -> None:
        self._watcher.start()

    def index(self, *folders: Path) -> None:
        """Add folders, or with none refresh all, ahead of any run under way. If that is paused, it stays so."""
        if self.task.paused:
            self.change(partial(self._library.add, *folders))
        else:
            self._again |= self.task.running
            self._start(folders, quiet=False)

    def refresh(self) -> None:
        """Look at the folders again, without showing it unless that takes a while."""
        self._refresh_quietly()

    def change(self, work: Callable[[], object]) -> None:
        """Change the library's folders. Indexing that is under way, or paused, takes account of it by itself."""

        def done(_: object) -> None:
            self.wrote.emit()
            self._refresh_quietly()

        self._deciding.submit(work, done)

    def stop(self) -> None:
        self._stop.set()
        self._retry.stop()

    def join(self) -> None:
        if self._watcher.is_alive():
            self._watcher.join()

    def _watch(self) -> None:
        for changed in self._library.changes(self._stop):
            self._due.emit(changed)

    def _catch_up(self) -> None:
        if self._again and self.task.running:
            self._refresh_quietly()

    def _refresh_quietly(self, changed: Collection[Path] = ()) -> None:
        """Vectors can take hours, so they give way, and go on after the refresh.

        So do videos, but only to photos, since the one that is being read must start again.
        """
        stage = self.task.progress.stage if self.task.progress and not self.task.paused else None
        has_photos = any(path.suffix.lower() in STILL_EXTENSIONS for path in changed)
        gives_way = stage is Stage.EMBEDDING or (stage is Stage.PAGING and has_photos)
        self._again = self.task.running and not gives_way
        if not self._again and not self._stop.is_set():
            self._start((), quiet=True, changed=changed)

    def _start(self, folders: tuple[Path, ...], quiet: bool, changed: Collection[Path] = ()) -> None:
        def work(on_progress: OnProgress, control: Control) -> bool:
            """Return False if another process is indexing."""

            def note(progress: Progress) -> None:
                if progress.total and not control.cancelled:
                    self._shown_from = min(self._shown_from, time.monotonic() + _QUIET_SECONDS)
                on_progress(progress)

            try:
                self._library.index(*folders, changed=changed, on_progress=note, control=control)
            except LibraryBusy:
                if not quiet:
                    raise
                return False
            return True

        self._shown_from = float("inf") if quiet else 0
        self.task.start(Stage.SCANNING, work, self._finish, self._fail)

    def _finish(self, has_run: bool = True) -> None:
        if not has_run:
            self._retry.start()
        elif self._again:
            self._refresh_quietly()
        self.wrote.emit()

    def _fail(self, problem: str) -> None:
        self.task.lane.failed.emit(problem)
        self._finish()

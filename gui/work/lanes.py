"""Background work. It runs on long-lived threads, and its callbacks always run on the interface thread."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from inlier.engine.api import Cancelled, InlierError, LibraryDamaged
from inlier.gui.phrases import explain

Callback = Callable[[], object]


@dataclass(frozen=True, eq=False)
class _Job:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    key: Hashable


class Lane(QObject):
    """One thread that takes jobs in turn."""

    failed = Signal(str)  # for jobs without a handler of their own
    met_damage = Signal()  # in the library, whoever handles the failure
    finished = Signal()  # a job that was still wanted
    _posted = Signal(object)

    def __init__(self, name: str, finishes: bool = False) -> None:
        """One that `finishes` still does its waiting jobs once it is stopped, without their callbacks."""
        super().__init__()
        self._finishes = finishes
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._wanted: dict[Hashable, _Job] = {}
        self._stopped = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        return not self._wanted

    def submit[Result](
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
        key: Hashable = None,
    ) -> None:
        """Queue a job. It replaces any earlier one with its key: that one is not started, or its result is dropped."""
        if not self._stopped:
            job = _Job(work, done, failed or self.failed.emit, object() if key is None else key)
            self._wanted[job.key] = job
            self._queue.put(job)

    def post(self, callback: Callback) -> None:
        """From within a job, have the interface thread call something."""
        self._posted.emit(callback)

    def drop(self, key: Hashable) -> None:
        self._wanted.pop(key, None)

    def stop(self) -> None:
        self._stopped = True
        if not self._finishes:
            self._wanted.clear()
        self._queue.put(None)

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        while job := self._queue.get():
            if self._wanted.get(job.key) is job:
                self.post(partial(self._deliver, job, self._attempt(job)))

    def _attempt(self, job: _Job) -> Callback:
        """Do the work, and return what the interface thread must then call."""
        try:
            return partial(job.done, job.work())
        except Cancelled:
            return lambda: None
        except (InlierError, OSError) as error:
            if isinstance(error, LibraryDamaged):
                self.post(self.met_damage.emit)
            return partial(job.failed, explain(error))
        except Exception as error:
            return partial(_fail_unexpectedly, job, error)

    def _call(self, callback: Callback) -> None:
        if not self._stopped:
            callback()

    def _deliver(self, job: _Job, callback: Callback) -> None:
        if self._wanted.get(job.key) is job:
            del self._wanted[job.key]
            self.finished.emit()
            callback()


def _fail_unexpectedly(job: _Job, error: Exception) -> None:
    job.failed("Something went wrong inside Inlier.")
    raise error

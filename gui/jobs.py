"""Background work. It runs on long-lived threads, and its callbacks always run on the interface thread."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from inlier.engine.api import Cancelled, InlierError
from inlier.gui.words import explain


@dataclass(frozen=True, eq=False)
class _Job:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    key: Hashable


class Lane(QObject):
    """One thread that takes jobs in turn."""

    failed = Signal(str)  # for jobs without a handler of their own
    _finished = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        self._wanted: dict[Hashable, _Job] = {}
        self._stopped = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        return not self._wanted

    def submit(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
        key: Hashable = None,
    ) -> None:
        """A job replaces any earlier one with its key: that one is not started, or its result is dropped."""
        if not self._stopped:
            job = _Job(work, done, failed or self.failed.emit, object() if key is None else key)
            self._wanted[job.key] = job
            self._queue.put(job)

    def drop(self, key: Hashable) -> None:
        self._wanted.pop(key, None)

    def stop(self) -> None:
        self._stopped = True
        self._wanted.clear()
        self._queue.put(None)

    def join(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        while job := self._queue.get():
            if self._wanted.get(job.key) is job:
                self._finished.emit((job, _attempt(job)))

    def _deliver(self, finished: tuple[_Job, Callable[[], object]]) -> None:
        job, callback = finished
        if self._wanted.get(job.key) is job:
            del self._wanted[job.key]
            callback()


def _attempt(job: _Job) -> Callable[[], object]:
    """Do the work, and return what the interface thread must then call."""
    try:
        return partial(job.done, job.work())
    except Cancelled:
        return lambda: None
    except (InlierError, OSError) as error:
        return partial(job.failed, explain(error))
    except Exception as error:
        return partial(_fail_unexpectedly, job, error)


def _fail_unexpectedly(job: _Job, error: Exception) -> None:
    job.failed("Something went wrong inside Inlier.")
    raise error

"""An unbroken stretch of indexing, which is the only time that the indexing lock is held.

A pause ends the stint, and so does a change to the folders. The next one starts from what has been committed.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext

from inlier.engine.control import Cancelled, Control
from inlier.engine.indexing.reading import Job, Reading, read_files
from inlier.engine.indexing.workers import Workers
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.store import decided, models
from inlier.engine.store.connection import Store, Writer
from inlier.engine.store.derived import Role

_COMMIT_SECONDS = 0.5  # the most work that a crash can cost


class Interrupted(Exception):
    """The stint is over, and the work is not."""


class Stint:
    def __init__(self, store: Store, workers: int, control: Control, on_progress: OnProgress) -> None:
        self.store, self.on_progress = store, on_progress
        self._worker_count, self._control = workers, control
        self._workers: Workers | None = None
        with store.reading() as reader:
            self._folder_changes = decided.changes(reader)

    def checkpoint(self) -> None:
        if self._control.cancelled:
            raise Cancelled
        if self._control.paused:
            raise Interrupted

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """Begin a transaction, unless the user has changed the folders that this stint knows."""
        with self.store.writing() as writer:
            if decided.changes(writer) != self._folder_changes:
                raise Interrupted
            yield writer

    def readings(
        self, jobs: Iterable[Job], role: Role = Role.CURRENT
    ) -> AbstractContextManager[Iterator[Reading | None]]:
        """Read files with one of the library's models."""
        with self.store.reading() as reader:
            if (model := models.file_of(reader, role)) is None:  # the move has just been called off
                raise Interrupted
        self._workers = Workers(self._worker_count, model, self.store.location / "large.lock")
        return closing(read_files(jobs, self._workers))

    def resting(self) -> AbstractContextManager[None]:
        """Free the workers' memory for a while, in the middle of a reading."""
        return self._workers.resting() if self._workers else nullcontext()

    def read(
        self, jobs: Iterable[Job], start: Progress, commit: Callable[[list[Reading]], None], role: Role = Role.CURRENT
    ) -> None:
        """Read files, counting on from `start`, and commit them in short batches and always before stopping."""
        if start.done == start.total:
            return
        self.on_progress(Progress(Stage.PREPARING, start.done, start.total))
        batch: list[Reading] = []
        done, last_commit = start.done, time.monotonic()
        with self.readings(jobs, role) as readings:
            for reading in readings:
                if reading:
                    batch.append(reading)
                    done += 1
                    self.on_progress(Progress(start.stage, done, start.total))
                stopping = self._control.paused or self._control.cancelled
                if batch and (stopping or done == start.total or time.monotonic() > last_commit + _COMMIT_SECONDS):
                    commit(batch)
                    batch, last_commit = [], time.monotonic()
                if stopping:
                    self.checkpoint()

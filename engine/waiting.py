"""Waiting for another process, in a way that shows and can be cancelled."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from inlier.engine.control import Control
from inlier.engine.results import OnProgress, Progress, Stage


@contextmanager
def holding(file: Path, control: Control, on_progress: OnProgress) -> Iterator[None]:
    """Hold the lock on a file, once it is free."""
    lock = FileLock(file)
    while not lock.is_locked:
        control.checkpoint()
        try:
            lock.acquire(timeout=0.2)
        except Timeout:
            on_progress(Progress(Stage.WAITING))
    try:
        yield
    finally:
        lock.release()

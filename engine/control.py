"""Steering long work from another thread."""

import threading


class Cancelled(Exception):
    """Raised inside the work, at its next checkpoint."""


class Control:
    def __init__(self) -> None:
        self._may_run = threading.Event()
        self._may_run.set()
        self.cancelled = False

    @property
    def paused(self) -> bool:
        return not self._may_run.is_set()

    def pause(self) -> None:
        if not self.cancelled:
            self._may_run.clear()

    def resume(self) -> None:
        self._may_run.set()

    def cancel(self) -> None:
        self.cancelled = True
        self._may_run.set()

    def checkpoint(self) -> None:
        self._may_run.wait()
        if self.cancelled:
            raise Cancelled

"""Keeping numpy and OpenCV to one thread while Inlier works. On its small arrays, more would only spin."""

import threading
from contextlib import ContextDecorator, ExitStack

import cv2
from threadpoolctl import ThreadpoolController


class _OneThread(ContextDecorator):
    """The settings belong to the whole process, so the caller gets its own back when the last call has ended."""

    def __init__(self) -> None:
        self._pools = ThreadpoolController()  # it finds the libraries that importing OpenCV and numpy has loaded
        self._lock, self._calls, self._undoing = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._calls:
                self._undoing.enter_context(self._pools.limit(limits=1))
                self._undoing.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)
            self._calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._calls -= 1
            if not self._calls:
                self._undoing.close()


one_thread = _OneThread()

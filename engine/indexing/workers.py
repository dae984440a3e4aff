"""The pool of worker processes.

Plain subprocesses, because multiprocessing runs the caller's script again in each child, and can't say which
file a child died on.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue
from typing import Any

from inlier.engine.errors import LibraryError, PassingFault, UnreadablePicture
from inlier.engine.kinds import Kind

Answer = dict[str, bytes] | UnreadablePicture  # the bytes by the name of their kind, or why there are none

COMMAND = [sys.executable, "-P", "-m", "inlier.engine.indexing.worker"]
if getattr(sys, "frozen", False):  # always the console program, which has standard streams on Windows too
    COMMAND = [str(Path(sys.executable).with_stem("inlier")), "--worker"]
PATIENCE = 600  # seconds for one file, which may include waiting for other large ones
_PATIENCE_TO_START = 1800
CRASHED = "it crashed or hung the decoder"
_KILLED = -9  # the status after SIGKILL

_ENVIRONMENT = {
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"),
    # glibc would otherwise hand image buffers back after each photo, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(96 << 20),
}


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Died(Exception):
    pass


class _Killed(_Died):
    """The system ended the worker, as it does when memory runs out."""


class _Worker:
    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        self.process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | _ENVIRONMENT,
            creationflags=flags,
            process_group=None if flags else 0,  # Ctrl-C is for the parent, and must not look like a crash
        )

    def ask(self, request: object, patience: float) -> Any:
        assert self.process.stdin and self.process.stdout
        deadline, watchdog = time.monotonic() + patience, threading.Timer(patience, self.process.kill)
        watchdog.start()
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            is_on_time = time.monotonic() < deadline
            raise (_Killed if is_on_time and self._was_killed() else _Died)(last_words) from error
        finally:
            watchdog.cancel()

    def _was_killed(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(1) == _KILLED
        return False

    def close(self) -> None:
        self.process.kill()
        with suppress(OSError), self._log, self.process:
            pass


class Workers:
    """Any thread may call `read`. A process starts when there is first work for it."""

    def __init__(self, count: int, model: bytes, large_lock: os.PathLike[str]) -> None:
        self._greeting = model, large_lock
        self._idle: LifoQueue[_Worker | None] = LifoQueue()
        self._all: list[_Worker] = []
        self._stopped = False
        for _ in range(count):
            self._idle.put(None)

    def read(self, source: Path | bytes, kinds: Sequence[Kind]) -> Answer:
        worker = self._idle.get()
        try:
            for _ in range(2):  # the first death may have been the system's doing
                worker = worker or self._start()
                try:
                    return worker.ask((source, kinds), PATIENCE)
                except _Died as death:
                    killed = isinstance(death, _Killed)
                    self._all.remove(worker)
                    worker.close()
                    worker = None
            return (
                PassingFault("the system stopped its decoder, perhaps for lack of memory")
                if killed
                else UnreadablePicture(CRASHED)
            )
        finally:
            self._idle.put(worker)

    def _start(self) -> _Worker:
        try:
            if not self._stopped:
                self._all.append(worker := _Worker())
            if self._stopped:  # again, since `stop` may have just missed the new one
                raise _Died("it was stopped")
            worker.ask(self._greeting, _PATIENCE_TO_START)
        except _Died as error:
            raise LibraryError(f"The indexing process could not start: {error}") from error
        return worker

    def stop(self) -> None:
        """Make every `read` end at once."""
        self._stopped = True
        for worker in self._all.copy():
            worker.process.kill()

    def close(self) -> None:
        for worker in self._all:
            worker.close()

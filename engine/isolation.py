"""Decoding in another process, so that a file which crashes, hangs or swells a decoder takes only that with it.

Plain subprocesses, because multiprocessing runs the caller's script again in each child, and can't say which
file a child died on.
"""

import math
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from inlier.engine.errors import PassingFault, PastLimit, UnreadablePicture

CRASHED = "it crashed or hung the decoder"
_KILLED, _TOO_SLOW, _TOO_LARGE = -9, 71, 72  # a process's status: after SIGKILL, and after it has met its limits
_STILL_AT_WORK = ...  # is sent in place of an answer
_GUARD_SECONDS = 0.05  # between looks at a process's time and memory
_WATCH_SECONDS = 0.5  # between looks at whether an answer is overdue
_ENVIRONMENT = {
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"),
    # glibc would otherwise hand image buffers back after each photo, and fault them in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(96 << 20),
}


class Limits(NamedTuple):
    """What one picture may take. The seconds are the processor's, so a busy computer fails no file."""

    seconds: float
    gigabytes: float


def all_cores() -> int:
    return os.process_cpu_count() or 1


def give_way() -> None:
    """Lower this process's priority. On Windows its parent has done so."""
    if sys.platform != "win32":
        os.nice(10)


def command_for(module: str) -> list[str]:
    """Give the command that runs a module's `serve`."""
    if getattr(sys, "frozen", False):  # always the console program, which has standard streams on Windows too
        return [str(Path(sys.executable).with_stem("inlier")), "--serve", module]
    return [sys.executable, "-P", "-m", module]


class Died(Exception):
    """A process gave no answer. The text is its last words."""

    def __init__(self, last_words: str, status: int | None) -> None:
        super().__init__(last_words)
        self._status = status

    @property
    def met_limits(self) -> bool:
        return self._status in (_TOO_SLOW, _TOO_LARGE)

    def as_fault(self) -> UnreadablePicture:
        if self.met_limits:
            return PastLimit(f"decoding it takes too {'long' if self._status == _TOO_SLOW else 'much memory'}")
        if self._status == _KILLED:
            return PassingFault("the system stopped its decoder, perhaps for lack of memory")
        return UnreadablePicture(CRASHED)


class Process:
    """The parent's end."""

    def __init__(self, command: Sequence[str]) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        self._child = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | _ENVIRONMENT,
            creationflags=flags,
            process_group=None if flags else 0,  # Ctrl-C is for the parent, and must not look like a crash
        )
        self._deadline, self._closed = math.inf, threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def ask(self, request: object, patience: float) -> Any:
        """Raise Died if the process ends, or is silent for `patience` seconds."""
        assert self._child.stdin
        with suppress(OSError):  # listening finds out why
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
        while (answer := self._listen(patience)) is _STILL_AT_WORK:
            pass
        return answer

    def _listen(self, patience: float) -> Any:
        assert self._child.stdout
        self._deadline = deadline = time.monotonic() + patience
        try:
            return pickle.load(self._child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Died(last_words, self._status() if time.monotonic() < deadline else None) from error
        finally:
            self._deadline = math.inf

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            if time.monotonic() > self._deadline:
                self.kill()

    def _status(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            return self._child.wait(5)
        return None

    def kill(self) -> None:
        self._child.kill()

    def close(self) -> None:
        self._closed.set()
        self.kill()
        with suppress(OSError), self._log, self._child:
            pass


class Server:
    """The child's end. It ends itself when it passes its limits, so it can't outlive its parent in an endless loop."""

    def __init__(self) -> None:
        self._answers = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # native decoders print
        self._process, self._last_sent = psutil.Process(), time.monotonic()
        self._seconds = self._deadline = self._most_bytes = 0.0
        self._is_limited = threading.Event()
        threading.Thread(target=self._guard, daemon=True).start()

    def run(self, answer: Callable[[Any], object]) -> None:
        """Answer each request, until the parent closes standard input or dies."""
        with suppress(EOFError, BrokenPipeError):
            while True:
                self.send(answer(self.receive()))

    @contextmanager
    def within(self, limits: Limits) -> Iterator[None]:
        self._seconds, self._deadline = limits.seconds, time.process_time() + limits.seconds
        self._most_bytes = self._process.memory_info().rss + limits.gigabytes * 1e9
        self._is_limited.set()
        try:
            yield
        finally:
            self._is_limited.clear()

    def tick(self) -> None:
        """Note that a long file has got further, which starts its time anew, here and in the parent."""
        self._deadline = time.process_time() + self._seconds
        if time.monotonic() > self._last_sent + 1:
            self.send(_STILL_AT_WORK)

    def receive(self) -> Any:
        return pickle.load(sys.stdin.buffer)

    def send(self, message: object) -> None:
        pickle.dump(message, self._answers)
        self._answers.flush()
        self._last_sent = time.monotonic()

    def _guard(self) -> None:
        while self._is_limited.wait():
            if time.process_time() > self._deadline:
                os._exit(_TOO_SLOW)
            if self._process.memory_info().rss > self._most_bytes:
                os._exit(_TOO_LARGE)
            time.sleep(_GUARD_SECONDS)

"""Sharing a batch of work with processes on the other cores, since threads would only wait for the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from inlier.engine.isolation import Died, Process, all_cores, command_for

COMMAND = command_for("inlier.engine.helper")
FEWEST_ITEMS = 32  # a helper needs about as long to start as half of these take
_MOST_HELPERS = 3  # each holds a search index of its own
_AHEAD = 4  # items for each process
_PATIENCE = 1800  # seconds, for compiling the kernels or for one long video

Job = Callable[[Any], Callable[[Any], Any]]  # given a Library, it gives the work on one item; it is pickled
ShareOut = Callable[[Sequence[Any], Callable[[Any], Any]], Generator[Any]]  # `shared_out`, for some library and job


@dataclass(eq=False)
class _Item:
    value: Any
    answer: Future[list[Any]]  # its result in a list, which is empty if the helper failed


@dataclass
class _Helpers:
    greeting: tuple[Path, Job]
    _own: threading.local = field(default_factory=threading.local)
    _all: list[Process] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _stopped: bool = False

    def start_one(self) -> None:
        """Give the calling thread a process, and wait until that is ready."""
        with suppress(Died, OSError):
            with self._lock:
                if self._stopped:
                    return
                self._all.append(process := Process(COMMAND))
            process.ask(self.greeting, _PATIENCE)
            self._own.process = process

    def ask(self, value: object) -> list[Any]:
        with suppress(Died):
            return process.ask(value, _PATIENCE) if (process := getattr(self._own, "process", None)) else []
        return []

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        for process in self._all:
            process.kill()

    def close(self) -> None:
        for process in self._all:
            process.close()


def shared_out[Result](
    values: Sequence[Any], work: Callable[[Any], Result], library: Path | None, job: Job
) -> Generator[Result]:
    """Yield the result of each value, in order. `job` must give the same as `work`; with no `library`, none helps.

    The caller's thread does whatever no helper has begun, and whatever one fails at, so errors are raised here.
    """
    if not library or len(values) < FEWEST_ITEMS or not (count := min(all_cores() - 1, _MOST_HELPERS)):
        yield from map(work, values)
        return
    helpers = _Helpers((library, job))
    threads = ThreadPoolExecutor(count, initializer=helpers.start_one)
    try:
        items = (_Item(value, threads.submit(helpers.ask, value)) for value in values)
        pending = deque(islice(items, _AHEAD * (count + 1)))
        while pending:
            while not pending[0].answer.done() and (free := next(filter(_taken_back, pending), None)):
                free.answer = Future()
                free.answer.set_result([work(free.value)])
            first = pending.popleft()
            pending.extend(islice(items, 1))
            yield answer[0] if (answer := first.answer.result()) else work(first.value)
    finally:
        helpers.stop()
        threads.shutdown(cancel_futures=True)
        helpers.close()


def _taken_back(item: _Item) -> bool:
    return item.answer.cancel()

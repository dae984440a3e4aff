"""The pool of worker processes."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any, NamedTuple

from inlier.engine.errors import LibraryError
from inlier.engine.isolation import Died, Process, command_for
from inlier.engine.kinds import Kind
from inlier.engine.results import Position

Made = dict[str, bytes]  # one picture's bytes, by the name of their kind
ROUGH = "rough"  # is among those names if the picture was taken from the file's own thumbnail

COMMAND = command_for("inlier.engine.indexing.worker")
PATIENCE = 600  # seconds for one picture, which may include waiting for other large ones
_PATIENCE_TO_START, _PATIENCE_TO_REST = 1800, 1


class Order(NamedTuple):
    """A request for a Made of each of a file's pictures, or of those at some positions."""

    file: Path | bytes
    kinds: Sequence[Kind]
    positions: Sequence[Position] = ()
    in_haste: bool = False  # the file's own thumbnail will do


class Enquiry(NamedTuple):
    """A request that decodes no pixels. The question is pickled, and is called with the file's Header."""

    file: Path
    question: Callable[[Any], object]


class Workers:
    """Any thread may call `ask`. A process starts when there is first work for it."""

    def __init__(self, count: int, model: bytes, large_lock: os.PathLike[str]) -> None:
        self.count, self._greeting = count, (model, large_lock)
        self._idle: LifoQueue[Process | None] = LifoQueue()
        self._all: list[Process] = []
        self._stopped = False
        for _ in range(count):
            self._idle.put(None)

    def ask(self, request: Order | Enquiry) -> Any:
        """Return the answer, or an UnreadablePicture that says why there is none."""
        worker = self._idle.get()
        try:
            for _ in range(2):  # the first death may have been the system's doing
                worker = worker or self._start()
                try:
                    return worker.ask(request, PATIENCE)
                except Died as death:
                    self._end(worker)
                    worker, fault = None, death.as_fault()
                    if death.met_limits:
                        break
            return fault
        finally:
            self._idle.put(worker)

    def _start(self) -> Process:
        try:
            if not self._stopped:
                self._all.append(worker := Process(COMMAND))
            if self._stopped:  # again, since `stop` may have just missed the new one
                raise Died("it was stopped", None)
            worker.ask(self._greeting, _PATIENCE_TO_START)
        except Died as error:
            raise LibraryError(f"The indexing process could not start: {error}") from error
        return worker

    @contextmanager
    def resting(self) -> Iterator[None]:
        """End the processes for a while, to free their memory. One that is busy with a long file goes on."""
        ended = 0
        with suppress(Empty):
            while ended < self.count:
                if worker := self._idle.get(timeout=_PATIENCE_TO_REST):
                    self._end(worker)
                ended += 1
        try:
            yield
        finally:
            for _ in range(ended):
                self._idle.put(None)

    def _end(self, worker: Process) -> None:
        self._all.remove(worker)
        worker.close()

    def stop(self) -> None:
        """Make every `ask` end at once."""
        self._stopped = True
        for worker in self._all.copy():
            worker.kill()

    def close(self) -> None:
        for worker in self._all:
            worker.close()

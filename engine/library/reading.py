"""Reading new and changed files on all cores, in order."""

import hashlib
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import cache
from itertools import islice
from typing import NamedTuple

from inlier.engine.errors import PassingFault, UnreadablePicture
from inlier.engine.library.control import Control
from inlier.engine.library.entry import Entry
from inlier.engine.library.paths import as_path
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import IN_THE_CLOUD, Stamp, is_placeholder, stamp_of
from inlier.engine.library.workers import Workers
from inlier.engine.results import OnProgress, Progress, Stage

CHANGING = "it changed while it was being read"
_DECODERS = ("inlier", "pillow", "pillow-heif", "pillow-jxl-plugin", "rawpy")  # an installer lists only the first
_AHEAD = 8  # files for each worker
_HEARTBEAT = 0.1
_COMMIT_SECONDS = 0.5


class Reading(NamedTuple):
    path: bytes
    stamp: Stamp | None  # None where trying again may help
    digest: bytes = b""
    entry: Entry | None = None  # None if the content was known, or there is a problem
    problem: str | None = None


@cache
def decoders() -> str:
    """Name the versions of Inlier and its decoders. A file that others could not read is worth another try."""
    from importlib import metadata

    return " ".join(package.version for name in _DECODERS for package in metadata.distributions(name=name))


def digest_of(path: os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def read_files(
    record: Record, paths: Sequence[bytes], worker_count: int, tables: bytes, is_known: Callable[[bytes], object]
) -> Generator[Reading | None, None, None]:
    """Yields None now and then while it waits, so that the caller can commit or stop."""
    workers = Workers(worker_count, tables, record.location / "large.lock")

    def read(path: bytes) -> Reading:
        file = as_path(path)
        try:
            if is_placeholder(status := file.stat()):
                return Reading(path, None, problem=IN_THE_CLOUD)
            stamp, digest = stamp_of(status), digest_of(file)
            answer = None if is_known(digest) else workers.read(path)
            if stamp_of(file.stat()) != stamp:
                return Reading(path, None, problem=CHANGING)
        except OSError as error:
            return Reading(path, None, problem=error.strerror or str(error))
        if isinstance(answer, UnreadablePicture):
            return Reading(path, None if isinstance(answer, PassingFault) else stamp, problem=str(answer))
        return Reading(path, stamp, digest, answer)

    threads = ThreadPoolExecutor(worker_count + 1)  # one more, to hash the next file while all workers are busy
    try:
        futures = (threads.submit(read, path) for path in paths)
        pending: deque[Future[Reading]] = deque(islice(futures, _AHEAD * worker_count))
        while pending:
            if wait([pending[0]], _HEARTBEAT).done:
                pending.extend(islice(futures, 1))
                yield pending.popleft().result()
            else:
                yield None
    finally:
        workers.stop()
        threads.shutdown(cancel_futures=True)
        workers.close()


def commit_as_read(
    readings: Generator[Reading | None, None, None],
    total: int,
    stage: Stage,
    commit: Callable[[list[Reading]], None],
    control: Control,
    on_progress: OnProgress,
) -> None:
    """In short batches, and always before a pause."""
    on_progress(Progress(Stage.PREPARING, 0, total))
    batch: list[Reading] = []
    done, last_commit = 0, time.monotonic()
    with closing(readings):
        for reading in readings:
            if reading:
                batch.append(reading)
                done += 1
                on_progress(Progress(stage, done, total))
            stopping = control.paused or control.cancelled
            if batch and (stopping or done == total or time.monotonic() > last_commit + _COMMIT_SECONDS):
                commit(batch)
                batch, last_commit = [], time.monotonic()
            if stopping:
                control.checkpoint()

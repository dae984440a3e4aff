"""Reading new and changed files on all cores, in order."""

import hashlib
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import NamedTuple

from inlier.engine.library.entry import Entry, content_with
from inlier.engine.library.paths import as_path
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import Stamp, stamp_of
from inlier.engine.library.workers import Workers

CHANGING = "it changed while it was being read"
_AHEAD = 8  # files for each worker
_HEARTBEAT = 0.1


class Reading(NamedTuple):
    path: bytes
    stamp: Stamp | None  # None where trying again may help
    digest: bytes = b""
    entry: Entry | None = None  # None if the content was known, or there is a problem
    problem: str | None = None


def digest_of(path: os.PathLike[str]) -> bytes:
    with open(path, "rb") as file:  # noqa: PTH123
        return hashlib.file_digest(file, "sha256").digest()


def read_files(record: Record, paths: Sequence[bytes], worker_count: int) -> Iterator[Reading | None]:
    """Yields None now and then while it waits, so that the caller can commit or stop."""
    workers = Workers(worker_count, record.tables(), record.location / "large.lock")

    def read(path: bytes) -> Reading:
        file = as_path(path)
        try:
            stamp, digest = stamp_of(file.stat()), digest_of(file)
            answer = None if content_with(record, digest) else workers.read(path)
            if stamp_of(file.stat()) != stamp:
                return Reading(path, None, problem=CHANGING)
        except OSError as error:
            return Reading(path, None, problem=error.strerror or str(error))
        return Reading(path, stamp, problem=answer) if isinstance(answer, str) else Reading(path, stamp, digest, answer)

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

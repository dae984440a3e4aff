"""Reading files on all cores, in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from importlib import metadata
from itertools import islice
from typing import NamedTuple

from inlier.engine.digest import digest_of
from inlier.engine.disk import is_placeholder
from inlier.engine.errors import PassingFault, UnreadablePicture
from inlier.engine.indexing.scanning import IN_THE_CLOUD, stamp_of
from inlier.engine.indexing.workers import Workers
from inlier.engine.kinds import Kind
from inlier.engine.paths import as_path
from inlier.engine.store.files import Stamp

CHANGING = "it changed while it was being read"
_DECODERS = ("inlier", "pillow", "pillow-heif", "pillow-jxl-plugin", "rawpy")  # an installer lists only the first
_AHEAD = 8  # files for each worker
_HEARTBEAT = 0.1  # seconds


class Job(NamedTuple):
    path: bytes
    kinds: Sequence[Kind]
    is_wanted: Callable[[bytes], bool]  # given the file's digest: whether to make the kinds
    instead: bytes | None = None  # a JPEG to read in place of the file


class Reading(NamedTuple):
    path: bytes
    stamp: Stamp | None  # None where trying again may help
    digest: bytes = b""
    made: dict[str, bytes] | None = None  # by the kind's name; None if they were not wanted, or there is a problem
    problem: str | None = None


@cache
def decoders() -> str:
    """Name the versions of Inlier and its decoders. A file that others could not read is worth another try."""
    return " ".join(package.version for name in _DECODERS for package in metadata.distributions(name=name))


def read_files(
    jobs: Iterable[Job], worker_count: int, model: bytes, large_lock: os.PathLike[str]
) -> Generator[Reading | None]:
    """Yield a reading for each job, and None now and then while waiting, so that the caller can commit or stop."""
    workers = Workers(worker_count, model, large_lock)
    threads = ThreadPoolExecutor(worker_count + 1)  # one more, to hash the next file while all workers are busy
    try:
        futures = (threads.submit(_read, job, workers) for job in jobs)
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


def _read(job: Job, workers: Workers) -> Reading:
    path, file = job.path, as_path(job.path)
    if job.instead is not None:
        made = workers.read(job.instead, job.kinds)
        return Reading(path, None, made=made) if isinstance(made, dict) else Reading(path, None, problem=str(made))
    try:
        if is_placeholder(status := file.stat()):
            return Reading(path, None, problem=IN_THE_CLOUD)
        stamp, digest = stamp_of(status), digest_of(file)
        answer = workers.read(file, job.kinds) if job.is_wanted(digest) else None
        if stamp_of(file.stat()) != stamp:
            return Reading(path, None, problem=CHANGING)
    except OSError as error:
        return Reading(path, None, problem=error.strerror or str(error))
    if isinstance(answer, UnreadablePicture):
        return Reading(path, None if isinstance(answer, PassingFault) else stamp, problem=str(answer))
    return Reading(path, stamp, digest, answer)

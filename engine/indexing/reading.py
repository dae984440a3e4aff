"""Reading files on all cores, in order."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from inlier.engine.digest import digest_of
from inlier.engine.disk import is_placeholder
from inlier.engine.errors import PassingFault, UnreadablePicture
from inlier.engine.indexing.listing import IN_THE_CLOUD, stamp_of
from inlier.engine.indexing.workers import Enquiry, Made, Order, Workers
from inlier.engine.kinds import Kind
from inlier.engine.paths import as_path
from inlier.engine.results import Position
from inlier.engine.store.files import Stamp

CHANGING = "it changed while it was being read"
# An installer lists only the first.
_DECODERS = "inlier", "av", "imagecodecs", "pillow", "pillow-heif", "psd-tools", "pypdfium2", "rawpy", "tifffile"
_AHEAD = 8  # files for each worker
_HEARTBEAT = 0.1  # seconds
# More files at once would crowd a network share, and make a hard disk seek. Three keep dozens of cores supplied.
_FETCHING = threading.Semaphore(3)


class Job(NamedTuple):
    path: bytes
    kinds: Sequence[Kind] = ()
    is_wanted: Callable[[bytes], bool] = lambda _: True  # given the file's digest: whether to make the kinds
    pictures: Mapping[int, Position] = {}  # those to make them for, by their ids; by default all that the file has
    instead: bytes | None = None  # a JPEG to read in place of the file
    question: Callable[[Any], Any] | None = None  # for the file's Header, first of all
    is_settled_by: Callable[[Any], bool] = lambda _: False  # given the answer: whether to leave the file unread
    in_haste: bool = False  # the file's own thumbnail will do


class Reading(NamedTuple):
    job: Job
    stamp: Stamp | None  # None where trying again may help
    digest: bytes = b""
    made: list[Made] | None = None  # for each picture; None if they were not wanted, or there is a problem
    problem: str | None = None
    answer: Any = None  # to the job's question

    @property
    def path(self) -> bytes:
        return self.job.path


@cache
def decoders() -> str:
    """Name the versions of Inlier and its decoders. A file that others could not read is worth another try."""
    return " ".join(package.version for name in _DECODERS for package in metadata.distributions(name=name))


def read_files(jobs: Iterable[Job], workers: Workers) -> Generator[Reading | None]:
    """Yield a reading for each job, and None now and then while waiting, so that the caller can commit or stop."""
    threads = ThreadPoolExecutor(workers.count + 1)  # one more, to hash the next file while all workers are busy
    try:
        futures = (threads.submit(_read, job, workers) for job in jobs)
        pending: deque[Future[Reading]] = deque(islice(futures, _AHEAD * workers.count))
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
    if job.instead is not None:
        made = workers.ask(Order(job.instead, job.kinds))
        return Reading(job, None, made=made) if isinstance(made, list) else Reading(job, None, problem=str(made))
    file, digest, made = as_path(job.path), b"", None
    try:
        if is_placeholder(status := file.stat()):
            return Reading(job, None, problem=IN_THE_CLOUD)
        answer = workers.ask(Enquiry(file, job.question)) if job.question else None
        if isinstance(answer, UnreadablePicture):
            made, answer = answer, None
        elif job.kinds and not job.is_settled_by(answer) and job.is_wanted(digest := _fetch(file)):
            made = workers.ask(Order(file, job.kinds, [*job.pictures.values()], job.in_haste))
        if stamp_of(file.stat()) != (stamp := stamp_of(status)):
            return Reading(job, None, problem=CHANGING)
    except OSError as error:
        return Reading(job, None, problem=error.strerror or str(error))
    if isinstance(made, UnreadablePicture):
        return Reading(job, None if isinstance(made, PassingFault) else stamp, problem=str(made), answer=answer)
    return Reading(job, stamp, digest, made, answer=answer)


def _fetch(file: Path) -> bytes:
    """Hash a file, which also brings it into the system's cache for its worker."""
    with _FETCHING:
        return digest_of(file)

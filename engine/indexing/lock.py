"""One process at a time indexes a library. Searches and the user's decisions never wait for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from inlier.engine.errors import LibraryBusy
from inlier.engine.store.connection import INDEXING_LOCK


@contextmanager
def indexing_lock(location: Path, wait: float = 3) -> Iterator[None]:
    """Raise LibraryBusy after `wait` seconds. The default outlasts a search that is mending the index."""
    lock = FileLock(location / INDEXING_LOCK)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise LibraryBusy(location) from None
    try:
        yield
    finally:
        lock.release()

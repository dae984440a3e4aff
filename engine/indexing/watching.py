"""Noticing that folders have changed."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import watchfiles

from inlier.engine.errors import LibraryError
from inlier.engine.indexing.ejecting import would_block_ejecting
from inlier.engine.indexing.listing import may_matter
from inlier.engine.paths import as_path, is_within, printable, stored
from inlier.engine.store import decided, files, photos
from inlier.engine.store.connection import Store

_TICK = 2  # seconds between looks at which folders there are, and which are plugged in
_RESCAN = 600  # network drives send no events, some drives are not watched, and the system's watches can run out
_RESCAN_FILES_A_SECOND = 20  # on average; a large library is rescanned less often, or its share would never rest
# On Linux, watchfiles would visit every file while holding the GIL, so it is given each directory instead.
_RECURSIVE = sys.platform != "linux"


class _Watched(NamedTuple):
    folders: dict[Path, int]  # those that can be reached, with their devices
    passed_over: list[bytes]
    known_directories: int  # the watch is renewed when a refresh has found more

    @classmethod
    def of(cls, store: Store) -> _Watched:
        with store.reading() as reader:
            roots, excluded = decided.roots(reader), decided.excluded(reader)
            known = 0 if _RECURSIVE else files.count_directories(reader)
        folders = {folder: folder.stat().st_dev for folder in map(as_path, roots) if folder.is_dir()}
        return cls(folders, [*excluded, stored(store.location)], known)

    def covers(self, path: bytes) -> bool:
        """The nearest of the folders and exclusions above a path decides."""
        above = (each for each in (*self.passed_over, *map(os.fsencode, self.folders)) if is_within(path, each))
        return max(above, key=len, default=None) not in self.passed_over

    def directories(self, store: Store) -> list[Path]:
        """List those that refreshes have gone through, so that no folder is listed just for the watch."""
        with store.reading() as reader:
            known = {*self.folders, *map(as_path, filter(self.covers, files.directories(reader)))}
        known = {each for each in known if any(map(each.is_relative_to, self.folders))}
        return [each for each in known if printable(each) == str(each) and each.is_dir()]  # watchfiles takes only UTF-8


def _rescan_period(store: Store) -> float:
    with store.reading() as reader:
        return max(_RESCAN, photos.count(reader) / _RESCAN_FILES_A_SECOND)


def watch(store: Store, stop: threading.Event) -> Iterator[set[Path]]:
    """Yield whenever a refresh is due, until `stop` is set. The first time is as soon as the watch is in place."""

    def matters(watched: _Watched, change: watchfiles.Change, name: str) -> bool:
        if not watched.covers(path := os.fsencode(name)):
            return False
        if os.path.isdir(path):  # Windows reports a directory as modified along with any file in it
            return not (_RECURSIVE and change is watchfiles.Change.modified)
        with store.reading() as reader:
            return may_matter(path) or files.is_known(reader, path)

    def ticks(watched: _Watched) -> Iterator[set[tuple[watchfiles.Change, str]] | None]:
        """Yield each batch of changes, or None if the watch has failed."""
        try:
            if folders := [folder for folder in watched.folders if not would_block_ejecting(folder)]:
                yield from watchfiles.watch(
                    *(folders if _RECURSIVE else watched.directories(store)),
                    recursive=_RECURSIVE,
                    watch_filter=partial(matters, watched),
                    stop_event=stop,
                    step=300,
                    rust_timeout=1000 * _TICK,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                )
        except OSError, RuntimeError:  # also raised for a name that is not UTF-8
            yield None
        while not stop.wait(_TICK):
            yield set()

    while not stop.is_set():
        try:
            watched, due = _Watched.of(store), 0.0
            for changed in ticks(watched):
                if _Watched.of(store) != watched or (due and (changed is None or time.monotonic() > due)):
                    break
                paths = {Path(name) for _, name in changed or ()}
                if not due:
                    yield set()
                    due = time.monotonic() + _rescan_period(store)
                elif paths:
                    yield paths
                if not _RECURSIVE and any(map(Path.is_dir, paths)):
                    break
        except OSError, LibraryError:  # it may pass, and if not the next search or refresh reports it
            stop.wait(_TICK)

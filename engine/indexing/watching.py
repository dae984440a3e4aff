"""Noticing that folders have changed."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles

from inlier.engine.errors import LibraryError
from inlier.engine.indexing.listing import may_matter
from inlier.engine.indexing.scanning import scan
from inlier.engine.paths import as_path, printable

_TICK = 2  # seconds between looks at which folders there are, and which are plugged in
_RESCAN = 600  # network drives send no events, and the system's watches can run out
# On Linux, watchfiles would visit every file while holding the GIL, so it is given each directory instead.
_RECURSIVE = sys.platform != "linux"


def watch(folders: Callable[[], list[Path]], library: Path, stop: threading.Event) -> Iterator[set[Path]]:
    """Yield whenever a refresh is due, until `stop` is set. The first time is as soon as the watch is in place."""

    def reachable() -> dict[Path, int]:
        return {folder: folder.stat().st_dev for folder in folders() if folder.is_dir()}

    def matters(_change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        return not path.is_relative_to(library) and (not path.is_file() or may_matter(os.fsencode(name)))

    def ticks(watched: list[Path]) -> Iterator[set[tuple[watchfiles.Change, str]] | None]:
        """Yield each batch of changes, or None if the watch has failed."""
        try:
            if watched:
                yield from watchfiles.watch(
                    *(watched if _RECURSIVE else _directories(watched, library)),
                    recursive=_RECURSIVE,
                    watch_filter=matters,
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
            watched, due = reachable(), 0.0
            for changed in ticks(list(watched)):
                if reachable() != watched or (due and (changed is None or time.monotonic() > due)):
                    break
                paths = {Path(name) for _, name in changed or ()}
                if not due:
                    yield set()
                    due = time.monotonic() + _RESCAN
                elif paths:
                    yield paths
                if not _RECURSIVE and any(map(Path.is_dir, paths)):
                    break
        except OSError, LibraryError:  # it may pass, and if not the next search or refresh reports it
            stop.wait(_TICK)


def _directories(folders: list[Path], library: Path) -> list[Path]:
    found = map(as_path, scan(map(os.fsencode, folders), {os.fsencode(library)}).directories)
    return [directory for directory in found if printable(directory) == str(directory)]  # watchfiles takes only UTF-8

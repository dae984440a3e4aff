"""What the library holds, arranged for display and kept up to date."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Library, PhotoList, Status
from inlier.gui.work.backend import Backend

_REREAD_SECONDS = 1.5  # at the least, while indexing
_IDLE_SHARE = 30  # times as long as the last reading took, so that a large library is not read all the time


@dataclass(frozen=True)
class Catalogue:
    """One reading of a library. It is made off the interface thread."""

    status: Status
    photos: PhotoList
    counts: Counter[Path]  # photos in and below each folder
    subfolders: dict[Path, list[Path]]

    @classmethod
    def read(cls, library: Library) -> Catalogue:
        photos = library.browse()
        counts: Counter[Path] = Counter()
        for folder, number in photos.folders().items():
            counts.update(dict.fromkeys((folder, *folder.parents), number))
        subfolders = defaultdict(list)
        for folder in sorted(counts, key=lambda folder: folder.name.casefold()):
            if folder.name:
                subfolders[folder.parent].append(folder)
        return cls(library.status(), photos, counts, dict(subfolders))

    def is_root(self, folder: Path) -> bool:
        return any(root.path == folder for root in self.status.folders)

    def is_excluded(self, folder: Path) -> bool:
        return folder in self.status.excluded

    def has(self, folder: Path) -> bool:
        return self.is_root(folder) or self.is_excluded(folder) or self.counts[folder] > 0

    def offline_within(self, folder: Path | None) -> list[Path]:
        """List the offline folders in or around a folder, or with None all."""
        away = (path for root in self.status.folders for path in root.offline_folders)
        return [path for path in away if not folder or path.is_relative_to(folder) or folder.is_relative_to(path)]


class CatalogueState(QObject):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.current: Catalogue | None = None  # until the first reading
        self.problem = ""  # why the last reading failed, if it did
        self._backend, self._next_reading = backend, 0.0
        backend.indexer.wrote.connect(self.read)
        backend.indexer.task.changed.connect(self._keep_up)

    def read(self) -> None:
        started, before = time.monotonic(), self.current
        self._next_reading = float("inf")

        def read() -> Catalogue:
            now = Catalogue.read(self._backend.library)
            return before if before and before == now else now

        def done(catalogue: Catalogue) -> None:
            now = time.monotonic()
            self._next_reading = now + max(_REREAD_SECONDS, _IDLE_SHARE * (now - started))
            if catalogue is not self.current:
                self.current, self.problem = catalogue, ""
                self.changed.emit()

        self._backend.reading.submit(read, done, self._fail, key=self)

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self.failed.emit(problem)

    def _keep_up(self) -> None:
        indexer = self._backend.indexer
        if indexer.progress and not indexer.task.paused and time.monotonic() > self._next_reading:
            self.read()

"""The album that is in view, and what searching with its photos has found."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Album, Control, CopyReport, Match, OnProgress, Photo, Stage
from inlier.gui.state.shelf import Shelf
from inlier.gui.work.backend import Backend

_Contents = tuple[Sequence[Photo] | None, list[Match] | None]  # its photos, and those that are on offer


class AlbumState(QObject):
    changed = Signal()
    copied = Signal(object, object)  # a CopyReport, and the folder

    def __init__(self, backend: Backend, shelf: Shelf) -> None:
        super().__init__()
        self.finding, self.copying = backend.gathering, backend.copying
        self.photos: Sequence[Photo] | None = None  # until they have been read
        self.offered: list[Match] | None = None  # until the user asks for more
        self._backend, self._albums, self._shelf = backend, backend.library.albums, shelf
        self._id: int | None = None
        self._found: list[Match] | None = None
        shelf.changed.connect(self._read)  # the shelf is read again whenever the library has changed

    @property
    def album(self) -> Album | None:
        return self._shelf.albums.get(self._id or 0)

    def show(self, album: int | None) -> None:
        if album != self._id:
            self.finding.cancel()
            self._id, self.photos, self._found, self.offered = album, None, None, None
            self.changed.emit()
            self._read()

    def find_more(self) -> None:
        if not (album := self.album):
            return

        def work(on_progress: OnProgress, control: Control) -> list[Match]:
            return self._albums.find_more(album.name, on_progress=on_progress, control=control)

        def done(found: list[Match]) -> None:
            if album.id == self._id:
                self._found = found
                self._read()

        self.finding.start(Stage.FINDING_MORE, work, done, self._backend.failed.emit)

    def close_offers(self) -> None:
        self._found = self.offered = None
        self.changed.emit()

    def copy(self, album: Album, folder: Path) -> None:
        def work(on_progress: OnProgress, control: Control) -> CopyReport:
            return self._albums.copy(album.name, folder, on_progress=on_progress, control=control)

        self.copying.start(
            Stage.COPYING, work, lambda report: self.copied.emit(report, folder), self._backend.failed.emit
        )

    def _read(self) -> None:
        if album := self.album:
            # If it fails, the album has just been renamed or deleted, and the shelf will say so.
            self._backend.reading.submit(partial(self._contents, album, self._found), self._take, lambda _: None, self)

    def _contents(self, album: Album, found: list[Match] | None) -> _Contents:
        known, photos = self.photos, self._albums.photos(album.name)
        present = {photo.content for photo in photos} if found else set()
        offered = found and [match for match in found if match.photo.content not in present]
        return known if known == photos else photos, offered

    def _take(self, contents: _Contents) -> None:
        self.photos, offered = contents
        self.offered = None if self._found is None else offered
        self.changed.emit()

"""Thumbnails, fetched when they are first painted."""

from collections import OrderedDict
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from inlier.engine.api import InlierError, Library, LibraryDamaged, Photo, read_picture
from inlier.gui.work.lanes import Lane

_SIZE = 256
_KEPT = 600
_WAITING = 300  # older requests have been scrolled past
_AT_ONCE = 8


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, library: Library, lane: Lane) -> None:
        super().__init__()
        self._library, self._lane = library, lane
        self._images: OrderedDict[Photo | Path, QImage] = OrderedDict()
        self._wanted: OrderedDict[Photo | Path, None] = OrderedDict()

    def get(self, subject: Photo | Path) -> QImage | None:
        """Return a thumbnail: None until it has arrived, and a null image if there is none to be had."""
        if subject in self._images:
            self._images.move_to_end(subject)
            return self._images[subject]
        _put(self._wanted, subject, None, _WAITING)
        self._fetch()
        return None

    def _fetch(self) -> None:
        if self._wanted and self._lane.idle:
            latest = list(self._wanted)[-_AT_ONCE:]
            self._lane.submit(lambda: {subject: self._read(subject) for subject in latest}, self._keep)

    def _read(self, subject: Photo | Path) -> QImage:
        try:
            if isinstance(subject, Photo):
                return QImage.fromData(self._library.thumbnail(subject))
            pixels = read_picture(subject, _SIZE).pixels
            height, width, _ = pixels.shape
            return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        except InlierError as error:
            if isinstance(error, LibraryDamaged):
                self._lane.post(self._lane.met_damage.emit)
            return QImage()

    def _keep(self, images: dict[Photo | Path, QImage]) -> None:
        for subject, image in images.items():
            self._wanted.pop(subject, None)
            _put(self._images, subject, image, _KEPT)
        self.arrived.emit()
        self._fetch()


def _put(latest: OrderedDict, key: object, value: object, limit: int) -> None:
    latest[key] = value
    latest.move_to_end(key)
    if len(latest) > limit:
        latest.popitem(last=False)

"""Thumbnails, fetched when they are first painted. One that would show enlarged is made again from its file."""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from inlier.engine.api import InlierError, Library, LibraryDamaged, Photo, Source, is_at_hand, read_picture
from inlier.gui.work.lanes import Lane

Subject = Photo | Path

_KEPT = {256: 1200, 512: 400, 1024: 100}  # by size: more than a large screen shows at once
_SIZES = tuple(_KEPT)  # pixels; the library keeps the first
_AT_ONCE = 8  # from the library; a file takes long enough by itself


class _Cache(QObject):
    arrived = Signal()

    def __init__(self, lane: Lane, read: Callable[[Subject], QImage], size: int) -> None:
        super().__init__()
        self._lane, self._read, self._kept = lane, read, _KEPT[size]
        self._at_once = _AT_ONCE if size == _SIZES[0] else 1
        self._images: OrderedDict[Subject, QImage] = OrderedDict()
        self._wanted: OrderedDict[Subject, None] = OrderedDict()
        self._is_fetching, self.misses = False, 0

    def get(self, subject: Subject) -> QImage | None:
        if subject in self._images:
            self._images.move_to_end(subject)
            return self._images[subject]
        self.misses += 1
        _put(self._wanted, subject, None, self._kept // 4)  # older requests have been scrolled past
        self._fetch()
        return None

    def _fetch(self) -> None:
        if self._wanted and not self._is_fetching:
            latest, self._is_fetching = list(self._wanted)[-self._at_once :], True
            failed = partial(self._keep, dict.fromkeys(latest, QImage()))
            self._lane.submit(lambda: {each: self._read(each) for each in latest}, self._keep, lambda _: failed())

    def _keep(self, images: dict[Subject, QImage]) -> None:
        self._is_fetching = False
        for subject, image in images.items():
            self._wanted.pop(subject, None)
            _put(self._images, subject, image, self._kept)
        self.arrived.emit()
        self._fetch()


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, library: Library, lane: Lane, sharpening: Lane) -> None:
        super().__init__()
        self._library, self._lane = library, lane
        self._small = _Cache(lane, self._read, _SIZES[0])
        self._sharp = {size: _Cache(sharpening, partial(_from_file, size), size) for size in _SIZES[1:]}
        for cache in (self._small, *self._sharp.values()):
            cache.arrived.connect(self.arrived)

    @property
    def misses(self) -> int:
        """A count that rises whenever something is asked for that has yet to arrive."""
        return self._small.misses + sum(cache.misses for cache in self._sharp.values())

    def get(self, subject: Subject, pixels: float = 0) -> QImage | None:
        """Return the best that there is for showing so many `pixels` wide or high.

        It is None until one has arrived, and a null image if there is none to be had.
        """
        small = self._small.get(subject)
        if small is None or small.isNull() or pixels <= _SIZES[0]:
            return small
        sharp = self._sharp[next((size for size in self._sharp if size >= pixels), _SIZES[-1])].get(subject)
        return small if sharp is None or sharp.isNull() else sharp

    def _read(self, subject: Subject) -> QImage:
        try:
            if isinstance(subject, Photo):
                return QImage.fromData(self._library.thumbnail(subject))
            return _decoded(subject, _SIZES[0])
        except InlierError as error:
            if isinstance(error, LibraryDamaged):
                self._lane.post(self._lane.met_damage.emit)
            return QImage()


def _from_file(size: int, subject: Subject) -> QImage:
    with suppress(InlierError):
        if isinstance(subject, Photo) and is_at_hand(subject):
            return _decoded(subject.source, size)
    return QImage()


def _decoded(source: Source, longest: int) -> QImage:
    pixels = read_picture(source, longest).pixels
    height, width, _ = pixels.shape
    image = QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def _put(latest: OrderedDict, key: object, value: object, limit: int) -> None:
    latest[key] = value
    latest.move_to_end(key)
    if len(latest) > limit:
        latest.popitem(last=False)

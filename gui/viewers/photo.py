"""One of the library's photos by itself. Its thumbnail shows at once, and then its file."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from inlier.engine.api import Photo, is_at_hand
from inlier.gui.viewers.bitmap import Bitmap
from inlier.gui.viewers.canvas import Canvas
from inlier.gui.viewers.pane import Pane
from inlier.gui.work.backend import Backend


class PhotoCanvas(Canvas):
    changed = Signal()  # its picture or its zoom

    def __init__(self, backend: Backend) -> None:
        super().__init__("The photo", backend.drawing)
        self._backend = backend
        self._photo: Photo | None = None
        self._prepared: dict[Photo, Bitmap] = {}
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.shows_focus = False

    @property
    def is_preview(self) -> bool:
        return any(pane.bitmap.preview for pane in self.panes)

    @property
    def is_actual_size(self) -> bool:
        return any(abs(pane.scale * self.devicePixelRatioF() - 1) < 0.001 for pane in self.panes)

    def show_photo(self, photo: Photo) -> None:
        """At 100% the view stays on its spot, so that the shots of a burst can be compared."""
        before = self.panes[0] if self.is_actual_size and self.panes[0].zoom > 1 else None
        self._photo = photo
        if bitmap := self._prepared.pop(photo, None):
            self._lane.drop((self, "shown"))
        else:
            thumbnail = self._backend.thumbnails.get(photo)
            bitmap = Bitmap(photo.width, photo.height, [thumbnail] if thumbnail else [])
            self._lane.submit(partial(self._read, photo), self._arrived, key=(self, "shown"))
        self.set_bitmaps(bitmap)
        if before and before.bitmap.rect == bitmap.rect:
            self.panes[0].look_at(before.centre, before.zoom)
            self.moved(self.panes[0])

    def prepare(self, photo: Photo) -> None:
        """Read the one that is likely to come next, unless that would download it."""
        if photo != self._photo:
            self._lane.submit(
                lambda: self._read(photo) if is_at_hand(photo) else None, partial(self._keep, photo), key=(self, "next")
            )

    def release(self) -> None:
        for key in ("shown", "next"):
            self._lane.drop((self, key))
        self._photo, self._prepared = None, {}
        self.set_bitmaps()

    def toggle_actual_size(self) -> None:
        self._toggle_at(self.pointer)

    def arrange(self, room: QRectF) -> None:
        """A picture that is zoomed keeps its scale."""
        (pane,), scale = self.panes, self.panes[0].scale
        pane.rect, pane.largest_fit = room, 1 / self.devicePixelRatioF()
        if pane.zoom > 1:
            pane.look_at(pane.centre, scale / pane.fitting_scale)

    def follow(self, leader: Pane) -> None:
        self.changed.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._toggle_at(event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Plain arrows go from photo to photo. With Shift they pan."""
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            super().keyPressEvent(event)
        else:
            event.ignore()

    def _toggle_at(self, point: QPointF | None) -> None:
        if self.panes:
            self.zoom(0 if self.is_actual_size else 1 / (self.panes[0].scale * self.devicePixelRatioF()), point)

    def _read(self, photo: Photo) -> Bitmap:
        return Bitmap.of_photo(photo, self._backend.library)

    def _keep(self, photo: Photo, bitmap: Bitmap | None) -> None:
        self._prepared = {photo: bitmap} if bitmap else {}

    def _arrived(self, bitmap: Bitmap) -> None:
        self.panes[0].bitmap = bitmap
        self.moved(self.panes[0])

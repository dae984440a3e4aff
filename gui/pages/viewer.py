"""One photo, large, with its metadata."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent

from inlier.engine.api import Photo
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.state.places import Section, Subject, Viewing
from inlier.gui.state.session import Session
from inlier.gui.system.preferences import preferences
from inlier.gui.viewers.canvas import Canvas
from inlier.gui.viewers.photo import PhotoCanvas
from inlier.gui.widgets.controls import Line, icon_button, push_button, slider, toggle
from inlier.gui.widgets.facts import FactsPanel
from inlier.gui.widgets.layout import column, row

_Key = Qt.Key
_SHOWS_FACTS = "viewer_facts"  # a preference


class ViewerPage(Page):
    section = Section.VIEWER

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._backend = session.backend
        self._viewing = Viewing([])
        self._photo: Photo | None = None
        self._pictures: Sequence[Photo] = ()  # the pages or frames of its file
        self.view, self.facts, self.status = PhotoCanvas(session.backend), FactsPanel(), Line(muted=True)
        self.previous = icon_button("chevron-left", "Previous photo (Left)", partial(self._step, -1))
        self.next = icon_button("chevron-right", "Next photo (Right)", partial(self._step, 1))
        self.pictures = slider("Page or frame")
        self.pictures.setToolTip("Page or frame (Up, Down)")
        self.pictures.setFixedWidth(140)
        self.pictures.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.actual, self.info = toggle("100%"), toggle("Info")
        self.actual.setToolTip("One pixel of the file on each of the screen (Z)")
        self.info.setToolTip("Show the metadata (I)")
        self.info.setChecked(bool(preferences().value(_SHOWS_FACTS, True, bool)))
        find = push_button("Find Matches", self.opened.emit)
        find.setToolTip("Return")
        foot = row(self.previous, self.next, self.status, self.pictures, self.actual, self.info, find, name="foot")
        column(row(self.view, self.facts, margins=(0, 0), gap=0), foot, on=self)
        self.facts.setVisible(self.info.isChecked())
        self.setFocusProxy(self.view)
        self.pictures.valueChanged.connect(lambda at: self._show(self._pictures[at]))
        self.actual.clicked.connect(self.view.toggle_actual_size)
        self.info.toggled.connect(self._show_facts)
        self.view.changed.connect(self._describe)

    def present(self, subject: Subject) -> None:
        if isinstance(subject, Viewing):
            self._viewing = subject
            self._step(0)

    def leave(self) -> None:
        self._viewing.leave(self._viewing.at)
        self.view.release()

    def title(self) -> str:
        return phrases.name(self._photo.path) if self._photo else self.section

    def photos(self) -> list[Photo]:
        return [self._photo] if self._photo else []

    def viewing(self) -> None:
        return None

    def canvas(self) -> Canvas | None:
        return self.view if self._photo else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        count = len(self._viewing.photos)
        steps = {_Key.Key_Left: -1, _Key.Key_Right: 1, _Key.Key_Home: -count, _Key.Key_End: count}
        turns = {_Key.Key_Up: -1, _Key.Key_Down: 1, _Key.Key_PageUp: -1, _Key.Key_PageDown: 1}
        match key := _Key(event.key()):
            case _ if key in steps:
                self._step(steps[key])
            case _ if key in turns:
                self.pictures.setValue(self.pictures.value() + turns[key])
            case _Key.Key_Z:
                self.view.toggle_actual_size()
            case _Key.Key_I:
                self.info.toggle()
            case _Key.Key_Return | _Key.Key_Enter:
                self.opened.emit()
            case _Key.Key_Space | _Key.Key_Escape if not event.isAutoRepeat():
                self.back_wanted.emit()
            case _:
                super().keyPressEvent(event)

    def _step(self, by: int) -> None:
        viewing, last = self._viewing, len(self._viewing.photos) - 1
        at = min(max(viewing.at + by, 0), last)
        if by and at == viewing.at:
            return
        viewing.at, photo = at, viewing.photos[at]
        self.previous.setEnabled(at > 0)
        self.next.setEnabled(at < last)
        self._offer_pictures(photo, ())
        self._show(photo)
        self.view.prepare(viewing.photos[min(max(at + (-1 if by < 0 else 1), 0), last)])
        self._backend.drawing.drop(self)
        if not photo.is_still:
            pictures = partial(self._backend.library.pictures_of, photo)
            self._backend.drawing.submit(pictures, partial(self._offer_pictures, photo), key=self)

    def _offer_pictures(self, photo: Photo, pictures: Sequence[Photo]) -> None:
        self._pictures = pictures
        with QSignalBlocker(self.pictures):
            self.pictures.setMaximum(max(len(pictures) - 1, 0))
            self.pictures.setValue(bisect_left(pictures, _moment(photo), key=_moment))
        self.pictures.setVisible(len(pictures) > 1)

    def _show(self, photo: Photo) -> None:
        self._photo = photo
        self.view.show_photo(photo)
        self.facts.show_photo(photo)
        self.changed.emit()

    def _show_facts(self, is_wanted: bool) -> None:
        preferences().setValue(_SHOWS_FACTS, is_wanted)
        self.facts.setVisible(is_wanted)

    def _describe(self) -> None:
        if photo := self._photo:
            position = f"{photo.position} of {photo.pages:,}" if photo.page and photo.pages else str(photo.position)
            lack = "The file can’t be read now, so this is its thumbnail" if self.view.is_preview else ""
            count = f"{self._viewing.at + 1:,} of {len(self._viewing.photos):,}"
            self.status.setText(" · ".join(filter(None, (count, position, lack))))
            self.actual.setChecked(self.view.is_actual_size)


def _moment(photo: Photo) -> float:
    return photo.page or photo.time or 0

"""Ways to tell the user something: in a strip, in passing, or as a whole page."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QSizePolicy,
    QWidget,
)

from inlier.gui.widgets import icons
from inlier.gui.widgets.controls import Label, Line, Offer, progress_bar, push_button
from inlier.gui.widgets.layout import STRETCH, column, fill_layout, row

_TOAST_MS = 5000


class _Strip(QFrame):
    """A message and perhaps a button. Hidden while it has nothing to say."""

    def __init__(self, name: str, label: Label, margins: tuple[int, int]) -> None:
        super().__init__()
        self.setObjectName(name)
        self._handler: Callable[[], object] = self.hide
        self.label, self.button = label, push_button("", lambda: self._handler())
        self.button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        fill_layout(QHBoxLayout(self), (self.label, self.button), margins, 10)
        self.hide()

    def say(self, text: str, offer: Offer | None = None) -> None:
        self.label.setText(text)
        self.button.setVisible(offer is not None)
        if offer:
            self.button.setText(offer[0])
            self._handler = offer[1]
        self.setVisible(bool(text))


class Notice(_Strip):
    """A warning, which has its place in a layout."""

    def __init__(self) -> None:
        super().__init__("notice", Label(), (12, 7))
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)


class Toast(_Strip):
    """Good news. It floats over the foot of a stage for a moment, and so moves nothing."""

    def __init__(self, stage: QWidget) -> None:
        super().__init__("toast", Line(), (14, 0))
        self.setParent(stage)
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._stage, self._timer = stage, QTimer(self, interval=_TOAST_MS, singleShot=True)
        self._timer.timeout.connect(self.hide)

    def say(self, text: str, offer: Offer | None = None) -> None:
        super().say(text, offer)
        wanted = (
            self.label.fontMetrics().horizontalAdvance(text) + 42 + (self.button.sizeHint().width() if offer else -10)
        )
        width, room = min(wanted, self._stage.width() - 40), self._stage.size()
        self.setGeometry((room.width() - width) // 2, room.height() - 96, width, 38)
        self.raise_()
        self._timer.start()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))


class _Emblem(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.icon = QIcon()
        self.setFixedHeight(72)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.icon.paint(painter, QRect((self.width() - 72) // 2, 0, 72, 72))


class Message(QWidget):
    """An empty, busy or failed state: what is happening, and what to do."""

    def __init__(self) -> None:
        super().__init__()
        self._emblem, self.bar = _Emblem(), progress_bar("Working")
        self.title, self.text = Label(scale=1.55, bold=True), Label(scale=1.08, muted=True)
        self._offers: tuple[Offer, ...] = ()
        self.buttons = [push_button("", lambda: self._offers[0][1](), True), push_button("", self._take_second)]
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for button in self.buttons:
            button.hide()
        self.bar.setFixedWidth(180)
        self._busy = row(STRETCH, self.bar, STRETCH, margins=(0, 4))
        actions = row(STRETCH, *self.buttons, STRETCH, gap=10, margins=(0, 8))
        middle = column(STRETCH, self._emblem, self.title, self.text, self._busy, actions, STRETCH, gap=10)
        middle.setMaximumWidth(480)
        layout = QHBoxLayout(self)
        layout.addStretch()
        layout.addWidget(middle, 100)
        layout.addStretch()

    def _take_second(self) -> None:
        self._offers[1][1]()

    def say(self, icon: str | QIcon, title: str, text: str, *offers: Offer, busy: bool = False) -> None:
        self._emblem.icon = icons.icon(icon, "faint") if isinstance(icon, str) else icon
        self._emblem.update()
        self.title.setText(title)
        self.text.setText(text)
        self._busy.setVisible(busy)
        self._offers = offers
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(offers))
            button.setText(offers[index][0] if index < len(offers) else "")

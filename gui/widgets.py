"""Small widgets that the pages share."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QByteArray, QRect, QSize, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from inlier.gui import icons, theme
from inlier.gui.preferences import preferences

Offer = tuple[str, Callable[[], object]]  # a button's text, and what it does
STRETCH = None


def row(*parts: QWidget | None, name: str = "", margins: tuple[int, int] = (12, 6), gap: int = 6) -> QFrame:
    frame = QFrame()
    frame.setObjectName(name)
    _fill(QHBoxLayout(frame), parts, margins, gap)
    return frame


def column(*parts: QWidget | None, on: QWidget | None = None, margin: int = 0, gap: int = 0) -> QWidget:
    frame = on or QFrame()
    _fill(QVBoxLayout(frame), parts, (margin, margin), gap)
    return frame


def _fill(layout: QBoxLayout, parts: Iterable[QWidget | None], margins: tuple[int, int], gap: int) -> None:
    layout.setContentsMargins(*margins, *margins)
    layout.setSpacing(gap)
    for part in parts:
        if part is STRETCH:
            layout.addStretch()
        else:
            layout.addWidget(part)


def split(name: str, narrow: QWidget, wide: QWidget, width: int) -> QSplitter:
    """The window remembers a splitter's position by its name."""
    splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
    splitter.setObjectName(name)
    splitter.addWidget(narrow)
    splitter.addWidget(wide)
    splitter.setStretchFactor(1, 1)
    splitter.setSizes([width, 600])
    if isinstance(state := preferences().value(f"splitters/{name}"), QByteArray):
        splitter.restoreState(state)
    splitter.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return splitter


def tool_button(action: QAction, labelled: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    button.setIconSize(QSize(20, 20))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if labelled:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def toggle(text: str) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setCheckable(True)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


def push_button(text: str, handler: Callable[[], object], primary: bool = False) -> QPushButton:
    button = QPushButton(text)
    button.setObjectName("primary" * primary)
    button.clicked.connect(lambda: handler())
    return button


def progress_bar(name: str) -> QProgressBar:
    bar = QProgressBar(maximum=0, textVisible=False)
    bar.setAccessibleName(name)
    return bar


class Label(QLabel):
    """Wraps, and never takes its text as markup."""

    def __init__(self, text: str = "", scale: float = 1, bold: bool = False, muted: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setFont(theme.font(scale, bold))
        self.setProperty("tone", "muted" * muted)


class Line(Label):
    """One line, shortened in the middle to fit."""

    def __init__(self, text: str = "", scale: float = 1, bold: bool = False, muted: bool = False) -> None:
        super().__init__(text, scale, bold, muted)
        self.setWordWrap(False)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_line(painter, self.rect(), self.text(), self.alignment())


def draw_line(
    painter: QPainter, rect: QRect, text: str, alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
) -> None:
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, rect.width())
    painter.drawText(rect, alignment | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, fitted)


class Choice(QComboBox):
    def __init__(self, name: str, options: Iterable[str] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.addItems(list(options))
        self._arrow = icons.icon("chevron-down", "muted")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:  # a style sheet can take its arrow only from a file
            self._arrow.paint(painter, self.width() - 22, (self.height() - 16) // 2, 16, 16)


class Segments(QFrame):
    """A row of buttons, one of which is on."""

    chosen = Signal(int)

    def __init__(self, labels: Iterable[str]) -> None:
        super().__init__()
        self.buttons = [toggle(label) for label in labels]
        self._group = QButtonGroup(self)
        for index, button in enumerate(self.buttons):
            self._group.addButton(button, index)
        self.buttons[0].setChecked(True)
        self._group.idToggled.connect(lambda index, on: self.chosen.emit(index) if on else None)
        _fill(QHBoxLayout(self), self.buttons, (0, 0), 2)

    @property
    def index(self) -> int:
        return self._group.checkedId()


class Notice(QFrame):
    """A strip with a message and perhaps a button. Hidden while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.label = Label()
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._handler: Callable[[], object] = self.hide
        self.button = push_button("", lambda: self._handler())
        self.button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        _fill(QHBoxLayout(self), (self.label, self.button), (12, 7), 10)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def say(self, text: str, offer: Offer | None = None) -> None:
        self.label.setText(text)
        self.button.setVisible(offer is not None)
        if offer:
            self.button.setText(offer[0])
            self._handler = offer[1]
        self.setVisible(bool(text))


class Copyable(QFrame):
    """A named value with a button that copies it. Hidden while there is none."""

    def __init__(self, title: str, style: str = "") -> None:
        super().__init__()
        self.setObjectName(style)
        self.title, self.value = Line(title, bold=True), Line(muted=True)
        self.button = push_button("Copy", self._copy)
        _fill(QHBoxLayout(self), (column(self.title, self.value, gap=2), self.button), (14, 8), 8)
        self.hide()

    def offer(self, value: str) -> None:
        self.value.setText(value)
        self.button.setText("Copy")
        self.setVisible(bool(value))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.value.text())
        self.button.setText("Copied")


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
        self._emblem, self._bar = _Emblem(), progress_bar("Working")
        self.title, self.text = Label(scale=1.55, bold=True), Label(scale=1.08, muted=True)
        self._offers: tuple[Offer, ...] = ()
        self.buttons = [push_button("", lambda: self._offers[0][1](), True), push_button("", self._take_second)]
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar.setFixedWidth(180)
        self._busy = row(STRETCH, self._bar, STRETCH, margins=(0, 4))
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

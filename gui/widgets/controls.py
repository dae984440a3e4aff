"""Buttons, labels and choices that the pages share."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyledItemDelegate,
    QToolButton,
)

from inlier.gui.widgets import icons, theme
from inlier.gui.widgets.layout import column, fill_layout

Offer = tuple[str, Callable[[], object]]  # a button's text, and what it does


def tool_button(action: QAction, labelled: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    button.setIconSize(QSize(20, 20))
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the keyboard has its command in a menu
    if labelled:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def icon_button(icon: str, name: str, handler: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setIcon(icons.icon(icon))
    button.setIconSize(QSize(20, 20))
    button.setAccessibleName(name)
    button.setToolTip(name)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.clicked.connect(lambda: handler())
    return button


def toggle(text: str) -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setCheckable(True)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button


def push_button(text: str, handler: Callable[[], object], primary: bool = False) -> QPushButton:
    button = QPushButton(text)
    button.setObjectName("primary" if primary else "")
    button.clicked.connect(lambda: handler())
    return button


def progress_bar(name: str) -> QProgressBar:
    bar = QProgressBar(maximum=0, textVisible=False)
    bar.setAccessibleName(name)
    return bar


def slider(name: str, lowest: int = 0, highest: int = 0) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(lowest, highest)
    made.setAccessibleName(name)
    return made


class Label(QLabel):
    """A label that wraps, and never takes its text as markup."""

    def __init__(self, text: str = "", scale: float = 1, bold: bool = False, muted: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setFont(theme.font(scale, bold))
        self.setProperty("tone", "muted" if muted else "")


class Line(Label):
    """One line, shortened to fit."""

    cut = Qt.TextElideMode.ElideMiddle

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
            draw_line(painter, self.rect(), self.text(), self.alignment(), self.cut)


class Headline(Line):
    cut = Qt.TextElideMode.ElideRight

    def __init__(self) -> None:
        super().__init__(scale=1.2, bold=True)


def draw_line(
    painter: QPainter,
    rect: QRect,
    text: str,
    alignment: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle,
) -> None:
    fitted = painter.fontMetrics().elidedText(text, cut, rect.width())
    painter.drawText(rect, alignment | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, fitted)


class Choice(QComboBox):
    def __init__(self, name: str, options: Iterable[str] = ()) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet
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
        fill_layout(QHBoxLayout(self), self.buttons, (0, 0), 2)

    @property
    def index(self) -> int:
        return self._group.checkedId()


class Copyable(QFrame):
    """A named value with a button that copies it. Hidden while there is none."""

    def __init__(self, title: str, style: str = "") -> None:
        super().__init__()
        self.setObjectName(style)
        self.title, self.value = Line(title, bold=True), Line(muted=True)
        self.button = push_button("Copy", self._copy)
        self.button.setAccessibleName(f"Copy: {title}")
        fill_layout(QHBoxLayout(self), (column(self.title, self.value, gap=2), self.button), (14, 8), 8)
        self.hide()

    def offer(self, value: str) -> None:
        self.value.setText(value)
        self.button.setText("Copy")
        self.setVisible(bool(value))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.value.text())
        self.button.setText("Copied")

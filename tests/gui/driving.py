"""Using the window as a person does: through mouse, key and drop events."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QDialog, QFileDialog, QLineEdit, QPushButton

from inlier.gui.system.clipboard import files_as_mime

LEFT, NO_BUTTON, PLAIN = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def drop(window, *things):
    """Drop paths, or mime data. Returns the action that the window took."""
    mime = things[0] if isinstance(things[0], QMimeData) else files_as_mime(list(things))
    offered, middle = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction, QPointF(window.rect().center())
    shift = Qt.KeyboardModifier.ShiftModifier  # which proposes a move
    QApplication.sendEvent(window.windowHandle(), QDragEnterEvent(middle, offered, mime, LEFT, shift))
    event = QDropEvent(middle, offered, mime, LEFT, shift)
    QApplication.sendEvent(window.windowHandle(), event)
    return event.dropAction()


def click(widget, point=None):
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, LEFT, PLAIN, point or QPoint(8, widget.height() // 2))


def click_row(view, row):
    view.scrollTo(view.model().index(row, 0))
    click(view.viewport(), view.visualRect(view.model().index(row, 0)).center())


def click_place(window, text):
    (item,) = window.sidebar.findItems(text, Qt.MatchFlag.MatchRecursive)
    window.sidebar.scrollToItem(item)
    click(window.sidebar.viewport(), window.sidebar.visualItemRect(item).center())
    return item


def press(window, keys):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    QTest.keySequence(window.windowHandle(), keys)


def labelled(window, label):
    (action,) = [action for action in window.commands.values() if action.text() == label]
    return action


def command(window, label):
    """By its shortcut if it has one, else from its menu."""
    action = labelled(window, label)
    assert action.isEnabled()
    if action.shortcuts():
        press(window, action.shortcut())
    else:
        menu = next(menu for menu in window.commands.menus.values() if action in menu.actions())
        menu.popup(window.pos())
        click(menu, menu.actionGeometry(action).center())


def hover(widget, point, buttons=NO_BUTTON):
    point = QPointF(point)
    move = QMouseEvent(QMouseEvent.Type.MouseMove, point, widget.mapToGlobal(point), NO_BUTTON, buttons, PLAIN)
    QApplication.sendEvent(widget, move)


def drag(widget, start, end):
    QTest.mousePress(widget, LEFT, PLAIN, start.toPoint())
    hover(widget, end, LEFT)
    QTest.mouseRelease(widget, LEFT, PLAIN, end.toPoint())


def wheel(widget, point, notches):
    turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(point, widget.mapToGlobal(point), QPoint(), turn, NO_BUTTON, PLAIN, phase, False)
    QApplication.sendEvent(widget, event)


def shown(window, kind):
    (dialog,) = [dialog for dialog in window.findChildren(kind) if dialog.isVisible()]
    return dialog


def answer(window, text):
    click(next(button for button in shown(window, QDialog).findChildren(QPushButton) if button.text() == text))


def choose_path(window, path):
    field = shown(window, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    field.setText(str(path))
    QTest.keyClick(field, Qt.Key.Key_Return)


def pick(window, option):
    dialog = shown(window, QDialog)
    choice = dialog.findChild(QComboBox)
    for key in [Qt.Key.Key_Home] + [Qt.Key.Key_Down] * choice.findText(option):
        QTest.keyClick(choice, key)
    assert choice.currentText() == option
    click(dialog.findChild(QPushButton, "primary"))


def type_name(window, name):
    field = shown(window, QDialog).findChild(QLineEdit)
    field.setText(name)
    QTest.keyClick(field, Qt.Key.Key_Return)


def select_photo(view, name):
    click_row(view, next(row for row in range(len(view.items)) if view.card(row).path.name == name))

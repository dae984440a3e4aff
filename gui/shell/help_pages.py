"""The guide and the list of keys, which need no network."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QMenuBar, QTextBrowser, QWidget

from inlier import resources
from inlier.gui.widgets.layout import column

# These belong to a page, and so are in no menu.
_OF_PAGES = {
    "Photos and results": {"Space": "View", "Return": "Find matches", "Tab": "From the sidebar to the page"},
    "Viewer": {
        "Left, Right": "Previous or next photo",
        "Up, Down": "Previous or next page or frame",
        "Z": "100%, or fit. Shift and the arrows pan",
        "I": "Metadata",
        "Return": "Find matches",
        "Space, Esc": "Close",
    },
    "Reviews": {
        "Up, Down": "Previous or next picture",
        "Left, Right": "Previous or next candidate",
        "Y, N": "It matches, or it does not",
        "X": "None matches",
        "A": "Assign a photo by hand",
        "Return": "The full search",
    },
}


def show_guide(parent: QWidget) -> None:
    _browser(parent, "Inlier Guide").setMarkdown((resources.FOLDER / "guide.md").read_text("utf-8"))


def show_keys(window: QWidget) -> None:
    menus = (action.menu() for bar in window.findChildren(QMenuBar) for action in bar.actions())
    groups = _OF_PAGES | {menu.title().replace("&", ""): _keys_in(menu) for menu in menus if isinstance(menu, QMenu)}
    rows = []
    for title, keys in groups.items():
        rows.append(f"<tr><td colspan=2 style='padding-top:14px'><b>{escape(title)}</b></td></tr>")
        rows += (f"<tr><td width=170>{escape(key)}</td><td>{escape(does)}</td></tr>" for key, does in keys.items())
    _browser(window, "Keyboard Shortcuts").setHtml(f"<table cellpadding=2>{''.join(rows)}</table>")


def _keys_in(menu: QMenu) -> dict[str, str]:
    keyed = (action for action in menu.actions() if action.shortcuts())
    return {action.shortcut().toString(QKeySequence.SequenceFormat.NativeText): action.iconText() for action in keyed}


def _browser(parent: QWidget, title: str) -> QTextBrowser:
    dialog, browser = QDialog(parent), QTextBrowser()
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    browser.setAccessibleName(title)
    browser.setFrameShape(QTextBrowser.Shape.NoFrame)
    browser.document().setDocumentMargin(22)
    column(browser, on=dialog).resize(540, min(640, parent.height()))
    dialog.show()
    return browser

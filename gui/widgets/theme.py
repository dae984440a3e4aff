"""Colours, icons and the style sheet, in light and dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup, QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QMenu

from inlier import resources
from inlier.gui.system.preferences import preferences

_SHADES = {  # light, dark
    "page": ("#ffffff", "#1f2023"),
    "side": ("#f3f4f6", "#27282c"),
    "stage": ("#e9ebee", "#141517"),
    "control": ("#ffffff", "#3a3c42"),
    "line": ("#d9dce1", "#3a3c42"),
    "hover": ("#e6e8ec", "#33353a"),
    "text": ("#1b1d21", "#eceef1"),
    "muted": ("#5f6672", "#a0a6b0"),
    "faint": ("#a9aeb7", "#62666e"),
    "accent": ("#1f66dd", "#2f72e4"),
    "chosen": ("#dbe8fd", "#263c61"),
    "notice": ("#fff3d1", "#463a17"),
}
# Changed in place, so that icons and painters follow the theme.
COLOURS = {name: QColor() for name in _SHADES}
GREY = QColor("#7d838e")  # for items, which copy their colour and so cannot follow the theme

_STYLE = """
QMainWindow, QDialog, Launcher {{ background: {page}; }}
#side {{ background: {side}; }}
#bar {{ border: none; border-bottom: 1px solid {line}; }}
#foot {{ border-top: 1px solid {line}; }}
#notice {{ background: {notice}; }}
#toast {{ background: #303238; border: 1px solid #4a4d55; border-radius: 10px; }}
#toast QLabel {{ color: white; }}
#toast QPushButton {{ background: none; border: none; color: #8fbaff; font-weight: 600; padding: 6px; }}
QSplitter::handle {{ background: {line}; }}
QLabel[tone="muted"] {{ color: {muted}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
#target {{ border: 3px solid {accent}; background: rgba(47, 114, 228, 30); }}
PictureList {{ border: none; outline: none; }}
FactsPanel, Sidebar, SkippedPage QListView {{ border: none; background: transparent; outline: none; }}
Sidebar {{ show-decoration-selected: 1; selection-background-color: {chosen}; }}
Sidebar::item {{ padding: 5px 6px 5px 2px; }}
Sidebar::item:selected {{ background: {chosen}; color: {text}; }}
QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 4px; }}
QToolButton:hover {{ background: {hover}; }}
QToolButton:checked, QToolButton:pressed {{ background: {chosen}; }}
QToolButton:checked:disabled {{ background: transparent; }}
QPushButton, QLineEdit, QComboBox {{
    background: {control}; border: 1px solid {line}; border-radius: 6px; padding: 5px 8px;
}}
QPushButton {{ padding: 6px 14px; }}
QPushButton:hover {{ background: {hover}; }}
QPushButton:focus, QToolButton:focus, QLineEdit:focus, QComboBox:focus {{ border-color: {accent}; }}
QPushButton:disabled {{ color: {faint}; }}
QPushButton#primary {{ background: {accent}; border-color: {accent}; color: white; }}
QPushButton#primary:focus, QPushButton#primary:hover {{ border-color: {text}; }}
QComboBox::drop-down {{ border: none; width: 20px; }}
QComboBox {{ combobox-popup: 0; selection-background-color: {accent}; selection-color: white; }}
QComboBoxPrivateContainer {{ background: {faint}; }}
QComboBox QListView {{ background: {control}; margin: 1px; outline: none; }}
QComboBox QListView::item {{ padding: 4px 6px; }}
QComboBox QListView::item:selected {{ background: {accent}; color: white; }}
QProgressBar {{ background: {line}; border: none; border-radius: 2px; min-height: 5px; max-height: 5px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 2px; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {faint}; border-radius: 3px; margin: 3px; min-height: 30px; min-width: 6px; }}
QScrollBar::handle:disabled {{ background: transparent; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
"""

_Role = QPalette.ColorRole
_ROLES = {
    "page": (_Role.Window, _Role.Base),
    "side": (_Role.AlternateBase, _Role.ToolTipBase),
    "control": (_Role.Button,),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Highlight, _Role.Accent, _Role.Link),
}


def install(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.setWindowIcon(app_icon())
    application.styleHints().colorSchemeChanged.connect(lambda _: _apply())
    _follow(appearance())


def appearance() -> str:
    return str(preferences().value("appearance", "System"))


def choose(name: str) -> None:
    """Switch to System, Light or Dark, and remember it."""
    preferences().setValue("appearance", name)
    _follow(name)


def _follow(name: str) -> None:
    QApplication.styleHints().setColorScheme(getattr(Qt.ColorScheme, name, Qt.ColorScheme.Unknown))
    _apply()


def add_appearance_menu(parent: QMenu) -> None:
    menu = parent.addMenu("Appearance")
    group = QActionGroup(menu)
    for name in ("System", "Light", "Dark"):
        action = group.addAction(menu.addAction(name))
        action.setCheckable(True)
        action.setChecked(name == appearance())
    group.triggered.connect(lambda action: choose(action.text()))


def _apply() -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = {"Light": False, "Dark": True}.get(appearance(), system_is_dark)
    shades = {name: pair[dark] for name, pair in _SHADES.items()}
    for name, shade in shades.items():
        COLOURS[name].setRgba(QColor(shade).rgba())
    palette = QPalette(COLOURS["control"], COLOURS["page"])
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, COLOURS[name])
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, COLOURS["faint"])
    palette.setColor(_Role.HighlightedText, Qt.GlobalColor.white)
    application.setPalette(palette)
    application.setStyleSheet(_STYLE.format(**shades))


def app_icon() -> QIcon:
    return QIcon(str(resources.FOLDER / "icon.svg"))


def font(scale: float = 1, bold: bool = False) -> QFont:
    chosen = QApplication.font()
    chosen.setPointSizeF(chosen.pointSizeF() * scale)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen

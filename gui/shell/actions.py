"""Commands as Qt's actions and menus."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from inlier.gui.widgets import icons

Key = QKeySequence.StandardKey


class Id(Enum):
    """How the code names a command, whatever its label says."""

    SEARCH = auto()
    LOOK_UP = auto()
    EXPORT_CSV = auto()
    EXPORT_JSON = auto()
    SAVE_VIEW = auto()
    SAVE_DESCRIPTOR = auto()
    CLOSE = auto()
    QUIT = auto()
    UNDO = auto()
    REDO = auto()
    PASTE = auto()
    SEARCH_PART = auto()
    FILTER = auto()
    ADD_FOLDER = auto()
    REFRESH = auto()
    PAUSE = auto()
    RELOCATE = auto()
    PRUNE = auto()
    EXCLUDE = auto()
    INCLUDE = auto()
    REMOVE = auto()
    PREFER = auto()
    PROTECT = auto()
    COMPARE_AGAIN = auto()
    PDFS = auto()
    VIDEOS = auto()
    NETWORKS = auto()
    REPAIR = auto()
    NEW_LIBRARY = auto()
    OPEN_LIBRARY = auto()
    VIEW = auto()
    FIND_MATCHES = auto()
    NOT_A_MATCH = auto()
    ADD_TO_ALBUM = auto()
    REMOVE_FROM_ALBUM = auto()
    NEW_ALBUM = auto()
    RENAME = auto()
    DELETE_SAVED = auto()
    MORE_LIKE = auto()
    ITS_RELEVANCE = auto()
    ITS_TOPICS = auto()
    OPEN = auto()
    OPEN_WITH = auto()
    REVEAL = auto()
    COPY_FILES = auto()
    COPY_PATHS = auto()
    ITS_DESCRIPTOR = auto()
    BACK = auto()
    FORWARD = auto()
    SIDE_BY_SIDE = auto()
    WIPE = auto()
    FLICKER = auto()
    DIFFERENCE = auto()
    RELEVANCE = auto()
    ZOOM_IN = auto()
    ZOOM_OUT = auto()
    ZOOM_TO_FIT = auto()
    SIDEBAR = auto()
    FULL_SCREEN = auto()
    GO_TO_PHOTOS = auto()
    GO_TO_SEARCH = auto()
    GO_TO_REVIEW = auto()
    GO_TO_TOPICS = auto()
    GO_TO_DUPLICATES = auto()
    GO_TO_TRASHED = auto()
    GUIDE = auto()
    KEYS = auto()
    SHOW_LOG = auto()
    ABOUT = auto()


class Menu(Enum):
    FILE = "&File"
    EDIT = "&Edit"
    LIBRARY = "&Library"
    PHOTO = "&Photo"
    VIEW = "&View"
    GO = "&Go"
    HELP = "&Help"


@dataclass(frozen=True)
class Command:
    id: Id
    label: str
    run: Callable[[], object]
    keys: Sequence[str | Key] = ()
    icon: str = ""
    when: Callable[[], object] = lambda: True  # it is enabled while this gives something true
    role: QAction.MenuRole = QAction.MenuRole.NoRole
    is_ticked: Callable[[], bool] | None = None
    current_label: Callable[[], str] | None = None


def acting_on[Target](
    target: Callable[[], Target | None],
    name: Id,
    label: str,
    run: Callable[[Target], object],
    keys: Sequence[str | Key] = (),
    icon: str = "",
) -> Command:
    """Make a command that is enabled while `target` gives something, which `run` then receives."""

    def run_on_target() -> None:
        if (found := target()) is not None:
            run(found)

    return Command(name, label, run_on_target, keys, icon, when=lambda: target() is not None)


Table = Mapping[Menu, Sequence[Command | None]]  # None is a separator


class Actions(dict[Id, QAction]):
    def __init__(self, window: QMainWindow, table: Table) -> None:
        """Fill a window's menu bar."""
        super().__init__()
        self.menus: dict[Menu, QMenu] = {}
        self._commands = [command for entries in table.values() for command in entries if command]
        self.update({command.id: _action(command, window) for command in self._commands})
        for name, entries in table.items():
            menu = self.menus[name] = window.menuBar().addMenu(name.value)
            for command in entries:
                if command:
                    menu.addAction(self[command.id])
                else:
                    menu.addSeparator()

    def enable(self) -> None:
        """Enable the commands that apply now, and disable the others."""
        for command in self._commands:
            self[command.id].setEnabled(bool(command.when()))
            if command.current_label:
                self[command.id].setText(command.current_label())
            if command.is_ticked:
                self[command.id].setChecked(command.is_ticked())


def _action(command: Command, window: QMainWindow) -> QAction:
    action = QAction(command.label, window)
    action.setMenuRole(command.role)
    if is_ticked := command.is_ticked:
        action.setCheckable(True)
        action.triggered.connect(lambda: action.setChecked(is_ticked()))  # the tick follows the library, not the click
    keys = (QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in command.keys)
    action.setShortcuts(list({key.toString(): key for some in keys for key in some}.values()))
    if command.icon:
        action.setIcon(icons.icon(command.icon))
        action.setIconVisibleInMenu(False)
        action.setToolTip(f"{action.iconText()} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
    action.triggered.connect(lambda: command.run())
    return action

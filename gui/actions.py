"""Every command of the window, in the order of its menus."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from inlier.gui import about, desktop, icons, libraries, saving, sharing, theme
from inlier.gui.pages.page import Section
from inlier.gui.words import MODES

if TYPE_CHECKING:
    from inlier.gui.window import Window

Key = QKeySequence.StandardKey


@dataclass(frozen=True)
class Command:
    """It is enabled while `needs` gives something, which `run` then receives."""

    label: str
    keys: tuple[str | QKeySequence.StandardKey, ...]
    run: Callable[[Any], object]
    needs: Callable[[], Any] = lambda: True
    icon: str = ""
    role: QAction.MenuRole = QAction.MenuRole.NoRole


def commands(window: "Window") -> dict[str, list[Command | None]]:
    """By menu; None is a separator."""
    w, folders, indexer = window, window.folders, window.backend.indexer

    def folder_if(test: Callable[[Any], bool]) -> Callable[[], Any]:
        return lambda: w.page is w.pages.photos and test(w.pages.photos.folder) and w.pages.photos.folder

    def inside(folder: Any) -> bool:
        return not folders.is_root(folder) and not folders.is_excluded(folder)

    def photos() -> Any:
        return w.page.photos()

    def table() -> Any:
        return w.page.lookups() or w.page.groups()

    def picture() -> Any:
        """The query, unless it has no pixels; or else the selected photo."""
        if asked := w.page.query():
            return not (comparison() and comparison().of_descriptor) and asked
        return next(iter(photos()), None)

    def canvas() -> Any:
        return w.page.canvas()

    def comparison() -> Any:
        return canvas() and w.page.findChild(QWidget, "comparison")

    def mode(index: int) -> Command:
        return Command(MODES[index], (f"Ctrl+{index + 1}",), lambda view: view.modes.buttons[index].click(), comparison)

    return {
        "&File": [
            Command("Search with a Picture…", (Key.Open,), lambda _: w.choose_pictures(), icon="image-search-outline"),
            Command("Look Up a Folder…", ("Ctrl+Shift+O",), lambda _: w.choose_lookups()),
            None,
            Command("Export CSV…", ("Ctrl+E",), lambda _: saving.export_csv(w), table, "table-arrow-right"),
            Command("Export JSON…", (), partial(saving.export_json, w), lambda: w.page.groups()),
            Command("Save View as Picture…", (Key.Save,), partial(saving.save_view, w), canvas, "camera-outline"),
            Command("Save Descriptor…", ("Ctrl+Shift+S",), partial(saving.save_descriptor, w), picture),
            None,
            Command("Close Window", (Key.Close,), lambda _: w.close()),
            Command("Quit", ("Ctrl+Q",), lambda _: w.close(), role=QAction.MenuRole.QuitRole),
        ],
        "&Edit": [
            Command("Paste and Search", (Key.Paste,), lambda _: w.paste()),
            Command("Search the Visible Part", ("Ctrl+B",), lambda view: view.search_visible_part(),
                    lambda: getattr(canvas(), "takes_box", False) and canvas()),
            Command("Filter by Name", (Key.Find,), lambda _: w.filter_photos()),
        ],
        "&Library": [
            Command("Add Folder…", ("Ctrl+D",), lambda _: folders.choose(), icon="folder-plus-outline"),
            Command("Refresh", (Key.Refresh,), lambda _: indexer.index()),
            Command("Pause or Resume", ("Ctrl+P",), lambda _: indexer.toggle_pause(), lambda: indexer.progress),
            None,
            Command("Relocate Folder…", (), folders.relocate, folder_if(lambda it: not folders.is_excluded(it))),
            Command("Forget Offline Photos…", (), folders.prune, folder_if(folders.has_offline)),
            Command("Exclude Folder…", (), folders.exclude, folder_if(inside)),
            Command("Include Folder Again", (), folders.include, folder_if(folders.is_excluded)),
            Command("Remove Folder…", (), folders.remove, folder_if(folders.is_root)),
            None,
            Command("New Library…", (Key.New,), lambda _: libraries.create(w)),
            Command("Open Library…", ("Ctrl+L",), lambda _: libraries.choose(w)),
        ],
        "&Photo": [
            Command("Find Matches", ("Ctrl+G",), lambda chosen: w.find_matches(chosen[0]), photos, "magnify"),
            Command("Show Its Relevance", ("Ctrl+Shift+I",), lambda chosen: w.inspect(chosen[0]), photos),
            Command("More on Its Topics", ("Ctrl+T",), lambda chosen: w.show_topics(chosen[0]), photos),
            None,
            Command("Open", ("Ctrl+Return",), partial(sharing.open_photo, w), photos, "open-in-new"),
            Command(desktop.REVEAL, ("Ctrl+Shift+R",), partial(sharing.reveal, w), photos, "folder-open-outline"),
            Command("Copy File", (Key.Copy,), sharing.copy_files, photos),
            Command("Copy Path", ("Ctrl+Shift+C",), sharing.copy_paths, photos),
            Command("Save Its Descriptor…", (), lambda chosen: saving.save_descriptor(w, chosen[0]), photos),
        ],
        "&View": [
            Command("Back", (Key.Back,), lambda _: w.step(-1), lambda: w.history.can_step(-1), "chevron-left"),
            Command("Forward", (Key.Forward,), lambda _: w.step(1), lambda: w.history.can_step(1), "chevron-right"),
            None,
            *map(mode, range(len(MODES))),
            Command("Relevance", ("Ctrl+I",), w.inspect,
                    lambda: w.page.section is not Section.RELEVANCE and picture(), "blur"),
            None,
            Command("Zoom In", (Key.ZoomIn, "Ctrl+="), lambda view: view.zoom(1.5), canvas),
            Command("Zoom Out", (Key.ZoomOut,), lambda view: view.zoom(1 / 1.5), canvas),
            Command("Zoom to Fit", ("Ctrl+0",), lambda view: view.fit(), canvas),
            None,
            Command("Show or Hide Sidebar", ("F9",), lambda _: w.toggle_sidebar(), icon="dock-left"),
            Command("Full Screen", (Key.FullScreen,), lambda _: w.toggle_full_screen()),
        ],
        "&Help": [
            Command("Show Log", (), lambda _: about.show_log()),
            Command("About Inlier", (), lambda _: about.show_about(w), role=QAction.MenuRole.AboutRole),
        ],
    }  # fmt: skip


class Actions(dict[str, QAction]):
    """The commands as the window's menus, by label."""

    def __init__(self, window: "Window") -> None:
        super().__init__()
        self.menus = {}
        self._commands = []
        for title, entries in commands(window).items():
            menu = self.menus[title] = window.menuBar().addMenu(title)
            for command in entries:
                if command:
                    self._commands.append(command)
                    self[command.label] = _action(command, window)
                    menu.addAction(self[command.label])
                else:
                    menu.addSeparator()
        libraries.add_recent_menu(window, self.menus["&Library"])
        theme.add_appearance_menu(self.menus["&View"])

    def enable(self) -> None:
        for command in self._commands:
            self[command.label].setEnabled(bool(command.needs()))


def _action(command: Command, window: "Window") -> QAction:
    action = QAction(command.label, window)
    action.setMenuRole(command.role)
    keys = (QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in command.keys)
    action.setShortcuts(list({key.toString(): key for some in keys for key in some}.values()))
    if command.icon:
        action.setIcon(icons.icon(command.icon))
        action.setIconVisibleInMenu(False)
        action.setToolTip(f"{action.iconText()} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
    action.triggered.connect(lambda: (needed := command.needs()) and command.run(needed))
    return action

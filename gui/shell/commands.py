"""Every command of the window, in the order of its menus."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from inlier.engine.api import (
    Decision,
    FolderRule,
    Match,
    Medium,
)
from inlier.gui import phrases
from inlier.gui.phrases import Mode
from inlier.gui.shell import about, help_pages
from inlier.gui.shell.actions import Command, Id, Key, Menu, Table, acting_on
from inlier.gui.shell.folders import Folders
from inlier.gui.shell.intake import Intake
from inlier.gui.shell.libraries import Libraries
from inlier.gui.shell.navigation import Navigator
from inlier.gui.shell.networks import show_networks
from inlier.gui.shell.saving import Saving
from inlier.gui.shell.sharing import Sharing
from inlier.gui.shell.shelving import Shelving
from inlier.gui.shell.targets import Targets
from inlier.gui.state.catalogue import Catalogue
from inlier.gui.state.places import Place, Section
from inlier.gui.state.session import Session
from inlier.gui.system.file_manager import REVEAL

Entries = list[Command | None]

_ZOOM_STEP = 1.5
_PAGE_MODIFIER = "Ctrl+Alt" if sys.platform == "darwin" else "Alt"  # there, Option and a digit type a character
_PAGES = {
    Id.GO_TO_PHOTOS: Section.PHOTOS,
    Id.GO_TO_SEARCH: Section.SEARCH,
    Id.GO_TO_REVIEW: Section.REVIEW,
    Id.GO_TO_TOPICS: Section.TOPICS,
    Id.GO_TO_DUPLICATES: Section.DUPLICATES,
    Id.GO_TO_TRASHED: Section.TRASHED,
}
_MODES = {
    Id.SIDE_BY_SIDE: Mode.SIDE_BY_SIDE,
    Id.WIPE: Mode.WIPE,
    Id.FLICKER: Mode.FLICKER,
    Id.DIFFERENCE: Mode.DIFFERENCE,
}


@dataclass
class Commands:
    """The parts of the shell that commands act through."""

    frame: QWidget
    sidebar: QWidget
    session: Session
    navigator: Navigator
    intake: Intake
    folders: Folders
    libraries: Libraries
    saving: Saving
    sharing: Sharing
    shelving: Shelving

    @cached_property
    def targets(self) -> Targets:
        return Targets(self.session, self.navigator)

    def table(self) -> Table:
        return {
            Menu.FILE: self._file(),
            Menu.EDIT: self._edit(),
            Menu.LIBRARY: self._library(),
            Menu.PHOTO: self._photo(),
            Menu.VIEW: self._view(),
            Menu.GO: self._go(),
            Menu.HELP: self._help(),
        }

    def _file(self) -> Entries:
        intake, saving, page = self.intake, self.saving, lambda: self.navigator.page
        return [
            Command(Id.SEARCH, "Search with a Picture…", intake.choose_pictures, [Key.Open], "image-search-outline"),
            Command(Id.LOOK_UP, "Look Up a Folder…", intake.choose_lookups, ["Ctrl+Shift+O"]),
            Command(Id.NEW_ALBUM, "New Album…", self.shelving.new_album, ["Ctrl+Shift+N"]),
            acting_on(self.targets.named, Id.RENAME, "Rename…", self.shelving.rename, ["F2"]),
            acting_on(self.targets.saved, Id.DELETE_SAVED, "Delete Album or Review", self.session.shelf.delete),
            None,
            acting_on(
                self.targets.table, Id.EXPORT_CSV, "Export CSV…", saving.export_csv, ["Ctrl+E"], "table-arrow-right"
            ),
            acting_on(lambda: page().groups() or None, Id.EXPORT_JSON, "Export JSON…", saving.export_json),
            acting_on(
                self.targets.canvas,
                Id.SAVE_VIEW,
                "Save View as Picture…",
                saving.save_view,
                [Key.Save],
                "camera-outline",
            ),
            acting_on(
                self.targets.picture, Id.SAVE_DESCRIPTOR, "Save Descriptor…", saving.save_descriptor, ["Ctrl+Shift+S"]
            ),
            None,
            Command(Id.CLOSE, "Close Window", self.frame.close, [Key.Close]),
            Command(Id.QUIT, "Quit", self.frame.close, ["Ctrl+Q"], role=QAction.MenuRole.QuitRole),
        ]

    def _edit(self) -> Entries:
        decisions = self.session.decisions
        return [
            Command(
                Id.UNDO,
                "Undo",
                decisions.undo,
                [Key.Undo],
                when=lambda: decisions.can_undo,
                current_label=lambda: decisions.undo_label,
            ),
            Command(
                Id.REDO,
                "Redo",
                decisions.redo,
                [Key.Redo, "Ctrl+Shift+Z"],
                when=lambda: decisions.can_redo,
                current_label=lambda: decisions.redo_label,
            ),
            None,
            Command(Id.PASTE, "Paste and Search", self.intake.paste, [Key.Paste]),
            acting_on(
                self.targets.boxable,
                Id.SEARCH_PART,
                "Search the Visible Part",
                lambda it: it.search_visible_part(),
                ["Ctrl+B"],
            ),
            Command(Id.FILTER, "Search by Words", self.navigator.filter_photos, [Key.Find]),
        ]

    def _library(self) -> Entries:
        folders, libraries, indexer = self.folders, self.libraries, self.session.backend.indexer

        def folder_if(test: Callable[[Catalogue, Path], object]) -> Callable[[], Path | None]:
            return partial(self.targets.folder_if, test)

        included = folder_if(lambda catalogue, folder: not catalogue.is_excluded(folder))
        inner = folder_if(lambda catalogue, folder: not (catalogue.is_root(folder) or catalogue.is_excluded(folder)))
        return [
            Command(Id.ADD_FOLDER, "Add Folder…", folders.choose, ["Ctrl+D"], "folder-plus-outline"),
            Command(Id.REFRESH, "Refresh", indexer.index, [Key.Refresh]),
            Command(Id.PAUSE, "Pause or Resume", indexer.task.toggle_pause, ["Ctrl+P"], when=lambda: indexer.progress),
            None,
            acting_on(included, Id.RELOCATE, "Relocate Folder…", folders.relocate),
            acting_on(folder_if(Catalogue.offline_within), Id.PRUNE, "Forget Offline Photos…", folders.prune),
            acting_on(inner, Id.EXCLUDE, "Exclude Folder…", folders.exclude),
            acting_on(folder_if(Catalogue.is_excluded), Id.INCLUDE, "Include Folder Again", folders.include),
            acting_on(folder_if(Catalogue.is_root), Id.REMOVE, "Remove Folder…", folders.remove),
            None,
            self._rule(Id.PREFER, "Prefer Folder’s Copies", FolderRule.PREFERRED),
            self._rule(Id.PROTECT, "Protect Folder from Trashing", FolderRule.PROTECTED),
            Command(Id.COMPARE_AGAIN, "Look for Duplicates Anew", self._compare_again),
            None,
            self._medium(Id.PDFS, Medium.PDFS),
            self._medium(Id.VIDEOS, Medium.VIDEOS),
            Command(Id.NETWORKS, "Lookalikes and Words…", partial(show_networks, self.frame, self.session.networks)),
            Command(Id.REPAIR, "Check and Repair", libraries.repair),
            Command(Id.NEW_LIBRARY, "New Library…", libraries.create, [Key.New]),
            Command(Id.OPEN_LIBRARY, "Open Library…", libraries.choose, ["Ctrl+L"]),
        ]

    def _medium(self, name: Id, medium: Medium) -> Command:
        def is_on() -> bool:
            catalogue = self.session.catalogue.current
            return not (catalogue and medium in catalogue.status.switched_off)

        label = f"Index {phrases.MEDIA[medium]}"
        return Command(name, label, lambda: self.folders.switch(medium, not is_on()), is_ticked=is_on)

    def _rule(self, name: Id, label: str, rule: FolderRule) -> Command:
        def holds() -> bool:
            folder, catalogue = self.navigator.page.folder(), self.session.catalogue.current
            return bool(folder and catalogue and catalogue.status.folder_rules.get(folder) is rule)

        def toggle(folder: Path) -> None:
            self.session.duplicates.set_rule(folder, None if holds() else rule)

        return replace(acting_on(lambda: self.navigator.page.folder(), name, label, toggle), is_ticked=holds)

    def _not_a_match(self) -> Command:
        def is_rejected() -> bool:
            match = self.navigator.page.match()
            return bool(match and match.decision is Decision.REJECTED)

        def toggle(match: Match) -> None:
            self.session.search.decide(match, None if is_rejected() else Decision.REJECTED)

        command = acting_on(
            lambda: self.navigator.page.match(), Id.NOT_A_MATCH, "Not a Match", toggle, ["Ctrl+Shift+X"]
        )
        return replace(command, is_ticked=is_rejected)

    def _photo(self) -> Entries:
        go, photo, photos = self.navigator, self.targets.first_selected, self.targets.selected
        return [
            acting_on(lambda: go.page.viewing(), Id.VIEW, "View", go.view, ["Ctrl+Down"]),
            acting_on(photo, Id.FIND_MATCHES, "Find Matches", go.find_matches, ["Ctrl+G"], "magnify"),
            acting_on(photos, Id.MORE_LIKE, "More Like These", go.show_alike, ["Ctrl+Shift+G"]),
            acting_on(photo, Id.ITS_RELEVANCE, "Show Its Relevance", go.show_relevance, ["Ctrl+Shift+I"]),
            acting_on(photo, Id.ITS_TOPICS, "More on Its Topics", go.show_topics, ["Ctrl+T"]),
            None,
            acting_on(photos, Id.ADD_TO_ALBUM, "Add to Album…", self.shelving.add, ["Ctrl+K"], "image-album"),
            acting_on(
                self.targets.selected_in_album,
                Id.REMOVE_FROM_ALBUM,
                "Remove from Album",
                self.shelving.remove,
                ["Del", "Ctrl+Backspace"],
            ),
            self._not_a_match(),
            None,
            acting_on(photo, Id.OPEN, "Open", self.sharing.open, ["Ctrl+Return"], "open-in-new"),
            acting_on(photo, Id.OPEN_WITH, "Open With…", self.sharing.open_with, ["Ctrl+Shift+Return"]),
            acting_on(photo, Id.REVEAL, REVEAL, self.sharing.reveal, ["Ctrl+Shift+R"], "folder-open-outline"),
            acting_on(photos, Id.COPY_FILES, "Copy File", self.sharing.copy_files, [Key.Copy]),
            acting_on(photos, Id.COPY_PATHS, "Copy Path", self.sharing.copy_paths, ["Ctrl+Shift+C"]),
            acting_on(photo, Id.ITS_DESCRIPTOR, "Save Its Descriptor…", self.saving.save_descriptor),
        ]

    def _view(self) -> Entries:
        go, canvas = self.navigator, self.targets.canvas

        def mode(number: int, name: Id) -> Command:
            return acting_on(
                self.targets.comparison,
                name,
                _MODES[name],
                lambda view: view.show_mode(_MODES[name]),
                [f"Ctrl+{number}"],
            )

        return [
            *(mode(number, name) for number, name in enumerate(_MODES, 1)),
            acting_on(
                self.targets.picture_to_inspect, Id.RELEVANCE, "Relevance", go.show_relevance, ["Ctrl+I"], "blur"
            ),
            None,
            acting_on(canvas, Id.ZOOM_IN, "Zoom In", lambda view: view.zoom(_ZOOM_STEP), [Key.ZoomIn, "Ctrl+="]),
            acting_on(canvas, Id.ZOOM_OUT, "Zoom Out", lambda view: view.zoom(1 / _ZOOM_STEP), [Key.ZoomOut]),
            acting_on(canvas, Id.ZOOM_TO_FIT, "Zoom to Fit", lambda view: view.fit(), ["Ctrl+0"]),
            None,
            Command(Id.SIDEBAR, "Show or Hide Sidebar", self._toggle_sidebar, ["F9"], "dock-left"),
            Command(Id.FULL_SCREEN, "Full Screen", self._toggle_full_screen, [Key.FullScreen]),
        ]

    def _go(self) -> Entries:
        go = self.navigator
        return [
            Command(Id.BACK, "Back", partial(go.step, -1), [Key.Back], "chevron-left", when=partial(go.can_step, -1)),
            Command(
                Id.FORWARD, "Forward", partial(go.step, 1), [Key.Forward], "chevron-right", when=partial(go.can_step, 1)
            ),
            None,
            *(
                Command(name, section, partial(go.choose, Place(section)), [f"{_PAGE_MODIFIER}+{number}"])
                for number, (name, section) in enumerate(_PAGES.items(), 1)
            ),
        ]

    def _help(self) -> Entries:
        return [
            Command(Id.GUIDE, "Guide", partial(help_pages.show_guide, self.frame), [Key.HelpContents, "F1"]),
            Command(Id.KEYS, "Keyboard Shortcuts", lambda: help_pages.show_keys(self.frame), ["Ctrl+/"]),
            None,
            Command(Id.SHOW_LOG, "Show Log", about.show_log),
            Command(Id.ABOUT, "About Inlier", partial(about.show_about, self.frame), role=QAction.MenuRole.AboutRole),
        ]

    def _compare_again(self) -> None:
        self.session.duplicates.scan_again()
        self.navigator.go(Place(Section.DUPLICATES))

    def _toggle_sidebar(self) -> None:
        self.sidebar.setHidden(not self.sidebar.isHidden())

    def _toggle_full_screen(self) -> None:
        self.frame.setWindowState(self.frame.windowState() ^ Qt.WindowState.WindowFullScreen)

"""The main window. It lays out the parts of the shell and joins their signals; none of them knows it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame, QMainWindow, QMenu, QSplitter

from inlier.engine.api import CopyReport, Library, default_location
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.shell.actions import Actions, Id, Menu
from inlier.gui.shell.activity import Activity
from inlier.gui.shell.commands import Commands
from inlier.gui.shell.folders import Folders
from inlier.gui.shell.intake import Intake
from inlier.gui.shell.libraries import Libraries
from inlier.gui.shell.navigation import Navigator
from inlier.gui.shell.pages import Pages
from inlier.gui.shell.saving import Saving
from inlier.gui.shell.sharing import Sharing
from inlier.gui.shell.shelving import Shelving
from inlier.gui.shell.sidebar import Sidebar
from inlier.gui.shell.toolbar import Toolbar
from inlier.gui.state.places import Place, Section
from inlier.gui.state.session import Session
from inlier.gui.system.preferences import preferences, remember_library
from inlier.gui.widgets import theme
from inlier.gui.widgets.controls import tool_button
from inlier.gui.widgets.layout import STRETCH, column, row, split
from inlier.gui.widgets.lists import PictureList
from inlier.gui.widgets.messages import Notice, Toast

_SAVING_DELAY_MS = 50  # so that the first paint need not wait for the disk
_NOTICE_MS = 15_000
_SMALLEST = QSize(780, 480)  # so that it fits 800 x 500 with its frame
_FOR_THE_SIDEBAR = (
    (Id.RENAME, Id.DELETE_SAVED),
    (Id.RELOCATE, Id.PRUNE, Id.EXCLUDE, Id.INCLUDE, Id.REMOVE),
    (Id.PREFER, Id.PROTECT),
    (Id.ADD_FOLDER, Id.NEW_ALBUM, Id.REFRESH, Id.PAUSE),
)
_STEPS = {Qt.MouseButton.BackButton: -1, Qt.MouseButton.ForwardButton: 1}


class Window(QMainWindow):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self.session = session = Session(library)
        backend = session.backend
        self.pages, self.activity = Pages(session), Activity(self, session)
        self.sidebar = Sidebar(session.catalogue, session.shelf)
        self.notice, self.damage, self.side = Notice(), Notice(), QFrame()
        self._notice_timer = QTimer(self, interval=_NOTICE_MS, singleShot=True)
        self.navigator = Navigator(session, self.pages)
        self.intake = Intake(self, session, self.navigator, self.say)
        self.folders, self.libraries = Folders(self, backend), Libraries(self, backend)
        saving, sharing = Saving(self, backend, self.tell), Sharing(self, backend.outside, self.say, self.tell)
        parts = self.navigator, self.intake, self.folders, self.libraries, saving, sharing, Shelving(self, session)
        commands = Commands(self, self.side, session, *parts)
        self.commands = Actions(self, commands.table())
        self.libraries.add_recent_menu(self.commands.menus[Menu.LIBRARY])
        theme.add_appearance_menu(self.commands.menus[Menu.VIEW])
        self._lay_out()
        self._connect()
        is_default = library.location == default_location().resolve()
        self.setWindowTitle("Inlier" if is_default else f"{phrases.name(library.location)} – Inlier")
        self.setAcceptDrops(True)
        self.setMinimumSize(_SMALLEST)
        self._restore()
        self.navigator.go(Place(Section.PHOTOS))
        self.pages.setFocus()  # or the sidebar would get it, since the photos have yet to show
        QTimer.singleShot(_SAVING_DELAY_MS, self, partial(remember_library, library.location))

    def say(self, text: str) -> None:
        """Show a problem for a while. Damage has a lasting notice of its own."""
        if text and text != phrases.DAMAGED:
            self.notice.say(text, ("Dismiss", self.notice.hide))
            self._notice_timer.start()

    def tell(self, news: str) -> None:
        self.toast.say(news)

    def remember(self) -> None:
        """Save the layout for the next window."""
        saved = preferences()
        saved.setValue("geometry", self.saveGeometry())
        for splitter in self.findChildren(QSplitter):
            if splitter.objectName():
                saved.setValue(f"splitters/{splitter.objectName()}", splitter.saveState())
        saved.setValue("sidebar_hidden", self.side.isHidden())

    def _restore(self) -> None:
        saved = preferences()
        self.resize(QSize(1280, 760).boundedTo(self.screen().availableSize() * 0.94))
        if isinstance(geometry := saved.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.side.setHidden(bool(saved.value("sidebar_hidden", False, bool)))

    def _lay_out(self) -> None:
        commands = self.commands
        add = row(tool_button(commands[Id.ADD_FOLDER], labelled=True), STRETCH, margins=(8, 6))
        self._target = QFrame(self)  # lights up under a drag
        self._target.setObjectName("target")
        self._target.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._target.hide()
        self.side.setObjectName("side")
        self.side.setMinimumWidth(180)
        column(row(self.sidebar, margins=(0, 8)), add, self.activity, on=self.side)
        self.toolbar = Toolbar(commands)
        stage = column(self.toolbar, self.damage, self.notice, self.pages)
        self.toast = Toast(stage)
        self.setCentralWidget(split("sidebar", self.side, stage, 210))

    def _offer_menu(self, point: QPoint) -> None:
        menu = QMenu(self.sidebar)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for group in _FOR_THE_SIDEBAR:
            menu.addActions([self.commands[name] for name in group if self.commands[name].isEnabled()])
            menu.addSeparator()
        menu.popup(self.sidebar.viewport().mapToGlobal(point))

    def _connect(self) -> None:
        session, backend = self.session, self.session.backend
        self.sidebar.customContextMenuRequested.connect(self._offer_menu)
        self.pages.built.connect(self._connect_page)
        self.sidebar.chosen.connect(self._choose_place)
        self.navigator.arrived.connect(self.sidebar.mark)
        for signal in (self.navigator.arrived, session.catalogue.changed, backend.indexer.task.changed):
            signal.connect(self._reflect)
        for signal in (session.shelf.changed, session.decisions.stacks_changed):
            signal.connect(self._reflect)
        session.decisions.changed.connect(self.toast.hide)  # or its Undo would take back a later decision
        session.decisions.made.connect(lambda news: self.toast.say(news, ("Undo", session.decisions.undo)))
        session.decisions.told.connect(self.tell)
        session.duplicates.refused.connect(lambda problems: self.say(phrases.some(problems)))
        session.album.copied.connect(self._report_copying)
        backend.failed.connect(self.say)
        self.session.catalogue.failed.connect(self.say)
        backend.met_damage.connect(self._offer_repair)
        backend.became_ready.connect(self.pages.prepare)
        self._notice_timer.timeout.connect(self.notice.hide)

    def _connect_page(self, page: Page) -> None:
        page.changed.connect(self._reflect)
        page.requested.connect(self.navigator.go)
        page.opened.connect(self.commands[Id.FIND_MATCHES].trigger)
        page.rename_wanted.connect(self.commands[Id.RENAME].trigger)
        page.viewed.connect(self.commands[Id.VIEW].trigger)
        page.back_wanted.connect(self.commands[Id.BACK].trigger)
        page.told.connect(self.tell)
        page.pictures_wanted.connect(self.commands[Id.SEARCH].trigger)
        page.lookups_wanted.connect(self.commands[Id.LOOK_UP].trigger)
        page.folder_wanted.connect(self.commands[Id.ADD_FOLDER].trigger)
        page.relocation_wanted.connect(self.folders.relocate)
        for_folders = (
            [self.commands[Id.PREFER], self.commands[Id.PROTECT]] if page.section is Section.DUPLICATES else []
        )
        for view in page.findChildren(PictureList):
            view.addActions([*self.commands.menus[Menu.PHOTO].actions(), *for_folders])

    def _report_copying(self, report: CopyReport, folder: Path) -> None:
        present = f"; {report.already_there:,} already there" if report.already_there else ""
        self.tell(f"Copied {phrases.count(len(report.copied), 'file')} to {phrases.place(folder)}{present}")
        self.say(phrases.some([f"{file.path} was not copied: {file.reason}." for file in report.skipped]))

    def _choose_place(self, place: Place) -> None:
        """After a click the keys go to the page. With the arrow keys, the user goes on through the sidebar."""
        self.navigator.choose(place)
        if not QApplication.mouseButtons():
            self.sidebar.setFocus()

    def _reflect(self) -> None:
        self.toolbar.title.setText(self.navigator.page.title())
        self.commands.enable()

    def _offer_repair(self) -> None:
        self.damage.say(f"{phrases.DAMAGED} {phrases.REPAIR_PROMISE}", ("Repair", self.libraries.repair))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None:  # a photo on its way out is not a search
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, its source would delete the file
            event.accept()
            self._target.setGeometry(self.rect())
            self._target.show()
            self._target.raise_()

    dragMoveEvent = dragEnterEvent  # type: ignore[assignment]

    def dragLeaveEvent(self, _: QEvent) -> None:
        self._target.hide()

    def dropEvent(self, event: QDropEvent) -> None:
        self._target.hide()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.intake.take(event.mimeData(), "the dropped picture")
        self.activateWindow()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if by := _STEPS.get(event.button()):
            self.navigator.step(by)

    def closeEvent(self, _: QCloseEvent) -> None:
        self.remember()
        self.session.close()

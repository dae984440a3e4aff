"""The main window: its pages, and the ways in which pictures reach them."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QImage, QMouseEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QSplitter

from inlier.engine.api import Library, Photo, default_location
from inlier.gui import desktop, dialogs, words
from inlier.gui.actions import Actions
from inlier.gui.backend import Backend
from inlier.gui.folders import Folders
from inlier.gui.history import History, Place
from inlier.gui.pages.book import Book
from inlier.gui.pages.page import Asked, Page, Search, Section
from inlier.gui.preferences import preferences, remember_library
from inlier.gui.sidebar import Activity, Sidebar
from inlier.gui.widgets import STRETCH, Line, Notice, column, push_button, row, split, tool_button

_SAVING_DELAY_MS = 50  # so that the first paint need not wait for the disk
_NOTICE_MS = 15_000
_SHARING = "Open", desktop.REVEAL, "Save View as Picture…", "Export CSV…"


class Window(QMainWindow):
    switching = Signal(object)  # to another Library, which gets a window of its own

    def __init__(self, library: Library) -> None:
        super().__init__()
        backend = self.backend = Backend(library)
        self.folders = Folders(self, backend)
        self.pages = Book(self)
        self.sidebar, self.activity = Sidebar(backend), Activity(backend)
        self.history = History(Place(Section.PHOTOS))
        self.notice, self._title = Notice(), Line(scale=1.1, bold=True)
        self._notice_timer = QTimer(self, interval=_NOTICE_MS, singleShot=True)
        self.side = QFrame()
        self.commands = Actions(self)
        self._lay_out()
        self._connect()
        own = library.location != default_location().resolve()
        self.setWindowTitle(f"{words.name(library.location)} – " * own + "Inlier")
        self.setAcceptDrops(True)
        self._restore()
        self._show_place()
        QTimer.singleShot(_SAVING_DELAY_MS, self, partial(remember_library, library.location))

    def _lay_out(self) -> None:
        commands = self.commands
        add = row(tool_button(commands["Add Folder…"], labelled=True), STRETCH, margins=(8, 6))
        self._target = QFrame(self)  # lights up under a drag
        self._target.setObjectName("target")
        self._target.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._target.hide()
        self.side.setObjectName("side")
        self.side.setMinimumWidth(190)
        column(row(self.sidebar, margins=(0, 8)), add, self.activity, on=self.side)
        bar = row(
            *(tool_button(commands[label]) for label in ("Show or Hide Sidebar", "Back", "Forward")),
            self._title,
            *(tool_button(commands[label]) for label in _SHARING),
            tool_button(commands["Relevance"], labelled=True),
            push_button("Search with a Picture…", self.choose_pictures, primary=True),
            name="bar",
            margins=(10, 7),
        )
        self.setCentralWidget(split("sidebar", self.side, column(bar, self.notice, self.pages), 210))
        self.sidebar.addActions(commands.menus["&Library"].actions()[:-4])  # all but those for other libraries

    def _connect(self) -> None:
        self.sidebar.chosen.connect(self._choose_place)
        self.backend.failed.connect(self.say)
        self.backend.became_ready.connect(partial(self.pages.page, Section.SEARCH))  # so that a drop finds it built
        self.backend.catalogued.connect(self._leave_missing_folder)
        self.backend.indexer.progressed.connect(self.reflect)
        self._notice_timer.timeout.connect(self.notice.hide)

    @property
    def page(self) -> Page:
        return self.pages.page(self.history.here.section)

    def go(self, place: Place) -> None:
        self.history.visit(place)
        self._show_place()

    def step(self, by: int) -> None:
        self.history.step(by)
        self._show_place()

    def _choose_place(self, place: Place) -> None:
        self.go(Place(place.section, self.pages.search.search) if place.section is Section.SEARCH else place)
        self.sidebar.setFocus()

    def _show_place(self) -> None:
        page = self.page
        self.pages.setCurrentWidget(page)
        page.present(self.history.here.subject)
        page.setFocus()
        self.sidebar.mark(self.history.here)
        self.reflect()

    def _leave_missing_folder(self) -> None:
        folder, catalogue = self.pages.photos.folder, self.backend.catalogue
        listed = self.folders.is_root(folder) or self.folders.is_excluded(folder)
        if self.page is self.pages.photos and folder and catalogue and not (listed or catalogue.counts[folder]):
            self.go(Place(Section.PHOTOS))
        self.reflect()

    def reflect(self) -> None:
        self._title.setText(self.page.title())
        self.commands.enable()

    def say(self, text: str) -> None:
        self.notice.say(text, ("Dismiss", self.notice.hide))
        self._notice_timer.start()

    def search(self, search: Search) -> None:
        self.go(Place(Section.SEARCH, search))

    def look_up(self, paths: list[Path]) -> None:
        self.pages.many.start(paths)
        self.go(Place(Section.MANY))

    def find_matches(self, photo: Photo) -> None:
        self._with_picture_of(photo, lambda asked: self.search(Search(asked)))

    def show_topics(self, photo: Photo | None) -> None:
        self.go(Place(Section.TOPICS, photo))

    def inspect(self, picture: Asked | Photo) -> None:
        if isinstance(picture, Photo):
            self._with_picture_of(picture, self.inspect)
        else:
            self.go(Place(Section.RELEVANCE, picture))

    def _with_picture_of(self, photo: Photo, then: Callable[[Asked], None]) -> None:
        """An offline photo still has its thumbnail."""

        def fetch() -> Asked:
            source = photo.path if os.path.isfile(photo.path) else self.backend.library.thumbnail(photo)  # noqa: PTH113
            return Asked(source, words.name(photo.path), photo.path)

        self.backend.drawing.submit(fetch, then)

    def choose_pictures(self) -> None:
        dialogs.choose_pictures(self, self.take_paths)

    def choose_lookups(self) -> None:
        dialogs.choose_folder(self, "Look Up the Pictures in a Folder", lambda folder: self.look_up([folder]))

    def filter_photos(self) -> None:
        self.go(Place(Section.PHOTOS, self.pages.photos.folder))
        self.pages.photos.filter.setFocus()
        self.pages.photos.filter.selectAll()

    def take_paths(self, paths: list[Path]) -> None:
        paths = [path.absolute() for path in paths]
        if all(map(os.path.isdir, paths)):
            self._take_folders(paths)
        elif len(paths) == 1:
            self.search(Search(Asked.file(paths[0])))
        else:
            self.look_up(paths)

    def _take_folders(self, paths: list[Path]) -> None:
        def add() -> None:
            self.backend.indexer.index(*paths)
            self.go(Place(Section.PHOTOS))

        if self.backend.catalogue and not self.backend.catalogue.status.folders:
            add()
        elif self.page.section is Section.MANY:
            self.look_up(paths)
        else:
            named = f"“{words.name(paths[0])}”" if len(paths) == 1 else f"these {len(paths)} folders"
            question = f"Add {named} to the library, or look up which of the pictures you already have?"
            dialogs.ask(self, question, ("Add to Library", add), ("Look Up", partial(self.look_up, paths)))

    def paste(self) -> None:
        self._take(QGuiApplication.clipboard().mimeData() or QMimeData(), "the pasted picture")

    def _take(self, mime: QMimeData, name: str) -> None:
        def search(data: bytes) -> None:
            self.search(Search(Asked(data, name)))

        if paths := desktop.files_in(mime):
            self.take_paths(paths)
        elif isinstance(picture := desktop.picture_in(mime), QImage):
            self.backend.drawing.submit(partial(desktop.as_png, picture), search)
        elif picture:
            search(picture)
        elif mime.hasUrls() or mime.text().startswith(("http:", "https:")):
            self.say("That is only a link, and Inlier never goes online. Copy the picture itself, then paste it here.")
        else:
            self.say("There is no picture in that. Copy a picture or its file, then paste it here.")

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
        self._take(event.mimeData(), "the dropped picture")
        self.activateWindow()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if by := {Qt.MouseButton.BackButton: -1, Qt.MouseButton.ForwardButton: 1}.get(event.button()):
            self.step(by)

    def toggle_sidebar(self) -> None:
        self.side.setHidden(not self.side.isHidden())

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def switch_to(self, library: Library) -> None:
        self._remember()
        self.switching.emit(library)

    def _restore(self) -> None:
        saved = preferences()
        self.resize(QSize(1280, 760).boundedTo(self.screen().availableSize() * 0.94))
        if isinstance(geometry := saved.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self.side.setHidden(bool(saved.value("sidebar_hidden", False, bool)))
        self.pages.photos.order.setCurrentIndex(bool(saved.value("by_name", False, bool)))

    def _remember(self) -> None:
        saved = preferences()
        saved.setValue("geometry", self.saveGeometry())
        for splitter in self.findChildren(QSplitter):
            if splitter.objectName():
                saved.setValue(f"splitters/{splitter.objectName()}", splitter.saveState())
        saved.setValue("sidebar_hidden", self.side.isHidden())
        saved.setValue("by_name", self.pages.photos.order.currentIndex() == 1)

    def closeEvent(self, _: QCloseEvent) -> None:
        self._remember()
        self.backend.close()

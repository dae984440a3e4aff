"""The library's photos, and the welcome while there are none."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QStackedWidget

from inlier.engine.api import Photo, PhotoList
from inlier.gui import dialogs, icons, theme, words
from inlier.gui.backend import Backend
from inlier.gui.folders import Folders
from inlier.gui.lists import PictureGrid, card_of_photo
from inlier.gui.pages.page import Page, Section
from inlier.gui.widgets import Choice, Line, Message, Notice, Offer, column, row


class PhotosPage(Page):
    section = Section.PHOTOS

    def __init__(self, backend: Backend, folders: Folders) -> None:
        super().__init__()
        self._backend, self._folders = backend, folders
        self.folder: Path | None = None
        self.filter = QLineEdit(placeholderText="Filter by name or folder")
        self.filter.setAccessibleName("Filter by name or folder")
        self.filter.setAcceptDrops(False)  # a dropped picture is a search, wherever it lands
        self.filter.setFixedWidth(240)
        # Qt's own button takes 100 ms to find its icon.
        clear = self.filter.addAction(icons.icon("close", "muted"), QLineEdit.ActionPosition.TrailingPosition)
        clear.setText("Clear the filter")
        clear.setVisible(False)
        self.order = Choice("Order", ["Newest first", "By name"])
        self.order.setMinimumWidth(130)
        self.grid = PictureGrid("Photos", backend.thumbnails, card_of_photo)
        self.message, self.notice, self._summary = Message(), Notice(), Line(muted=True)
        self._bar = row(self._summary, self.filter, self.order, name="bar", margins=(14, 6))
        self._body = QStackedWidget()
        self._body.addWidget(self.message)
        self._body.addWidget(self.grid)
        column(self._bar, self.notice, self._body, on=self)
        self.setFocusProxy(self.grid)
        self.filter.textChanged.connect(self._select)
        self.filter.textChanged.connect(lambda text: clear.setVisible(bool(text)))
        clear.triggered.connect(self.filter.clear)
        self.filter.returnPressed.connect(self.grid.setFocus)
        self.order.currentIndexChanged.connect(self._select)
        self.grid.moved.connect(self._summarise)
        self.grid.opened.connect(self.opened)
        backend.catalogued.connect(self._select_in_place)
        backend.indexer.progressed.connect(self._explain)
        self._explain()

    def present(self, folder: Path | None) -> None:
        if folder != self.folder:
            self.folder = folder
            self._select()

    def title(self) -> str:
        return words.name(self.folder) if self.folder else self.section

    def photos(self) -> Sequence[Photo]:
        return self.grid.selected()

    def _select(self) -> None:
        self._fetch(None, keep_place=False)

    def _select_in_place(self) -> None:
        self._fetch(self.grid.current(), keep_place=True)

    def _fetch(self, current: Photo | None, keep_place: bool) -> None:
        if not (catalogue := self._backend.catalogue):
            return
        select = partial(catalogue.select, self.folder, self.filter.text(), self.order.currentIndex() == 1)

        def work() -> tuple[PhotoList, int | None]:
            photos = select()
            return photos, photos.place_of(current.path) if current else None

        def done(found: tuple[PhotoList, int | None]) -> None:
            bar = self.grid.verticalScrollBar()
            scrolled = bar.value() if keep_place else 0
            self.grid.fill(*found)
            self.grid.doItemsLayout()
            bar.setValue(scrolled)
            self._explain()

        self._backend.reading.submit(work, done, key=self)

    def _summarise(self) -> None:
        photos, total = self.photos(), words.count(len(self.grid.items), "photo")
        if len(photos) == 1:
            self._summary.setText(f"{words.place(photos[0].path)} · {words.facts(photos[0])}")
        elif photos:
            self._summary.setText(f"{len(photos):,} of {total} selected")
        else:
            self._summary.setText(f"{total} · Drop or paste a picture to search them, or double-click one")
        self.changed.emit()

    def _explain(self) -> None:
        catalogue, say = self._backend.catalogue, self.message.say
        self._bar.setVisible(bool(catalogue and catalogue.photos))
        self._body.setCurrentWidget(self.grid if self.grid.items else self.message)
        self._tell_of_offline()
        if self.grid.items:
            return
        if self.filter.text():
            text = "No photo here has that in its name or folder."
            say("filter-outline", "No such name", text, ("Clear Filter", self.filter.clear))
        elif self._backend.indexer.paused:
            text = "No photo has been indexed yet."
            say("pause-circle-outline", "Paused", text, ("Resume", self._backend.indexer.toggle_pause))
        elif self._backend.indexer.progress:
            text = "They appear here as they are indexed. The very first start takes a little longer."
            say("image-multiple-outline", "Reading your photos", text, busy=True)
        elif not catalogue:
            say("image-multiple-outline", "Opening the library", "", busy=True)
        elif catalogue.status.folders:
            text = "Photos that you put in this folder will appear by themselves."
            say("folder-open-outline", "No photos here", text, ("Add Another Folder…", self._folders.choose))
        else:
            self._welcome()

    def _welcome(self) -> None:
        pictures = dialogs.pictures_folder()
        offers: list[Offer] = [("Choose a Folder…", self._folders.choose)]
        if pictures.is_dir() and pictures != Path.home():
            offers.insert(0, ("Add My Pictures Folder", partial(self._backend.indexer.index, pictures)))
        text = (
            "Inlier finds your photos from a crop, a screenshot or a phone shot. Drop a folder of photos here to "
            "begin. They stay on this computer, and are never changed."
        )
        self.message.say(theme.app_icon(), "Find a photo from any part of it", text, *offers)

    def _tell_of_offline(self) -> None:
        catalogue = self._backend.catalogue
        if away := catalogue and catalogue.offline_within(self.folder):
            others = f" and {words.count(len(away) - 1, 'other folder')}" * (len(away) > 1)
            text = f"Offline: {words.place(away[0])}{others}. These photos can still be searched."
            self.notice.say(text, ("Relocate…", partial(self._folders.relocate, away[0])))
        else:
            self.notice.say("")

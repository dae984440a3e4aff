"""The library's photos, and the welcome while there are none."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QStackedWidget

from inlier.engine.api import Photo
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.state.places import Section, Subject
from inlier.gui.state.session import Session
from inlier.gui.widgets import dialogs, icons, theme
from inlier.gui.widgets.controls import Choice, Line, Offer
from inlier.gui.widgets.layout import column, row
from inlier.gui.widgets.lists import PictureGrid, card_of_photo
from inlier.gui.widgets.messages import Message, Notice


class PhotosPage(Page):
    section = Section.PHOTOS

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state, self._catalogue, self._indexer = session.photos, session.catalogue, session.backend.indexer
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
        self.order.setCurrentIndex(self._state.filter.by_name)
        self.grid = PictureGrid("Photos", session.backend.thumbnails, card_of_photo)
        self.message, self.notice, self._summary = Message(), Notice(), Line(muted=True)
        self._bar = row(self._summary, self.filter, self.order, name="bar", margins=(14, 6))
        self._body = QStackedWidget()
        self._body.addWidget(self.message)
        self._body.addWidget(self.grid)
        column(self._bar, self.notice, self._body, on=self)
        self.setFocusProxy(self.grid)
        self.filter.textChanged.connect(self._state.set_text)
        self.filter.textChanged.connect(lambda text: clear.setVisible(bool(text)))
        clear.triggered.connect(self.filter.clear)
        self.filter.returnPressed.connect(self.grid.setFocus)
        self.order.currentIndexChanged.connect(lambda index: self._state.set_order(by_name=index == 1))
        self.grid.moved.connect(self._note_selection)
        self.grid.opened.connect(self.opened)
        self._state.narrowed.connect(lambda: self._fill(scrolled=0))
        self._state.refreshed.connect(lambda: self._fill(self.grid.verticalScrollBar().value()))
        self._indexer.task.changed.connect(self._explain)
        self._catalogue.failed.connect(self._explain)
        self._explain()

    def present(self, subject: Subject) -> None:
        self._state.show_folder(subject if isinstance(subject, Path) else None)

    def title(self) -> str:
        folder = self._state.filter.folder
        return phrases.name(folder) if folder else self.section

    def photos(self) -> Sequence[Photo]:
        return self.grid.selected()

    def edit_filter(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def _fill(self, scrolled: int) -> None:
        self.grid.fill(self._state.photos, self._state.place_of_current)
        self.grid.doItemsLayout()
        self.grid.verticalScrollBar().setValue(scrolled)
        self._explain()

    def _note_selection(self) -> None:
        self._state.current = self.grid.current()
        photos, total = self.photos(), phrases.count(len(self.grid.items), "photo")
        if len(photos) == 1:
            self._summary.setText(f"{phrases.place(photos[0].path)} · {phrases.facts(photos[0])}")
        elif photos:
            self._summary.setText(f"{len(photos):,} of {total} selected")
        else:
            self._summary.setText(f"{total} · Drop or paste a picture to search them, or double-click one")
        self.changed.emit()

    def _explain(self) -> None:
        catalogue, say = self._catalogue.current, self.message.say
        self._bar.setVisible(bool(catalogue and catalogue.photos))
        self._body.setCurrentWidget(self.grid if self._state.photos else self.message)
        self._tell_of_offline()
        if self._state.photos:
            return
        if self._state.filter.text:
            text = "No photo here has that in its name or folder."
            say("filter-outline", "No such name", text, ("Clear Filter", self.filter.clear))
        elif self._indexer.task.paused:
            text = "No photo has been indexed yet."
            say("pause-circle-outline", "Paused", text, ("Resume", self._indexer.task.toggle_pause))
        elif self._indexer.progress:
            text = "They appear here as they are indexed. The very first start takes a little longer."
            say("image-multiple-outline", "Reading your photos", text, busy=True)
        elif not catalogue and self._catalogue.problem:
            say("alert-circle-outline", "The library can't be read", "Your photos are not affected.")
        elif not catalogue:
            say("image-multiple-outline", "Opening the library", "", busy=True)
        elif catalogue.status.folders:
            text = "Photos that you put in this folder will appear by themselves."
            say("folder-open-outline", "No photos here", text, ("Add Another Folder…", self.folder_wanted.emit))
        else:
            self._welcome()

    def _welcome(self) -> None:
        pictures = dialogs.pictures_folder()
        offers: list[Offer] = [("Choose a Folder…", self.folder_wanted.emit)]
        if pictures.is_dir() and pictures != Path.home():
            offers.insert(0, ("Add My Pictures Folder", partial(self._indexer.index, pictures)))
        text = (
            "Inlier finds your photos from a crop, a screenshot or a phone shot. Drop a folder of photos here to "
            "begin. They stay on this computer, and are never changed."
        )
        self.message.say(theme.app_icon(), "Find a photo from any part of it", text, *offers)

    def _tell_of_offline(self) -> None:
        catalogue = self._catalogue.current
        if away := catalogue and catalogue.offline_within(self._state.filter.folder):
            others = f" and {phrases.count(len(away) - 1, 'other folder')}" if len(away) > 1 else ""
            text = f"Offline: {phrases.place(away[0])}{others}. These photos can still be searched."
            self.notice.say(text, ("Relocate…", partial(self.relocation_wanted.emit, away[0])))
        else:
            self.notice.say("")

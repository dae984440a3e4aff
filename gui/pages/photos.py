"""The library's photos, and the welcome while there are none."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLineEdit, QSizePolicy, QStackedWidget

from inlier.engine.api import Network, Photo
from inlier.gui import phrases
from inlier.gui.pages.offers import NetworkOffer
from inlier.gui.pages.page import Page, show_body, viewing_of
from inlier.gui.state.photos import MOST_FOUND, Order
from inlier.gui.state.places import Section, Subject, Viewing
from inlier.gui.state.session import Session
from inlier.gui.system.preferences import preferences
from inlier.gui.widgets import dialogs, icons, theme
from inlier.gui.widgets.cards import card_of_photo
from inlier.gui.widgets.controls import Choice, Line, Offer, push_button, slider
from inlier.gui.widgets.layout import column, fill_layout, row
from inlier.gui.widgets.lists import USUAL_TILE, PictureGrid
from inlier.gui.widgets.messages import Message, Notice
from inlier.gui.widgets.scrubber import Scrubber

_DECLINED, _ORDER, _TILE = "declined_networks", "order", "tile"  # preferences
_TILES = 96, 420  # points
_ROOM_FOR_TWO = 900  # points, for the offers of both networks side by side
_KEPT_SELECTED = 1000  # photos; a larger selection is dropped when the library changes


class PhotosPage(Page):
    section = Section.PHOTOS

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state, self._catalogue, self._indexer = session.photos, session.catalogue, session.backend.indexer
        self._networks = session.networks
        if (order := preferences().value(_ORDER)) in Order:
            self._state.set_order(Order(str(order)))
        self.filter = QLineEdit(maxLength=200)
        self.filter.setAccessibleName("Search by words")
        self.filter.setAcceptDrops(False)  # a dropped picture is a search, wherever it lands
        self.filter.setMinimumWidth(150)
        self.filter.setMaximumWidth(300)
        # Qt's own button takes 100 ms to find its icon.
        clear = self.filter.addAction(icons.icon("close", "muted"), QLineEdit.ActionPosition.TrailingPosition)
        clear.setText("Clear the search")
        clear.setVisible(False)
        self.order = Choice("Order", Order)
        self.order.setMinimumWidth(124)
        self.order.setCurrentText(self._state.filter.order)
        self.tile = slider("Size of thumbnails", *_TILES)
        self.tile.setFixedWidth(84)
        self.tile.setSingleStep(16)
        self.tile.setPageStep(64)
        self.tile.setToolTip("Size of thumbnails")
        self.grid = PictureGrid("Photos", session.backend.thumbnails, card_of_photo)
        self.message, self.notice, self._summary = Message(), Notice(), Line(muted=True)
        self._bar = row(self._summary, self.tile, self.filter, self.order, name="bar", margins=(14, 6), gap=10)
        self.scrubber = Scrubber(self.grid)
        self._photos = row(self.grid, self.scrubber, margins=(0, 0), gap=0)
        self._body = QStackedWidget()
        self._body.addWidget(self.message)
        self._body.addWidget(self._photos)
        self.weak = PictureGrid("Weak results", session.backend.thumbnails, card_of_photo)
        self.weak.show_one_row()
        heading = Line("These hardly fit the words", bold=True, muted=True)
        self._weak_part = column(row(heading, name="foot", margins=(14, 8)), self.weak)
        self._weak_part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.offers = {network: NetworkOffer(session.networks, network) for network in Network}
        self.not_now = push_button("Not Now", self._decline)
        self._offer_parts = QBoxLayout(QBoxLayout.Direction.LeftToRight, both := QFrame())
        fill_layout(self._offer_parts, self.offers.values(), (0, 0), 0)
        self._offer_bar = row(both, self.not_now, name="bar", margins=(0, 0))
        both.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._offer_bar.setContentsMargins(0, 0, 14, 0)
        self._declined = bool(preferences().value(_DECLINED, False, bool))
        column(self._bar, self.notice, self._offer_bar, self._body, self._weak_part, on=self)
        self.setFocusProxy(self.grid)
        self.filter.textChanged.connect(self._state.set_text)
        self.filter.textChanged.connect(lambda text: clear.setVisible(bool(text)))
        clear.triggered.connect(self.filter.clear)
        self.filter.returnPressed.connect(self.grid.setFocus)
        self.order.currentTextChanged.connect(self._choose_order)
        self.tile.valueChanged.connect(self._resize_tiles)
        self.tile.setValue(int(str(preferences().value(_TILE, USUAL_TILE))))
        for grid, other in ((self.grid, self.weak), (self.weak, self.grid)):
            grid.moved.connect(partial(self._note_selection, grid, other))
            self.follow(grid)
        self._networks.changed.connect(self._explain)
        self._state.asked.connect(lambda: self._summary.setText("Searching…"))
        self._state.narrowed.connect(self._fill)
        self._state.refreshed.connect(self._refill)
        self._indexer.task.changed.connect(self._explain)
        self._catalogue.failed.connect(self._explain)
        self._explain()

    def present(self, subject: Subject) -> None:
        self._state.show_folder(subject if isinstance(subject, Path) else None)

    def title(self) -> str:
        folder = self._state.filter.folder
        return phrases.name(folder) if folder else self.section

    def photos(self) -> Sequence[Photo]:
        return self.grid.selected() or self.weak.selected()

    def viewing(self) -> Viewing | None:
        return viewing_of(self.grid) or viewing_of(self.weak)

    def folder(self) -> Path | None:
        return self._state.filter.folder

    def edit_filter(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def resizeEvent(self, _: QResizeEvent) -> None:
        directions = QBoxLayout.Direction
        self._offer_parts.setDirection(
            directions.LeftToRight if self.width() > _ROOM_FOR_TWO else directions.TopToBottom
        )

    def _choose_order(self, order: str) -> None:
        preferences().setValue(_ORDER, order)
        self._state.set_order(Order(order))

    def _resize_tiles(self, size: int) -> None:
        preferences().setValue(_TILE, size)
        self.grid.show_tiles(size)
        self._choose_scroll_bar()

    def _choose_scroll_bar(self) -> None:
        is_dated, policy = len(self._state.shown.months) > 1, Qt.ScrollBarPolicy
        self.scrubber.setVisible(is_dated)
        self.grid.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOff if is_dated else policy.ScrollBarAlwaysOn)

    def _fill(self) -> None:
        self.grid.verticalScrollBar().setValue(0)
        self._refill()

    def _refill(self) -> None:
        shown = self._state.shown
        self.grid.refill(shown.photos, shown.place_of_current, shown.months)
        if len(shown.places_selected) > 1:
            self.grid.select(range(at, at + 1) for at in shown.places_selected)
        if shown.weak != self.weak.items:
            self.weak.fill(shown.weak)
        self.order.setHidden(shown.coverage is not None)
        self._choose_scroll_bar()
        self._explain()

    def _note_selection(self, grid: PictureGrid, other: PictureGrid) -> None:
        if grid.selected():
            other.clearSelection()
        selected = self.grid.selected()
        self._state.current = self.grid.current()
        self._state.selected = selected if len(selected) <= _KEPT_SELECTED else ()
        self._summary.setText(self._summarised())
        self.changed.emit()

    def _summarised(self) -> str:
        photos, found, coverage = self.photos(), len(self.grid.items), self._state.shown.coverage
        total = phrases.count(found, "photo")
        if len(photos) == 1:
            return " · ".join(
                filter(None, (phrases.place(photos[0].path), phrases.facts(photos[0]), phrases.said_of(photos[0])))
            )
        if photos:
            return f"{len(photos):,} selected" if self.weak.selected() else f"{len(photos):,} of {total} selected"
        if coverage:
            count = f"The best {total}" if found == MOST_FOUND else f"{total}, best first" if found > 1 else total
            return f"{count} · {coverage.note or 'The model knows English best'}"
        return f"{total} · Drop or paste a picture to search them"

    def _decline(self) -> None:
        self._declined = True
        preferences().setValue(_DECLINED, True)
        self._explain()

    def _make_offers(self) -> None:
        """Offer both until the user declines. Offer words again whenever a search finds no name."""
        searching, any_offered = bool(self._state.filter.text), False
        for network, offer in self.offers.items():
            would_help = network is Network.WORDS and not self._state.shown.photos if searching else not self._declined
            is_busy = self._networks.tasks[network].running
            offer.setVisible(offered := (would_help or is_busy) and self._networks.can_be_offered(network))
            any_offered |= offered
        self.not_now.setHidden(
            searching or self._declined or any(task.running for task in self._networks.tasks.values())
        )
        self._offer_bar.setVisible(any_offered)
        by_what = (
            "content, name, keyword or year" if self._networks.is_on(Network.WORDS) else "name, keyword, year or camera"
        )
        self.filter.setPlaceholderText(f"Search by {by_what}")

    def _explain(self) -> None:
        catalogue, shown, say = self._catalogue.current, self._state.shown, self.message.say
        self._bar.setVisible(bool(catalogue and catalogue.photos))
        show_body(self._body, self._photos if shown.photos else self.message, self)
        self._weak_part.setVisible(bool(shown.weak))
        self._tell_of_offline()
        self._make_offers()
        if shown.photos:
            return
        if shown.coverage:
            text = shown.coverage.note or "Try other words. The model knows English best."
            say("magnify", "No photo clearly shows that", text, ("Clear Search", self.filter.clear))
        elif self._state.filter.text:
            text = "No photo here has that in its name, folder, caption, keywords, year or camera."
            say("filter-outline", "Nothing found", text, ("Clear Search", self.filter.clear))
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

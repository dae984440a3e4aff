"""One search: its results, and why each of them matched."""

from collections import Counter
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from inlier.engine.api import Advice, Decision, Lookup, Match, Network, Photo, Region
from inlier.gui import phrases
from inlier.gui.pages.offers import NetworkOffer
from inlier.gui.pages.page import Page, viewing_of
from inlier.gui.phrases import Heading
from inlier.gui.state.places import Place, Query, Search, Section, Subject, Viewing
from inlier.gui.state.session import Session
from inlier.gui.system.preferences import preferences
from inlier.gui.viewers.comparison import ComparisonView
from inlier.gui.widgets import icons
from inlier.gui.widgets.cards import card_of_match
from inlier.gui.widgets.controls import Choice, Copyable, Headline, Line, toggle
from inlier.gui.widgets.layout import column, row, split
from inlier.gui.widgets.lists import PictureList
from inlier.gui.widgets.messages import Message, Notice

_AS_GRID = "results_as_grid"  # a preference
_TILE = 116


def _headings(matches: list[Match]) -> list[Heading]:
    sizes = Counter(match.verdict for match in matches)

    def text(match: Match) -> str:
        if match.verified:
            return f"{phrases.VERDICTS[match.verdict]} · {sizes[match.verdict]}"
        is_decided = match.decision and match.decision is not Decision.NONE
        return "Decided by you" if is_decided else "Lookalikes · not matches"

    return phrases.headings(map(text, matches))


class SearchPage(Page):
    section = Section.SEARCH

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state, self._backend = session.search, session.backend
        self._choose_picture = "Choose a Picture…", self.pictures_wanted.emit
        self.list = PictureList("Results", self._backend.thumbnails, card_of_match)
        self.comparison = ComparisonView(self._backend)
        self.headline, self._count = Headline(), Line(muted=True)
        self.folders, self.dates = Choice("Filter by folder"), Choice("Filter by date")
        self.message, self.waiting, self.notice, self.part = Message(), Message(), Notice(), Notice()
        self.place = Copyable("Where was this taken?", "bar")
        self.place.setToolTip("The latitude and longitude that the matches’ GPS tags agree on.")
        for choice in (self.folders, self.dates):
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.as_grid = toggle("Show as a grid")
        self.as_grid.setIcon(icons.icon("view-grid-outline"))
        self.as_grid.setIconSize(QSize(20, 20))
        self.as_grid.setToolTip(self.as_grid.text())
        head = row(column(self.headline, self._count, gap=2), self.as_grid, name="bar", margins=(14, 8))
        self._filters = row(self.folders, self.dates, name="foot")
        self._networks, self.offer = session.networks, NetworkOffer(session.networks, Network.LOOKALIKES, narrow=True)
        self.offer.setObjectName("foot")
        self.progress, self.advice = Notice(), Notice()
        self.part.setObjectName("bar")  # it is no warning
        notices = self.part, self.advice, self.notice, self.progress
        self._results = column(head, self.place, *notices, self.list, self.offer, self._filters)
        self._side, self._body = QStackedWidget(), QStackedWidget()
        self._side.addWidget(self.waiting)
        self._side.addWidget(self._results)
        self._side.setMinimumWidth(250)
        self._both = split("results", self._side, self.comparison, 300)
        self._body.addWidget(self.message)
        self._body.addWidget(self._both)
        column(self._body, on=self)
        self.setFocusProxy(self.list)
        self.folders.activated.connect(self._choose_folder)
        self.dates.activated.connect(self._choose_period)
        self.list.moved.connect(self._show_selected)
        self.follow(self.list)
        self.as_grid.setChecked(bool(preferences().value(_AS_GRID, False, bool)))
        self.list.show_tiles(_TILE if self.as_grid.isChecked() else None)
        self.as_grid.toggled.connect(self._arrange)
        self._state.advised.connect(self._show_advice)
        self.comparison.pair.boxed.connect(self._search_part)
        self.comparison.modes.chosen.connect(self.changed)
        self.comparison.query_arrived.connect(self._advise)
        self._backend.became_ready.connect(self._say_waiting)
        self._networks.changed.connect(self._offer_lookalikes)
        self._state.started.connect(self._show_query)
        self._state.answered.connect(self._show_results)
        self._state.failed.connect(self._show_failure)

    def present(self, subject: Subject) -> None:
        self._state.watch(True)
        self._state.show(subject if isinstance(subject, Search) else None)

    def leave(self) -> None:
        self._state.watch(False)

    def title(self) -> str:
        if not (search := self._state.search):
            return self.section
        return f"Search for part of {search.query.name}" if search.region else f"Search for {search.query.name}"

    def photos(self) -> list[Photo]:
        return [match.photo for match in self.list.selected()]

    def viewing(self) -> Viewing | None:
        return viewing_of(self.list, lambda match: match.photo)

    def match(self) -> Match | None:
        return self.list.current()

    def query(self) -> Query | None:
        search = self._state.search
        return search.query.at(self.comparison.query_position) if search and not self._state.is_unreadable else None

    def lookups(self) -> list[Lookup]:
        return self._state.lookups()

    def comparison_view(self) -> ComparisonView | None:
        return self.comparison if self.query() else None

    def _show_query(self) -> None:
        self.list.fill([])
        if not (search := self._state.search):
            text = "A crop, a screenshot, a phone shot, a PDF or a video will do. You can also paste, or drop several."
            self.message.say("image-search-outline", "Drop a picture here", text, self._choose_picture)
            self._body.setCurrentWidget(self.message)
            return
        self._body.setCurrentWidget(self._both)
        self.comparison.show_query(search.query.source, search.region)
        if not search.results:
            self.comparison.show_mode(phrases.Mode.SIDE_BY_SIDE)
            self._side.setCurrentWidget(self.waiting)
            self._say_waiting()

    def _arrange(self, as_grid: bool) -> None:
        preferences().setValue(_AS_GRID, as_grid)
        self.list.show_tiles(_TILE if as_grid else None)
        width = self._both.width() * 11 // 20 if as_grid else 300
        self._both.setSizes([width, self._both.width() - width])

    def _show_advice(self, advice: Advice | None) -> None:
        """A box that finds nothing may be in a poor place."""
        search, results = self._state.search, self._state.results
        if not (advice and search and results):
            return
        better = advice.better_box if search.region else None
        lack = ""
        if search.region and (advice.too_few or results.little_detail):
            lack = "The box has too little detail."
        elif advice.too_few and not results.little_detail:
            lack = "The picture has too little detail to find much."
        offer = ("Try It", partial(self._search_part, better)) if better else None
        self.advice.say(f"{lack} {'The dashed box has more detail.' if better else ''}".strip(), offer)
        self.comparison.pair.suggest(better)

    def _say_waiting(self) -> None:
        if self._backend.ready:
            self.waiting.say("magnify", "Searching", "", busy=True)
        else:
            text = "Inlier is tuning itself to this computer, which takes up to a minute the first time."
            self.waiting.say("magnify", "Getting ready", text, busy=True)

    def _search_part(self, region: Region | None) -> None:
        if query := self.query():
            self.requested.emit(Place(self.section, Search(query, region)))

    def _show_failure(self, problem: str) -> None:
        if self._state.is_unreadable:
            self.message.say("image-broken-variant", "That could not be searched", problem, self._choose_picture)
            self._body.setCurrentWidget(self.message)
        else:
            self.waiting.say("selection-search", "Draw a larger box", problem)
        self.changed.emit()

    def _show_results(self) -> None:
        search, results = self._state.search, self._state.results
        assert search and results
        matches, searched = sum(match.verified for match in self._state.found), phrases.count(results.searched, "photo")
        self.headline.setText(phrases.count(matches, "match", "matches") if matches else f"No match in {searched}")
        self._advise()
        self.advice.say("")
        self.comparison.pair.suggest(None)
        self.place.offer("{:.5f}, {:.5f}".format(*place) if (place := results.place) else "")
        caveat = Lookup(
            "", replace(results, little_detail=False) if search.region else results
        ).caveat  # see the advice
        self.notice.say(caveat, ("Retry", self._state.run_again) if results.unfinished else None)
        self.part.say("Only the box" if search.region else "", ("Clear", partial(self._search_part, None)))
        self.progress.say(results.coverage.note if results.coverage else "")
        self._offer_lookalikes()
        self._offer_filters()
        self._side.setCurrentWidget(self._results)
        self._fill()
        if self.isVisible():
            self.list.setFocus()

    def _advise(self) -> None:
        if results := self._state.results:
            if any(match.verified for match in self._state.found):
                self._count.setText(f"in {phrases.count(results.searched, 'photo')}")
            elif not results.searched:
                self._count.setText("Add a folder of photos.")
            elif self.comparison.of_descriptor:
                self._count.setText("The picture itself may find more.")
            elif self._state.search and self._state.search.region:
                self._count.setText("Try another box.")
            else:
                self._count.setText("Try a box round one part of it.")
        self.changed.emit()

    def _offer_lookalikes(self) -> None:
        """They help most where nothing matches."""
        is_whole = not (self.comparison.of_descriptor or (self._state.search and self._state.search.region))
        would_help = is_whole and not any(match.verified for match in self._state.found)
        self.offer.setVisible(would_help and self._networks.can_be_offered(Network.LOOKALIKES))

    def _offer_filters(self) -> None:
        self.folders.clear()
        self.folders.addItem("Any folder")
        for at, folder in enumerate(self._state.folders, 1):
            self.folders.addItem(phrases.name(folder))
            self.folders.setItemData(at, phrases.tooltip(phrases.place(folder)), Qt.ItemDataRole.ToolTipRole)
        self.dates.clear()
        self.dates.addItem("Any date", "")
        for month in self._state.months:
            if self.dates.findData(year := month.isoformat()[:4]) < 0:
                self.dates.addItem(year, year)
            self.dates.addItem(f"{month:%B} {year}", month.isoformat()[:7])
        self._filters.setVisible(bool(self._state.found))

    def _choose_folder(self, index: int) -> None:
        self._state.folder = self._state.folders[index - 1] if index else None
        self._fill()

    def _choose_period(self, index: int) -> None:
        self._state.period = self.dates.itemData(index)
        self._fill()

    def _fill(self) -> None:
        shown, selected = self._state.shown, self._state.search.selected if self._state.search else None
        best = 0 if shown and shown[0].verified else None
        place = next((at for at, match in enumerate(shown) if selected and match.path == selected.path), best)
        self.list.all_ends_at = sum(match.verified for match in shown)
        self.list.fill(shown, place, _headings(shown))
        if self._state.found and not shown:
            self.comparison.say("No result has that folder and date", "Choose “Any folder” or “Any date”.")

    def _show_selected(self) -> None:
        match = self.list.current()
        if self._state.search and self._state.found:
            self._state.search.selected = match
        self.comparison.show_match(match)
        self.changed.emit()

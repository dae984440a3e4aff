"""One search: its results, and why each of them matched."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget

from inlier.engine.api import Control, Library, Lookup, Match, Photo, Region, Results, Verdict
from inlier.gui import words
from inlier.gui.backend import Backend
from inlier.gui.lists import Card, PictureList
from inlier.gui.pages.page import Asked, Page, Search, Section
from inlier.gui.viewing.canvas import Canvas
from inlier.gui.viewing.comparison import ComparisonView
from inlier.gui.widgets import Choice, Copyable, Line, Message, Notice, Offer, column, row, split

_USUAL, _MOST = 60, 1000  # results to ask for
_LOOKALIKES = 12


def _run(library: Library, search: Search, control: Control) -> Results:
    ask = partial(library.search, search.asked.source, region=search.region, control=control)
    results = ask(top=_USUAL)
    return ask(top=_MOST) if sum(match.verified for match in results.matches) == _USUAL else results


def _card(item: tuple[Match, str]) -> Card:
    match, heading = item
    photo = match.photo
    lines = f"{photo.width} × {photo.height} · {words.day(photo.date)}", words.place(photo.path.parent)
    return Card(photo, lines, words.badges(photo, match), heading)


class SearchPage(Page):
    section = Section.SEARCH
    requested = Signal(object)  # a further Search

    def __init__(self, backend: Backend, choose_picture: Offer) -> None:
        super().__init__()
        self._backend, self._choose_picture = backend, choose_picture
        self.search: Search | None = None
        self._found: list[Match] = []
        self.list = PictureList("Results", backend.thumbnails, _card)
        self.comparison = ComparisonView(backend)
        self.headline, self._count = Line(scale=1.2, bold=True), Line(muted=True)
        self.folders, self.dates = Choice("Filter by folder"), Choice("Filter by date")
        self.message, self.waiting, self.notice, self.part = Message(), Message(), Notice(), Notice()
        self.place = Copyable("Where was this taken?", "bar")
        self.place.setToolTip("The latitude and longitude that the matches’ GPS tags agree on.")
        for choice in (self.folders, self.dates):
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            choice.activated.connect(self._fill)
        head = row(column(self.headline, self._count, gap=2), name="bar", margins=(14, 8))
        self._filters = row(self.folders, self.dates, name="foot")
        self._side, self._body = QStackedWidget(), QStackedWidget()
        self._side.addWidget(self.waiting)
        self._side.addWidget(column(head, self.place, self.part, self.notice, self.list, self._filters))
        self._side.setMinimumWidth(280)
        self._body.addWidget(self.message)
        self._body.addWidget(split("results", self._side, self.comparison, 300))
        column(self._body, on=self)
        self.setFocusProxy(self.list)
        self.list.moved.connect(self._show_selected)
        self.list.opened.connect(self.opened)
        self.comparison.pair.boxed.connect(self._search_part)
        self.comparison.modes.chosen.connect(self.changed)
        self.comparison.query_arrived.connect(self._advise)
        backend.became_ready.connect(self._say_waiting)

    def present(self, search: Search | None) -> None:
        self.search, self._found = None, []
        self.list.fill([])
        self.search = search
        control = self._backend.new_search()
        self._backend.searching.drop(self)
        self._body.setCurrentIndex(search is not None)
        if search is None:
            text = "A crop, a screenshot or a phone shot will do. You can also paste one, or drop several at once."
            self.message.say("image-search-outline", "Drop a picture here", text, self._choose_picture)
            return
        self.comparison.show_query(search.asked.source, search.region)
        if search.results:
            self._show(search.results)
        else:
            self.comparison.modes.buttons[0].setChecked(True)
            self._side.setCurrentWidget(self.waiting)
            self._say_waiting()
            work = partial(_run, self._backend.library, search, control)
            self._backend.searching.submit(work, self._show, self._fail, key=self)

    def title(self) -> str:
        return (
            f"Search for {'part of ' * bool(self.search.region)}{self.search.asked.name}"
            if self.search
            else self.section
        )

    def photos(self) -> list[Photo]:
        return [match.photo for match, _ in self.list.selected()]

    def query(self) -> Asked | None:
        return self.search.asked if self.search and self._body.currentIndex() else None

    def lookups(self) -> list[Lookup]:
        if not (self.search and self.search.results):
            return []
        asked = self.search.asked
        shown = replace(self.search.results, matches=tuple(match for match, _ in self.list.items))
        return [Lookup(asked.name if isinstance(asked.source, bytes) else str(asked.source), shown)]

    def canvas(self) -> Canvas | None:
        return self.comparison.canvas if self.query() else None

    def _say_waiting(self) -> None:
        if self._backend.ready:
            self.waiting.say("magnify", "Searching", "", busy=True)
        else:
            text = "Inlier is tuning itself to this computer, which takes up to a minute the first time."
            self.waiting.say("magnify", "Getting ready", text, busy=True)

    def _search_part(self, region: Region | None) -> None:
        if self.search:
            self.requested.emit(Search(self.search.asked, region))

    def _again(self) -> None:
        if self.search:
            self.search.results = self.search.selected = None
            self.present(self.search)

    def _fail(self, problem: str) -> None:
        if self.search and self.search.region:
            self.waiting.say("selection-search", "Draw a larger box", problem)
        else:
            self.message.say("image-broken-variant", "That could not be searched", problem, self._choose_picture)
            self._body.setCurrentWidget(self.message)
        self.changed.emit()

    def _show(self, results: Results) -> None:
        search = self.search
        assert search
        search.results = results
        others = [match for match in results.matches if match.path != search.asked.own_path]
        matches = [match for match in others if match.verified]
        self._found = matches + [match for match in others if not match.verified][:_LOOKALIKES]
        searched = words.count(results.searched, "photo")
        self.headline.setText(words.count(len(matches), "match", "matches") if matches else f"No match in {searched}")
        self._advise()
        self.place.offer("{:.5f}, {:.5f}".format(*place) if (place := results.place) else "")
        self.notice.say(Lookup("", results).note, ("Retry", self._again) if results.unfinished else None)
        self.part.say("Only the box was searched." * bool(search.region), ("Clear", partial(self._search_part, None)))
        self._offer_filters()
        self._side.setCurrentIndex(1)
        self._fill()
        if self.isVisible():
            self.list.setFocus()

    def _advise(self) -> None:
        if self.search and (results := self.search.results):
            if any(match.verified for match in self._found):
                self._count.setText(f"in {words.count(results.searched, 'photo')}")
            elif not results.searched:
                self._count.setText("Add a folder of photos.")
            elif self.comparison.of_descriptor:
                self._count.setText("The picture itself may find more.")
            else:
                self._count.setText("Try a box round one part of it.")
        self.changed.emit()

    def _offer_filters(self) -> None:
        self.folders.clear()
        self.folders.addItem("Any folder")
        self._folders: list[Path | None] = [None, *sorted({match.path.parent for match in self._found})]
        for at, folder in enumerate(filter(None, self._folders), 1):
            self.folders.addItem(words.name(folder))
            self.folders.setItemData(at, words.tooltip(words.place(folder)), Qt.ItemDataRole.ToolTipRole)
        self.dates.clear()
        self.dates.addItem("Any date", "")
        for month in sorted({match.photo.date.date().replace(day=1) for match in self._found}, reverse=True):
            if self.dates.findData(year := month.isoformat()[:4]) < 0:
                self.dates.addItem(year, year)
            self.dates.addItem(f"{month:%B} {year}", month.isoformat()[:7])
        self._filters.setVisible(bool(self._found))

    def _fill(self) -> None:
        assert self.search
        folder, period = self._folders[self.folders.currentIndex()], self.dates.currentData()
        shown = [
            match
            for match in self._found
            if folder in (None, match.path.parent) and match.photo.date.isoformat().startswith(period)
        ]
        shown.sort(key=lambda match: list(Verdict).index(match.verdict))
        groups, items = Counter(match.verdict for match in shown), []
        for match in shown:
            size = groups.pop(match.verdict, 0)
            heading = f"{words.VERDICTS[match.verdict]} · {size}" if match.verified else "Lookalikes · not matches"
            items.append((match, heading if size else ""))
        best = 0 if shown and shown[0].verified else None
        self.list.fill(items, shown.index(self.search.selected) if self.search.selected in shown else best)
        if self._found and not shown:
            self.comparison.say("No result has that folder and date", "Choose “Any folder” or “Any date”.")

    def _show_selected(self) -> None:
        match, _ = self.list.current() or (None, "")
        if self.search:
            self.search.selected = match
        self.comparison.show_match(match)
        self.changed.emit()

"""Why it matched: the query and one photo, with the ways to compare them."""

from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from inlier.engine.api import Excerpt, InlierError, Match, Position, Region, Source, source_at
from inlier.gui import phrases
from inlier.gui.phrases import Mode
from inlier.gui.viewers.aligned import AlignedCanvas
from inlier.gui.viewers.bitmap import Bitmap
from inlier.gui.viewers.canvas import Canvas
from inlier.gui.viewers.matched_details import MatchedDetails
from inlier.gui.viewers.pair import PairCanvas, link_of
from inlier.gui.widgets.controls import Headline, Line, Segments, toggle
from inlier.gui.widgets.layout import Wrapping, column, row
from inlier.gui.work.backend import Backend

_YOURS = "Your picture"
_DESCRIPTIONS_KEPT = 4


class ComparisonView(QWidget):
    query_arrived = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._source: Source | None = None
        self.query_position = Position()  # of the picture that shows, if the query has several
        self._match: Match | None = None
        self._query: Bitmap | None = None
        self._photo: Bitmap | None = None
        self.pair, self.aligned = PairCanvas(backend.drawing), AlignedCanvas(backend.drawing)
        self.headline, self.detail = Headline(), Line(muted=True)
        self.modes = Segments(Mode)
        self.lines, self.rejected = toggle("Lines"), toggle("Rejected")
        self.relevance = toggle("Relevant Details")
        self.relevance.setToolTip("Circle each picture’s best details: large and yellow is best. Filled ones match.")
        self._describe: Any = lru_cache(_DESCRIPTIONS_KEPT)(backend.library.describe)
        self.lines.setChecked(True)
        self.lines.setToolTip("Join the details that match. Point at a line to see both ends enlarged.")
        self.rejected.setToolTip("Also join details that look alike but lie in the wrong place.")
        self._canvases = QStackedWidget()
        self._canvases.addWidget(self.pair)
        self._canvases.addWidget(self.aligned)
        head = row(column(self.headline, self.detail, gap=2), name="bar", margins=(14, 8))
        foot = Wrapping(self.modes, row(self.lines, self.rejected, self.relevance, margins=(0, 0), gap=2), "foot")
        column(head, self._canvases, foot, on=self)
        for signal in (self.modes.chosen, self.lines.toggled, self.rejected.toggled):
            signal.connect(self._refresh)
        self.relevance.toggled.connect(self._toggle_relevance)
        self.show_match(None)

    @property
    def canvas(self) -> Canvas:
        return self.aligned if self._canvases.currentIndex() else self.pair

    @property
    def of_descriptor(self) -> bool:
        return bool(self._query and self._query.sketch)

    def show_query(self, source: Source | None, region: Region | None = None) -> None:
        self.pair.region = region
        if source is not self._source:  # a file of the same name may have changed
            self._source = source
            self._describe.cache_clear()
            self._read_query(Position())
        self.pair.fit()
        self._find_details()
        self._refresh()

    def _read_query(self, position: Position) -> None:
        source, self.query_position, self._query = self._source, position, None
        self._backend.drawing.drop((self, "query"))
        if source is not None:  # if it can't be read, the search says why
            shown = source if isinstance(source, Excerpt) else source_at(source, position)
            read = partial(Bitmap.of_query, shown, self._backend.library)
            self._backend.drawing.submit(read, self._query_arrived, lambda _: None, key=(self, "query"))

    def show_match(self, match: Match | None) -> None:
        if match and match is self._match:
            return
        self._match, self._photo = match, None
        if match:
            if match.query_position != self.query_position and not isinstance(self._source, Excerpt):
                self._read_query(match.query_position)
            photo = match.photo
            thumbnail = self._backend.thumbnails.get(photo)
            self._photo = Bitmap(photo.width, photo.height, [thumbnail] if thumbnail else [])
            read = partial(Bitmap.of_photo, photo, self._backend.library)
            self._backend.drawing.submit(read, self._photo_arrived, key=(self, "photo"))
            self.say(phrases.finding(match), phrases.grounds(match))
        else:
            self._backend.drawing.drop((self, "photo"))
            self._introduce_query()
        self._find_details()
        self._refresh()

    def show_mode(self, mode: Mode) -> None:
        self.modes.buttons[list(Mode).index(mode)].click()

    def say(self, headline: str, detail: str) -> None:
        for line, text in ((self.headline, headline), (self.detail, detail)):
            line.setText(text)
            line.setToolTip(phrases.tooltip(text))

    def _toggle_relevance(self, is_on: bool) -> None:
        self.lines.setChecked(not is_on)  # together they would hide each other
        self._find_details()

    def _find_details(self) -> None:
        source, match, region = self._source, self._match, self.pair.region
        self._show_details([None, None])
        self._backend.searching.drop(self)
        if source is None or not self.relevance.isChecked():
            return
        source = source if isinstance(source, Excerpt) else source_at(source, self.query_position)
        lines = match.inlier_lines if match else np.empty((0, 2, 3))

        def details(side: int, picture: Source, box: Region | None) -> MatchedDetails | None:
            """An offline photo has none to show."""
            with suppress(InlierError):
                if (description := self._describe(picture, box)).factors:
                    return MatchedDetails.of(description, lines[:, side, :2])
            return None

        def work() -> list[MatchedDetails | None]:
            return [details(0, source, region), details(1, match.photo.source, None) if match else None]

        self._backend.searching.submit(work, self._show_details, key=self)

    def _show_details(self, details: list[MatchedDetails | None]) -> None:
        self.pair.details = details
        self.pair.update()

    def _introduce_query(self) -> None:
        if self.of_descriptor:
            self.say("A descriptor file", "It holds a picture’s keypoints, but none of its pixels.")
        else:
            self.say(_YOURS, "Drag a box on it to search for that part.")

    def _query_arrived(self, bitmap: Bitmap) -> None:
        self._query = bitmap
        if self.headline.text() == _YOURS:
            self._introduce_query()
        self._refresh()
        self.query_arrived.emit()

    def _photo_arrived(self, bitmap: Bitmap) -> None:
        self._photo = bitmap
        self._refresh()

    def _refresh(self) -> None:
        link = None if self.of_descriptor else link_of(self._match)
        for button in self.modes.buttons[1:]:
            button.setEnabled(link is not None)
        self.pair.show_lines, self.pair.show_rejected = self.lines.isChecked(), self.rejected.isChecked()
        self.pair.compare(self._match)
        self.pair.set_bitmaps(*filter(None, (self._query, self._query and self._photo)))
        overlaid = False
        if self.modes.index and link and self._query and self._photo:
            self.aligned.blend, overlaid = list(Mode)[self.modes.index], True
            self.aligned.align(self._query, self._photo, link)
        self._canvases.setCurrentIndex(overlaid)
        for box in (self.lines, self.rejected):
            box.setEnabled(self._match is not None and not overlaid)
        self.relevance.setEnabled(not overlaid and not self.of_descriptor)

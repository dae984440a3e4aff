"""Which details of a picture Inlier relies on, and why."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSlider, QStackedWidget

from inlier.engine.api import Advice, Description, InlierError, Library, Source, advise, is_descriptor
from inlier.gui import phrases
from inlier.gui.pages.page import Page
from inlier.gui.state.places import Place, Query, Search, Section, Subject
from inlier.gui.state.session import Session
from inlier.gui.viewers.bitmap import Bitmap
from inlier.gui.viewers.canvas import Canvas
from inlier.gui.viewers.charts import Curve, Legend
from inlier.gui.viewers.relevance import FACTORS, Marks, RelevanceCanvas
from inlier.gui.widgets.controls import Choice, Label, Segments, push_button
from inlier.gui.widgets.layout import STRETCH, column, row
from inlier.gui.widgets.messages import Message

_AT_FIRST = 300
_PRODUCT = "How likely each detail is to be matched rightly: the geometric mean of six trained chances."


def _read(library: Library, source: Source) -> tuple[Description, Advice, Bitmap]:
    if is_descriptor(source):
        raise InlierError("A descriptor file tells where its keypoints are, but not how relevant they are.")
    description = library.describe(source)
    return description, advise(description), Bitmap.read(source)


class RelevancePage(Page):
    section = Section.RELEVANCE

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._backend = backend = session.backend
        self._query: Query | None = None
        self._description: Description | None = None
        self.view, self.message = RelevanceCanvas(backend.drawing), Message()
        self.look = Segments(["Circles", "Heat Map"])
        self.factor = Choice("Factor", ["All factors together", *(name for name, _ in FACTORS.values())])
        self.kept = QSlider(Qt.Orientation.Horizontal)
        self.kept.setSingleStep(10)
        self.kept.setPageStep(100)
        self.kept.setAccessibleName("Number of details to keep")
        self.curve, self._legend = Curve(), Legend()
        self._meaning, self._kept_text = Label(muted=True), Label(bold=True)
        self._curve_title = Label("Chance of a right match", bold=True)
        self.advice, self.search_box = Label(muted=True), push_button("Search the Dashed Box", self._search_box)
        controls = column(
            *(row(self.look, STRETCH, margins=(0, 0)), self._legend, self._kept_text, self.kept),
            *(Label("Rank by", bold=True), self.factor, self._meaning, self._curve_title, self.curve),
            *(STRETCH, self.advice, self.search_box),
            margin=16,
            gap=12,
        )
        panel = QScrollArea(widgetResizable=True)
        panel.setWidget(controls)
        panel.setFrameShape(QFrame.Shape.NoFrame)
        panel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        panel.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        panel.setFixedWidth(270)
        self._body = QStackedWidget()
        self._body.addWidget(self.message)
        self._body.addWidget(row(self.view, panel, margins=(0, 0), gap=0))
        column(self._body, on=self)
        self.setFocusProxy(self.factor)
        for signal in (self.look.chosen, self.factor.currentIndexChanged, self.kept.valueChanged):
            signal.connect(self._mark)

    def present(self, subject: Subject) -> None:
        if not isinstance(subject, Query) or subject is self._query:
            return
        self._query, self._description = subject, None
        self.view.show_marks(None)
        self.message.say("blur", "Finding its details", "The first time can take a little longer.", busy=True)
        self._body.setCurrentWidget(self.message)
        self._backend.searching.submit(
            lambda: _read(self._backend.library, subject.source),
            self._show,
            lambda problem: self.message.say("image-broken-variant", "That could not be shown", problem),
            key=self,
        )

    def title(self) -> str:
        return f"Relevance in {self._query.name}" if self._query else self.section

    def query(self) -> Query | None:
        return self._query

    def canvas(self) -> Canvas | None:
        return self.view if self._description else None

    def _search_box(self) -> None:
        if self._query:
            self.requested.emit(Place(Section.SEARCH, Search(self._query, self.view.suggestion)))

    def _show(self, found: tuple[Description, Advice, Bitmap]) -> None:
        description, advice, bitmap = found
        self.view.suggestion = advice.better_box
        self.search_box.setVisible(advice.better_box is not None)
        lack = "It has too little detail to find much but copies of the whole."
        plenty = "It has enough to search with." + (" The dashed box holds the most." if advice.better_box else "")
        self.advice.setText(lack if advice.too_few else plenty)
        self.view.set_bitmaps(bitmap)
        self.kept.setRange(min(1, len(description.relevance)), len(description.relevance))
        self.kept.setValue(_AT_FIRST)
        self._description = description
        self._body.setCurrentIndex(1)
        self._mark()
        self.changed.emit()

    def _mark(self) -> None:
        if not (description := self._description):
            return
        factor = [None, *FACTORS][self.factor.currentIndex()]
        marks = Marks(description, factor, self.kept.value(), heat=self.look.index == 1)
        for display in (self.view, self._legend, self.curve):
            display.show_marks(marks)
        total = phrases.count(len(description.relevance), "detail")
        self._kept_text.setText(f"The best {marks.count:,} of {total}" if marks.count else "It has no distinct details")
        self._meaning.setText(f"{_PRODUCT} Point at a detail for its numbers.")
        if factor:
            use = "helps to choose" if description.factors[factor].selects else "plays no part in choosing"
            self._meaning.setText(f"{FACTORS[factor][1]} It {use} the details that the library keeps.")
        for widget in (self._curve_title, self.curve):
            widget.setVisible(factor is not None)

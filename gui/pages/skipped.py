"""The files that could not be indexed, each with its reason, and how many there are of other types."""

from itertools import islice

from inlier.engine.api import Skipped, printable
from inlier.gui import phrases
from inlier.gui.pages.page import Mapped, Page
from inlier.gui.state.places import Section
from inlier.gui.state.session import Session
from inlier.gui.widgets.controls import Label, Line
from inlier.gui.widgets.layout import column, row
from inlier.gui.widgets.lines import LineList

_MOST_TYPES = 60  # the commonest


def _line(file: Skipped) -> str:
    return f"{phrases.name(file.path)}: {printable(file.reason)}\n{phrases.place(file.path.parent)}"


class SkippedPage(Page):
    section = Section.SKIPPED

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._catalogue = session.catalogue
        self._skipped: tuple[Skipped, ...] = ()
        self.list, self._summary = LineList("Skipped files"), Line(muted=True)
        self.list.setSpacing(8)
        self.others = Label(muted=True)
        self._types = row(
            column(Line("Other files, which are not indexed", bold=True), self.others, gap=4),
            name="bar",
            margins=(14, 12),
        )
        column(self._types, row(self._summary, name="bar", margins=(14, 12)), self.list, on=self)
        self.setFocusProxy(self.list)
        self._catalogue.changed.connect(self._fill)
        self._fill()

    def _fill(self) -> None:
        skipped = self._catalogue.current.status.skipped if self._catalogue.current else ()
        others = self._catalogue.current.status.not_indexed if self._catalogue.current else {}
        self.others.setText(phrases.file_types(dict(islice(others.items(), _MOST_TYPES))))
        self._types.setVisible(bool(others))
        if skipped != self._skipped:
            self._skipped = skipped
            self.list.show_lines(Mapped(skipped, _line))
        text = f"{phrases.count(len(skipped), 'file')} could not be indexed. Each is tried again when that may help."
        self._summary.setText(text if skipped else "Every picture could be read.")

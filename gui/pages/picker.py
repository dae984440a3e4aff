"""A dialog for choosing one of the library's photos by hand."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from inlier.engine.api import Photo
from inlier.gui import phrases
from inlier.gui.state.photos import Filter, Shown
from inlier.gui.state.session import Session
from inlier.gui.widgets.cards import Card, card_of_photo
from inlier.gui.widgets.controls import Label
from inlier.gui.widgets.dialogs import Form
from inlier.gui.widgets.layout import column, row
from inlier.gui.widgets.lists import USUAL_TILE, PictureGrid


class PhotoPicker(Form):
    def __init__(self, parent: QWidget, session: Session, query: Path, then: Callable[[Photo], object]) -> None:
        thumbnails = session.backend.thumbnails
        grid, field = PictureGrid("Photos", thumbnails, card_of_photo), QLineEdit(maxLength=200)
        wanted = PictureGrid("Your picture", thumbnails, lambda path: Card(path, ()))
        wanted.show_one_row(USUAL_TILE * 2 // 3)
        wanted.setFixedWidth(USUAL_TILE * 2 // 3 + 24)
        wanted.fill([query])
        wanted.setEnabled(False)
        question = column(Label(f"Which photo matches {phrases.name(query)}?", bold=True), field, gap=8)
        head = row(wanted, question, margins=(0, 0))
        head.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        super().__init__(parent, "Assign", lambda: then(grid.current()), head, grid)
        self.grid, self.filter, self._session = grid, field, session
        field.setAccessibleName("Search by words")
        field.setPlaceholderText("Search by name, keyword, year or camera")
        field.textChanged.connect(self._narrow)
        grid.moved.connect(lambda: self.confirm.setEnabled(grid.current() is not None))
        for signal in (grid.opened, grid.doubleClicked):
            signal.connect(self.confirm.click)
        self.finished.connect(lambda: session.backend.filtering.drop(self))
        self.confirm.setEnabled(False)
        self.resize(parent.window().size() * 0.85)
        field.setFocus()
        self._narrow("")

    def _narrow(self, text: str) -> None:
        if catalogue := self._session.catalogue.current:
            work = partial(Filter(text=text.strip()).applied_to, catalogue, None, ())
            self._session.backend.filtering.submit(work, self._show, key=self)

    def _show(self, shown: Shown) -> None:
        self.grid.fill(shown.photos, 0 if len(shown.photos) == 1 else None, shown.months)

"""More like these: the photos that look like some chosen ones."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Network, Photo
from inlier.gui import phrases
from inlier.gui.pages.offers import NetworkOffer
from inlier.gui.pages.page import Page, show_body, viewing_of
from inlier.gui.state.places import Section, Subject, Viewing
from inlier.gui.state.session import Session
from inlier.gui.widgets.cards import card_of_photo
from inlier.gui.widgets.controls import Line
from inlier.gui.widgets.layout import column, row
from inlier.gui.widgets.lists import PictureGrid
from inlier.gui.widgets.messages import Message


class AlikePage(Page):
    section = Section.ALIKE

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state, self._networks = session.alike, session.networks
        self.grid = PictureGrid("Lookalikes", session.backend.thumbnails, card_of_photo)
        self.message, self._summary = Message(), Line(muted=True)
        self.offer = NetworkOffer(session.networks, Network.LOOKALIKES)
        self.offer.setObjectName("bar")
        self._bar, self._body = row(self._summary, name="bar", margins=(14, 12)), QStackedWidget()
        self._body.addWidget(self.message)
        self._body.addWidget(self.grid)
        column(self._bar, self.offer, self._body, on=self)
        self.setFocusProxy(self.grid)
        self.grid.moved.connect(self.changed)
        self.follow(self.grid)
        self._state.changed.connect(self._fill)

    def present(self, subject: Subject) -> None:
        if isinstance(subject, tuple) and subject is not self._state.examples:
            self._state.show(subject)

    def title(self) -> str:
        examples = self._state.examples
        return f"More like {phrases.name(examples[0].path) if len(examples) == 1 else f'{len(examples):,} photos'}"

    def photos(self) -> Sequence[Photo]:
        return self.grid.selected()

    def viewing(self) -> Viewing | None:
        return viewing_of(self.grid)

    def _fill(self) -> None:
        results, is_off = self._state.results, not self._networks.enabled(Network.LOOKALIKES)
        photos, current = [match.photo for match in results.matches] if results else [], self.grid.current()
        if photos != self.grid.items:
            self.grid.fill(photos, photos.index(current) if current in photos else None)
        self.offer.setVisible(is_off)
        self._bar.setVisible(bool(photos))
        show_body(self._body, self.grid if photos else self.message, self)
        if is_off:
            self.message.say("image-search-outline", "This needs lookalikes", "Switch them on above.")
        elif self._state.problem:
            self.message.say("image-search-outline", "Not yet", self._state.problem)
        elif not results:
            self.message.say("magnify", "Searching", "", busy=True)
        elif results.coverage:
            self._summary.setText(f"Lookalikes, not matches. The most alike come first. {results.coverage.note}")
            self.message.say("image-search-outline", "No other photos", results.coverage.note)

"""The library by topic: all of them as strips, one as a grid, or the photos that share one photo's topics."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Photo, Topic
from inlier.gui import phrases
from inlier.gui.pages.page import Page, viewing_of
from inlier.gui.state.places import Place, Section, Subject, Viewing
from inlier.gui.state.session import Session
from inlier.gui.state.topics import Phase
from inlier.gui.viewers.canvas import Canvas
from inlier.gui.viewers.topics import PhotoTopicsView
from inlier.gui.widgets import dialogs
from inlier.gui.widgets.cards import card_of_photo
from inlier.gui.widgets.controls import Line, push_button
from inlier.gui.widgets.layout import column, row, split
from inlier.gui.widgets.lists import PictureGrid
from inlier.gui.widgets.messages import Message, Notice
from inlier.gui.widgets.progress import TaskMessage
from inlier.gui.widgets.strips import Strips

_ICON = "shape-outline"
_INVITATION = (
    "A topic is a group of photos that look alike and share details: one building, one pattern, one kind of scene. "
    "Inlier learns them from what it has already indexed, without reading a photo again."
)
_NONE_COHERENT = "A topic needs a few photos that look alike. Learn again when the library has grown."
_LEARN_AGAIN = "Learn the topics again? Your names follow their photos, but signatures made before now stop working."


class TopicsPage(Page):
    section = Section.TOPICS

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state, self._shelf, backend = session.topics, session.shelf, session.backend
        self.strips = Strips(backend.thumbnails)
        self.grid = PictureGrid("Photos on the topic", backend.thumbnails, card_of_photo)
        self.view = PhotoTopicsView(backend, ("More on These Topics", lambda: self._go_to(self._photo())))
        self.message, self.working, self.notice = Message(), TaskMessage(self._state.task, _ICON), Notice()
        self.summary = Line(muted=True)
        self.all = push_button("All Topics", lambda: self._go_to(None))
        self.again = push_button("Learn Again…", self._ask_to_learn)
        self.rename = push_button("Rename…", self.rename_wanted.emit)
        self.album = push_button("Make Album…", self._make_album)
        self._lists, self._body = QStackedWidget(), QStackedWidget()
        for view in (self.strips, self.grid):
            self._lists.addWidget(view)
            view.moved.connect(self._show_selected)
            view.viewed.connect(self.viewed)
        self.grid.opened.connect(self.opened)
        self.strips.opened.connect(lambda: self._go_to(self.strips.current()))
        self._lists.setMinimumWidth(200)
        self.view.setMinimumWidth(350)
        bar = row(self.summary, self.rename, self.album, self.all, self.again, name="bar", margins=(14, 6))
        self._found = column(bar, split("topics", self._lists, self.view, 520))
        for body in (self.message, self.working, self._found):
            self._body.addWidget(body)
        column(self.notice, self._body, on=self)
        self._state.changed.connect(self._show_phase)
        self._state.renamed.connect(self._show_names)
        self._state.found_photos.connect(self._refill_grid)
        self._state.failed.connect(lambda problem: self.notice.say(problem, ("Dismiss", self.notice.hide)))

    def present(self, subject: Subject) -> None:
        self._state.show(subject if isinstance(subject, Photo | Topic) else None)

    def title(self) -> str:
        if topic := self._state.opened:
            return phrases.topic(topic)
        like = self._state.like
        return f"On the topics of {phrases.name(like.path)}" if like and self._is_browsing else self.section

    def topic(self) -> Topic | None:
        if not self._is_browsing or self._state.like:
            return None
        return self._state.opened or self.strips.current()

    def photos(self) -> Sequence[Photo]:
        if not self._is_browsing:
            return []
        if self._shows_grid:
            return self.grid.selected()
        return [photo] if (photo := self.strips.photo()) else []

    def viewing(self) -> Viewing | None:
        if self._shows_grid:
            return viewing_of(self.grid)
        topic, photo = self.strips.current(), self.strips.photo()
        return Viewing(topic.photos, topic.photos.index(photo)) if photo else None

    def canvas(self) -> Canvas | None:
        return self.view.canvas if self.photos() else None

    @property
    def _is_browsing(self) -> bool:
        return self._state.phase is Phase.BROWSING

    @property
    def _shows_grid(self) -> bool:
        return bool(self._state.like or self._state.opened)

    def _photo(self) -> Photo | None:
        return self.grid.current() if self._shows_grid else self.strips.photo()

    def _go_to(self, subject: Topic | Photo | None) -> None:
        self.requested.emit(Place(self.section, subject))

    def _ask_to_learn(self) -> None:
        dialogs.ask(self, _LEARN_AGAIN, ("Learn Again", self._state.learn))

    def _make_album(self) -> None:
        if topic := self._state.opened:
            add = partial(self._shelf.add_to_album, photos=self._state.photos)
            text = f"Name the album for {phrases.count(topic.size, 'photo')}."
            dialogs.ask_name(self, "Make Album", text, phrases.topic(topic), add)

    def _show_phase(self) -> None:
        match self._state.phase:
            case Phase.UNLEARNED:
                learn = "Learn Topics", self._state.learn
                self.message.say(_ICON, "See what your photos have in common", _INVITATION, learn)
                self._body.setCurrentWidget(self.message)
            case Phase.STOPPED:
                self.message.say(
                    _ICON, "Stopped", "The topics learned so far are kept.", ("Show Topics", self._state.load)
                )
                self._body.setCurrentWidget(self.message)
            case Phase.WORKING:
                self.notice.say("")
                self._body.setCurrentWidget(self.working)
            case Phase.BROWSING if not self._state.topics and not self._state.like:
                self.message.say(_ICON, "No topic stands out", _NONE_COHERENT, ("Learn Again…", self._ask_to_learn))
                self._body.setCurrentWidget(self.message)
            case Phase.BROWSING:
                self._show_lists()
        self.changed.emit()

    def _show_lists(self) -> None:
        shown = self.grid if self._shows_grid else self.strips
        self._body.setCurrentWidget(self._found)
        self._lists.setCurrentWidget(shown)
        self.setFocusProxy(shown)
        if self.isVisible():
            self.setFocus()
        self.all.setVisible(self._shows_grid)
        self.again.setVisible(not self._shows_grid)
        for button in (self.rename, self.album):
            button.setVisible(self._state.opened is not None)
        self.album.setEnabled(False)  # until all of the topic's photos are there
        self.grid.fill(self._state.photos, current=0)
        self._show_names()

    def _show_names(self) -> None:
        topics, opened = self._state.topics, self._state.opened
        if self.strips.items is not topics:
            self.view.show_photo(None)
            self.strips.show_topics(topics)
        if opened:
            self.summary.setText(f"{phrases.count(opened.size, 'photo')}, the most typical first")
        elif self._state.like:
            self.summary.setText("Lookalikes, nearest first. They share its topics, and are not verified matches.")
        else:
            self.summary.setText(f"{phrases.count(len(topics), 'topic')}. Click a heading for all of its photos.")
        self._show_selected()

    def _refill_grid(self) -> None:
        self.grid.refill(self._state.photos, current=max(self.grid.currentIndex().row(), 0))
        self.album.setEnabled(True)

    def _show_selected(self) -> None:
        if self._is_browsing:
            self.view.show_photo(self._photo(), self.topic())
        self.changed.emit()

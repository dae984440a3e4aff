"""The library by topic, and the photos that share one photo's topics."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Photo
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
_GUIDES = {None: "The pictures alone", "folders": "The pictures and their folder names", "gps": "The pictures and GPS"}
_INVITATION = (
    "A topic is a set of details that turn up together: one building, one pattern, one kind of scene. Inlier learns "
    "them from what it has already indexed, without reading a photo again."
)
_ABOUT_GUIDES = (
    "What should topics be learned from? Folder names or GPS tags draw together the photos that share them. "
    "Any signature made before now stops working."
)


class TopicsPage(Page):
    section = Section.TOPICS

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._state, backend = session.topics, session.backend
        self.strips = Strips(backend.thumbnails)
        self.grid = PictureGrid("Photos on the same topics", backend.thumbnails, card_of_photo)
        self.view = PhotoTopicsView(backend, ("More on These Topics", lambda: self._follow(self._photo())))
        self.message, self.working, self.notice = Message(), TaskMessage(self._state.task, _ICON), Notice()
        self.summary = Line(muted=True)
        self.all = push_button("All Topics", lambda: self._follow(None))
        self.again = push_button("Learn Again…", self._ask_how)
        self._lists, self._body = QStackedWidget(), QStackedWidget()
        for view in (self.strips, self.grid):
            self._lists.addWidget(view)
            view.moved.connect(self._show_selected)
            self.follow(view)
        self._lists.setMinimumWidth(240)
        bar = row(self.summary, self.all, self.again, name="bar", margins=(14, 6))
        self._found = column(bar, split("topics", self._lists, self.view, 520))
        for body in (self.message, self.working, self._found):
            self._body.addWidget(body)
        column(self.notice, self._body, on=self)
        self._state.changed.connect(self._show_phase)
        self._state.found_alike.connect(self._fill_alike)
        self._state.failed.connect(lambda problem: self.notice.say(problem, ("Dismiss", self.notice.hide)))

    def present(self, subject: Subject) -> None:
        self._state.show(subject if isinstance(subject, Photo) else None)

    def title(self) -> str:
        like = self._state.like
        return f"On the topics of {phrases.name(like.path)}" if like and self._is_browsing else self.section

    def photos(self) -> Sequence[Photo]:
        if not self._is_browsing:
            return []
        if self._state.like:
            return self.grid.selected()
        return [photo] if (photo := self.strips.photo()) else []

    def viewing(self) -> Viewing | None:
        if self._state.like:
            return viewing_of(self.grid)
        topic, photo = self.strips.current(), self.strips.photo()
        return Viewing(topic.photos, topic.photos.index(photo)) if photo else None

    def canvas(self) -> Canvas | None:
        return self.view.canvas if self.photos() else None

    @property
    def _is_browsing(self) -> bool:
        return self._state.phase is Phase.BROWSING

    def _photo(self) -> Photo | None:
        return self.grid.current() if self._state.like else self.strips.photo()

    def _follow(self, photo: Photo | None) -> None:
        self.requested.emit(Place(self.section, photo))

    def _ask_how(self) -> None:
        guides = list(_GUIDES)
        dialogs.pick(
            self, "Learn Topics", _ABOUT_GUIDES, [*_GUIDES.values()], 0, lambda at: self._state.learn(guides[at])
        )

    def _show_phase(self) -> None:
        match self._state.phase:
            case Phase.UNLEARNED:
                offers = ("Learn Topics", self._state.learn), ("Use Folders or GPS…", self._ask_how)
                self.message.say(_ICON, "See what your photos have in common", _INVITATION, *offers)
                self._body.setCurrentWidget(self.message)
            case Phase.STOPPED:
                self.message.say(
                    _ICON, "Stopped", "The topics learned so far are kept.", ("Show Topics", self._state.load)
                )
                self._body.setCurrentWidget(self.message)
            case Phase.WORKING:
                self.notice.say("")
                self._body.setCurrentWidget(self.working)
            case Phase.BROWSING:
                self._show_lists()
        self.changed.emit()

    def _show_lists(self) -> None:
        topics, like = self._state.topics, self._state.like
        if self.strips.items is not topics:
            self.view.show_photo(None)
            self.strips.show_topics(topics)
        shown = self.grid if like else self.strips
        self._body.setCurrentWidget(self._found)
        self._lists.setCurrentWidget(shown)
        self.setFocusProxy(shown)
        if self.isVisible():
            self.setFocus()
        self.all.setVisible(like is not None)
        self.again.setVisible(like is None)
        if like:
            self.summary.setText("Lookalikes, nearest first. They share its topics, and are not verified matches.")
            self._fill_alike()
        else:
            self.summary.setText(f"{phrases.count(len(topics), 'topic')}, each with its strongest photos")
        self._show_selected()

    def _fill_alike(self) -> None:
        self.grid.fill(self._state.alike, current=0)

    def _show_selected(self) -> None:
        if self._is_browsing:
            topic = None if self._state.like else self.strips.current()
            self.view.show_photo(self._photo(), topic.number if topic else None)
        self.changed.emit()

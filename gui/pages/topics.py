"""The library by topic, and the photos that share one photo's topics."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from inlier.engine.api import Photo, Topic
from inlier.gui import dialogs, words
from inlier.gui.backend import Backend
from inlier.gui.catalogue import Catalogue
from inlier.gui.lists import PictureGrid, card_of_photo
from inlier.gui.pages.page import Page, Section
from inlier.gui.strips import LONGEST, Strips
from inlier.gui.tasks import TaskMessage
from inlier.gui.viewing.canvas import Canvas
from inlier.gui.viewing.topics import PhotoTopicsView
from inlier.gui.widgets import Line, Message, Notice, column, push_button, row, split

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
    requested = Signal(object)  # a Photo to see more like, or None for all topics

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend, self._task = backend, backend.learning
        self._like: Photo | None = None
        self._loaded_for: Catalogue | None = None
        self.strips = Strips(backend.thumbnails)
        self.grid = PictureGrid("Photos on the same topics", backend.thumbnails, card_of_photo)
        self.view = PhotoTopicsView(backend, ("More on These Topics", lambda: self.requested.emit(self._photo())))
        self.message, self.working, self.notice = Message(), TaskMessage(self._task, _ICON), Notice()
        self.summary = Line(muted=True)
        self.all = push_button("All Topics", partial(self.requested.emit, None))
        self.again = push_button("Learn Again…", self._ask_how)
        self._lists, self._body = QStackedWidget(), QStackedWidget()
        for view in (self.strips, self.grid):
            self._lists.addWidget(view)
            view.moved.connect(self._show_selected)
            view.opened.connect(self.opened)
        self._lists.setMinimumWidth(240)
        bar = row(self.summary, self.all, self.again, name="bar", margins=(14, 6))
        self._found = column(bar, split("topics", self._lists, self.view, 520))
        for state in (self.message, self.working, self._found):
            self._body.addWidget(state)
        column(self.notice, self._body, on=self)

    def present(self, like: Photo | None) -> None:
        self._like = like
        if self._task.running:
            return
        if self.strips.items and self._loaded_for is self._backend.catalogue:
            self._show_lists()
        else:
            self._load()

    def title(self) -> str:
        return f"On the topics of {words.name(self._like.path)}" if self._like and self._browsing else self.section

    def photos(self) -> Sequence[Photo]:
        if not self._browsing:
            return []
        return self.grid.selected() if self._like else list(filter(None, [self.strips.photo()]))

    def canvas(self) -> Canvas | None:
        return self.view.canvas if self.photos() else None

    @property
    def _browsing(self) -> bool:
        return self._body.currentWidget() is self._found

    def _photo(self) -> Photo | None:
        return self.grid.current() if self._like else self.strips.photo()

    def _ask_how(self) -> None:
        guides = list(_GUIDES)
        dialogs.pick(self, "Learn Topics", _ABOUT_GUIDES, [*_GUIDES.values()], 0, lambda at: self._learn(guides[at]))

    def _learn(self, guide: str | None = None) -> None:
        library, task = self._backend.library, self._task
        self._load(lambda: library.topics.learn(labels=guide, on_progress=task.note, control=task.control))

    def _load(self, first: Callable[[], None] = lambda: None) -> None:
        def work() -> list[Topic] | None:
            first()
            topics = self._backend.library.topics
            if not topics.learned:
                return None
            return topics.all(LONGEST, on_progress=self._task.note, control=self._task.control)

        self._loaded_for = self._backend.catalogue
        self._task.start("Getting ready", work, self._loaded, self._fail, self._stop)
        self.notice.say("")
        self._body.setCurrentWidget(self.working)
        self.changed.emit()

    def _invite(self) -> None:
        offers = ("Learn Topics", self._learn), ("Use Folders or GPS…", self._ask_how)
        self.message.say(_ICON, "See what your photos have in common", _INVITATION, *offers)
        self._body.setCurrentWidget(self.message)
        self.changed.emit()

    def _stop(self) -> None:
        """The library may be left with no topics, its old ones, or new ones that not all photos are sorted into."""

        def offer(learned: bool) -> None:
            if learned and not self._task.running:
                self.message.say(_ICON, "Stopped", "The topics learned so far are kept.", ("Show Topics", self._load))

        self._loaded_for = None
        self._invite()
        self._backend.reading.submit(lambda: self._backend.library.topics.learned, offer)

    def _fail(self, problem: str) -> None:
        self.notice.say(problem, ("Dismiss", self.notice.hide))
        if self.strips.items:
            self._show_lists()
        else:
            self._invite()

    def _loaded(self, topics: list[Topic] | None) -> None:
        current = max(self.strips.currentIndex().row(), 0)
        self.view.show_photo(None)
        self.strips.fill([topic for topic in topics or [] if topic.photos], current)
        if self.strips.items:
            self._show_lists()
        else:
            self._invite()

    def _show_lists(self) -> None:
        like, shown = self._like, self.grid if self._like else self.strips
        self._body.setCurrentWidget(self._found)
        self._lists.setCurrentWidget(shown)
        self.setFocusProxy(shown)
        if self.isVisible():
            self.setFocus()
        self.all.setVisible(like is not None)
        self.again.setVisible(like is None)
        self._backend.searching.drop(self)
        if like:
            self.summary.setText("Lookalikes, nearest first. They share its topics, and are not verified matches.")
            self.grid.fill([like], 0)
            self._backend.searching.submit(partial(self._like_it, like), partial(self.grid.fill, current=0), key=self)
        else:
            self.summary.setText(f"{words.count(len(self.strips.items), 'topic')}, each with its strongest photos")
        self._show_selected()

    def _like_it(self, photo: Photo) -> list[Photo]:
        topics = self._backend.library.topics
        return [photo, *(other for other, _ in topics.search(topics.of(photo).signature) if other.path != photo.path)]

    def _show_selected(self) -> None:
        if self._browsing:
            topic = None if self._like else self.strips.current()
            self.view.show_photo(self._photo(), topic.number if topic else None)
        self.changed.emit()

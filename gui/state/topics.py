"""The library's topics, and the photos of the one that is open, or those that share one photo's topics."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Control, OnProgress, Photo, Stage, Topic
from inlier.gui.state.catalogue import Catalogue, CatalogueState
from inlier.gui.state.decisions import Decisions, Matter
from inlier.gui.work.backend import Backend

MOST_TYPICAL = 16  # photos that are fetched for each topic's strip


class Phase(Enum):
    UNLEARNED = auto()
    WORKING = auto()
    STOPPED = auto()  # with topics that not every photo has been sorted into
    BROWSING = auto()


class TopicsState(QObject):
    changed = Signal()
    found_photos = Signal()
    renamed = Signal()
    failed = Signal(str)

    def __init__(self, backend: Backend, catalogue: CatalogueState, decisions: Decisions) -> None:
        super().__init__()
        self.task, self._backend, self._catalogue, self._decisions = backend.learning, backend, catalogue, decisions
        self.phase = Phase.UNLEARNED
        self.topics: list[Topic] = []
        self.photos: Sequence[Photo] = []  # of the open topic; or `like`, and then those that share its topics
        self._subject: Topic | Photo | None = None
        self._loaded_for: Catalogue | None = None
        decisions.changed.connect(self._follow)

    @property
    def like(self) -> Photo | None:
        """The photo whose topics are followed, if any."""
        return self._subject if isinstance(self._subject, Photo) else None

    @property
    def opened(self) -> Topic | None:
        """The topic that is open, as it is now."""
        if self.phase is not Phase.BROWSING or not isinstance(self._subject, Topic):
            return None
        return next((topic for topic in self.topics if topic.number == self._subject.number), None)

    def show(self, subject: Topic | Photo | None) -> None:
        """With None, show all topics. They are loaded again if the library has changed."""
        self._subject = subject
        if self.task.running:
            return
        if self.topics and self._loaded_for is self._catalogue.current:
            self._enter(Phase.BROWSING)
        else:
            self.load()

    def learn(self) -> None:
        self.load(lambda note, control: self._backend.library.topics.learn(on_progress=note, control=control))

    def load(self, first: Callable[[OnProgress, Control], None] = lambda *_: None) -> None:
        def work(on_progress: OnProgress, control: Control) -> list[Topic] | None:
            first(on_progress, control)
            topics = self._backend.library.topics
            return topics.all(MOST_TYPICAL, on_progress=on_progress, control=control) if topics.learned else None

        self._loaded_for = self._catalogue.current
        self.task.start(Stage.PREPARING, work, self._take, self._fail, self._stop)
        self._enter(Phase.WORKING)

    def rename(self, topic: Topic, name: str) -> None:
        self._decisions.make("Rename", Matter.TOPICS, partial(self._backend.library.topics.rename, topic.number, name))

    def _follow(self, matter: Matter) -> None:
        if matter is Matter.TOPICS and self.phase is Phase.BROWSING:
            self._backend.searching.submit(partial(self._backend.library.topics.all, MOST_TYPICAL), self._take_names)

    def _take_names(self, topics: list[Topic]) -> None:
        if self.phase is Phase.BROWSING:
            self.topics = topics
            self.renamed.emit()

    def _take(self, topics: list[Topic] | None) -> None:
        self.topics = topics or []
        self._enter(Phase.UNLEARNED if topics is None else Phase.BROWSING)

    def _fail(self, problem: str) -> None:
        self._take(self.topics or None)
        self.failed.emit(problem)

    def _stop(self) -> None:
        """The library may be left with no topics, its old ones, or new ones that not all photos are sorted into."""

        def offer(learned: bool) -> None:
            if learned and not self.task.running:
                self._enter(Phase.STOPPED)

        self._loaded_for = None
        self._enter(Phase.UNLEARNED)
        self._backend.reading.submit(lambda: self._backend.library.topics.learned, offer)

    def _enter(self, phase: Phase) -> None:
        self.phase = phase
        self.photos = self.opened.photos if self.opened else [self.like] if self.like else []
        self._backend.searching.drop(self)
        self.changed.emit()
        if topic := self.opened:
            work = partial(self._backend.library.topics.photos, topic.number)
            self._backend.searching.submit(work, self._take_photos, key=self)
        elif phase is Phase.BROWSING and (like := self.like):
            self._backend.searching.submit(lambda: self._find_alike(like), self._take_photos, key=self)

    def _find_alike(self, photo: Photo) -> list[Photo]:
        topics = self._backend.library.topics
        return [photo, *(other for other, _ in topics.search(topics.of(photo).signature) if other.path != photo.path)]

    def _take_photos(self, photos: Sequence[Photo]) -> None:
        self.photos = photos
        self.found_photos.emit()

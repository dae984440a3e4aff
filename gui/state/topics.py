"""The library's topics, and the photos that share those of one photo."""

from collections.abc import Callable
from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Control, OnProgress, Photo, Stage, Topic
from inlier.gui.state.catalogue import Catalogue, CatalogueState
from inlier.gui.work.backend import Backend

STRONGEST = 16  # photos that are fetched for each topic


class Phase(Enum):
    UNLEARNED = auto()
    WORKING = auto()
    STOPPED = auto()  # with topics that not every photo has been sorted into
    BROWSING = auto()


class TopicsState(QObject):
    changed = Signal()
    found_alike = Signal()
    failed = Signal(str)

    def __init__(self, backend: Backend, catalogue: CatalogueState) -> None:
        super().__init__()
        self.task, self._backend, self._catalogue = backend.learning, backend, catalogue
        self.phase = Phase.UNLEARNED
        self.topics: list[Topic] = []
        self.like: Photo | None = None  # the photo whose topics are followed, if any
        self.alike: list[Photo] = []  # that photo, and then those that share its topics
        self._loaded_for: Catalogue | None = None

    def show(self, like: Photo | None) -> None:
        """Follow a photo's topics, or with None show them all. They are loaded again if the library has changed."""
        self.like = like
        if self.task.running:
            return
        if self.topics and self._loaded_for is self._catalogue.current:
            self._enter(Phase.BROWSING)
        else:
            self.load()

    def learn(self, guide: str | None = None) -> None:
        """Learn topics anew. `guide` is "folders", "gps" or None."""
        self.load(
            lambda note, control: self._backend.library.topics.learn(labels=guide, on_progress=note, control=control)
        )

    def load(self, first: Callable[[OnProgress, Control], None] = lambda *_: None) -> None:
        def work(on_progress: OnProgress, control: Control) -> list[Topic]:
            first(on_progress, control)
            topics = self._backend.library.topics
            return topics.all(STRONGEST, on_progress=on_progress, control=control) if topics.learned else []

        self._loaded_for = self._catalogue.current
        self.task.start(Stage.PREPARING, work, self._take, self._fail, self._stop)
        self._enter(Phase.WORKING)

    def _take(self, topics: list[Topic]) -> None:
        self.topics = [topic for topic in topics if topic.photos]
        self._enter(Phase.BROWSING if self.topics else Phase.UNLEARNED)

    def _fail(self, problem: str) -> None:
        self._take(self.topics)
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
        self.phase, self.alike = phase, [self.like] if self.like else []
        self._backend.searching.drop(self)
        self.changed.emit()
        if phase is Phase.BROWSING and (like := self.like):
            self._backend.searching.submit(lambda: self._find_alike(like), self._take_alike, key=self)

    def _find_alike(self, photo: Photo) -> list[Photo]:
        topics = self._backend.library.topics
        return [photo, *(other for other, _ in topics.search(topics.of(photo).signature) if other.path != photo.path)]

    def _take_alike(self, photos: list[Photo]) -> None:
        self.alike = photos
        self.found_alike.emit()

"""The photos that look like some chosen ones."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from inlier.engine.api import Photo, Results
from inlier.gui.state.catalogue import CatalogueState
from inlier.gui.work.backend import Backend

_SHOWN = 120


class AlikeState(QObject):
    changed = Signal()

    def __init__(self, backend: Backend, catalogue: CatalogueState) -> None:
        super().__init__()
        self.examples: tuple[Photo, ...] = ()
        self.results: Results | None = None
        self.problem = ""
        self._backend = backend
        catalogue.changed.connect(self._run_if_unfinished)

    def show(self, examples: tuple[Photo, ...]) -> None:
        self.examples, self.results, self.problem = examples, None, ""
        self.changed.emit()
        self._run()

    def _run_if_unfinished(self) -> None:
        """More vectors may have come."""
        if self.problem or (self.results and self.results.coverage and self.results.coverage.note):
            self._run()

    def _run(self) -> None:
        work = partial(self._backend.library.more_like, self.examples, top=_SHOWN)
        self._backend.searching.submit(work, partial(self._take, problem=""), partial(self._take, None), key=self)

    def _take(self, results: Results | None, problem: str) -> None:
        self.results, self.problem = results, problem
        self.changed.emit()

"""One evaluation of a suite, and its page."""

from collections.abc import Sequence
from pathlib import Path

from inlier.engine.api import DESCRIPTOR_SIZES, Library
from inlier.engine.evaluation.failures import failure_sheet
from inlier.engine.evaluation.lengths import length_plot, score_length
from inlier.engine.evaluation.pictures import OnProgress, pair_rate, search_all
from inlier.engine.evaluation.suite import Answer, Suite, summarise
from inlier.engine.evaluation.topics import rate_distortion, rate_plot
from inlier.engine.training.page import element, plot, table, write_page

Table = dict[str, dict[str, float]]


class Evaluation:
    def __init__(self, suite: Suite, library: Library, on_progress: OnProgress) -> None:
        library.index(*suite.folders, on_progress=lambda at: on_progress(at.stage, at.done, at.total))
        self._subject = suite, library
        self._on_progress = on_progress
        self._parts: list[str] = []
        self._answers: list[Answer] = []

    def pictures(self) -> Table:
        self._answers = search_all(*self._subject, self._on_progress)
        scores = summarise(self._answers)
        scores["overall"]["true positives"] = pair_rate(*self._subject, self._on_progress)
        self._parts += [element("h2", "Pictures as queries"), table(scores)]
        return scores

    def lengths(self) -> Table:
        scores = {size: score_length(*self._subject, size, self._on_progress) for size in DESCRIPTOR_SIZES}
        title = "Descriptor files as queries"
        self._parts += [element("h2", title), plot(length_plot(scores), title), table(scores)]
        return scores

    def topics(self, groups: Sequence[Sequence[Path]]) -> Table:
        scores = rate_distortion(*self._subject, groups, self._on_progress)
        title = "Accuracy against bits"
        self._parts += [element("h2", title), plot(rate_plot(scores), title), table(scores)]
        return scores

    def write(self, file: Path) -> None:
        write_page(file, "Evaluation", [*self._parts, *failure_sheet(self._answers)])

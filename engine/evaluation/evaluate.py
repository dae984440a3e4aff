"""One evaluation of a suite, and its page."""

from collections.abc import Sequence
from pathlib import Path

from inlier.engine.api import DESCRIPTOR_SIZES, Library
from inlier.engine.cdvs.lengths import BY_NAME
from inlier.engine.evaluation.failures import failure_sheet
from inlier.engine.evaluation.lengths import length_plot, score_length
from inlier.engine.evaluation.pictures import OnProgress, pair_rate, search_all
from inlier.engine.evaluation.suite import Answer, Suite, summarise
from inlier.engine.evaluation.topics import RateDistortion, Table, rate_plot
from inlier.engine.training.page import element, plot, table, write_page


class Evaluation:
    def __init__(self, suite: Suite, library: Library, on_progress: OnProgress) -> None:
        library.index(*suite.folders, on_progress=lambda at: on_progress(at.stage, at.done, at.total))
        self._subject = suite, library
        self._on_progress = on_progress
        self._parts: list[str] = []
        self._answers: list[Answer] = []
        self._by_length: Table = {}

    def pictures(self) -> Table:
        self._answers = search_all(*self._subject, self._on_progress)
        scores = summarise(self._answers)
        scores["overall"]["true positives"] = pair_rate(*self._subject, self._on_progress)
        self._parts += [element("h2", "Pictures as queries"), table(scores)]
        return scores

    def lengths(self) -> Table:
        scores = {size: self._at_length(size) for size in DESCRIPTOR_SIZES}
        title = "Descriptor files as queries"
        self._parts += [element("h2", title), plot(length_plot(scores), title), table(scores)]
        return scores

    def topics(self, groups: Sequence[Sequence[Path]]) -> Table:
        """The plot has every length of descriptor file that has been scored, and at least the shortest."""
        suite, library = self._subject
        comparison, title = RateDistortion(library, self._on_progress), "Accuracy against bits"
        self._at_length(DESCRIPTOR_SIZES[0])
        scores = comparison.on_suite(suite) | {
            f"descriptor file: {size}": {"bits": 8 * BY_NAME[size].budget, "mAP": row["mAP"]}
            for size, row in self._by_length.items()
        }
        self._parts += [element("h2", title), plot(rate_plot(scores), title), table(scores)]
        if groups:
            scores |= (labelled := comparison.with_labels(groups))
            self._parts += [element("h2", "What labels add, on photos that learning did not see"), table(labelled)]
        return scores

    def write(self, file: Path) -> None:
        write_page(file, "Evaluation", [*self._parts, *failure_sheet(self._answers)])

    def _at_length(self, size: str) -> dict[str, float]:
        if size not in self._by_length:
            self._by_length[size] = score_length(*self._subject, size, self._on_progress)
        return self._by_length[size]

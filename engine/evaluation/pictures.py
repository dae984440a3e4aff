"""Running a suite with pictures as the queries."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from inlier.engine.analysis import Analysis
from inlier.engine.api import Library, Results
from inlier.engine.cdvs.canvas import canvas_scale
from inlier.engine.cdvs.features import Features
from inlier.engine.evaluation.suite import DEPTH, Answer, Question, Suite, pairs_of, true_positive_rate
from inlier.engine.images.decode import decode
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.model import Model
from inlier.engine.search.query import Query

OnProgress = Callable[[str, int, int], None]


def answer_of(question: Question, results: Results) -> Answer:
    matches = [match for match in results.matches if match.path not in question.ignore]
    return Answer(question, [match.path for match in matches], frozenset(m.path for m in matches if m.verified))


def search_all(suite: Suite, library: Library, on_progress: OnProgress) -> list[Answer]:
    answers = []
    for done, question in enumerate(suite.questions):
        on_progress("Searching", done, len(suite.questions))
        answers.append(answer_of(question, library.search(question.query, top=DEPTH)))
    return answers


def pair_rate(suite: Suite, photos: list[Path], model: Model, on_progress: OnProgress) -> float:
    """True positives at 1% false positives, by the weight of the inliers."""

    @lru_cache(maxsize=4096)
    def stored(path: Path) -> Features:
        return Analysis(decode(path, canvas_scale), model).features

    matching: list[float] = []
    others: list[float] = []
    for done, (query, right, wrong) in enumerate(pairs_of(suite, photos)):
        on_progress("Matching pairs", done, len(suite.questions))
        views = Query(query, model).views
        for paths, weights in ((right, matching), (wrong, others)):
            weights += [max(fit_geometry(view.features, stored(path)).weight for view in views) for path in paths]
    return true_positive_rate(matching, others)

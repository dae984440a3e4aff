"""Running a suite with pictures as the queries."""

from collections.abc import Callable
from pathlib import Path

from inlier.engine.api import Library, Results
from inlier.engine.cdvs.features import Features
from inlier.engine.evaluation.suite import DEPTH, Answer, Question, Suite, pairs_of, true_positive_rate
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.search.query import PictureQuery
from inlier.engine.search.stored import stored_features
from inlier.engine.training.corpus import OnProgress

PairWeights = Callable[[Path, list[Features]], list[float]]


def answer_of(question: Question, results: Results) -> Answer:
    matches = [match for match in results.matches if match.path not in question.ignore]
    return Answer(question, [match.path for match in matches], frozenset(m.path for m in matches if m.verified))


def search_all(suite: Suite, library: Library, on_progress: OnProgress) -> list[Answer]:
    answers = []
    for done, question in enumerate(suite.questions):
        on_progress("Searching", done, len(suite.questions))
        answers.append(answer_of(question, library.search(question.query, top=DEPTH)))
    return answers


def pair_rate(suite: Suite, library: Library, on_progress: OnProgress, weights: PairWeights | None = None) -> float:
    """True positives at 1% false positives, by the weight of the inliers."""

    def by_picture(query: Path, stored: list[Features]) -> list[float]:
        views = PictureQuery.read(query, library.model.extractor).views
        return [max(fit_geometry(view.features, features).weight for view in views) for features in stored]

    photos = {photo.path: photo for photo in library.photos()}
    matching: list[float] = []
    others: list[float] = []
    for done, (query, right, wrong) in enumerate(pairs_of(suite, list(photos))):
        on_progress("Matching pairs", done, len(suite.questions))
        right = [path for path in right if path in photos]
        with library._store.reading() as reader:
            stored = [stored_features(reader, photos[path].picture) for path in right + wrong]
        found = (weights or by_picture)(query, [features for features in stored if features is not None])
        matching += found[: len(right)]
        others += found[len(right) :]
    return true_positive_rate(matching, others)

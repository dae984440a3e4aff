"""A small library of training photos, and queries with known answers, on which the ranker is fitted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from inlier.engine.analysis import Analysis
from inlier.engine.cdvs.features import Features
from inlier.engine.model.extractor import Extractor
from inlier.engine.model.ranker import BIAS
from inlier.engine.search.fusion import Evidence
from inlier.engine.training.corpus import Corpus, View

RIGHT = "right"  # the name under which a search notes which of its candidates are answers
_CROWD = 2000
_MOST_GROUPS = 500
_WARPS = 60


class Stored(NamedTuple):
    view: View
    words: bytes
    dense: np.ndarray
    scfv: bytes
    features: Features


class Question(NamedTuple):
    view: View
    answers: list[View]


def validation_set(corpus: Corpus, extractor: Extractor) -> tuple[list[Stored], list[Question]]:
    def store(view: View) -> Stored:
        photo = Analysis(view.picture(), extractor)
        return Stored(view, photo.words.tobytes(), photo.dense, photo.scfv.to_bytes(), photo.features)

    groups = [[View(path) for path in group] for group in corpus.groups[:_MOST_GROUPS]]
    warps = corpus.matching_pairs(most_given=0, warps=_WARPS if groups else 5 * _WARPS)
    questions = [Question(asked, group) for group in groups for asked in group[:2]] + [
        Question(a, [b]) for a, b in warps
    ]
    views = dict.fromkeys([*map(View, corpus.some_photos(_CROWD)), *(view for group in groups for view in group)])
    return list(corpus.each("Indexing for validation", store, list(views))), questions


def fit_weights(searches: Sequence[Evidence], names: Sequence[str]) -> dict[str, float]:
    """Fit, by logistic regression, the weights with which the named evidence best predicts the evidence RIGHT."""
    right, *columns = (np.concatenate([search[name] for search in searches]) for name in (RIGHT, *names))
    regression = LogisticRegression(alpha=1 / 3, fit_intercept=False, tol=1e-6, max_iter=5000)
    weights = regression.fit(np.column_stack([np.ones(len(right)), *columns]), right).coef_[0]
    return dict(zip((BIAS, *names), weights.tolist(), strict=True))

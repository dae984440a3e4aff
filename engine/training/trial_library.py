"""A small library of training photos, and queries with known answers, to learn decisions from."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from inlier.engine.analysis import Analysis
from inlier.engine.cdvs.features import Features
from inlier.engine.model import Model
from inlier.engine.training.corpus import Corpus, View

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


def trial_library(corpus: Corpus, model: Model) -> tuple[list[Stored], list[Question]]:
    def store(view: View) -> Stored:
        photo = Analysis(view.picture(), model)
        words = model.vocabulary.quantise(photo.extraction).tobytes()
        return Stored(view, words, photo.dense, photo.scfv.to_bytes(), photo.features)

    groups = [[View(path) for path in group] for group in corpus.groups[:_MOST_GROUPS]]
    warps = corpus.matching_pairs(most_given=0, warps=_WARPS if groups else 5 * _WARPS)
    questions = [Question(asked, group) for group in groups for asked in group[:2]] + [
        Question(a, [b]) for a, b in warps
    ]
    views = dict.fromkeys([*map(View, corpus.some_photos(_CROWD)), *(view for group in groups for view in group)])
    return list(corpus.each("Indexing for trials", store, list(views))), questions


def log_odds(clues: np.ndarray, right: np.ndarray) -> np.ndarray:
    return LogisticRegression(C=3, fit_intercept=False, tol=1e-6, max_iter=5000).fit(clues, right).coef_[0]

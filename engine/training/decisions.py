"""Training for descriptor files: the weight of a match, and each length's thresholds."""

from functools import partial

import numpy as np
from sklearn.isotonic import isotonic_regression

from inlier.engine.analysis import file_features
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.lengths import LENGTHS
from inlier.engine.matching.correspondences import MOST_RATIO, MatchWeights, correspond
from inlier.engine.matching.distrat import distrat
from inlier.engine.matching.fusion import Decisions, file_clues
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.search.candidates import highest
from inlier.engine.training.corpus import View
from inlier.engine.training.draft import Draft
from inlier.engine.training.trial_library import Question, log_odds

FALSE_POSITIVES = 0.01
_RATIO_BINS = 24
_QUESTIONS = 200
_CANDIDATES = 60


def train_weights(draft: Draft) -> None:
    def label(pair: tuple[View, View]) -> np.ndarray:
        sides = (file_features(view.picture(), draft.model.relevance).first(300) for view in pair)
        a, b = (Features.compress(side, draft.model.ternary) for side in sides)
        matches = correspond(a, b)
        right = np.isin(np.arange(len(matches.a)), distrat(a.positions[matches.a], b.positions[matches.b]))
        return np.array([matches.ratios, right])

    ratios, right = np.hstack(list(draft.corpus.each("Weighing matches", label, draft.corpus.matching_pairs(600, 200))))
    edges = np.linspace(0, MOST_RATIO, _RATIO_BINS + 1)
    if_right, if_wrong = (
        np.histogram(ratios[right == kind], edges)[0] / (right == kind).sum() + 1e-9 for kind in (1, 0)
    )
    probabilities = isotonic_regression(
        if_right / (if_right + if_wrong), sample_weight=if_right + if_wrong, increasing=False
    )
    draft.put(weights=MatchWeights((edges[:-1] + edges[1:]) / 2, probabilities))


def train_thresholds(draft: Draft) -> None:
    model, (library, questions) = draft.model, draft.trials
    signatures, crowd = [photo.scfv for photo in library], set(draft.corpus.photos)

    def ask(question: Question) -> list[np.ndarray]:
        """Per length, candidate x (right, a known stranger, inlier weight, clues...)."""
        picture = question.view.picture()
        encode = partial(model.codec.encode, file_features(picture, model.relevance), (picture.width, picture.height))
        tables = []
        for length in LENGTHS:
            descriptor = model.codec.decode(encode(length))
            similarities = model.scfv.similarities(descriptor.scfv, signatures, length.masked)
            rows = []
            for at in highest(similarities, _CANDIDATES):
                photo = library[at]
                if photo.view != question.view:
                    geometry = fit_geometry(descriptor.features, photo.features, model.weights)
                    right = photo.view in question.answers
                    # Photos of different groups may still share a table or a street.
                    stranger = not right and photo.view.path in crowd
                    rows.append([right, stranger, geometry.weight, *file_clues(similarities[at], geometry)])
            tables.append(np.array(rows))
        return tables

    chosen = [questions[at] for at in draft.corpus.random("thresholds").permutation(len(questions))[:_QUESTIONS]]
    fusion, pair, search = [], [], []
    for searches in zip(*draft.corpus.each("Setting thresholds", ask, chosen), strict=True):
        table = np.concatenate(searches)
        fusion.append(log_odds(table[:, 3:], table[:, 0]))
        pair.append(np.quantile(table[table[:, 1] > 0, 2], 1 - FALSE_POSITIVES))
        search.append(np.quantile([(rows[:, 1] * rows[:, 2]).max() for rows in searches], 1 - FALSE_POSITIVES))
    draft.put(decisions=Decisions(*map(np.array, (fusion, pair, search))))

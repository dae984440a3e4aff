"""Training for ranking: how much each clue counts, from searches among the training photos."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from inlier.engine.analysis import QUERY_FEATURES, Analysis
from inlier.engine.cdvs.features import Features
from inlier.engine.matching.fusion import Fusion, geometric_clues, global_clues
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.search.segment import build_segment
from inlier.engine.search.words import score_words, typical_score
from inlier.engine.signatures.dense import likeness
from inlier.engine.signatures.words import QUERY_CHOICES
from inlier.engine.training.corpus import View
from inlier.engine.training.draft import Draft

_CROWD = 2000
_MOST_GROUPS = 500
_WARPS = 60
_CANDIDATES = 30  # from each of words, texture and colour


class _Stored(NamedTuple):
    view: View
    words: bytes
    dense: np.ndarray
    scfv: bytes
    features: Features


def train_ranking(draft: Draft) -> None:
    corpus, model = draft.corpus, draft.model

    def store(view: View) -> _Stored:
        photo = Analysis(view.picture(), model)
        words = model.vocabulary.quantise(photo.extraction).tobytes()
        return _Stored(view, words, photo.dense, photo.scfv.to_bytes(), photo.features)

    groups = [[View(path) for path in group] for group in corpus.groups[:_MOST_GROUPS]]
    warps = corpus.matching_pairs(most_given=0, warps=_WARPS if groups else 5 * _WARPS)
    questions = [(asked, group) for group in groups for asked in group[:2]] + [(a, [b]) for a, b in warps]
    views = dict.fromkeys([*map(View, corpus.some_photos(_CROWD)), *(view for group in groups for view in group)])
    library = list(corpus.each("Indexing for ranking", store, list(views)))
    segment = build_segment(enumerate(photo.words for photo in library))
    dense = np.array([photo.dense for photo in library])

    def ask(question: tuple[View, list[View]]) -> np.ndarray:
        """Candidate x (right, clues...)."""
        view, answers = question
        query = Analysis(view.picture(), model, QUERY_FEATURES)
        words = score_words(model.vocabulary.quantise(query.extraction, QUERY_CHOICES), [segment])
        texture, colour = likeness(query.dense, dense)
        best = np.unique(np.argsort(-np.array([words, texture + colour, colour]), axis=1)[:, :_CANDIDATES])
        chosen = [at for at in best if library[at].view != view]
        scfv = model.scfv.similarities(query.scfv, [library[at].scfv for at in chosen])
        return np.column_stack([
            [library[at].view in answers for at in chosen],
            global_clues(words[chosen] / typical_score(words), texture[chosen], colour[chosen], scfv),
            [geometric_clues(fit_geometry(query.features, library[at].features)) for at in chosen],
        ])  # fmt: skip

    table = np.concatenate(list(corpus.each("Learning to rank", ask, questions)))
    right, clues = table[:, 0], table[:, 1:]
    global_count = global_clues(*np.zeros((4, 1))).shape[1]
    draft.put(fusion=Fusion(_log_odds(clues[:, :global_count], right), _log_odds(clues, right)))


def _log_odds(clues: np.ndarray, right: np.ndarray) -> np.ndarray:
    return LogisticRegression(C=10, fit_intercept=False, max_iter=1000).fit(clues, right).coef_[0]

"""Training for ranking: how much each clue counts, from searches among the training photos."""

import numpy as np

from inlier.engine.analysis import QUERY_FEATURES, Analysis
from inlier.engine.matching.fusion import Fusion, geometric_clues, global_clues
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.search.segment import build_segment
from inlier.engine.search.words import score_words, typical_score
from inlier.engine.signatures.dense import likeness
from inlier.engine.signatures.words import QUERY_CHOICES
from inlier.engine.training.draft import Draft
from inlier.engine.training.trial_library import Question, log_odds

_CANDIDATES = 60  # from each of words, texture and colour


def train_ranking(draft: Draft) -> None:
    corpus, model, (library, questions) = draft.corpus, draft.model, draft.trials
    segment = build_segment(lambda: enumerate(photo.words for photo in library))
    dense = np.array([photo.dense for photo in library])

    def ask(question: Question) -> np.ndarray:
        """Candidate x (right, clues...)."""
        view, answers = question
        query = Analysis(view.picture(), model, QUERY_FEATURES)
        words = score_words(model.vocabulary.quantise(query.extraction, QUERY_CHOICES), [segment])
        texture, colour = likeness(query.dense, dense)
        best = np.unique(np.argsort(-np.array([words, texture + colour, colour]), axis=1)[:, :_CANDIDATES])
        chosen = [at for at in best if library[at].view != view]
        return np.column_stack([
            [library[at].view in answers for at in chosen],
            global_clues(words[chosen] / typical_score(words), texture[chosen], colour[chosen]),
            [geometric_clues(fit_geometry(query.features, library[at].features)) for at in chosen],
        ])  # fmt: skip

    table = np.concatenate(list(corpus.each("Learning to rank", ask, questions)))
    right, clues = table[:, 0], table[:, 1:]
    known_first = global_clues(*np.zeros((3, 1))).shape[1]
    draft.put(fusion=Fusion(log_odds(clues[:, :known_first], right), log_odds(clues, right)))

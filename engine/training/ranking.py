"""Training for ranking: how much each piece of evidence counts, from searches among the training photos."""

import numpy as np

from inlier.engine.analysis import QUERY_FEATURES, Analysis
from inlier.engine.index.inverted_file import build_inverted_file
from inlier.engine.index.match_kernel import score_words, typical_score
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.search.fusion import Evidence, geometric_evidence
from inlier.engine.search.sources.dense import dense_evidence
from inlier.engine.search.sources.words import word_evidence
from inlier.engine.signatures.dense import likeness
from inlier.engine.signatures.words import QUERY_CHOICES
from inlier.engine.training.draft import Draft
from inlier.engine.training.validation import RIGHT, Question, fit_weights

_CANDIDATES = 60  # from each of words, texture and colour
_BEFORE_VERIFYING = ("words", "texture", "colour")
_AFTER_VERIFYING = (*_BEFORE_VERIFYING, "inliers", "upright inliers")


def train_ranking(draft: Draft) -> None:
    extractor, (library, questions) = draft.extractor, draft.validation
    inverted_file = build_inverted_file(lambda: enumerate(photo.words for photo in library))
    dense = np.array([photo.dense for photo in library])

    def ask(question: Question) -> Evidence:
        view, answers = question
        query = Analysis(view.picture(), extractor, QUERY_FEATURES)
        words = score_words(extractor.vocabulary.quantise(query.extraction, QUERY_CHOICES), [inverted_file])
        texture, colour = likeness(query.dense, dense)
        best = np.unique(np.argsort(-np.array([words, texture + colour, colour]), axis=1)[:, :_CANDIDATES])
        chosen = [at for at in best if library[at].view != view]
        return {
            RIGHT: np.array([library[at].view in answers for at in chosen]),
            **word_evidence(words[chosen] / typical_score(words), *np.zeros((2, len(chosen)))),
            **dense_evidence(texture[chosen], colour[chosen]),
            **geometric_evidence([fit_geometry(query.features, library[at].features) for at in chosen]),
        }

    searches = list(draft.corpus.each("Learning to rank", ask, questions))
    draft.put_in_ranker(
        shortlist=fit_weights(searches, _BEFORE_VERIFYING), reranking=fit_weights(searches, _AFTER_VERIFYING)
    )

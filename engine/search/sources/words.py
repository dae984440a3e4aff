"""Candidates from the inverted file of visual words, for the query, its mirror image and its negative."""

import math

import numpy as np

from inlier.engine.index.live import Index
from inlier.engine.index.match_kernel import score_words, typical_score
from inlier.engine.search.fusion import Evidence
from inlier.engine.search.query import Query
from inlier.engine.search.stored import highest
from inlier.engine.store.connection import Reader

# That are read for the query, its mirror image and its negative. The first limit holds from half a million pictures on.
# The others are low, since only copies are flipped, and their rarer words are enough to find them.
_MOST_POSTINGS = 50_000_000, 1_200_000, 400_000
_MIRROR_CHOICES = 2  # only copies are mirrored, so half the features with two words each will do
_NEGATIVE_FEATURES = 120  # with one word each, as they are and mirrored; film is scanned whole, so a few will do


class WordSource:
    def __init__(self, query: Query, _: Reader, index: Index) -> None:
        vocabulary, plain = query.extractor.vocabulary, query.extraction
        negatives = [plain.first(_NEGATIVE_FEATURES).flipped(mirrored, inverted=True) for mirrored in (False, True)]
        asked = (
            vocabulary.quantise(plain, query.word_choices),
            vocabulary.quantise(plain.first(len(plain.points) // 2).mirrored(), _MIRROR_CHOICES),
            np.concatenate([vocabulary.quantise(negative) for negative in negatives]),
        )
        self._index = index
        self._scores = np.array([word_scores(index, *each) for each in zip(asked, _MOST_POSTINGS, strict=True)])
        self._scores[1:] *= np.array(query.flip_gains)[:, None]

    def propose(self, count: int) -> list[int]:
        return self._index.ids[highest(self._scores.max(axis=0), max(count, depth(self._index)))].tolist()

    def evidence(self, pictures: np.ndarray) -> Evidence:
        places = np.searchsorted(self._index.ids, pictures)
        listed = places < len(self._index.ids)  # a picture committed a moment ago is not among the words yet
        scores = np.zeros((3, len(pictures)))
        scores[:, listed] = self._scores[:, places[listed]] / typical_score(self._scores[0])
        return word_evidence(*scores)


def word_evidence(plain: np.ndarray, mirrored: np.ndarray, negative: np.ndarray) -> Evidence:
    """The scores are in units of a typical unrelated picture's."""
    words = np.log(np.maximum.reduce([plain, mirrored, negative]) + 0.3)
    return {"words": words, "plain words": plain, "mirrored words": mirrored, "negative words": negative}


def word_context(score: float) -> dict[str, float]:
    """Tell a judge how far a candidate stands out. Features that recur all over the library add little to that."""
    return {"words, against the library's": math.log(score + 0.3)}


def word_scores(index: Index, asked: np.ndarray, most_postings: float) -> np.ndarray:
    """Score each of the index's ids. `asked` is feature x choice of WORD."""
    return score_words(asked, [part.inverted_file for part in index.parts], most_postings) * index.alive


def depth(index: Index) -> int:
    """Say how far down the word scores a faint match may lie. More pictures hold more that score by chance."""
    return int(np.clip(4 * len(index.ids) ** (1 / 3), 60, 300))

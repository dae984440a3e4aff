"""Candidates from the inverted file of visual words, for the query and for its mirror image."""

import numpy as np

from inlier.engine.index.live import Index
from inlier.engine.index.match_kernel import score_words, typical_score
from inlier.engine.search.fusion import Evidence
from inlier.engine.search.query import PictureQuery
from inlier.engine.search.stored import highest
from inlier.engine.signatures.words import QUERY_CHOICES
from inlier.engine.store.connection import Reader

_MIRROR_CHOICES = 2  # only copies are mirrored, so half the features with two words each will do
_MIRROR_GAIN = 1.1  # and this makes up for most of the rest


class WordSource:
    def __init__(self, query: PictureQuery, _: Reader, index: Index) -> None:
        vocabulary, (plain, mirrored) = query.extractor.vocabulary, query.extractions
        asked = (
            vocabulary.quantise(plain, QUERY_CHOICES),
            vocabulary.quantise(mirrored.first(len(plain.points) // 2), _MIRROR_CHOICES),
        )
        self._index, self._scores = index, np.array([word_scores(index, words) for words in asked])
        self._scores[1] *= _MIRROR_GAIN

    def propose(self, count: int) -> list[int]:
        return self._index.ids[highest(self._scores.max(axis=0), max(count, depth(self._index)))].tolist()

    def evidence(self, pictures: np.ndarray) -> Evidence:
        places = np.searchsorted(self._index.ids, pictures)
        listed = places < len(self._index.ids)  # a picture committed a moment ago is not among the words yet
        scores = np.zeros((2, len(pictures)))
        scores[:, listed] = self._scores[:, places[listed]] / typical_score(self._scores[0])
        return word_evidence(*scores)


def word_evidence(plain: np.ndarray, mirrored: np.ndarray) -> Evidence:
    """The scores are in units of a typical unrelated picture's."""
    return {"words": np.log(np.maximum(plain, mirrored) + 0.3), "plain words": plain, "mirrored words": mirrored}


def word_scores(index: Index, asked: np.ndarray) -> np.ndarray:
    """Score each of the index's ids. `asked` is feature x choice of WORD."""
    return score_words(asked, [part.inverted_file for part in index.parts]) * index.alive


def depth(index: Index) -> int:
    """Say how far down the word scores a faint match may lie. More pictures hold more that score by chance."""
    return int(np.clip(7.5 * len(index.ids) ** (1 / 3), 80, 500))

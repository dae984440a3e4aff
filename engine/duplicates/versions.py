"""Which pictures are versions of which, from what the library has stored."""

from functools import lru_cache, partial

import numpy as np

from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.reconstruction import reconstruct
from inlier.engine.duplicates.containment import Link, link_of, may_be_versions
from inlier.engine.index.live import Index
from inlier.engine.index.match_kernel import typical_score
from inlier.engine.kinds import DENSE
from inlier.engine.matching.judge import Look
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.verdict import judge
from inlier.engine.matching.verification import Verification, settled
from inlier.engine.matching.view import View
from inlier.engine.model.file import Model
from inlier.engine.results import Reason
from inlier.engine.search.sources.words import word_scores
from inlier.engine.search.stored import stored_view, stored_words
from inlier.engine.search.views import with_flips
from inlier.engine.signatures.dense import likeness
from inlier.engine.store import derived
from inlier.engine.store.connection import Store

_CANDIDATES = 12
_CLOSEST = 3  # are compared even if they are connected already, so that a copy is linked with its own original
_STRONG_WORDS = 3.5  # in units of a typical unrelated picture's score
_LEAST_SCORE = 0.02  # which one or two chance hits give
_MUCH = 0.007  # times the root of the number of words asked; a crop of a quarter gets twice that
_MIRROR_FEATURES = 120  # the most relevant; enough for a mirrored crop
# A version shares so many words that a fixed number of postings finds it, and a scan grows no faster than the library.
_POSTINGS, _MIRROR_POSTINGS = 200_000, 120_000
_TWIN_LIKENESS = 1.4  # of 2
_VIEWS_KEPT = 256


class VersionFinder:
    def __init__(self, store: Store, index: Index, model: Model) -> None:
        self._store, self._index, self._model = store, index, model
        self._view = lru_cache(_VIEWS_KEPT)(partial(stored_view, store))
        self._compared: set[tuple[int, int]] = set()
        self._leaders: dict[int, int] = {}  # of the pictures that links connect, as in a union-find

    def links_of(self, picture: int) -> list[Link]:
        """Find a picture's links, less those that were found from their other end, or would connect nothing new."""
        with self._store.reading() as reader:
            if not (own := self._view(picture)):
                return []
            sharing = self._sharing_words(picture, stored_words(reader, picture)[:, None], _POSTINGS)
            links = []
            for rank, other in enumerate(dict.fromkeys([*sharing, *sorted(self._twins(picture) - {picture})])):
                pair = min(picture, other), max(picture, other)
                if pair not in self._compared and (rank < _CLOSEST or not self._are_connected(*pair)):
                    self._compared.add(pair)
                    links.append(self._link(*pair))
            for other in self._sharing_words(picture, self._mirrored_words(own.features), _MIRROR_POSTINGS):
                if not self._are_connected(picture, other):
                    links.append(self._link(picture, other, mirrored=True))
        return [link for link in links if link]

    def _are_connected(self, a: int, b: int) -> bool:
        return self._leader_of(a) == self._leader_of(b)

    def _leader_of(self, picture: int) -> int:
        leader = picture
        while (above := self._leaders.get(leader, leader)) != leader:
            self._leaders[picture] = leader = above
        return leader

    def _link(self, a: int, b: int, mirrored: bool = False) -> Link | None:
        """Only a pair whose geometry could be that of two versions is judged on its pixels.

        A copy is tried from both sides, since the edges of padding or of a crop may spoil one.
        """
        judges = self._model.ranker.judges
        for first, second in ((a, b), (b, a)):
            if not ((own := self._view(first)) and (other := self._view(second))):
                break
            (pair,) = Pair.fitted([self._mirror_image(own) if mirrored else own], other)
            if not may_be_versions(pair):
                break
            verification = settled(Verification(pair, judge(pair, judges, Look.THUMBNAIL)), judges)
            if link := link_of(first, own, second, verification):
                if link.same_frame and not link.pages:  # two wholes can share a crop, and pages may yet differ
                    self._leaders[self._leader_of(max(a, b))] = self._leader_of(min(a, b))
                return link
            if verification.finding.reason is not Reason.COPY:
                break
        return None

    def _mirrored_words(self, features: Features) -> np.ndarray:
        """Stored words can't be mirrored, but descriptors that are estimated from the codes can."""
        estimated = reconstruct(features.first(_MIRROR_FEATURES), self._model.ranker.reconstruction_table)
        return self._model.extractor.vocabulary.quantise(estimated.mirrored())

    def _mirror_image(self, own: View) -> View:
        estimated = partial(reconstruct, own.features, self._model.ranker.reconstruction_table)
        _plain, mirrored, *_negatives = with_flips(own, estimated, self._model.extractor.ternary)
        return mirrored

    def _sharing_words(self, picture: int, asked: np.ndarray, most_postings: int) -> list[int]:
        """Give the picture that shares most, if it stands out, and any others that share much."""
        scores = word_scores(self._index, asked, most_postings)
        places = np.flatnonzero(scores > _LEAST_SCORE)
        places = places[self._index.ids[places] != picture]
        best = places[np.argsort(-scores[places])[:_CANDIDATES]]
        chosen = scores[best] > _MUCH * len(asked) ** 0.5
        if len(best) and not chosen[0]:  # it may be a small crop
            chosen[0] = scores[best[0]] > _STRONG_WORDS * typical_score(scores)
        return self._index.ids[best[chosen]].tolist()

    def _twins(self, picture: int) -> set[int]:
        """Find the pictures with nearly the same dense vector, for those with too few keypoints to share words."""
        with self._store.reading() as reader:
            if not (own := derived.get(reader, DENSE.name, picture)):
                return set()
            vector = np.frombuffer(own, np.int8)
            near = derived.get_many(reader, DENSE.name, self._index.nearest(vector, 4))
        return {
            other
            for other, data in near.items()
            if sum(likeness(vector, np.frombuffer(data, np.int8)[None])) > _TWIN_LIKENESS
        }

"""Which pictures are versions of which, from what the library has stored."""

from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.reconstruction import reconstruct
from inlier.engine.index.live import Index
from inlier.engine.index.match_kernel import typical_score
from inlier.engine.kinds import DENSE
from inlier.engine.matching.judge import Look
from inlier.engine.matching.outline import area, flip, frame, misfit, project
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.panels import has_seams, is_flat_outside, is_page
from inlier.engine.matching.verdict import judge
from inlier.engine.matching.verification import Verification, settled
from inlier.engine.matching.view import Grey, View
from inlier.engine.matching.whole_frame import is_blank
from inlier.engine.model.file import Model
from inlier.engine.results import Reason
from inlier.engine.search.sources.words import word_scores
from inlier.engine.search.stored import stored_view, stored_words
from inlier.engine.signatures.dense import likeness
from inlier.engine.store import derived
from inlier.engine.store.connection import Store

_CANDIDATES = 12
_CLOSEST = 3  # are compared even if they are connected already, so that a copy is linked with its own original
_STRONG_WORDS = 3.5  # in units of a typical unrelated picture's score
_LEAST_SCORE = 0.02  # which one or two chance hits give
_MUCH = 0.007  # times the root of the number of words asked; a crop of a quarter gets twice that
_MIRROR_FEATURES = 120
# A version shares so many words that a fixed number of postings finds it, and a scan grows no faster than the library.
_POSTINGS, _MIRROR_POSTINGS = 200_000, 120_000
_TWIN_LIKENESS = 1.4  # of 2
_LEAST_FIDELITY = 0.88  # heavily compressed copies reach it
_WHOLE = 0.96  # of a frame's area; less is a crop
_VIEWS_KEPT = 256


class Link(NamedTuple):
    """All that the picture `part` shows is in the picture `whole`."""

    whole: int
    part: int
    same_frame: bool  # the reverse holds too
    fidelity: float
    homography: np.ndarray  # from the part's canvas to the whole's
    pages: bool  # both are pages or screens, which need a closer look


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
            if not (_is_exact(pair) and _is_nested(pair)) or is_blank(own.pixels) or is_blank(other.pixels):
                break
            verification = settled(Verification(pair, judge(pair, judges, Look.THUMBNAIL)), judges)
            if link := _link_of(first, own, second, verification):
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
        estimated = reconstruct(own.features, self._model.ranker.reconstruction_table).mirrored()
        features = Features.compress(estimated, self._model.extractor.ternary)
        return replace(own, load_features=lambda: features, load_pixels=lambda: own.pixels, mirrored=True)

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


def _link_of(a: int, unmirrored: View, b: int, verification: Verification) -> Link | None:
    """Say which of two verified pictures lies within the other, if they are one photo and either does."""
    finding, homography = verification.finding, verification.homography
    if finding.reason is not Reason.COPY or finding.fidelity < _LEAST_FIDELITY:
        return None
    side_a, side_b = unmirrored.grey, verification.pair.b.grey
    in_a, in_b = finding.shared, project(homography, finding.shared)
    if verification.pair.a.mirrored:
        in_a, homography = project(flip(side_a.canvas), in_a), homography @ flip(side_a.canvas)
    a_in_b, b_in_a = _lies_within(side_a, in_a, side_b, in_b), _lies_within(side_b, in_b, side_a, in_a)
    if a_in_b and b_in_a and not (_fills(in_a, side_a) and _fills(in_b, side_b)):  # the padded one is the copy
        a_in_b, b_in_a = not _fills(in_a, side_a), _fills(in_a, side_a)
    pages = is_page(side_a.pixels) and is_page(side_b.pixels)
    if a_in_b:
        return Link(b, a, b_in_a, finding.fidelity, homography, pages)
    return Link(a, b, False, finding.fidelity, np.linalg.inv(homography), pages) if b_in_a else None


def _is_exact(pair: Pair) -> bool:
    """Whether an editor could have made the transform. A lens bends a second shot of a still scene a little."""
    if not pair.is_measurable:
        return False
    if pair.a.mirrored or not pair.has_keypoint_fit:  # no other shot is a mirror image
        return True
    geometry, shared = pair.geometry, pair.shared
    there = project(geometry.homography, shared)
    size, zoom = area(there) ** 0.5, (area(there) / area(shared)) ** 0.5
    scatter = np.median(misfit(*geometry.inlier_positions, turning=True)) / max(zoom, 1)
    bend = misfit(shared, there, turning=True).max() / size
    return bool(scatter < 0.45 or bend < 0.0028)


def _is_nested(pair: Pair) -> bool:
    """Whether either picture shows nothing but what both do. Two shots, or two crops of one, mostly just overlap."""
    sides = (pair.a, pair.shared), (pair.b, project(pair.homography, pair.shared))
    return any(_fills(shared, view.grey) for view, shared in sides) or any(
        is_flat_outside(view.grey.pixels, project(view.grey.from_canvas, shared)) for view, shared in sides
    )


def _fills(polygon: np.ndarray, side: Grey) -> bool:
    return area(polygon) > _WHOLE * area(frame(side.canvas))


def _lies_within(part: Grey, in_part: np.ndarray, whole: Grey, in_whole: np.ndarray) -> bool:
    """Flat padding around the part doesn't count. A whole with seams around it is a collage, not its original."""
    if not _fills(in_part, part) and not is_flat_outside(part.pixels, project(part.from_canvas, in_part)):
        return False
    return _fills(in_whole, whole) or not has_seams(whole.pixels, project(whole.from_canvas, in_whole))

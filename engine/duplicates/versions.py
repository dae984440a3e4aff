"""Which pictures are versions of which, from what the library has stored."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.canvas import paint_canvas, rescaling
from inlier.engine.cdvs.extract import extract
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.relevance import LIBRARY_FACTORS
from inlier.engine.index.live import Index
from inlier.engine.index.match_kernel import typical_score
from inlier.engine.kinds import DENSE
from inlier.engine.matching.outline import area, flip, frame, misfit, project
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.panels import has_seams, is_flat_outside, is_page
from inlier.engine.matching.verification import Verification, settled, verify
from inlier.engine.matching.view import Grey, View
from inlier.engine.matching.whole_frame import is_blank
from inlier.engine.model.file import Model
from inlier.engine.results import Reason
from inlier.engine.search.sources.words import word_scores
from inlier.engine.search.stored import highest, stored_view, stored_words
from inlier.engine.signatures.dense import likeness
from inlier.engine.store import derived
from inlier.engine.store.connection import Store

_CANDIDATES = 12
_STRONG_WORDS = 2.5  # in units of a typical unrelated picture's score
_MIRROR_FEATURES = 120  # about as many as a thumbnail has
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
        self._store, self._index, self._extractor, self._judges = store, index, model.extractor, model.ranker.judges
        self._view = lru_cache(_VIEWS_KEPT)(partial(stored_view, store))
        self._settled: set[tuple[int, int, bool]] = set()

    def links_of(self, picture: int) -> list[Link]:
        """Find a picture's links, less those that were found from their other end."""
        with self._store.reading() as reader:
            if not (own := self._view(picture)) or is_blank(own.pixels):
                return []
            words = stored_words(reader, picture)[:, None]
            links: dict[int, Link] = {}
            for view, asked in ((own, words), self._mirror_image(own)):
                for other, verification in self._verified(picture, view, asked, links):
                    if link := _link(picture, own, other, verification):
                        links[other] = link
                        self._settled.add(_pair(picture, other, view))
            for other in self._twins(picture) - {picture, *links}:
                copy = (twin := self._view(other)) and self._verify(own, twin)
                if copy and (link := _link(picture, own, other, copy)):
                    links[other] = link
        return list(links.values())

    def _verified(
        self, picture: int, view: View, asked: np.ndarray, linked: dict[int, Link]
    ) -> Iterator[tuple[int, Verification]]:
        for other in self._sharing_words(asked):
            is_open = other != picture and other not in linked and _pair(picture, other, view) not in self._settled
            if is_open and (other_view := self._view(other)) and (verification := self._verify(view, other_view)):
                yield other, verification

    def _verify(self, view: View, other: View) -> Verification | None:
        """Return None, without reading a file, for a pair that can't be versions of one photo."""
        verification = verify([view], other, self._judges)
        return settled(verification, self._judges) if _is_exact(verification.pair) else None

    def _mirror_image(self, own: View) -> tuple[View, np.ndarray]:
        """Give a view and its words. Stored words can't be mirrored, but the thumbnail has enough features."""
        size, extractor = (own.pixels.shape[1], own.pixels.shape[0]), self._extractor
        merit = partial(extractor.relevance.of, factors=LIBRARY_FACTORS)
        small = extract(paint_canvas(own.pixels, size), merit, _MIRROR_FEATURES).mirrored()
        features, to_canvas = Features.compress(small, extractor.ternary), rescaling(size, own.features.size)
        features.frames[:, :2] = project(to_canvas, features.positions)
        features.frames[:, 2] *= to_canvas[0, 0]
        on_canvas = replace(features, size=own.features.size)
        return replace(
            own, load_features=lambda: on_canvas, load_pixels=lambda: own.pixels, mirrored=True
        ), extractor.vocabulary.quantise(small)

    def _sharing_words(self, asked: np.ndarray) -> list[int]:
        scores = word_scores(self._index, asked)
        best, enough = highest(scores, _CANDIDATES), _STRONG_WORDS * typical_score(scores)
        # Among few photos, or many versions of one, the typical photo is related too.
        return self._index.ids[best[scores[best] > min(enough, len(asked) ** 0.5 / 100)]].tolist()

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


def _pair(picture: int, other: int, view: View) -> tuple[int, int, bool]:
    return min(picture, other), max(picture, other), view.mirrored


def _link(a: int, unmirrored: View, b: int, verification: Verification) -> Link | None:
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


def _fills(polygon: np.ndarray, side: Grey) -> bool:
    return area(polygon) > _WHOLE * area(frame(side.canvas))


def _lies_within(part: Grey, in_part: np.ndarray, whole: Grey, in_whole: np.ndarray) -> bool:
    """Flat padding around the part doesn't count. A whole with seams around it is a collage, not its original."""
    if not _fills(in_part, part) and not is_flat_outside(part.pixels, project(part.from_canvas, in_part)):
        return False
    return _fills(in_whole, whole) or not has_seams(whole.pixels, project(whole.from_canvas, in_whole))

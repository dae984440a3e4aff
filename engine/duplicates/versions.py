"""Which contents are versions of which, from what the library has stored."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import paint_canvas, rescaling
from inlier.engine.cdvs.extract import extract
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.relevance import LIBRARY_FACTORS
from inlier.engine.library.record import Record
from inlier.engine.matching.geometry import Geometry, fit_geometry
from inlier.engine.matching.outline import area, flip, frame, project
from inlier.engine.matching.panels import has_seams, is_page
from inlier.engine.matching.pixels import is_blank, whole_frame_copy
from inlier.engine.matching.verdict import Finding, Side, judge, judge_whole_frames, misfit, worth_judging
from inlier.engine.model import Model
from inlier.engine.results import Verdict
from inlier.engine.search.candidates import highest, stored_features, stored_thumbnail
from inlier.engine.search.index import Index
from inlier.engine.search.words import typical_score
from inlier.engine.signatures.dense import likeness
from inlier.engine.signatures.layout import WORD

_CANDIDATES = 12
_STRONG_WORDS = 2.5  # in units of a typical stranger's score
_MIRROR_FEATURES = 120
_TWIN_LIKENESS = 1.4  # of 2
_LEAST_FIDELITY = 0.88
_WHOLE = 0.96


class Link(NamedTuple):
    """All that `part` shows is in `whole`."""

    whole: int
    part: int
    same_frame: bool  # the reverse holds too
    fidelity: float
    homography: np.ndarray  # from the part's canvas to the whole's
    pages: bool  # both are pages or screens, which need a closer look


class _Stored(NamedTuple):
    features: Features
    pixels: np.ndarray
    side: Side


class VersionFinder:
    def __init__(self, record: Record, index: Index, model: Model) -> None:
        self._record, self._index, self._model = record, index, model
        self._stored: Callable[[int], _Stored] = lru_cache(maxsize=256)(self._load)
        self._settled: set[tuple[int, int, bool]] = set()

    def _load(self, content: int) -> _Stored:
        features, pixels = stored_features(self._record, content), stored_thumbnail(self._record, content)
        return _Stored(features, pixels, Side(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), features.size))

    def links_of(self, content: int) -> Iterator[Link]:
        """The caller holds a snapshot."""
        own = self._stored(content)
        if is_blank(own.pixels):
            return
        words, dense = self._record.rows("SELECT words, dense FROM descriptors WHERE id = ?", content).fetchone()
        mirror_features, mirror_words = self._mirror_image(own)
        views = (
            (own.features, np.frombuffer(words, WORD)[:, None], own.side, False),
            (mirror_features, mirror_words, Side(cv2.flip(own.side.grey, 1), own.side.canvas), True),
        )
        linked = {content}
        for features, asked, side, mirrored in views:
            for other in self._sharing_words(asked):
                pair = min(content, other), max(content, other), mirrored
                if other in linked or pair in self._settled:
                    continue
                geometry = fit_geometry(features, self._stored(other).features)
                if worth_judging(geometry):
                    finding = judge(side, self._stored(other).side, geometry)
                    homography = geometry.homography
                    if not (mirrored or _is_exact(geometry, finding)):  # no other shot is a mirror image
                        continue
                    if mirrored:
                        homography = homography @ flip(side.canvas)
                        finding = finding._replace(shared=project(flip(side.canvas), finding.shared))
                    if links := self._links(content, other, homography, finding):
                        linked.add(other)
                        self._settled.add(pair)
                        yield from links
        for other in self._twins(np.frombuffer(dense, np.int8)) - linked:
            yield from self._whole_frame_links(content, other)

    def _mirror_image(self, own: _Stored) -> tuple[Features, np.ndarray]:
        """Stored words can't be mirrored, but the thumbnail has enough features to find a mirrored copy."""
        size = own.pixels.shape[1], own.pixels.shape[0]
        merit = partial(self._model.relevance.of, factors=LIBRARY_FACTORS)
        small = extract(paint_canvas(own.pixels, size), merit, _MIRROR_FEATURES).mirrored()
        features, to_canvas = Features.compress(small, self._model.ternary), rescaling(size, own.side.canvas)
        features.frames[:, :2] = project(to_canvas, features.positions)
        features.frames[:, 2] *= to_canvas[0, 0]
        return features, self._model.vocabulary.quantise(small)

    def _sharing_words(self, asked: np.ndarray) -> list[int]:
        scores = self._index.word_scores(asked)
        best, enough = highest(scores, _CANDIDATES), _STRONG_WORDS * typical_score(scores)
        # Among few photos, or many versions of one, the typical photo is no stranger.
        strong = self._index.ids[best[scores[best] > min(enough, len(asked) ** 0.5 / 100)]].tolist()
        return [other for other in strong if self._record.value("SELECT id FROM contents WHERE id = ?", other)]

    def _twins(self, dense: np.ndarray) -> set[int]:
        """For pictures with too few keypoints to share words."""
        near = self._index.nearest(dense, 4)
        rows = self._record.rows(f"SELECT id, dense FROM descriptors WHERE id IN ({','.join('?' * len(near))})", *near)
        return {
            other for other, data in rows if sum(likeness(dense, np.frombuffer(data, np.int8)[None])) > _TWIN_LIKENESS
        }

    def _whole_frame_links(self, content: int, other: int) -> list[Link]:
        a, b = self._stored(content), self._stored(other)
        between = whole_frame_copy(a.pixels, b.pixels)
        if between is None:
            return []
        homography = np.linalg.inv(b.side.to_grey) @ between @ a.side.to_grey
        return self._links(content, other, homography, judge_whole_frames(a.side, b.side, homography))

    def _links(self, a: int, b: int, homography: np.ndarray, finding: Finding) -> list[Link]:
        if finding.verdict is not Verdict.SAME_PHOTO or finding.fidelity < _LEAST_FIDELITY or finding.is_print:
            return []
        side_a, side_b = self._stored(a).side, self._stored(b).side
        in_a, in_b = finding.shared, project(homography, finding.shared)
        a_in_b, b_in_a = _lies_within(side_a, in_a, side_b, in_b), _lies_within(side_b, in_b, side_a, in_a)
        if a_in_b and b_in_a and not (_fills(in_a, side_a) and _fills(in_b, side_b)):  # the padded one is the copy
            a_in_b, b_in_a = not _fills(in_a, side_a), _fills(in_a, side_a)
        pages = is_page(side_a.grey) and is_page(side_b.grey)
        if a_in_b:
            return [Link(b, a, b_in_a, finding.fidelity, homography, pages)]
        return [Link(a, b, False, finding.fidelity, np.linalg.inv(homography), pages)] if b_in_a else []


def _is_exact(geometry: Geometry, finding: Finding) -> bool:
    """A lens bends a second shot of a still scene a little, as no editor does."""
    if not area(finding.shared):
        return False
    there = project(geometry.homography, finding.shared)
    size, zoom = area(there) ** 0.5, (area(there) / area(finding.shared)) ** 0.5
    scatter = np.median(misfit(*geometry.inlier_positions, turning=True)) / max(zoom, 1)
    bend = misfit(finding.shared, there, turning=True).max() / size
    return bool(scatter < 0.45 or bend < 0.0028)


def _fills(polygon: np.ndarray, side: Side) -> bool:
    return area(polygon) > _WHOLE * area(frame(side.canvas))


def _lies_within(part: Side, in_part: np.ndarray, whole: Side, in_whole: np.ndarray) -> bool:
    """Flat padding around the part doesn't count. A whole with seams around it is a collage, not its original."""
    if not _fills(in_part, part) and not part.is_flat_outside(in_part, share=0.9):
        return False
    return _fills(in_whole, whole) or not has_seams(whole.grey, project(whole.to_grey, in_whole))

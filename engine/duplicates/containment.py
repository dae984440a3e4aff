"""Whether one picture is a version of another, and which of the two lies within the other."""

from typing import NamedTuple

import numpy as np

from inlier.engine.matching.outline import area, flip, frame, misfit, project
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.panels import has_seams, is_flat_outside, is_page
from inlier.engine.matching.verification import Verification
from inlier.engine.matching.view import Grey, View
from inlier.engine.matching.whole_frame import is_blank
from inlier.engine.results import Reason

_LEAST_FIDELITY = 0.88  # heavily compressed copies reach it
_WHOLE = 0.96  # of a frame's area; less is a crop


class Link(NamedTuple):
    """All that the picture `part` shows is in the picture `whole`."""

    whole: int
    part: int
    same_frame: bool  # the reverse holds too
    fidelity: float
    homography: np.ndarray  # from the part's canvas to the whole's
    pages: bool  # both are pages or screens, which need a closer look


def may_be_versions(pair: Pair) -> bool:
    """Go by the geometry first, which costs less than a verdict."""
    return _is_exact(pair) and _is_nested(pair) and not (is_blank(pair.a.pixels) or is_blank(pair.b.pixels))


def link_of(a: int, unmirrored: View, b: int, verification: Verification) -> Link | None:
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
    return _shows_only(pair.shared, pair.a.grey) or _shows_only(project(pair.homography, pair.shared), pair.b.grey)


def _shows_only(polygon: np.ndarray, side: Grey) -> bool:
    """Flat padding around the polygon doesn't count."""
    return _fills(polygon, side) or is_flat_outside(side.pixels, project(side.from_canvas, polygon))


def _fills(polygon: np.ndarray, side: Grey) -> bool:
    return area(polygon) > _WHOLE * area(frame(side.canvas))


def _lies_within(part: Grey, in_part: np.ndarray, whole: Grey, in_whole: np.ndarray) -> bool:
    """A whole with seams around it is a collage, not its original."""
    if not _shows_only(in_part, part):
        return False
    return _fills(in_whole, whole) or not has_seams(whole.pixels, project(whole.from_canvas, in_whole))

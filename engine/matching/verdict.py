"""From geometry and aligned pixels to a verdict."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.matching.geometry import Geometry
from inlier.engine.matching.outline import Size, area, frame, overlap, project
from inlier.engine.matching.panels import has_border, is_flat_outside, is_page, panel_around
from inlier.engine.matching.pixels import align, moved_tiles, tiles_near
from inlier.engine.results import Verdict

_SAME = 0.8  # the correlation at which a tile agrees
_SAME_EXPOSURE = 0.88  # the median correlation of copies


class Side(NamedTuple):
    grey: np.ndarray  # at any resolution
    canvas: Size

    @property
    def to_grey(self) -> np.ndarray:
        return rescaling(self.canvas, self.grey.shape[::-1])

    def panel(self, points: np.ndarray) -> np.ndarray:
        corners = panel_around(self.grey, project(self.to_grey, points))
        return frame(self.canvas) if corners is None else project(np.linalg.inv(self.to_grey), corners)

    def is_flat_outside(self, polygon: np.ndarray, share: float = 0.6) -> bool:
        return is_flat_outside(self.grey, project(self.to_grey, polygon), share)


class Finding(NamedTuple):
    verdict: Verdict = Verdict.SIMILAR
    shared: np.ndarray = np.empty((0, 2))  # the outline, on the first canvas
    fidelity: float = 0  # how closely the pixels of a `same photo` agree, up to 1
    coincidence: bool = False  # the keypoints match, but only on something that was added to both
    is_print: bool = False  # a `same photo` that was shot at a slant, not edited


def worth_judging(geometry: Geometry) -> bool:
    return geometry.cells >= 3 and geometry.weight >= 0.6


def judge(a: Side, b: Side, geometry: Geometry, lookalikes: bool = False) -> Finding:
    """`lookalikes` says that the pictures are much alike as wholes, so that fewer inliers will do."""
    pair = _Pair(a, b, geometry.homography, frame(a.canvas), frame(b.canvas))
    if pair.agreeing < 0.9 and geometry.cells >= 8 and pair.is_digital(geometry):
        in_a, in_b = geometry.inlier_positions
        in_panels = _Pair(a, b, geometry.homography, a.panel(in_a), b.panel(in_b))
        if in_panels.agreeing > max(pair.agreeing + 0.05, 0.7) and not pair.frames_coincide:
            pair = in_panels
    if not pair.tiles:
        return Finding()
    convincing = _is_convincing(geometry, lookalikes) and (lookalikes or pair.bears_out(geometry))
    if not (convincing or (pair.tiles >= 12 and pair.agreeing > 0.7 and pair.fidelity > 0.9)):
        return Finding()
    if pair.only_share_a_layout() or pair.only_share_a_graphic(geometry, lookalikes):
        return Finding(coincidence=True)
    if pair.is_one_exposure(geometry):
        return Finding(Verdict.SAME_PHOTO, pair.shared, pair.fidelity, is_print=not pair.is_flat_copy(geometry))
    return Finding(Verdict.SAME_SUBJECT, pair.shared)


def judge_whole_frames(a: Side, b: Side, homography: np.ndarray) -> Finding:
    """For pictures that agree when small: they are one photo unless their detail says otherwise."""
    pair = _Pair(a, b, homography, frame(a.canvas), frame(b.canvas))
    conflicts = (pair.alignment.in_both & (pair.alignment.correlation < _SAME)).sum()
    return Finding(Verdict.SAME_PHOTO, pair.shared, 0.9) if conflicts <= 1 else Finding()


def judge_positions(a: Size, b: Size, geometry: Geometry, threshold: float) -> Finding:
    """Judge without pixels, as for a descriptor file, on where the inliers lie and how closely they fit."""
    if geometry.weight <= threshold or geometry.cells < 5:
        return Finding()
    shared = overlap(geometry.homography, frame(a), frame(b))
    if not area(shared):
        return Finding()
    in_a, in_b = geometry.inlier_positions
    zoom = np.sqrt(area(project(geometry.homography, shared)) / area(shared))
    block = 1.5 * max(zoom, 1)  # how far off a coded position may be
    low, high = np.quantile(in_a, [0.1, 0.9], axis=0)
    core = ((in_a >= low) & (in_a <= high)).all(axis=1)  # without scales and angles, a few inliers are strays
    if core.any() and _is_a_graphic(in_a[core], in_b[core], a, b, confined=np.prod(high - low) < 0.1 * area(shared)):
        return Finding(coincidence=True)
    one_exposure = geometry.cells >= 12 and np.quantile(misfit(in_a, in_b, turning=True), 0.75) < 1.2 * block
    return Finding(Verdict.SAME_PHOTO if one_exposure else Verdict.SAME_SUBJECT, shared)


def _is_a_graphic(in_a: np.ndarray, in_b: np.ndarray, a: Size, b: Size, confined: bool, strip: bool = False) -> bool:
    """The watermark rule: inliers that are `confined` to a patch, which lies near an edge or is a crisp `strip`."""
    from_centre = np.abs([in_a.mean(axis=0) / a - 0.5, in_b.mean(axis=0) / b - 0.5])
    return bool(confined and (strip or from_centre.max() > 0.3))


def _is_convincing(geometry: Geometry, lookalikes: bool) -> bool:
    # Text and repeated texture match everywhere, so that more of their matches agree by chance.
    chance = 0.06 * geometry.matches.weights.sum()
    needed = 0 if lookalikes else 0.6 if geometry.level else 1.4
    return geometry.cells >= 5 and (geometry.weight * geometry.loose_weight) ** 0.5 > needed + chance


def misfit(sources: np.ndarray, targets: np.ndarray, turning: bool) -> np.ndarray:
    """How far each target is from the best zoom, shift and, if allowed, turn of the sources."""
    z, w = ((points - points.mean(axis=0)) @ (1, 1j) for points in (sources, targets))
    factor = np.vdot(z, w) / max(np.vdot(z, z).real, 1e-9)
    return np.abs(w - z * (factor if turning else factor.real))


class _Pair:
    """Two pictures, aligned over the area that their two frames share."""

    def __init__(self, a: Side, b: Side, homography: np.ndarray, frame_a: np.ndarray, frame_b: np.ndarray) -> None:
        self._a, self._b, self._homography = a, b, homography
        self.shared = overlap(homography, frame_a, frame_b)
        self._shared_in_b = project(homography, self.shared)
        self._share_a, self._share_b = area(self.shared) / area(frame_a), area(self._shared_in_b) / area(frame_b)
        self.tiles, self.agreeing = 0, 0.0
        if min(self._share_a, self._share_b) > 1e-3:
            between = b.to_grey @ homography @ np.linalg.inv(a.to_grey)
            self.alignment = align(a.grey, b.grey, between, project(a.to_grey, self.shared))
            self.tiles = int(self.alignment.detailed.sum())
            self.agreeing = self._share_of(self.alignment.correlation > _SAME)

    def _share_of(self, tiles: np.ndarray) -> float:
        return (tiles & self.alignment.detailed).sum() / max(self.tiles, 1)

    @property
    def frames_coincide(self) -> bool:
        return min(self._share_a, self._share_b) > 0.97

    @cached_property
    def fidelity(self) -> float:
        first, second = (detail[self.alignment.inside] for detail in self.alignment.details)
        return max(float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9)), 0)

    def is_digital(self, geometry: Geometry) -> bool:
        """Whether the inliers are merely zoomed and shifted, as no hand-held camera leaves them."""
        in_a, in_b = geometry.inlier_positions
        return bool(np.median(misfit(in_a, in_b, turning=False)) < 1.2)

    def bears_out(self, geometry: Geometry) -> bool:
        """A few inliers must lie on pixels that are somewhat alike."""
        under, _ = tiles_near(self.alignment, project(self._a.to_grey, geometry.inlier_positions[0]))
        return geometry.cells >= 12 or bool(np.median(self.alignment.correlation[under]) > 0.3)

    def only_share_a_layout(self) -> bool:
        """Pages and screens are flat, so where two are of one thing they agree nearly everywhere."""
        if not (is_page(self._a.grey) and is_page(self._b.grey)):
            return False
        conflicting = self._share_of(self.alignment.in_both & (self.alignment.correlation < 0.5))
        return conflicting > (0.12 if self.frames_coincide else 0.5)

    def only_share_a_graphic(self, geometry: Geometry, lookalikes: bool) -> bool:
        """A watermark, masthead, status bar or ruler: one patch agrees, and the rest of the overlap does not."""
        alignment, to_grey = self.alignment, self._a.to_grey
        in_a, in_b = geometry.inlier_positions
        under, near = tiles_near(alignment, project(to_grey, in_a))
        elsewhere = alignment.correlation[alignment.detailed & ~near]
        if self.agreeing > 0.45 or self._share_of(near) > 0.6 or not len(elsewhere) or np.median(elsewhere) > 0.3:
            return False
        if geometry.loose_weight > 1.3 * geometry.weight:  # the rest matches too, at other depths
            return False
        if self.frames_coincide or (geometry.cells >= 6 and self.is_digital(geometry)):
            return True
        crisp = np.median(alignment.correlation[under]) > _SAME
        along_axes = (in_b - np.median(in_b, axis=0)) @ np.linalg.eigh(np.cov(in_b.T)).eigenvectors
        minor, major = np.quantile(np.abs(along_axes), 0.8, axis=0)
        strip = minor < major / 4
        if not crisp:  # a skyline is a strip too
            return bool(strip and not lookalikes)
        return _is_a_graphic(in_a, in_b, self._a.canvas, self._b.canvas, self._share_of(near) < 0.45, strip)

    def is_one_exposure(self, geometry: Geometry) -> bool:
        alignment = self.alignment
        both = alignment.correlation[alignment.in_both]
        if not len(both) or np.median(both) < _SAME_EXPOSURE:
            return False
        smaller, larger = sorted([self._share_a, self._share_b])
        if not self.is_flat_copy(geometry):  # then only a whole print or screen, with room around it
            outer, corners = (self._a, self.shared) if self._share_a < self._share_b else (self._b, self._shared_in_b)
            whole = larger > 0.97 and smaller < 0.8 and self.agreeing > 0.6
            return whole and has_border(outer.grey, project(outer.to_grey, corners))
        panned = self._a.canvas == self._b.canvas and larger < 0.985 and smaller > 0.85 * larger
        if panned and not (self._a.is_flat_outside(self.shared) or self._b.is_flat_outside(self._shared_in_b)):
            return False
        return not self._something_moved(geometry)

    def is_flat_copy(self, geometry: Geometry) -> bool:
        """Whether the transform is one that an editor makes: a crop, turn and zoom, or a stretch along the axes."""
        size = area(self._shared_in_b) ** 0.5
        allowed = size * (0.008 + 0.25 / geometry.cells)  # few inliers fix the corners less well
        spans = np.ptp(self._shared_in_b, axis=0) / np.ptp(self.shared, axis=0)
        stretched = misfit(self.shared * spans, self._shared_in_b, turning=False)
        return bool(min(misfit(self.shared, self._shared_in_b, turning=True).max(), stretched.max()) < allowed)

    def _something_moved(self, geometry: Geometry) -> bool:
        """Captions and stickers cover things up; between two shots, things are found again somewhere else."""
        suspects = self.alignment.in_both & (self.alignment.correlation < 0.75)
        if suspects.sum() < 2:
            return False
        sure = geometry.ends[:, ~geometry.inliers & (geometry.matches.weights > 0.6)]
        drift = np.linalg.norm(project(self._homography, sure[:2].T) - sure[2:].T, axis=1)
        drifted = (drift > 3) & (drift < 0.25 * area(self._shared_in_b) ** 0.5)
        slack = 0 if geometry.cells >= 30 else 2  # few inliers leave the whole alignment a little off
        return drifted.sum() >= 4 or moved_tiles(self.alignment, suspects, slack) >= 2

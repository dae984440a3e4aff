"""From what was found on two canvases to a Comparison in the pixels of the originals."""

from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.cdvs.features import Features
from inlier.engine.matching.judge import Chances
from inlier.engine.matching.outline import Size, flip, project, relation
from inlier.engine.matching.verdict import Finding
from inlier.engine.matching.verification import Verification
from inlier.engine.matching.view import View
from inlier.engine.results import Comparison, Verdict

NOMINAL_SCALE = 3.0  # of keypoints that came without one
_NO_LINES = np.empty((0, 2, 3))


class Placed(NamedTuple):
    """Features, with the way from their canvas to the original picture."""

    features: Features
    to_original: np.ndarray
    size: Size  # of the original, or of its searched region

    @classmethod
    def on(cls, features: Features, size: Size) -> Placed:
        return cls(features, rescaling(features.size, size), size)

    def seen_in(self, view: View) -> Placed:
        """Give the features of another view of the same canvas."""
        unmirroring = flip(view.features.size) if view.mirrored else np.eye(3)
        return Placed(view.features, self.to_original @ unmirroring, self.size)

    def keypoints(self, chosen: np.ndarray | slice) -> np.ndarray:
        """Give rows of x, y and scale, in the original."""
        frames = self.features.frames[chosen]
        scales = frames[:, 2] if self.features.oriented else np.full(len(frames), NOMINAL_SCALE)
        return np.column_stack([project(self.to_original, frames[:, :2]), scales * self.to_original[1, 1]])


def comparison_of(a: Placed, b: Placed, verification: Verification) -> Comparison:
    geometry, homography, finding = verification.pair.geometry, verification.homography, verification.finding
    lines = np.stack([a.keypoints(geometry.matches.a), b.keypoints(geometry.matches.b)], axis=1)
    if finding.verdict is Verdict.SIMILAR:
        return unverified(finding, lines)
    homography = b.to_original @ homography @ np.linalg.inv(a.to_original)
    homography /= abs(homography[2, 2]) or 1
    shared = project(a.to_original, finding.shared)
    return Comparison(
        finding.verdict,
        finding.reason,
        finding.doubt,
        mirrored=bool(np.linalg.det(homography) < 0),
        negative=verification.pair.a.inverted,
        relation=None if finding.verdict is Verdict.SAME_SUBJECT else relation(homography, shared, a.size, b.size),
        homography=homography,
        inlier_lines=lines[geometry.inliers],
        rejected_lines=lines[~geometry.inliers],
        outline=np.array([shared, project(homography, shared)]),
        chances=_by_name(finding.chances),
        evidence=finding.evidence,
    )


def _by_name(chances: Chances) -> dict[str, float]:
    return {explanation.value: chance for explanation, chance in chances.items() if chance}


def unverified(finding: Finding, rejected_lines: np.ndarray = _NO_LINES) -> Comparison:
    return Comparison(
        Verdict.SIMILAR,
        finding.reason,
        finding.doubt,
        mirrored=False,
        negative=False,
        relation=None,
        homography=None,
        inlier_lines=_NO_LINES,
        rejected_lines=rejected_lines,
        outline=np.empty((2, 0, 2)),
        chances=_by_name(finding.chances),
        evidence=finding.evidence,
    )

"""The one path from two pictures to a verdict: for searches, descriptor files, `match` and duplicates alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from inlier.engine.matching.correspondences import Weigh
from inlier.engine.matching.judge import Evidence, Judges, Look
from inlier.engine.matching.outline import frame
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.verdict import LIKELY, ONE_EXPOSURE, Finding, chance_of, judge
from inlier.engine.matching.view import View
from inlier.engine.results import Reason, Verdict

_CLEARLY_BETTER = 1.3  # times the inlier weight that a flipped view needs, since a symmetric picture matches both ways
_FLIPPED_MARGIN = 2  # times the threshold, so that trying more views lets no more chance matches through


class WithoutPixels(NamedTuple):
    """How to verify when one side is a descriptor file."""

    weigh: Weigh
    threshold: float  # the inlier weight that a match must exceed

    def passes(self, pair: Pair) -> bool:
        threshold = self.threshold * (_FLIPPED_MARGIN if pair.a.flipped else 1)
        return pair.geometry.weight > threshold and pair.is_measurable and not pair.rests_on_pixels


@dataclass(frozen=True, eq=False)
class Verification:
    pair: Pair
    finding: Finding

    @property
    def verified(self) -> bool:
        return self.finding.verdict is not Verdict.SIMILAR

    @property
    def homography(self) -> np.ndarray:
        """From the first view's canvas to the other's."""
        return np.eye(3) if self.finding.verdict is Verdict.IDENTICAL else self.pair.homography


def merit(verification: Verification) -> tuple[float, ...]:
    """Give a key that orders the verifications of one query, the best last."""
    finding = verification.finding
    return -list(Verdict).index(finding.verdict), finding.fidelity, verification.pair.geometry.weight


def best_fit(pairs: Sequence[Pair]) -> Pair:
    return max(pairs, key=lambda pair: pair.geometry.weight / (_CLEARLY_BETTER if pair.a.flipped else 1))


def verify(views: Sequence[View], other: View, judges: Judges, context: Evidence | None = None) -> Verification:
    """Fit each view to the other picture, and judge the best fit. No file is read; see `look_closer`."""
    pairs = [replace(pair, context=context or {}) for pair in Pair.fitted(views, other)]
    best = Verification(pair := best_fit(pairs), judge(pair, judges, Look.THUMBNAIL))
    # Another shot of something symmetric may fit best when mirrored, though it is not.
    if pair is not pairs[0] and not pairs[0].a.flipped and chance_of(ONE_EXPOSURE, best.finding.chances) < LIKELY:
        plain = Verification(pairs[0], judge(pairs[0], judges, Look.THUMBNAIL))
        return plain if plain.verified or not (best.verified or best.finding.needs_files) else best
    return best


def look_closer(verification: Verification, judges: Judges) -> Verification:
    """Judge again on the files, if they are at hand."""
    if not verification.pair.has_files:
        return verification
    return Verification(pair := verification.pair.realigned(), judge(pair, judges, Look.FILE))


def settled(verification: Verification, judges: Judges) -> Verification:
    return look_closer(verification, judges) if verification.finding.needs_files else verification


def verify_positions(views: Sequence[View], other: View, judges: Judges, how: WithoutPixels) -> Verification:
    pairs = Pair.fitted(views, other, how.weigh)
    if not (passing := [pair for pair in pairs if how.passes(pair)]):
        return Verification(best_fit(pairs), Finding())
    return Verification(pair := best_fit(passing), judge(pair, judges, Look.POSITIONS))


def as_identical(view: View, other: View) -> Verification:
    """Describe a pair that is known to have the same bytes."""
    (pair,) = Pair.fitted([view], other)
    return Verification(pair, Finding(Verdict.IDENTICAL, Reason.BYTES, shared=frame(other.features.size)))

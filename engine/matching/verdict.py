"""From the judges' probabilities to what Inlier claims. When they leave doubt, it claims less."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.images.metadata import may_be_one_moment
from inlier.engine.matching.judge import Chances, Explanation, Judges, Look
from inlier.engine.matching.outline import area, frame, overlap, project
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.panels import panel_around
from inlier.engine.matching.view import View
from inlier.engine.results import Doubt, Reason, Verdict

LIKELY = 0.8  # the probability from which a verdict is claimed
SURE = 0.99  # and from which a closer look would not be worth its cost
_WORTH_SAYING = 0.1  # the probability from which a rival explanation is named as a doubt
_FLIPPED_SHOT = 0.05  # the odds of another shot that is also mirrored or negative, against one that is not
_SAME_SPOT = 0.75  # of both frames, which two shots from one spot share
_SUPPORTED = 0.25  # of an overlap; inliers that span less are outlined by themselves

ONE_EXPOSURE = Explanation.COPY, Explanation.PRINT
MATCH = *ONE_EXPOSURE, Explanation.OTHER_SHOT
_REASONS = {
    Explanation.COPY: Reason.COPY,
    Explanation.PRINT: Reason.PRINT,
    Explanation.LOGO: Reason.LOGO,
    Explanation.FORM: Reason.FORM,
    Explanation.CHANCE: Reason.LOOKALIKE,
}
_DOUBTS = {Explanation.LOGO: Doubt.LOGO, Explanation.FORM: Doubt.FORM, Explanation.CHANCE: Doubt.CHANCE}


class Finding(NamedTuple):
    verdict: Verdict = Verdict.SIMILAR
    reason: Reason = Reason.LOOKALIKE
    doubt: Doubt | None = None
    shared: np.ndarray = np.empty((0, 2))  # the outline, on the first canvas
    fidelity: float = 0  # how closely the pixels of a `same photo` agree, up to 1
    chances: Chances = {}  # noqa: RUF012 (never changed)
    evidence: Mapping[str, float] = {}
    needs_files: bool = False  # the thumbnail could not settle it, so the verdict is the weaker one

    @property
    def chance_of_a_match(self) -> float:
        return _chance_of(MATCH, self.chances)

    @property
    def chance_of_one_exposure(self) -> float:
        return _chance_of(ONE_EXPOSURE, self.chances)


def judge_cheaply(pair: Pair, judges: Judges) -> Finding:
    """Judge on the keypoints and, unless they leave no doubt, on the thumbnail."""
    if not pair.is_measurable:
        return Finding()
    if pair.has_keypoint_fit:
        chances = _chances(pair, judges, Look.KEYPOINTS)
        if max(chances[Explanation.OTHER_SHOT], chances[Explanation.CHANCE]) > SURE:
            return _finding(pair, chances, Look.KEYPOINTS)
    return judge(pair, judges, Look.THUMBNAIL)


def judge(pair: Pair, judges: Judges, look: Look) -> Finding:
    return _finding(pair, _chances(pair, judges, look), look)


def _chances(pair: Pair, judges: Judges, look: Look) -> Chances:
    chances = judges[look].chances(pair.evidence(look))
    if pair.a.mirrored or pair.a.inverted:
        chances[Explanation.OTHER_SHOT] *= _FLIPPED_SHOT
    total = sum(chances.values())
    return {explanation: chance / total for explanation, chance in chances.items()}


def _chance_of(explanations: tuple[Explanation, ...], chances: Chances) -> float:
    return sum(chances.get(explanation, 0) for explanation in explanations)


def _finding(pair: Pair, chances: Chances, look: Look) -> Finding:
    one_exposure, match = _chance_of(ONE_EXPOSURE, chances), _chance_of(MATCH, chances)
    # Finer pixels tell exposures apart, and contents. They add little against chance or a logo.
    exposure_is_open = look is Look.THUMBNAIL and 1 - SURE < one_exposure < SURE
    content_is_open = look is Look.THUMBNAIL and min(chances[Explanation.FORM], match) > 1 - SURE
    found = Finding(chances=chances, evidence=pair.evidence(look), needs_files=exposure_is_open or content_is_open)
    rival = max(_DOUBTS, key=chances.__getitem__)
    if match < LIKELY or (content_is_open and rival is Explanation.FORM):
        doubt = Doubt.SAME_PHOTO if one_exposure > match / 2 else Doubt.SAME_SUBJECT
        reason = _REASONS[rival] if chances[rival] > 0.5 else Reason.LOOKALIKE
        reason = Reason.UNSETTLED if match >= LIKELY else reason
        return found._replace(reason=reason, doubt=doubt if match > _WORTH_SAYING else None)
    found = found._replace(doubt=_DOUBTS[rival] if chances[rival] > _WORTH_SAYING else None)
    if one_exposure < LIKELY or exposure_is_open:
        doubt = found.doubt or (Doubt.SAME_PHOTO if one_exposure > _WORTH_SAYING else None)
        reason = Reason.UNSETTLED if one_exposure >= LIKELY else _kind_of_shot(found.evidence)
        return found._replace(verdict=Verdict.SAME_SUBJECT, reason=reason, doubt=doubt, shared=_outline_of_subject(pair))
    best = max(ONE_EXPOSURE, key=chances.__getitem__)
    if look is Look.POSITIONS:
        return found._replace(verdict=Verdict.SAME_PHOTO, reason=Reason.KEYPOINTS, shared=pair.shared)
    if best is Explanation.COPY and not may_be_one_moment(pair.a.load_time(), pair.b.load_time()):
        return found._replace(verdict=Verdict.SAME_SUBJECT, reason=Reason.OTHER_TIME, shared=pair.shared)
    shared, fidelity = _outline_of_photo(pair, look)
    return found._replace(verdict=Verdict.SAME_PHOTO, reason=_REASONS[best], shared=shared, fidelity=fidelity)


def _kind_of_shot(evidence: Mapping[str, float]) -> Reason:
    return Reason.SAME_SPOT if evidence["smaller share of a frame"] > _SAME_SPOT else Reason.OTHER_VIEW


def _outline_of_subject(pair: Pair) -> np.ndarray:
    """A transform that holds on one thing says nothing of the room around it."""
    if not pair.has_keypoint_fit:
        return pair.shared
    hull = cv2.convexHull(pair.geometry.inlier_positions[0].copy())[:, 0].astype(float)
    return hull if 0 < area(hull) < _SUPPORTED * area(pair.shared) else pair.shared


def _outline_of_photo(pair: Pair, look: Look) -> tuple[np.ndarray, float]:
    """Give the overlap and its fidelity, or those of a photo's panel in a screenshot if that agrees better."""
    alignment, outlines = pair.alignment(look), [pair.shared]
    if pair.has_keypoint_fit and pair.evidence(look)["smaller share of a frame"] < _SAME_SPOT:
        in_a, in_b = pair.geometry.inlier_positions
        outlines.append(overlap(pair.homography, _panel(pair.a, in_a), _panel(pair.b, in_b)))
    scored = [(outline, alignment.fidelity(outline)) for outline in outlines if area(outline)]
    return max(scored, key=lambda each: each[1] * area(each[0]) ** 0.05)


def _panel(view: View, points: np.ndarray) -> np.ndarray:
    corners = panel_around(view.grey.pixels, project(view.grey.from_canvas, points))
    return frame(view.features.size) if corners is None else project(np.linalg.inv(view.grey.from_canvas), corners)

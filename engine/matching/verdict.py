"""From a judge's probabilities to what Inlier claims. Where they leave doubt, it claims less."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from inlier.engine.images.metadata import may_be_one_moment
from inlier.engine.matching.extent import frames_coincide, outline_of_photo, outline_of_subject
from inlier.engine.matching.judge import APPEARANCE, Chances, Evidence, Explanation, Judges, Look
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.pixel_evidence import has_large_conflict, rules_out_one_exposure, shows_enough
from inlier.engine.results import Doubt, Reason, Verdict

LIKELY = 0.65  # the probability from which a match is claimed; the judges learnt on harder pairs than most
SURE = 0.98  # and from which a thumbnail settles what the file could show better
# The same photo is the greater claim. Bare positions never make it sure.
SAME_PHOTO_FROM = {Look.POSITIONS: 0.8, Look.THUMBNAIL: SURE, Look.FILE: 0.9}
_SAME_PHOTO_DESPITE_A_PART = 0.99  # a part that differs may be a caption, or someone who has walked into the scene
_WORTH_A_FILE = 0.05  # the probability of a greater claim, from which the files are read
_WORTH_SAYING = 0.1  # the probability of the same photo, from which it is named as a doubt
_IN_DOUBT = 0.95  # a match that is less likely names its rival as a doubt, needs a look, and is never the same photo
# A descriptor file has no pixels with which anyone could settle a doubt.
MATCH_FROM = {Look.POSITIONS: _IN_DOUBT, Look.THUMBNAIL: LIKELY, Look.FILE: LIKELY}
_FLIPPED_SHOT = 0.05  # the odds of another shot that is also mirrored or negative, against one that is not
_NEXT_PAGE = 10  # the odds of another page of one form against a second scan, beside those that the judges learnt on
_CHANCE_BY_APPEARANCE = (0.2, 0.6), (3, 1)  # cosines, and the factor on the odds of chance at each

ONE_EXPOSURE = Explanation.COPY, Explanation.PRINT
MATCH = *ONE_EXPOSURE, Explanation.OTHER_SHOT
_RIVALS = {Explanation.LOGO: Doubt.LOGO, Explanation.FORM: Doubt.FORM, Explanation.CHANCE: Doubt.CHANCE}
_REFUSALS = {Explanation.LOGO: Reason.LOGO, Explanation.FORM: Reason.FORM}


class Finding(NamedTuple):
    verdict: Verdict = Verdict.SIMILAR
    reason: Reason = Reason.LOOKALIKE
    doubt: Doubt | None = None
    shared: np.ndarray = np.empty((0, 2))  # the outline, on the first canvas
    fidelity: float = 0  # how closely the pixels of a `same photo` agree, up to 1
    chances: Chances = dict.fromkeys(Explanation, 0.0)
    evidence: Mapping[str, float] = {}
    needs_files: bool = False  # they may allow a greater claim than the thumbnail does


def chance_of(explanations: tuple[Explanation, ...], chances: Chances) -> float:
    return sum(chances[explanation] for explanation in explanations)


def judge(pair: Pair, judges: Judges, look: Look) -> Finding:
    if not pair.is_measurable or (pair.rests_on_pixels and rules_out_one_exposure(pair.alignment(look))):
        return Finding()
    evidence = pair.evidence(look)
    chances = _allowing_for_flips(pair, _allowing_for_appearance(evidence, judges[look].chances(evidence)))
    if look is Look.FILE and pair.shows_print:
        chances = _allowing_for_the_next_page(chances)
    if pair.rests_on_pixels:
        if not shows_enough(pair.alignment(look)):
            worth_a_file = look is Look.THUMBNAIL and chance_of(MATCH, chances) > _WORTH_A_FILE
            return Finding(evidence=evidence, needs_files=worth_a_file)
        chances = _without_other_shots(chances)
    verdict = _verdict(chances, look, has_large_conflict(evidence))
    reason = _reason(pair, chances, look, verdict)
    if reason is Reason.OTHER_TIME:
        return Finding(Verdict.SAME_SUBJECT, reason, shared=pair.shared, chances=chances, evidence=evidence)
    needs_files = look is Look.THUMBNAIL and _files_could_say_more(chances, verdict)
    finding = Finding(
        verdict, reason, _doubt(chances, verdict), chances=chances, evidence=evidence, needs_files=needs_files
    )
    if verdict is Verdict.SAME_PHOTO:
        shared, fidelity = (pair.shared, 0.0) if look is Look.POSITIONS else outline_of_photo(pair, look)
        return finding._replace(shared=shared, fidelity=fidelity)
    return finding._replace(shared=outline_of_subject(pair)) if verdict is Verdict.SAME_SUBJECT else finding


def _allowing_for_flips(pair: Pair, chances: Chances) -> Chances:
    return _weighted(chances, Explanation.OTHER_SHOT, _FLIPPED_SHOT) if pair.a.flipped else chances


def _allowing_for_the_next_page(chances: Chances) -> Chances:
    """A second scan of a page differs from it about as much as the next receipt does, and is much the rarer."""
    is_other_shot = chances[Explanation.OTHER_SHOT] > chance_of(ONE_EXPOSURE, chances)
    return _weighted(chances, Explanation.FORM, _NEXT_PAGE) if is_other_shot else chances


def _allowing_for_appearance(evidence: Evidence, chances: Chances) -> Chances:
    """Pictures that look unalike more likely match by chance. Likeness proves nothing: all kitchens look alike."""
    if APPEARANCE not in evidence:
        return chances
    return _weighted(chances, Explanation.CHANCE, float(np.interp(evidence[APPEARANCE], *_CHANCE_BY_APPEARANCE)))


def _weighted(chances: Chances, explanation: Explanation, factor: float) -> Chances:
    odds = chances | {explanation: factor * chances[explanation]}
    return {name: each / sum(odds.values()) for name, each in odds.items()}


def _without_other_shots(chances: Chances) -> Chances:
    """Pixels can prove one exposure, but not another view."""
    unproven = chances[Explanation.CHANCE] + chances[Explanation.OTHER_SHOT]
    return chances | {Explanation.OTHER_SHOT: 0.0, Explanation.CHANCE: unproven}


def _verdict(chances: Chances, look: Look, partly_differs: bool = False) -> Verdict:
    if chance_of(MATCH, chances) < MATCH_FROM[look] or (look is Look.THUMBNAIL and _content_may_differ(chances)):
        return Verdict.SIMILAR
    enough = _SAME_PHOTO_DESPITE_A_PART if partly_differs else SAME_PHOTO_FROM[look]
    is_one_exposure = chance_of(ONE_EXPOSURE, chances) >= enough
    return Verdict.SAME_PHOTO if is_one_exposure and chance_of(MATCH, chances) >= _IN_DOUBT else Verdict.SAME_SUBJECT


def _content_may_differ(chances: Chances) -> bool:
    return chances[Explanation.FORM] > 1 - SURE and _rival(chances) is Explanation.FORM


def _rival(chances: Chances) -> Explanation:
    """Name the likeliest explanation that is no match."""
    return max(_RIVALS, key=chances.__getitem__)


def _files_could_say_more(chances: Chances, verdict: Verdict) -> bool:
    """Finer pixels tell exposures apart, and contents. They add little against chance or a logo."""
    if verdict is not Verdict.SAME_PHOTO and chance_of(ONE_EXPOSURE, chances) > _WORTH_A_FILE:
        return True
    return _content_may_differ(chances) and chance_of(MATCH, chances) > _WORTH_A_FILE


def _reason(pair: Pair, chances: Chances, look: Look, verdict: Verdict) -> Reason:
    if look is Look.THUMBNAIL and verdict is not _verdict(chances, Look.FILE):
        return Reason.UNSETTLED
    if verdict is Verdict.SIMILAR:
        rival = _rival(chances)
        return _REFUSALS.get(rival, Reason.LOOKALIKE) if chances[rival] > 0.5 else _for_want_of_proof(chances, look)
    if verdict is Verdict.SAME_SUBJECT:
        return Reason.SAME_SPOT if frames_coincide(pair) else Reason.OTHER_VIEW
    if look is Look.POSITIONS:
        return Reason.KEYPOINTS
    if chances[Explanation.PRINT] > chances[Explanation.COPY]:
        return Reason.PRINT
    return Reason.COPY if may_be_one_moment(pair.a.load_time(), pair.b.load_time()) else Reason.OTHER_TIME


def _for_want_of_proof(chances: Chances, look: Look) -> Reason:
    return Reason.UNSETTLED if look is Look.THUMBNAIL and _content_may_differ(chances) else Reason.LOOKALIKE


def _doubt(chances: Chances, verdict: Verdict) -> Doubt | None:
    """Name what speaks against a match first, and else what would speak for a greater claim."""
    if verdict is not Verdict.SIMILAR and chance_of(MATCH, chances) < _IN_DOUBT:
        return _RIVALS[_rival(chances)]
    if verdict is not Verdict.SAME_PHOTO and chance_of(ONE_EXPOSURE, chances) > _WORTH_SAYING:
        return Doubt.SAME_PHOTO
    return Doubt.SAME_SUBJECT if verdict is Verdict.SIMILAR and chance_of(MATCH, chances) > 0.5 else None

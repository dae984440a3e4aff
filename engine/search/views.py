"""A query as it is, mirrored and as its negative; and which of those views is worth fitting to a candidate."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.ternary import Ternary
from inlier.engine.matching.view import View
from inlier.engine.search.fusion import Evidence

FEW_FEATURES = 12  # with fewer, only copies of the whole can be found
_FLIPS = (True, False), (False, True), (True, True)  # whether a view is mirrored, and inverted
_CLEARLY_NEGATIVE, _CLEARLY_MIRRORED = 2, 3  # times the word score of the other views
_ONLY_MIRRORED = 10  # likewise, among so many matches that a mirrored one does not stand out
_TYPICAL = 1  # the word score of the better unrelated pictures
_BEYOND_CHANCE = 1.7  # and one that the best of them seldom reaches


def with_flips(plain: View, extraction: Callable[[], Extraction], ternary: Ternary) -> tuple[View, ...]:
    """Give the plain view, then its mirror image, its negative, and both in one."""

    def features(mirrored: bool, inverted: bool) -> Features:
        return Features.compress(extraction().flipped(mirrored, inverted), ternary)

    return plain, *(
        replace(plain, load_features=partial(features, mirrored, inverted), mirrored=mirrored, inverted=inverted)
        for mirrored, inverted in _FLIPS
    )


def likely_views(views: Sequence[View], evidence: Evidence, place: int) -> Sequence[View]:
    """Choose among a query's views by a candidate's word scores, or take several if those leave it open."""
    if len(views) == 1:
        return views
    plain, mirrored, negative = (evidence[f"{name} words"][place] for name in ("plain", "mirrored", "negative"))
    if negative > _CLEARLY_NEGATIVE * max(plain, mirrored, _TYPICAL):
        return views[0], *views[2:]
    if mirrored > (_CLEARLY_MIRRORED if mirrored > _BEYOND_CHANCE else _ONLY_MIRRORED) * plain:
        return views[1:2]
    return views[:2] if mirrored > max(plain, _BEYOND_CHANCE) else views[:1]

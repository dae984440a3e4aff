"""What the aligned pixels say about a pair: where they agree, what is where they don't, and what has moved.

Nothing here decides. The levels below only sort tiles into kinds, so that they can be counted.
"""

import math

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.matching.judge import Evidence
from inlier.engine.matching.keypoint_evidence import bend_between, count, handedness, log, quantile
from inlier.engine.matching.outline import area, project
from inlier.engine.matching.panels import breaks
from inlier.engine.matching.pixels import AGREES, CORNER, STEP, Alignment, tile_means
from inlier.engine.matching.view import View

_DETAIL = 1.5**2  # the power of band-passed grey levels below which a tile shows only noise
_CRISP = 4**2  # and above which it shows print or sharp edges
_CONFLICTS = 0.6  # a correlation that the tiles of a copy keep above
_LEAST_AGREEING = 0.15  # of the tiles with detail; a copy keeps more, even under a caption or ill aligned
_FEWEST_CORNERS = 8  # tiles, to fit a transform to
_LARGE_CONFLICT = 0.04  # of the shared area; about what a person in the middle distance covers


def shows_enough(alignment: Alignment) -> bool:
    """A few tiles can agree by chance, and leave most of the evidence unmeasured."""
    return count(_detailed(alignment)) >= _FEWEST_CORNERS


def has_large_conflict(evidence: Evidence) -> bool:
    return math.exp(evidence.get("largest conflict", -math.inf)) >= _LARGE_CONFLICT


def rules_out_one_exposure(alignment: Alignment) -> bool:
    agrees = alignment.tiles.best[_detailed(alignment)] > AGREES
    return len(agrees) >= _FEWEST_CORNERS and count(agrees) < _LEAST_AGREEING * len(agrees)


def _detailed(alignment: Alignment) -> np.ndarray:
    return alignment.within & (alignment.tiles.power.max(axis=0) > _DETAIL)


def of_pixels(alignment: Alignment, inliers: np.ndarray) -> Evidence:
    """`inliers` are positions on the first picture's canvas."""
    tiles, within = alignment.tiles, alignment.within
    weaker, stronger = tiles.power.min(axis=0), tiles.power.max(axis=0)
    detailed, in_both = _detailed(alignment), within & (weaker > _DETAIL)
    total = count(detailed)
    evidence = {"tiles": log(count(within), 1), "tiles with detail": log(total, 1)}
    if not total:
        return evidence
    agreeing = detailed & (tiles.best > AGREES)
    conflicting = detailed & (tiles.best < _CONFLICTS) & (stronger > 2 * _DETAIL)
    evidence |= {
        "share with detail in both": count(in_both) / total,
        "share that agrees": count(agreeing) / total,
        "share that conflicts": log(count(conflicting) / total, 0.003),
        "share that conflicts with detail in both": log(count(conflicting & in_both) / total, 0.003),
        "contrast": log(quantile(weaker[detailed], 0.75), 1),
        **dict(zip(("lesser inkiness", "greater inkiness"), sorted(map(_inkiness, alignment.details)), strict=True)),
        **_mismatches("mismatch", tiles.best[detailed], (0, 0.1, 0.5)),
        **_mismatches("mismatch with detail in both", tiles.best[in_both], (0.02, 0.1, 0.25, 0.5, 0.75, 0.95)),
        **_mismatches("mismatch where crisp", tiles.best[within & (weaker > _CRISP)], (0, 0.02, 0.1, 0.5)),
        **_of_the_worst_difference(tiles.best[detailed], stronger[detailed]),
        **_of_inlier_tiles(alignment, detailed, inliers),
        **_of_movement(alignment, in_both & (tiles.best > _CONFLICTS) & (tiles.sharpness > CORNER)),
    }
    if agreeing.any():
        evidence |= _of_agreement(alignment, agreeing, detailed, conflicting)
    if conflicting.any():
        evidence |= _of_conflict(alignment, conflicting, agreeing)
    return evidence


def _inkiness(detail: np.ndarray) -> float:
    """Measure the skew of the detail, which is great for thin strokes on a ground, however it is lit."""
    squares = detail * detail
    return abs(float(np.vdot(squares, detail))) / detail.size / (float(squares.mean()) + 1) ** 1.5


def _mismatch(correlation: float) -> float:
    return log(1 - correlation, 0.004)


def _mismatches(name: str, correlations: np.ndarray, shares: tuple[float, ...]) -> Evidence:
    """Give the mismatch that each share of the tiles exceeds."""
    ranked = np.sort(correlations)
    if not len(ranked):
        return {}
    return {f"{name}, worst {share:.0%}": _mismatch(ranked[round(share * (len(ranked) - 1))]) for share in shares}


def _of_the_worst_difference(correlations: np.ndarray, powers: np.ndarray) -> Evidence:
    """Compression leaves a little in every tile. A changed digit leaves much in one."""
    ranked = np.sort((1 - correlations) * powers)
    worst, usual = log(ranked[-1], 0.1), log(ranked[int(0.9 * (len(ranked) - 1))], 0.1)
    return {"worst difference": worst, "worst difference over the usual": worst - usual}


def _of_inlier_tiles(alignment: Alignment, detailed: np.ndarray, inliers: np.ndarray) -> Evidence:
    """Under a logo's inliers the pixels agree, and elsewhere they don't. Two views are somewhat alike throughout."""
    if not len(inliers):
        return {}
    columns, rows = np.rint(project(alignment.to_tiles, inliers)).astype(int).T
    under, tiles = np.zeros(detailed.shape, np.uint8), alignment.tiles
    under[rows.clip(0, len(under) - 1), columns.clip(0, len(under.T) - 1)] = 1
    away = detailed & (cv2.dilate(under, np.ones((5, 5), np.uint8)) == 0)
    evidence = {
        "share away from inliers": count(away) / count(detailed),
        **_mismatches("mismatch under inliers", tiles.best[under > 0], (0.25, 0.75)),
        **_mismatches("mismatch in place under inliers", tiles.in_place[under > 0], (0.5,)),
    }
    if away.any():
        evidence["correlation away from inliers"] = float(tiles.best[away].mean())
        evidence["correlation in place away from inliers"] = float(tiles.in_place[away].mean())
    return evidence


def _of_agreement(
    alignment: Alignment, agreeing: np.ndarray, detailed: np.ndarray, conflicting: np.ndarray
) -> Evidence:
    """Describe the box around the tiles that agree: a photo in a screenshot fills it, and a frame is hollow."""
    rows, columns = np.nonzero(agreeing)
    top, bottom, left, right = (int(quantile(along, share)) for along in (rows, columns) for share in (0.02, 0.98))
    box = slice(top, bottom + 1), slice(left, right + 1)
    inside = max(count(detailed[box]), 1)
    gains = np.subtract(*np.log(alignment.tiles.power[:, agreeing] + 1))
    return {
        "agreeing box's share": min(agreeing[box].size / count(alignment.within), 1),
        "share that agrees in the box": count(agreeing[box]) / inside,
        "share that conflicts in the box": log(count(conflicting[box]) / inside, 0.003),
        "change of contrast": log(abs(gains.mean()), 0.03),
        "unevenness of that change": log(gains.std(), 0.02),
    }


def _of_conflict(alignment: Alignment, conflicting: np.ndarray, agreeing: np.ndarray) -> Evidence:
    """Describe what differs. A caption is flat paint on one side; other content is a solid block on both."""
    _, _, regions, _ = cv2.connectedComponentsWithStats(conflicting.view(np.uint8))
    *_, width, height, size = regions[1 + regions[1:, cv2.CC_STAT_AREA].argmax()].tolist()
    rows, columns = np.nonzero(conflicting)
    off_centre = np.maximum(
        *(np.abs((at + 0.5) / side - 0.5) for at, side in zip((rows, columns), agreeing.shape, strict=True))
    )
    power_a, power_b = np.log(alignment.tiles.power[:, conflicting] + 1)
    evenness = [_even_share(grey) for grey in alignment.greys]
    busier, calmer = evenness if power_a.sum() > power_b.sum() else evenness[::-1]
    light_a, light_b = (tile_means(grey.astype(np.float32)) for grey in alignment.greys)
    evidence = {
        "largest conflict": log(size / count(alignment.within), 0.003),
        "its squareness": size / (width * height),
        "its narrower side": min(width / agreeing.shape[1], height / agreeing.shape[0]),
        "conflict's distance from the centre": float(off_centre.mean()),
        "conflict's one-sidedness": float(abs((power_a - power_b).mean())),
        "conflict's lesser detail": float(np.minimum(power_a, power_b).mean()),
        "conflict's greater detail": float(np.maximum(power_a, power_b).mean()),
        "flat paint in the busier conflict": float(busier[conflicting].mean()),
        "flat paint in the calmer conflict": float(calmer[conflicting].mean()),
    }
    if agreeing.any():
        changes = light_a - light_b
        evidence["change of light in the conflict"] = log(
            np.abs(changes[conflicting] - changes[agreeing].mean()).mean(), 2
        )
        evidence["flat paint in the agreement"] = float(np.minimum(*evenness)[agreeing].mean())
    return evidence


def _even_share(grey: np.ndarray) -> np.ndarray:
    """Give each tile's share of pixels that equal their neighbours, as drawn things do and photographed ones don't."""
    return tile_means((cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) < 2).astype(np.float32))


def _of_movement(alignment: Alignment, corners: np.ndarray) -> Evidence:
    """Measure, in pixels of the grid, what no editor's transform explains, and what no homography does: parallax."""
    rows, columns = np.nonzero(corners)
    if len(rows) < _FEWEST_CORNERS:
        return {"corners": log(len(rows), 1)}
    here, shifts = np.column_stack([columns, rows]).astype(float), alignment.tiles.shift[:, corners].T
    x, y = (here / corners.shape[::-1] - 0.5).T
    smooth = np.column_stack([np.ones(len(x)), x, y, x * x, x * y, y * y])
    parallax = _residuals(smooth, shifts)
    steady = parallax <= quantile(parallax, 0.75)
    parallax = _residuals(smooth, shifts, steady)
    sources, targets = project(np.linalg.inv(alignment.to_tiles), here[steady]), (STEP * here + shifts)[steady]
    bend = bend_between(sources * handedness(alignment.from_canvas, sources), targets, 0.8)
    return {
        "corners": log(len(rows), 1),
        "bend of the pixels": log(bend, 0.02),
        "parallax": log(quantile(parallax, 0.5), 0.02),
        "parallax, worst 10%": log(quantile(parallax, 0.9), 0.02),
        "share that moved and still agrees": log(
            np.mean((parallax > 1) & (alignment.tiles.best[corners] > AGREES)), 0.003
        ),
    }


def _residuals(terms: np.ndarray, shifts: np.ndarray, fitted: np.ndarray | slice = slice(None)) -> np.ndarray:
    some = terms[fitted]
    weights = np.linalg.solve(some.T @ some + 1e-6 * np.eye(terms.shape[1]), some.T @ shifts[fitted])
    return np.hypot(*(shifts - terms @ weights).T)


def of_surroundings(a: View, b: View, homography: np.ndarray, shared: np.ndarray) -> Evidence:
    """Describe what needs no detail: broad light and colour, flat grounds, and a border like a print's."""
    there = project(homography, shared)
    outer, rim = (
        (a.grey, shared)
        if area(shared) / np.prod(a.grey.canvas) < area(there) / np.prod(b.grey.canvas)
        else (b.grey, there)
    )
    return {
        "lesser flat ground": min(a.ground, b.ground),
        "greater flat ground": max(a.ground, b.ground),
        "border": log(quantile(breaks(outer.pixels, project(outer.from_canvas, rim)), 0.3), 0.3),
        **_of_colours(a, b, homography),
    }


def _of_colours(a: View, b: View, homography: np.ndarray) -> Evidence:
    size = a.colours.shape[1::-1]
    between = rescaling(b.features.size, size) @ homography @ rescaling(size, a.features.size)
    opaque = cv2.cvtColor(b.colours, cv2.COLOR_RGB2RGBA)  # its fourth channel marks what the warp reaches
    warped = cv2.warpPerspective(opaque, between, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP).reshape(-1, 4)
    values = np.hstack([a.colours.reshape(-1, 3), warped[:, :3]])[warped[:, 3] == 255].astype(np.float32) - 128
    if len(values) < _FEWEST_CORNERS:
        return {}
    means = values.mean(axis=0)
    covariances = (values - means).T @ (values - means) / len(values) + np.eye(6)
    variances, across = np.diag(covariances), np.diag(covariances, 3)
    vividness = variances[1:3].sum(), variances[4:].sum()
    return {
        "mismatch of broad light": log(1 - across[0] / np.sqrt(variances[0] * variances[3]), 0.01),
        "mismatch of broad colour": log(1 - across[1:].sum() / np.sqrt(np.prod(vividness)), 0.02),
        "change of light": log(abs(means[0] - means[3]), 1),
        "change of colour": log(np.abs(means[1:3] - means[4:]).sum(), 1),
        "lesser vividness": log(min(vividness), 0),
    }

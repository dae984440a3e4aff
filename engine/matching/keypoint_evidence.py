"""What the keypoints say about a pair: how many agree, where they lie, and how the transform bends.

Nothing here decides. Amounts that vary by factors are given as logarithms, which a judge weighs more easily.
"""

import math

import numpy as np

from inlier.engine.cdvs.features import Features
from inlier.engine.matching.geometry import Geometry
from inlier.engine.matching.guided import NO_PARTNER, guided_distances
from inlier.engine.matching.judge import Evidence
from inlier.engine.matching.outline import Size, area, jacobian, misfit, project
from inlier.engine.matching.transform import CELL, proposals, spread_weight

_CORE = 0.75  # of the inliers; the others may be strays
_REACH = 16.0  # pixels; a solid thing strays this far from the homography of one of its faces
_ALIKE, _CLOSE = 0.6, 0.45  # distances per element of two codes; unrelated ones are about 0.85 apart


def log(amount: float, least: float) -> float:
    """Take a logarithm that levels off where the amount is as small as `least`."""
    return math.log(max(amount, 0) + least)


def count(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


def quantile(values: np.ndarray, share: float) -> float:
    """Give the nearest rank's value, which is much quicker than numpy's interpolation."""
    rank = round(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def handedness(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Give the factors for x and y that undo a homography's mirroring around some points, if it has any."""
    return np.array([np.copysign(1, np.linalg.det(jacobian(homography, points.mean(axis=0)))), 1])


def bend_between(sources: np.ndarray, targets: np.ndarray, share: float) -> float:
    """Say how far a share of the targets is from an editor's transform: a turn and zoom, or a stretch of the axes."""
    stretched = sources * targets.std(axis=0) / (sources.std(axis=0) + 1e-9)
    return min(
        quantile(misfit(sources, targets, turning=True), share),
        quantile(misfit(stretched, targets, turning=False), share),
    )


def of_framing(a: Size, b: Size, homography: np.ndarray, shared: np.ndarray) -> Evidence:
    """Describe how one frame lies in the other. `shared` is their overlap, in `a`."""
    there = project(homography, shared)
    in_a, in_b = area(shared), area(there)
    smaller, larger = sorted((in_a / (a[0] * a[1]), in_b / (b[0] * b[1])))
    unmirroring = handedness(homography, shared)
    (ux, uy), (vx, vy) = (jacobian(homography, shared.mean(axis=0)) * unmirroring).tolist()
    turn, likeness = math.atan2(vx - uy, ux + vy), math.hypot(ux + vy, vx - uy)
    bend = bend_between(shared * unmirroring, there, 1)
    return {
        "smaller share of a frame": smaller,
        "larger share of a frame": larger,
        "left out of the one frame": log(1 - smaller, 0.004),
        "left out of the other frame": log(1 - larger, 0.004),
        "same shape of frame": float(a == b),
        "turn": log(abs(turn), 0.002),
        "zoom": log(abs(math.log(in_b / in_a)) / 2, 0.004),
        "squash": log(math.hypot(ux - vy, vx + uy) / likeness, 0.002),
        "bend that no editor makes": log(bend / math.sqrt(in_b), 0.0005),
    }


def of_codes(a: Features, b: Features) -> Evidence:
    """Say how much a descriptor file keeps of each feature, since poorer ones agree more often by chance."""
    return {"elements compared": log(min(a.groups, b.groups), 1), "scales and angles": float(a.oriented and b.oriented)}


def of_inliers(a: Features, b: Features, geometry: Geometry) -> Evidence:
    weights, (in_a, in_b) = geometry.matches.weights, geometry.inlier_positions
    middle = np.sort(in_a, axis=0)[len(in_a) // 2]
    half_patch = np.sort(np.abs(in_a - middle), axis=0)[round(_CORE * (len(in_a) - 1))]

    def is_in_patch(points: np.ndarray) -> np.ndarray:
        return (np.abs(points - middle) <= 1.5 * half_patch + CELL).all(axis=1)

    in_patch = is_in_patch(geometry.ends[:2].T)
    core = in_patch[geometry.inliers]
    zoom = math.sqrt(abs(np.linalg.det(jacobian(geometry.homography, in_a[core].mean(axis=0)))))
    in_view = min(
        _count_in_view(geometry.homography, a, b.size), _count_in_view(np.linalg.inv(geometry.homography), b, a.size)
    )
    return {
        "inlier weight": log(geometry.weight, 0.2),
        "inlier cells": log(geometry.cells, 1),
        "loose weight": log(geometry.loose_weight, 0.2),
        "weight of all matches": log(weights.sum(), 1),
        "inliers' share of all weight": float(weights[geometry.inliers].sum() / weights.sum()),
        "inliers' share of the features in view": log(len(in_a) / (in_view + 5), 0.005),
        "features in view": log(in_view, 5),
        "upright": float(geometry.level),
        "scatter": log(quantile(misfit(in_a, in_b, turning=True), 0.75) / max(zoom, 1), 0.1),
        "scatter of the patch, unturned": log(
            quantile(misfit(in_a[core], in_b[core], turning=False), 0.5) / max(zoom, 1), 0.1
        ),
        **_of_the_patch(in_a[core], in_b[core], a.size, b.size),
        **_of_the_rest(geometry, ~in_patch),
        **_of_guided_matches(a, b, geometry, is_in_patch(a.positions)),
    }


def _of_the_patch(in_a: np.ndarray, in_b: np.ndarray, a: Size, b: Size) -> Evidence:
    """Describe where most inliers lie. A logo is a small patch or a strip, near an edge, and often in one place."""
    places = np.array([in_a / a, in_b / b]) - 0.5
    centres, spreads = places.mean(axis=1), places.std(axis=1)
    sizes, off_centre = np.sort(spreads.prod(axis=1)), np.sort(np.abs(centres).max(axis=1))
    return {
        "patch's smaller share of a frame": log(12 * sizes[0], 0.001),
        "patch's larger share of a frame": log(12 * sizes[1], 0.001),
        "patch's width": log(spreads[:, 0].max(), 0.005),
        "patch's height": log(spreads[:, 1].max(), 0.005),
        "patch's least distance from the centre": float(off_centre[0]),
        "patch's most distance from the centre": float(off_centre[1]),
        "patch's change of place": log(np.abs(centres[0] - centres[1]).max(), 0.005),
    }


def _of_the_rest(geometry: Geometry, rest: np.ndarray) -> Evidence:
    """Ask whether the pictures still match without the patch: by the same transform, or by one of their own."""
    weights = geometry.matches.weights
    evidence = {
        "inlier weight beside the patch": log(spread_weight(geometry.ends, weights, geometry.inliers & rest)[0], 0.2)
    }
    if geometry.local.size:
        _, support = proposals(
            geometry.ends.compress(rest, axis=1), geometry.local.compress(rest, axis=1), weights[rest]
        )
        evidence["weight of the rest by itself"] = log(support.max(initial=0), 0.2)
    return evidence


def _of_guided_matches(a: Features, b: Features, geometry: Geometry, in_patch: np.ndarray) -> Evidence:
    """A true transform leads to partners that the ratio test passed over. A chance one leads to none."""
    distances = guided_distances(a, b, geometry.homography, _REACH)
    distances[geometry.matches.a[geometry.inliers]] = NO_PARTNER
    alike, close = distances < _ALIKE, distances < _CLOSE
    return {
        "further partners": log(count(alike), 1),
        "further close partners": log(count(close), 1),
        "further partners beside the patch": log(count(alike & ~in_patch), 1),
    }


def _count_in_view(homography: np.ndarray, features: Features, size: Size) -> int:
    x, y, depth = homography[:, :2] @ features.positions.T + homography[:, 2:]
    return count((x >= 0) & (x < size[0] * depth) & (y >= 0) & (y < size[1] * depth))

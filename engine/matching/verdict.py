"""From geometry and aligned pixels to a verdict."""

from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.matching.geometry import Geometry
from inlier.engine.matching.outline import Size, area, overlap, project
from inlier.engine.matching.pixels import align, moved_tiles, tiles_near
from inlier.engine.results import Verdict

DUMP = []


class Side(NamedTuple):
    grey: np.ndarray  # at any resolution
    canvas: Size


class Finding(NamedTuple):
    verdict: Verdict
    fidelity: float = 0  # how closely the pixels of a `same photo` agree, up to 1


def worth_judging(geometry: Geometry) -> bool:
    return geometry.cells >= 3 and geometry.weight >= 0.6


def judge(a: Side, b: Side, homography: np.ndarray, geometry: Geometry | None) -> Finding:
    shared = overlap(homography, a.canvas, b.canvas)
    if area(shared) < 100:
        return Finding(Verdict.SIMILAR)
    to_a = rescaling(a.canvas, a.grey.shape[::-1])
    between = rescaling(b.canvas, b.grey.shape[::-1]) @ homography @ np.linalg.inv(to_a)
    al = align(a.grey, b.grey, between, project(to_a, shared))
    if geometry is None:
        return Finding(Verdict.SAME_PHOTO, 1)
    import os

    if os.environ.get("DUMP"):
        c = al.correlation
        d = al.detailed
        n = max(d.sum(), 1)
        near = tiles_near(al, project(to_a, geometry.ends[:2, geometry.inliers].T))
        far = d & ~near & ~(cv2.dilate((c > 0.8).astype(np.uint8), np.ones((1, 1), np.uint8)) > 1)
        there = project(homography, shared)
        sim = cv2.estimateAffinePartial2D(shared.astype("f4"), there.astype("f4"), method=cv2.LMEDS)[0]
        z = np.c_[shared[:, 0] + 1j * shared[:, 1], np.ones(len(shared))]
        w = there[:, 0] + 1j * there[:, 1]
        bend = np.abs(z @ np.linalg.lstsq(z, w)[0] - w).max() / max(area(there), 1) ** 0.5
        DUMP.append(
            dict(
                W=geometry.weight,
                cells=geometry.cells,
                loose=geometry.loose_weight,
                level=geometry.level,
                tiles=n,
                c5=(d & (c > 0.5)).sum() / n,
                c8=(d & (c > 0.8)).sum() / n,
                c9=(d & (c > 0.9)).sum() / n,
                med=np.median(c[d]) if d.any() else 0,
                medb=np.median(c[al.in_both]) if al.in_both.any() else 0,
                near=(d & near).sum() / n,
                cnear=c[d & near].mean() if (d & near).any() else 0,
                cfar=c[far].mean() if far.any() else 1,
                exact=(d & near & (c > 0.85)).sum() / max((d & near).sum(), 1),
                moved=moved_tiles(al, al.in_both & (c < 0.8)) if (d & (c > 0.8)).sum() > 0.3 * n else -1,
                bend=bend,
                sa=area(shared) / np.prod(a.canvas),
                sb=area(there) / np.prod(b.canvas),
            )
        )
    return Finding(Verdict.SAME_SUBJECT if geometry.weight > 2 else Verdict.SIMILAR)

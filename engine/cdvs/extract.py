"""A canvas to its best features, uncompressed."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs import gradients
from inlier.engine.cdvs.alp import detect
from inlier.engine.cdvs.pyramid import build_pyramid

Merit = Callable[[np.ndarray, tuple[int, int]], np.ndarray]  # of keypoints, on a canvas of a size


class Extraction(NamedTuple):
    size: tuple[int, int]
    points: np.ndarray  # of KEYPOINT, best first
    descriptors: np.ndarray

    def first(self, count: int) -> Extraction:
        return Extraction(self.size, self.points[:count], self.descriptors[:count])

    def mirrored(self) -> Extraction:
        return Extraction(self.size, *gradients.mirror(self.points, self.descriptors, self.size[0]))

    def flipped(self, mirrored: bool, inverted: bool) -> Extraction:
        """Give the features of the picture's mirror image, of its negative, or of both in one."""
        turned = self.mirrored() if mirrored else self
        return Extraction(self.size, *gradients.invert(turned.points, turned.descriptors)) if inverted else turned


def extract(canvas: np.ndarray, merit: Merit, count: int) -> Extraction:
    size = canvas.shape[1], canvas.shape[0]
    pyramid = build_pyramid(canvas)
    points = detect(pyramid)
    best = points.take(np.argsort(-merit(points, size))[:count])
    oriented = gradients.orient(pyramid, best)[:count]
    return Extraction(size, oriented, gradients.describe_points(pyramid, oriented))

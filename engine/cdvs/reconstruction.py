"""Estimating descriptors from their ternary codes, so that a descriptor file can be searched as a picture is."""

import numpy as np

from inlier.engine.cdvs.alp import KEYPOINT
from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.features import STORED_GROUPS, Features
from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.cdvs.ternary import ELEMENTS

TABLE_SHAPE = 1 + 8 * STORED_GROUPS, ELEMENTS
_DESCRIPTOR_NORM = 512


def predictors(features: Features) -> np.ndarray:
    """Give each feature's bits after a constant 1. A trained table maps them to its descriptor's square roots."""
    return np.pad(np.unpackbits(features.codes, axis=1), ((0, 0), (1, 0)), constant_values=1).astype(np.float32)


def reconstruct(features: Features, table: np.ndarray) -> Extraction:
    """Estimate what was extracted. A file keeps no relevance, so the larger keypoints are taken for the better."""
    order = np.argsort(-features.frames[:, 2], kind="stable")
    points = np.zeros(len(features), KEYPOINT)
    points["x"], points["y"], points["scale"], points["angle"] = features.frames[order].T
    roots = (predictors(features)[order] @ table).clip(0)
    return Extraction(features.size, points, (_DESCRIPTOR_NORM * unit_rows(roots**2)).clip(max=255).astype(np.uint8))

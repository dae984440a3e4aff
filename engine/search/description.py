"""A picture's keypoints with every factor of their relevance, for display."""

import numpy as np

from inlier.engine.cdvs.relevance import FACTORS, LIBRARY_FACTORS, characteristic
from inlier.engine.matching.outline import project
from inlier.engine.results import Description, Factor
from inlier.engine.search.query import Query


def description_of(query: Query) -> Description:
    view, tables = query.views[0], query.model.relevance
    size, points, _ = view.extraction
    relevance = tables.of(points, size, FACTORS)
    order = np.argsort(-relevance, kind="stable")
    points = points.take(order)
    factors = {
        factor: Factor(
            characteristic(factor, points, size),
            tables.probability(factor, points, size),
            np.column_stack([tables.levels[row], tables.probabilities[row]]),
            factor in LIBRARY_FACTORS,
        )
        for row, factor in enumerate(FACTORS)
    }
    positions = project(view.to_original, view.features.positions[order])
    scales = points["scale"] * view.to_original[0, 0]
    return Description(query.picture.width, query.picture.height, positions, scales, relevance[order], factors)

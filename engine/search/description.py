"""What can be said of one picture alone: its keypoints with their relevance, and its descriptor file."""

import numpy as np

from inlier.engine.analysis import file_writer
from inlier.engine.cdvs.lengths import BY_NAME
from inlier.engine.cdvs.relevance import FACTORS, LIBRARY_FACTORS, characteristic
from inlier.engine.errors import InlierError
from inlier.engine.matching.outline import project
from inlier.engine.model.extractor import Extractor
from inlier.engine.model.file import Model
from inlier.engine.one_thread import one_thread
from inlier.engine.results import Description, Factor, Region, Source
from inlier.engine.search.file_query import FileQuery
from inlier.engine.search.query import PictureQuery, read_query


@one_thread
def describe(source: Source, model: Model, region: Region | None = None) -> Description:
    query = read_query(source, model, region)
    placed = query.placed(query.views[0])
    if isinstance(query, FileQuery):
        keypoints = placed.keypoints(slice(None))
        return Description(*query.size, keypoints[:, :2], keypoints[:, 2], np.ones(len(keypoints)), {})
    tables, (size, points, _) = model.extractor.relevance, query.analysis.extraction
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
    positions = project(placed.to_original, placed.features.positions[order])
    return Description(*query.size, positions, points["scale"] * placed.to_original[0, 0], relevance[order], factors)


@one_thread
def write_descriptor(source: Source, size: str, extractor: Extractor) -> bytes:
    if size.lower() not in BY_NAME:
        raise InlierError(f"A descriptor's size is one of {', '.join(BY_NAME)}.")
    return file_writer(PictureQuery.read(source, extractor).picture, extractor)(BY_NAME[size.lower()])

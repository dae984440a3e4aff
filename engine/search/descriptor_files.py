"""Searching and matching with a descriptor file in place of a picture."""

import io
import time
from pathlib import Path

import numpy as np

from inlier.engine.analysis import file_features
from inlier.engine.cdvs.bitstream import Descriptor
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.lengths import BY_NAME, LENGTHS, Length, is_descriptor
from inlier.engine.errors import BadDescriptor, InlierError
from inlier.engine.images.decode import Source
from inlier.engine.library import catalogue
from inlier.engine.library.control import Control
from inlier.engine.library.record import Record
from inlier.engine.matching.fusion import file_clues
from inlier.engine.matching.geometry import Geometry, fit_geometry
from inlier.engine.matching.outline import Size, area, frame, overlap, project
from inlier.engine.matching.verdict import Finding, misfit
from inlier.engine.model import Model
from inlier.engine.results import Comparison, Description, Results, Verdict
from inlier.engine.search.candidates import best_by_scanning, stored_features
from inlier.engine.search.comparison import Placed, comparison_of, unverified
from inlier.engine.search.listing import as_score, list_matches
from inlier.engine.search.query import FEW_FEATURES, Query, name_of

SHORTLIST = 120


def write_descriptor(source: Source, size: str, model: Model) -> bytes:
    if size.lower() not in BY_NAME:
        raise InlierError(f"A descriptor's size is one of {', '.join(BY_NAME)}.")
    picture = Query(source, model).picture
    extraction = file_features(picture, model.relevance)
    return model.codec.encode(extraction, (picture.width, picture.height), BY_NAME[size.lower()])


def read_descriptor(source: Source, model: Model) -> Descriptor | None:
    """None if the source is something else."""
    if not is_descriptor(source):
        return None
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            return model.codec.decode(file.read(LENGTHS[-1].budget))
    except (BadDescriptor, OSError) as error:
        raise BadDescriptor(f"{name_of(source)} can't be used: {error}.") from error


def placed(descriptor: Descriptor) -> Placed:
    return Placed.on(descriptor.features, descriptor.size)


def description_of_file(descriptor: Descriptor) -> Description:
    keypoints = placed(descriptor).keypoints(slice(None))
    return Description(*descriptor.size, keypoints[:, :2], keypoints[:, 2], np.ones(len(keypoints)), {})


def compare_files(a: Placed, b: Placed, length: Length, model: Model) -> Comparison:
    """Either side may be a picture's features. `length` is the shorter file's."""
    geometry = fit_geometry(a.features, b.features, model.weights)
    finding = _judge(a.features, b.features, geometry, model.decisions.pair[LENGTHS.index(length)])
    return comparison_of(a, b, geometry, geometry.homography, finding)


def search_by_file(
    descriptor: Descriptor, model: Model, record: Record, control: Control, top: int, started: float
) -> Results:
    """The caller holds a snapshot."""

    def likeness(stored: list[bytes]) -> np.ndarray:
        return model.scfv.similarities(descriptor.scfv, stored, descriptor.length.masked)

    ids, similarities = best_by_scanning(record, "scfv", likeness, max(top, SHORTLIST))
    index, asked = LENGTHS.index(descriptor.length), descriptor.features
    trials: dict[int, tuple[Features, Geometry, Finding]] = {}
    scores = []
    for place, (content, similarity) in enumerate(zip(ids, similarities, strict=True)):
        geometry, finding = None, Finding()
        if place < SHORTLIST:
            control.checkpoint()
            features = stored_features(record, content)
            geometry = fit_geometry(asked, features, model.weights)
            finding = _judge(asked, features, geometry, model.decisions.search[index])
            trials[place] = features, geometry, finding
        odds = model.decisions.fusion[index] @ file_clues(similarity, None if finding.coincidence else geometry)
        scores.append(as_score(finding.verdict, odds))

    def compare(place: int, size: Size) -> Comparison:
        if place not in trials:
            return unverified()
        features, geometry, finding = trials[place]
        other = Placed.on(features, size)
        return comparison_of(placed(descriptor), other, geometry, geometry.homography, finding)

    matches = list_matches(record, ids, np.array(scores), compare, top)
    searched, unfinished = catalogue.count_photos(record), catalogue.is_unfinished(record)
    return Results(matches, searched, unfinished, len(asked) < FEW_FEATURES, time.perf_counter() - started)


def _judge(a: Features, b: Features, geometry: Geometry, threshold: float) -> Finding:
    """Without pixels, on where the inliers lie and how closely they fit."""
    if geometry.weight <= threshold or geometry.cells < 5:
        return Finding()
    shared = overlap(geometry.homography, frame(a.size), frame(b.size))
    if not area(shared):
        return Finding()
    in_a, in_b = geometry.inlier_positions
    zoom = np.sqrt(area(project(geometry.homography, shared)) / area(shared))
    block = 1.5 * max(zoom, 1)  # how far off a coded position may be
    low, middle, high = np.quantile(in_a, [0.1, 0.5, 0.9], axis=0)
    if np.prod(high - low) < 0.1 * area(shared) and np.abs(middle / a.size - 0.5).max() > 0.3:
        return Finding(coincidence=True)  # a watermark or masthead
    one_exposure = geometry.cells >= 12 and np.quantile(misfit(in_a, in_b, turning=True), 0.75) < 1.2 * block
    return Finding(Verdict.SAME_PHOTO if one_exposure else Verdict.SAME_SUBJECT, shared)

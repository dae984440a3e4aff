"""Pairs of real photos: other views of one subject, and the strangers that a search is most tempted by."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from inlier.engine.analysis import Analysis
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.model.extractor import Extractor
from inlier.engine.training.corpus import View
from inlier.engine.training.examples import cameras, edits
from inlier.engine.training.examples.families import Files, with_one_logo
from inlier.engine.training.examples.studio import Pixels, Studio, scaled

_SURE_CELLS = 10  # with fewer, a box around an inlier may show something that the other view lacks


def worsened(studio: Studio, pixels: Pixels) -> Pixels:
    """Leave a photo fewer keypoints that match, since the pairs that are hard to judge are the faint ones."""
    return scaled(
        cameras.exposed(studio, edits.cropped(studio, pixels, studio.between(0.45, 1))), studio.between(0.5, 1)
    )


def as_they_are(_studio: Studio, a: Path, b: Path, _extractor: Extractor) -> Files:
    return a.read_bytes(), b.read_bytes()


def faint(studio: Studio, a: Path, b: Path, _extractor: Extractor) -> Files:
    return edits.saved(studio, worsened(studio, View(a).picture().pixels)), b.read_bytes()


def stamped(studio: Studio, a: Path, b: Path) -> Files:
    """Give one logo to two photos that already look alike, as an agent's rooms do."""
    first, second, _ = with_one_logo(studio, View(a).picture().pixels, View(b).picture().pixels)
    return edits.saved(studio, first), edits.saved(studio, second)


def boxed(studio: Studio, a: Path, b: Path, extractor: Extractor) -> Files:
    """Box a detail that both views show, as someone does who looks for a dome."""
    first, second = (Analysis(View(path).picture(), extractor) for path in (a, b))
    geometry, pixels = fit_geometry(first.features, second.features), first.picture.pixels
    if geometry.cells < _SURE_CELLS:
        return faint(studio, a, b, extractor)
    centre = np.array(studio.pick(geometry.inlier_positions[0].tolist())) * pixels.shape[1] / first.features.size[0]
    return edits.saved(studio, edits.cropped(studio, pixels, studio.factor(0.03, 0.4), centre), 90), b.read_bytes()


VIEWS: dict[str, Callable[[Studio, Path, Path, Extractor], Files]] = {
    "real view": as_they_are,
    "faint view": faint,
    "boxed view": boxed,
}

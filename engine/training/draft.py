"""A model in the making, and the samples that its procedures share."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from inlier.engine.cdvs.canvas import canvas_size, paint_canvas
from inlier.engine.cdvs.extract import Extraction, extract
from inlier.engine.cdvs.features import Features
from inlier.engine.cdvs.gradients import hellinger
from inlier.engine.errors import InlierError
from inlier.engine.images.document import Picture
from inlier.engine.index.inverted_file import InvertedFile, build_inverted_file
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.model.extractor import Extractor
from inlier.engine.model.file import Model, shipped_ranker
from inlier.engine.model.ranker import Ranker
from inlier.engine.training.clusters import principal_axes
from inlier.engine.training.corpus import Corpus, View
from inlier.engine.training.validation import Question, Stored, validation_set

FEWEST_FEATURES = 40_000
_PER_PAIR_PHOTO = 2000
_SURE_CELLS = 10


class Labels(NamedTuple):
    """What geometric verification says of one matching pair."""

    sizes: list[tuple[int, int]]
    points: list[np.ndarray]  # of each picture
    matched: list[np.ndarray]  # per point of each picture
    twins: np.ndarray  # 2 x inlier x 128: the two descriptors of some inliers


def unselected(picture: Picture, count: int, seed: int) -> Extraction:
    """Extract features chosen at random."""
    canvas = paint_canvas(picture.pixels, canvas_size(picture.width, picture.height))
    return extract(canvas, lambda points, _size: np.random.default_rng(seed).random(len(points)), count)


def _blank[Half: (Extractor, Ranker)](kind: type[Half]) -> Half:
    return kind(**cast(Any, dict.fromkeys(field.name for field in fields(kind))))


class Draft:
    def __init__(self, corpus: Corpus, base: Model | None) -> None:
        self.corpus = corpus
        self.findings: dict[str, Any] = {}  # for the report
        # Without a base, each part is None until its procedure has run. The judges' procedure may not run.
        self.extractor = base.extractor if base else _blank(Extractor)
        self.ranker = base.ranker if base else replace(_blank(Ranker), judges=shipped_ranker().judges)

    def put(self, **groups: Any) -> None:
        """Replace some of the extractor's groups of tables."""
        self.extractor = replace(self.extractor, **groups)

    def put_in_ranker(self, **parts: Any) -> None:
        self.ranker = replace(self.ranker, **parts)

    @cached_property
    def descriptors(self) -> np.ndarray:
        """The descriptors of features chosen at random, in random order."""
        corpus = self.corpus
        photos = corpus.some_photos(corpus.features // 100)
        share = 2 * corpus.features // len(photos)  # twice, since many photos have less than their share
        sample = corpus.each(
            "Sampling features", lambda path: unselected(View(path).picture(), share, corpus.seed).descriptors, photos
        )
        descriptors = np.concatenate([np.empty((0, 128), np.uint8), *sample])
        if len(descriptors) < FEWEST_FEATURES:
            raise InlierError(
                f"These photos give {len(descriptors):,} features, and training needs {FEWEST_FEATURES:,}. "
                "Add photos with more detail."
            )
        return descriptors[corpus.random("features").permutation(len(descriptors))[: corpus.features]]

    @cached_property
    def labels(self) -> list[Labels]:
        pairs = self.corpus.matching_pairs(most_given=1500, warps=400)
        labels = [found for found in self.corpus.each("Labelling inliers", self._label, pairs) if found]
        if not labels:
            raise InlierError("No training pair could be matched. Add photos with more detail.")
        return labels

    @cached_property
    def components(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The descriptors' centre, variances and principal axes, after whitening the differences between inliers."""
        sample = hellinger(self.descriptors[:200_000])
        first, second = hellinger(np.concatenate([pair.twins for pair in self.labels], axis=1))
        noise, directions = principal_axes(np.cov(first - second, rowvar=False))
        levelling = directions / np.sqrt(noise / noise.mean() + 0.1)
        variances, axes = principal_axes(np.cov(sample @ levelling, rowvar=False))
        return sample.mean(axis=0), variances, levelling @ axes

    @cached_property
    def validation(self) -> tuple[list[Stored], list[Question]]:
        return validation_set(self.corpus, self.extractor)

    @cached_property
    def crowd(self) -> tuple[list[Stored], InvertedFile]:
        """The photos of the validation set that are in no group, with their words."""
        grouped = {path for group in self.corpus.groups for path in group}
        photos = [photo for photo in self.validation[0] if photo.view.path not in grouped]
        return photos, build_inverted_file(lambda: enumerate(photo.words for photo in photos))

    def _label(self, pair: tuple[View, View]) -> Labels | None:
        both = [unselected(view.picture(), _PER_PAIR_PHOTO, self.corpus.seed) for view in pair]
        a, b = (Features.compress(side, self.extractor.ternary) for side in both)
        geometry = fit_geometry(a, b)
        if geometry.cells < _SURE_CELLS:
            return None
        inliers = geometry.matches.a[geometry.inliers], geometry.matches.b[geometry.inliers]
        every = max(1, len(inliers[0]) // 100)
        return Labels(
            [side.size for side in both],
            [side.points for side in both],
            [np.isin(np.arange(len(side.points)), chosen) for side, chosen in zip(both, inliers, strict=True)],
            np.array([side.descriptors[chosen[::every]] for side, chosen in zip(both, inliers, strict=True)]),
        )


Procedure = Callable[[Draft], None]

"""Training for location coding, with the approximations of [CDVS] "Location coding context training"."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inlier.engine.analysis import file_features
from inlier.engine.cdvs import arithmetic
from inlier.engine.cdvs.arithmetic import ONE
from inlier.engine.cdvs.extract import Extraction
from inlier.engine.cdvs.lengths import LENGTHS, Length
from inlier.engine.cdvs.locations import CENTRAL, MOST_IN_BLOCK, LocationContexts, histogram, walk
from inlier.engine.cdvs.scfv import COMPONENTS, DIMENSIONS, MASKED_BITS
from inlier.engine.training.corpus import View
from inlier.engine.training.draft import Draft

_PHOTOS = 400
_MEASURED_COUNTS = 3


class Statistics(NamedTuple):
    """What the maps of some photos hold at one length."""

    features: float  # a photo
    contexts: np.ndarray  # context x (empty, occupied)
    counts: np.ndarray  # blocks with 1, 2, ... features


def train_locations(draft: Draft) -> None:
    def features(path: Path) -> Extraction:
        return file_features(View(path).picture(), draft.extractor.relevance)

    photos = list(draft.corpus.each("Counting locations", features, draft.corpus.some_photos(_PHOTOS)))
    statistics = [_count(maps_at(photos, length)) for length in LENGTHS]
    cumulative = ONE - (MOST_IN_BLOCK - np.arange(1, MOST_IN_BLOCK + 1))
    shares = np.mean([each.counts.cumsum() / each.counts.sum() for each in statistics], axis=0)
    cumulative[:_MEASURED_COUNTS] = np.minimum(np.rint(ONE * shares), cumulative)[:_MEASURED_COUNTS]
    lines = np.array([(each.features, *_line(each.contexts)) for each in statistics])
    rises = lines[1:] - lines[0]
    weights = 1 / lines[1:, 0] ** 2  # errors count in proportion
    growth = (weights * rises[:, 0]) @ rises[:, 1:] / max(weights @ rises[:, 0] ** 2, 1e-9)
    draft.put(locations=LocationContexts(cumulative, lines[0], growth))
    draft.findings["location bits"] = [
        bits_a_feature(draft.extractor.locations, maps_at(photos[:100], n)) for n in LENGTHS
    ]


def maps_at(photos: Sequence[Extraction], length: Length) -> list[np.ndarray]:
    """Map each photo's best features, about as many as a file of that length has room for."""
    sign_bits = MASKED_BITS if length.masked else DIMENSIONS * (1 + length.variances)
    room = 8 * (length.budget - 24) - COMPONENTS - length.components * sign_bits
    count = min(int(room / (6.4 * length.groups + 9)), length.most_features)
    return [histogram(np.column_stack([p.points["x"], p.points["y"]])[:count], p.size)[0] for p in photos]


def bits_a_feature(contexts: LocationContexts, maps: list[np.ndarray]) -> tuple[float, float]:
    """Measure the cost of a location with the contexts, and with the one best probability for every block."""
    statistics = _count(maps)
    chance = ONE * statistics.contexts[:, 1].sum() / statistics.contexts.sum()
    plain = LocationContexts(contexts.counts, np.array([0, chance, chance, 0]), np.zeros(3))
    with_contexts, without = (8 * sum(len(tables.encode(counts)) for counts in maps) for tables in (contexts, plain))
    features = statistics.features * len(maps)
    return with_contexts / features, without / features


def _count(maps: list[np.ndarray]) -> Statistics:
    even, discarded = np.full(MOST_IN_BLOCK, ONE // 2), np.zeros(0, np.uint8)
    tallies = [walk(arithmetic.start_writing(), discarded, counts, int(counts.sum()), even, even) for counts in maps]
    sizes = sum(np.bincount(counts.ravel(), minlength=MOST_IN_BLOCK + 1) for counts in maps)
    return Statistics(float(np.mean([counts.sum() for counts in maps])), np.sum(tallies, axis=0), np.asarray(sizes)[1:])


def _line(contexts: np.ndarray) -> tuple[float, float, float]:
    """Return A, B, and the slope of a regression line through B."""
    seen = contexts.sum(axis=1)
    chances = ONE * (contexts[:, 1] + 0.01) / (seen + 1)
    neighbours = np.arange(CENTRAL)
    weights = seen[:CENTRAL] * neighbours / chances[:CENTRAL].clip(chances[0])
    return chances[CENTRAL], chances[0], weights @ (chances[:CENTRAL] - chances[0]) / max(weights @ neighbours, 1e-9)

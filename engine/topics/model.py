"""A learned dictionary, and what can be done with it."""

import hashlib
import io
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import cv2
import numpy as np

from inlier.engine.tables import read_arrays
from inlier.engine.topics import learning, supervision
from inlier.engine.topics.coding import Bag, Coding, Penalties, code_photo
from inlier.engine.topics.signature import GapCode, strongest

_STORED_SCALE = 4096  # keeps small probabilities within half precision


@dataclass(frozen=True, eq=False)
class TopicModel:
    stored: np.ndarray  # the dictionary, as word x topic
    penalties: np.ndarray
    weights: np.ndarray  # (everywhere, then each region) x topic
    regions: np.ndarray  # region x a point on the unit sphere
    gap_frequencies: np.ndarray

    @cached_property
    def by_word(self) -> np.ndarray:
        return self.stored.astype(np.float32) / _STORED_SCALE

    @cached_property
    def name(self) -> str:
        return hashlib.sha256(self.stored.tobytes()).hexdigest()[:6]

    @cached_property
    def gap_code(self) -> GapCode:
        return GapCode(self.gap_frequencies.tolist())

    def code(self, bag: Bag) -> Coding:
        return code_photo(bag, self.by_word, Penalties(*self.penalties), learning.FRESH_SWEEPS)

    def weights_near(self, place: tuple[float, float] | None) -> np.ndarray:
        if place is None or not len(self.regions):
            return self.weights[0]
        return self.weights[1 + (self.regions @ on_sphere(np.array([place]))[0]).argmax()]

    def bag_of(self, hits: np.ndarray, place: tuple[float, float] | None = None) -> np.ndarray:
        """Give the share of each word that a signature stands for."""
        weights = self.weights_near(place)[hits] + 1e-6
        return self.by_word[:, hits] @ (weights / weights.sum()).astype(np.float32)

    def word_gains(self, bag: np.ndarray) -> np.ndarray:
        """Give what each word adds to a photo's score: how much likelier the bag makes it than the library does."""
        return np.log((bag / (self.by_word.mean(axis=1) + 1e-9) + 1) / 2)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, **{field.name: getattr(self, field.name) for field in fields(self)})
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> TopicModel:
        return cls(**read_arrays(io.BytesIO(data)))


def score_bags(gains: np.ndarray, words: Sequence[np.ndarray]) -> np.ndarray:
    return np.array([gains[each].sum() / np.sqrt(len(each) + 100) if len(each) else -np.inf for each in words])


def on_sphere(places: np.ndarray) -> np.ndarray:
    latitude, longitude = np.radians(places).T
    return np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )


def clusters(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Run k-means, and return each point's cluster and the centres."""
    cv2.setRNGSeed(1)
    labels = np.zeros((len(points), 1), np.int32)
    until = cv2.TERM_CRITERIA_MAX_ITER, 15, 0
    _, found, centres = cv2.kmeans(points.astype(np.float32), count, labels, until, 1, cv2.KMEANS_PP_CENTERS)
    return found.ravel(), centres


def fit_topics(
    bags: Sequence[Bag],
    seeds: np.ndarray,
    vocabulary: int,
    penalties: Penalties,
    labels: Sequence[Hashable | None] = (),
    regions: np.ndarray | None = None,
    tick: Callable[[], None] = lambda: None,
) -> TopicModel:
    """Learn a dictionary with its weights and its Huffman code. With `regions`, each label is the index of one."""
    regions = np.empty((0, 3)) if regions is None else regions
    topics, triplets = seeds.max() + 1, supervision.draw_triplets(labels, np.random.default_rng(0))
    start = learning.first_dictionary(bags, seeds, topics, vocabulary)
    by_word, codes, weights, _ = learning.learn(bags, start, penalties, triplets, tick)
    anchors = np.array([labels[photo] for photo in triplets[:, 0]])
    local = [supervision.fit_weights(codes, triplets[anchors == region]) for region in range(len(regions))]
    frequencies = np.array(GapCode.fit(map(strongest, codes), topics).frequencies)
    stored = (by_word * _STORED_SCALE).astype(np.float16)
    return TopicModel(stored, np.array(penalties, float), np.array([weights, *local]), regions, frequencies)

"""Learning topics: image codes, dictionary and topic weights in turn."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.topics.bags import Bag, rarity_among
from inlier.engine.topics.codes import PENALTIES, Fit
from inlier.engine.topics.dictionary import Dictionary
from inlier.engine.topics.dictionary_step import Evidence, improve
from inlier.engine.topics.model import TopicModel
from inlier.engine.topics.seeding import broad_topics, narrow_seeds
from inlier.engine.topics.signature import gap_frequencies
from inlier.engine.topics.supervision import Ranking, draw_triplets

ROUNDS = 2
PASSES = 1 + ROUNDS  # over the photos, with the one that finds the seeds
MOST_NARROW_TOPICS = 4096  # about ten of them can be named in a signature

Tick = Callable[[], None]


class Lesson(NamedTuple):
    """The photos to learn from. Each has some words."""

    words: Sequence[np.ndarray]
    dense: np.ndarray
    looks: np.ndarray  # unit vectors, by which they are grouped for browsing
    labels: np.ndarray  # a number for each, or UNLABELLED
    vocabulary: int
    regions: np.ndarray = np.empty((0, 3))  # if each label is the index of one
    belongs_from: float = 0.5  # the cosine of two photos' looks from which they may share a broad topic


class Round(NamedTuple):
    dictionary: Dictionary
    codes: list[np.ndarray]
    weights: np.ndarray  # f
    objective: float  # before this round's dictionary step


def learn(lesson: Lesson, broad: int, narrow: int = MOST_NARROW_TOPICS, tick: Tick = lambda: None) -> TopicModel:
    rarity, dense = rarity_among(lesson.words, lesson.vocabulary), unit_rows(lesson.dense.astype(np.float32))
    bags = [Bag.of(words, rarity) for words in lesson.words]
    seeds = narrow_seeds(bags, dense, lesson.labels, lesson.vocabulary, (broad, max(narrow, broad)), tick)
    triplets = draw_triplets(lesson.labels, np.random.default_rng(0))
    start = Dictionary.seeded(bags, seeds, lesson.vocabulary)
    dictionary, codes, weights, _ = next(islice(rounds(bags, start, triplets, tick), ROUNDS - 1, None))
    by_region = [
        Ranking(codes, triplets[lesson.labels[triplets[:, 0]] == region], start.size).weights
        for region in range(len(lesson.regions))
    ]
    return TopicModel.of(
        dictionary,
        rarity=rarity,
        broad=broad_topics(seeds, lesson.looks, broad, lesson.belongs_from),
        weights=np.array([weights, *by_region]),
        regions=lesson.regions,
        gap_frequencies=gap_frequencies(codes, start.size),
    )


def rounds(
    bags: Sequence[Bag], dictionary: Dictionary, triplets: np.ndarray, tick: Tick = lambda: None
) -> Iterator[Round]:
    """Yield round after round of [CTD] Algorithm 1, which minimises equation 5, or 14 with labels.

    Word codes are held for one photo at a time.
    """
    ranking = None
    while True:
        evidence, codes, objective = Evidence(dictionary), [], 0.0
        for photo, bag in enumerate(bags):
            tick()
            fit = Fit.for_learning(bag, dictionary, ranking.pull(photo) if ranking else None)
            evidence.add(bag.counts, fit.entries, fit.coding)
            codes.append(fit.code())
            objective += fit.coding.objective(bag.counts, PENALTIES)
        dictionary, ranking = improve(dictionary, evidence), Ranking(codes, triplets, dictionary.size)
        yield Round(dictionary, codes, ranking.weights, objective + ranking.loss(ranking.weights))

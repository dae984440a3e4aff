"""Learning a dictionary: image codes, dictionary and topic weights in turn."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from inlier.engine.topics import supervision
from inlier.engine.topics.coding import Bag, Penalties, code_photo
from inlier.engine.topics.dictionary import Evidence, improve
from inlier.engine.topics.signature import MOST_HITS, strongest

ROUNDS = 8
SWEEPS = 12  # for each photo in each round
FRESH_SWEEPS = 40  # for a photo that starts from nothing
CHOICES = [Penalties(*choice) for choice in ((30, 10, 1), (50, 20, 0.9), (100, 30, 0.7), (70, 30, 0.8), (130, 60, 0.7))]
_NO_TRIPLETS = np.empty((0, 3), np.int64)
_VALIDATION_PHOTOS = 400
_VALIDATION_TOPICS = 48

Tick = Callable[[], None]


class Round(NamedTuple):
    by_word: np.ndarray  # the dictionary, as word x topic
    codes: np.ndarray  # photo x topic
    weights: np.ndarray  # f
    objective: float  # before this round's dictionary step


def first_dictionary(bags: Sequence[Bag], seeds: np.ndarray, topics: int, vocabulary: int) -> np.ndarray:
    """Start each topic as the words of the photos that `seeds` gives it, blended with those of all photos."""
    counts = np.zeros((vocabulary, topics), np.float32)
    for bag, topic in zip(bags, seeds, strict=True):
        counts[bag.words, topic] += bag.counts
    overall = counts.sum(axis=1, keepdims=True) + 1
    blend = counts / (counts.sum(axis=0) + 1) + overall / overall.sum()
    return blend / blend.sum(axis=0, dtype=float).astype(np.float32)


def rounds(
    bags: Sequence[Bag],
    by_word: np.ndarray,
    penalties: Penalties,
    triplets: np.ndarray = _NO_TRIPLETS,
    tick: Tick = lambda: None,
) -> Iterator[Round]:
    """Yield round after round of [CTD] Algorithm 1, which minimises equation 5, or 14 with labels.

    Word codes are held for one photo at a time.
    """
    topics = by_word.shape[1]
    codes, weights = np.full((len(bags), topics), 1 / topics, np.float32), np.ones(topics, np.float32)
    while True:
        pulls = supervision.pulls(weights, codes, triplets)
        evidence, objective = Evidence(by_word), 0.0
        for photo, bag in enumerate(bags):
            tick()
            coding = code_photo(bag, by_word, penalties, SWEEPS, codes[photo], pulls[photo])
            codes[photo] = coding.image
            evidence.add(bag, coding)
            objective += coding.objective(bag, penalties)
        by_word, weights = improve(by_word, evidence), supervision.fit_weights(codes, triplets)
        yield Round(by_word, codes, weights, objective + supervision.ranking_loss(weights, codes, triplets))


def learn(
    bags: Sequence[Bag],
    by_word: np.ndarray,
    penalties: Penalties,
    triplets: np.ndarray = _NO_TRIPLETS,
    tick: Tick = lambda: None,
) -> Round:
    return next(islice(rounds(bags, by_word, penalties, triplets, tick), ROUNDS - 1, None))


def cross_validate(
    bags: Sequence[Bag], seeds: np.ndarray, vocabulary: int, random: np.random.Generator, tick: Tick = lambda: None
) -> Penalties:
    """Choose λ, γ and ρ ([CTD] footnote 1).

    The best are those under which the signature of half a held-out photo's words best predicts the other half.
    """
    chosen = np.argsort(seeds + random.random(len(seeds)))[:_VALIDATION_PHOTOS]  # whole seed groups
    _, groups = np.unique(seeds[chosen], return_inverse=True)
    topics = min(int(groups.max()) + 1, _VALIDATION_TOPICS)
    scores = np.zeros(len(CHOICES))
    for fold in range(2):
        taught, held_out = [bags[at] for at in chosen[fold::2]], [bags[at] for at in chosen[1 - fold :: 2]]
        start = first_dictionary(taught, groups[fold::2] % topics, topics, vocabulary)
        for at, penalties in enumerate(CHOICES):
            by_word = next(islice(rounds(taught, start, penalties, tick=tick), 1, None)).by_word
            scores[at] += sum(_prediction(bag, by_word, penalties) for bag in held_out)
    return CHOICES[scores.argmax()]


def _prediction(bag: Bag, by_word: np.ndarray, penalties: Penalties) -> float:
    code = code_photo(
        Bag(bag.words[::2], bag.counts[::2]), by_word, penalties._replace(sparsity=penalties.sparsity / 2), FRESH_SWEEPS
    ).image
    rows = by_word[bag.words[1::2]]
    hits = strongest(code, MOST_HITS)
    return float(np.log(rows[:, hits].sum(axis=1) / max(len(hits), 1) + rows.mean(axis=1) + 1e-12).sum())

"""Where topics start: narrow ones from a few alike photos each, and broad ones from alike narrow ones."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.topics.bags import Bag
from inlier.engine.topics.dictionary import Dictionary

UNLABELLED = -1
_NEIGHBOURS = 10  # of each photo, which it may be joined with
# Beside the cosine of their bags, which is about 0.1 for two views of one thing.
_BY_DENSE = 0.1  # times the cosine of two photos' dense vectors
_BY_LABEL = 0.1  # for a label that names one subject; one that more photos share says less
_ALIKE = 0.14  # from which photos are joined even if there is room for a topic each
_SMALL_GROUP = 4  # photos
_ONE_TOPIC = 0.75  # the cosine of two clusters from which k-means has only cut one subject in two


def narrow_seeds(
    bags: Sequence[Bag],
    dense: np.ndarray,
    labels: np.ndarray,
    vocabulary: int,
    counts: tuple[int, int],
    tick: Callable[[], None],
) -> np.ndarray:
    """Give each photo's topic. The most alike are joined first. `counts` are the fewest and the most topics."""
    fewest, most = counts
    each_alone, pairs = Dictionary.seeded(bags, np.arange(len(bags)), vocabulary), []
    for photo, bag in enumerate(bags):
        tick()
        shares_label = (labels == labels[photo]) & (labels != UNLABELLED)
        likeness = each_alone.cosines(bag) + _BY_DENSE * (dense @ dense[photo])
        likeness[shares_label] += _BY_LABEL * _SMALL_GROUP / max(shares_label.sum(), _SMALL_GROUP)
        pairs += [(likeness[other], photo, other) for other in np.argsort(-likeness)[: 1 + _NEIGHBOURS].tolist()]
    largest = max(2 * len(bags) / most, _SMALL_GROUP)  # or a few topics would swallow most photos
    seeds, groups = list(range(len(bags))), {photo: [photo] for photo in range(len(bags))}
    for alike, photo, other in sorted(pairs, reverse=True):
        kept, joined = seeds[photo], seeds[other]
        is_wanted = len(groups) > (fewest if alike > _ALIKE else most)
        if is_wanted and kept != joined and len(groups[kept]) + len(groups[joined]) <= largest:
            for member in groups[joined]:
                seeds[member] = kept
            groups[kept] += groups.pop(joined)
    return np.unique(seeds, return_inverse=True)[1]


def broad_topics(seeds: np.ndarray, looks: np.ndarray, count: int, belongs_from: float) -> np.ndarray:
    """Give each narrow topic's broad one, of which there are `count` at most."""
    sums = np.zeros((seeds.max() + 1, looks.shape[1]), np.float32)
    np.add.at(sums, seeds, looks)
    narrow = unit_rows(sums)
    # Lone photos would take clusters for themselves, and leave real groups to share one.
    has_company = (np.bincount(seeds) > 1) | ((narrow @ narrow.T >= belongs_from).sum(axis=1) > 1)
    clustered = narrow[has_company] if has_company.sum() > 1 else narrow
    centres = unit_rows(clusters(clustered, min(count, len(clustered)))[1])
    first_twin = (centres @ centres.T >= _ONE_TOPIC).argmax(axis=0)
    return first_twin[(narrow @ centres.T).argmax(axis=1)]


def clusters(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Run k-means, and return each point's cluster and the centres."""
    cv2.setRNGSeed(1)
    labels = np.zeros((len(points), 1), np.int32)
    until = cv2.TERM_CRITERIA_MAX_ITER, 15, 0
    _, found, centres = cv2.kmeans(points.astype(np.float32), count, labels, until, 1, cv2.KMEANS_PP_CENTERS)
    return found.ravel(), centres

"""Which photos each broad topic shows. Shared words only nominate a photo: it must also look like the others."""

import numpy as np

from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.kinds import TOPIC_CODE
from inlier.engine.store import derived, photos
from inlier.engine.store.connection import Reader
from inlier.engine.topics.codes import Hits
from inlier.engine.topics.looks import Looks

FEWEST_MEMBERS = 3
_NONE = -1
_AT_ONCE = 4096  # photos, whose vectors are in memory as floats
_ROUNDS = 3  # each finds the topics' centres from the members of the last


def members(reader: Reader, broad: np.ndarray) -> dict[int, list[int]]:
    """Give each coherent topic's pictures, the most typical first. A file counts once, by its first picture."""
    further = photos.all_but_first(reader)
    codes = {picture: code for picture, code in derived.every(reader, TOPIC_CODE) if code and picture not in further}
    if not codes:
        return {}
    pictures, hits, looks = np.array([*codes]), Hits.of([*codes.values()]), Looks.best_in(reader)
    nominated = np.zeros((len(pictures), broad.max() + 1), bool)
    nominated[hits.photos, broad[hits.topics]] = True
    topics, batches = broad[hits.strongest()], np.array_split(np.arange(len(pictures)), len(pictures) // _AT_ONCE + 1)
    likeness = np.zeros(len(pictures))
    for _ in range(_ROUNDS):
        sums = sum(_one_hot(topics[batch], nominated.shape[1]).T @ looks.of(pictures[batch]) for batch in batches)
        for batch in batches:
            cosines = nominated[batch] * _cosines(looks.of(pictures[batch]), topics[batch], np.asarray(sums))
            likeness[batch] = cosines.max(axis=1)
            topics[batch] = np.where(likeness[batch] >= looks.belongs_from, cosines.argmax(axis=1), _NONE)
    order = np.argsort(-likeness, kind="stable")
    found = {topic: pictures[order[topics[order] == topic]].tolist() for topic in set(topics.tolist()) - {_NONE}}
    return {topic: each for topic, each in found.items() if len(each) >= FEWEST_MEMBERS}


def _one_hot(topics: np.ndarray, count: int) -> np.ndarray:
    return (topics[:, None] == np.arange(count)).astype(np.float32)


def _cosines(looks: np.ndarray, topics: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Compare each photo with each topic's other members, since in a small one it would mostly match itself."""
    cosines, has_topic = looks @ unit_rows(sums).T, topics != _NONE
    others = sums[topics[has_topic]] - looks[has_topic]
    cosines[has_topic, topics[has_topic]] = np.einsum("pd,pd->p", looks[has_topic], unit_rows(others))
    return cosines

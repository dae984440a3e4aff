"""A library's pictures in the forms that matching needs."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import cv2
import numpy as np

from inlier.engine.cdvs.features import Features
from inlier.engine.kinds import FEATURES, THUMBNAIL, WORDS
from inlier.engine.matching.verification import View
from inlier.engine.signatures.layout import WORD
from inlier.engine.store import derived
from inlier.engine.store.connection import Reader, Store

_SCANNED_AT_ONCE = 4096  # pictures


def stored_features(reader: Reader, picture: int) -> Features | None:
    data = derived.get(reader, FEATURES.name, picture)
    return Features.from_bytes(data) if data else None


def stored_words(reader: Reader, picture: int) -> np.ndarray:
    """Return a WORD for each feature, or none if the picture lacks them."""
    return np.frombuffer(derived.get(reader, WORDS.name, picture) or b"", WORD)


def stored_thumbnail(store: Store, picture: int) -> np.ndarray:
    """Return RGB pixels, or a single black one if the picture has no thumbnail."""
    with store.reading() as reader:
        jpeg = derived.get(reader, THUMBNAIL.name, picture)
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB) if jpeg else None
    return np.zeros((1, 1, 3), np.uint8) if pixels is None else pixels


def stored_view(store: Store, picture: int) -> View | None:
    """Return None if the picture has no features, as after a repair until its file has been read again."""
    with store.reading() as reader:
        features = stored_features(reader, picture)
    return None if features is None else View(lambda: features, partial(stored_thumbnail, store, picture))


def best_by_scanning(
    reader: Reader, kind: str, score: Callable[[list[bytes]], np.ndarray], count: int
) -> dict[int, float]:
    """Score every picture's row of a kind, and give the highest scores by picture, best first."""
    pictures: list[int] = []
    parts, rows = [np.empty(0)], derived.every(reader, kind)
    while batch := dict(islice(rows, _SCANNED_AT_ONCE)):
        pictures += batch
        parts.append(score([*batch.values()]))
    scores = np.concatenate(parts)
    return {pictures[at]: float(scores[at]) for at in sorted(highest(scores, count), key=lambda at: -scores[at])}


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the places of the highest scores, in no order."""
    return np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))

"""A library's pictures in the forms that matching needs."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice

import numpy as np

from inlier.engine.analysis import thumbnail_pixels, zoomed_pixels
from inlier.engine.cdvs.features import Features
from inlier.engine.disk import is_at_hand
from inlier.engine.errors import UnreadablePicture
from inlier.engine.kinds import DENSE, FEATURES, THUMBNAIL, WORDS
from inlier.engine.matching.view import View
from inlier.engine.results import Photo
from inlier.engine.signatures.layout import WORD
from inlier.engine.store import derived, photos
from inlier.engine.store.connection import Reader, Store

_SCANNED_AT_ONCE = 4096  # pictures


def stored_features(reader: Reader, picture: int) -> Features | None:
    data = derived.get(reader, FEATURES.name, picture)
    return Features.from_bytes(data) if data else None


def stored_words(reader: Reader, picture: int) -> np.ndarray:
    """Return a WORD for each feature, or none if the picture lacks them."""
    return np.frombuffer(derived.get(reader, WORDS.name, picture) or b"", WORD)


def stored_thumbnail(store: Store, picture: int) -> np.ndarray:
    with store.reading() as reader:
        return thumbnail_pixels(derived.get(reader, THUMBNAIL.name, picture))


def stored_view(store: Store, picture: int) -> View | None:
    """Return None if the picture has no features, as after a repair until its file has been read again."""

    def stored(kind: str) -> bytes | None:
        with store.reading() as reader:
            return derived.get(reader, kind, picture)

    def files() -> list[Photo]:
        with store.reading() as reader:
            return photos.by_picture(reader, [picture])[picture]

    if not (features := stored(FEATURES.name)):
        return None
    return View(
        lambda: Features.from_bytes(features),
        lambda: stored_thumbnail(store, picture),
        lambda zoom: _pixels_of_any(files(), zoom),
        lambda: np.frombuffer(dense, np.int8) if (dense := stored(DENSE.name)) else None,
        lambda: next((photo.exposed for photo in files()), None),
    )


def _pixels_of_any(files: list[Photo], zoom: float) -> np.ndarray | None:
    for photo in filter(is_at_hand, files):
        with suppress(UnreadablePicture):
            return zoomed_pixels(photo.source, zoom)
    return None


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

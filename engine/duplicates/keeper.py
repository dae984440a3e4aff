"""Which file of a group is the best one to keep, and why."""

from collections.abc import Callable, Collection

import cv2
import numpy as np

from inlier.engine.duplicates.enlargement import resolves_more
from inlier.engine.duplicates.original import Inspector, Original
from inlier.engine.duplicates.safety import Safety
from inlier.engine.duplicates.shrinking import is_shrunk_from
from inlier.engine.images.containers import zeroed_sectors
from inlier.engine.images.formats import RAW_EXTENSIONS
from inlier.engine.results import Photo

Narrowing = Callable[[list[Photo]], list[Photo]]

_SMALLER = 0.9  # of the pixels; closer sizes count as one
_WRECKED = 80  # JPEG's mean step at quality 35, below which its blocks show
_STAND_IN = 0.25  # of the pixels; a clean file that is smaller still is no match for a wrecked one
_TINT = 2.0  # levels of chroma that saving adds to a grey picture
_SAME_HOUR = 3600  # seconds; files that were copied in one go are equally old


def is_smaller(photo: Photo, other: Photo) -> bool:
    return photo.area < _SMALLER * other.area


def choose_keeper(
    photos: list[Photo],
    full_frames: Collection[int],
    safety: Safety,
    inspector: Inspector,
    thumbnail: Callable[[int], np.ndarray],
) -> tuple[Photo, str]:
    """Narrow the versions down by one merit after another. Return the keeper, and a sentence that says why."""
    merits: dict[str, Narrowing] = {
        "is your choice": _best_by(safety.is_chosen),
        "is undamaged": lambda rivals: _sound(rivals, inspector),
        "has the full frame": _best_by(lambda photo: photo.picture in full_frames),
        "is the RAW file": _best_by(lambda photo: photo.path.suffix.lower() in RAW_EXTENSIONS),
        "is in colour": _best_by(lambda photo: _has_colour(thumbnail(photo.picture))),
        "is not heavily compressed": lambda rivals: _unwrecked(rivals, inspector),
        "has the most real detail": lambda rivals: _sharpest(rivals, inspector),
        "has the camera's metadata": _best_by(lambda photo: sum(map(bool, (photo.exposed, photo.camera, photo.place)))),
        "is in the richer format": _best_by(lambda photo: bool(inspector.ask(lambda it: it.is_deep, photo))),
        "is in a folder that you prefer": _best_by(safety.is_preferred),
        "is the oldest": _oldest,
        "is the largest file": _best_by(lambda photo: photo.file_size),
    }
    reasons = []
    for reason, narrow in merits.items():
        if len(photos) > 1 and len(remaining := narrow(photos)) < len(photos):
            reasons.append(reason)
            photos = remaining
    return photos[0], f"It {' and '.join(reasons[:2])}." if reasons else "They are equally good; this one came first."


def _best_by(merit: Callable[[Photo], float]) -> Narrowing:
    def narrow(rivals: list[Photo]) -> list[Photo]:
        merits = [merit(photo) for photo in rivals]
        best = max(merits)
        return [photo for photo, own in zip(rivals, merits, strict=True) if own == best]

    return narrow


def _oldest(rivals: list[Photo]) -> list[Photo]:
    first = min(photo.modified for photo in rivals)
    return [photo for photo in rivals if (photo.modified - first).total_seconds() < _SAME_HOUR]


def _sound(rivals: list[Photo], inspector: Inspector) -> list[Photo]:
    """Drop the files known to be damaged. Among files of one length, those with more zeroed sectors are too."""

    def holes(original: Original) -> int:
        return zeroed_sectors(original.photo.path.read_bytes())

    by_length: dict[int, list[Photo]] = {}
    for photo in _best_by(lambda photo: not photo.damaged)(rivals):
        by_length.setdefault(photo.file_size, []).append(photo)
    fewest_holes = _best_by(lambda photo: -(inspector.ask(holes, photo) or 0))
    return [photo for twins in by_length.values() for photo in (fewest_holes(twins) if len(twins) > 1 else twins)]


def _has_colour(pixels: np.ndarray) -> bool:
    chroma = cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)[..., 1:].astype(np.float32) - 128
    return bool(np.quantile(np.abs(chroma), 0.99) > _TINT)


def _unwrecked(rivals: list[Photo], inspector: Inspector) -> list[Photo]:
    """Drop each heavily compressed file that has a clean rival, unless that rival was made from it."""
    wrecked = [photo for photo in rivals if inspector.ask(lambda it: it.coarseness > _WRECKED, photo)]
    clean = max((photo for photo in rivals if photo not in wrecked), key=lambda photo: photo.area, default=None)

    def is_beaten(photo: Photo) -> bool:
        if not clean or clean.area < _STAND_IN * photo.area:
            return False
        return not (is_smaller(clean, photo) and inspector.ask(is_shrunk_from, clean, photo))

    return [photo for photo in rivals if not (photo in wrecked and is_beaten(photo))]


def _sharpest(rivals: list[Photo], inspector: Inspector) -> list[Photo]:
    """Keep the largest files, once those that only enlarge the next smaller one are out."""
    ordered = sorted(rivals, key=lambda photo: photo.area, reverse=True)
    while smaller := next((photo for photo in ordered if is_smaller(photo, ordered[0])), None):
        if inspector.ask(resolves_more, ordered[0], smaller) is not False:
            break
        ordered.pop(0)
    return [photo for photo in ordered if not is_smaller(photo, ordered[0])]

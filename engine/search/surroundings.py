"""Finding a boxed detail by what surrounds it.

A distant detail has too few keypoints to be found alone. But where the whole picture matches a photo, the transform
says where in that photo the detail must lie, and its pixels can be looked for just there.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from inlier.engine.analysis import thumbnail_pixels
from inlier.engine.cdvs.canvas import rescaling
from inlier.engine.control import Control
from inlier.engine.disk import is_at_hand
from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.decode import decode
from inlier.engine.kinds import THUMBNAIL
from inlier.engine.matching.outline import area, frame, overlap, project, relation
from inlier.engine.results import Match, Photo, Reason, Verdict
from inlier.engine.search.query import PictureQuery
from inlier.engine.store import derived
from inlier.engine.store.connection import Reader

_LEAST_IN_VIEW = 0.75  # of the box
_PATCH, _SMALLEST_PATCH = 64, 28  # pixels across; a smaller patch correlates by chance
_PARALLAX = 0.4  # of the box; a detail that stands out of the fitted plane is displaced by up to this
_LEAST_CORRELATION = 0.42  # other content in the same place reaches about .35
_ENOUGH_INLIERS = 3  # within the box; one or two may belong to what is just outside it
_BAND = 0.8, 3.0  # the blurs whose difference keeps shapes, and drops noise and lighting
_BEST_SAME_PHOTO = 2.999  # a score; a part of a file is never identical to it


def by_surroundings(
    query: PictureQuery, whole_matches: Iterable[Match], reader: Reader, control: Control
) -> Iterator[Match]:
    """Of the matches of the whole picture, yield those that show the region which `query` is."""
    placed = query.placed(query.views[0])
    from_box = placed.to_original @ rescaling(query.size, placed.features.size)
    for match in whole_matches:
        control.checkpoint()
        if match.homography is None:
            continue
        to_photo, photo = match.homography @ from_box, match.photo
        seen = overlap(to_photo, frame(query.size), frame((photo.width, photo.height)))
        if area(seen) < _LEAST_IN_VIEW * area(frame(query.size)):
            continue
        shown = project(from_box, seen)
        if (
            _inliers_in(shown, match) >= _ENOUGH_INLIERS
            or _correlation(query, match, to_photo, seen, reader) >= _LEAST_CORRELATION
        ):
            yield _for_the_box(match, shown, query.size)


def _inliers_in(polygon: np.ndarray, match: Match) -> int:
    """A keypoint with several directions counts once."""
    spots = np.unique(match.inlier_lines[:, 0, :2].round(), axis=0)
    return sum(cv2.pointPolygonTest(polygon.astype(np.float32), spot, False) > 0 for spot in spots.tolist())


def _correlation(query: PictureQuery, match: Match, to_photo: np.ndarray, seen: np.ndarray, reader: Reader) -> float:
    """Compare the box with the photo, near the place that is predicted for it."""
    photo, across = match.photo, area(project(to_photo, seen)) ** 0.5
    pixels = _pixels_of(photo, min(_PATCH / across, 1), reader)
    zoom = pixels.shape[1] / photo.width
    side = min(_PATCH, across * zoom, area(seen) ** 0.5)
    size = np.rint(np.array(query.size) * side / area(seen) ** 0.5).astype(int).clip(1)
    if side < _SMALLEST_PATCH:
        return 0
    margin = round(_PARALLAX * side)
    to_pixels = rescaling((photo.width, photo.height), pixels.shape[1::-1]) @ to_photo
    from_window = to_pixels @ rescaling(size, query.size) @ [[1, 0, -margin], [0, 1, -margin], [0, 0, 1]]
    smooth = cv2.GaussianBlur(pixels, (0, 0), max(0.4 * across * zoom / side, 0.3))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    window = cv2.warpPerspective(smooth, from_window, size + 2 * margin, None, flags, cv2.BORDER_REPLICATE)
    patch = cv2.resize(query.picture.pixels, size, interpolation=cv2.INTER_AREA)
    scores = cv2.matchTemplate(_shapes(window), _shapes(patch), cv2.TM_CCOEFF_NORMED)
    return float((-scores if match.negative else scores).max())


def _shapes(pixels: np.ndarray) -> np.ndarray:
    """Keep the middle frequencies, and even out their contrast, so that one strong edge can't carry a match."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    band = cv2.GaussianBlur(grey, (0, 0), _BAND[0]) - cv2.GaussianBlur(grey, (0, 0), _BAND[1])
    return band / np.sqrt(cv2.GaussianBlur(band * band, (0, 0), _BAND[1]) + 4)


def _pixels_of(photo: Photo, scale: float, reader: Reader) -> np.ndarray:
    """Give the thumbnail, unless more is wanted and the file is at hand."""
    small = thumbnail_pixels(derived.get(reader, THUMBNAIL.name, photo.picture))
    if (small.shape[1] < scale * photo.width or photo.time is not None) and is_at_hand(photo):
        with suppress(UnreadablePicture):
            return decode(photo.source, lambda *_: scale).pixels
    return small


def _for_the_box(match: Match, shown: np.ndarray, size: tuple[int, int]) -> Match:
    """Describe a match of the whole picture as one of the part that is `shown`."""
    assert match.homography is not None
    photo, is_one_photo = match.photo, match.verdict is not Verdict.SAME_SUBJECT
    return replace(
        match,
        verdict=Verdict.SAME_PHOTO if is_one_photo else Verdict.SAME_SUBJECT,
        reason=Reason.SURROUNDINGS,
        relation=relation(match.homography, shown, size, (photo.width, photo.height)) if is_one_photo else None,
        outline=np.array([shown, project(match.homography, shown)]),
        score=min(match.score, _BEST_SAME_PHOTO),
    )

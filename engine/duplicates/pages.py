"""Whether two pages or screens say the same, down to a digit."""

from contextlib import suppress

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import canvas_size, rescaling
from inlier.engine.duplicates.original import Original
from inlier.engine.matching.outline import frame, project, zoom_at

_ALIGNING_SIZE = 1200  # pixels; the whole page fixes six parameters to a small part of a pixel
_STROKE = 0.9  # the blur, in pixels, that evens out sharpness and leaves the thinnest legible stroke
# A changed stroke differs by more than half of the ink's contrast. Resampling and heavy JPEG stay below this.
_OF_CONTRAST, _FLOOR = 0.3, 14
_MARGIN = 4  # pixels at the edge of the overlap, where resampling has no neighbours


def pages_agree(homography: np.ndarray, whole: Original, part: Original) -> bool:
    """Compare at the coarser file's full resolution. The homography leads from the part's canvas to the whole's."""
    a, b = (np.asarray(page.image.convert("L")) for page in (part, whole))
    between = np.linalg.inv(_to_canvas(b)) @ homography @ _to_canvas(a)
    zoom = zoom_at(between, frame(a.shape[::-1]).mean(axis=0))
    (a, shrink_a), (b, shrink_b) = _shrunk(a, zoom), _shrunk(b, 1 / zoom)
    between = _refined(a, b, shrink_b @ between @ np.linalg.inv(shrink_a))

    def onto_a(image: np.ndarray, way: int) -> np.ndarray:
        return cv2.warpPerspective(image, between, a.shape[::-1], flags=way | cv2.WARP_INVERSE_MAP)

    shared = cv2.erode(onto_a(np.ones_like(b), cv2.INTER_NEAREST), np.ones((2 * _MARGIN + 1,) * 2), borderValue=[0]) > 0
    if not shared.any():
        return False
    first, second = (cv2.GaussianBlur(image, (0, 0), _STROKE) for image in (a, onto_a(b, cv2.INTER_CUBIC)))
    second = _toned_like(second, first, shared)
    contrast = np.maximum(*(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((7, 7))) for image in (first, second)))
    allowed = cv2.convertScaleAbs(contrast, alpha=_OF_CONTRAST, beta=_FLOOR)
    return not (shared & (cv2.absdiff(first, second) > allowed)).any()


def _to_canvas(grey: np.ndarray) -> np.ndarray:
    return rescaling(grey.shape[::-1], canvas_size(*grey.shape[::-1]))


def _shrunk(grey: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """Shrink if `scale` is below 1. Return the picture, and the homography to it."""
    width, height = (max(1, round(side * min(scale, 1))) for side in grey.shape[::-1])
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA), rescaling(grey.shape[::-1], (width, height))


def _refined(a: np.ndarray, b: np.ndarray, between: np.ndarray) -> np.ndarray:
    """Keypoints on the canvas leave full-size pages a pixel or more apart, so align the pixels themselves."""
    scale = _ALIGNING_SIZE / max(a.shape)
    (small_a, shrink_a), (small_b, shrink_b) = _shrunk(a, scale), _shrunk(b, scale)
    rough = shrink_b @ between @ np.linalg.inv(shrink_a)
    corners = frame(small_a.shape[::-1])
    affine = np.linalg.lstsq(np.column_stack([corners, np.ones(4)]), project(rough, corners))[0].T.astype(np.float32)
    with suppress(cv2.error):  # it does not converge on pages that differ much
        until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-5
        affine = cv2.findTransformECC(small_a, small_b, affine, cv2.MOTION_AFFINE, until)[1]
    return np.linalg.inv(shrink_b) @ np.vstack([affine, [0, 0, 1]]) @ shrink_a


def _toned_like(grey: np.ndarray, model: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Apply the tone curve that brings `grey` closest to `model`, so that a brightened copy still agrees."""
    levels, wanted = grey[::3, ::3][shared[::3, ::3]], model[::3, ::3][shared[::3, ::3]]
    counts = np.bincount(levels, minlength=256)
    means = np.bincount(levels, wanted, minlength=256) / np.maximum(counts, 1)
    # A smooth curve, or it would explain away a mark in a tone that nothing else on the page has.
    powers = np.vander(np.linspace(0, 1, 256), 4)
    weights = np.sqrt(counts)
    curve = powers @ np.linalg.lstsq(powers * weights[:, None], means * weights)[0]
    return cv2.LUT(grey, np.rint(curve).clip(0, 255).astype(np.uint8))

"""The grey picture, of a standard size, in which features are found."""

import cv2
import numpy as np

LONG_SIDE = 640
PANORAMA_SHORT_SIDE = 360
LONGEST_SIDE = 16_000

# Lifting the shadows lets a dim photo offer the same keypoints as a bright one.
_TONE_CURVE = (255 * ((np.arange(256) + 4) / 259) ** 0.5).astype(np.float32)


def canvas_scale(width: int, height: int) -> float:
    """640 px on the long side, except that a panorama keeps enough of its short side to be found from one part."""
    long, short = max(width, height), min(width, height)
    return max(LONG_SIDE / long, min(PANORAMA_SHORT_SIDE / short, LONGEST_SIDE / long, 1))


def canvas_size(width: int, height: int) -> tuple[int, int]:
    scale = canvas_scale(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def paint_canvas(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if grey.shape[::-1] != size:
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA if size[0] < grey.shape[1] else cv2.INTER_CUBIC)
    return cv2.LUT(grey, _TONE_CURVE)


def rescaling(source: tuple[float, float], target: tuple[float, float]) -> np.ndarray:
    """The homography between two sizes of one picture, with pixel centres at whole numbers."""
    x, y = target[0] / source[0], target[1] / source[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])

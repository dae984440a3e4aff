"""The Gaussian scale space."""

import math

import cv2
import numpy as np

SIGMAS = (1.6, 1.6 * 2**0.5, 3.2, 3.2 * 2**0.5)
_CAMERA_BLUR = 0.5
_SMALLEST_SIDE = 40


def build_pyramid(canvas: np.ndarray) -> list[np.ndarray]:
    """Return an array for each octave, of four ever more blurred images."""
    shapes = [canvas.shape]
    while min(shapes[-1]) > _SMALLEST_SIDE:
        shapes.append(tuple((side + 1) // 2 for side in shapes[-1]))
    # One block, which the allocator hands back for the next photo without page faults.
    ends = np.cumsum([len(SIGMAS) * rows * columns for rows, columns in shapes])
    blocks = np.split(np.empty(ends[-1], np.float32), ends[:-1])
    octaves = [block.reshape(-1, *shape) for block, shape in zip(blocks, shapes, strict=True)]
    for index, octave in enumerate(octaves):
        if index == 0:
            _blur(canvas, _CAMERA_BLUR, SIGMAS[0], octave[0])
        else:
            octave[0] = octaves[index - 1][2, ::2, ::2]
        for level in range(1, len(SIGMAS)):
            _blur(octave[level - 1], SIGMAS[level - 1], SIGMAS[level], octave[level])
    return octaves


def _blur(image: np.ndarray, present: float, wanted: float, out: np.ndarray) -> None:
    sigma = math.sqrt(wanted**2 - present**2)
    taps = 2 * math.ceil(3.5 * sigma) + 1
    cv2.GaussianBlur(image, (taps, taps), sigma, dst=out, borderType=cv2.BORDER_REPLICATE)

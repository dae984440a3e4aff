"""The Gaussian scale space."""

import math

import numpy as np

from inlier.engine.kernel import Number, helper, kernel

Rows = tuple[np.ndarray, np.ndarray]

SIGMAS = (1.6, 1.6 * 2**0.5, 3.2, 3.2 * 2**0.5)
_CAMERA_BLUR = 0.5
_SMALLEST_SIDE = 40
_REACH = 3.5  # deviations; the rest of a Gaussian is under a thousandth of it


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
    reach = 2 * math.ceil(_REACH * sigma / 2)
    weights = np.exp(-((np.arange(-reach, reach + 1) / sigma) ** 2) / 2)
    half = (weights[reach:] / weights.sum()).astype(np.float32)
    _convolve(image, half, np.empty(image.shape[1] + 2 * reach, np.float32), out)


@kernel
def _convolve(image: np.ndarray, weights: np.ndarray, line: np.ndarray, out: np.ndarray) -> None:
    """Blur down and then across, repeating the edges, in two thirds of OpenCV's time.

    `weights` go from the centre outwards. They are taken two at a time, so their reach must be even.
    """
    (height, width), reach = image.shape, len(weights) - 1
    middle = line[reach : reach + width]
    for y in range(height):
        for x in range(width):
            middle[x] = weights[0] * image[y, x]
        for near in range(1, reach, 2):
            up, down = max(y - near, 0), min(y + near, height - 1)
            further = image[max(up - 1, 0)], image[min(down + 1, height - 1)]
            _add(weights[near], (image[up], image[down]), weights[near + 1], further, middle)
        for at in range(reach):
            line[at], line[reach + width + at] = middle[0], middle[-1]
        for x in range(width):
            out[y, x] = weights[0] * middle[x]
        for near in range(1, reach, 2):
            left, right = reach - near, reach + near
            further = line[left - 1 :], line[right + 1 :]
            _add(weights[near], (line[left:], line[right:]), weights[near + 1], further, out[y])


@helper
def _add(weight: Number, rows: Rows, other_weight: Number, other_rows: Rows, out: np.ndarray) -> None:
    (a, b), (c, d) = rows, other_rows
    for x in range(len(out)):
        out[x] += weight * (a[x] + b[x]) + other_weight * (c[x] + d[x])

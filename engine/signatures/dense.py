"""The vector that the graph holds: a projection of the Fisher vector, joined with one of a colour histogram."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inlier.engine.cdvs.gradients import unit_rows
from inlier.engine.signatures.layout import TEXTURE
from inlier.engine.signatures.vector import row_dots
from inlier.engine.tables import Tables

_ENOUGH_FEATURES = 60  # with fewer, the Fisher vector is mostly noise, and colour takes over
_STEPS = 400


def colour_histogram(pixels: np.ndarray) -> np.ndarray:
    hsv = cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV)
    return unit_rows(cv2.calcHist([hsv], [0, 1, 2], None, [18, 5, 3], [0, 180, 0, 256, 0, 256]).ravel() ** 0.3)


@dataclass(frozen=True, eq=False)
class Projection(Tables):
    """A projection onto half-whitened principal axes."""

    axes: np.ndarray  # axis x input, in whole numbers that fit a signed byte
    gains: np.ndarray
    offsets: np.ndarray

    def __call__(self, vector: np.ndarray) -> np.ndarray:
        return unit_rows(row_dots(self._bytes, vector.astype(np.float32)) * self.gains - self.offsets)

    @cached_property
    def _bytes(self) -> np.ndarray:
        return self.axes.astype(np.int8)


def dense_vector(texture: np.ndarray, colour: np.ndarray, features: int) -> np.ndarray:
    """Join the two unit vectors. `features` says how many the texture rests on."""
    joined = np.concatenate([min(features / _ENOUGH_FEATURES, 1) * texture, colour])
    return np.rint(unit_rows(joined) * _STEPS).clip(-127, 127).astype(np.int8)


def likeness(query: np.ndarray, stored: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give each stored vector's likeness in texture and in colour. Each is about 1 for a picture and itself."""
    products = stored * (query * np.float32(2 / _STEPS**2))
    return products[:, :TEXTURE].sum(axis=1), products[:, TEXTURE:].sum(axis=1)

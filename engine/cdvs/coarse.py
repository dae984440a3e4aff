"""What a descriptor file adds to CDVS, in a few bits: each keypoint's scale and angle, and the picture's colours."""

import math

import numpy as np

COLOUR_BYTES = 16
_SCALES = np.geomspace(2, 32, 8)  # pixels; matching allows a scale to be off by more than one step
_ANGLES = 32
_COLOUR_STEP = 0.125  # the usual size of an element in a unit vector of 64
_COLOUR_LEVELS = np.array([-1.5, -0.5, 0.5, 1.5]) * _COLOUR_STEP


def pack_frames(points: np.ndarray) -> np.ndarray:
    """Give a byte for each keypoint: three bits of scale above five of angle."""
    scales = np.abs(np.log(points["scale"][:, None] / _SCALES)).argmin(axis=1)
    angles = np.rint(points["angle"] * (_ANGLES / math.tau)).astype(int) % _ANGLES
    return (scales * _ANGLES + angles).astype(np.uint8)


def unpack_frames(packed: np.ndarray) -> np.ndarray:
    """Give rows of a scale and an angle."""
    return np.column_stack([_SCALES[packed // _ANGLES], packed % _ANGLES * (math.tau / _ANGLES)])


def pack_colour(colour: np.ndarray) -> np.ndarray:
    """Give two bits for each element of a unit vector."""
    levels = np.abs(colour[:, None] - _COLOUR_LEVELS).argmin(axis=1)
    return np.packbits(np.column_stack(np.divmod(levels, 2)))


def unpack_colour(packed: np.ndarray) -> np.ndarray:
    colour = _COLOUR_LEVELS[np.unpackbits(packed).reshape(-1, 2) @ (2, 1)]
    return colour / np.linalg.norm(colour)

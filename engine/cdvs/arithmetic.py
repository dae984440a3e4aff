"""A binary arithmetic coder. One routine both writes and reads, so that the two can't drift apart."""

import numpy as np

from inlier.engine.kernel import helper

ONE = 1 << 16  # probabilities are in these units
_HALF, _QUARTER = 1 << 31, 1 << 30
_LOW, _HIGH, _VALUE, _PENDING, _PLACE, _WRITING = range(6)


def start_writing() -> np.ndarray:
    return np.array([0, 2 * _HALF - 1, 0, 0, 0, 1], np.int64)


def start_reading(bits: np.ndarray) -> np.ndarray:
    value = sum(bit << (31 - place) for place, bit in enumerate(bits[:32].tolist()))
    return np.array([0, 2 * _HALF - 1, value, 0, 32, 0], np.int64)


def finish_writing(coder: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """A reader takes zeros past the end, so a single one settles the last interval."""
    return np.append(bits[: coder[_PLACE]], np.uint8(1))


@helper
def code(coder: np.ndarray, bits: np.ndarray, chance_of_yes: int, yes: bool) -> bool:
    """Write `yes`, or ignore it and read. `bits` holds a bit a byte; what does not fit is dropped."""
    low, high, value = coder[_LOW], coder[_HIGH], coder[_VALUE]
    split = low + (high - low + 1) * chance_of_yes // ONE
    if not coder[_WRITING]:
        yes = value < split
    low, high = (low, split - 1) if yes else (split, high)
    while high < _HALF or low >= _HALF or (low >= _QUARTER and high < _HALF + _QUARTER):
        offset = 0 if high < _HALF else _HALF if low >= _HALF else _QUARTER
        low, high, value = 2 * (low - offset), 2 * (high - offset) + 1, 2 * (value - offset)
        if not coder[_WRITING]:
            value += bits[coder[_PLACE]] if coder[_PLACE] < len(bits) else 0
            coder[_PLACE] += 1
        elif offset == _QUARTER:
            coder[_PENDING] += 1
        else:
            for at in range(min(1 + coder[_PENDING], len(bits) - coder[_PLACE])):
                bits[coder[_PLACE]] = (offset == _HALF) == (at == 0)
                coder[_PLACE] += 1
            coder[_PENDING] = 0
    coder[_LOW], coder[_HIGH], coder[_VALUE] = low, high, value if not coder[_WRITING] else 0
    return yes

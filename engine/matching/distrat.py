"""DISTRAT (Lepsøy, Francini, Cordara and Gusmão, 2011): inliers from the statistics of log distance ratios."""

import numpy as np

_FEWEST, _MOST = 5, 300
_BIN = 0.2
_RATIO_BINS, _DISTANCE_BINS = 25, 50
_CHI_SQUARED = 33.2  # the 90th percentile at 24 degrees of freedom
_SATURATION = 5000  # pairs of matches are not independent, so their number is not taken at face value
_SMOOTHING = (0.0404, 0.9192, 0.0404)


def distrat(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The indices of the inliers among matched positions, which come best first."""
    count = min(len(a), _MOST)
    none = np.empty(0, np.int64)
    if count < _FEWEST:
        return none
    logs_a, logs_b = _log_distances(a[:count]), _log_distances(b[:count])
    upper = np.tri(count, k=-1, dtype=bool)
    bins = np.rint(logs_a - logs_b).astype(np.int64) + _RATIO_BINS // 2
    seen = bins[upper]
    observed = np.bincount(seen[(seen >= 0) & (seen < _RATIO_BINS)], minlength=_RATIO_BINS)
    if not (total := observed.sum()):
        return none

    by_chance = _outlier_density(logs_a[upper], logs_b[upper])
    effective = _SATURATION * -np.expm1(-total / _SATURATION)
    if (effective * (observed / total - by_chance) ** 2 / by_chance).sum() < _CHI_SQUARED:
        return none

    excess = observed - by_chance * (observed @ by_chance) / (by_chance @ by_chance)
    affinity = excess[bins.clip(0, _RATIO_BINS - 1)]
    np.fill_diagonal(affinity, 0)
    vector, value = affinity.sum(axis=1), 0.0
    for _ in range(4):
        vector = affinity @ (vector / (np.linalg.norm(vector) + 1e-12))
        value = float(np.linalg.norm(vector))
    vector *= np.sign(vector[np.abs(vector).argmax()])
    return np.sort(np.argsort(-vector)[: 1 + int(value / max(excess.max(), 1e-9) + 1e-6)])


def _log_distances(positions: np.ndarray) -> np.ndarray:
    """Give the logarithm of the distance between every two points, in units of a histogram's bin."""
    x, y = positions.T
    return np.log((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 + np.float32(1e-6)) / np.float32(2 * _BIN)


def _outlier_density(logs_a: np.ndarray, logs_b: np.ndarray) -> np.ndarray:
    """How the ratios would fall if the two point clouds had nothing to do with each other."""
    of_a, of_b = (
        np.bincount(np.rint(logs).astype(np.int64).clip(0, _DISTANCE_BINS - 1), minlength=_DISTANCE_BINS)
        for logs in (logs_a, logs_b)
    )
    lags = np.correlate(of_a, of_b, "full") + 1e-8
    first = _DISTANCE_BINS - 1 - _RATIO_BINS // 2
    return np.convolve(lags / lags.sum(), _SMOOTHING, "same")[first : first + _RATIO_BINS]

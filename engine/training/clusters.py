"""Principal axes and k-means, as the procedures use them."""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning


def principal_axes(covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Variances and axes (as columns), greatest first."""
    variances, axes = np.linalg.eigh(covariance)
    return variances[::-1], axes[:, ::-1]


def kmeans(vectors: np.ndarray, count: int, random: np.random.Generator, rounds: int = 10) -> KMeans:
    enough = np.resize(vectors, (max(len(vectors), count), vectors.shape[1]))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # few photos give equal centres
        return KMeans(count, init="random", n_init=1, max_iter=rounds, random_state=random.integers(2**31)).fit(enough)


def chunks(rows: np.ndarray, size: int = 8192) -> list[np.ndarray]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]

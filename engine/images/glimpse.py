"""Comparing frames quickly: line them up, and see which of their tiles agree."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

SIDE = 320  # pixels along a glimpse's longer side
_TILE = 20
_KEYPOINTS = 300
_FEWEST_INLIERS = 10
_DETAILED = 5  # grey levels of deviation; a tile with less shows only noise
_AGREES = 0.6  # a tile's likeness, which a shift of two pixels or so brings down to this


@dataclass(eq=False)
class Glimpse:
    grey: np.ndarray

    @classmethod
    def of(cls, grey: np.ndarray, side: float = SIDE) -> Glimpse:
        width, height = (max(_TILE, round(each * side / max(grey.shape))) for each in grey.shape[::-1])
        return cls(cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA))

    @property
    def is_flat(self) -> bool:
        return not self._detailed.any()

    def novelty(self, earlier: Glimpse, enough: float) -> float:
        """Give the share of this one's detail that an earlier one lacks. Below `enough` it may be too high."""
        if self.is_flat:
            return 0
        unaligned = float(np.mean(self.likeness(earlier, np.eye(3)) < _AGREES))
        if unaligned < enough or (homography := self.homography_to(earlier)) is None:
            return unaligned
        return min(unaligned, float(np.mean(self.likeness(earlier, homography) < _AGREES)))

    def likeness(self, other: Glimpse, homography: np.ndarray) -> np.ndarray:
        """Compare each detailed tile with its place in the other. It is 1 if they differ only in brightness."""
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, self.grey.shape[::-1]
        warped = cv2.warpPerspective(other._smooth, homography, size, flags=flags, borderValue=[np.nan])
        own, seen = self._tiles[self._detailed], _tiles_of(warped)[self._detailed]
        # The term of SSIM for contrast and structure, so a frame in a fade does not stand for the scene.
        return np.nan_to_num(2 * (own * seen).sum(axis=1) / (own**2 + seen**2).sum(axis=1)).clip(0)

    def homography_to(self, other: Glimpse) -> np.ndarray | None:
        (points, codes), (others, other_codes) = self._keypoints, other._keypoints
        if min(len(points), len(others)) < _FEWEST_INLIERS:
            return None
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(codes, other_codes)
        if len(matches) < _FEWEST_INLIERS:
            return None
        here, there = np.transpose([(match.queryIdx, match.trainIdx) for match in matches])
        homography, inliers = cv2.findHomography(points[here], others[there], cv2.USAC_FAST, 2, maxIters=300)
        is_sound = homography is not None and inliers.sum() >= _FEWEST_INLIERS and np.linalg.det(homography) > 1e-3
        return homography if is_sound else None

    @cached_property
    def _smooth(self) -> np.ndarray:
        return cv2.GaussianBlur(self.grey.astype(np.float32), (0, 0), 1)

    @cached_property
    def _tiles(self) -> np.ndarray:
        return _tiles_of(self._smooth)

    @cached_property
    def _detailed(self) -> np.ndarray:
        return self._tiles.std(axis=1) > _DETAILED

    @cached_property
    def _keypoints(self) -> tuple[np.ndarray, np.ndarray]:
        orb = cv2.ORB.create(_KEYPOINTS, nlevels=4, edgeThreshold=16, fastThreshold=10)
        keypoints, codes = orb.detectAndCompute(self.grey, None)
        return np.array([keypoint.pt for keypoint in keypoints], np.float32), codes


def _tiles_of(grey: np.ndarray) -> np.ndarray:
    """Give tile x pixel, each tile less its mean."""
    down, across = (side // _TILE for side in grey.shape)
    grid = grey[: down * _TILE, : across * _TILE].reshape(down, _TILE, across, _TILE)
    tiles = grid.swapaxes(1, 2).reshape(down * across, -1)
    return tiles - tiles.mean(axis=1, keepdims=True)

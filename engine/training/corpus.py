"""The photos that tables are trained on."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from inlier.engine.cdvs.canvas import canvas_scale
from inlier.engine.errors import InlierError, UnreadablePicture
from inlier.engine.images.decode import decode
from inlier.engine.images.document import Picture
from inlier.engine.paths import as_on_disk

OnProgress = Callable[[str, int, int], None]

_AHEAD = 64


@dataclass(frozen=True)
class View:
    """A photo, or a random warp of it."""

    path: Path
    warp: int | None = None  # its seed

    def picture(self) -> Picture:
        picture = decode(self.path, canvas_scale)
        return picture if self.warp is None else _warped(picture.pixels, np.random.default_rng(self.warp))


@dataclass(frozen=True)
class Corpus:
    photos: Sequence[Path]
    groups: Sequence[Sequence[Path]]  # each shows one subject
    seed: int
    features: int  # how many to sample for the mixture and the vocabulary
    on_progress: OnProgress

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that a procedure gives the same alone as with the others."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    def some_photos(self, count: int) -> list[Path]:
        return [self.photos[at] for at in self.random("photos").permutation(len(self.photos))[:count]]

    def matching_pairs(self, most_given: int, warps: int) -> list[tuple[View, View]]:
        given = [(View(a), View(b)) for group in self.groups for a, b in combinations(group[:8], 2)]
        random = self.random("pairs")
        made = [(View(path, int(random.integers(2**31))), View(path)) for path in self.some_photos(warps)]
        return [given[at] for at in random.permutation(len(given))[:most_given]] + made

    def each[Item, Result](self, stage: str, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """Yield the work's results in order, using all cores and passing over what cannot be read."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for start in range(0, len(items), _AHEAD):
                self.on_progress(stage, start, len(items))
                for future in [pool.submit(work, item) for item in items[start : start + _AHEAD]]:
                    if not isinstance(future.exception(), UnreadablePicture):
                        yield future.result()
        self.on_progress(stage, len(items), len(items))


def read_groups(file: Path) -> list[list[Path]]:
    """Read a JSON list of groups, each a list of paths relative to the file."""
    try:
        listed = json.loads(file.read_bytes())
        if not isinstance(listed, list) or not all(isinstance(group, list) for group in listed):
            raise TypeError("it has another shape")
        groups = [[as_on_disk(file.parent / name) for name in group] for group in listed]
    except (OSError, ValueError, TypeError) as error:
        raise InlierError(f"{file} should be a JSON list of lists of photo paths: {error}") from error
    if missing := next((path for group in groups for path in group if not path.is_file()), None):
        raise InlierError(f"{file} names {missing}, which is not there.")
    return [group for group in groups if len(group) > 1]


def _warped(pixels: np.ndarray, random: np.random.Generator) -> Picture:
    """Change a picture as if it were shot again: nearer, slanted, perhaps turned, in other light, and noisier."""
    height, width = pixels.shape[:2]
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (width / 2, height / 2)
    zoom = np.exp(random.uniform(-1.1, 0.3))
    turn = random.uniform(-np.pi, np.pi) if random.random() < 0.3 else random.normal(0, 0.1)
    seen = zoom * corners * random.uniform(0.7, 1.3, (4, 2))
    seen = seen @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
    seen += corners[2] * (1 + max(1 - zoom, 0) * random.uniform(-1, 1, 2))
    homography = cv2.getPerspectiveTransform(seen.astype(np.float32), (corners + corners[2]).astype(np.float32))
    warped = cv2.warpPerspective(pixels, homography, (width, height), borderValue=pixels.mean(axis=(0, 1)).tolist())
    light = (np.arange(256)[:, None] / 255) ** np.exp(random.normal(0, 0.3)) * random.uniform(170, 270, 3)
    lit = cv2.LUT(cv2.GaussianBlur(warped, (0, 0), random.uniform(0.3, 1.3)), light.astype(np.float32)[None])
    noisy = lit + 3 * random.standard_normal((height, width, 1), np.float32)
    return Picture(noisy.clip(0, 255).astype(np.uint8), width, height)

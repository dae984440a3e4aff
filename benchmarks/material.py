"""Photos to measure with, made from a few real ones. Each file depends only on its number, and is made once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import cv2
import numpy as np

_IN_A_FOLDER = 250
_CANVASES = (640, 480), (640, 426), (480, 640)


def make(folder: Path, count: int, suffix: str, encode: Callable[[int], bytes]) -> list[Path]:
    def write(number: int) -> Path:
        file = folder / f"{number // _IN_A_FOLDER:03}" / f"{number:06}{suffix}"
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            (unfinished := file.with_suffix(".part")).write_bytes(encode(number))
            unfinished.rename(file)
        return file

    cv2.setNumThreads(1)
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(write, range(count)))


def crowd(folder: Path, count: int, sources: Sequence[Path]) -> list[Path]:
    """Crops, warps and mosaics, in equal numbers."""
    read = cache(lambda at: cv2.imread(str(sources[at])))

    def encode(number: int) -> bytes:
        random = np.random.default_rng(number)
        width, height = _CANVASES[random.integers(len(_CANVASES))]
        if number % 3 < 2:
            pixels = _view(read(random.integers(len(sources))), (width, height), number % 3, random)
        else:
            tiles = [
                _view(read(at), (width // 2, height // 2), 0, random) for at in random.integers(len(sources), size=4)
            ]
            pixels = np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])])
        return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()

    return make(folder, count, ".jpg", encode)


def _view(pixels: np.ndarray, size: tuple[int, int], slant: int, random: np.random.Generator) -> np.ndarray:
    whole, frame = np.array(pixels.shape[1::-1]), np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * size / 2
    zoom = (whole / size).min() * random.uniform(0.55, 1)
    angle = slant * random.normal(0, 0.3)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    corners = zoom * (frame * (random.choice([-1, 1]), 1) + slant * random.normal(0, 40, (4, 2))) @ turn
    corners += whole / 2 + random.uniform(-0.5, 0.5, 2) * (whole - zoom * np.array(size))
    transform = cv2.getPerspectiveTransform(np.float32(corners), np.float32(frame + np.array(size) / 2))
    warped = cv2.warpPerspective(pixels, transform, size, borderMode=cv2.BORDER_REFLECT)
    return cv2.transform(warped, np.diag(random.uniform(0.85, 1.15, 3)))


def copies(folder: Path, count: int, originals: Sequence[Path]) -> list[Path]:
    """Files that differ only in bytes past the picture's end, so that each is decoded as the original would be."""
    contents = [original.read_bytes() for original in originals]
    tail = b"\0\0\0\x10free%8d"  # to HEIC, a box to be ignored
    return make(folder, count, originals[0].suffix, lambda number: contents[number % len(contents)] + tail % number)

"""Photos to measure with, made from a few real ones. Each file depends only on its number, and is made once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

_IN_A_FOLDER = 250
_CANVASES = (640, 480), (640, 426), (480, 640)
_COPY, _SECOND_SHOT = 1, 6  # the last digits of their numbers
_SHAKE = 5  # pixels by which each piece of a second shot has moved, as things at several distances do
_INVERSE = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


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
    """Crops, warps and mosaics, in equal numbers. Each overlaps many of the others."""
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
        return _jpeg(pixels)

    return make(folder, count, ".jpg", encode)


def collection(folder: Path, count: int, sources: Sequence[Path]) -> list[Path]:
    """Distinct collages. Of every ten files, one is a copy of another, and one a second shot of another."""
    read = cache(lambda at: cv2.imread(str(sources[at])))

    def encode(number: int) -> bytes:
        random = np.random.default_rng([number, 1])
        if (original := original_of(number)) is not None:
            return _edited(_collage(original, read, len(sources), 0), number // 10, random)
        is_second_shot = number % 10 == _SECOND_SHOT
        return _jpeg(_collage(number - is_second_shot, read, len(sources), _SHAKE * is_second_shot))

    return make(folder, count, ".jpg", encode)


def original_of(number: int) -> int | None:
    """Say which file of the collection this one is a copy of: the one before it."""
    return number - 1 if number % 10 == _COPY else None


def _collage(seed: int, read: Callable[[int], np.ndarray], sources: int, shake: float) -> np.ndarray:
    """Join six pieces of photos, each so turned and stretched that it seldom matches another from the same photo."""
    random, hand = np.random.default_rng(seed), np.random.default_rng([seed, 2])
    width, height = _CANVASES[random.integers(len(_CANVASES))]
    pixels, rows = np.empty((height, width, 3), np.uint8), (0, int(height * random.uniform(0.35, 0.65)), height)
    for top, bottom in pairwise(rows):
        for left, right in pairwise((0, *(width * random.uniform((0.25, 0.6), (0.4, 0.75))).astype(int), width)):
            photo, size = read(random.integers(sources)), np.array([right - left, bottom - top])
            stretch = np.diag([random.choice([-1, 1]) * (factor := random.uniform(1, 1.7)), 1 / factor])
            linear = _turn(random.uniform(0, 7)) @ stretch @ _turn(random.uniform(0, 7)) * random.uniform(0.7, 1.3)
            centre = photo.shape[1::-1] * random.uniform(0.25, 0.75, 2) + shake * hand.normal(size=2)
            to_photo = np.column_stack([linear, centre - linear @ size / 2])
            piece = cv2.warpAffine(photo, to_photo, size, flags=_INVERSE, borderMode=cv2.BORDER_REFLECT)
            pixels[top:bottom, left:right] = piece
    return pixels


def _edited(pixels: np.ndarray, turn: int, random: np.random.Generator) -> bytes:
    """Make a copy as people do, by each of five ways in turn."""
    match turn % 5:
        case 0:
            scale = random.uniform(0.4, 0.8)
            return _jpeg(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
        case 1:
            return _jpeg(pixels, quality=45)
        case 2:
            size = pixels.shape[:2] * random.uniform(0.55, 0.95, 2)
            top, left = ((pixels.shape[:2] - size) * random.random(2)).astype(int)
            return _jpeg(pixels[top : top + int(size[0]), left : left + int(size[1])])
        case 3:
            return _jpeg(np.rot90(pixels) if random.random() < 0.5 else pixels[:, ::-1])
    return _jpeg(cv2.transform(pixels, np.diag(random.uniform(0.85, 1.2, 3))))


def time_lapse(folder: Path, count: int, source: Path) -> list[Path]:
    """One view, in which only the light, the noise and a small passer-by change."""
    scene = cv2.imread(str(source))

    def encode(number: int) -> bytes:
        random = np.random.default_rng(number)
        pixels = cv2.add(scene * random.uniform(0.9, 1.1), random.normal(0, 2, scene.shape)).clip(0, 255)
        place = (scene.shape[1::-1] * random.random(2)).astype(int)
        return _jpeg(cv2.circle(pixels.astype(np.uint8), place, 15, random.integers(256, size=3).tolist(), -1))

    return make(folder, count, ".jpg", encode)


def _jpeg(pixels: np.ndarray, quality: int = 80) -> bytes:
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def _turn(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _view(pixels: np.ndarray, size: tuple[int, int], slant: int, random: np.random.Generator) -> np.ndarray:
    whole, frame = np.array(pixels.shape[1::-1]), np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * size / 2
    zoom = (whole / size).min() * random.uniform(0.55, 1)
    turn = _turn(slant * random.normal(0, 0.3))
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

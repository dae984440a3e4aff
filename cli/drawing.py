"""The picture that `inlier match --draw` saves."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from inlier.engine.api import Comparison, InlierError, is_descriptor, read_picture, source_at

_SIDE, _GAP, _MOST_LINES = 900, 16, 150
_LINE, _OUTLINE, _SHADOW = (86, 200, 255), (255, 190, 40), (20, 20, 20)
_MARK = "Software", "Inlier"


def save_drawing(a: Path, b: Path, comparison: Comparison, out: Path) -> None:
    if is_descriptor(a) or is_descriptor(b):
        raise InlierError("A descriptor file has no pixels to draw. The window shows its keypoints and lines.")
    if out.suffix.lower() != ".png":
        raise InlierError(f"The drawing is a PNG, so {out} needs a name that ends in .png.")
    if out.exists() and (out.samefile(a) or out.samefile(b) or not _is_replaceable(out)):
        raise InlierError(f"{out} is not an earlier drawing, and Inlier never replaces a picture. Choose another name.")
    pictures = [
        read_picture(source_at(*side), _SIDE) for side in ((a, comparison.query_position), (b, comparison.position))
    ]
    scales = np.array([_SIDE / max(picture.width, picture.height) for picture in pictures])
    sizes = np.ceil([(picture.width, picture.height) for picture in pictures] * scales[:, None]).astype(int)
    height = sizes[:, 1].max()
    corners = np.column_stack([[0, sizes[0, 0] + _GAP], (height - sizes[:, 1]) // 2])
    sheet = np.full((height, sizes[:, 0].sum() + _GAP, 3), _SHADOW, np.uint8)
    for picture, size, (left, top) in zip(pictures, sizes, corners, strict=True):
        sheet[top : top + size[1], left : left + size[0]] = cv2.resize(picture.pixels, size)

    lines = np.rint(comparison.inlier_lines[:_MOST_LINES, :, :2] * scales[:, None] + corners).astype(np.int32)
    outlines = np.rint(comparison.outline * scales[:, None, None] + corners[:, None]).astype(np.int32)
    if comparison.verified:
        cv2.polylines(sheet, list(lines), False, _LINE, 1, cv2.LINE_AA)
        cv2.polylines(sheet, list(outlines), True, _SHADOW, 4, cv2.LINE_AA)
        cv2.polylines(sheet, list(outlines), True, _OUTLINE, 2, cv2.LINE_AA)
    notes = PngImagePlugin.PngInfo()
    notes.add_text(*_MARK)
    Image.fromarray(sheet).save(out, pnginfo=notes, compress_level=1)


def _is_replaceable(file: Path) -> bool:
    try:
        with Image.open(file, formats=["PNG"]) as image:
            return _MARK in image.info.items()
    except OSError:
        return file.stat().st_size == 0

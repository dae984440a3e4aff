"""Sheets of prints, as a flatbed scanner or an album gives them. Each print is too small a part to be surely found."""

from collections.abc import Iterable

import cv2
import numpy as np

from inlier.engine.images.document import Picture
from inlier.engine.results import Match, Region, Verdict

_SIDE = 320  # pixels across which the sheet is looked at
_SAME_GROUND = 22  # levels by which uneven light changes the sheet's colour
_EDGE_ON_GROUND = 0.7  # of the picture's edge
_AREAS = 0.008, 0.5  # of the sheet; the first is a frame on a contact sheet
_RECTANGULAR = 0.8  # of the rectangle around it; a print's bright sky may melt into white paper
_SOLID = 0.6  # of its outline must differ from the ground, which a paragraph of type does not
_MOST_ASPECT = 2.2


def prints_on(picture: Picture) -> list[Region]:
    """Find the prints that lie apart on a plain ground, if there are several."""
    step = max(picture.pixels.shape[:2]) // _SIDE or 1
    pixels = np.ascontiguousarray(picture.pixels[::step, ::step])
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    ground = np.median(edge, axis=0)
    if np.mean(np.abs(edge - ground).max(axis=1) <= _SAME_GROUND) < _EDGE_ON_GROUND:
        return []
    figure = cv2.bitwise_not(cv2.inRange(pixels, ground - _SAME_GROUND, ground + _SAME_GROUND))
    solid = cv2.morphologyEx(figure, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    outlines = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    boxes = [cv2.boundingRect(outline) for outline in outlines if _is_print(outline, solid.size)]
    scale = picture.width / pixels.shape[1]
    return [Region(*(round(scale * each) for each in box)) for box in boxes] if len(boxes) > 1 else []


def _is_print(outline: np.ndarray, sheet: int) -> bool:
    width, height = cv2.minAreaRect(outline)[1]
    if not _AREAS[0] < width * height / sheet < _AREAS[1] or max(width, height) > _MOST_ASPECT * min(width, height):
        return False
    hull = cv2.contourArea(cv2.convexHull(outline))
    return hull > _RECTANGULAR * width * height and cv2.contourArea(outline) > _SOLID * hull


def is_accounted_for(region: Region, matches: Iterable[Match]) -> bool:
    """Whether the print in a region has been found already."""
    middle = region.x + region.width / 2, region.y + region.height / 2
    outlines = (match.outline[0] for match in matches if match.verdict in (Verdict.IDENTICAL, Verdict.SAME_PHOTO))
    return any(
        cv2.pointPolygonTest(outline.astype(np.float32), middle, False) > 0 for outline in outlines if len(outline)
    )

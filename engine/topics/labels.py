"""Partial labels for supervised topics: folder names, a CSV file, or regions from GPS tags."""

import csv
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from inlier.engine.errors import InlierError
from inlier.engine.images.formats import EXTENSIONS
from inlier.engine.results import Photo
from inlier.engine.topics.model import on_sphere
from inlier.engine.topics.seeding import UNLABELLED, clusters

_MOST_REGIONS = 30
_LABEL_HEADINGS = ("label", "labels", "class", "category")


class Labels(NamedTuple):
    by_picture: Mapping[int, Hashable]
    regions: np.ndarray = np.empty((0, 3))  # if each label is the index of one

    def numbers(self, pictures: Sequence[int]) -> np.ndarray:
        """Number each picture's label. A region keeps its own number."""
        known = range(len(self.regions)) if len(self.regions) else dict.fromkeys(self.by_picture.values())
        numbers: dict[Hashable, int] = {label: number for number, label in enumerate(known)}
        return np.array([numbers.get(self.by_picture.get(picture), UNLABELLED) for picture in pictures])


def labels_from(source: str | Path | None, photos: Sequence[Photo]) -> Labels:
    match source:
        case None:
            return Labels({})
        case "folders":
            labels = Labels({photo.picture: photo.path.parent for photo in photos})
        case "gps":
            labels = _regions({photo.picture: photo.place for photo in photos if photo.place})
        case _:
            labels = _from_table(Path(source), photos)
    if not 1 < len(set(labels.by_picture.values())) < len(labels.by_picture):
        raise InlierError("Learning from labels needs photos that share a label, and at least two different labels.")
    return labels


def _regions(places: Mapping[int, tuple[float, float]]) -> Labels:
    """Label each place with its region, found by k-means ([CTD] §4.2)."""
    if not places:
        return Labels({})
    count = min(len(set(places.values())), round((len(places) / 2) ** 0.5), _MOST_REGIONS)
    regions, centres = clusters(on_sphere(np.array([*places.values()])), max(count, 1))
    return Labels(dict(zip(places, regions.tolist(), strict=True)), centres / np.linalg.norm(centres, axis=1)[:, None])


def _from_table(file: Path, photos: Sequence[Photo]) -> Labels:
    """Read rows of a path, whole or relative to the file, and a label. Rows without a picture's name are headings."""
    try:
        lines = file.read_text("utf-8-sig").splitlines(keepends=True)
        if any("\0" in line for line in lines):  # no path can hold one
            raise UnicodeError("it has null characters")
        tables = [[[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=mark)] for mark in ",;\t"]
    except (OSError, UnicodeError, csv.Error) as error:
        raise InlierError(f"{file} can't be read as a CSV file in UTF-8: {error}") from error
    table = max(tables, key=lambda table: sum(len(row) > 1 and _path_column(row) is not None for row in table))
    label_column = _label_column(file, table)
    pictures = {_composed(photo.path): photo.picture for photo in photos}
    labels: dict[int, str] = {}
    for number, row in enumerate(table, 1):
        if (at := _path_column(row)) is not None and label_column < len(row) and row[label_column]:
            path = file.parent / row[at].replace("\\", "/")
            if not (picture := pictures.get(_composed(path.absolute())) or pictures.get(_composed(path.resolve()))):
                raise InlierError(f"Row {number} of {file} names {row[at]}, which is not in the library.")
            labels[picture] = normalize("NFKC", row[label_column]).casefold()
    return Labels(labels)


def _path_column(row: list[str]) -> int | None:
    return next((at for at, cell in enumerate(row) if Path(cell).suffix.lower() in EXTENSIONS), None)


def _label_column(file: Path, table: list[list[str]]) -> int:
    """Find the one filled column besides the paths, or else the one that a heading calls the label."""
    rows = [(row, _path_column(row)) for row in table]
    filled = {at for row, path in rows if path is not None for at, cell in enumerate(row) if cell and at != path}
    headings = [row for row, path in rows if path is None]
    named = {at for row in headings for at, cell in enumerate(row) if cell.casefold() in _LABEL_HEADINGS} & filled
    if len(filled) == 1 or len(named) == 1:
        return min(named or filled)
    if not filled:
        raise InlierError(f"{file} has no row with both a picture's path and a label.")
    columns = ", ".join(str(at + 1) for at in sorted(filled))
    raise InlierError(f"Columns {columns} of {file} could each hold the labels. Give one of them the heading “label”.")


def _composed(path: Path) -> str:
    return normalize("NFC", str(path))

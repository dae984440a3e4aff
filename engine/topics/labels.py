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
from inlier.engine.topics.model import clusters, on_sphere

_MOST_REGIONS = 30


class Labels(NamedTuple):
    by_content: Mapping[int, Hashable]
    regions: np.ndarray | None = None  # if each label is the index of one


def labels_from(source: str | Path | None, photos: Sequence[Photo]) -> Labels:
    match source:
        case None:
            return Labels({})
        case "folders":
            labels = Labels({photo.content: photo.path.parent for photo in photos})
        case "gps":
            labels = _regions({photo.content: photo.place for photo in photos if photo.place})
        case _:
            labels = _from_table(Path(source), photos)
    if not 1 < len(set(labels.by_content.values())) < len(labels.by_content):
        raise InlierError("Learning from labels needs photos that share a label, and at least two different labels.")
    return labels


def _regions(places: Mapping[int, tuple[float, float]]) -> Labels:
    if not places:
        return Labels({})
    count = min(len(set(places.values())), round((len(places) / 2) ** 0.5), _MOST_REGIONS)
    regions, centres = clusters(on_sphere(np.array([*places.values()])), max(count, 1))
    return Labels(dict(zip(places, regions.tolist(), strict=True)), centres / np.linalg.norm(centres, axis=1)[:, None])


def _from_table(file: Path, photos: Sequence[Photo]) -> Labels:
    """Rows of a path, whole or relative to the file, and a label, in either order. Other rows are headings."""
    try:
        lines = file.read_text("utf-8-sig").splitlines(keepends=True)
        tables = [[[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=mark)] for mark in ",;\t"]
    except (OSError, UnicodeError, csv.Error) as error:
        raise InlierError(f"{file} can't be read as a CSV file in UTF-8: {error}") from error
    contents = {_composed(photo.path): photo.content for photo in photos}
    labels: dict[int, str] = {}
    for number, row in enumerate(max(tables, key=lambda table: sum(len(row) > 1 for row in table)), 1):
        name = next((cell for cell in row if Path(cell).suffix.lower() in EXTENSIONS), None)
        label = next((cell for cell in row if cell and cell != name), None)
        if name and label:
            path = file.parent / name.replace("\\", "/")
            if not (content := contents.get(_composed(path.absolute())) or contents.get(_composed(path.resolve()))):
                raise InlierError(f"Row {number} of {file} names {name}, which is not in the library.")
            labels[content] = normalize("NFKC", label).casefold()
    return Labels(labels)


def _composed(path: Path) -> str:
    return normalize("NFC", str(path))

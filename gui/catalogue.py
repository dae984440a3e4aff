"""One reading of a library, arranged for display. It is made off the interface thread."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from os import sep
from os.path import dirname
from pathlib import Path

from inlier.engine.api import Library, Photo, Status


@dataclass(frozen=True)
class Catalogue:
    status: Status
    photos: list[Photo]
    counts: Counter[Path]  # photos in and below each folder
    subfolders: dict[Path, list[Path]]

    @classmethod
    def read(cls, library: Library) -> "Catalogue":
        photos = library.photos()
        counts: Counter[Path] = Counter()
        for name, number in Counter(dirname(photo.path) for photo in photos).items():  # noqa: PTH120 (faster)
            counts.update(dict.fromkeys((Path(name), *Path(name).parents), number))
        subfolders = defaultdict(list)
        for folder in sorted(counts, key=lambda folder: folder.name.casefold()):
            if folder.name:
                subfolders[folder.parent].append(folder)
        return cls(library.status(), photos, counts, dict(subfolders))

    def select(self, folder: Path | None, text: str, by_name: bool) -> list[Photo]:
        """The photos in a folder whose paths, from their library folder on, hold every word of `text`."""
        start, terms = str(folder or "").rstrip(sep) + sep, text.casefold().split()
        chosen = [photo for photo in self.photos if not folder or str(photo.path).startswith(start)]
        if terms:
            above = sorted((str(root.path.parent) for root in self.status.folders), key=len)
            chosen = [photo for photo in chosen if _mentions(str(photo.path), above, terms)]
        if by_name:
            return sorted(chosen, key=lambda photo: photo.path.name.casefold())
        return sorted(chosen, key=lambda photo: photo.date, reverse=True)

    def offline_within(self, folder: Path | None) -> list[Path]:
        away = (path for root in self.status.folders for path in root.offline_folders)
        return [path for path in away if not folder or path.is_relative_to(folder) or folder.is_relative_to(path)]


def _mentions(path: str, above: list[str], terms: list[str]) -> bool:
    shown = next((path[len(start) :] for start in above if path.startswith(start)), path).casefold()
    return all(term in shown for term in terms)

"""One reading of a library, arranged for display. It is made off the interface thread."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from inlier.engine.api import Library, PhotoList, Status


@dataclass(frozen=True)
class Catalogue:
    status: Status
    photos: PhotoList
    counts: Counter[Path]  # photos in and below each folder
    subfolders: dict[Path, list[Path]]

    @classmethod
    def read(cls, library: Library) -> "Catalogue":
        photos = library.browse()
        counts: Counter[Path] = Counter()
        for folder, number in photos.folders().items():
            counts.update(dict.fromkeys((folder, *folder.parents), number))
        subfolders = defaultdict(list)
        for folder in sorted(counts, key=lambda folder: folder.name.casefold()):
            if folder.name:
                subfolders[folder.parent].append(folder)
        return cls(library.status(), photos, counts, dict(subfolders))

    def select(self, folder: Path | None, text: str, by_name: bool) -> PhotoList:
        """The photos in a folder whose paths, from their library folder on, hold every word of `text`."""
        chosen = self.photos.within(folder) if folder else self.photos
        if terms := text.casefold().split():
            above = sorted((str(root.path.parent) for root in self.status.folders), key=len)
            chosen = chosen.where(lambda path: _mentions(path, above, terms))
        return chosen.by_name() if by_name else chosen

    def offline_within(self, folder: Path | None) -> list[Path]:
        away = (path for root in self.status.folders for path in root.offline_folders)
        return [path for path in away if not folder or path.is_relative_to(folder) or folder.is_relative_to(path)]


def _mentions(path: str, above: list[str], terms: list[str]) -> bool:
    shown = next((path[len(start) :] for start in above if path.startswith(start)), path).casefold()
    return all(term in shown for term in terms)

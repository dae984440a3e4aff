"""Which files of one directory belong together, by their names: sidecars, and the films of Live Photos."""

import re
from collections.abc import Collection, Iterator
from os.path import splitext

SIDECAR_EXTENSIONS = frozenset({".json", ".xmp"})
FILM_EXTENSIONS = frozenset({".mov", ".mp4"})
LIVE_STILL_EXTENSIONS = frozenset({".heic", ".heif", ".jpeg", ".jpg"})
TAKEOUT_LONGEST = 46  # characters of a name that Takeout keeps before ".json"

_TAKEOUT_COPY = re.compile(r"(.*?)(?:-edited)?(\(\d+\))?", re.DOTALL)


def sidecars_of(name: str, others: Collection[str]) -> list[str]:
    """Find a picture's sidecars among some names, the one that counts most first. All names are in lower case."""
    return [sidecar for sidecar in dict.fromkeys(_sidecar_names(name)) if sidecar in others]


def _sidecar_names(name: str) -> Iterator[str]:
    stem, extension = splitext(name)
    yield from (f"{name}.xmp", f"{stem}.xmp")
    # The JSON of a(1).jpg is a.jpg(1).json, and a-edited.jpg shares that of a.jpg.
    copy = _TAKEOUT_COPY.fullmatch(stem)
    assert copy
    for original, number in ((name, ""), (copy[1] + extension, copy[2] or "")):
        for tail in (".supplemental-metadata", ""):
            yield f"{(original + tail)[:TAKEOUT_LONGEST]}{number}.json"
    yield f"{stem}.json"

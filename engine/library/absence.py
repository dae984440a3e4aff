"""Telling deleted files from those on a folder that is offline."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from os.path import dirname

from inlier.engine.library.scanning import Listing


def replaced_files(
    known: Collection[bytes], differing: Mapping[bytes, bool], identities: Mapping[bytes, str], listing: Listing
) -> set[bytes]:
    """Known files whose names now belong to another disk: the directory is another one, and most files differ.

    `differing` says of each changed or missing file whether it was offline already.
    """
    strange = {path for path, identity in listing.directories.items() if identities.get(path, identity) != identity}
    if not strange:
        return set()
    totals, changes = Counter(map(dirname, known)), Counter(map(dirname, differing))
    swapped = {directory for directory in strange if 2 * changes[directory] > totals[directory]}
    return {path for path, offline in differing.items() if dirname(path) in (strange if offline else swapped)}


def offline_folders(
    gone: Collection[bytes], present: Collection[bytes], listed: Iterable[bytes], roots: Collection[bytes]
) -> dict[bytes, bytes]:
    """The folder to blame, for each gone file that was not simply deleted.

    `present` are the known files that are still there, and `listed` all the files that are there now.
    """
    if not gone:
        return {}
    alive, occupied = _counts_below(present, roots), _counts_below(listed, roots)
    blamed = _outermost(gone, roots, {folder for folder in _counts_below(gone, roots) if not occupied[folder]})
    rest = [path for path in gone if path not in blamed]
    mostly_gone = {folder for folder, count in _counts_below(rest, roots).items() if count > alive[folder]}
    return blamed | _outermost(rest, roots, mostly_gone)


def folders_up_from(directory: bytes, roots: Collection[bytes]) -> Iterator[bytes]:
    """The directory and its parents, as far as the nearest root."""
    yield directory
    while directory not in roots and directory != (directory := dirname(directory)):
        yield directory


def _counts_below(files: Iterable[bytes], roots: Collection[bytes]) -> Counter[bytes]:
    counts: Counter[bytes] = Counter()
    for directory, count in Counter(map(dirname, files)).items():
        counts.update(dict.fromkeys(folders_up_from(directory, roots), count))
    return counts


def _outermost(files: Iterable[bytes], roots: Collection[bytes], suspects: set[bytes]) -> dict[bytes, bytes]:
    return {path: folder for path in files for folder in folders_up_from(dirname(path), roots) if folder in suspects}

"""Listing the files with pictures in some folders. Only those whose names say nothing are opened."""

import math
import os
import stat
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from inlier.engine.indexing.listing import Listing, add_arrivals, add_files
from inlier.engine.paths import as_path, is_within, stored
from inlier.engine.results import Medium
from inlier.engine.store.files import Directory

_HOUSEKEEPING = {
    b"@eadir", b"@__thumb", b"@recycle", b"@recently-snapshot", b"#recycle", b"#snapshot", b"$recycle.bin",
    b"recycler", b"system volume information", b"__macosx", b"lost+found",
}  # fmt: skip
PHOTO_APP_LIBRARIES = (b".photoslibrary", b".photolibrary", b".aplibrary")
_ORIGINALS = (b"originals", b"masters")
# Unless long paths are switched on, Windows says that a folder with a longer one does not exist.
_LONGEST_PATH = 247 if sys.platform == "win32" else math.inf
_TOO_LONG = "its path is too long for Windows; shorten it, or switch on long paths"


def scan(
    roots: Iterable[bytes],
    excluded: Collection[bytes] = (),
    other_roots: Collection[bytes] = (),
    on_directory: Callable[[int], None] = lambda _found: None,
    switched_off: Collection[Medium] = (),
) -> Listing:
    """List the pictures below some folders. Each directory is listed once, however many links lead to it."""
    listing, pending, visited = Listing(switched_off), deque(roots), set()
    covered = [*pending, *excluded, *other_roots]
    while pending:
        directory = pending.popleft()
        on_directory(len(listing.files))
        try:
            status = os.stat(directory)
            # Some network drives number no files.
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(directory)
            if identity in visited:
                continue
            visited.add(identity)
            with os.scandir(directory) as scanner:
                entries = list(scanner)
            listing.directories[directory] = _directory(directory)
        except FileNotFoundError, NotADirectoryError:
            if len(os.fsdecode(directory)) > _LONGEST_PATH:
                listing.problems[directory] = _TOO_LONG
            continue
        except OSError as error:
            listing.problems[directory] = f"the folder can't be read: {error.strerror}"
            continue
        if not entries:
            listing.empty.add(directory)
        in_app_library = directory.lower().endswith(PHOTO_APP_LIBRARIES)
        files = []
        for entry in entries:
            try:
                if entry.path in excluded or (_is_link(entry) and _leads_into(entry.path, covered)):
                    continue
                if not entry.is_dir():
                    files.append(entry)
                elif _is_housekeeping(entry.name.lower(), in_app_library) or _is_hidden(entry.stat()):
                    listing.passed_over += 1
                elif _is_link(entry):  # last, so that a directory is known by its real name if it has one here
                    pending.append(entry.path)
                else:
                    pending.appendleft(entry.path)
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.problems[entry.path] = error.strerror or str(error)
        add_files(listing, directory, files)
    return listing


def list_files(paths: Collection[bytes], switched_off: Collection[Medium]) -> Listing | None:
    """List just these files and their directories.

    Return None if one is a folder or a link, has a problem, or may change the company of another file.
    """
    listing, wanted = Listing(switched_off), set(paths)
    if any(os.path.islink(path) or os.path.isdir(path) for path in paths):
        return None
    try:
        for directory in set(map(os.path.dirname, paths)):
            listing.directories[directory] = _directory(directory)
            with os.scandir(directory) as scanner:
                if not add_arrivals(listing, directory, list(scanner), wanted):
                    return None
    except OSError:
        return None
    return None if listing.problems else listing


def _directory(path: bytes) -> Directory:
    status, parent = os.stat(path), os.path.dirname(path)
    # A device's number can change at a reboot. Windows gives the volume's serial number in its place.
    volume = status.st_dev if sys.platform == "win32" else os.statvfs(path).f_fsid or status.st_dev
    mounted = (
        parent == path or os.path.islink(path) or os.path.isjunction(path) or os.stat(parent).st_dev != status.st_dev
    )
    return Directory(str(volume), str(status.st_ino), mounted)


def pictures_in(folder: Path) -> list[Path]:
    """List the files in and below a folder that indexing would read."""
    return [as_path(path) for path in sorted(scan([stored(folder)]).files)]


def _is_link(entry: os.DirEntry[bytes]) -> bool:
    return entry.is_symlink() or entry.is_junction()


def _leads_into(link: bytes, folders: Collection[bytes]) -> bool:
    target = os.path.realpath(link)
    return any(is_within(target, folder) for folder in folders)


def _is_housekeeping(name: bytes, in_app_library: bool) -> bool:
    if in_app_library:
        return name not in _ORIGINALS
    return name.startswith(b".") or name in _HOUSEKEEPING or name.endswith(b".lrdata")


def _is_hidden(status: os.stat_result) -> bool:
    """Whether Windows or macOS hides a folder by attribute, as they do those of programs and their caches."""
    windows, macos = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(windows & stat.FILE_ATTRIBUTE_HIDDEN or macos & stat.UF_HIDDEN)

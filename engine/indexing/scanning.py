"""Listing the files with pictures in some folders. Only those whose names say nothing are opened."""

import os
import stat
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from inlier.engine.disk import is_placeholder
from inlier.engine.images.formats import MEDIUM_OF_EXTENSION, NEVER_PICTURES, SIGNATURE_BYTES, medium_of_start
from inlier.engine.indexing.company import FILM_EXTENSIONS, LIVE_STILL_EXTENSIONS, SIDECAR_EXTENSIONS, sidecars_of
from inlier.engine.paths import as_path, is_within, stored
from inlier.engine.results import Medium
from inlier.engine.store.files import Directory, Stamp

IN_THE_CLOUD = "it is only in the cloud; download it to have it indexed"

_HOUSEKEEPING = {
    b"@eadir", b"@__thumb", b"@recycle", b"@recently-snapshot", b"#recycle", b"#snapshot", b"$recycle.bin",
    b"recycler", b"system volume information", b"__macosx", b"lost+found",
}  # fmt: skip
PHOTO_APP_LIBRARIES = (b".photoslibrary", b".photolibrary", b".aplibrary")
_ORIGINALS = (b"originals", b"masters")
_ICLOUD_STUB = ".icloud"
_LONGEST_EXTENSION = 12  # characters; after more, the dot was just a part of the name
_TIME_LIMIT = 2**63  # of SQLite's integers


class Company(NamedTuple):
    """What lies beside a file."""

    sidecars: tuple[tuple[bytes, Stamp], ...] = ()  # by name
    is_beside_still: bool = False  # it is a film, with a photo's name

    @property
    def signature(self) -> bytes:
        return repr(tuple(self)).encode() if any(self) else b""


@dataclass
class Listing:
    switched_off: Collection[Medium] = ()
    files: dict[bytes, Stamp] = field(default_factory=dict)
    media: dict[bytes, Medium] = field(default_factory=dict)  # of those that are no stills
    company: dict[bytes, Company] = field(default_factory=dict)  # of those that have any
    # The other files, by directory and extension.
    left_out: dict[bytes, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    problems: dict[bytes, str] = field(default_factory=dict)  # files and folders that are there but can't be read
    directories: dict[bytes, Directory] = field(default_factory=dict)
    empty: set[bytes] = field(default_factory=set)  # directories with nothing at all in them
    passed_over: int = 0


def stamp_of(status: os.stat_result) -> Stamp:
    time = status.st_mtime_ns
    return status.st_size, time if -_TIME_LIMIT < time < _TIME_LIMIT else 0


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
                if entry.path in excluded or (entry.is_symlink() and _leads_into(entry.path, covered)):
                    continue
                if not entry.is_dir():
                    files.append(entry)
                elif _is_housekeeping(entry.name.lower(), in_app_library) or _is_hidden(entry.stat()):
                    listing.passed_over += 1
                elif entry.is_symlink():  # last, so that a directory is known by its real name if it has one here
                    pending.append(entry.path)
                else:
                    pending.appendleft(entry.path)
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.problems[entry.path] = error.strerror or str(error)
        _add_files(listing, directory, files)
    return listing


def list_files(paths: Collection[bytes], switched_off: Collection[Medium]) -> Listing | None:
    """List just these files and their directories.

    Return None if one is a folder or a link, has a problem, or may change the company of another file.
    """
    listing, wanted = Listing(switched_off), set(paths)
    if any(_extension_of(_lowered(path)) in SIDECAR_EXTENSIONS for path in paths):
        return None
    try:
        for directory in set(map(os.path.dirname, paths)):
            listing.directories[directory] = _directory(directory)
            with os.scandir(directory) as scanner:
                entries = list(scanner)
            arrived = [entry for entry in entries if entry.path in wanted]
            if not all(entry.is_file(follow_symlinks=False) for entry in arrived):
                return None
            stems = {_stem_of(_lowered(entry.name)) for entry in arrived}
            if any(_stem_of(_lowered(entry.name)) in stems for entry in entries if entry.path not in wanted):
                return None
            sidecars = [entry for entry in entries if _extension_of(_lowered(entry.name)) in SIDECAR_EXTENSIONS]
            _add_files(listing, directory, arrived + sidecars)
    except OSError:
        return None
    return None if listing.problems else listing


def _directory(path: bytes) -> Directory:
    status, parent = os.stat(path), os.path.dirname(path)
    # A device's number can change at a reboot. Windows gives the volume's serial number in its place.
    volume = status.st_dev if sys.platform == "win32" else os.statvfs(path).f_fsid or status.st_dev
    mounted = parent == path or os.path.islink(path) or os.stat(parent).st_dev != status.st_dev
    return Directory(str(volume), str(status.st_ino), mounted)


def pictures_in(folder: Path) -> list[Path]:
    """List the files in and below a folder that indexing would read."""
    return [as_path(path) for path in sorted(scan([stored(folder)]).files)]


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


def is_in_phones_bin(name: bytes) -> bool:
    """Android renames a file in place while it is in the bin or half written, and later deletes it unasked."""
    return name.startswith((b".trashed-", b".pending-"))


def may_matter(name: str) -> bool:
    """Whether a file with this name could hold pictures, or say something of one."""
    extension = _extension_of(name.lower())
    return extension in SIDECAR_EXTENSIONS or extension not in NEVER_PICTURES


def _add_files(listing: Listing, directory: bytes, entries: list[os.DirEntry[bytes]]) -> None:
    taken, others = {}, []  # the names are in lower case
    for entry in entries:
        name = _lowered(entry.name)
        try:
            if _add_file(listing, entry, name):
                taken[entry.path] = name
            elif not name.startswith(".") and entry.path not in listing.problems:
                others.append((name, entry))
        except FileNotFoundError:
            continue
        except OSError as error:
            listing.problems[entry.path] = error.strerror or str(error)
    sidecars = {name: entry for name, entry in others if _extension_of(name) in SIDECAR_EXTENSIONS}
    used = _add_company(listing, taken, sidecars)
    listing.left_out[directory].update(_type_of(name) for name, _ in others if name not in used)


def _add_file(listing: Listing, entry: os.DirEntry[bytes], name: str) -> bool:
    """Return whether the file is one to index."""
    medium = MEDIUM_OF_EXTENSION.get(extension := _extension_of(name))
    if name.startswith("._") or is_in_phones_bin(entry.name.lower()):
        listing.passed_over += medium is not None
        return False
    if extension == _ICLOUD_STUB and name.startswith("."):
        if MEDIUM_OF_EXTENSION.get(_extension_of(_stem_of(name))) not in (None, *listing.switched_off):
            listing.problems[entry.path.removesuffix(entry.name) + entry.name[1 : -len(_ICLOUD_STUB)]] = IN_THE_CLOUD
        return False
    if not medium and extension not in NEVER_PICTURES and not name.startswith("."):
        medium = _medium_by_content(entry)
    if not medium or medium in listing.switched_off:
        return False
    if is_placeholder(status := entry.stat()):
        listing.problems[entry.path] = IN_THE_CLOUD
    elif stat.S_ISREG(status.st_mode):
        listing.files[entry.path] = stamp_of(status)
        if medium is not Medium.PHOTOS:
            listing.media[entry.path] = medium
    return entry.path in listing.files


def _medium_by_content(entry: os.DirEntry[bytes]) -> Medium | None:
    """Opening a pipe would wait for ever, and opening a file in the cloud would download it."""
    with suppress(PermissionError):
        if entry.is_file() and not is_placeholder(entry.stat()):
            with open(entry.path, "rb", buffering=0) as file:
                return medium_of_start(file.read(SIGNATURE_BYTES))
    return None


def _add_company(listing: Listing, names: dict[bytes, str], sidecars: dict[str, os.DirEntry[bytes]]) -> set[str]:
    """Give the files of one directory their company. Return the names of the sidecars that belong to any."""
    films = {path for path in names.keys() & listing.media.keys() if _extension_of(names[path]) in FILM_EXTENSIONS}
    if not (films or sidecars):
        return set()
    stills = {_stem_of(name) for name in names.values() if _extension_of(name) in LIVE_STILL_EXTENSIONS}
    used = set()
    for path, name in names.items():
        stamps = []
        for sidecar in sidecars_of(name, sidecars) if sidecars else ():
            used.add(sidecar)
            with suppress(OSError):
                if sidecars[sidecar].is_file() and not is_placeholder(status := sidecars[sidecar].stat()):
                    stamps.append((sidecars[sidecar].name, stamp_of(status)))
        if any(company := Company(tuple(stamps), path in films and _stem_of(name) in stills)):
            listing.company[path] = company
    return used


def _lowered(name: bytes) -> str:
    return os.fsdecode(name).lower()


def _extension_of(name: str) -> str:
    return name[dot:] if (dot := name.rfind(".")) >= 0 else ""


def _stem_of(name: str) -> str:
    return name.rpartition(".")[0] or name


def _type_of(name: str) -> str:
    extension = _extension_of(name)
    return extension if extension[1:].isalnum() and len(extension) <= _LONGEST_EXTENSION else ""

"""A listing of files, and what each of a directory's files is to it: a picture, company, or neither."""

import os
import stat
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from inlier.engine.disk import is_placeholder
from inlier.engine.images.formats import MEDIUM_OF_EXTENSION, NEVER_PICTURES, SIGNATURE_BYTES, medium_of_start
from inlier.engine.indexing.company import FILM_EXTENSIONS, LIVE_STILL_EXTENSIONS, SIDECAR_EXTENSIONS, sidecars_of
from inlier.engine.results import Medium
from inlier.engine.store.files import Directory, Stamp

IN_THE_CLOUD = "it is only in the cloud; download it to have it indexed"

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


def is_in_phones_bin(name: bytes) -> bool:
    """Android renames a file in place while it is in the bin or half written, and later deletes it unasked."""
    return name.startswith((b".trashed-", b".pending-"))


def may_matter(path: bytes) -> bool:
    """Whether a file holds pictures, or could say something of one."""
    name = _lowered(os.path.basename(path))
    if not _is_worth_opening(name):
        return _extension_of(name) in MEDIUM_OF_EXTENSION or _extension_of(name) in SIDECAR_EXTENSIONS
    with suppress(OSError):
        return _medium_by_content(path) is not None
    return False


def add_files(listing: Listing, directory: bytes, entries: list[os.DirEntry[bytes]]) -> None:
    """Add the entries of one directory that are not folders."""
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


def add_arrivals(listing: Listing, directory: bytes, entries: list[os.DirEntry[bytes]], new: Collection[bytes]) -> bool:
    """Add just the new ones among a directory's entries, unless they may change the company of any other."""
    arrived = [entry for entry in entries if entry.path in new]
    sidecars = [entry for entry in entries if _extension_of(_lowered(entry.name)) in SIDECAR_EXTENSIONS]
    stems = {_stem_of(_lowered(entry.name)) for entry in arrived}
    has_namesake = any(_stem_of(_lowered(entry.name)) in stems for entry in entries if entry.path not in new)
    if has_namesake or any(_extension_of(_lowered(path)) in SIDECAR_EXTENSIONS for path in new):
        return False
    add_files(listing, directory, arrived + sidecars)
    return True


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
    if _is_worth_opening(name):
        medium = _medium_by_content(entry.path)
    if not medium or medium in listing.switched_off:
        return False
    if is_placeholder(status := entry.stat()):
        listing.problems[entry.path] = IN_THE_CLOUD
    elif stat.S_ISREG(status.st_mode):
        listing.files[entry.path] = stamp_of(status)
        if medium is not Medium.PHOTOS:
            listing.media[entry.path] = medium
    return entry.path in listing.files


def _is_worth_opening(name: str) -> bool:
    extension = _extension_of(name)
    return not (extension in MEDIUM_OF_EXTENSION or extension in NEVER_PICTURES or name.startswith("."))


def _medium_by_content(path: bytes) -> Medium | None:
    """Opening a pipe would wait for ever, and opening a file in the cloud would download it."""
    with suppress(FileNotFoundError, PermissionError):
        if stat.S_ISREG((status := os.stat(path)).st_mode) and not is_placeholder(status):
            with open(path, "rb", buffering=0) as file:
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

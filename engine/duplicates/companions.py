"""What belongs to a photo but lies outside its bytes: sidecars, films, notes that name it, and the system's tags."""

import filecmp
import html
import json
import locale
import os
import re
import sys
import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import unquote

from inlier.engine.disk import is_placeholder
from inlier.engine.images.formats import EXTENSIONS, LAYERED_EXTENSIONS, RAW_EXTENSIONS, STILL_EXTENSIONS
from inlier.engine.indexing.company import TAKEOUT_LONGEST

if sys.platform == "darwin":
    from xattr import getxattr, listxattr
elif sys.platform == "linux":
    from os import getxattr, listxattr

_SIDECAR_FOLDERS = (".comments/*", "CaptureOne/Settings*/*")  # gThumb's and Capture One's
_NOTE_EXTENSIONS = {".csv", ".htm", ".html", ".ini", ".ion", ".json", ".md", ".txt", ".xml", ".xmp"}
_LARGEST_NOTE = 20_000_000  # bytes; a Picasa file or a list of captions for 100,000 photos is smaller
_NAME_END = re.compile("|".join(re.escape(extension) + r"\b" for extension in EXTENSIONS))
_ENTITY = re.compile(r"&#?\w{1,30};")  # Python refuses to read an endless number
_TAKEOUT_NUMBERED = re.compile(r"(.+?)\..+(\(\d+\))\.json")  # a.jpg(1).json belongs to a(1).jpg
_DEVELOPED = STILL_EXTENSIONS - RAW_EXTENSIONS - LAYERED_EXTENSIONS
_FINDER_TAGS = "com.apple.metadata:"
_OWN_ATTRIBUTES = ("user.xdg.", "user.baloo.", "user.DosStream.", _FINDER_TAGS)  # tags, comments and ratings
_FOLDERS_KEPT = 256


class Companions:
    """Lists each folder once, so make a new one for each piece of work."""

    def __init__(self) -> None:
        self._folder = lru_cache(_FOLDERS_KEPT)(_Folder)

    def count(self, photo: Path) -> int:
        with suppress(OSError):
            return len(self._folder(photo.parent).companions_of(photo)) + len(_attributes(photo))
        return 0

    def of(self, photo: Path) -> list[Path]:
        return sorted(self._folder(photo.parent).companions_of(photo).values())

    def owners_of(self, file: Path) -> list[Path]:
        """List the pictures beside a file that it belongs to."""
        return self._folder(file.parent).owners.get(file, [])

    def redundant(self, spare: Path, keeper: Path) -> list[Path]:
        """List the companions beside `spare` that serve no other picture, and have a separate equal beside `keeper`."""
        kept, own = self._folder(keeper.parent).companions_of(keeper), self._folder(spare.parent).companions_of(spare)

        def has_equal(role: str, file: Path) -> bool:
            is_pair = role in kept and file.is_file() and kept[role].is_file() and not kept[role].is_symlink()
            return is_pair and not file.samefile(kept[role]) and _are_equal(file, kept[role])

        # A note that merely names the photo may say more of others.
        named = [file for role, file in own.items() if role.startswith(("*", "._*")) and has_equal(role, file)]
        films = [file for file in named if _extension(file.name) in EXTENSIONS - STILL_EXTENSIONS]
        return sorted(
            file
            for file in named
            if file.parent == spare.parent
            and not any(owner.exists() for owner in self.owners_of(file) if owner not in (spare, *films))
        )

    def lost_with(self, spare: Path, keeper: Path) -> str:
        """Name something that belongs to `spare` and has no equal beside `keeper`, or return an empty string."""
        if _attributes(spare) - _attributes(keeper):
            return "tags or comments from a file manager"
        kept = self._folder(keeper.parent).companions_of(keeper)
        for role, file in self._folder(spare.parent).companions_of(spare).items():
            if file.exists() and not (role in kept and _are_equal(file, kept[role])):
                return file.name
        return ""


class _Folder:
    def __init__(self, folder: Path) -> None:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if not entry.is_dir()]
        self._files = [folder / name for name in sorted(names) if _extension(name) in EXTENSIONS]
        self._pictures = {_folded(name) for name in names if _extension(name) in EXTENSIONS}
        self._others = [folder / name for name in names if name.startswith("._") or not _is_developed(name)]
        self._others += [file for pattern in _SIDECAR_FOLDERS for file in folder.glob(pattern) if file.is_file()]

    def companions_of(self, photo: Path) -> dict[str, Path]:
        """Give each by its role, which is the same for the like companion of a photo with another name."""
        name, stem = _folded(photo.name), _folded(photo.stem)
        named = [*self._by_stem.get(stem, ()), *self._by_stem.get(name[:TAKEOUT_LONGEST], ())]
        found = {_folded(file.name).replace(stem, "*", 1): file for file in named if file != photo}
        notes = (file for file in self._by_mention.get(name, ()) if file not in named)
        return found | {f"{name} in {_folded(file.name)}": file for file in notes}

    @cached_property
    def owners(self) -> dict[Path, list[Path]]:
        """The pictures that each companion belongs to."""
        owners = defaultdict(list)
        for picture in self._files:
            for file in self.companions_of(picture).values():
                owners[file].append(picture)
        return owners

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        """Each file, under every start of its name that a dot follows."""
        files = defaultdict(list)
        for file in self._others:
            name = _folded(file.name)
            # macOS writes such a file for nearly every one that it copies to a foreign disk.
            if name.startswith("._") and not _is_in_cloud(file) and _FINDER_TAGS not in _text_of(file):
                continue
            name = name.removeprefix("._")
            if numbered := _TAKEOUT_NUMBERED.fullmatch(name):
                files[numbered[1] + numbered[2]].append(file)
            for dot in re.finditer(r"\.", name):
                files[name[: dot.start()]].append(file)
        return files

    @cached_property
    def _by_mention(self) -> dict[str, set[Path]]:
        """The notes that name each picture."""
        notes = defaultdict(set)
        for file in self._others:
            if _extension(file.name) in _NOTE_EXTENSIONS:
                # Reading a note would download it, so one in the cloud may name any picture.
                for name in self._pictures if _is_in_cloud(file) else self._named_in(_text_of(file)):
                    notes[name].add(file)
        return notes

    def _named_in(self, text: str) -> set[str]:
        lengths = {len(name) for name in self._pictures}
        ends = (found.end() for found in _NAME_END.finditer(text))
        spans = ((end - length, end) for end in ends for length in lengths if length <= end)
        return self._pictures.intersection(
            text[start:end] for start, end in spans if not text[start - 1 : start].isalnum()
        )


def _are_equal(a: Path, b: Path) -> bool:
    return a == b or (not _is_in_cloud(a) and not _is_in_cloud(b) and filecmp.cmp(a, b, shallow=False))


def _is_in_cloud(file: Path) -> bool:
    return file.exists() and is_placeholder(file.stat())


def _text_of(file: Path) -> str:
    """Give every way to read a note. Missing a name in it could lose a caption, and a wrong reading costs nothing."""
    if not file.is_file() or file.stat().st_size > _LARGEST_NOTE:
        return ""
    data = file.read_bytes()
    plain = data.decode("utf-8", "surrogateescape")
    encodings = json.detect_encoding(data), locale.getencoding(), "raw_unicode_escape"  # Latin-1 with JSON's escapes
    as_link = unquote(_ENTITY.sub(lambda entity: html.unescape(entity[0]), plain))
    readings = {plain, as_link, *(data.decode(encoding, "replace") for encoding in encodings)}
    return _folded("\n".join(readings))


def _attributes(file: Path) -> set[tuple[str, bytes]]:
    if sys.platform == "win32":  # Explorer keeps its tags inside the file
        return set()
    with suppress(OSError):  # many disks have none
        return {(name, getxattr(file, name)) for name in listxattr(file) if name.startswith(_OWN_ATTRIBUTES)}
    return set()


def _is_developed(name: str) -> bool:
    return _extension(name) in _DEVELOPED


def _extension(name: str) -> str:
    return "." + name.rpartition(".")[2].lower()


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()

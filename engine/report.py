"""Results as tables: the outcomes of many lookups, groups of duplicates, and albums."""

import codecs
import csv
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from inlier.engine.paths import printable
from inlier.engine.results import Decision, DuplicateGroup, Match, Photo
from inlier.engine.reviews.lookup import Lookup

_COLUMNS = [
    "query", "outcome", "rank", "path", "verdict", "relation", "mirrored", "inliers", "score", "width", "height",
    "taken", "online", "note", "reason", "doubt", "negative", "page", "time", "query page", "query time",
    "decision",
]  # fmt: skip
_PHOTO_COLUMNS = [
    "path",
    "page",
    "time",
    "width",
    "height",
    "bytes",
    "taken",
    "camera",
    "caption",
    "keywords",
    "online",
]
_GROUP_COLUMNS = ["group", "path", "role", "safe to lose", "width", "height", "bytes", "reason"]


def write_csv(lookups: Iterable[Lookup], file: TextIO) -> None:
    """Write a row for each match, and one for each query without any. Open the file with `newline=""`."""
    writer = csv.DictWriter(file, _COLUMNS)
    writer.writeheader()
    for lookup in lookups:
        asked = {"query": _as_text(lookup.query), "outcome": lookup.outcome, "note": _as_text(lookup.note)}
        asked["decision"] = Decision.NONE if lookup.results and lookup.results.confirmed_none else ""
        found = [_cells(rank, match) for rank, match in enumerate(lookup.matches, 1)]
        writer.writerows(asked | cells for cells in found or [{}])


def _cells(rank: int, match: Match) -> dict[str, object]:
    photo = match.photo
    return {
        "rank": rank,
        "path": _as_text(str(photo.path)),
        "verdict": match.verdict,
        "relation": match.relation,
        "mirrored": match.mirrored,
        "inliers": match.inliers,
        "score": f"{match.score:.3f}",
        "width": photo.width,
        "height": photo.height,
        "taken": photo.taken and photo.taken.replace(microsecond=0),
        "online": photo.online,
        "reason": match.reason,
        "doubt": match.doubt,
        "negative": match.negative,
        "page": match.page,
        "time": match.time,
        "query page": match.query_position.page,
        "query time": match.query_position.time,
        "decision": match.decision,
    }


def group_as_json(group: DuplicateGroup) -> dict[str, object]:
    return {
        "files": [str(member.photo.path) for member in group.members],
        "keep": str(group.keeper.path),
        "remove": [str(member.photo.path) for member in group.members if member.safe_to_lose],
        "roles": [str(member.role) for member in group.members],
        "notes": [member.why_it_stays for member in group.members],
        "reason": group.reason,
        "bytes": group.space_to_win,
    }


def write_groups_csv(groups: Iterable[DuplicateGroup], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(_GROUP_COLUMNS)
    for number, group in enumerate(groups, 1):
        for member in group.members:
            photo, reason = member.photo, group.reason if member.photo is group.keeper else member.why_it_stays
            facts = photo.width, photo.height, photo.file_size
            writer.writerow(
                [number, _as_text(str(photo.path)), member.role, member.safe_to_lose, *facts, _as_text(reason)]
            )


def write_photos_csv(photos: Iterable[Photo], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(_PHOTO_COLUMNS)
    for photo in photos:
        facts = photo.width, photo.height, photo.file_size, photo.taken and photo.taken.replace(microsecond=0)
        said = (_as_text(text or "") for text in (photo.camera, photo.caption, ", ".join(photo.keywords)))
        writer.writerow([_as_text(str(photo.path)), *photo.position, *facts, *said, photo.online])


def is_table(file: Path) -> bool:
    """Whether a file is one of these tables under any name, or is text with a CSV file's name."""
    with file.open("rb") as stream:
        start = stream.read(4096).removeprefix(codecs.BOM_UTF8)
    tables = _COLUMNS, _GROUP_COLUMNS, _PHOTO_COLUMNS
    is_ours = start.startswith(tuple(",".join(columns[:3]).encode() for columns in tables))
    return is_ours or (file.resolve().suffix.lower() == ".csv" and b"\0" not in start)


def _as_text(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula."""
    return printable("'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text)

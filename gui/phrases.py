"""How the window phrases things."""

import html
from collections.abc import Iterable, Mapping
from datetime import datetime
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from inlier.engine.api import (
    Decision,
    LibraryDamaged,
    Match,
    Medium,
    Photo,
    Position,
    Reason,
    Relation,
    RepairReport,
    Topic,
    Verdict,
    clock_time,
    printable,
)

VERDICTS = {
    Verdict.IDENTICAL: "Identical file",
    Verdict.SAME_PHOTO: "Same photo",
    Verdict.SAME_SUBJECT: "Same subject",
    Verdict.SIMILAR: "Lookalike",
}
MEDIA = {Medium.PDFS: "PDFs", Medium.VIDEOS: "Videos"}

LISTED = 6  # lines in a question or a notice
_OPENING_SECONDS = 2  # a video that fades in has its first picture within these
DAMAGED = "The library is damaged."
REPAIR_PROMISE = "Repairing it keeps your folders and decisions, and changes no photo."


class Mode(StrEnum):
    """How two pictures are compared."""

    SIDE_BY_SIDE = "Side by Side"
    WIPE = "Wipe"
    FLICKER = "Flicker"
    DIFFERENCE = "Difference"


class Heading(NamedTuple):
    start: int  # the place of the first item under it
    text: str


def headings(texts: Iterable[str]) -> list[Heading]:
    """Head each run of items that have the same text."""
    runs = groupby(enumerate(texts), key=lambda item: item[1])
    return [Heading(next(items)[0], text) for text, items in runs]


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def name(path: Path) -> str:
    return printable(path.name or path)


def place(path: Path) -> str:
    """Write a path, shortened if it is in the home folder."""
    home = Path.home()
    return printable("~" / path.relative_to(home) if path.is_relative_to(home) and home.name else path)


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b} {moment.year}"


def space(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.1f} MB" if size >= 1e6 else f"{max(size / 1e3, 1):.0f} kB"


def gain(size: int) -> str:
    return f"{space(size)} to win" if size else "all worth keeping"


def some(lines: list[str]) -> str:
    """Join the first few lines, and count the rest."""
    rest = [f"and {len(lines) - LISTED:,} more"] if len(lines) > LISTED else []
    return printable("\n".join([*lines[:LISTED], *rest]))


def facts(photo: Photo) -> str:
    return f"{photo.width} × {photo.height} · {space(photo.file_size)} · {day(photo.date)}"


def said_of(photo: Photo) -> str:
    """Give the rating, caption, keywords and camera."""
    return " · ".join(filter(None, ("★" * (photo.rating or 0), photo.caption, ", ".join(photo.keywords), photo.camera)))


def within(position: Position) -> str:
    """Say "on page 3" or "at 1:24", or nothing of a still."""
    return f"on {position}" if position.page else str(position)


def file_types(counts: Mapping[str, int]) -> str:
    return " · ".join(f"{number:,} {printable(kind) or 'without an extension'}" for kind, number in counts.items())


def topic(topic: Topic) -> str:
    return topic.name or f"Topic {topic.number}"


def duration(seconds: float) -> str:
    if seconds < 55:
        return f"{5 * (int(seconds) // 5 + 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def time_left(seconds: float) -> str:
    return f"{duration(seconds)} left"


def kind_of_copy(relation: Relation, negative: bool = False) -> str:
    """Say what matters most of how a copy was made, to follow "yours is" or "it is"."""
    share = f"{relation.share * 100:.0f}"
    article = "an" if share in ("8", "11", "18") or (len(share) == 2 and share[0] == "8") else "a"
    kind = "negative" if negative else "copy"
    if relation.cropped:
        kind = f"{article} {share}% crop" + (", in negative" if negative else "")
    elif relation.is_inset:
        kind = f"a {kind} with more around it"
    elif relation.is_resized:
        kind = f"a {'smaller' if relation.scale < 1 else 'larger'} {kind}"
    else:
        kind = f"a {kind}"
    return ", ".join(filter(None, (kind, "mirrored" if relation.mirrored else "", relation.turning)))


def _rest_of(relation: Relation) -> str:
    """Give what `kind_of_copy` leaves out."""
    inset = "With more around it" if relation.cropped and relation.is_inset else ""
    return " · ".join(filter(None, (inset, f"At {relation.scale:.0%} of the size" if relation.is_resized else "")))


def finding(match: Match) -> str:
    verdict = f"{VERDICTS[match.verdict]} {within(match.position)}".strip()
    match match.verdict:
        case Verdict.IDENTICAL:
            return "Identical file: the same, byte for byte"
        case Verdict.SAME_PHOTO if match.relation:
            return f"{verdict}: yours is {kind_of_copy(match.relation, match.negative)}"
        case Verdict.SAME_SUBJECT:
            return f"{verdict}: {match.reason}" + (", mirrored" if match.mirrored else "")
    return "You chose it as the match" if match.decision and match.decision.is_match else f"Not a match: {match.reason}"


def grounds(match: Match) -> str:
    """Give the line under the finding: what supports it, what is in doubt, and where the photo is."""
    parts = (
        match.doubt and match.doubt.capitalize(),
        f"Yours is {yours}" if (yours := within(match.query_position)) else None,
        _rest_of(match.relation) if match.relation else None,
        match.reason.capitalize() if match.verdict is Verdict.SAME_PHOTO else None,
        count(match.inliers, "matching detail") if match.inliers else None,
        place(match.path),
    )
    return " · ".join(filter(None, parts))


def badges(photo: Photo, match: Match | None = None) -> tuple[str, ...]:
    applies = {
        "offline": not photo.online,
        "damaged": photo.damaged,
        _position_or_extent(photo, match): not photo.is_still,
        "shows more": match and match.relation and match.relation.cropped,
        "mirrored": match and match.verified and match.mirrored,
        "negative": match and match.negative,
        "logo only": match and match.reason is Reason.LOGO,
        "same form": match and match.reason is Reason.FORM,
        "unsure": match and match.doubt,
    }
    return *decided(match), *(badge for badge in applies if applies[badge])


def decided(match: Match | None) -> tuple[str, ...]:
    """Give the badge for the user's decision, if there is one."""
    if not (match and match.decision):
        return ()
    return ("not a match" if match.decision is Decision.NONE else match.decision.value,)


def _position_or_extent(photo: Photo, match: Match | None) -> str:
    """A file's own tile says how long it is, and any other picture where it is."""
    if match or (photo.page or 1) > 1 or (photo.time or 0) > _OPENING_SECONDS:
        return str(photo.position)
    if photo.pages:
        return count(photo.pages, "page")
    return f"▶ {clock_time(max(round(photo.duration), 1))}" if photo.duration else "▶"


def repair_news(report: RepairReport) -> str:
    if not report.was_damaged:
        return "The library is sound."
    news = f"The library is mended: {count(report.folders, 'folder')} and {count(report.photos, 'photo')} were saved."
    return f"{news} The damaged file is kept as {place(report.kept)}." if report.kept else news


def explain(error: Exception) -> str:
    if isinstance(error, LibraryDamaged):  # its own text names the command line's remedy
        return DAMAGED
    if isinstance(error, OSError) and error.filename:
        return printable(f"{error.filename}: {error.strerror}.")
    return printable(str(error))


def tooltip(*lines: str) -> str:
    """Escape some lines, since Qt takes a tooltip that looks like markup as markup."""
    return "<p style='white-space:pre'>" + html.escape("\n".join(lines)) + "</p>"


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")

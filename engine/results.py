"""What the API returns. Positions are pixels of the upright original, with pixel centres at whole numbers."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:  # a refresh or a status needs no numpy
    import numpy as np

_NEARBY_DEGREES = 0.01


class Region(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Position(NamedTuple):
    """Where a picture is in its file. A still has neither."""

    page: int | None = None  # from 1
    time: float | None = None  # seconds from the start

    def __str__(self) -> str:
        if self.time is not None:
            return f"at {clock_time(self.time)}"
        return f"page {self.page}" if self.page else ""


def clock_time(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


File = str | os.PathLike[str] | bytes  # a path, or a file's bytes


@dataclass(frozen=True)
class Excerpt:
    """One page of a document, or the frame that a video shows at some time."""

    file: File
    page: int | None = None
    time: float | None = None

    @property
    def position(self) -> Position:
        return Position(self.page, self.time)


Source = File | Excerpt


def source_at(file: File, position: Position) -> Source:
    return file if position == Position() else Excerpt(file, *position)


class Medium(StrEnum):
    """A kind of file. They are indexed in this order, and all but photos can be switched off."""

    PHOTOS = "photos"
    PDFS = "pdfs"
    VIDEOS = "videos"


class Verdict(StrEnum):
    IDENTICAL = "identical"
    SAME_PHOTO = "same photo"
    SAME_SUBJECT = "same subject"
    SIMILAR = "similar"


class Reason(StrEnum):
    """Why a result has its verdict."""

    BYTES = "the same bytes"
    COPY = "the pixels agree"
    PRINT = "a shot of a print or screen"
    KEYPOINTS = "the keypoints agree exactly"
    SAME_SPOT = "another shot from the same spot"
    OTHER_VIEW = "another view of it"
    OTHER_TIME = "taken at another time"
    LOGO = "only a logo matches"
    FORM = "same form, different content"
    UNSETTLED = "the thumbnail can't settle it"
    LOOKALIKE = "it only looks alike"
    NAME = "its name, folder or metadata has the words"
    WORDS = "it fits the words"
    WEAK = "it hardly fits the words"
    SURROUNDINGS = "the part is there, and its surroundings match"
    ASSIGNED = "you chose it"
    REJECTED = "you rejected it"


class Decision(StrEnum):
    """What the user has said about a query and a photo."""

    ACCEPTED = "accepted"
    ASSIGNED = "assigned"  # by hand, and not from among the results
    REJECTED = "rejected"
    NONE = "none"  # it was among the candidates when the user said that none of them matches

    @property
    def is_match(self) -> bool:
        return self in (Decision.ACCEPTED, Decision.ASSIGNED)


class Network(StrEnum):
    """A feature that needs a downloaded model."""

    LOOKALIKES = "lookalikes"
    WORDS = "words"


class Doubt(StrEnum):
    """What else may be true of a result."""

    SAME_PHOTO = "it may be the same photo"
    SAME_SUBJECT = "it may be the same subject"
    LOGO = "perhaps only a logo matches"
    FORM = "the content may differ"
    CHANCE = "the match may be chance"


@dataclass(frozen=True)
class Photo:
    """One file of a library, by one of its pictures: a still's only one, a page, or a frame."""

    path: Path
    content: int  # shared by files with the same bytes
    picture: int
    width: int
    height: int
    file_size: int
    modified: datetime
    taken: datetime | None
    camera: str | None
    place: tuple[float, float] | None  # latitude and longitude
    damaged: bool
    online: bool  # as of the last refresh; in search results, as of now
    page: int | None = None  # from 1
    time: float | None = None  # seconds from the start
    pages: int | None = None  # of the whole file, like the seconds of `duration`
    duration: float | None = None
    exposed: datetime | None = None  # `taken`, if the camera's own tag gives it
    caption: str | None = None
    keywords: tuple[str, ...] = ()
    rating: int | None = None  # from one star to five

    @property
    def position(self) -> Position:
        return Position(self.page, self.time)

    @property
    def is_still(self) -> bool:
        return self.position == Position()

    @property
    def source(self) -> Source:
        """What to read or search with, for this very picture."""
        return source_at(self.path, self.position)

    @property
    def date(self) -> datetime:
        return self.taken or self.modified

    @property
    def area(self) -> int:
        return self.width * self.height


@dataclass(frozen=True)
class Relation:
    """How the query was made from the same photo."""

    share: float  # of the photo's area that the query shows
    fill: float  # of the query's area that the photo takes up
    scale: float  # query pixels for each of the photo's
    turn: float  # degrees clockwise, after any mirroring
    mirrored: bool

    @property
    def cropped(self) -> bool:
        return self.share < 0.93

    @property
    def is_inset(self) -> bool:
        return self.fill < 0.8

    @property
    def is_resized(self) -> bool:
        return abs(self.scale - 1) > 0.02

    @property
    def turning(self) -> str:
        """The turn in words, if there is one."""
        turn = round(self.turn)
        if abs(turn) >= 179:
            return "upside down"
        return f"turned {abs(turn)}° {'right' if turn > 0 else 'left'}" if abs(turn) > 1 else ""

    def __str__(self) -> str:
        parts = {
            f"a crop of {self.share:.0%}": self.cropped,
            "inside a larger picture": self.is_inset,
            "mirrored": self.mirrored,
            self.turning: self.turning,
            f"at {self.scale:.0%} of the size": self.is_resized,
        }
        return ", ".join(part for part, applies in parts.items() if applies) or "the whole frame, at the same size"


@dataclass(frozen=True, eq=False)
class Comparison:
    """A query against one picture."""

    verdict: Verdict
    reason: Reason
    doubt: Doubt | None
    mirrored: bool
    negative: bool  # light and dark have changed places, as between film and its print
    relation: Relation | None  # for `same photo` and `identical`
    homography: np.ndarray | None = field(repr=False)  # query to picture, if verified
    # Line x (query, picture) x (x, y, keypoint scale), surest first. Only a verified match has inlier lines.
    inlier_lines: np.ndarray = field(repr=False)
    rejected_lines: np.ndarray = field(repr=False)
    outline: np.ndarray = field(repr=False)  # (query, picture) x corner x (x, y): the area that they share
    chances: Mapping[str, float] = field(repr=False)  # of each explanation, if the pair was judged
    evidence: Mapping[str, float] = field(repr=False)  # on which it was judged
    # The pictures that were compared, in a file that has several.
    position: Position = field(default=Position(), kw_only=True)
    query_position: Position = field(default=Position(), kw_only=True)

    @property
    def page(self) -> int | None:
        return self.position.page

    @property
    def time(self) -> float | None:
        return self.position.time

    @property
    def verified(self) -> bool:
        return self.verdict is not Verdict.SIMILAR

    @property
    def inliers(self) -> int:
        return len(self.inlier_lines)


@dataclass(frozen=True, eq=False)
class Match(Comparison):
    photo: Photo
    score: float  # orders the results of one search
    decision: Decision | None = field(default=None, kw_only=True)

    @property
    def path(self) -> Path:
        return self.photo.path


@dataclass(frozen=True)
class Coverage:
    """How far a network has got with a library's pictures. Identical files count once."""

    done: int
    total: int

    @property
    def note(self) -> str:
        """Say how far it has got, unless it is done."""
        return f"The model has seen {self.done:,} of {self.total:,} photos so far." if self.done < self.total else ""


@dataclass(frozen=True)
class Results:
    matches: tuple[Match, ...]  # best first
    searched: int  # photos
    unfinished: bool  # indexing has not been through all folders, so "no match" is not final
    little_detail: bool  # only copies of the whole query can be found
    seconds: float
    coverage: Coverage | None = None  # of the network that took part, if one did
    query_key: bytes = field(default=b"", repr=False)  # by which decisions know the query
    confirmed_none: bool = False  # the user has said that the library lacks it

    @property
    def place(self) -> tuple[float, float] | None:
        """The latitude and longitude that most of the verified matches with GPS agree on, to about a kilometre."""
        places = [match.photo.place for match in self.matches if match.verified and match.photo.place]
        support = {place: sum(_are_near(place, other) for other in places) for place in places}
        best = max(support, key=support.__getitem__, default=None)
        return best if best and 2 * support[best] > len(places) else None


def _are_near(a: tuple[float, float], b: tuple[float, float]) -> bool:
    east = (a[1] - b[1] + 180) % 360 - 180
    return math.hypot(a[0] - b[0], east * math.cos(math.radians(a[0]))) < _NEARBY_DEGREES


@dataclass(frozen=True, eq=False)
class Factor:
    """One characteristic of the keypoints, and the trained probability of a right match that it gives."""

    values: np.ndarray  # per keypoint
    probabilities: np.ndarray  # per keypoint
    curve: np.ndarray  # level x (value, probability)
    selects: bool  # whether it takes part in choosing the library's features


@dataclass(frozen=True, eq=False)
class Description:
    """A picture's keypoints, most relevant first. A descriptor file's have only positions to tell."""

    width: int
    height: int
    positions: np.ndarray = field(repr=False)  # keypoint x (x, y)
    scales: np.ndarray = field(repr=False)
    relevance: np.ndarray = field(repr=False)  # the product of all six factors
    factors: Mapping[str, Factor] = field(repr=False)

    @property
    def chances(self) -> np.ndarray:
        """Each keypoint's relevance on the scale of one factor: the geometric mean of its six chances."""
        return self.relevance ** (1 / max(len(self.factors), 1))


@dataclass(frozen=True)
class Advice:
    """What a picture, or a box on it, offers a search."""

    details: int
    too_few: bool
    better_box: Region | None  # for a whole picture, its best


@dataclass(frozen=True)
class Folder:
    path: Path
    online: bool
    photos: int
    offline_photos: int
    offline_folders: tuple[Path, ...]  # itself, or those of its subfolders that are


class FolderRule(StrEnum):
    """How Duplicates treats a folder and those within it."""

    PREFERRED = "preferred"  # among equally good files, its own is kept
    PROTECTED = "protected"  # likewise, and none of its files goes to the trash


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True)
class Enabled(Coverage):
    """A network that is switched on for a library."""

    installed: bool  # or else it must be switched on again on this computer, which keeps its vectors


@dataclass(frozen=True)
class Status:
    photos: int
    damaged: int
    folders: tuple[Folder, ...]
    excluded: tuple[Path, ...]
    skipped: tuple[Skipped, ...]
    unfinished: bool
    bytes_on_disk: int
    awaiting_model: int | None  # while the library moves to another model: the photos still to be read
    networks: Mapping[Network, Enabled]
    switched_off: tuple[Medium, ...]
    folder_rules: Mapping[Path, FolderRule]
    not_indexed: Mapping[str, int]  # the other files in the folders, counted by extension; the commonest first


class Stage(StrEnum):
    SCANNING = "Looking for photos"
    PREPARING = "Getting ready"
    READING = "Indexing"
    PAGING = "Indexing PDFs and videos"
    COMPLETING = "Completing"
    REMODELLING = "Moving to the new model"
    SAVING = "Finishing"
    LEARNING = "Learning topics"
    CODING = "Sorting photos into topics"
    NAMING = "Naming topics"
    LOOKING_UP = "Looking them up"
    COMPARING = "Comparing photos"
    CHOOSING = "Choosing what to keep"
    UPGRADING = "Upgrading the library"
    WAITING = "Waiting for another window or command"
    CHECKING = "Checking the library"
    MENDING = "Mending the library"
    TRASHING = "Moving to the trash"
    FINDING_MORE = "Searching with each photo"
    COPYING = "Copying"
    DOWNLOADING = "Downloading"
    CONVERTING = "Preparing the model"
    EMBEDDING = "Seeing photos"


@dataclass(frozen=True)
class Progress:
    stage: Stage
    done: int = 0
    total: int = 0  # 0 while unknown


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class IndexReport:
    extracted: int = 0  # files whose content was new
    recognised: int = 0  # moved, copied or touched files whose content was known
    unchanged: int = 0
    removed: int = 0
    offline: int = 0
    passed_over: int = 0  # bins, thumbnail caches and the like
    skipped: tuple[Skipped, ...] = ()
    cancelled: bool = False


@dataclass(frozen=True)
class RepairReport:
    was_damaged: bool
    kept: Path | None  # the damaged file
    folders: int  # what the library has now
    photos: int
    incomplete: int  # photos whose files must be read again
    has_topics: bool


@dataclass(frozen=True)
class Topic:
    number: int
    size: int  # its photos
    photos: tuple[Photo, ...]  # the most typical
    name: str | None = None  # the user's, or else the words model's


@dataclass(frozen=True, eq=False)
class PhotoTopics:
    signature: str
    bits: int  # of the signature, without the dictionary's name and the check
    strengths: Mapping[int, float]  # of the topics that it hits, strongest first
    keypoints: np.ndarray = field(repr=False)  # keypoint x (x, y, scale)
    answers: np.ndarray = field(repr=False)  # per keypoint: the topic that it answers to, or -1


class Role(StrEnum):
    KEEPER = "keep"
    IDENTICAL = "identical file"
    SMALLER = "smaller copy"
    VERSION = "version"


@dataclass(frozen=True)
class Member:
    photo: Photo
    role: Role
    covered_by: Photo | None = None  # the file that makes this one safe to lose
    why_it_stays: str = ""  # for a file that looks like a mere copy and is not safe to lose
    companions: tuple[Path, ...] = ()  # those that would go with it, since the file that covers it has their equals

    @property
    def safe_to_lose(self) -> bool:
        return self.covered_by is not None


@dataclass(frozen=True)
class DuplicateGroup:
    members: tuple[Member, ...]  # the keeper first
    reason: str  # why that one

    @property
    def keeper(self) -> Photo:
        return self.members[0].photo

    @property
    def space_to_win(self) -> int:
        return sum(member.photo.file_size for member in self.members if member.safe_to_lose)


@dataclass(frozen=True)
class Trashed:
    """A file that Inlier has moved to the trash."""

    id: int
    path: Path  # where it was
    size: int
    moment: datetime
    in_trash: Path | None  # where the system put it, if that is known
    companions: tuple[Trashed, ...] = ()


@dataclass(frozen=True)
class Album:
    id: int
    name: str
    size: int  # photos, with any that the library lacks now


@dataclass(frozen=True)
class CopyReport:
    copied: tuple[Path, ...]  # the new files
    already_there: int
    skipped: tuple[Skipped, ...]


@dataclass(frozen=True)
class ReviewSummary:
    id: int
    name: str
    size: int  # pictures

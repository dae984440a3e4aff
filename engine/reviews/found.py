"""What a search found for one picture of a review, in the form in which the library keeps it."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict

from inlier.engine.control import Control
from inlier.engine.errors import InlierError, LibraryError, PassingFault
from inlier.engine.indexing.listing import stamp_of
from inlier.engine.results import Doubt, Match, Position, Reason, Relation, Results, Verdict
from inlier.engine.reviews.deciding import with_decisions
from inlier.engine.reviews.lookup import Lookup
from inlier.engine.search.results import best_of_each_file
from inlier.engine.store import photos, pins, reviews
from inlier.engine.store.connection import Reader, Store
from inlier.engine.store.files import Stamp
from inlier.engine.store.pins import Pin
from inlier.engine.store.reviews import Decisions

_TOP = 20  # results for each picture
_SHAPES = {"inlier_lines": (-1, 2, 3), "rejected_lines": (-1, 2, 3), "outline": (2, -1, 2)}


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")


class _Match(_Stored):
    pin: Pin
    score: float
    verdict: Verdict
    reason: Reason
    doubt: Doubt | None
    mirrored: bool
    negative: bool
    relation: Relation | None
    query_position: Position
    homography: list[list[float]] | None
    arrays: dict[str, bytes]  # of 32-bit floats

    @classmethod
    def of(cls, reader: Reader, match: Match) -> _Match:
        own = {
            "pin": pins.pin_of(reader, match.photo),
            "homography": None if match.homography is None else match.homography.tolist(),
            "arrays": {name: getattr(match, name).astype("<f4").tobytes() for name in _SHAPES},
        }
        return cls.model_validate(vars(match) | own)

    def now(self, reader: Reader) -> Match | None:
        """Return None if its photo has left the library."""
        if not (photo := pins.photo_at(reader, self.pin)):
            return None
        arrays = {name: np.frombuffer(data, "<f4").reshape(_SHAPES[name]) for name, data in self.arrays.items()}
        homography = None if self.homography is None else np.array(self.homography)
        own = {name: value for name, value in vars(self).items() if name not in ("pin", "arrays")}
        own |= arrays | {"homography": homography, "photo": photo, "position": photo.position}
        return Match(**own, chances={}, evidence={})


class Found(_Stored):
    stamp: Stamp | None  # of the query's file
    latest_picture: int  # of the library
    error: bytes = b""  # it may quote a name that is not valid Unicode
    matches: list[_Match] = []
    searched: int = 0
    unfinished: bool = False
    little_detail: bool = False
    query_key: bytes = b""

    def lookup(self, reader: Reader, query: Path, decisions: Decisions) -> Lookup:
        """Give it with the photos where they are now, and without those that have gone."""
        if self.error:
            return Lookup(os.fspath(query), error=os.fsdecode(self.error))
        matches = best_of_each_file(filter(None, (stored.now(reader) for stored in self.matches)))
        results = Results(matches, self.searched, self.unfinished, self.little_detail, 0, query_key=self.query_key)
        return Lookup(os.fspath(query), with_decisions(reader, results, decisions))

    def is_outdated(self, reader: Reader, query: Path, may_match_now: bool) -> bool:
        """A picture that can't be reached may be on an unplugged disk, so what is known of it stays."""
        if (stamp := _stamp_of(query)) is None:
            return False
        verified = (match.pin for match in self.matches if match.verdict is not Verdict.SIMILAR)
        return may_match_now or stamp != self.stamp or not all(pins.row_at(reader, pin) for pin in verified)


@dataclass(frozen=True)
class Finder:
    store: Store
    search: Callable[[Path, int, Control], Results]  # takes how many results to give, and knows of no decisions

    def stored(self, reader: Reader, review: int) -> dict[int, Found]:
        return {place: Found.model_validate_json(data) for place, data in reviews.lookups(reader, review)}

    def look_up(self, query: Path, control: Control) -> Found:
        with self.store.reading() as reader:
            before = {"stamp": _stamp_of(query), "latest_picture": photos.latest_picture(reader)}
        try:
            results = self.search(query, _TOP, control)
        except LibraryError:
            raise
        except InlierError as error:
            stamp = None if isinstance(error.__cause__, (OSError, PassingFault)) else before["stamp"]  # to try again
            return Found.model_validate(before | {"stamp": stamp, "error": os.fsencode(str(error))})
        with self.store.reading() as reader:
            present = (match for match in Lookup("", results).candidates if photos.hash_of(reader, match.photo.content))
            matches = [_Match.of(reader, match) for match in present]
        return Found.model_validate(vars(results) | before | {"matches": matches})


def _stamp_of(file: Path) -> Stamp | None:
    with suppress(OSError):
        return stamp_of(file.stat())
    return None

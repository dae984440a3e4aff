"""Many pictures that are looked up in turn. What is found is stored as it comes, so a review can stop at any time."""

import threading
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from inlier.engine.control import Control
from inlier.engine.results import OnProgress, Progress, Stage, Verdict
from inlier.engine.reviews.lookup import Lookup
from inlier.engine.store import decided, photos, reviews
from inlier.engine.store.connection import Reader, Store
from inlier.engine.store.reviews import Decisions

if TYPE_CHECKING:  # naming a Review loads no numpy
    from inlier.engine.helpers import ShareOut
    from inlier.engine.reviews.found import Finder, Found


class Review:
    """Threads may share it: one can `run` while another calls `refresh`."""

    def __init__(
        self, store: Store, finder: Finder, share_out: ShareOut, number: int, name: str, queries: list[Path]
    ) -> None:
        self.id, self.name, self.queries, self._store, self._finder = number, name, queries, store, finder
        self._share_out, self._lock = share_out, threading.Lock()
        with store.reading() as reader:
            self._found = finder.stored(reader, number)
        self.lookups: list[Lookup | None] = [None] * len(self.queries)  # None until a picture has been looked up
        self._shown_with: dict[int, Decisions] = {}
        self._library_state: tuple[int, int] | None = None
        self.refresh()

    def refresh(self) -> None:
        """Bring `lookups` into line with the decisions, and with where the photos are now."""
        with self._lock, self._store.reading() as reader:
            decisions, state = reviews.decisions(reader), photos.changes(reader)
            for place, found in self._found.items():
                if state != self._library_state or decisions[found.query_key] != self._shown_with.get(place):
                    self._show(reader, place, decisions[found.query_key])
            self._library_state = state

    def due(self) -> list[int]:
        """List the places of the pictures that `run` would look up: first the new ones, then those to check again."""
        self.refresh()
        new, again = list[int](), list[int]()
        with self._store.reading() as reader:
            latest, is_finished = photos.latest_picture(reader), not decided.is_unfinished(reader)
            for place, lookup in enumerate(self.lookups):
                if lookup is None:
                    new.append(place)
                    continue
                found = self._found[place]
                has_grown = latest > found.latest_picture or (found.unfinished and is_finished)
                if found.is_outdated(reader, self.queries[place], has_grown and not _is_settled(lookup)):
                    again.append(place)
        return new + again

    def run(self, *, on_progress: OnProgress = lambda _: None, control: Control | None = None) -> Iterator[int]:
        """Look up the pictures that are due, and yield the place of each. Raise Cancelled if `control` is."""
        control, due = control or Control(), self.due()
        queries = [self.queries[place] for place in due]
        with closing(self._share_out(queries, partial(self._finder.look_up, control=control))) as findings:
            for done, place in enumerate(due):
                control.checkpoint()
                on_progress(Progress(Stage.LOOKING_UP, done, len(due)))
                self._keep(place, next(findings))
                yield place

    def _keep(self, place: int, found: Found) -> None:
        if not self._store.read_only:
            with self._store.writing() as writer:
                reviews.put_lookup(writer, self.id, place, found.model_dump_json().encode())
        with self._lock, self._store.reading() as reader:
            self._found[place] = found
            self._show(reader, place, reviews.decisions_about(reader, found.query_key))

    def _show(self, reader: Reader, place: int, decisions: Decisions) -> None:
        self.lookups[place] = self._found[place].lookup(reader, self.queries[place], decisions)
        self._shown_with[place] = decisions


def _is_settled(lookup: Lookup) -> bool:
    """Another shot of the subject may yet give way to the photo itself."""
    best = lookup.candidate
    return bool(lookup.chosen or (best and best.verdict in (Verdict.IDENTICAL, Verdict.SAME_PHOTO)))

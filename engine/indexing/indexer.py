"""One call of `Library.index`: a refresh, the backfill, the search index and the vectors, in one or more stints."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from inlier.engine.control import Cancelled, Control
from inlier.engine.errors import LibraryBusy
from inlier.engine.index import merging
from inlier.engine.indexing import models
from inlier.engine.indexing.backfill import backfill
from inlier.engine.indexing.lock import indexing_lock
from inlier.engine.indexing.networks import VectorKind, fill_vectors
from inlier.engine.indexing.refresh import Refresh
from inlier.engine.indexing.stint import Interrupted, Stint
from inlier.engine.kinds import WORDS, SecondaryKind
from inlier.engine.results import IndexReport, OnProgress, Progress, Stage
from inlier.engine.store import derived, files, photos
from inlier.engine.store.connection import Store

_KEPT_SECONDS = 31 * 86400  # for what was computed from a file that has vanished, so that a wrong guess costs nothing


@dataclass
class Indexer:
    store: Store
    secondary_kinds: Sequence[SecondaryKind]
    vector_kind: VectorKind
    save_index: Callable[[], None]  # called with the indexing lock held
    workers: int
    control: Control
    on_progress: OnProgress
    _counts: Counter[str] = field(default_factory=Counter)
    _has_begun: bool = False

    def run(self, chosen: list[bytes], changed: list[bytes]) -> IndexReport:
        """Index the `chosen` folders, or with none all. While paused, hold no lock, snapshot or worker."""
        self.store.require_writable()
        cancelled = False
        try:
            while not self._try_to_finish(chosen, changed):
                self.control.checkpoint()
                changed = []
        except Cancelled:
            cancelled = True
        with self.store.reading() as reader:
            return IndexReport(**self._counts, skipped=files.skipped(reader), cancelled=cancelled)

    def _try_to_finish(self, chosen: list[bytes], changed: list[bytes]) -> bool:
        try:
            with self.store.explaining_errors(), suppress(Interrupted), indexing_lock(self.store.location):
                self._has_begun = True
                self._work(Stint(self.store, self.workers, self.control, self.on_progress), chosen, changed)
                return True
        except LibraryBusy:
            if not self._has_begun:
                raise
            self.on_progress(Progress(Stage.WAITING))  # another process began to index during the pause
        return False

    def _work(self, stint: Stint, chosen: list[bytes], changed: list[bytes]) -> None:
        with stint.writing() as writer:
            models.register_kinds(writer)
        Refresh(stint, chosen, self._counts, partial(self._save_index_if_far_behind, stint)).run(changed)
        self._save_index_before_rewriting()
        backfill(stint, self.secondary_kinds)
        self.on_progress(Progress(Stage.SAVING))
        has_dropped = drop_vanished(self.store, before=time.time() - _KEPT_SECONDS)
        with self.store.reading() as reader:
            is_due = merging.is_behind(reader) or has_dropped
        if is_due:
            self.save_index()
        fill_vectors(stint, self.vector_kind)
        self.store.release_space()

    def _save_index_if_far_behind(self, stint: Stint) -> None:
        with self.store.reading() as reader:
            is_due = merging.is_far_behind(reader)
        if is_due:
            with stint.resting():
                self.save_index()

    def _save_index_before_rewriting(self) -> None:
        """A saved part serves while its pictures are read again. Any other would be built anew for each search."""
        with self.store.reading() as reader:
            is_due = derived.awaiting(reader, WORDS.name) and merging.is_behind(reader)
        if is_due:
            self.save_index()


def drop_vanished(store: Store, before: float = 1) -> bool:
    """Drop what vanished before a time, by default only what has been given up. Return whether there was any."""
    has_dropped = False
    while True:
        with store.writing() as writer:
            if not (contents := photos.vanished_before(writer, before)):
                return has_dropped
            photos.drop_vanished(writer, contents)
        has_dropped = True

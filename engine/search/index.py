"""The search index, kept in step with the record.

Saved parts cover the contents up to some id. Newer contents, and those whose file fails its checksum, are read from
the record.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from inlier.engine.errors import LibraryError
from inlier.engine.library.record import Record
from inlier.engine.search import parts, spans
from inlier.engine.search.parts import Part
from inlier.engine.search.spans import Span


class Index(NamedTuple):
    """At one moment. It never changes."""

    parts: list[Part]
    ids: np.ndarray  # of all parts in turn, ascending
    alive: np.ndarray  # per id

    def word_scores(self, asked: np.ndarray) -> np.ndarray:
        """Per id."""
        from inlier.engine.search.words import score_words  # not at the top, so that files open while numba loads

        return score_words(asked, [part.segment for part in self.parts]) * self.alive

    def nearest(self, vector: np.ndarray, count: int) -> list[int]:
        """The ids with the nearest dense vectors. Some may have been removed."""
        breadth = count if len(self.ids) > 2 * spans.LARGEST else 2 * count  # many graphs share out the nearest
        found = sorted(each for part in self.parts for each in part.graph.nearest(vector, breadth))
        return [content for _, content in found[:count]]


class LiveIndex:
    def __init__(self, record: Record) -> None:
        """Starts to open the saved parts at once, on another thread."""
        self._record, self._load = record, partial(parts.load, record.location / parts.FOLDER)
        thread = ThreadPoolExecutor(1)
        with record.explaining_errors():
            self._opening = {span: thread.submit(self._load, span) for span in spans.saved(record)}
        thread.shutdown(wait=False)
        self._lock = threading.Lock()
        self._state: object = None
        self._model: int | None = None
        self._parts: dict[Span, Part] = {}
        self._index = Index([], np.empty(0, np.int64), np.empty(0, bool))

    def current(self) -> Index:
        """Takes in what has changed, and saves that work if nobody else is writing. Not for use inside a snapshot."""
        record = self._record
        with self._lock, record.explaining_errors():
            if self._read_state() != self._state:
                damaged = [span for span in spans.saved(record) if not self._open(span)]
                self._opening.clear()
                if damaged or spans.is_behind(record):
                    with suppress(LibraryError), record.writing(wait=0):
                        parts.save(record, damaged)
                with record.snapshot():
                    self._index, self._state = self._assemble(), self._read_state()
            return self._index

    def _read_state(self) -> object:
        record = self._record
        return record.value("SELECT max(id) FROM contents"), record.removals(), record.model_id(), spans.saved(record)

    def _open(self, span: Span) -> bool:
        if span not in self._parts:
            opening = self._opening.pop(span, None)
            if part := opening.result() if opening else self._load(span):
                self._parts[span] = part
        return span in self._parts

    def _assemble(self) -> Index:
        record = self._record
        if self._model != (model := record.model_id()):
            self._model, self._parts = model, {span: part for span, part in self._parts.items() if span.file}
        wanted = spans.saved(record)
        for span in self._parts:  # those built here a moment ago, while another was indexing
            if not span.file and span.after == (wanted[-1].last if wanted else 0) and span.photos >= spans.WORTH_SAVING:
                wanted.append(span)
        self._parts = {
            span: self._parts[span] if span in self._parts else parts.build(record, span)
            for span in [*wanted, *spans.following(record, wanted)]
            if not span.file or self._open(span) or spans.recounted(record, span).photos
        }
        ids = np.concatenate([np.empty(0, np.int64), *(part.segment.ids for part in self._parts.values())])
        present = "FROM contents WHERE id NOT IN (SELECT id FROM vanished)"
        all_alive = len(ids) == record.value(f"SELECT count(*) {present}")
        alive = np.ones(len(ids), bool) if all_alive else np.isin(ids, record.column(f"SELECT id {present}"))
        return Index([*self._parts.values()], ids, alive)

"""The search index, kept in step with the record.

Saved parts cover the pictures up to some id. Newer pictures, and those whose file fails its checksum, are read from
the record.
"""

import random
import threading
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

import numpy as np

from inlier.engine.index import merging, part_file, parts
from inlier.engine.index.parts import Part
from inlier.engine.store import parts as stored_parts
from inlier.engine.store import photos
from inlier.engine.store.connection import Reader, Store
from inlier.engine.store.parts import Span, State

_SHARES = 8  # times its even share of the nearest, which a graph is first asked for


class Index(NamedTuple):
    """The index at one moment. It never changes."""

    parts: list[Part]
    ids: np.ndarray  # of the pictures of all parts in turn, ascending
    alive: np.ndarray  # for each id, whether its picture still has a file

    def nearest(self, vector: np.ndarray, count: int) -> list[int]:
        """List the pictures with the nearest dense vectors. Some may have been removed."""
        breadth = count if len(self.ids) > 2 * merging.LARGEST else 2 * count
        # Many graphs share out the nearest. One that has more than its share is then searched in full.
        share = min(-(-_SHARES * breadth // max(len(self.parts), 1)), breadth)
        found = [part.graph.nearest(vector, share) for part in self.parts]
        if share < breadth and (best := nsmallest(count, chain(*found))):
            for at, some in enumerate(found):
                if len(some) == share and some[-1] <= best[-1]:
                    found[at] = self.parts[at].graph.nearest(vector, breadth)
        return [picture for _, picture in nsmallest(count, chain(*found))]


class LiveIndex:
    def __init__(self, store: Store, try_to_save: Callable[[Collection[Span]], None]) -> None:
        """Start to open the saved parts at once, on another thread. `try_to_save` is given the damaged ones."""
        self._store, self._try_to_save = store, try_to_save
        self._load = partial(parts.load, store.location)
        with store.reading() as reader:
            saved = stored_parts.saved(reader)
        # One sealed part is checked in spite of its seal, so that a disk's decay is noticed before long.
        checked = random.choice([span for span in saved if span.pictures >= part_file.SEALED_FROM] or [None])
        thread = ThreadPoolExecutor(1)
        self._opening = {span: thread.submit(self._load, span, trust_seal=span != checked) for span in saved}
        thread.shutdown(wait=False)
        self._lock = threading.Lock()
        self._state: State | None = None
        self._parts: dict[Span, Part] = {}
        self._index = Index([], np.empty(0, np.int64), np.empty(0, bool))

    def current(self) -> Index:
        """Take in what has changed, and save that work unless indexing is under way. Not for use inside a snapshot."""
        with self._lock:
            with self._store.reading() as reader:
                if (state := stored_parts.state(reader)) == self._state:
                    return self._index
                is_behind = merging.is_behind(reader)
            damaged = [span for span in state.saved if not self._open(span)]
            self._opening.clear()
            if damaged or is_behind:
                self._try_to_save(damaged)
            with self._store.reading() as reader:
                state = stored_parts.state(reader)
                self._index, self._state = self._assemble(reader, state), state
            return self._index

    def _open(self, span: Span) -> bool:
        if span not in self._parts:
            opening = self._opening.pop(span, None)
            if part := opening.result() if opening else self._load(span):
                self._parts[span] = part
        return span in self._parts

    def _assemble(self, reader: Reader, state: State) -> Index:
        if self._state and self._state.rewrites != state.rewrites:
            self._parts = {span: part for span, part in self._parts.items() if span.file}
        wanted = state.saved.copy()
        for span in self._parts:  # those built here a moment ago, while another process was indexing
            end = wanted[-1].last if wanted else 0
            if not span.file and span.after == end and span.pictures >= merging.WORTH_SAVING:
                wanted.append(span)
        self._parts = {
            span: self._parts[span]
            if span in self._parts or (span.file and self._open(span))
            else parts.build(reader, span)
            for span in [*wanted, *merging.following(reader, wanted)]
        }
        ids = np.concatenate([np.empty(0, np.int64), *(part.inverted_file.ids for part in self._parts.values())])
        all_alive = len(ids) == photos.count_present(reader)
        alive = np.ones(len(ids), bool) if all_alive else np.isin(ids, photos.present(reader))
        return Index([*self._parts.values()], ids, alive)

"""The graph and the word index, kept in step with the record.

Saved files cover the contents up to some id. Newer ones are read from the record, and files that fail their
checksum are made again from it.
"""

import threading
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from inlier.engine.errors import LibraryError
from inlier.engine.library.record import Record
from inlier.engine.search import cache_files
from inlier.engine.search.cache_files import CacheFile
from inlier.engine.search.graph import Graph
from inlier.engine.search.segment import Segment, build_segment

WORTH_SAVING = 256  # photos
SEGMENT_LIMIT = 16_384
_MOST_DEAD = 0.25  # share of a file that may belong to removed photos


class _Part(NamedTuple):
    segment: Segment
    file: CacheFile | None  # None until it is saved


class Words(NamedTuple):
    """The word index at one moment."""

    segments: list[Segment]
    ids: np.ndarray  # of all segments in turn, ascending
    alive: np.ndarray  # per id


class SearchIndex:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._lock = threading.RLock()
        self._files: list[CacheFile] | None = None
        self._version: tuple[int, int] | None = None
        self._parts: list[_Part] = []
        self._graph_file: CacheFile | None = None
        self._graph, self._graph_last = Graph(), 0
        self._model: int | None = None
        self._words = Words([], np.empty(0, np.int64), np.empty(0, bool))

    def words(self) -> Words:
        with self._lock:
            return self._words

    def nearest(self, vectors: np.ndarray, count: int, breadth: int = 200) -> np.ndarray:
        with self._lock:
            return self._graph.nearest(vectors, count, breadth)

    def catch_up(self) -> None:
        """For a search: take in what has changed, and save that work if nobody else is writing."""
        with self._lock:
            if self._load() and self._unsaved() >= WORTH_SAVING:
                with suppress(LibraryError), self._record.writing(wait=0):
                    self._save()

    def save_if_behind(self, photos: int | None = None) -> None:
        """For the writer."""
        lasts = {file.kind: file.last for file in cache_files.listed(self._record)}
        if self._record.value("SELECT count(*) FROM contents WHERE id > ?", lasts.get("graph", 0)) >= (
            photos or WORTH_SAVING
        ):
            self._save()

    def save_if_far_behind(self) -> None:
        self.save_if_behind(SEGMENT_LIMIT // 4)

    def _save(self) -> None:
        with self._lock:
            self._load()
            self._compact()
            record = self._record
            for at, (segment, file) in enumerate(self._parts):
                file = file or cache_files.write(record, "words", int(segment.ids[-1]), segment._asdict())
                self._parts[at] = _Part(Segment(**cache_files.load(record, file) or segment._asdict()), file)
            if len(self._graph) and not (self._graph_file and self._graph_file.last == self._graph_last):
                self._graph_file = cache_files.write(record, "graph", self._graph_last, self._graph.arrays())
            cache_files.publish(
                record, [file for file in (*(part.file for part in self._parts), self._graph_file) if file]
            )
            self._files = cache_files.listed(record)
            self._list_words()

    def _unsaved(self) -> int:
        words = sum(len(part.segment.ids) for part in self._parts if not part.file)
        return max(words, 0 if self._graph_file else len(self._graph))

    def _load(self) -> bool:
        record = self._record
        with record.snapshot():
            files = cache_files.listed(record)
            version = record.rows(
                "SELECT (SELECT max(id) FROM contents), (SELECT value FROM settings WHERE key = 'removals')"
            ).fetchone()
            if (model := record.model_id()) != self._model:
                self._model, self._files, self._parts = model, None, []
                self._forget_graph()
            if (files, version) == (self._files, self._version):
                return False
            if files != self._files:
                self._open(files)
            if self._parts and not self._parts[-1].file and len(self._parts[-1].segment.ids) < WORTH_SAVING:
                self._parts.pop()
            self._extend_words()
            self._extend_graph()
            self._list_words()
        self._files, self._version = files, version
        return True

    def _open(self, files: list[CacheFile]) -> None:
        opened = {part.file: part for part in self._parts}
        self._parts = []
        for file in (file for file in files if file.kind == "words"):
            if file in opened:
                self._parts.append(opened[file])
            elif arrays := cache_files.load(self._record, file):
                self._parts.append(_Part(Segment(**arrays), file))
            else:
                break
        graph = next((file for file in files if file.kind == "graph"), None)
        if graph != self._graph_file:
            self._forget_graph()
            if graph and (arrays := cache_files.load(self._record, graph)):
                self._graph, self._graph_file, self._graph_last = Graph(arrays), graph, graph.last

    def _forget_graph(self) -> None:
        self._graph, self._graph_file, self._graph_last = Graph(), None, 0

    def _extend_words(self) -> None:
        sql = "SELECT id, words FROM descriptors WHERE id > ? ORDER BY id LIMIT ?"
        while True:
            last = int(self._parts[-1].segment.ids[-1]) if self._parts else 0
            segment = build_segment(self._record.rows(sql, last, SEGMENT_LIMIT))
            if not len(segment.ids):
                return
            self._parts.append(_Part(segment, None))

    def _extend_graph(self) -> None:
        rows = self._record.rows("SELECT id, dense FROM descriptors WHERE id > ? ORDER BY id", self._graph_last)
        while batch := rows.fetchmany(4096):
            ids, vectors = zip(*batch, strict=True)
            self._graph.add(np.array(ids), np.frombuffer(b"".join(vectors), np.int8).reshape(len(ids), -1))
            self._graph_last = ids[-1]

    def _list_words(self) -> None:
        segments = [part.segment for part in self._parts]
        ids = np.concatenate([np.empty(0, np.int64), *(segment.ids for segment in segments)])
        all_alive = len(ids) == self._record.value("SELECT count(*) FROM contents")
        alive = np.ones(len(ids), bool) if all_alive else np.isin(ids, self._record.column("SELECT id FROM contents"))
        self._words = Words(segments, ids, alive)

    def _compact(self) -> None:
        """Rebuild the newest segments as one while they are of like size, and whatever is largely dead."""
        sizes = [len(part.segment.ids) for part in self._parts]
        keep = max(len(sizes) - 1, 0)
        while keep and sizes[keep - 1] <= 2 * sum(sizes[keep:]) and sum(sizes[keep - 1 :]) <= SEGMENT_LIMIT:
            keep -= 1
        if keep >= len(sizes) - 1:
            keep = len(sizes)
        if self._words.alive.sum() < (1 - _MOST_DEAD) * max(sum(sizes), len(self._graph)):
            keep = 0
            self._forget_graph()
        del self._parts[keep:]
        self._extend_words()
        self._extend_graph()

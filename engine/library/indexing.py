"""Bringing the record up to date with folders."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any

from inlier.engine.library import catalogue, folders, remodelling
from inlier.engine.library.absence import Absence, Place, Survey
from inlier.engine.library.control import Cancelled, Control
from inlier.engine.library.entry import Entry, content_with, store_entry
from inlier.engine.library.paths import inside, is_within, stored
from inlier.engine.library.reading import Reading, commit_as_read, decoders, read_files
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import Directory, Listing, Stamp, list_files, scan
from inlier.engine.results import IndexReport, OnProgress, Progress, Stage

_SAMPLE = 8  # changed files that are read to recognise a place; one is enough, unless it was edited
_KEPT_SECONDS = 31 * 86400  # for what was computed from a file that has vanished


class Refresh:
    """One pass over some of the library's folders, and any others inside them. The caller is the writer."""

    def __init__(
        self,
        record: Record,
        chosen: list[bytes],
        workers: int,
        control: Control,
        on_progress: OnProgress,
        on_commit: Callable[[], None],
    ) -> None:
        self._record, self._control, self._on_progress, self._on_commit = record, control, on_progress, on_commit
        self._workers = workers
        self._all_roots = folders.roots(record)
        self._roots = [root for root in self._all_roots if any(is_within(root, folder) for folder in chosen)]
        self._counts: Counter[str] = Counter()

    def run(self, changed: list[bytes]) -> IndexReport:
        cancelled = False
        try:
            if arrivals := self._arrivals(changed):
                self._read(arrivals.files)
                with self._record.transaction():
                    self._finish()
            else:
                self._update()
            remodelling.carry_on(self._record, self._workers, self._control, self._on_progress)
        except Cancelled:
            cancelled = True
        return IndexReport(**self._counts, skipped=catalogue.skipped(self._record), cancelled=cancelled)

    def _arrivals(self, changed: list[bytes]) -> Listing | None:
        """The changed paths, if all are new files in directories that the last refresh went through."""
        record = self._record
        known = " UNION ".join(
            f"SELECT 1 FROM {table} WHERE path = ?1" for table in ("files", "directories", "excluded")
        )
        if not changed or catalogue.is_unfinished(record) or any(record.value(known, path) for path in changed):
            return None
        listing, sql = list_files(changed), "SELECT volume, inode, mounted FROM directories WHERE path = ?"
        unmoved = listing and all(record.rows(sql, path).fetchone() == now for path, now in listing.directories.items())
        return listing if unmoved else None

    def _finish(self) -> None:
        self._record.rows("UPDATE files SET fresh = 0 WHERE fresh")
        self._mark_roots(unfinished=False)

    def _update(self) -> None:
        record = self._record
        excluded = {*record.column("SELECT path FROM excluded"), stored(record.location)}
        listing = scan(self._roots, excluded, self._all_roots, self._scanned)
        new = listing.files.copy()
        stale = {path for path, size, modified in self._files("size, modified") if new.pop(path, 0) != (size, modified)}
        again = [path for path in self._tried_by_other_decoders() if path in listing.files and path not in stale]
        unchanged = len(listing.files) - len(new) - sum(path in listing.files for path in stale) - len(again)
        self._counts.update(unchanged=unchanged, passed_over=listing.passed_over)
        directories = {row[0]: Directory(*row[1:]) for row in record.rows("SELECT * FROM directories")}
        survey = self._survey(stale, directories, listing)
        first = survey.changed()
        self._read([*new, *again, *first])
        survey.look_closer(partial(self._has_its_photos, listing))
        self._read(survey.changed() - first)
        with record.transaction():
            self._settle(survey, listing, stale)
            seen = [(path, *now) for path, now in listing.directories.items() if directories.get(path) != now]
            record.for_each("INSERT OR REPLACE INTO directories VALUES (?, ?, ?, ?)", seen)
            self._finish()
            record.drop_vanished("since < strftime('%s') - ?", _KEPT_SECONDS)

    def _scanned(self, found: int) -> None:
        self._control.checkpoint()
        self._on_progress(Progress(Stage.SCANNING, found))

    def _tried_by_other_decoders(self) -> list[bytes]:
        skipped = self._record.rows("SELECT path, decoders FROM files WHERE problem NOT NULL AND content IS NULL")
        return [path for path, tried_by in skipped.fetchall() if tried_by != decoders()]

    def _files(self, columns: str) -> Iterator[tuple[Any, ...]]:
        """The path and these columns, once for each file below the roots."""
        outermost = [root for root in self._roots if sum(is_within(root, other) for other in self._roots) == 1]
        sql = f"SELECT path, {columns} FROM files WHERE path {{}}"
        return chain.from_iterable(
            self._record.rows(sql.format(test), *values)
            for root in outermost
            for test, values in (("= ?", [root]), (">= ? AND path < ?", inside(root)))
        )

    def _survey(self, stale: set[bytes], directories: dict[bytes, Directory], listing: Listing) -> Survey:
        absences = {
            number: Absence(number, folder, None if inode is None else Directory(volume, inode, False))
            for number, folder, volume, inode in self._record.rows("SELECT * FROM absences")
        }
        # A file that can't be read has no stamp to compare, and shows nothing about its place.
        rows = self._files("absence") if stale else ()
        files = {path: absences.get(absence) for path, absence in rows if path not in listing.problems}
        return Survey(files, stale & files.keys(), directories, listing, set(self._roots))

    def _has_its_photos(self, listing: Listing, place: Place, paths: list[bytes]) -> bool:
        """Whether most of a place's photos have moved within it, or a changed file still shows its photo."""
        record = self._record
        contents = {path: record.value("SELECT content FROM files WHERE path = ?", path) for path in paths}
        photos = {path: content for path, content in contents.items() if content}
        moved = "SELECT content FROM files WHERE fresh AND path >= ? AND path < ?"
        arrived = set(record.column(moved, *inside(place.folder)))
        if not photos or 2 * sum(content in arrived for content in photos.values()) > len(photos):
            return True
        changed = sorted(photos.keys() & listing.files.keys())
        sample = changed[:: len(changed) // _SAMPLE + 1]
        readings = read_files(record, sample, 1, record.tables(), partial(content_with, record))
        with closing(readings):
            for reading in readings:
                self._control.checkpoint()
                if reading and self._shows(photos[reading.path], reading.digest, reading.entry):
                    return True
        return False

    def _shows(self, content: int, digest: bytes, entry: Entry | None) -> bool:
        if not entry:
            return content_with(self._record, digest) == content
        from inlier.engine.images.decode import decode
        from inlier.engine.matching.pixels import whole_frame_copy

        sql = "SELECT taken, jpeg FROM contents JOIN thumbnails USING (id) WHERE id = ?"
        taken, thumbnail = self._record.rows(sql, content).fetchone()
        if taken and entry.facts.taken == taken:
            return True
        return whole_frame_copy(decode(thumbnail).pixels, decode(entry.thumbnail).pixels) is not None

    def _mark_roots(self, unfinished: bool) -> None:
        sql = "UPDATE folders SET unfinished = ?1 WHERE path = ?2 AND unfinished != ?1"
        self._record.for_each(sql, [(unfinished, root) for root in self._roots])

    def _read(self, paths: Collection[bytes]) -> None:
        if not paths:
            return
        record = self._record
        with record.transaction():
            record.keep_tables(record.tables())
            self._mark_roots(unfinished=True)
        readings = read_files(record, sorted(paths), self._workers, record.tables(), partial(content_with, record))
        commit_as_read(readings, len(paths), Stage.READING, self._commit, self._control, self._on_progress)

    def _commit(self, batch: list[Reading]) -> None:
        record = self._record
        with record.transaction():
            for path, stamp, digest, entry, problem in batch:
                if stamp is None:
                    self._note_passing_problem(path, problem)
                    continue
                content = content_with(record, digest)
                if content:
                    self._counts["recognised"] += 1
                elif entry:
                    content = store_entry(record, digest, entry)
                    self._counts["extracted"] += 1
                self._put_file(path, stamp, content, problem)
        self._on_commit()

    def _put_file(self, path: bytes, stamp: Stamp, content: int | None, problem: str | None) -> None:
        self._record.rows(
            """INSERT INTO files (path, size, modified, content, problem, decoders, fresh)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, 1) ON CONFLICT DO UPDATE
            SET size = ?2, modified = ?3, content = ?4, problem = ?5, decoders = ?6, absence = NULL,
            fresh = fresh OR content IS NOT ?4""",
            path, *stamp, content, problem, problem and decoders(),
        )  # fmt: skip

    def _note_passing_problem(self, path: bytes, problem: str | None) -> None:
        """What was known of the file is kept, and its stamp stays unlike the file's so that it is tried again."""
        sql = """INSERT INTO files (path, size, modified, problem, fresh) VALUES (?1, -1, 0, ?2, 0)
            ON CONFLICT DO UPDATE SET problem = ?2, absence = NULL"""
        self._record.rows(sql, path, problem)

    def _settle(self, survey: Survey, listing: Listing, stale: set[bytes]) -> None:
        """Forget what was deleted or has moved, and mark what is offline or is back."""
        record = self._record
        for path, problem in listing.problems.items():
            self._note_passing_problem(path, problem)
        marked = record.column("SELECT path FROM files WHERE absence NOT NULL")
        back = [(path,) for path in marked if path in listing.files and path not in stale]
        record.for_each("UPDATE files SET absence = NULL WHERE path = ?", back)
        marked = record.column("SELECT path FROM files WHERE problem NOT NULL AND content")
        readable = [(path,) for path in marked if path in listing.files and path not in stale]
        record.for_each("UPDATE files SET problem = NULL WHERE path = ?", readable)
        for folder, directory, paths in survey.gone_offline():
            sql = "INSERT INTO absences VALUES (NULL, ?, ?, ?)"
            absence = record.rows(sql, folder, *(directory or (None, "0"))[:2]).lastrowid
            record.for_each("UPDATE files SET absence = ? WHERE path = ?", [(absence, path) for path in paths])
        arrived = set(record.column("SELECT content FROM files WHERE fresh"))
        for path in survey.deleted():
            content = record.value("DELETE FROM files WHERE path = ? RETURNING content", path)
            self._counts["removed"] += bool(content and content not in arrived)
        record.rows("DELETE FROM absences WHERE id NOT IN (SELECT absence FROM files WHERE absence NOT NULL)")
        offline = record.column("SELECT path FROM files WHERE absence NOT NULL AND content")
        self._counts["offline"] = sum(path in stale for path in offline)

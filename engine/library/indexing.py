"""Bringing the record up to date with folders."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from os.path import dirname
from typing import Any, NamedTuple

from inlier.engine.library import catalogue, folders, remodelling
from inlier.engine.library.absence import folders_up_from, offline_folders, replaced_files
from inlier.engine.library.control import Cancelled, Control
from inlier.engine.library.entry import content_with, store_entry
from inlier.engine.library.paths import inside, is_within, stored
from inlier.engine.library.reading import Reading, commit_as_read, read_files
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import Listing, Stamp, list_files, scan
from inlier.engine.results import IndexReport, OnProgress, Progress, Stage


class _Known(NamedTuple):
    content: int | None
    offline: bytes | None


class Refresh:
    """One pass over some of the library's folders, and any others inside them. The caller is the writer."""

    def __init__(
        self,
        record: Record,
        chosen: list[bytes],
        control: Control,
        on_progress: OnProgress,
        on_commit: Callable[[], None],
    ) -> None:
        self._record, self._control, self._on_progress, self._on_commit = record, control, on_progress, on_commit
        self._all_roots = folders.roots(record)
        self._roots = [root for root in self._all_roots if any(is_within(root, folder) for folder in chosen)]
        self._counts: Counter[str] = Counter()

    def run(self, workers: int, changed: list[bytes]) -> IndexReport:
        cancelled = False
        try:
            if arrivals := self._arrivals(changed):
                self._add(arrivals, workers)
            else:
                self._update(workers)
            remodelling.carry_on(self._record, workers, self._control, self._on_progress)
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
        listing, identity = list_files(changed), "SELECT identity FROM directories WHERE path = ?"
        unmoved = listing and all(record.value(identity, path) == now for path, now in listing.directories.items())
        return listing if unmoved else None

    def _add(self, arrivals: Listing, workers: int) -> None:
        if arrivals.files:
            self._read(sorted(arrivals.files), workers)
        with self._record.transaction():
            self._finish()

    def _finish(self) -> None:
        self._record.rows("UPDATE files SET fresh = 0 WHERE fresh")
        self._mark_roots(unfinished=False)

    def _update(self, workers: int) -> None:
        record = self._record
        interrupted = record.value("SELECT 1 FROM files WHERE fresh LIMIT 1")
        excluded = {*record.column("SELECT path FROM excluded"), stored(record.location)}
        listing = scan(self._roots, excluded, self._all_roots, self._scanned)
        new = listing.files.copy()
        stamps = self._files("size, modified")
        stale = {path for path, size, modified in stamps if new.pop(path, None) != (size, modified)}
        everything = self._files(", ".join(_Known._fields)) if stale else ()
        known = {row[0]: _Known._make(row[1:]) for row in everything}
        identities = dict(record.rows("SELECT path, identity FROM directories"))
        photos = [path for path, file in known.items() if file.content]
        differing = {path: bool(known[path].offline) for path in stale - listing.problems.keys() if known[path].content}
        replaced = replaced_files(photos, differing, identities, listing)
        to_read = sorted({*new, *(path for path in stale if path in listing.files)} - replaced)
        unchanged = len(listing.files) - len(new) - sum(path in listing.files for path in stale)
        self._counts.update(unchanged=unchanged, passed_over=listing.passed_over)
        if to_read:
            self._read(to_read, workers)
        gone = {path for path in stale if path not in listing.files and path not in listing.problems} | replaced
        with record.transaction():
            self._settle(known, gone, listing, stale)
            held = set(map(dirname, replaced))
            seen = [item for item in listing.directories.items() - identities.items() if item[0] not in held]
            record.for_each("INSERT OR REPLACE INTO directories VALUES (?, ?)", seen)
            self._finish()
            if stale or interrupted:
                record.drop_unused_contents()

    def _scanned(self, found: int) -> None:
        self._control.checkpoint()
        self._on_progress(Progress(Stage.SCANNING, found))

    def _files(self, columns: str) -> Iterator[tuple[Any, ...]]:
        """The path and these columns, once for each file below the roots."""
        outermost = [root for root in self._roots if sum(is_within(root, other) for other in self._roots) == 1]
        sql = f"SELECT path, {columns} FROM files WHERE path {{}}"
        return chain.from_iterable(
            self._record.rows(sql.format(test), *values)
            for root in outermost
            for test, values in (("= ?", [root]), (">= ? AND path < ?", inside(root)))
        )

    def _mark_roots(self, unfinished: bool) -> None:
        sql = "UPDATE folders SET unfinished = ?1 WHERE path = ?2 AND unfinished != ?1"
        self._record.for_each(sql, [(unfinished, root) for root in self._roots])

    def _read(self, paths: list[bytes], workers: int) -> None:
        with self._record.transaction():
            self._record.keep_tables(self._record.tables())
            self._mark_roots(unfinished=True)
        record = self._record
        readings = read_files(record, paths, workers, record.tables(), partial(content_with, record))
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
            """INSERT INTO files VALUES (?1, ?2, ?3, ?4, ?5, NULL, 1) ON CONFLICT DO UPDATE
            SET size = ?2, modified = ?3, content = ?4, problem = ?5, offline = NULL,
            fresh = fresh OR content IS NOT ?4""",
            path, *stamp, content, problem,
        )  # fmt: skip

    def _note_passing_problem(self, path: bytes, problem: str | None) -> None:
        """What was known of the file is kept, and its stamp stays unlike the file's so that it is tried again."""
        sql = """INSERT INTO files VALUES (?1, -1, 0, NULL, ?2, NULL, 0)
            ON CONFLICT DO UPDATE SET problem = ?2, offline = NULL"""
        self._record.rows(sql, path, problem)

    def _settle(self, known: dict[bytes, _Known], gone: set[bytes], listing: Listing, stale: set[bytes]) -> None:
        """Forget what was deleted or has moved, and mark what is offline or is back."""
        record, roots = self._record, set(self._roots)
        for path, problem in listing.problems.items():
            self._note_passing_problem(path, problem)
        marked = record.column("SELECT path FROM files WHERE offline NOT NULL")
        marked += record.column("SELECT path FROM files WHERE problem NOT NULL AND content")
        back = [path for path in marked if path in listing.files and path not in stale]
        record.for_each("UPDATE files SET offline = NULL, problem = NULL WHERE path = ?", [(path,) for path in back])
        if not gone:
            return

        # A root that has gone whole is an unplugged disk, even if a backup of it has just been added.
        arrived = set(record.column("SELECT content FROM files WHERE fresh"))
        in_use = {
            folder for directory in set(map(dirname, listing.files)) for folder in folders_up_from(directory, roots)
        }
        moved = {
            path for path in gone
            if known[path].content in arrived and [*folders_up_from(dirname(path), roots)][-1] in in_use
        }  # fmt: skip
        photos = {path for path in gone if known[path].content} - moved
        missing = {path for path in photos if not known[path].offline}
        present = [path for path, file in known.items() if file.content and path not in gone]
        offline = offline_folders(missing, [*present, *moved], [*listing.files, *present], roots)
        deleted = gone - (photos - missing) - offline.keys()
        record.for_each(
            "UPDATE files SET offline = ? WHERE path = ?", [(folder, path) for path, folder in offline.items()]
        )
        record.for_each("DELETE FROM files WHERE path = ?", [(path,) for path in deleted])
        self._counts.update(removed=len(missing) - len(offline), offline=len(gone) - len(deleted))

"""Bringing the record's files into line with the folders on disk."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING

from inlier.engine import kinds
from inlier.engine.indexing import models
from inlier.engine.indexing.absence import Place, Survey
from inlier.engine.indexing.networks import usable_networks
from inlier.engine.indexing.reading import Job, Reading, decoders
from inlier.engine.indexing.scanning import Listing, list_files, scan
from inlier.engine.indexing.stint import Stint
from inlier.engine.kinds import METADATA, STAND_IN, THUMBNAIL, Facts, Kind
from inlier.engine.paths import is_within, stored
from inlier.engine.results import Progress, Stage
from inlier.engine.store import decided, derived, files, photos, vectors
from inlier.engine.store import models as stored_models
from inlier.engine.store.connection import Writer
from inlier.engine.store.derived import Registered, Role, Row

if TYPE_CHECKING:
    from inlier.engine.analysis import Analysis

_SAMPLE = 8  # changed files that are read to recognise a place; one is enough, unless it was edited


class Refresh:
    """One pass over some of the library's folders, and any others inside them."""

    def __init__(self, stint: Stint, chosen: list[bytes], counts: Counter[str], on_commit: Callable[[], None]) -> None:
        """With none `chosen`, take all. `counts` has the fields of an IndexReport, and goes on from earlier stints."""
        self._stint, self._store, self._counts, self._on_commit = stint, stint.store, counts, on_commit
        with self._store.reading() as reader:
            self._all_roots, self._excluded = decided.roots(reader), decided.excluded(reader)
        self._roots = [root for root in self._all_roots if not chosen or any(is_within(root, each) for each in chosen)]
        self._outermost = [root for root in self._roots if sum(is_within(root, other) for other in self._roots) == 1]

    def run(self, changed: list[bytes]) -> None:
        """Read just the `changed` paths if they are all new files, and otherwise look at everything."""
        if arrivals := self._arrivals(changed):
            self._read(arrivals.files)
            with self._stint.writing() as writer:
                self._finish(writer)
        else:
            self._update()

    def _arrivals(self, changed: list[bytes]) -> Listing | None:
        """List the changed paths, if all are new files in directories that the last refresh went through."""
        with self._store.reading() as reader:
            if not changed or decided.is_unfinished(reader) or any(files.is_known(reader, path) for path in changed):
                return None
            listing = list_files(changed)
            unmoved = listing and all(files.directory(reader, path) == now for path, now in listing.directories.items())
        return listing if unmoved else None

    def _update(self) -> None:
        listing = scan(self._roots, {*self._excluded, stored(self._store.location)}, self._all_roots, self._scanned)
        new = listing.files.copy()
        with self._store.reading() as reader:
            stamps = files.stamps(reader, self._outermost)
            stale = {path for path, size, modified in stamps if new.pop(path, None) != (size, modified)}
            unchanged = listing.files.keys() - stale if (failed := files.failed_decoders(reader)) else ()
            again = [path for path, tried_by in failed.items() if path in unchanged and tried_by != decoders()]
            directories = files.directories(reader)
            known = files.absence_of_each(reader, self._outermost) if stale else {}
        for path in listing.problems:  # it has no stamp to compare, and shows nothing about its place
            known.pop(path, None)
        survey = Survey(known, stale & known.keys(), directories, listing, set(self._roots))
        left_alone = len(listing.files) - len(new) - len(again) - sum(path in listing.files for path in stale)
        self._counts["unchanged"] = max(left_alone - self._counts["extracted"] - self._counts["recognised"], 0)
        self._counts["passed_over"] = listing.passed_over

        first = survey.changed()
        self._read([*new, *again, *first])
        survey.look_closer(partial(self._has_its_photos, listing))
        self._read(survey.changed() - first)
        with self._stint.writing() as writer:
            self._settle(writer, survey, listing, stale)
            moved = {path: now for path, now in listing.directories.items() if directories.get(path) != now}
            files.put_directories(writer, moved)
            self._finish(writer)

    def _scanned(self, found: int) -> None:
        self._stint.checkpoint()
        self._stint.on_progress(Progress(Stage.SCANNING, found))

    def _has_its_photos(self, listing: Listing, place: Place, paths: list[bytes]) -> bool:
        """Whether most of a place's photos have moved within it, or a changed file still shows its photo."""
        with self._store.reading() as reader:
            pictures = {path: picture for path in paths if (picture := files.picture_of(reader, path))}
            arrived = files.fresh_pictures(reader, place.folder)
            if not pictures or 2 * sum(picture in arrived for picture in pictures.values()) > len(pictures):
                return True
            changed, jobs = sorted(pictures.keys() & listing.files.keys()), []
            for path in changed[:: len(changed) // _SAMPLE + 1]:
                facts, thumbnail = (derived.get(reader, kind.name, pictures[path]) for kind in (METADATA, THUMBNAIL))
                question = Kind("shows", partial(_shows, facts, thumbnail))
                jobs.append(Job(path, [question], lambda _: True))
        with self._stint.readings(jobs) as readings:
            for reading in readings:
                self._stint.checkpoint()
                if reading and reading.made and reading.made["shows"]:
                    return True
        return False

    def _read(self, paths: Collection[bytes]) -> None:
        if not paths:
            return
        with self._stint.writing() as writer:
            if not stored_models.adopted(writer):
                models.adopt(writer, models.shipped())
            decided.mark(writer, self._roots, unfinished=True)
            current = {kind.name: kind for kind in derived.registered(writer) if kind.role is Role.CURRENT}
            wanted = [*kinds.KINDS, STAND_IN] if usable_networks(writer) else kinds.KINDS
        jobs = (Job(path, wanted, self._is_new) for path in sorted(paths))
        done = self._counts["extracted"] + self._counts["recognised"]
        self._stint.read(jobs, Progress(Stage.READING, done, done + len(paths)), partial(self._commit, current))

    def _is_new(self, digest: bytes) -> bool:
        with self._store.reading() as reader:
            return photos.content_with(reader, digest) is None

    def _commit(self, registered: dict[str, Registered], batch: list[Reading]) -> None:
        counts: Counter[str] = Counter()
        new: dict[int, dict[str, bytes]] = {}  # what was made, by picture
        with self._stint.writing() as writer:
            for path, stamp, digest, made, problem in batch:
                content = photos.content_with(writer, digest)
                if stamp is None or not (content or made or problem):  # or its content has been dropped meanwhile
                    files.note_passing_problem(writer, path, problem or "it has yet to be read")
                    continue
                if content:
                    counts["recognised"] += 1
                elif made:
                    content = photos.add_content(writer, digest)  # a still, which has one picture
                    new[photos.add_picture(writer, content, Facts.from_bytes(made[METADATA.name]))] = made
                    counts["extracted"] += 1
                files.put(writer, path, stamp, content, problem, decoders() if problem else None)
            _store_rows(writer, new, registered)
        self._counts.update(counts)
        self._on_commit()

    def _settle(self, writer: Writer, survey: Survey, listing: Listing, stale: set[bytes]) -> None:
        """Forget what was deleted or has moved, and mark what is offline or is back."""
        for path, problem in listing.problems.items():
            files.note_passing_problem(writer, path, problem)
        files.unmark(writer, [path for path in files.marked(writer) if path in listing.files and path not in stale])
        for folder, last_seen, paths in survey.gone_offline():
            files.mark_offline(writer, folder, last_seen, paths)
        self._counts["removed"] += sum(files.forget(writer, path) is not None for path in survey.deleted())
        self._counts["offline"] = sum(path in stale for path, _ in files.offline_photos(writer))

    def _finish(self, writer: Writer) -> None:
        files.finish_refresh(writer)
        decided.mark(writer, self._roots, unfinished=False)


def _store_rows(writer: Writer, new: dict[int, dict[str, bytes]], registered: dict[str, Registered]) -> None:
    """The kinds that were not made, such as those of the next model, are left to the backfill."""
    rows = (
        Row(picture, registered[name].id, registered[name].version, data)
        for picture, made in new.items()
        for name, data in made.items()
        if name != STAND_IN.name
    )
    derived.insert(writer, rows)
    for picture, made in new.items():
        if STAND_IN.name in made:
            vectors.put_stand_in(writer, picture, made[STAND_IN.name])
        derived.await_missing(writer, picture=picture)


def _shows(facts: bytes | None, thumbnail: bytes | None, analysis: Analysis) -> bytes:
    """Answer, in a worker, whether a file is a stored picture retagged, resaved or edited: any bytes mean yes."""
    taken = Facts.from_bytes(facts).taken if facts else None
    same_moment = taken and taken == Facts.from_bytes(METADATA.make(analysis)).taken
    return b"yes" if same_moment or (thumbnail and analysis.is_copy_of(thumbnail)) else b""

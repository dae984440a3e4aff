"""Bringing the record's files into line with the folders on disk."""

import os
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from itertools import groupby
from operator import itemgetter, methodcaller
from typing import TYPE_CHECKING

from inlier.engine.images.formats import HEIF_EXTENSIONS
from inlier.engine.images.metadata import Sidecar
from inlier.engine.indexing import contents, models
from inlier.engine.indexing.absence import Place, Survey
from inlier.engine.indexing.listing import Company, Listing
from inlier.engine.indexing.reading import Job, Reading, decoders
from inlier.engine.indexing.scanning import list_files, scan
from inlier.engine.indexing.stint import Stint
from inlier.engine.indexing.workers import Made
from inlier.engine.kinds import METADATA, THUMBNAIL, Facts, Kind
from inlier.engine.paths import as_path, is_within, stored
from inlier.engine.results import Position, Progress, Stage
from inlier.engine.store import company, decided, derived, files, photos
from inlier.engine.store import models as stored_models
from inlier.engine.store.connection import Reader, Writer

if TYPE_CHECKING:
    from inlier.engine.analysis import Analysis

_SAMPLE = 8  # changed files that are read to recognise a place; one is enough, unless it was edited
# With so many, the wait is long enough to make them searchable from their thumbnails first, and to decode them after.
_MANY_HEIFS = 50


class Refresh:
    """One pass over some of the library's folders, and any others inside them."""

    def __init__(self, stint: Stint, chosen: list[bytes], counts: Counter[str], on_commit: Callable[[], None]) -> None:
        """With none `chosen`, take all. `counts` has the fields of an IndexReport, and goes on from earlier stints."""
        self._stint, self._store, self._counts, self._on_commit = stint, stint.store, counts, on_commit
        with self._store.reading() as reader:
            self._all_roots, self._excluded = decided.roots(reader), decided.excluded(reader)
            self._switched_off = decided.switched_off(reader)
        self._roots = [root for root in self._all_roots if not chosen or any(is_within(root, each) for each in chosen)]
        self._outermost = [root for root in self._roots if sum(is_within(root, other) for other in self._roots) == 1]

    def run(self, changed: list[bytes]) -> None:
        """Read just the `changed` paths if they are all new files, and otherwise look at everything."""
        if arrivals := self._arrivals(changed):
            self._read(arrivals, arrivals.files)
            with self._stint.writing() as writer:
                self._finish(writer)
        else:
            self._update()

    def _arrivals(self, changed: list[bytes]) -> Listing | None:
        """List the changed paths, if all are new files in directories that the last refresh went through."""
        with self._store.reading() as reader:
            if not changed or decided.is_unfinished(reader) or any(files.is_known(reader, path) for path in changed):
                return None
            listing = list_files(changed, self._switched_off)
            unmoved = listing and all(files.directory(reader, path) == now for path, now in listing.directories.items())
        return listing if unmoved else None

    def _update(self) -> None:
        passed_over = {*self._excluded, stored(self._store.location)}
        listing = scan(self._roots, passed_over, self._all_roots, self._scanned, self._switched_off)
        new = listing.files.copy()
        with self._store.reading() as reader:
            stamps = files.stamps(reader, self._outermost)
            stale = {path for path, size, modified in stamps if new.pop(path, None) != (size, modified)}
            unchanged = listing.files.keys() - stale if (failed := files.failed_decoders(reader)) else ()
            again = [path for path, tried_by in failed.items() if path in unchanged and tried_by != decoders()]
            in_other_company = _in_other_company(reader, listing) - stale - new.keys() - set(again)
            directories = files.directories(reader)
            known = files.absence_of_each(reader, self._outermost) if stale else {}
        for path in listing.problems:  # it has no stamp to compare, and shows nothing about its place
            known.pop(path, None)
        survey = Survey(known, stale & known.keys(), directories, listing, set(self._roots))
        left_alone = len(listing.files) - len(new) - len(again) - sum(path in listing.files for path in stale)
        self._counts["unchanged"] = max(left_alone - self._counts["extracted"] - self._counts["recognised"], 0)
        self._counts["passed_over"] = listing.passed_over

        first = survey.changed()
        self._read(listing, [*new, *again, *first], in_other_company)
        survey.look_closer(partial(self._has_its_photos, listing))
        self._read(listing, survey.changed() - first)
        with self._stint.writing() as writer:
            self._settle(writer, survey, listing, stale)
            moved = {path: now for path, now in listing.directories.items() if directories.get(path) != now}
            files.put_directories(writer, moved)
            self._count_left_out(writer, listing)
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
                jobs.append(Job(path, [question], pictures={pictures[path]: Position()}))
        with self._stint.readings(jobs) as readings:
            for reading in readings:
                self._stint.checkpoint()
                if reading and reading.made and reading.made[0]["shows"]:
                    return True
        return False

    def _read(self, listing: Listing, paths: Collection[bytes], in_other_company: Collection[bytes] = ()) -> None:
        """Read some files, stills first; and the sidecars of some others, which may also be or cease to be films."""
        if not (paths or in_other_company):
            return
        with self._stint.writing() as writer:
            if not stored_models.adopted(writer):
                models.adopt(writer, models.shipped())
            decided.mark(writer, self._roots, unfinished=True)
            wanted = contents.kinds_to_make(writer)
        only_asked = {path for path in in_other_company if path not in listing.media}.difference(paths)
        in_haste = sum(map(_is_heif, paths)) >= _MANY_HEIFS
        every = sorted({*paths, *in_other_company}, key=lambda path: (listing.media.get(path, ""), path))
        for is_still, group in groupby(every, lambda path: path not in listing.media):
            some, done = list(group), self._counts["extracted"] + self._counts["recognised"] if is_still else 0
            jobs = (self._job(listing, path, [] if path in only_asked else wanted, in_haste) for path in some)
            start = Progress(Stage.READING if is_still else Stage.PAGING, done, done + len(some))
            self._stint.read(jobs, start, partial(self._commit, listing))

    def _job(self, listing: Listing, path: bytes, wanted: list[Kind], in_haste: bool) -> Job:
        job = Job(path, wanted, self._is_new, in_haste=in_haste and _is_heif(path))
        if not (beside := listing.company.get(path)):
            return job
        sidecars = [as_path(os.path.join(os.path.dirname(path), name)) for name, _ in beside.sidecars]
        question = methodcaller("company", sidecars, beside.is_beside_still)
        return job._replace(question=question, is_settled_by=itemgetter(1))

    def _is_new(self, digest: bytes) -> bool:
        with self._store.reading() as reader:
            return photos.content_with(reader, digest) is None

    def _commit(self, listing: Listing, batch: list[Reading]) -> None:
        counts: Counter[str] = Counter()
        new: dict[int, list[Made]] = {}  # by content
        with self._stint.writing() as writer:
            for job, stamp, digest, made, problem, answer in batch:
                sidecar, is_film = answer or (Sidecar(), False)
                content = photos.content_with(writer, digest)
                if job.kinds and (stamp is None or not (content or made or problem or is_film)):
                    # Without a problem, its content has been dropped meanwhile.
                    files.note_passing_problem(writer, job.path, problem or "it has yet to be read")
                    continue
                if content:
                    counts["recognised"] += 1
                elif made:
                    new[content := photos.add_content(writer, digest)] = made
                    counts["extracted"] += 1
                if job.kinds and stamp:
                    tried_by, medium = decoders() if problem else None, listing.media.get(job.path)
                    files.put(writer, job.path, stamp, content, problem, tried_by, medium)
                if stamp and sidecar is not None:
                    company.put(writer, job.path, listing.company.get(job.path, Company()).signature, sidecar)
            contents.store_pictures(writer, new)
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

    def _count_left_out(self, writer: Writer, listing: Listing) -> None:
        by_root: dict[bytes, Counter[str]] = {root: Counter() for root in self._roots}
        for directory, counts in listing.left_out.items():
            if counts:
                by_root[max((root for root in self._roots if is_within(directory, root)), key=len)].update(counts)
        for root, counts in by_root.items():
            company.put_left_out(writer, root, dict(counts))

    def _finish(self, writer: Writer) -> None:
        files.finish_refresh(writer)
        decided.mark(writer, self._roots, unfinished=False)


def _is_heif(path: bytes) -> bool:
    return os.fsdecode(os.path.splitext(path)[1]).lower() in HEIF_EXTENSIONS


def _in_other_company(reader: Reader, listing: Listing) -> set[bytes]:
    """Give the files whose sidecars or still have come, gone or changed."""
    known, now = company.signatures(reader), {path: beside.signature for path, beside in listing.company.items()}
    return {path for path in known.keys() | now.keys() if path in listing.files and known.get(path) != now.get(path)}


def _shows(facts: bytes | None, thumbnail: bytes | None, analysis: Analysis) -> bytes:
    """Answer, in a worker, whether a file is a stored picture retagged, resaved or edited: any bytes mean yes."""
    exposed = Facts.from_bytes(facts).exposed if facts else None
    same_moment = exposed and exposed == Facts.from_bytes(METADATA.make(analysis)).exposed
    return b"yes" if same_moment or (thumbnail and analysis.is_copy_of(thumbnail)) else b""

"""Making whatever is missing or stale, and clearing away what is no longer wanted.

The record queues the work, so the backfill can stop anywhere and go on later. It computes outside transactions.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter

from inlier.engine import kinds
from inlier.engine.indexing import models
from inlier.engine.indexing.reading import Job, Reading, decoders
from inlier.engine.indexing.rereading import reread
from inlier.engine.indexing.stint import Stint
from inlier.engine.kinds import INDEXED, METADATA, Facts, SecondaryKind
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.store import derived, parts, photos
from inlier.engine.store.connection import Store, Writer
from inlier.engine.store.derived import Need, Registered, Role

_BATCH = 256  # pictures whose secondary rows are committed together
_STAGES = {Role.CURRENT: Stage.COMPLETING, Role.NEXT: Stage.REMODELLING}


def backfill(stint: Stint, secondary: Sequence[SecondaryKind]) -> None:
    reread(stint)
    for role in _STAGES:
        _fill_from_files(stint, role, secondary)
    with stint.writing() as writer:
        models.finish_move(writer)
    for kind in secondary:
        fill_secondary(stint.store, kind, stint.checkpoint, stint.on_progress)
    sweep_retired(stint.store, stint.checkpoint)


def _fill_from_files(stint: Stint, role: Role, secondary: Sequence[SecondaryKind]) -> None:
    by_name = {kind.name: kind for kind in kinds.KINDS}
    with stint.store.reading() as reader:
        wanted = {kind.id: kind for kind in derived.registered(reader) if kind.role is role and kind.name in by_name}
        needs = {need.picture: need for need in derived.needs(reader, wanted, decoders)}
    by_file = [list(some) for _, some in groupby(needs.values(), attrgetter("path"))]

    def job(some: list[Need]) -> Job:
        names = {wanted[kind].name for need in some for kind in need.kinds}
        pictures = {need.picture: need.position for need in some}
        return Job(some[0].path, [by_name[name] for name in names], partial(bytes.__eq__, some[0].digest), pictures)

    def commit(batch: list[Reading]) -> None:
        with stint.writing() as writer:
            for reading in batch:
                for picture, made in zip(reading.job.pictures, reading.made or (), strict=False):
                    for kind in map(wanted.__getitem__, needs[picture].kinds):
                        _put(writer, picture, kind, made[kind.name], secondary)
                for picture in reading.job.pictures if reading.problem and reading.stamp else ():
                    _note_failure(writer, picture)

    stint.read(map(job, by_file), Progress(_STAGES[role], 0, len(by_file)), commit, role)


def _note_failure(writer: Writer, picture: int) -> None:
    """A file is damaged if only its thumbnail could be read."""
    derived.note_failure(writer, picture, decoders())
    if derived.is_provisional(writer, METADATA.name, picture):
        photos.mark_damaged(writer, picture)


def _put(writer: Writer, picture: int, kind: Registered, data: bytes, secondary: Sequence[SecondaryKind]) -> None:
    """Store a row, and see to all that depends on it."""
    if not derived.fill(writer, picture, kind, data) or kind.role is not Role.CURRENT:
        return
    if kind.name == METADATA.name:
        photos.set_facts(writer, picture, Facts.from_bytes(data))
    if kind.name in INDEXED:
        parts.outdate(writer, picture)
    for dependant in secondary:
        if dependant.source == kind.name:
            derived.await_one(writer, picture, dependant.name)


def fill_secondary(store: Store, kind: SecondaryKind, checkpoint: Callable[[], None], on_progress: OnProgress) -> None:
    """Needs no lock: if another process fills a row first, or retires the kind, this one's row is dropped."""
    with store.reading() as reader:
        if not (waiting := derived.waiting_for(reader, kind.name, having=kind.source)):
            return
        registered = next(each for each in derived.registered(reader) if each.id == reader.kind_ids[kind.name])
        make = kind.maker(reader)
    for start in range(0, len(waiting), _BATCH):
        with store.reading() as reader:
            sources = derived.get_many(reader, kind.source, waiting[start : start + _BATCH])
        made = {}
        for done, (picture, source) in enumerate(sources.items(), start):
            checkpoint()
            on_progress(Progress(kind.stage, done, len(waiting)))
            made[picture] = make(source)
        with store.writing() as writer:
            for picture, data in made.items():
                derived.fill(writer, picture, registered, data)


def sweep_retired(store: Store, checkpoint: Callable[[], None]) -> None:
    with store.reading() as reader:
        retired = [kind.id for kind in derived.registered(reader) if kind.role is Role.RETIRED]
    for kind in retired:
        after: int | None = 0
        while after is not None:
            checkpoint()
            with store.writing() as writer:
                after = derived.sweep(writer, kind, after)

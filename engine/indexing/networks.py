"""Switching networks on and off for a library, and making the vectors that are missing."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

from inlier.engine.indexing.backfill import sweep_retired
from inlier.engine.indexing.models import register_kinds
from inlier.engine.indexing.reading import Job, Reading, decoders
from inlier.engine.indexing.stint import Stint
from inlier.engine.kinds import THUMBNAIL, VECTORS, Kind
from inlier.engine.networks.catalogue import home, is_installed
from inlier.engine.results import Network, Progress, Stage
from inlier.engine.store import decided, decisions, derived, vectors
from inlier.engine.store.changes import deciding
from inlier.engine.store.connection import Reader, Store
from inlier.engine.store.derived import Row
from inlier.engine.store.vectors import Need, Origin

VectorKind = Callable[[str, Path], Kind]  # makes the kind of this name, for the network in this folder


def switch(store: Store, network: Network, basis: str | None) -> None:
    """Switch a network on, or with None off, which drops its vectors."""
    with deciding(store) as writer:
        decisions.set_network(writer, network, basis)
        register_kinds(writer)
        if not decided.networks(writer):
            vectors.drop_stand_ins(writer)
    sweep_retired(store, lambda: None)
    store.release_space()


def usable_networks(reader: Reader) -> dict[Network, Path]:
    """Give the folder of each network that is switched on, and is on this computer."""
    return {network: home() / basis for network, basis in decided.networks(reader).items() if is_installed(basis)}


def fill_vectors(stint: Stint, vector_kind: VectorKind) -> None:
    """A second pass takes the next best origin, for the pictures whose first one failed."""
    failed = _fill(stint, vector_kind, lambda _: True)
    if failed:
        _fill(stint, vector_kind, lambda need: failed.get(need.picture, need.origin) is not need.origin)


def _fill(stint: Stint, vector_kind: VectorKind, is_due: Callable[[Need], bool]) -> dict[int, Origin]:
    """Return the origins that failed, by picture."""
    with stint.store.reading() as reader:
        named = {VECTORS[network]: folder for network, folder in usable_networks(reader).items()}
        folders = {reader.kind_ids[name]: (name, folder) for name, folder in named.items() if name in reader.kind_ids}
        found = vectors.needs(reader, folders, decoders) if folders else []
    if not (needs := {need.picture: need for need in found if is_due(need)}):
        return {}
    kinds, failed = {number: vector_kind(*folders[number]) for number in folders}, {}
    # The pictures that need one file are read together.
    together = groupby(needs.values(), lambda need: need.path if need.origin is Origin.FILE else need.picture)
    groups = [list(some) for _, some in together]

    def job(some: list[Need]) -> Job:
        with stint.store.reading() as reader:
            instead = _instead_of_the_file(reader, first := some[0])
        wanted = [kinds[number] for number in {number for need in some for number in need.kinds}]
        pictures = {need.picture: need.position for need in some}
        return Job(first.path, wanted, partial(bytes.__eq__, first.digest), pictures, instead)

    def commit(batch: list[Reading]) -> None:
        rows = []
        with stint.writing() as writer:
            for reading in batch:
                for picture in () if reading.made else reading.job.pictures:
                    failed[picture] = needs[picture].origin
                    if reading.problem and reading.stamp:
                        derived.note_failure(writer, picture, decoders())
                for picture, made in zip(reading.job.pictures, reading.made or (), strict=False):
                    for number in needs[picture].kinds:
                        is_provisional = needs[picture].origin is Origin.THUMBNAIL
                        version = derived.PROVISIONAL if is_provisional else kinds[number].version
                        rows.append(Row(picture, number, version, made[kinds[number].name]))
            vectors.fill(writer, rows)
            vectors.drop_stand_ins(writer, [picture for reading in batch for picture in reading.job.pictures])

    stint.read(map(job, groups), Progress(Stage.EMBEDDING, 0, len(groups)), commit)
    return failed


def _instead_of_the_file(reader: Reader, need: Need) -> bytes | None:
    if need.origin is Origin.THUMBNAIL:
        return derived.get(reader, THUMBNAIL.name, need.picture) or b""
    return vectors.stand_in(reader, need.picture) if need.origin is Origin.STAND_IN else None

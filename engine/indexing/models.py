"""Which model a library uses, and so which kinds it wants.

In a move to another model, the new rows gather beside the old, which serve searches until no photo is left waiting.
"""

from collections.abc import Collection
from typing import NamedTuple

from inlier.engine import kinds
from inlier.engine.model.fingerprints import fingerprints_of
from inlier.engine.store import decided, derived, models, parts, photos
from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.derived import Role
from inlier.resources import SHIPPED_MODEL


class ModelFile(NamedTuple):
    data: bytes
    own_ranker: bool  # or else the library follows the ranker that ships with Inlier


class _Wanted(NamedTuple):
    role: Role
    fixes: tuple[Collection[str] | None, ...] = ()


def shipped() -> ModelFile:
    return ModelFile(SHIPPED_MODEL.read_bytes(), own_ranker=False)


def adopt(writer: Writer, model: ModelFile) -> None:
    """Begin a move, or call one off. A model that makes the same bytes as the present one takes over at once."""
    fingerprints, current = fingerprints_of(model.data), models.adopted(writer)
    differs = current and any(kind.basis(fingerprints) != kind.basis(current.fingerprints) for kind in kinds.KINDS)
    if differs and photos.count(writer):
        models.put(writer, Role.NEXT, model.data, fingerprints, model.own_ranker)
    else:
        models.drop(writer, Role.NEXT)
        replace_current(writer, model)
    register_kinds(writer)


def replace_current(writer: Writer, model: ModelFile) -> None:
    models.put(writer, Role.CURRENT, model.data, fingerprints_of(model.data), model.own_ranker)


def finish_move(writer: Writer) -> None:
    """Switch to the next model, if there is one and every photo is ready for it."""
    if models.adopted(writer, Role.NEXT) and not derived.photos_waiting(writer, Role.NEXT):
        models.promote_next(writer)
        register_kinds(writer)


def register_kinds(writer: Writer) -> None:
    """Bring the record's list of kinds into line with the code, the models, networks and topics, and queue work."""
    before = writer.kind_ids
    _register(writer, {kind.name for kind in kinds.KINDS}, _wanted_from_pixels(writer))
    rebased = {name for name, number in before.items() if writer.kind_ids.get(name) != number}
    if rebased.intersection(kinds.INDEXED):
        parts.discard_all(writer)
    if kinds.WORDS.name in rebased:  # topics are made of the old words
        models.drop_topics(writer)
    enabled = decided.networks(writer).items()
    vectors = {(kinds.VECTORS[network], basis): _Wanted(Role.CURRENT) for network, basis in enabled}
    _register(writer, kinds.VECTORS.values(), vectors)
    topics = models.topics_name(writer)
    codes = _Wanted(Role.CURRENT, kinds.TOPIC_CODE_FIXES)
    _register(writer, {kinds.TOPIC_CODE}, {(kinds.TOPIC_CODE, topics): codes} if topics else {})


def _wanted_from_pixels(reader: Reader) -> dict[tuple[str, str], _Wanted]:
    """Give each by its name and basis. One that both models share is current."""
    wanted: dict[tuple[str, str], _Wanted] = {}
    for role in (Role.NEXT, Role.CURRENT):
        if model := models.adopted(reader, role):
            wanted |= {(kind.name, kind.basis(model.fingerprints)): _Wanted(role, kind.fixes) for kind in kinds.KINDS}
    return wanted


def _register(writer: Writer, names: Collection[str], wanted: dict[tuple[str, str], _Wanted]) -> None:
    live = {(kind.name, kind.basis): kind for kind in derived.registered(writer) if kind.role is not Role.RETIRED}
    for key, kind in live.items():
        if kind.name in names and key not in wanted:
            derived.set_role(writer, kind.id, Role.RETIRED)
    for key, (role, fixes) in wanted.items():
        if key not in live:
            derived.await_missing(writer, kind=derived.add_kind(writer, *key, role, version=1 + len(fixes)))
            continue
        kind = live[key]
        if kind.role is not role:
            derived.set_role(writer, kind.id, role)
        for version, extensions in enumerate(fixes, 2):
            if version > kind.version:
                derived.await_again(writer, kind.id, extensions)
                derived.set_version(writer, kind.id, version)

"""Making and storing all the pictures of a content."""

from collections.abc import Mapping

from inlier.engine import kinds
from inlier.engine.indexing.workers import ROUGH, Made
from inlier.engine.kinds import METADATA, STAND_IN, Facts, Kind
from inlier.engine.networks.catalogue import is_installed
from inlier.engine.store import decided, derived, photos, vectors
from inlier.engine.store.connection import Reader, Writer
from inlier.engine.store.derived import PROVISIONAL, Role, Row


def kinds_to_make(reader: Reader) -> list[Kind]:
    has_networks = any(map(is_installed, decided.networks(reader).values()))
    return [*kinds.KINDS, STAND_IN] if has_networks else kinds.KINDS


def store_pictures(writer: Writer, new: Mapping[int, list[Made]]) -> None:
    """Store what was made, by content. Other kinds, such as those of the next model, are left to the backfill."""
    current = {kind.name: kind for kind in derived.registered(writer) if kind.role is Role.CURRENT}
    by_picture: dict[int, Made] = {}
    for content, pictures in new.items():
        facts = [Facts.from_bytes(made[METADATA.name]) for made in pictures]
        by_picture |= zip(photos.add_pictures(writer, content, facts), pictures, strict=True)
    rows = (
        Row(picture, current[name].id, PROVISIONAL if ROUGH in made else current[name].version, data)
        for picture, made in by_picture.items()
        for name, data in made.items()
        if name not in (STAND_IN.name, ROUGH)
    )
    derived.insert(writer, rows)
    for picture, made in by_picture.items():
        if STAND_IN.name in made:
            vectors.put_stand_in(writer, picture, made[STAND_IN.name])
        for kind in kinds.KINDS if ROUGH in made else ():
            derived.await_one(writer, picture, kind.name)
        derived.await_missing(writer, picture=picture)

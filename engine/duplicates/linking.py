"""The links between the library's pictures. They are stored as they are found, so each picture is compared once."""

import struct
from collections.abc import Iterable
from itertools import batched

import numpy as np

from inlier.engine.control import Control
from inlier.engine.duplicates.versions import Link, VersionFinder
from inlier.engine.index.live import Index
from inlier.engine.kinds import FEATURES, WORDS
from inlier.engine.model.file import Model
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.store import derived, duplicates, photos
from inlier.engine.store.connection import Reader, Store

_STORED_AT_ONCE = 50  # pictures, which take about a second to compare
_LINK = struct.Struct("<??10d")


def all_links(store: Store, index: Index, model: Model, control: Control, on_progress: OnProgress) -> list[Link]:
    """Compare the stills that are new, and give every link between two that the library has."""
    with store.reading() as reader:
        # One shared page or frame says nothing of the rest, so only stills have versions.
        of_many, due = photos.pages_and_frames(reader), duplicates.uncompared(reader)
        stills = set(photos.present(reader)) - of_many.keys()
        links = {(link.whole, link.part): link for link in stored_links(reader)}
    finder = VersionFinder(store, index._replace(alive=index.alive & ~np.isin(index.ids, [*of_many])), model)
    for batch in batched(enumerate(due), _STORED_AT_ONCE, strict=False):
        found: list[Link] = []
        for done, picture in batch:
            control.checkpoint()
            on_progress(Progress(Stage.COMPARING, done, len(due)))
            found += [link for link in finder.links_of(picture) if {link.whole, link.part}.isdisjoint(of_many)]
        links |= {(link.whole, link.part): link for link in found}
        if not store.read_only:
            _keep(store, {picture: due[picture] for _, picture in batch}, found)
    return [links[pair] for pair in sorted(links) if stills.issuperset(pair)]


def stored_links(reader: Reader, among: Iterable[int] | None = None) -> list[Link]:
    return [_unpacked(*row) for row in duplicates.links(reader, among)]


def _keep(store: Store, compared: dict[int, bool], links: list[Link]) -> None:
    """A picture that still waits for its features, as after a repair, has not been compared yet."""
    with store.writing() as writer:
        complete = derived.get_many(writer, WORDS.name, derived.get_many(writer, FEATURES.name, compared))
        rows = [(link.whole, link.part, packed(link)) for link in links]
        duplicates.put_compared(writer, [(picture, compared[picture]) for picture in complete], rows)


def packed(link: Link) -> bytes:
    return _LINK.pack(link.same_frame, link.pages, link.fidelity, *link.homography.ravel())


def _unpacked(whole: int, part: int, data: bytes) -> Link:
    same_frame, pages, fidelity, *homography = _LINK.unpack(data)
    return Link(whole, part, same_frame, fidelity, np.reshape(homography, (3, 3)), pages)

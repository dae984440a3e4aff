"""The links between the library's pictures. They are stored as they are found, so each picture is compared once."""

import struct
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import batched

import numpy as np

from inlier.engine.control import Control
from inlier.engine.duplicates.containment import Link
from inlier.engine.duplicates.versions import VersionFinder
from inlier.engine.helpers import ShareOut
from inlier.engine.index.live import Index
from inlier.engine.kinds import FEATURES, WORDS
from inlier.engine.model.file import Model
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.store import derived, duplicates, photos
from inlier.engine.store.connection import Reader, Store

_STORED_AT_ONCE = 16  # pictures, which take up to a second to compare
_FEWEST_BATCHES = 20  # so that progress shows in a small library too
_LINK = struct.Struct("<??10d")


def all_links(
    store: Store, index: Index, model: Model, share_out: ShareOut, control: Control, on_progress: OnProgress
) -> list[Link]:
    """Compare the stills that are new, and give every link between two that the library has."""
    with store.reading() as reader:
        stills = set(photos.present(reader)) - photos.pages_and_frames(reader).keys()
        links = {(link.whole, link.part): link for link in stored_links(reader)}
        unready = derived.awaiting(reader, FEATURES.name)
        due = {
            picture: is_online for picture, is_online in duplicates.uncompared(reader).items() if picture not in unready
        }
    size = min(1 + len(due) // _FEWEST_BATCHES, _STORED_AT_ONCE)
    batches = list(batched(due, size, strict=False))
    with closing(share_out(batches, linker(store, index, model, control))) as findings:
        for number, batch in enumerate(batches):
            control.checkpoint()
            on_progress(Progress(Stage.COMPARING, number * size, len(due)))
            found = next(findings)
            links |= {(link.whole, link.part): link for link in found}
            if not store.read_only:
                _keep(store, {picture: due[picture] for picture in batch}, found)
    return [links[pair] for pair in sorted(links) if stills.issuperset(pair)]


def linker(store: Store, index: Index, model: Model, control: Control) -> Callable[[Sequence[int]], list[Link]]:
    """Give the function from some pictures to their links."""
    with store.reading() as reader:
        # One shared page or frame says nothing of the rest, and a file's own thumbnail may not show its picture.
        left_out = photos.pages_and_frames(reader).keys() | derived.awaiting(reader, FEATURES.name)
    finder = VersionFinder(store, index._replace(alive=index.alive & ~np.isin(index.ids, [*left_out])), model)

    def links_of(pictures: Sequence[int]) -> list[Link]:
        found: list[Link] = []
        for picture in pictures:
            control.checkpoint()
            found += [link for link in finder.links_of(picture) if {link.whole, link.part}.isdisjoint(left_out)]
        return found

    return links_of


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

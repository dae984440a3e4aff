"""The library's duplicates, as groups."""

import os
from collections import defaultdict
from functools import partial
from itertools import combinations

from inlier.engine.duplicates.families import Family, families
from inlier.engine.duplicates.original import Inspector
from inlier.engine.duplicates.rivalry import Rivalry
from inlier.engine.duplicates.safety import Safety
from inlier.engine.duplicates.spares import make_group
from inlier.engine.duplicates.versions import Link, VersionFinder
from inlier.engine.library import catalogue
from inlier.engine.library.control import Control
from inlier.engine.library.entry import content_with
from inlier.engine.library.record import Record
from inlier.engine.model import Model
from inlier.engine.results import DuplicateGroup, OnProgress, Photo, Progress, Stage
from inlier.engine.search.candidates import stored_thumbnail
from inlier.engine.search.index import Index

_DISMISSED = """
    SELECT a.id, b.id FROM not_duplicates JOIN contents a ON a.hash = first JOIN contents b ON b.hash = second
"""


def find_groups(
    record: Record, index: Index, model: Model, control: Control, on_progress: OnProgress
) -> list[DuplicateGroup]:
    """Those with the most space to win come first. The caller holds a snapshot."""
    files: dict[int, list[Photo]] = defaultdict(list)
    for photo in catalogue.photos(record):
        files[photo.content].append(photo)
    dismissed, kept_twins = defaultdict(set), defaultdict(set)
    for first, second in record.rows(_DISMISSED):
        dismissed[first].add(second)
        dismissed[second].add(first)
    for content, path in record.rows("SELECT id, path FROM kept_twins JOIN contents USING (hash)"):
        kept_twins[content].add(path)
    finder, links = VersionFinder(record, index, model), []
    for done, content in enumerate(files):
        control.checkpoint()
        on_progress(Progress(Stage.COMPARING, done, len(files)))
        links += [link for link in finder.links_of(content) if link.whole in files and link.part in files]

    inspector, safety = Inspector(), Safety(partial(content_with, record))
    linked = {content for link in links for content in (link.whole, link.part)}
    rivalry = Rivalry(
        {content: max(files[content], key=catalogue.is_at_hand) for content in linked}, dismissed, inspector
    )

    def may_join(link: Link, a: Family, b: Family) -> bool:
        control.checkpoint()
        return rivalry.may_join(link, a, b)

    found = families({content: twins[0].area for content, twins in files.items()}, links, may_join)
    found = [family for family in found if len(family.members) > 1 or len(files[family.largest]) > 1]
    groups = []
    for done, family in enumerate(found):
        control.checkpoint()
        on_progress(Progress(Stage.CHOOSING, done, len(found)))
        contents = [_best_first(files[content], kept_twins[content], safety) for content in sorted(family.members)]
        if sum(map(len, contents)) > 1:
            groups.append(
                make_group(contents, family.full_frames, safety, inspector, partial(stored_thumbnail, record))
            )
    return sorted(groups, key=lambda group: (-group.space_to_win, group.keeper.path))


def _best_first(twins: list[Photo], kept: set[bytes], safety: Safety) -> list[Photo]:
    """Order identical files. Those that the user chose to keep come first, and one of them stands for all.

    If some of those have been renamed, the oldest files take their places.
    """
    if len(kept) < 2:
        return sorted(twins, key=safety.preference)
    ordered = sorted(twins, key=lambda photo: (os.fsencode(photo.path) not in kept, photo.modified))
    return [min(ordered[: len(kept)], key=safety.preference), *sorted(ordered[len(kept) :], key=safety.preference)]


def dismiss(record: Record, group: DuplicateGroup) -> None:
    """Remembered by content, so that it outlasts moves and renames."""
    contents = sorted({member.photo.content for member in group.members})
    sql = """INSERT OR IGNORE INTO not_duplicates
        SELECT a.hash, b.hash FROM contents a, contents b WHERE a.id = ? AND b.id = ?"""
    with record.transaction():
        record.for_each(sql, list(combinations(contents, 2)))
        for content in contents:
            record.rows("DELETE FROM kept_twins WHERE hash = (SELECT hash FROM contents WHERE id = ?)", content)
            record.rows(
                "INSERT INTO kept_twins SELECT hash, path FROM files JOIN contents ON id = content WHERE id = ?",
                content,
            )

"""The library's duplicates, as groups."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations_with_replacement

from inlier.engine.duplicates.choosing import inspected, make_group
from inlier.engine.duplicates.inspection import pages_agree
from inlier.engine.duplicates.versions import Link, VersionFinder
from inlier.engine.library import catalogue
from inlier.engine.library.control import Control
from inlier.engine.library.record import Record
from inlier.engine.model import Model
from inlier.engine.results import DuplicateGroup, OnProgress, Photo, Progress, Stage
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
    dismissed = {frozenset(pair) for pair in record.rows(_DISMISSED)}
    finder, links = VersionFinder(record, index, model), []
    for done, content in enumerate(files):
        control.checkpoint()
        on_progress(Progress(Stage.COMPARING, done, len(files)))
        found = (link for link in finder.links_of(content) if link.whole in files and link.part in files)
        links += [link for link in found if frozenset(link[:2]) not in dismissed]

    proofs: dict[frozenset[int], bool] = {}

    def holds(link: Link) -> bool:
        control.checkpoint()
        whole, part, pair = files[link.whole][0], files[link.part][0], frozenset(link[:2])
        if (
            whole.taken and part.taken and (whole.taken - part.taken).total_seconds() % 900
        ):  # not just another time zone
            return False
        if link.pages is not None and pair not in proofs:
            proofs[pair] = bool(inspected(partial(pages_agree, homography=link.pages), whole, part))
        return proofs.get(pair, True)

    families = list(_families(files, filter(holds, links)))
    groups = []
    for done, (members, full_frames) in enumerate(families):
        control.checkpoint()
        on_progress(Progress(Stage.CHOOSING, done, len(families)))
        if len(members) > 1 or (len(files[members[0]]) > 1 and frozenset(members) not in dismissed):
            groups.append(make_group([files[content] for content in members], full_frames))
    return sorted(groups, key=lambda group: (-group.space_to_win, group.keeper.path))


def _families(contents: Iterable[int], links: Iterable[Link]) -> Iterator[tuple[list[int], set[int]]]:
    """Each is one photo with all that lies within it, and those of them that have its full frame.

    Links are followed only from whole to part, so pictures that merely overlap never join.
    """
    parts, wholes = defaultdict(set), defaultdict(set)
    for whole, part, _ in links:
        parts[whole].add(part)
        wholes[part].add(whole)
    within = {content: _reachable(content, parts) for content in contents}
    taken: set[int] = set()
    for root in sorted(within, key=lambda content: -len(within[content])):
        if root not in taken:
            members = within[root] - taken
            taken |= members
            yield sorted(members), members & _reachable(root, wholes)


def _reachable(start: int, edges: dict[int, set[int]]) -> set[int]:
    found, pending = {start}, [start]
    while pending:
        new = edges.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found


def dismiss(record: Record, group: DuplicateGroup) -> None:
    """Remembered by content, so that it outlasts moves and renames."""
    contents = sorted({member.photo.content for member in group.members})
    sql = """INSERT OR IGNORE INTO not_duplicates
        SELECT a.hash, b.hash FROM contents a, contents b WHERE a.id = ? AND b.id = ?"""
    with record.transaction():
        record.for_each(sql, list(combinations_with_replacement(contents, 2)))

"""The library's duplicates, as groups."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from functools import partial
from importlib import metadata
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from inlier.engine.control import Control
from inlier.engine.disk import is_at_hand
from inlier.engine.duplicates.containment import Link
from inlier.engine.duplicates.families import Family, families
from inlier.engine.duplicates.linking import all_links, packed, stored_links
from inlier.engine.duplicates.original import Inspector
from inlier.engine.duplicates.rivalry import Rivalry
from inlier.engine.duplicates.safety import Safety
from inlier.engine.duplicates.spares import make_group
from inlier.engine.helpers import ShareOut
from inlier.engine.index.live import Index
from inlier.engine.model.file import Model
from inlier.engine.one_thread import one_thread
from inlier.engine.results import DuplicateGroup, Member, OnProgress, Photo, Progress, Role, Stage
from inlier.engine.search.stored import stored_thumbnail
from inlier.engine.store import decided, duplicates, photos
from inlier.engine.store.connection import Store


class _Cluster(NamedTuple):
    """Pictures that links connect. Its groups depend on nothing outside it."""

    files: dict[int, list[Photo]]  # by picture
    links: list[Link]


@one_thread
def find_groups(
    store: Store,
    index: Index,
    model: Model,
    share_out: ShareOut,
    recall: bool,
    control: Control,
    on_progress: OnProgress,
) -> list[DuplicateGroup]:
    """Group the photos. Those with the most space to win come first.

    A cluster's files are decoded only if something about them has changed since they last were. Without `recall`, the
    bytes of each spare and of its cover are checked all the same, since they can rot unseen.
    """
    links = all_links(store, index, model, share_out, control, on_progress)
    with store.reading() as reader:
        known, twinned = duplicates.judged(reader), photos.with_twins(reader)
    clusters = _clusters(store, links, twinned)
    grouping, groups, outdated = _Grouping(store, control), list[DuplicateGroup](), set(known)
    for done, cluster in enumerate(clusters):
        control.checkpoint()
        on_progress(Progress(Stage.CHOOSING, done, len(clusters)))
        outdated.discard(fingerprint := grouping.fingerprint(cluster))
        if fingerprint in known:
            recalled = list(_from_bytes(known[fingerprint], cluster))
            if recall or all(map(grouping.still_holds, recalled)):
                groups += recalled
                continue
        faults = grouping.faults
        groups += (found := list(grouping.groups_in(cluster)))
        if grouping.faults > faults:  # they may pass, so it is judged again the next time
            outdated.add(fingerprint)
        elif not store.read_only:
            with store.writing() as writer:
                duplicates.put_judged(writer, fingerprint, _as_bytes(found))
    if outdated and not store.read_only:
        with store.writing() as writer:
            duplicates.drop_judged(writer, outdated)
    return sorted(groups, key=lambda group: (-group.space_to_win, group.keeper.path))


@one_thread
def groups_around(store: Store, photo: Photo) -> list[DuplicateGroup]:
    """Give the present groups of a photo's cluster alone, from the links that are stored."""
    with store.reading() as reader:
        links = stored_links(reader, duplicates.linked_with(reader, photo.picture))
    grouping = _Grouping(store, Control())
    return [group for cluster in _clusters(store, links, [photo.picture]) for group in grouping.groups_in(cluster)]


def _clusters(store: Store, links: list[Link], others: Iterable[int]) -> list[_Cluster]:
    """List them by their first paths, so that each folder's companions are seldom listed twice."""
    with store.reading() as reader:
        linked = {picture for link in links for picture in (link.whole, link.part)}
        files = photos.by_picture(reader, linked.union(others))
    cluster_of = {picture: _Cluster({picture: twins}, []) for picture, twins in sorted(files.items())}
    for link in links:
        if link.whole in cluster_of and link.part in cluster_of:
            smaller, larger = sorted((cluster_of[link.whole], cluster_of[link.part]), key=lambda each: len(each.files))
            if smaller is not larger:
                larger.files.update(smaller.files)
                larger.links.extend(smaller.links)
                cluster_of.update(dict.fromkeys(smaller.files, larger))
            larger.links.append(link)
    distinct = {id(cluster): cluster for cluster in cluster_of.values()}.values()
    return sorted(distinct, key=lambda cluster: min(str(twins[0].path) for twins in cluster.files.values()))


class _Grouping:
    def __init__(self, store: Store, control: Control) -> None:
        self._store, self._control = store, control
        self._inspector, self._safety, self._version = Inspector(), Safety(store), metadata.version("inlier")
        with store.reading() as reader:
            self._dismissed, self._kept_twins = decided.dismissed(reader), decided.kept_twins(reader)

    def fingerprint(self, cluster: _Cluster) -> bytes:
        """Sum up all that its groups depend on: links, decisions, files, companions and Inlier's own rules."""
        facts: list[object] = [self._version, [(link.whole, link.part, packed(link)) for link in cluster.links]]
        for picture, twins in cluster.files.items():
            facts += picture, sorted(self._dismissed[picture]), sorted(self._kept_twins[picture])
            for photo in twins:
                facts += str(photo.path), photo.online, photo.damaged, self._safety.circumstances(photo)
        return hashlib.sha256(ascii(facts).encode()).digest()

    @property
    def faults(self) -> int:
        """How often a file could not be read, or was not as indexed."""
        return self._inspector.faults + self._safety.faults

    def still_holds(self, group: DuplicateGroup) -> bool:
        covered = ((member.photo, member.covered_by) for member in group.members if member.covered_by)
        return not any(starmap(self._safety.objection, covered))

    def groups_in(self, cluster: _Cluster) -> Iterator[DuplicateGroup]:
        files, thumbnail = cluster.files, partial(stored_thumbnail, self._store)
        at_hand = {picture: max(twins, key=is_at_hand) for picture, twins in files.items()}
        rivalry = Rivalry(at_hand, self._dismissed, self._inspector)

        def may_join(link: Link, a: Family, b: Family) -> bool:
            self._control.checkpoint()
            return rivalry.may_join(link, a, b)

        for family in families({picture: twins[0].area for picture, twins in files.items()}, cluster.links, may_join):
            self._control.checkpoint()
            versions = [self._best_first(files[picture]) for picture in sorted(family.members)]
            if sum(map(len, versions)) > 1:
                yield make_group(versions, family.full_frames, self._safety, self._inspector, thumbnail)

    def _best_first(self, twins: list[Photo]) -> list[Photo]:
        """Order identical files. Those that the user chose to keep come first, and one of them stands for all.

        If some of those have been renamed, the oldest files take their places.
        """
        kept, preference = self._kept_twins[twins[0].picture], self._safety.preference
        if len(kept) < 2:
            return sorted(twins, key=preference)
        ordered = sorted(twins, key=lambda photo: (os.fsencode(photo.path) not in kept, photo.modified))
        best = [min(ordered[: len(kept)], key=preference), *sorted(ordered[len(kept) :], key=preference)]
        return sorted(best, key=lambda photo: not self._safety.is_chosen(photo))


def _as_bytes(groups: list[DuplicateGroup]) -> bytes:
    def row(member: Member) -> list[object]:
        cover = member.covered_by and member.covered_by.path
        return [member.photo.path, member.role, cover, member.why_it_stays, member.companions]

    return json.dumps([(group.reason, [*map(row, group.members)]) for group in groups], default=str).encode()


def _from_bytes(data: bytes, cluster: _Cluster) -> Iterator[DuplicateGroup]:
    at = {str(photo.path): photo for twins in cluster.files.values() for photo in twins}
    for reason, rows in json.loads(data):
        members = (
            Member(at[path], Role(role), at.get(cover), why_it_stays, tuple(map(Path, companions)))
            for path, role, cover, why_it_stays, companions in rows
        )
        yield DuplicateGroup(tuple(members), reason)

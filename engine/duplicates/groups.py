"""The library's duplicates, as groups."""

import os
from collections import defaultdict
from functools import partial

import numpy as np

from inlier.engine.control import Control
from inlier.engine.disk import is_at_hand
from inlier.engine.duplicates.families import Family, families
from inlier.engine.duplicates.original import Inspector
from inlier.engine.duplicates.rivalry import Rivalry
from inlier.engine.duplicates.safety import Safety
from inlier.engine.duplicates.spares import make_group
from inlier.engine.duplicates.versions import Link, VersionFinder
from inlier.engine.index.live import Index
from inlier.engine.model.file import Model
from inlier.engine.results import DuplicateGroup, OnProgress, Photo, Progress, Stage
from inlier.engine.search.stored import stored_thumbnail
from inlier.engine.store import decided, photos
from inlier.engine.store.connection import Store


def find_groups(
    store: Store, index: Index, model: Model, control: Control, on_progress: OnProgress
) -> list[DuplicateGroup]:
    """Group the photos that the library has at the start. Those with the most space to win come first."""
    files: dict[int, list[Photo]] = defaultdict(list)
    with store.reading() as reader:
        for photo in photos.by_path(reader):
            files[photo.picture].append(photo)
        dismissed, kept_twins = decided.dismissed(reader), decided.kept_twins(reader)
        of_many = photos.pages_and_frames(reader)
    # One shared page or frame says nothing of the rest, so only stills have versions.
    stills = dict.fromkeys(picture for picture in files if picture not in of_many)
    finder, links = VersionFinder(store, index._replace(alive=index.alive & ~np.isin(index.ids, [*of_many])), model), []
    for done, picture in enumerate(stills):
        control.checkpoint()
        on_progress(Progress(Stage.COMPARING, done, len(stills)))
        links += [link for link in finder.links_of(picture) if link.whole in stills and link.part in stills]

    inspector, safety = Inspector(), Safety(store)
    linked = {picture for link in links for picture in (link.whole, link.part)}
    rivalry = Rivalry({picture: max(files[picture], key=is_at_hand) for picture in linked}, dismissed, inspector)

    def may_join(link: Link, a: Family, b: Family) -> bool:
        control.checkpoint()
        return rivalry.may_join(link, a, b)

    found = families({picture: twins[0].area for picture, twins in files.items()}, links, may_join)
    found = [family for family in found if len(family.members) > 1 or len(files[family.largest]) > 1]
    groups = []
    for done, family in enumerate(found):
        control.checkpoint()
        on_progress(Progress(Stage.CHOOSING, done, len(found)))
        versions = [_best_first(files[picture], kept_twins[picture], safety) for picture in sorted(family.members)]
        if sum(map(len, versions)) > 1:
            groups.append(make_group(versions, family.full_frames, safety, inspector, partial(stored_thumbnail, store)))
    return sorted(groups, key=lambda group: (-group.space_to_win, group.keeper.path))


def _best_first(twins: list[Photo], kept: set[bytes], safety: Safety) -> list[Photo]:
    """Order identical files. Those that the user chose to keep come first, and one of them stands for all.

    If some of those have been renamed, the oldest files take their places.
    """
    if len(kept) < 2:
        return sorted(twins, key=safety.preference)
    ordered = sorted(twins, key=lambda photo: (os.fsencode(photo.path) not in kept, photo.modified))
    return [min(ordered[: len(kept)], key=safety.preference), *sorted(ordered[len(kept) :], key=safety.preference)]

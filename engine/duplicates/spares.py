"""Which files of a group are safe to lose.

A file is spare only once all that it holds, and all that belongs to it, has been found in a file that stays.
"""

from collections.abc import Callable, Collection, Iterator

import numpy as np

from inlier.engine.duplicates.enlargement import resolves_more
from inlier.engine.duplicates.keeper import choose_keeper, is_smaller
from inlier.engine.duplicates.original import Inspector, Original
from inlier.engine.duplicates.safety import Safety
from inlier.engine.duplicates.shrinking import have_one_shape, is_shrunk_from
from inlier.engine.images.formats import LAYERED_EXTENSIONS, RAW_EXTENSIONS
from inlier.engine.results import DuplicateGroup, Member, Photo, Role

_COVERS_TRIED = 3  # so that the work stays linear in a group of hundreds


def make_group(
    files_by_version: list[list[Photo]],
    full_frames: Collection[int],
    safety: Safety,
    inspector: Inspector,
    thumbnail: Callable[[int], np.ndarray],
) -> DuplicateGroup:
    """Choose the keeper and give every file its role. Each version's files come best first."""
    rivals = [files[0] for files in files_by_version]
    keeper, reason = choose_keeper(rivals, full_frames, safety, inspector, thumbnail)
    members: list[Member] = []
    staying: dict[Photo, list[Photo]] = {}  # for the best file of each version, all of its files that stay
    for files in sorted(files_by_version, key=lambda files: (files[0] is not keeper, -files[0].area)):
        is_whole = files[0].picture in full_frames
        peers = [version for version in staying if (version.picture in full_frames) == is_whole]
        # A version that is larger than the keeper is an enlargement, or flawed.
        peers = [version for version in peers if not is_smaller(keeper, version)]
        original, objection = _original_of(files[0], peers, inspector)
        own = list(_roles(files, keeper, staying[original] if original else [], objection, safety))
        if not original:
            staying[files[0]] = [member.photo for member in own if not member.safe_to_lose]
        members += own
    last = members[-1].photo
    if safety.is_chosen(keeper):
        reason = "You chose it."
    elif len(rivals) == 1 and safety.is_preferred(keeper) and not safety.is_preferred(last):
        reason = "It is in a folder that you prefer."
    elif len(rivals) == 1 and safety.companions(keeper) > safety.companions(last):
        reason = "It has a sidecar or other companion."
    return DuplicateGroup(tuple(members), reason)


def _roles(files: list[Photo], keeper: Photo, larger: list[Photo], objection: str, safety: Safety) -> Iterator[Member]:
    """Cover each of some identical files by one of the `larger`, or by a twin that stays."""
    staying: list[Photo] = []
    for photo in files:
        cover, why_it_stays = None, objection
        for candidate in larger[:_COVERS_TRIED] + staying[:_COVERS_TRIED]:
            if not (why_it_stays := safety.objection(photo, candidate)):
                cover = candidate
                break
        if photo is keeper:
            role = Role.KEEPER
        elif cover in larger or (larger and not staying):
            role = Role.SMALLER
        else:
            role = Role.IDENTICAL if staying else Role.VERSION
        if not cover:
            staying.append(photo)
        yield Member(photo, role, cover, why_it_stays, safety.going_with(photo, cover) if cover else ())


def _original_of(photo: Photo, versions: list[Photo], inspector: Inspector) -> tuple[Photo | None, str]:
    """Find the version that `photo` is a mere smaller copy of, or else say why the likeliest one is not."""
    objections = []
    for larger in [version for version in versions if _may_cover(version, photo)][:_COVERS_TRIED]:
        objection = inspector.ask(_what_only_the_smaller_has, photo, larger)
        if objection == "":
            return larger, ""
        objections.append(objection or f"it can't be compared with {larger.path.name} now")
    return None, objections[0] if objections else ""


def _may_cover(larger: Photo, photo: Photo) -> bool:
    """A RAW or layered file covers nothing and is never covered: only some programs can show it as intended."""
    return (
        is_smaller(photo, larger)
        and have_one_shape((photo.width, photo.height), (larger.width, larger.height))
        and not larger.damaged
        and not {larger.path.suffix.lower(), photo.path.suffix.lower()} & (RAW_EXTENSIONS | LAYERED_EXTENSIONS)
    )


def _what_only_the_smaller_has(small: Original, large: Original) -> str:
    name = large.photo.path.name
    if small.metadata.unseen:
        return f"it has {small.metadata.unseen}"
    if missing := small.metadata.items - large.metadata.items:
        return f"it has {min(item.name for item in missing)} that {name} lacks"
    if not is_shrunk_from(small, large):
        return f"its pixels differ from those of {name}"
    if not resolves_more(large, small):
        return f"{name} may be an enlargement of it"
    return ""

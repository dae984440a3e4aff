"""Joining linked pictures into families, without ever joining two that must stay apart."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from inlier.engine.duplicates.containment import Link


@dataclass(eq=False)
class Family:
    """One photo, with all that lies within it."""

    members: set[int]
    full_frames: set[int]  # the members that show the whole photo
    largest: int  # in pixels, among those


def families(
    areas: Mapping[int, int], links: Iterable[Link], may_join: Callable[[Link, Family, Family], bool]
) -> list[Family]:
    """Divide the pictures, given with their pixel counts, among families.

    The closest links are followed first, so a copy that fits two rival originals goes to the one that it came from.
    """
    family_of = {picture: Family({picture}, {picture}, picture) for picture in areas}
    for link in sorted(links, key=lambda link: (not link.same_frame, -link.fidelity)):
        whole, part = family_of[link.whole], family_of[link.part]
        # A crop belongs to one photo, or it would join pictures that merely overlap.
        if whole is part or link.part not in part.full_frames:
            continue
        # A small copy of a page may be too blurred to read, so it joins one larger page and never bridges two.
        if link.pages and link.same_frame:
            smaller = min(link.whole, link.part, key=areas.__getitem__)
            if areas[smaller] < areas[family_of[smaller].largest]:
                continue
        if not may_join(link, whole, part):
            continue
        if link.same_frame:
            whole.full_frames |= part.full_frames
            whole.largest = max(whole.largest, part.largest, key=areas.__getitem__)
        whole.members |= part.members
        family_of.update(dict.fromkeys(part.members, whole))
    return list(dict.fromkeys(family_of.values()))

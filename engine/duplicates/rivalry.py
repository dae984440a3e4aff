"""Pairs that look like versions of one photo and must still stay apart."""

from collections.abc import Collection, Mapping
from functools import partial

from PIL.ExifTags import Base

from inlier.engine.duplicates.containment import Link
from inlier.engine.duplicates.families import Family
from inlier.engine.duplicates.original import Inspector, Original
from inlier.engine.duplicates.pages import pages_agree
from inlier.engine.duplicates.shrinking import is_shrunk_from
from inlier.engine.images.metadata import may_be_one_moment
from inlier.engine.results import Photo


class Rivalry:
    """Knows of pairs that the user has dismissed, shots from different times, and pages that differ."""

    def __init__(
        self, photos: Mapping[int, Photo], dismissed: Mapping[int, Collection[int]], inspector: Inspector
    ) -> None:
        """`photos` has a file of each picture, and `dismissed` the pictures that each is no duplicate of."""
        self._photos, self._dismissed, self._inspector = photos, dismissed, inspector
        self._proofs: dict[tuple[int, int], bool] = {}
        self._fractions: dict[int, str] = {}

    def may_join(self, link: Link, a: Family, b: Family) -> bool:
        """Whether a link may make one family of two. Every member counts, or a third copy would bridge two rivals."""
        if any(other in a.members for picture in b.members for other in self._dismissed.get(picture, ())):
            return False
        if not all(self._are_of_one_moment(x, y) for x in self._one_of_each_time(a) for y in self._one_of_each_time(b)):
            return False
        whole, part = self._photos[link.whole], self._photos[link.part]
        return not link.pages or bool(self._inspector.ask(partial(pages_agree, link.homography), whole, part))

    def _one_of_each_time(self, family: Family) -> Collection[Photo]:
        dated = (photo for picture in family.members if (photo := self._photos[picture]).exposed)
        by_size = sorted(dated, key=lambda photo: (photo.picture in family.full_frames, photo.area))
        return {(photo.exposed, self._fraction(photo)): photo for photo in by_size}.values()

    def _fraction(self, photo: Photo) -> str:
        """The digits after the second, which tell the frames of a burst apart. Empty if they are unknown."""
        if photo.picture not in self._fractions:
            digits = self._inspector.ask(lambda it: it.exif_tag(Base.SubsecTimeOriginal), photo)
            self._fractions[photo.picture] = str(digits or "").strip("\0 ")
        return self._fractions[photo.picture]

    def _are_of_one_moment(self, a: Photo, b: Photo) -> bool:
        assert a.exposed and b.exposed
        fractions = self._fraction(a), self._fraction(b)
        if all(fractions) and fractions[0].rstrip("0") != fractions[1].rstrip("0"):
            return False
        if a.exposed == b.exposed:
            return True
        if not may_be_one_moment(a.exposed, b.exposed):
            return False
        # A corrected time zone looks like this, but so does an hourly time-lapse.
        if (pair := (a.picture, b.picture)) not in self._proofs:
            self._proofs[pair] = bool(self._inspector.ask(_have_the_same_pixels, a, b))
        return self._proofs[pair]


def _have_the_same_pixels(a: Original, b: Original) -> bool:
    return is_shrunk_from(*sorted((a, b), key=lambda original: original.photo.area))

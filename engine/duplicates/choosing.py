"""In one group: which file to keep, and which are safe to lose."""

from collections.abc import Callable, Collection
from contextlib import suppress

from inlier.engine.duplicates import inspection
from inlier.engine.duplicates.safety import obstacle
from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.formats import RAW_EXTENSIONS
from inlier.engine.library.catalogue import is_at_hand
from inlier.engine.results import DuplicateGroup, Member, Photo, Role

_SMALLER = 0.9  # of the pixels


def inspected(question: Callable[..., bool], *photos: Photo) -> bool | None:
    """None if the files can't be looked at."""
    with suppress(OSError, ValueError, UnreadablePicture):
        if all(map(is_at_hand, photos)):
            return question(*photos)
    return None


def _area(photo: Photo) -> int:
    return photo.width * photo.height


def _metadata(photo: Photo) -> tuple[object, ...]:
    return photo.taken, photo.camera, photo.place


def _best_file(files: list[Photo]) -> Photo:
    """Of identical ones: one that is really there, and looks least like a copy."""
    return min(files, key=lambda f: (not is_at_hand(f), f.path.is_symlink(), f.modified, len(str(f.path)), f.path))


def _without_enlargements(photos: list[Photo]) -> list[Photo]:
    ordered = sorted(photos, key=_area, reverse=True)
    while any(_outresolves(ordered[0], photo) is False for photo in ordered if _is_smaller(photo, ordered[0])):
        ordered.pop(0)
    return [photo for photo in ordered if not _is_smaller(photo, ordered[0])]


def _is_smaller(photo: Photo, other: Photo) -> bool:
    return _area(photo) < _SMALLER * _area(other)


def _outresolves(larger: Photo, smaller: Photo) -> bool | None:
    """A camera's metadata vouches for a larger file against a smaller one that has none."""
    return bool(larger.camera and not smaller.camera) or inspected(inspection.has_finer_detail, larger, smaller)


def _choose_keeper(photos: list[Photo], full_frames: Collection[int]) -> tuple[Photo, str]:
    def best_by(merit: Callable[[Photo], float]) -> Callable[[list[Photo]], list[Photo]]:
        return lambda rivals: [photo for photo in rivals if merit(photo) == max(map(merit, rivals))]

    tests = {
        "is undamaged": best_by(lambda photo: not photo.damaged),
        "has the full frame": best_by(lambda photo: photo.content in full_frames),
        "is the RAW file": best_by(lambda photo: photo.path.suffix.lower() in RAW_EXTENSIONS),
        "has the most real detail": _without_enlargements,
        "has the camera's metadata": best_by(lambda photo: sum(fact is not None for fact in _metadata(photo))),
        "is the oldest": best_by(lambda photo: -photo.modified.timestamp() // 3600),
        "is the largest file": best_by(lambda photo: photo.file_size),
    }
    reasons = []
    for reason, narrow in tests.items():
        if len(remaining := narrow(photos)) < len(photos):
            reasons.append(reason)
        photos = remaining
    return photos[0], f"It {' and '.join(reasons[:2])}." if reasons else "They are equally good; this one came first."


def _is_smaller_copy(photo: Photo, keeper: Photo) -> bool:
    keeps_metadata = all(fact in (None, kept) for fact, kept in zip(_metadata(photo), _metadata(keeper), strict=True))
    return bool(
        _is_smaller(photo, keeper)
        and keeps_metadata
        and not keeper.damaged
        and keeper.path.suffix.lower() not in RAW_EXTENSIONS
        and inspected(lambda spare: not inspection.has_more_than_a_picture(spare.path), photo)
        and inspected(inspection.look_the_same, photo, keeper)
        and _outresolves(keeper, photo)
    )


def make_group(contents: list[list[Photo]], full_frames: Collection[int]) -> DuplicateGroup:
    """`contents` has the files of each version."""
    bests = [_best_file(files) for files in contents]
    keeper, reason = _choose_keeper(bests, full_frames)
    members = [Member(keeper, Role.KEEPER)]
    for best, files in zip(bests, contents, strict=True):
        smaller = best is not keeper and best.content in full_frames and _is_smaller_copy(best, keeper)
        stays = keeper if smaller else best
        for photo in sorted(files, key=lambda photo: photo is not best):
            role = Role.SMALLER if smaller else Role.VERSION if photo is best else Role.IDENTICAL
            safe = (
                photo is not stays and is_at_hand(photo) and is_at_hand(stays) and not obstacle(photo.path, stays.path)
            )
            if photo is not keeper:
                members.append(Member(photo, role, stays if safe else None))
    return DuplicateGroup(tuple(members), reason)

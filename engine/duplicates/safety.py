"""What must hold for a file to be let go."""

from pathlib import Path

from inlier.engine.errors import UnsafeRemoval
from inlier.engine.library.entry import content_with
from inlier.engine.library.reading import digest_of
from inlier.engine.library.record import Record
from inlier.engine.library.scanning import PHOTO_APP_LIBRARIES, is_placeholder
from inlier.engine.results import Photo

_APP_LIBRARIES = (*(suffix.decode() for suffix in PHOTO_APP_LIBRARIES), ".lrlibrary", ".lrdata", ".cocatalog")


def obstacle(spare: Path, keeper: Path) -> str | None:
    """Why removing `spare` might not leave `keeper` whole, or would harm something else. Opens neither."""
    try:
        if any(part.lower().endswith(_APP_LIBRARIES) for path in (spare, spare.resolve()) for part in path.parts):
            return "it is inside another app's library"
        if spare.is_symlink() or keeper.is_symlink():
            return "it or the file to keep is only a link"
        if spare.samefile(keeper) or spare.resolve() == keeper.resolve():
            return "it is the file to keep, under another name"
        if is_placeholder(spare.stat()) or is_placeholder(keeper.stat()):
            return "it or the file to keep is only in the cloud"
    except OSError as error:
        return f"{error.filename} can't be reached"
    return None


def check_removal(record: Record, spare: Photo, keeper: Photo) -> None:
    reason = obstacle(spare.path, keeper.path)
    for photo in () if reason else (keeper, spare):
        try:
            if content_with(record, digest_of(photo.path)) != photo.content:
                reason = f"{photo.path.name} has changed since it was indexed"
        except OSError:
            reason = f"{photo.path.name} can't be read"
    if reason:
        raise UnsafeRemoval(f"{spare.path} was left alone: {reason}.")

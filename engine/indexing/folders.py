"""The rules for the user's decisions about folders and media. Each function is one short transaction."""

import os

from inlier.engine.errors import LibraryError
from inlier.engine.paths import as_path, is_within, moved, stored
from inlier.engine.results import Medium
from inlier.engine.store import decided, decisions, files, photos
from inlier.engine.store.changes import deciding
from inlier.engine.store.connection import Store, Writer

_SAMPLE = 200  # files that are looked for in a folder's new place


def add(store: Store, folders: list[bytes]) -> None:
    with store.reading() as reader:
        new = [folder for folder in folders if folder not in decided.roots(reader)]
    for folder in new:
        if not os.path.isdir(folder):
            raise LibraryError(f"{as_path(folder)} is not a folder.")
        if folder == stored(store.location):
            raise LibraryError("The library needs a folder of its own, apart from the photos.")
    with deciding(store) as writer:
        for folder in new:
            decisions.add_root(writer, folder)


def switch(store: Store, medium: Medium, is_on: bool) -> None:
    if medium is Medium.PHOTOS:
        raise LibraryError("Photos are always indexed. Only PDFs and videos can be switched on and off.")
    with deciding(store) as writer:
        decisions.set_medium(writer, medium, is_on)


def remove(store: Store, folder: bytes) -> None:
    with deciding(store) as writer:
        if folder not in decided.roots(writer):
            raise LibraryError(
                f"{as_path(folder)} is not one of the library's folders. To leave out a subfolder, exclude it."
            )
        decisions.drop_root(writer, folder)
        others = decided.roots(writer)
        if any(is_within(folder, other) for other in others):  # or the next refresh would bring it back
            decisions.add_exclusion(writer, folder)
        for excluded in decided.excluded(writer):
            if is_within(excluded, folder) and not any(is_within(excluded, other) for other in others):
                decisions.drop_exclusion(writer, excluded)
        _forget_photos(writer, folder)


def exclude(store: Store, folder: bytes) -> None:
    with deciding(store) as writer:
        if not any(folder != root and is_within(folder, root) for root in decided.roots(writer)):
            raise LibraryError(f"{as_path(folder)} is not inside any of the library's folders.")
        decisions.drop_root(writer, folder)
        decisions.add_exclusion(writer, folder)
        _forget_photos(writer, folder)


def include(store: Store, folder: bytes) -> None:
    with deciding(store) as writer:
        if folder not in decided.excluded(writer):
            raise LibraryError(f"{as_path(folder)} is not excluded.")
        decisions.drop_exclusion(writer, folder)
        decided.mark(writer, [root for root in decided.roots(writer) if is_within(folder, root)], unfinished=True)


def prune(store: Store, folder: bytes) -> int:
    """Forget the offline photos in a folder, and count them."""
    with store.writing() as writer:
        count = files.forget_offline(writer, folder)
        photos.expire_within(writer, folder)
        decided.note_change(writer)
    return count


def relocate(store: Store, old: bytes, new: bytes) -> None:
    """Point a folder, or a subfolder, at its new place."""
    with store.reading() as reader:
        roots, sizes = decided.roots(reader), files.sizes_within(reader, old)
    if not any(is_within(old, root) for root in roots):
        raise LibraryError(f"{as_path(old)} is not one of the library's folders.")
    if not as_path(new).is_dir():
        raise LibraryError(f"{as_path(new)} is not a folder.")
    sample = [(as_path(moved(path, old, new)), size) for path, size in sizes[:: len(sizes) // _SAMPLE + 1]]
    if sample and not any(path.is_file() and path.stat().st_size == size for path, size in sample):
        raise LibraryError(
            f"{as_path(new)} has none of the photos that were in {as_path(old)}. Choose the folder itself."
        )
    with deciding(store) as writer:
        decisions.move_paths(writer, old, new)
        if not any(is_within(new, root) for root in decided.roots(writer)):
            decisions.add_root(writer, new)
            decided.mark(writer, [new], unfinished=False)


def _forget_photos(writer: Writer, folder: bytes) -> None:
    decisions.forget_photos(
        writer, folder, except_in=[root for root in decided.roots(writer) if is_within(root, folder)]
    )

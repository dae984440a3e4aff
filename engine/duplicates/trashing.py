"""Letting files go. Nothing here deletes a file: the caller says how to move one to the trash."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from inlier.engine.control import Control
from inlier.engine.digest import digest_of
from inlier.engine.duplicates.safety import Safety
from inlier.engine.errors import UnsafeRemoval
from inlier.engine.results import DuplicateGroup, Member, OnProgress, Photo, Progress, Stage
from inlier.engine.store import files, photos, trashed
from inlier.engine.store.changes import save_copy
from inlier.engine.store.connection import Store

Move = Callable[[Path], Path | None]  # gives the file's place in the trash, if it knows it


def check_removal(store: Store, spare: Photo, keeper: Photo) -> None:
    if objection := Safety(store).objection(spare, keeper):
        raise UnsafeRemoval(_left_alone(spare, objection))


def trash_spares(
    store: Store, members: Sequence[Member], move: Move, control: Control, on_progress: OnProgress
) -> dict[Member, str | None]:
    """Move spares until cancelled. For each member that was tried, give None if it went, or else why it stayed."""
    store.require_writable()
    safety, outcomes = Safety(store), dict[Member, str | None]()
    # Folder by folder, so that each is listed once.
    for done, member in enumerate(sorted(members, key=lambda member: member.photo.path)):
        if control.cancelled:
            break
        on_progress(Progress(Stage.TRASHING, done, len(members)))
        objection = _try_spare(store, member, move, safety)
        outcomes[member] = _left_alone(member.photo, objection) if objection else None
    with store.writing() as writer:
        save_copy(writer)
    return outcomes


def trash_version(store: Store, photo: Photo, group: DuplicateGroup, move: Move) -> None:
    """Move one file that is not spare. Its companions stay, since they may hold what nothing else does."""
    store.require_writable()
    if photo not in (member.photo for member in group.members[1:]):
        raise UnsafeRemoval(_left_alone(photo, "it is the keeper, or not of this group"))
    objection = Safety(store).objection(photo, group.keeper, by_choice=True)
    if objection := objection or _move_photo(store, photo, None, (), move):
        raise UnsafeRemoval(_left_alone(photo, objection))
    with store.writing() as writer:
        save_copy(writer)


def _try_spare(store: Store, member: Member, move: Move, safety: Safety) -> str:
    photo, cover = member.photo, member.covered_by
    if cover is None:
        return "no other file has all that it has"
    safety.forget_digests()
    if objection := safety.objection(photo, cover):
        return objection
    companions = [file for file in safety.going_with(photo, cover) if file in member.companions]
    return _move_photo(store, photo, cover, companions, move)


def _move_photo(store: Store, photo: Photo, cover: Photo | None, companions: Sequence[Path], move: Move) -> str:
    """Return why the photo had to stay, or an empty string."""
    with store.writing() as writer:
        digest = photos.hash_of(writer, photo.content) or b""
        covering = photos.hash_of(writer, cover.content) if cover else None
        number = trashed.announce(writer, photo.path, photo.file_size, digest, covering, None)
    try:
        _move(store, number, photo.path, move)
    except OSError as error:
        return error.strerror or str(error)
    with store.writing() as writer:
        photos.expire(writer, photo.content)
    for file in companions:
        with suppress(OSError):  # one that stays does no harm
            size, digest = file.stat().st_size, digest_of(file)
            with store.writing() as writer:
                own_number = trashed.announce(writer, file, size, digest, None, number)
            _move(store, own_number, file, move)
    return ""


def _move(store: Store, number: int, file: Path, move: Move) -> None:
    try:
        in_trash = move(file)
        if os.path.lexists(file):
            raise OSError("it could not be taken out of its folder")
    except OSError:
        with store.writing() as writer:
            trashed.forget(writer, number)
        raise
    with store.writing() as writer:
        trashed.confirm(writer, number, in_trash if isinstance(in_trash, Path) else None)
        files.forget(writer, os.fsencode(file))


def _left_alone(photo: Photo, objection: str) -> str:
    return f"{photo.path} was left alone: {objection}."

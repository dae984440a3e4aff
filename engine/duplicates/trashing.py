"""Letting spare files go. Nothing here deletes a file: the caller says how to move one to the trash."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from inlier.engine.control import Control
from inlier.engine.duplicates.safety import Safety
from inlier.engine.errors import UnsafeRemoval
from inlier.engine.results import Member, OnProgress, Photo, Progress, Stage
from inlier.engine.store import files, photos
from inlier.engine.store.connection import Store


def check_removal(store: Store, spare: Photo, keeper: Photo) -> None:
    if objection := Safety(store).objection(spare, keeper):
        raise UnsafeRemoval(_left_alone(spare, objection))


def trash_spares(
    store: Store, members: Sequence[Member], move: Callable[[Path], None], control: Control, on_progress: OnProgress
) -> dict[Member, str | None]:
    """Move spares until cancelled. For each member that was tried, give None if it went, or else why it stayed."""
    store.require_writable()
    safety, outcomes = Safety(store), dict[Member, str | None]()
    # Folder by folder, so that each is listed once.
    for done, member in enumerate(sorted(members, key=lambda member: member.photo.path)):
        if control.cancelled:
            break
        on_progress(Progress(Stage.TRASHING, done, len(members)))
        if objection := _try_to_move(member, move, safety):
            outcomes[member] = _left_alone(member.photo, objection)
        else:
            outcomes[member] = None
            with store.writing() as writer:
                files.forget(writer, os.fsencode(member.photo.path))
                photos.expire(writer, member.photo.content)
    return outcomes


def _try_to_move(member: Member, move: Callable[[Path], None], safety: Safety) -> str:
    if member.covered_by is None:
        return "no other file has all that it has"
    safety.forget_digests()
    if objection := safety.objection(member.photo, member.covered_by):
        return objection
    try:
        move(member.photo.path)
    except OSError as error:
        return error.strerror or str(error)
    return "it could not be taken out of its folder" if os.path.lexists(member.photo.path) else ""


def _left_alone(photo: Photo, objection: str) -> str:
    return f"{photo.path} was left alone: {objection}."

"""Bringing what Inlier 0.1.0 indexed up to date, and reading again the files that have lost pictures.

Each old file's header is read once, for its metadata. Only those that today's decoders see otherwise are decoded.
"""

from functools import partial
from operator import methodcaller

from inlier.engine.indexing import contents
from inlier.engine.indexing.reading import Job, Reading
from inlier.engine.indexing.stint import Stint
from inlier.engine.kinds import METADATA
from inlier.engine.results import Progress, Stage
from inlier.engine.store import derived, photos
from inlier.engine.store.connection import Writer
from inlier.engine.store.photos import Standing


def reread(stint: Stint) -> None:
    _check_headers(stint)
    _replace_misread(stint)


def _check_headers(stint: Stint) -> None:
    with stint.store.reading() as reader:
        unchecked = photos.with_standing(reader, Standing.UNCHECKED)

    def commit(batch: list[Reading]) -> None:
        with stint.writing() as writer:
            for reading in batch:
                content, stamp, _ = unchecked[reading.path]
                if reading.stamp == stamp:  # or else the next refresh reads it
                    _revise(writer, content, reading)

    jobs = (Job(path, question=methodcaller("revision")) for path in unchecked)
    stint.read(jobs, Progress(Stage.COMPLETING, 0, len(unchecked)), commit)


def _revise(writer: Writer, content: int, reading: Reading) -> None:
    """A file that can no longer be read keeps what it has."""
    photos.set_standing(writer, content, None)
    if not reading.answer:
        return
    metadata, was_misread = reading.answer
    if was_misread:
        photos.set_standing(writer, content, Standing.MISREAD)
    for picture, facts in photos.facts_of(writer, content).items():
        revised = facts.with_metadata(metadata)
        photos.set_facts(writer, picture, revised)
        row = derived.Row(picture, writer.kind_ids[METADATA.name], METADATA.version, revised.to_bytes())
        derived.insert(writer, [row])


def _replace_misread(stint: Stint) -> None:
    with stint.store.reading() as reader:
        misread, kinds = photos.with_standing(reader, Standing.MISREAD), contents.kinds_to_make(reader)

    def commit(batch: list[Reading]) -> None:
        with stint.writing() as writer:
            for reading in batch:
                content, stamp, digest = misread[reading.path]
                if reading.made and photos.content_with(writer, digest) == content:
                    photos.drop_pictures(writer, content)
                    contents.store_pictures(writer, {content: reading.made})
                if reading.made or (reading.problem and reading.stamp == stamp):
                    photos.set_standing(writer, content, None)

    jobs = (Job(path, kinds, partial(bytes.__eq__, digest)) for path, (_, _, digest) in misread.items())
    stint.read(jobs, Progress(Stage.COMPLETING, 0, len(misread)), commit)

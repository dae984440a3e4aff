"""A process that turns files into entries. A decoder that crashes takes only this process with it."""

import gc
import os
import pickle
import sys
from contextlib import AbstractContextManager

import cv2
from filelock import FileLock

from inlier.engine.analysis import Analysis, made_up_picture
from inlier.engine.cdvs.canvas import canvas_scale
from inlier.engine.errors import PassingFault, UnreadablePicture
from inlier.engine.images.decode import NO_MEMORY, Picture, decode, use_one_thread
from inlier.engine.library.entry import Descriptors, Entry, Facts
from inlier.engine.library.paths import as_path
from inlier.engine.model import Model

# The first blur hides the difference, and an eighth of a 12-megapixel JPEG is then enough, with no resizing.
_ENOUGH = 0.78
_THUMBNAIL_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 62, cv2.IMWRITE_JPEG_OPTIMIZE, 1)


def entry_of(picture: Picture, model: Model) -> Entry:
    photo, metadata = Analysis(picture, model), picture.metadata
    taken, (latitude, longitude) = (
        metadata.taken.isoformat() if metadata.taken else None,
        metadata.place or (None, None),
    )
    words = model.vocabulary.quantise(photo.extraction)
    _, thumbnail = cv2.imencode(".jpg", cv2.cvtColor(photo.thumbnail, cv2.COLOR_RGB2BGR), _THUMBNAIL_JPEG)
    return Entry(
        Facts(picture.width, picture.height, taken, metadata.camera, latitude, longitude, picture.damaged),
        Descriptors(photo.dense.tobytes(), photo.scfv.to_bytes(), words.tobytes(), photo.features.to_bytes()),
        thumbnail.tobytes(),
    )


def read_entry(path: bytes, model: Model, when_large: AbstractContextManager[object]) -> Entry | UnreadablePicture:
    """The entry, or why there is none."""
    try:
        return entry_of(decode(as_path(path), canvas_scale, when_large, _ENOUGH), model)
    except UnreadablePicture as error:
        return error
    except MemoryError:
        return PassingFault(NO_MEMORY)


def serve() -> None:
    """Answer each path on standard input, until the parent closes it or dies."""
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # native decoders print
    if sys.platform != "win32":
        os.nice(10)
    cv2.setNumThreads(1)
    use_one_thread()
    tables, lock = pickle.load(requests)
    model, when_large = Model.from_bytes(tables), FileLock(lock)
    answer: Entry | UnreadablePicture = entry_of(made_up_picture(), model)  # compiles the kernels, and says "ready"
    gc.freeze()
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        answer = read_entry(pickle.load(requests), model, when_large)


if __name__ == "__main__":
    serve()

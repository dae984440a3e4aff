"""A process that makes kinds from files. A decoder that crashes takes only this process with it."""

import gc
import os
import pickle
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager

import cv2
from filelock import FileLock

from inlier.engine.analysis import ENOUGH, Analysis, made_up_picture
from inlier.engine.cdvs.canvas import canvas_scale
from inlier.engine.errors import PassingFault, UnreadablePicture
from inlier.engine.images.decode import NO_MEMORY, Source, decode, use_one_thread
from inlier.engine.indexing.workers import Answer
from inlier.engine.kinds import KINDS, Kind
from inlier.engine.model.extractor import Extractor
from inlier.engine.model.file import Model


def make(
    source: Source, kinds: Sequence[Kind], extractor: Extractor, when_large: AbstractContextManager[object]
) -> Answer:
    """Decode a file once, for all the kinds."""
    try:
        analysis = Analysis(decode(source, canvas_scale, when_large, ENOUGH), extractor)
        return {kind.name: kind.make(analysis) for kind in kinds}
    except UnreadablePicture as error:
        return error
    except MemoryError:
        return PassingFault(NO_MEMORY)


def serve() -> None:
    """Answer each request on standard input, until the parent closes it or dies."""
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # native decoders print
    if sys.platform != "win32":
        os.nice(10)
    cv2.setNumThreads(1)
    use_one_thread()
    model, lock = pickle.load(requests)
    extractor, when_large = Model.from_bytes(model).extractor, FileLock(lock)
    sample = Analysis(made_up_picture(), extractor)
    answer: Answer = {kind.name: kind.make(sample) for kind in KINDS}  # compiles the kernels, and says "ready"
    gc.freeze()
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        source, kinds = pickle.load(requests)
        answer = make(source, kinds, extractor, when_large)


if __name__ == "__main__":
    serve()

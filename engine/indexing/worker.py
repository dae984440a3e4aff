"""A process that makes kinds from files."""

import gc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import cv2
from filelock import FileLock

from inlier.engine.analysis import ENOUGH, Analysis, made_up_picture
from inlier.engine.cdvs.canvas import canvas_scale
from inlier.engine.errors import PassingFault, UnreadablePicture
from inlier.engine.images.decode import medium_of, opened
from inlier.engine.images.document import Picture, Tick
from inlier.engine.images.faults import NO_MEMORY, explaining_faults
from inlier.engine.images.raster import Need
from inlier.engine.images.threads import use_one_thread
from inlier.engine.indexing.header import Header
from inlier.engine.indexing.workers import ROUGH, Enquiry, Made, Order
from inlier.engine.isolation import Limits, Server, give_way
from inlier.engine.kinds import KINDS, METADATA, Facts
from inlier.engine.model.extractor import Extractor
from inlier.engine.model.file import Model
from inlier.engine.results import Medium

_ENOUGH_IN_HASTE = 0.45  # of the canvas; an iPhone's thumbnail has half its width
LIMITS = {
    Medium.PHOTOS: Limits(seconds=300, gigabytes=8),  # enough for the largest picture that is allowed, at 16 bits
    Medium.PDFS: Limits(seconds=30, gigabytes=2),  # besides what the renderer takes
    Medium.VIDEOS: Limits(seconds=30, gigabytes=2),
}


@dataclass
class Worker:
    extractor: Extractor
    when_large: AbstractContextManager[object]
    within: Callable[[Limits], AbstractContextManager[object]] = nullcontext
    tick: Tick = lambda: None

    def answer(self, request: Order | Enquiry) -> object:
        try:
            with self.within(LIMITS[medium_of(request.file)]):
                return request.question(Header(request.file)) if isinstance(request, Enquiry) else self._make(request)
        except UnreadablePicture as error:
            return error
        except MemoryError:
            return PassingFault(NO_MEMORY)

    def _make(self, order: Order) -> list[Made]:
        """Decode each picture once, for all the kinds."""
        made, losses = [], list[bool]()
        for picture in self._pictures(order, losses.append):
            analysis = Analysis.for_library(picture, self.extractor)
            made.append({kind.name: kind.make(analysis) for kind in order.kinds})
            if order.in_haste and _is_rough(picture):
                made[-1][ROUGH] = b""
        return [_as_damaged(each) for each in made] if any(losses) else made

    def _pictures(self, order: Order, note_loss: Callable[[bool], None]) -> Iterator[Picture]:
        need = Need(canvas_scale, self.when_large, _ENOUGH_IN_HASTE if order.in_haste else ENOUGH)
        with explaining_faults(), opened(order.file) as document:
            for position in order.positions:
                self.tick()
                yield document.picture(position, need)
            if not order.positions:
                yield from document.pictures(need, self.tick)
            note_loss(document.damaged)


def _is_rough(picture: Picture) -> bool:
    least, _ = Need(canvas_scale, enough=ENOUGH).least_for((picture.width, picture.height))
    return picture.pixels.shape[1] < least


def _as_damaged(made: Made) -> Made:
    if METADATA.name not in made:
        return made
    return made | {METADATA.name: Facts.from_bytes(made[METADATA.name])._replace(damaged=True).to_bytes()}


def serve() -> None:
    """The first request is a greeting, with the model."""
    give_way()
    cv2.setNumThreads(1)
    use_one_thread()
    server = Server()
    model, lock = server.receive()
    worker = Worker(Model.from_bytes(model).extractor, FileLock(lock), server.within, server.tick)
    sample = Analysis(made_up_picture(), worker.extractor)
    server.send([kind.make(sample) for kind in KINDS])  # compiles the kernels, and says "ready"
    gc.freeze()
    server.run(worker.answer)


if __name__ == "__main__":
    serve()

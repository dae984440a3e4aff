"""PDF, page by page. PDFium runs in processes of its own: it is not thread-safe, and a page can be endless."""

import atexit
from contextlib import suppress
from queue import Empty, LifoQueue
from typing import Any

from PIL import Image

from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.document import Paged, check_pages
from inlier.engine.images.metadata import Metadata, caption_from, date_from, keywords_from
from inlier.engine.images.raster import Need, Raster
from inlier.engine.isolation import Died, Process, command_for

COMMAND = command_for("inlier.engine.images.pdf_renderer")
_PATIENCE = 600  # seconds; the renderer's own limits come far sooner, unless the disk hangs
_PIXELS_A_POINT = 200 / 72  # a page has no pixels of its own, so it gets those of a scan at 200 dpi
_LONGEST_SIDE = 8000  # pixels, for posters and for scans that make a point of each pixel

_idle: LifoQueue[Process] = LifoQueue()


class Pdf(Paged):
    def __init__(self, file: str | bytes) -> None:
        self._renderer = _renderer()
        try:
            pages, tags = self._ask("open", file)
            check_pages(pages)
        except UnreadablePicture:
            self.close()
            raise
        self.pages, self.metadata = pages, _metadata(tags)

    def close(self) -> None:
        """The renderer is kept for the next file."""
        with suppress(UnreadablePicture):
            self._ask("close")
            _idle.put(self._renderer)

    def _page(self, index: int, need: Need) -> Raster:
        points = self._ask("size", index)
        scale = min(_PIXELS_A_POINT, _LONGEST_SIDE / max(points))
        size = max(1, round(points[0] * scale)), max(1, round(points[1] * scale))
        wanted = need.size_for(size)
        with need.room_for(*wanted):
            return Raster(Image.frombytes("RGB", wanted, self._ask("render", index, *wanted)), size)

    def _ask(self, *request: object) -> Any:
        if not self._renderer.is_alive:
            raise UnreadablePicture("its renderer has stopped")
        try:
            answer = self._renderer.ask(request, _PATIENCE)
        except BaseException as error:  # after Ctrl-C too, or the next request would get this one's answer
            self._renderer.close()
            if isinstance(error, Died):
                raise error.as_fault() from error
            raise
        if isinstance(answer, UnreadablePicture):
            raise answer
        return answer


def _renderer() -> Process:
    with suppress(Empty):
        while not (renderer := _idle.get_nowait()).is_alive:
            renderer.close()
        return renderer
    return Process(COMMAND)


@atexit.register
def close_renderers() -> None:
    with suppress(Empty):
        while True:
            _idle.get_nowait().close()


def _metadata(tags: dict[str, str]) -> Metadata:
    digits = tags["CreationDate"].removeprefix("D:")[:14]
    parts = [digits[:4], *(digits[at : at + 2] for at in range(4, len(digits), 2))]
    return Metadata(
        taken=date_from(":".join(parts)),
        caption=caption_from([tags["Title"], tags["Subject"]]),
        keywords=keywords_from(tags["Keywords"].replace(";", ",").split(",")),
    )

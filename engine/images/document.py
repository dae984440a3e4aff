"""An open file of any format, and the pictures that it holds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from inlier.engine.errors import PassingFault, PastLimit, UnreadablePicture
from inlier.engine.images.formats import PAGE_LIMIT
from inlier.engine.images.metadata import Metadata
from inlier.engine.images.raster import Need, Raster
from inlier.engine.results import Position

Tick = Callable[[], None]  # is called all along a long file; it may raise to stop the work


@dataclass(frozen=True)
class Picture:
    pixels: np.ndarray = field(repr=False)  # rows x columns x RGB; never larger than the original
    width: int  # of the upright original
    height: int
    metadata: Metadata = field(default_factory=Metadata)
    damaged: bool = False
    position: Position = field(default_factory=Position)
    pages: int | None = None  # of its file, like the seconds of `duration`
    duration: float | None = None


class Document(ABC):
    """As it stands here, a still."""

    metadata: Metadata
    pages: int | None = None
    duration: float | None = None
    damaged = False  # some of its pictures were lost; this may show only once all have been read

    @property
    def was_misread(self) -> bool:
        """Whether Inlier 0.1.0 saw other pictures in the file than it does today. Asking decodes nothing."""
        return True

    @property
    def is_like_a_live_photo(self) -> bool:
        """Whether it could be the film of one."""
        return False

    @abstractmethod
    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        """Decode and shrink the picture at a position, and say exactly where it is. An empty one means the first."""

    def _rasters(self, need: Need, tick: Tick) -> Iterator[tuple[Position, Raster]]:
        yield self._raster(Position(), need)

    def picture(self, position: Position, need: Need) -> Picture:
        if position.page is not None and not 1 <= position.page <= (self.pages or 1):
            raise UnreadablePicture(f"it has no page {position.page}")
        return self._finished(*self._raster(position, need), need)

    def pictures(self, need: Need, tick: Tick) -> Iterator[Picture]:
        """Yield every page, or the distinct frames, or the one still."""
        for position, raster in self._rasters(need, tick):
            yield self._finished(position, raster, need)

    def close(self) -> None:  # noqa: B027 (most hold nothing but their stream)
        pass

    def _finished(self, position: Position, raster: Raster, need: Need) -> Picture:
        pixels, size = raster.pixels(need.use_profile), raster.upright_size
        return Picture(pixels, *size, self.metadata, raster.damaged, position, self.pages, self.duration)


class Paged(Document):
    @abstractmethod
    def _page(self, index: int, need: Need) -> Raster:
        """Decode and shrink a page, counted from 0. Raise UnreadablePicture if it can't be read."""

    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        page = position.page or 1
        return Position(page if self.pages else None), self._page(page - 1, need)

    def _rasters(self, need: Need, tick: Tick) -> Iterator[tuple[Position, Raster]]:
        """A page that can't be read costs only itself, unless it is past a limit or no other can."""
        failures = []
        for page in range(1, (self.pages or 1) + 1):
            tick()
            try:
                yield self._raster(Position(page), need)
            except PassingFault, PastLimit:
                raise
            except UnreadablePicture as error:
                failures.append(str(error))
                self.damaged = True
        if len(failures) == (self.pages or 1):
            raise UnreadablePicture(failures[0])


def check_pages(count: int) -> None:
    if count > PAGE_LIMIT:
        raise PastLimit(f"it has more than {PAGE_LIMIT:,} pages")

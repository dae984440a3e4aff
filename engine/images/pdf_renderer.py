"""The process that runs PDFium, on one file at a time. This build of it has no JavaScript."""

from collections.abc import Buffer
from contextlib import ExitStack, closing, suppress
from io import FileIO
from typing import Any

import pypdfium2
from pypdfium2 import raw as pdfium

from inlier.engine.errors import PassingFault, UnreadablePicture
from inlier.engine.isolation import Limits, Server

LIMITS = Limits(seconds=20, gigabytes=1.5)  # a detailed map takes a few seconds
_ENCRYPTED = pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY
_WHITE = 255, 255, 255, 255
_FLAGS = pdfium.FPDF_ANNOT | pdfium.FPDF_REVERSE_BYTE_ORDER | pdfium.FPDF_RENDER_LIMITEDIMAGECACHE


class _Source(FileIO):
    """PDFium reads through a callback, in which an error would be lost and leave the page blank."""

    error: OSError | None = None

    def readinto(self, buffer: Buffer) -> int:
        try:
            return super().readinto(buffer)
        except OSError as error:
            self.error = error
            return 0


class Renderer:
    """A request is the name of a method, and its arguments."""

    def __init__(self) -> None:
        self._held = ExitStack()
        self._source: _Source | bytes = b""

    def answer(self, request: tuple[Any, ...]) -> object:
        try:
            result = getattr(self, request[0])(*request[1:])
        except pypdfium2.PdfiumError as error:
            is_locked = error.err_code in _ENCRYPTED
            result = UnreadablePicture("it is encrypted" if is_locked else "it is damaged, or is not a PDF")
        except OSError as error:
            return PassingFault(error.strerror)
        if isinstance(self._source, _Source) and self._source.error:
            return PassingFault(self._source.error.strerror)
        return result

    def open(self, file: str | bytes) -> tuple[int, dict[str, str]]:
        """Give the number of pages, and the tags."""
        self._source = file if isinstance(file, bytes) else self._held.enter_context(_Source(file))
        self._pdf = self._held.enter_context(pypdfium2.PdfDocument(self._source))
        self._pdf.init_forms()
        tags = dict.fromkeys(("CreationDate", "Keywords", "Subject", "Title"), "")
        for name in tags:
            with suppress(UnicodeError):
                tags[name] = self._pdf.get_metadata_value(name)
        return len(self._pdf), tags

    def size(self, index: int) -> tuple[float, float]:
        return self._pdf.get_page_size(index)

    def render(self, index: int, width: int, height: int) -> bytes:
        """Give RGB rows. The page's own `render` can't be told an exact size."""
        bitmap = pypdfium2.PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_BGR, rev_byteorder=True)
        bitmap.fill_rect(_WHITE, 0, 0, width, height)
        with closing(self._pdf[index]) as page, closing(bitmap):
            placed = bitmap, page, 0, 0, width, height, 0, _FLAGS
            pdfium.FPDF_RenderPageBitmap(*placed)
            if self._pdf.formenv:
                pdfium.FPDF_FFLDraw(self._pdf.formenv, *placed)
            return bytes(bitmap.buffer)

    def close(self) -> None:
        self._held.close()
        self._source = b""


def serve() -> None:
    server, renderer = Server(), Renderer()

    def answer(request: tuple[Any, ...]) -> object:
        with server.within(LIMITS):
            return renderer.answer(request)

    server.run(answer)


if __name__ == "__main__":
    serve()

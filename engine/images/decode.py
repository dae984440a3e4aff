"""The one way in: a file of any format to upright sRGB pixels, for features, thumbnails and views.

The readers of the rarer formats are imported when a file needs them, since together they take half a second to load.
"""

import io
import os
import stat
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from inlier.engine.errors import UnreadablePicture
from inlier.engine.images.document import Document, Picture, Tick
from inlier.engine.images.faults import NOT_A_PICTURE, explaining_faults
from inlier.engine.images.formats import MEDIUM_OF_EXTENSION, RAW_EXTENSIONS, SIGNATURE_BYTES, medium_of_start
from inlier.engine.images.raster import Need, ScaleFor
from inlier.engine.images.stills import is_animation, open_image, still_of
from inlier.engine.results import Excerpt, File, Medium, Position, Source

_TIFF = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_JXL = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
_UNGUARDED = nullcontext()

warnings.filterwarnings("ignore", module=r"PIL\.")


def decode(
    source: Source,
    scale_for: ScaleFor = lambda *_: 1,
    when_large: AbstractContextManager[object] = _UNGUARDED,
    enough: float = 1,
    use_profile: bool = True,
) -> Picture:
    """Decode a file's first picture, or an excerpt of it. The other arguments are those of a Need."""
    file, position = (source.file, source.position) if isinstance(source, Excerpt) else (source, Position())
    with explaining_faults(), opened(file) as document:
        return document.picture(position, Need(scale_for, when_large, enough, use_profile))


def decode_all(file: File, need: Need, tick: Tick) -> Iterator[Picture]:
    """Yield each page or distinct frame of a file, or its one still."""
    with explaining_faults(), opened(file) as document:
        yield from document.pictures(need, tick)


def medium_of(file: File) -> Medium:
    """Go by a file's first bytes, or else by its name."""
    with explaining_faults(), _stream_of(file) as stream:
        return _medium_of(stream.read(SIGNATURE_BYTES), _extension_of(file))


@contextmanager
def opened(file: File) -> Iterator[Document]:
    """Open a file or its bytes. Use it within `explaining_faults`."""
    with _stream_of(file) as stream, closing(_document(file, stream)) as document:
        yield document


def _stream_of(file: File) -> BinaryIO:
    """Decoders get a stream: by path, Pillow scrambles rotated TIFFs, and FFmpeg takes some names for addresses."""
    if isinstance(file, bytes):
        return io.BytesIO(file)
    if not stat.S_ISREG(Path(file).stat().st_mode):
        raise UnreadablePicture("it is not a file")
    return Path(file).open("rb")


def _extension_of(file: File) -> str:
    return "" if isinstance(file, bytes) else Path(file).suffix.lower()


def _medium_of(start: bytes, extension: str) -> Medium:
    return medium_of_start(start) or MEDIUM_OF_EXTENSION.get(extension, Medium.PHOTOS)


def _document(file: File, stream: BinaryIO) -> Document:
    if not (start := stream.read(SIGNATURE_BYTES)):
        raise UnreadablePicture("the file is empty")
    stream.seek(0)
    match _medium_of(start, extension := _extension_of(file)):
        case Medium.VIDEOS:
            from inlier.engine.images.video import Video

            return Video(stream)
        case Medium.PDFS:
            from inlier.engine.images.pdf import Pdf

            return Pdf(file if isinstance(file, bytes) else os.fspath(Path(file).absolute()))
    return _picture_document(stream, start, extension)


def _picture_document(stream: BinaryIO, start: bytes, extension: str) -> Document:
    if start.startswith(_TIFF):
        from inlier.engine.images.raw import open_raw
        from inlier.engine.images.tiff import Tiff, may_be_raw

        return ((extension in RAW_EXTENSIONS or may_be_raw(stream)) and open_raw(stream)) or Tiff(stream)
    if start.startswith(_JXL):
        from inlier.engine.images.jxl import Jxl

        return Jxl(stream.read())
    if start.startswith(b"8BPS"):
        from inlier.engine.images.psd import Psd

        return Psd(stream)
    if image := open_image(stream, extension):
        if not is_animation(image):
            return still_of(image, stream)
        from inlier.engine.images.animation import Animation

        return Animation(image, stream)
    from inlier.engine.images.raw import open_raw

    if raw := open_raw(stream):
        return raw
    raise UnreadablePicture(NOT_A_PICTURE)

"""Files and pictures as the clipboard and drags carry them."""

import os
import sys
from pathlib import Path
from urllib.parse import unquote_to_bytes

from PySide6.QtCore import QBuffer, QByteArray, QMimeData, QUrl
from PySide6.QtGui import QImage

from inlier.engine.api import printable

_PICTURE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/tiff", "image/avif", "image/gif", "image/bmp")


def url_of(path: Path) -> QUrl:
    return QUrl.fromEncoded(QByteArray(path.as_uri().encode()))


def path_of(url: QUrl) -> Path:
    if sys.platform == "linux":  # where a name need not be UTF-8
        encoded = bytes(url.toEncoded().data()).removeprefix(b"file:").removeprefix(b"//" + url.host().encode())
        return Path(os.fsdecode(unquote_to_bytes(encoded)))
    return Path(url.toLocalFile())


def files_as_mime(paths: list[Path]) -> QMimeData:
    mime = QMimeData()
    mime.setUrls([url_of(path) for path in paths])
    mime.setText("\n".join(map(printable, paths)))
    return mime


def files_in(mime: QMimeData) -> list[Path]:
    if files := [path_of(url) for url in mime.urls() if url.isLocalFile()]:
        return files
    text = mime.text().strip().strip('"')
    return [Path(text)] if os.path.isabs(text) and os.path.exists(text) else []  # noqa: PTH110, PTH117 (never raise)


def picture_in(mime: QMimeData) -> bytes | QImage | None:
    """Return encoded data if there is any, since the engine's decoder knows about orientation and colour."""
    for kind in _PICTURE_TYPES:
        if mime.hasFormat(kind) and (data := bytes(mime.data(kind).data())):
            return data
    image = mime.imageData()
    return image if isinstance(image, QImage) and not image.isNull() else None


def as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG", 80)  # type: ignore[call-overload]
    return bytes(buffer.data().data())

"""Photoshop's files, by the flattened picture that they carry."""

from typing import BinaryIO

from psd_tools import PSDImage
from psd_tools.constants import Resource

from inlier.engine.images.document import Document
from inlier.engine.images.faults import unsupported
from inlier.engine.images.raster import Need, Raster
from inlier.engine.images.tags import Tags
from inlier.engine.results import Position

_MOST_TAGGED = 64_000_000  # bytes; the metadata comes before the layers


class Psd(Document):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._header = stream.read(26)
        self.metadata = Tags.of_picture(self._header + stream.read(_MOST_TAGGED)).metadata

    def _raster(self, position: Position, need: Need) -> tuple[Position, Raster]:
        height, width = (int.from_bytes(self._header[at : at + 4]) for at in (14, 18))
        self._stream.seek(0)
        with need.room_for(width, height):
            psd = PSDImage.open(self._stream)
            if (image := psd.topil(apply_icc=False)) is None:
                raise unsupported("it was saved without Photoshop's “Maximize Compatibility”")
            profile = psd.image_resources.get_data(Resource.ICC_PROFILE)
            return Position(), Raster(image, image.size, profile=profile).shrunk(need)

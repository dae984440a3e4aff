"""A phone's HEIC at a fraction of its size: FFmpeg decodes its tiles faster than libheif, and each is then shrunk."""

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from PIL import Image

from inlier.engine.images import threads
from inlier.engine.images.heif_boxes import Box, Fields, Items

Size = tuple[int, int]

_FACTORS = 16, 8, 4, 2  # by which tiles can be shrunk without a seam
_UNFILTERED_FROM = 4  # the factor from which averaging hides the edges of blocks, so that the loop filter is skipped
_AVERAGING = Interpolation.AREA | Interpolation.FULL_CHR_H_INT | Interpolation.ACCURATE_RND  # colour for every pixel
_MATRICES = {1: Colorspace.ITU709, **dict.fromkeys((2, 5, 6), Colorspace.ITU601), 9: Colorspace.BT2020}  # as in H.273
_TURNS = {1: Image.Transpose.ROTATE_90, 2: Image.Transpose.ROTATE_180, 3: Image.Transpose.ROTATE_270}
_MIRRORS = Image.Transpose.FLIP_TOP_BOTTOM, Image.Transpose.FLIP_LEFT_RIGHT


def reduced_grid(file: bytes, size: Size, least: Size) -> Image.Image | None:
    """Decode a picture of `size` at `least` or somewhat more, and turn it as its boxes say.

    Return None unless it is a sound and ordinary grid of HEVC tiles. libheif then reads it, or names its fault.
    """
    factor = next((each for each in _FACTORS if each * least[0] <= size[0] and each * least[1] <= size[1]), None)
    with suppress(ValueError, LookupError, struct.error, av.FFmpegError):
        return (factor and _reduced(Items(file), size, factor)) or None
    return None


def _reduced(items: Items, size: Size, factor: int) -> Image.Image | None:
    own, tiles = items.properties[items.primary], items.inputs_of(items.primary)
    if items.kinds[items.primary] != b"grid" or {items.kinds[tile] for tile in tiles} != {b"hvc1"}:
        return None
    grid, shared = Fields(items.data_of(items.primary)), items.properties[tiles[0]]
    _version, flags, rows, columns = grid.number(1), grid.number(1), grid.number(1) + 1, grid.number(1) + 1
    width, height = (grid.number(4 if flags & 1 else 2) for _ in range(2))
    across, down = struct.unpack(">4xII", dict(shared)[b"ispe"])
    is_covered = len(tiles) == rows * columns and _needs(width, across) == columns and _needs(height, down) == rows
    is_plain = all(items.properties[tile] == shared for tile in tiles) and b"clap" not in dict([*own, *shared])
    if not (is_covered and is_plain) or across % factor or down % factor or sorted((width, height)) != sorted(size):
        return None
    reformatter, colours, small = VideoReformatter(), _colours([*own, *shared]), []
    for frame in _decoded(dict(shared)[b"hvcC"], [*map(items.data_of, tiles)], factor):
        if frame.is_corrupt or (frame.width, frame.height) != (across, down):
            return None
        rgb = reformatter.reformat(
            frame, across // factor, down // factor, "rgb24", interpolation=_AVERAGING, threads=1, **colours
        )
        small.append(rgb.to_ndarray().copy())
    mosaic = np.reshape(small, (rows, columns, *small[0].shape)).swapaxes(1, 2).reshape(rows * down // factor, -1, 3)
    shown = _needs(width, factor), _needs(height, factor)
    return _turned(Image.fromarray(mosaic).resize(shown, box=(0, 0, width / factor, height / factor)), own)


def _needs(length: int, piece: int) -> int:
    """Count the pieces that cover a length."""
    return -(-length // max(piece, 1))


def _decoded(configuration: bytes, tiles: Sequence[bytes], factor: int) -> Iterator[av.VideoFrame]:
    decoder = av.VideoCodecContext.create("hevc", "r")
    decoder.extradata, decoder.thread_count, decoder.thread_type = configuration, threads.COUNT, "FRAME"
    decoder.options = {"err_detect": "explode", "skip_loop_filter": "all" if factor >= _UNFILTERED_FROM else "default"}
    for tile in tiles:
        yield from decoder.decode(av.Packet(tile))
    yield from decoder.decode(None)


def _colours(properties: Sequence[Box]) -> dict[str, Any]:
    """The file's own word on how YCbCr becomes RGB comes before that of the coded pictures."""
    for name, payload in properties:
        if name == b"colr" and payload.startswith(b"nclx"):
            matrix, is_full_range = struct.unpack_from(">HB", payload, 8)
            extent = ColorRange.JPEG if is_full_range >> 7 else ColorRange.MPEG
            return {"src_colorspace": _MATRICES[matrix], "src_color_range": extent}
    return {}


def _turned(image: Image.Image, properties: Sequence[Box]) -> Image.Image:
    for name, payload in properties:
        if name == b"irot" and payload[0] & 3:
            image = image.transpose(_TURNS[payload[0] & 3])
        elif name == b"imir":
            image = image.transpose(_MIRRORS[payload[0] & 1])
    return image

"""The picture track of a video file, through FFmpeg: its packets, and the frames that they decode to."""

import heapq
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, dropwhile
from typing import BinaryIO

import av
from av.stream import Discard, Disposition
from av.video.reformatter import VideoReformatter
from PIL import Image

from inlier.engine.errors import PastLimit, UnreadablePicture
from inlier.engine.images import threads
from inlier.engine.images.cicp import Cicp
from inlier.engine.images.faults import unsupported
from inlier.engine.images.footage import ROUNDING, Frame, check_duration
from inlier.engine.images.formats import FRAME_PIXEL_LIMIT
from inlier.engine.images.raster import Need, Raster
from inlier.engine.images.video_tags import plain_tags

# A playlist under a video's name would have FFmpeg open other files, or the network.
_OPTIONS = {"format_whitelist": "asf,avi,dv,flv,matroska,mov,mpeg,mpegts,mxf,ogg", "protocol_whitelist": "none"}
_ORIENTATIONS = {90: 8, 180: 3, 270: 6}  # by degrees anticlockwise
_SEEK_MARGINS = 0, 2, 15  # seconds; a transport stream has no index, so a seek may land after its keyframe
_MOST_REORDERED = 8  # frames
_BAD_PACKET = av.InvalidDataError, av.ArgumentError, av.PermissionError  # the last is a decoder's plain -1
_MISSING_END = 2  # seconds; sound often runs on a little after the last frame


class Track:
    """FFmpeg reports bad data with the system's error numbers too. The disk's own errors come from the Python file."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._open()
        self.tags = plain_tags(self._stream.metadata | self._container.metadata)
        self.is_broken = False  # some of its packets can't be reached
        self._start = (self._container.start_time or 0) / av.time_base
        self._reformatters: dict[tuple[int, int], VideoReformatter] = {}
        self._is_unread, self._latest = True, 0.0  # the end of the latest packet that has been read

    def _open(self) -> None:
        self._file.seek(0)
        try:
            self._container = av.open(self._file, "r", container_options=_OPTIONS)
        except av.FFmpegError as error:
            raise UnreadablePicture("it is cut short or damaged, or is not a video") from error
        try:
            self._choose_stream()
        except UnreadablePicture:
            self.close()
            raise

    def _choose_stream(self) -> None:
        container = self._container
        moving = [each for each in container.streams.video if Disposition.attached_pic not in each.disposition]
        if not moving:
            raise unsupported("it has no picture, only sound or data")
        if not (readable := [each for each in moving if each.cctx]):
            raise unsupported("its video is encrypted, or has an unknown codec")
        self._stream = stream = max(readable, key=lambda each: each.cctx.width * each.cctx.height)
        self.pixels = stream.cctx.width * stream.cctx.height
        if self.pixels > FRAME_PIXEL_LIMIT:
            raise PastLimit(f"its frames have more than {FRAME_PIXEL_LIMIT // 10**6} megapixels")
        stream.cctx.thread_count, stream.cctx.thread_type = threads.COUNT, "AUTO"
        stream.cctx.options = {"max_pixels": str(FRAME_PIXEL_LIMIT)}
        for other in container.streams:
            other.discard = Discard.default if other is stream else Discard.all
        self.duration = container.duration / av.time_base if container.duration and container.duration > 0 else None
        check_duration(self.duration or 0)

    def close(self) -> None:
        self._container.close()

    @property
    def has_fields(self) -> bool:
        """Whether a frame may come as two packets, as AVCHD's interlaced ones do."""
        return self._stream.cctx.name == "h264" and self._container.format.name == "mpegts"

    @property
    def ended_early(self) -> bool:
        """Whether the file was cut short. Ask once all its packets have been read."""
        return self._latest < self._promised_end - _MISSING_END

    @property
    def _promised_end(self) -> float:
        """When the last frame should end. A file that was cut short still has the length of the whole."""
        stream = self._stream
        if stream.frames and self._container.format.name == "avi":  # FFmpeg shortens its duration to fit
            return float(stream.frames * stream.time_base)
        if clock := re.fullmatch(r"(\d+):(\d+):([\d.]+)", self.tags.get("duration", "")):  # Matroska's
            return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) - self._start
        return float(stream.duration * stream.time_base) if stream.duration and stream.frames else 0

    def time_of(self, item: av.Packet | av.VideoFrame) -> float:
        stamp = item.dts if item.pts is None else item.pts
        return float(stamp * self._stream.time_base) - self._start if stamp is not None else 0

    def packets_from(self, time: float) -> Iterator[av.Packet]:
        """Begin with the last keyframe that is not after a time."""
        for margin in _SEEK_MARGINS:
            if time - margin > 0 and self._seek(time - margin):
                packets = dropwhile(lambda packet: not packet.is_keyframe, self._packets())
                if (first := next(packets, None)) and self.time_of(first) <= time + ROUNDING:
                    return chain([first], packets)
        if not (self._is_unread or self._seek(-1)):
            self.close()
            self._open()
        return self._packets()

    def _seek(self, time: float) -> bool:
        """Return whether it worked, as it may not where the index is damaged."""
        self._is_unread = False
        stamp = (self._start + time + ROUNDING) / float(self._stream.time_base)
        with suppress(av.FFmpegError):
            self._container.seek(int(stamp if self._start < 0 else max(stamp, 0)), stream=self._stream)
            return True
        return False

    def _packets(self) -> Iterator[av.Packet]:
        self._is_unread = False
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:
                    end = self.time_of(packet) + float((packet.duration or 0) * self._stream.time_base)
                    self._latest = max(self._latest, end)
                    yield packet
        except av.FFmpegError:
            self.is_broken = True

    def decoded(self, packets: Iterable[av.Packet], all_from: float = math.inf) -> Iterator[Frame]:
        """Decode from a keyframe on: the frames on which others depend, and from some time all.

        A bad packet costs only the frames that need it.
        """
        decoder = self._stream.cctx
        # AVI stamps frames in the order of decoding. Sorted by those stamps, each can still be found again.
        held: list[tuple[float, int, av.VideoFrame]] = []
        most_held = _MOST_REORDERED if self._container.format.name == "avi" and decoder.has_b_frames else 0
        if decoder.is_open:
            decoder.flush_buffers()
        for packet in chain(packets, [None]):
            decoder.skip_frame = "NONREF" if packet and self.time_of(packet) < all_from else "DEFAULT"
            with suppress(*_BAD_PACKET):
                for frame in decoder.decode(packet):
                    heapq.heappush(held, (self.time_of(frame), id(frame), frame))
            while len(held) > (most_held if packet else 0):
                time, _, frame = heapq.heappop(held)
                yield Frame(time, partial(self._drawn, frame))

    def _drawn(self, frame: av.VideoFrame, need: Need) -> Raster:
        aspect = float(self._stream.sample_aspect_ratio or 1)  # camcorders' pixels are seldom square
        size = (
            (round(frame.width * aspect), frame.height) if aspect >= 1 else (frame.width, round(frame.height / aspect))
        )
        wanted = need.size_for(size)
        with need.room_for(*size):
            reformatter = self._reformatters.setdefault(wanted, VideoReformatter())
            rgb = reformatter.reformat(frame, *wanted, "rgb24", interpolation="AREA", threads=1)
        orientation, cicp = _ORIENTATIONS.get(frame.rotation % 360, 1), Cicp(frame.color_primaries, frame.color_trc)
        return Raster(Image.fromarray(rgb.to_ndarray()), size, orientation, cicp=cicp)

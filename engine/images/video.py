"""Videos, through FFmpeg."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, dropwhile, islice, takewhile
from typing import BinaryIO

import av
import numpy as np
from av.stream import Discard, Disposition
from av.video.reformatter import VideoReformatter
from PIL import Image

from inlier.engine.errors import PastLimit, UnreadablePicture
from inlier.engine.images import threads
from inlier.engine.images.cicp import Cicp
from inlier.engine.images.document import Tick
from inlier.engine.images.faults import unsupported
from inlier.engine.images.footage import ROUNDING, Footage, Frame, Ration, check_duration
from inlier.engine.images.formats import FRAME_PIXEL_LIMIT
from inlier.engine.images.raster import Need, Raster
from inlier.engine.images.video_tags import plain_tags, video_metadata

# A playlist under a video's name would have FFmpeg open other files, or the network.
_OPTIONS = {"format_whitelist": "asf,avi,dv,flv,matroska,mov,mpeg,mpegts,mxf,ogg", "protocol_whitelist": "none"}
_ORIENTATIONS = {90: 8, 180: 3, 270: 6}  # by degrees anticlockwise
_LIVE_PHOTO_SECONDS = 4  # Apple's are three at most, unless shots overlap
_SEEK_MARGINS = 0, 2, 15  # seconds; a transport stream has no index, so a seek may land after its keyframe

# Decoding every frame would cost ten times as much as all else, so it is rationed. The unit is about a millisecond.
_WORK_A_SECOND, _WORK_ON_A_CLIP, _FULL_HD = 32, 2000, 1920 * 1080
_WORK_A_PIXEL, _WORK_A_BYTE, _WORK_A_LOOK = 2.2e-6, 1e-4, 3
_CLOSEST, _FURTHEST = 0.4, 5  # seconds between the frames that are looked at
_SHORT_GROUP = 1.1  # seconds; the keyframe alone stands for it
_LONGEST_GROUP = 1000  # packets that are held at once
_NEEDED_SHARE = 0.7  # of a group's work; the rest is for frames on which no other depends
_LONGEST_READ, _SEEKS = 60, 30  # seconds of a stretch; a longer one is scanned by so many seeks
_CUT_OF_KEYFRAME, _CUT_OF_USUAL = 0.3, 3  # a packet so much larger than both shows something wholly new
_AFTER_A_CUT = 30  # packets, so that a look falls among them
_MISSING_END = 2  # seconds; sound often runs on a little after the last frame

Packets = list[av.Packet]


class Video(Footage):
    def __init__(self, stream: BinaryIO) -> None:
        try:
            self._container = av.open(stream, "r", container_options=_OPTIONS)
        except (av.InvalidDataError, av.ArgumentError, av.EOFError) as error:
            raise UnreadablePicture("it is cut short or damaged, or is not a video") from error
        try:
            self._choose_stream()
        except UnreadablePicture:
            self.close()
            raise
        self._tags = plain_tags(self._stream.metadata | self._container.metadata)
        self.metadata = video_metadata(self._tags)
        self._start = (self._container.start_time or 0) / av.time_base
        self._reformatters: dict[tuple[int, int], VideoReformatter] = {}
        self._is_unread, self._latest = True, 0.0  # the time of the latest packet that has been read

    def _choose_stream(self) -> None:
        container = self._container
        moving = [each for each in container.streams.video if Disposition.attached_pic not in each.disposition]
        if not moving:
            raise unsupported("it has no picture, only sound or data")
        if not (readable := [each for each in moving if each.cctx]):
            raise unsupported("its video is encrypted, or has an unknown codec")
        self._stream = stream = max(readable, key=lambda each: each.cctx.width * each.cctx.height)
        self._pixels = stream.cctx.width * stream.cctx.height
        if self._pixels > FRAME_PIXEL_LIMIT:
            raise PastLimit(f"its frames have more than {FRAME_PIXEL_LIMIT // 10**6} megapixels")
        stream.cctx.thread_count, stream.cctx.thread_type = threads.COUNT, "AUTO"
        stream.cctx.options = {"max_pixels": str(FRAME_PIXEL_LIMIT)}
        for other in container.streams:
            other.discard = Discard.default if other is stream else Discard.all
        self.duration = container.duration / av.time_base if container.duration and container.duration > 0 else None
        check_duration(self.duration or 0)

    @property
    def is_like_a_live_photo(self) -> bool:
        return "content.identifier" in self._tags or (self.duration or math.inf) <= _LIVE_PHOTO_SECONDS

    def close(self) -> None:
        self._container.close()

    def play(self, start: float, stop: float, spacing: float = 0) -> Iterator[Frame]:
        frames, due = self._decoded(self._packets_from(start), math.inf if spacing else start - _SHORT_GROUP), start
        showing = None
        for frame in frames:
            if showing and frame.time > start + ROUNDING:
                frames = chain([frame], frames)
                break
            showing = frame
        if showing:
            yield showing
        for frame in takewhile(lambda frame: frame.time <= stop + ROUNDING, frames):
            if frame.time >= due + spacing - ROUNDING:
                due = frame.time
                yield frame

    def scan(self, start: float, stop: float, tick: Tick) -> Iterator[Frame]:
        if _LONGEST_READ < stop - start < math.inf:
            for time in np.linspace(start, stop, _SEEKS).tolist():
                tick()
                yield from islice(self._decoded(self._packets_from(time)), 1)
        else:
            yield from self._looks(start, stop, self._ration(0, min(stop - start, _LONGEST_READ)), tick)

    def _skim(self, tick: Tick) -> Iterator[Frame]:
        yield from self._looks(0, math.inf, self._ration(_WORK_A_SECOND, self.duration), tick)
        self.damaged |= self._latest < self._promised_end - _MISSING_END

    def _ration(self, a_second: float, duration: float | None) -> Ration:
        larger = max(self._pixels / _FULL_HD, 1)
        return Ration(larger * a_second, larger * _WORK_ON_A_CLIP, duration)

    def _looks(self, start: float, stop: float, ration: Ration, tick: Tick) -> Iterator[Frame]:
        """Look at keyframes, and between those that are far apart as far as the ration goes."""
        looked, packets = -math.inf, self._packets_from(start)
        for group in _groups(packets):
            tick()
            first, last = self._time_of(group[0]), max(map(self._time_of, group))
            check_duration(last)
            if first > stop:
                return
            left, is_long = ration.left_at(min(last, stop) - start), last - first > _SHORT_GROUP
            wanted: Iterable[av.Packet]
            if len(group) == _LONGEST_GROUP:  # the next keyframe may be hours off, so nothing can be left out
                wanted = chain(group, packets)
            elif is_long and (cut := _last_cut(group)) and left > -_WORK_ON_A_CLIP / 2:  # worth a debt
                wanted = self._rationed(
                    group, ration, ration.spent + max(left, _NEEDED_SHARE * self._work(group[:cut]))
                )
            elif is_long and left > _NEEDED_SHARE * self._work(group) / 2:
                wanted = self._rationed(group, ration, ration.spent + left)
            elif first >= looked + (_CLOSEST if left > 0 or is_long else _FURTHEST):
                wanted = group[: 2 if self._has_fields else 1]
                ration.spent += self._work(group[:1])
            else:
                continue
            for frame in takewhile(lambda frame: frame.time <= stop, self._decoded(wanted)):
                tick()
                is_keyframe = abs(frame.time - max(first, 0)) <= ROUNDING
                if is_keyframe or frame.time >= max(looked + _CLOSEST, first, start):
                    looked, ration.spent = frame.time, ration.spent + _WORK_A_LOOK
                    yield frame

    def _rationed(self, group: Packets, ration: Ration, most: float) -> Iterator[av.Packet]:
        for packet in group:
            ration.spent += _NEEDED_SHARE * self._work([packet])
            yield packet
            if ration.spent > most:
                return

    def _work(self, packets: Packets) -> float:
        return sum(_WORK_A_PIXEL * self._pixels + _WORK_A_BYTE * packet.size for packet in packets)

    @property
    def _has_fields(self) -> bool:
        """Whether a frame may come as two packets, as AVCHD's interlaced ones do."""
        return self._stream.cctx.name == "h264" and self._container.format.name == "mpegts"

    @property
    def _promised_end(self) -> float:
        """When the last frame should begin. A file that was cut short still has the length of the whole."""
        stream = self._stream
        if not (stream.duration and stream.frames):
            return 0
        return float(stream.duration * stream.time_base) * (1 - 1 / stream.frames)

    def _time_of(self, item: av.Packet | av.VideoFrame) -> float:
        stamp = item.dts if item.pts is None else item.pts
        return float(stamp * self._stream.time_base) - self._start if stamp is not None else 0

    def _packets_from(self, time: float) -> Iterator[av.Packet]:
        """Begin with the last keyframe that is not after a time."""
        for margin in _SEEK_MARGINS:
            if time - margin > 0:
                self._seek(time - margin)
                packets = dropwhile(lambda packet: not packet.is_keyframe, self._packets())
                if (first := next(packets, None)) and self._time_of(first) <= time + ROUNDING:
                    return chain([first], packets)
        if not self._is_unread:
            self._seek(-1)
        return self._packets()

    def _seek(self, time: float) -> None:
        stamp = (self._start + time + ROUNDING) / float(self._stream.time_base)
        self._container.seek(max(int(stamp), 0), stream=self._stream)

    def _packets(self) -> Iterator[av.Packet]:
        self._is_unread = False
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:
                    self._latest = max(self._latest, self._time_of(packet))
                    yield packet
        except av.InvalidDataError:
            self.damaged = True

    def _decoded(self, packets: Iterable[av.Packet], all_from: float = math.inf) -> Iterator[Frame]:
        """Decode from a keyframe on: the frames on which others depend, and from some time all.

        A bad packet costs only the frames that need it.
        """
        decoder = self._stream.cctx
        if decoder.is_open:
            decoder.flush_buffers()
        for packet in chain(packets, [None]):
            decoder.skip_frame = "NONREF" if packet and self._time_of(packet) < all_from else "DEFAULT"
            try:
                frames = decoder.decode(packet)
            except av.InvalidDataError:
                continue
            yield from (Frame(self._time_of(frame), partial(self._drawn, frame)) for frame in frames)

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


def _last_cut(group: Packets) -> int:
    """Count the packets until just after the last change of scene that got no keyframe, or return 0."""
    sizes = np.array([packet.size for packet in group])
    cuts = np.flatnonzero(sizes[1:] > max(_CUT_OF_KEYFRAME * sizes[0], _CUT_OF_USUAL * np.quantile(sizes, 0.75)))
    return int(cuts[-1]) + _AFTER_A_CUT if len(cuts) else 0


def _groups(packets: Iterator[av.Packet]) -> Iterator[Packets]:
    """Split at each keyframe. A group that reaches _LONGEST_GROUP is yielded with no further packet taken."""
    group: Packets = []
    for packet in packets:
        if packet.is_keyframe and group:
            yield group
            group = []
        group.append(packet)
        if len(group) == _LONGEST_GROUP:
            yield group
            group = []
    if group:
        yield group

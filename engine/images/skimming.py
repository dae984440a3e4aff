"""Choosing which of a video's frames to decode. All of them would cost ten times as much as the rest of indexing.

A *group* is a keyframe with the packets that depend on it. *Work* is reckoned from sizes, in about milliseconds, so
that every computer chooses the same frames.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile

import av
import numpy as np

from inlier.engine.images.document import Tick
from inlier.engine.images.footage import ROUNDING, Frame, Ration, check_duration
from inlier.engine.images.track import Track

WORK_A_SECOND = 32  # of a video in full HD or less, when it is indexed
_WORK_ON_A_CLIP, _FULL_HD = 2000, 1920 * 1080
_WORK_A_PIXEL, _WORK_A_BYTE, _WORK_A_LOOK = 2.2e-6, 1e-4, 3
_NEEDED_SHARE = 0.7  # of a group's work; the rest is for frames on which no other depends
_CLOSEST, _FURTHEST = 0.4, 5  # seconds between the frames that are looked at
_SHORT_GROUP, _LONG_GROUP = 1.1, 15  # seconds: for which a keyframe can stand, and for which it can't
_MOST_PACKETS = 1000  # that are held at once
_CUT_OF_KEYFRAME, _CUT_OF_USUAL = 0.3, 3  # a packet so much larger than both shows something wholly new
_AFTER_A_CUT = 30  # packets, so that a look falls among them
_CLOCK_RESET = 2  # seconds; a group that starts so much before the last belongs to another recording

Group = list[av.Packet]


class Skim:
    """One pass over a stretch of a track. It looks at keyframes, and between them as far as its ration goes."""

    def __init__(self, track: Track, start: float, stop: float, work_a_second: float, length: float | None) -> None:
        self._track, self._start, self._stop = track, start, stop
        larger = max(track.pixels / _FULL_HD, 1)
        self._ration = Ration(larger * work_a_second, larger * _WORK_ON_A_CLIP, length)
        self._looked = -math.inf  # the time of the last frame

    def frames(self, tick: Tick) -> Iterator[Frame]:
        packets = self._track.packets_from(self._start)
        for group in _groups(packets):
            tick()
            first, last = self._track.time_of(group[0]), max(map(self._track.time_of, group))
            check_duration(last)
            if first > self._stop:
                return
            if first < self._looked - _CLOCK_RESET:  # no time could name its frames
                self._track.is_broken = True
            elif wanted := chain(group, packets) if len(group) == _MOST_PACKETS else self._chosen(group, first, last):
                yield from self._spaced(wanted, max(first, 0), tick)

    def _chosen(self, group: Group, first: float, last: float) -> Group:
        """Choose how much of a group to decode, and pay for it."""
        costs = np.array([_WORK_A_PIXEL * self._track.pixels + _WORK_A_BYTE * packet.size for packet in group])
        costs[1:] *= _NEEDED_SHARE
        totals, left = np.cumsum(costs), self._ration.left_at(min(last, self._stop) - self._start)
        affordable = int(np.searchsorted(totals, left))
        is_long, is_cheap = last - first > _SHORT_GROUP, totals[-1] < WORK_A_SECOND * (last - first)
        if last - first > _LONG_GROUP or first < -ROUNDING <= last:  # a trimmed video starts after its keyframe
            count = len(group)
        elif is_long and (cut := _last_cut(group)) and left > -_WORK_ON_A_CLIP / 2:  # it is worth a debt
            count = max(affordable, cut)
        elif (is_long or is_cheap) and 2 * affordable > len(group):  # less would show little that the keyframe doesn't
            count = affordable
        elif first >= self._looked + (_CLOSEST if left > 0 or is_long else _FURTHEST):
            count = 2 if self._track.has_fields else 1
        else:
            return []
        self._ration.spent += costs[:count].sum()
        return group[:count]

    def _spaced(self, packets: Iterable[av.Packet], first: float, tick: Tick) -> Iterator[Frame]:
        for frame in takewhile(lambda frame: frame.time <= self._stop, self._track.decoded(packets)):
            tick()
            is_keyframe = abs(frame.time - first) <= ROUNDING
            if is_keyframe or frame.time >= max(self._looked + _CLOSEST, first, self._start):
                self._looked = frame.time
                self._ration.spent += _WORK_A_LOOK
                yield frame


def _last_cut(group: Group) -> int:
    """Count the packets until just after the last change of scene that got no keyframe, or return 0."""
    sizes = np.array([packet.size for packet in group])
    cuts = np.flatnonzero(sizes[1:] > max(_CUT_OF_KEYFRAME * sizes[0], _CUT_OF_USUAL * np.quantile(sizes, 0.75)))
    return int(cuts[-1]) + _AFTER_A_CUT if len(cuts) else 0


def _groups(packets: Iterator[av.Packet]) -> Iterator[Group]:
    """Split at each keyframe. A group of _MOST_PACKETS is unfinished, and its next keyframe may be hours off."""
    group: Group = []
    for packet in packets:
        if packet.is_keyframe and group:
            yield group
            group = []
        group.append(packet)
        if len(group) == _MOST_PACKETS:
            yield group
            group = []
    if group:
        yield group

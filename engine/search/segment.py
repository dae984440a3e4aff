"""One piece of the inverted file of visual words."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from inlier.engine.signatures.layout import WORD


class Segment(NamedTuple):
    """The postings of up to 65,536 photos, by word. It never changes."""

    ids: np.ndarray
    lengths: np.ndarray  # per photo
    starts: np.ndarray  # per word
    photos: np.ndarray  # per posting, as a place in `ids`
    residuals: np.ndarray
    angles: np.ndarray


def build_segment(rows: Iterable[tuple[int, bytes]]) -> Segment:
    """From each photo's id and stored words."""
    ids, lengths, joined = [], [], bytearray()
    for photo, data in rows:
        ids.append(photo)
        lengths.append(len(data) // WORD.itemsize)
        joined += data
    words = np.frombuffer(joined, WORD)
    order = np.argsort(words["word"], kind="stable")
    starts = np.concatenate([[0], np.cumsum(np.bincount(words["word"]))])
    photos = np.repeat(np.arange(len(ids), dtype=np.uint16), lengths)
    columns = photos[order], words["residual"][order], words["angle"][order]
    segment = Segment(np.array(ids, np.int64), np.array(lengths, np.int64), starts.astype(np.uint32), *columns)
    for array in segment:
        array.flags.writeable = False  # as when it is mapped from a file, so that one compiled kernel serves both
    return segment

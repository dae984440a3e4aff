"""One piece of the inverted file of visual words."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from inlier.engine.signatures.layout import WORD

Rows = Iterable[tuple[int, bytes]]
_BATCH = 512  # photos
_MOST_WORDS = 2**16


class Segment(NamedTuple):
    """The postings of up to 65,536 photos, by word. It never changes."""

    ids: np.ndarray
    lengths: np.ndarray  # per photo
    starts: np.ndarray  # per word
    photos: np.ndarray  # per posting, as a place in `ids`
    residuals: np.ndarray
    angles: np.ndarray


def build_segment(rows: Callable[[], Rows]) -> Segment:
    """From each photo's id and stored words. They are read twice, so that only the result is ever in memory."""
    ids: list[int] = []
    lengths: list[int] = []
    counts = np.zeros(_MOST_WORDS, np.int64)
    for batch_ids, batch_lengths, words in _batches(rows()):
        ids += batch_ids
        lengths += batch_lengths
        counts += np.bincount(words["word"], minlength=_MOST_WORDS)
    starts = np.concatenate([[0], np.cumsum(counts)])
    photos, residuals, angles = (np.empty(starts[-1], kind) for kind in (np.uint16, np.uint64, np.uint8))
    filled, done = starts[:-1].copy(), 0
    for batch_ids, batch_lengths, words in _batches(rows()):
        order, more = np.argsort(words["word"], kind="stable"), np.bincount(words["word"], minlength=_MOST_WORDS)
        places = np.repeat(filled - (np.cumsum(more) - more), more) + np.arange(len(words))
        photos[places] = np.repeat(np.arange(done, done + len(batch_ids)), batch_lengths)[order]
        residuals[places], angles[places] = words["residual"][order], words["angle"][order]
        filled, done = filled + more, done + len(batch_ids)
    starts = starts[: len(np.trim_zeros(counts, "b")) + 1].astype(np.uint32)
    segment = Segment(np.array(ids, np.int64), np.array(lengths, np.int64), starts, photos, residuals, angles)
    for array in segment:
        array.flags.writeable = False  # as when it is mapped from a file, so that one compiled kernel serves both
    return segment


def _batches(rows: Rows) -> Iterator[tuple[list[int], list[int], np.ndarray]]:
    remaining = iter(rows)
    while batch := dict(islice(remaining, _BATCH)):
        lengths = [len(data) // WORD.itemsize for data in batch.values()]
        yield list(batch), lengths, np.frombuffer(b"".join(batch.values()), WORD)

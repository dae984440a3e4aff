"""The inverted file: for each visual word, the features of all pictures that have it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from inlier.engine.signatures.layout import WORD

Rows = Iterable[tuple[int, bytes]]
_BATCH = 512  # photos
_MOST_WORDS = 2**16
POSTINGS = {"photos": np.uint16, "residuals": np.uint64, "angles": np.uint8}


class InvertedFile(NamedTuple):
    """The postings of up to 65,536 photos, by word. It never changes."""

    ids: np.ndarray
    lengths: np.ndarray  # of each picture's list of words
    starts: np.ndarray  # of each word's postings
    photos: np.ndarray  # of each posting, as a place in `ids`
    residuals: np.ndarray
    angles: np.ndarray


def build_inverted_file(rows: Callable[[], Rows]) -> InvertedFile:
    """Build one from each picture's id and stored words. The rows are read twice: to count them, and to place them."""
    ids: list[int] = []
    lengths: list[int] = []
    counts = np.zeros(_MOST_WORDS, np.int64)
    for batch_ids, batch_lengths, words in _batches(rows()):
        ids += batch_ids
        lengths += batch_lengths
        counts += np.bincount(words["word"], minlength=_MOST_WORDS)
    starts = np.concatenate([[0], np.cumsum(np.trim_zeros(counts, "b"))])
    postings = _postings(rows(), starts)
    inverted_file = InvertedFile(np.array(ids, np.int64), np.array(lengths, np.int64), starts.astype("u4"), *postings)
    for array in inverted_file:
        array.flags.writeable = False  # as when it is mapped from a file, so that one compiled kernel serves both
    return inverted_file


def _postings(rows: Rows, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    photos, residuals, angles = (np.empty(starts[-1], kind) for kind in POSTINGS.values())
    filled, done = starts[:-1], 0
    for ids, lengths, words in _batches(rows):
        order, more = np.argsort(words["word"], kind="stable"), np.bincount(words["word"], minlength=len(filled))
        places = np.repeat(filled - (np.cumsum(more) - more), more) + np.arange(len(order))
        photos[places] = np.repeat(np.arange(done, done + len(ids), dtype=np.uint16), lengths)[order]
        residuals[places], angles[places] = words["residual"][order], words["angle"][order]
        filled, done = filled + more, done + len(ids)
    return photos, residuals, angles


def _batches(rows: Rows) -> Iterator[tuple[list[int], list[int], np.ndarray]]:
    remaining = iter(rows)
    while batch := dict(islice(remaining, _BATCH)):
        lengths = [len(data) // WORD.itemsize for data in batch.values()]
        yield list(batch), lengths, np.frombuffer(b"".join(batch.values()), WORD)

"""The inverted file: for each visual word, the features of all pictures that have it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from inlier.engine.signatures.layout import WORD

Rows = Iterable[tuple[int, bytes]]
_BATCH = 128  # photos
_MOST_WORDS = 2**16
_RUN = 2**20  # postings that are in memory at once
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
    """Build one in memory, from each picture's id and stored words."""
    inverted_file = blank_inverted_file(rows())
    for name, first, values in postings(rows, inverted_file.starts):
        getattr(inverted_file, name)[first : first + len(values)] = values
    for array in inverted_file:
        array.flags.writeable = False  # as when it is mapped from a file, so that one compiled kernel serves both
    return inverted_file


def blank_inverted_file(rows: Rows) -> InvertedFile:
    """Count the words. The postings are not filled in, and take no memory until they are."""
    ids: list[int] = []
    lengths: list[int] = []
    counts = np.zeros(_MOST_WORDS, np.int64)
    for batch_ids, batch_lengths, words in _batches(rows):
        ids += batch_ids
        lengths += batch_lengths
        counts += np.bincount(words["word"], minlength=_MOST_WORDS)
    starts = np.concatenate([[0], np.cumsum(np.trim_zeros(counts, "b"))]).astype(np.uint32)
    blanks = (np.empty(starts[-1], kind) for kind in POSTINGS.values())
    return InvertedFile(np.array(ids, np.int64), np.array(lengths, np.int64), starts, *blanks)


def postings(rows: Callable[[], Rows], starts: np.ndarray) -> Iterator[tuple[str, int, np.ndarray]]:
    """Yield runs of each of the POSTINGS, and where they begin. The rows are read again for each run of words."""
    cuts = np.searchsorted(starts, np.arange(0, starts[-1], _RUN)).tolist()
    for low, high in pairwise(sorted({*cuts, len(starts) - 1})):
        first, done = int(starts[low]), 0
        filled = starts[low:high].astype(np.int64) - first
        run = photos, residuals, angles = [np.empty(starts[high] - first, kind) for kind in POSTINGS.values()]
        for ids, lengths, words in _batches(rows()):
            chosen = np.flatnonzero((words["word"] >= low) & (words["word"] < high))
            chosen = chosen[np.argsort(words["word"][chosen], kind="stable")]
            more = np.bincount(words["word"][chosen] - low, minlength=high - low)
            places = np.repeat(filled - (np.cumsum(more) - more), more) + np.arange(len(chosen))
            photos[places] = np.repeat(np.arange(done, done + len(ids), dtype=np.uint16), lengths)[chosen]
            residuals[places], angles[places] = words["residual"][chosen], words["angle"][chosen]
            filled, done = filled + more, done + len(ids)
        yield from ((name, first, values) for name, values in zip(POSTINGS, run, strict=True))


def _batches(rows: Rows) -> Iterator[tuple[list[int], list[int], np.ndarray]]:
    remaining = iter(rows)
    while batch := dict(islice(remaining, _BATCH)):
        lengths = [len(data) // WORD.itemsize for data in batch.values()]
        yield list(batch), lengths, np.frombuffer(b"".join(batch.values()), WORD)

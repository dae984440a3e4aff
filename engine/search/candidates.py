"""The photos worth a closer look, from the word index and the graph."""

import json
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.cdvs.features import Features
from inlier.engine.library.record import Record
from inlier.engine.matching.fusion import global_clues
from inlier.engine.search.index import Index
from inlier.engine.search.query import Query
from inlier.engine.search.words import typical_score
from inlier.engine.signatures.dense import TEXTURE, likeness
from inlier.engine.signatures.words import QUERY_CHOICES

_FROM_EACH = 100
_MIRROR_GAIN = 1.1  # only copies are mirrored, so a third of the words will do; this makes up for most of the rest


class Candidates(NamedTuple):
    """Most promising first."""

    ids: np.ndarray
    words: np.ndarray  # (as it is, mirrored) x candidate, in units of a typical stranger's score
    colour: np.ndarray
    clues: np.ndarray
    odds: np.ndarray  # logarithmic


def gather(query: Query, record: Record, index: Index, count: int, also: list[int]) -> Candidates:
    model, analysis = query.model, query.analysis
    plain, mirrored = (view.extraction for view in query.views)
    asked = (
        model.vocabulary.quantise(plain, QUERY_CHOICES),
        model.vocabulary.quantise(mirrored.first(len(plain.points) // 2), 2),
    )
    scores = np.array([index.word_scores(words) for words in asked])
    scores[1] *= _MIRROR_GAIN
    best = scores.max(axis=0)
    colour_alone = np.where(np.arange(len(analysis.dense)) < TEXTURE, 0, analysis.dense)
    count = max(count, _FROM_EACH)
    ids = [
        *index.ids[highest(best, max(count, depth(index)))].tolist(),
        *index.nearest(analysis.dense, count),
        *index.nearest(colour_alone, _FROM_EACH // 5),
        *also,
    ]
    sql = "SELECT id, dense FROM descriptors WHERE id IN (SELECT value FROM json_each(?))"
    rows = record.rows(sql, json.dumps(ids)).fetchall()
    found = np.array([row[0] for row in rows], np.int64)
    dense = np.frombuffer(b"".join(row[1] for row in rows), np.int8).reshape(-1, len(analysis.dense))
    texture, colour = likeness(analysis.dense, dense)
    # A photo committed a moment ago is not among the words yet, and gets the score of the padding.
    scores = np.pad(scores / typical_score(scores[0]), [(0, 0), (0, 1)])[:, np.searchsorted(index.ids, found)]
    clues = global_clues(scores.max(axis=0), texture, colour)
    odds = clues @ model.fusion.before
    order = np.argsort(-odds, kind="stable")
    return Candidates(found[order], scores[:, order], colour[order], clues[order], odds[order])


def depth(index: Index) -> int:
    """How far down the word scores a faint match may lie. More photos hold more strangers that score by chance."""
    return int(np.clip(7.5 * len(index.ids) ** (1 / 3), 80, 500))


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Their places, in no order."""
    return np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))


def stored_features(record: Record, content: int) -> Features:
    return Features.from_bytes(record.value("SELECT features FROM descriptors WHERE id = ?", content))


def stored_thumbnail(record: Record, content: int) -> np.ndarray:
    jpeg = record.value("SELECT jpeg FROM thumbnails WHERE id = ?", content)
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    return np.zeros((1, 1, 3), np.uint8) if pixels is None else pixels

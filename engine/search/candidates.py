"""The photos worth a closer look, from the word index and the graph."""

import json
from collections.abc import Callable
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
from inlier.engine.signatures.layout import WORD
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
    by_words = np.array([index.word_scores(words) for words in asked])
    by_words[1] *= _MIRROR_GAIN
    colour_alone = np.where(np.arange(len(analysis.dense)) < TEXTURE, 0, analysis.dense)
    count = max(count, _FROM_EACH)
    ids = [
        *index.ids[highest(by_words.max(axis=0), max(count, depth(index)))].tolist(),
        *index.nearest(analysis.dense, count),
        *index.nearest(colour_alone, _FROM_EACH // 5),
        *also,
    ]
    sql = (
        "SELECT id, dense FROM descriptors WHERE id IN (SELECT value FROM json_each(?) EXCEPT SELECT id FROM vanished)"
    )
    rows = record.rows(sql, json.dumps(ids)).fetchall()
    found = np.array([row[0] for row in rows], np.int64)
    dense = np.frombuffer(b"".join(row[1] for row in rows), np.int8).reshape(-1, len(analysis.dense))
    texture, colour = likeness(analysis.dense, dense)
    places = np.searchsorted(index.ids, found)
    listed = places < len(index.ids)  # a photo committed a moment ago is not among the words yet
    scores = np.zeros((2, len(found)))
    scores[:, listed] = by_words[:, places[listed]] / typical_score(by_words[0])
    clues = global_clues(scores.max(axis=0), texture, colour)
    odds = clues @ model.fusion.before
    order = np.argsort(-odds, kind="stable")
    return Candidates(found[order], scores[:, order], colour[order], clues[order], odds[order])


def depth(index: Index) -> int:
    """How far down the word scores a faint match may lie. More photos hold more strangers that score by chance."""
    return int(np.clip(7.5 * len(index.ids) ** (1 / 3), 80, 500))


def best_by_scanning(
    record: Record, column: str, score: Callable[[list[bytes]], np.ndarray], count: int
) -> tuple[list[int], np.ndarray]:
    """The contents whose stored column scores highest, best first, and their scores."""
    ids: list[int] = []
    parts, rows = (
        [np.empty(0)],
        record.rows(f"SELECT id, {column} FROM descriptors WHERE id NOT IN (SELECT id FROM vanished)"),
    )
    while batch := rows.fetchmany(4096):
        ids += [row[0] for row in batch]
        parts.append(score([row[1] for row in batch]))
    scores = np.concatenate(parts)
    best = sorted(highest(scores, count), key=lambda at: -scores[at])
    return [ids[at] for at in best], scores[best]


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """Their places, in no order."""
    return np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))


def stored_features(record: Record, content: int) -> Features:
    return Features.from_bytes(record.value("SELECT features FROM descriptors WHERE id = ?", content))


def stored_with_words(record: Record, content: int) -> tuple[Features, np.ndarray]:
    features, words = record.rows("SELECT features, words FROM descriptors WHERE id = ?", content).fetchone()
    return Features.from_bytes(features), np.frombuffer(words, WORD)


def stored_thumbnail(record: Record, content: int) -> np.ndarray:
    jpeg = record.value("SELECT jpeg FROM thumbnails WHERE id = ?", content)
    pixels = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    return np.zeros((1, 1, 3), np.uint8) if pixels is None else pixels

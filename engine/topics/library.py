"""The topics of a library: learning them from its stored words, and keeping its photos coded."""

import itertools
import json
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from inlier.engine.errors import InlierError
from inlier.engine.library.control import Control
from inlier.engine.library.record import Record
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.signatures.layout import WORD
from inlier.engine.topics import learning
from inlier.engine.topics.coding import Bag
from inlier.engine.topics.labels import Labels
from inlier.engine.topics.model import TopicModel, clusters, fit_topics
from inlier.engine.topics.signature import strongest

FEWEST_PHOTOS = 8
MOST_TOPICS = 512
_MOST_TAUGHT = 12_000  # photos that the dictionary is learned on; the rest are only coded
_PHOTOS_A_TOPIC = 12
_BATCH = 512
_STRENGTH = np.dtype([("topic", "<u2"), ("strength", "<f2")])


def stored_words(data: bytes) -> np.ndarray:
    return np.frombuffer(data, WORD)["word"]


def topic_count(photos: int) -> int:
    for_few = min(photos // 4, 32)  # or a small library's topics would each mix several subjects
    return min(max(photos // _PHOTOS_A_TOPIC, for_few, 4), MOST_TOPICS // 2)


def learn_topics(
    record: Record, vocabulary: int, count: int | None, labels: Labels, control: Control, on_progress: OnProgress
) -> None:
    random = np.random.default_rng(0)
    with record.snapshot():
        model_id = record.model_id()
        usable = random.permutation(
            record.column("SELECT id FROM descriptors WHERE length(words) > 0 EXCEPT SELECT id FROM vanished")
        ).tolist()
        chosen = sorted(usable, key=lambda content: content not in labels.by_content)[:_MOST_TAUGHT]
        sql = "SELECT id, words, dense FROM descriptors WHERE id IN (SELECT value FROM json_each(?))"
        rows = [(at, Bag.of(stored_words(words)), dense) for at, words, dense in record.rows(sql, json.dumps(chosen))]
    if len(rows) < FEWEST_PHOTOS:
        raise InlierError(
            f"Topics need at least {FEWEST_PHOTOS} photos with some detail, and the library has {len(rows)}."
        )
    count = count or topic_count(len(rows))
    if not 2 <= count <= min(len(rows), MOST_TOPICS):
        raise InlierError(f"This library can have from 2 to {min(len(rows), MOST_TOPICS)} topics.")
    contents, bags, vectors = zip(*rows, strict=True)

    def ticks(stage: Stage, total: int) -> Callable[[], None]:
        done = itertools.count()

        def tick() -> None:
            control.checkpoint()
            on_progress(Progress(stage, next(done), total))

        return tick

    seeds, _ = clusters(np.frombuffer(b"".join(vectors), np.int8).reshape(len(rows), -1), count)
    penalties = learning.cross_validate(bags, seeds, vocabulary, random, ticks(Stage.PREPARING, 0))
    given = [labels.by_content.get(content) for content in contents]
    tick = ticks(Stage.LEARNING, learning.ROUNDS * len(bags))
    model = fit_topics(bags, seeds, vocabulary, penalties, given, labels.regions, tick)
    with record.explaining_errors(), record.transaction():
        if record.model_id() != model_id:
            raise InlierError("The library moved to another model meanwhile. Learn its topics again.")
        record.rows("DELETE FROM topic_codes")
        record.rows("DELETE FROM topics")
        record.rows("INSERT INTO topics VALUES (?, ?)", model.name, model.to_bytes())
    code_new_photos(record, model, control, on_progress)


def code_new_photos(record: Record, model: TopicModel, control: Control, on_progress: OnProgress) -> None:
    """In short transactions that need not wait for indexing to finish."""
    with record.explaining_errors():
        waiting = record.column("SELECT id FROM contents WHERE id NOT IN (SELECT id FROM topic_codes)")
        for start in range(0, len(waiting), _BATCH):
            codes = []
            for done, content in enumerate(waiting[start : start + _BATCH], start):
                control.checkpoint()
                on_progress(Progress(Stage.CODING, done, len(waiting)))
                words = record.value("SELECT words FROM descriptors WHERE id = ?", content) or b""
                codes.append((_packed(model.code(Bag.of(stored_words(words))).image), content, model.name))
            with record.transaction():
                sql = "INSERT OR IGNORE INTO topic_codes SELECT id, ? FROM contents, topics WHERE id = ? AND name = ?"
                record.for_each(sql, codes)


def _packed(code: np.ndarray) -> bytes:
    hits = strongest(code)
    return np.array([*zip(hits, code[hits], strict=True)], _STRENGTH).tobytes()


def members(record: Record) -> dict[int, list[int]]:
    """Each topic's contents, strongest first."""
    found = defaultdict(list)
    for content, data in record.rows("SELECT id, code FROM topic_codes WHERE id NOT IN (SELECT id FROM vanished)"):
        for topic, strength in np.frombuffer(data, _STRENGTH).tolist():
            found[topic].append((-strength, content))
    return {topic: [content for _, content in sorted(pairs)] for topic, pairs in found.items()}

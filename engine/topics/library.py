"""The topics of a library: learning them from its stored words, and the code that each picture keeps."""

import itertools
from collections.abc import Callable

import numpy as np

from inlier.engine.control import Control
from inlier.engine.errors import InlierError
from inlier.engine.indexing.models import register_kinds
from inlier.engine.kinds import DENSE, WORDS
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.store import derived, models, photos
from inlier.engine.store.connection import Reader, Store
from inlier.engine.topics import learning
from inlier.engine.topics.bags import word_numbers
from inlier.engine.topics.labels import Labels
from inlier.engine.topics.looks import Looks
from inlier.engine.topics.model import TopicModel

FEWEST_PHOTOS = 8
MOST_TOPICS = 512  # broad ones
MOST_TAUGHT = 12_000  # photos that the dictionary is learned on; the rest are only coded
_PHOTOS_A_TOPIC = 12


def topic_count(photos: int) -> int:
    """Say how many broad topics to look for."""
    for_few = min(photos // 2, 64)  # or a small library's topics would each mix several subjects
    return min(max(photos // _PHOTOS_A_TOPIC, for_few, 4), MOST_TOPICS // 2)


def learn_topics(
    store: Store, vocabulary: int, count: int | None, labels: Labels, control: Control, on_progress: OnProgress
) -> None:
    """Learn a dictionary and store it, which leaves every picture waiting for its code."""
    on_progress(Progress(Stage.PREPARING, 0, 0))
    with store.reading() as reader:
        words_kind, lesson = reader.kind_ids.get(WORDS.name), _lesson(reader, labels, vocabulary)
    most, done = min(len(lesson.words), MOST_TOPICS), itertools.count()
    count = count or topic_count(len(lesson.words))
    if not 2 <= count <= most:
        raise InlierError(f"This library can have from 2 to {most} topics.")

    def tick() -> None:
        control.checkpoint()
        on_progress(Progress(Stage.LEARNING, next(done), learning.PASSES * len(lesson.words)))

    model = learning.learn(lesson, count, tick=tick)
    with store.writing() as writer:
        if writer.kind_ids.get(WORDS.name) != words_kind:
            raise InlierError("The library moved to another model meanwhile. Learn its topics again.")
        models.put_topics(writer, model.name, model.to_bytes())
        register_kinds(writer)


def _lesson(reader: Reader, labels: Labels, vocabulary: int) -> learning.Lesson:
    """Choose the photos to learn from: those with a label first, and otherwise at random."""
    further = photos.all_but_first(reader)  # or one long video would make the topics
    usable = [picture for picture in derived.with_any_bytes(reader, WORDS.name) if picture not in further]
    usable = np.random.default_rng(0).permutation(usable).tolist()
    chosen = sorted(usable, key=lambda picture: picture not in labels.by_picture)[:MOST_TAUGHT]
    dense = derived.get_many(reader, DENSE.name, chosen)
    if len(dense) < FEWEST_PHOTOS:
        raise InlierError(
            f"Topics need at least {FEWEST_PHOTOS} photos with some detail, and the library has {len(dense)}."
        )
    looks = Looks.best_in(reader)
    return learning.Lesson(
        [word_numbers(derived.get(reader, WORDS.name, picture) or b"").copy() for picture in dense],
        np.frombuffer(b"".join(dense.values()), np.int8).reshape(len(dense), -1),
        looks.of(np.array([*dense])),
        labels.numbers([*dense]),
        vocabulary,
        labels.regions,
        looks.belongs_from,
    )


def stored_model(reader: Reader) -> TopicModel:
    if (data := models.topics_dictionary(reader)) is None:
        raise InlierError("This library has no topics yet. `inlier topics learn` learns them.")
    return TopicModel.from_bytes(data)


def coder(reader: Reader) -> Callable[[bytes], bytes]:
    """Give the function from a picture's stored words to its topic code."""
    model = stored_model(reader)
    return lambda words: model.fit(word_numbers(words)).code().tobytes()

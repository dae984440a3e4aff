"""The topics of a library: learning them from its stored words, and the code that each picture keeps."""

import itertools
from collections.abc import Callable

import numpy as np

from inlier.engine.control import Control
from inlier.engine.errors import InlierError
from inlier.engine.indexing.models import register_kinds
from inlier.engine.kinds import DENSE, TOPIC_CODE, WORDS
from inlier.engine.results import OnProgress, Progress, Stage
from inlier.engine.signatures.layout import WORD
from inlier.engine.store import derived, models, photos
from inlier.engine.store.connection import Reader, Store
from inlier.engine.topics import learning
from inlier.engine.topics.coding import Bag
from inlier.engine.topics.labels import Labels
from inlier.engine.topics.model import TopicModel, clusters, fit_topics
from inlier.engine.topics.signature import strongest

FEWEST_PHOTOS = 8
MOST_TOPICS = 512
_MOST_TAUGHT = 12_000  # photos that the dictionary is learned on; the rest are only coded
_PHOTOS_A_TOPIC = 12
_STRENGTH = np.dtype([("topic", "<u2"), ("strength", "<f2")])


def word_numbers(data: bytes) -> np.ndarray:
    return np.frombuffer(data, WORD)["word"]


def topic_count(photos: int) -> int:
    for_few = min(photos // 4, 32)  # or a small library's topics would each mix several subjects
    return min(max(photos // _PHOTOS_A_TOPIC, for_few, 4), MOST_TOPICS // 2)


def learn_topics(
    store: Store, vocabulary: int, count: int | None, labels: Labels, control: Control, on_progress: OnProgress
) -> None:
    """Learn a dictionary and store it, which leaves every picture waiting for its code."""
    random = np.random.default_rng(0)
    with store.reading() as reader:
        words_kind = reader.kind_ids.get(WORDS.name)
        further = photos.all_but_first(reader)  # or one long video would make the topics
        usable = [picture for picture in derived.with_any_bytes(reader, WORDS.name) if picture not in further]
        usable = random.permutation(usable).tolist()
        chosen = sorted(usable, key=lambda picture: picture not in labels.by_picture)[:_MOST_TAUGHT]
        vectors = derived.get_many(reader, DENSE.name, chosen)
        bags = [Bag.of(word_numbers(derived.get(reader, WORDS.name, picture) or b"")) for picture in vectors]
    if len(bags) < FEWEST_PHOTOS:
        raise InlierError(
            f"Topics need at least {FEWEST_PHOTOS} photos with some detail, and the library has {len(bags)}."
        )
    count = count or topic_count(len(bags))
    if not 2 <= count <= min(len(bags), MOST_TOPICS):
        raise InlierError(f"This library can have from 2 to {min(len(bags), MOST_TOPICS)} topics.")

    def ticks(stage: Stage, total: int) -> Callable[[], None]:
        done = itertools.count()

        def tick() -> None:
            control.checkpoint()
            on_progress(Progress(stage, next(done), total))

        return tick

    seeds, _ = clusters(np.frombuffer(b"".join(vectors.values()), np.int8).reshape(len(bags), -1), count)
    penalties = learning.cross_validate(bags, seeds, vocabulary, random, ticks(Stage.PREPARING, 0))
    given = [labels.by_picture.get(picture) for picture in vectors]
    tick = ticks(Stage.LEARNING, learning.ROUNDS * len(bags))
    model = fit_topics(bags, seeds, vocabulary, penalties, given, labels.regions, tick)
    with store.writing() as writer:
        if writer.kind_ids.get(WORDS.name) != words_kind:
            raise InlierError("The library moved to another model meanwhile. Learn its topics again.")
        models.put_topics(writer, model.name, model.to_bytes())
        register_kinds(writer)


def stored_dictionary(reader: Reader) -> TopicModel:
    if (data := models.topics_dictionary(reader)) is None:
        raise InlierError("This library has no topics yet. `inlier topics learn` learns them.")
    return TopicModel.from_bytes(data)


def coder(reader: Reader) -> Callable[[bytes], bytes]:
    """Give the function from a picture's stored words to its topic code: its hits, with their strengths."""
    dictionary = stored_dictionary(reader)

    def code(words: bytes) -> bytes:
        image_code = dictionary.code(Bag.of(word_numbers(words))).image
        hits = strongest(image_code)
        return np.array([*zip(hits, image_code[hits], strict=True)], _STRENGTH).tobytes()

    return code


def members(reader: Reader) -> dict[int, list[int]]:
    """Give each topic's pictures, strongest first. A file counts once, by its first picture."""
    further = photos.all_but_first(reader)
    codes = {picture: code for picture, code in derived.every(reader, TOPIC_CODE) if picture not in further}
    hits = np.frombuffer(b"".join(codes.values()), _STRENGTH)
    pictures = np.repeat(list(codes), [len(code) // _STRENGTH.itemsize for code in codes.values()])
    order = np.argsort(-hits["strength"], kind="stable")
    topics, pictures = hits["topic"][order], pictures[order]
    return {topic: pictures[topics == topic].tolist() for topic in np.unique(topics).tolist()}

"""A library's topics, as the API offers them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from inlier.engine.analysis import Analysis
from inlier.engine.errors import InlierError
from inlier.engine.images.decode import Source
from inlier.engine.library import catalogue
from inlier.engine.library.control import Control
from inlier.engine.library.record import Record
from inlier.engine.model import Model
from inlier.engine.results import OnProgress, Photo, PhotoTopics, Topic
from inlier.engine.search.candidates import best_by_scanning, stored_features
from inlier.engine.search.comparison import Placed
from inlier.engine.search.query import Query
from inlier.engine.topics import library, signature
from inlier.engine.topics.coding import Bag
from inlier.engine.topics.labels import labels_from
from inlier.engine.topics.model import TopicModel, score_bags

_ANSWERS = 0.5  # the share of a word's expected count that the photo's topics must explain


class Topics:
    def __init__(self, record: Record, model: Callable[[], Model]) -> None:
        self._record, self._model = record, model
        self._cached: TopicModel | None = None

    @property
    def learned(self) -> bool:
        with self._record.snapshot():
            return bool(self._record.value("SELECT name FROM topics"))

    def learn(
        self,
        count: int | None = None,
        *,
        labels: str | Path | None = None,
        on_progress: OnProgress = lambda _: None,
        control: Control | None = None,
    ) -> None:
        """From stored words; no photo is read. `labels` is "folders", "gps" or a CSV file."""
        with self._record.snapshot():
            given = labels_from(labels, catalogue.photos(self._record) if labels else [])
        library.learn_topics(
            self._record, self._model().vocabulary.size, count, given, control or Control(), on_progress
        )

    def all(
        self, photos: int = 12, *, on_progress: OnProgress = lambda _: None, control: Control | None = None
    ) -> list[Topic]:
        """Largest first, each with its strongest photos. Photos indexed since the learning are coded first."""
        library.code_new_photos(self._record, self._dictionary(), control or Control(), on_progress)
        with self._record.snapshot():
            members = library.members(self._record)
            files = catalogue.photos_by_content(self._record, {at for each in members.values() for at in each[:photos]})
        topics = [
            Topic(number, len(contents), tuple(photo for at in contents[:photos] for photo in files[at][:1]))
            for number, contents in members.items()
        ]
        return sorted(topics, key=lambda topic: (-topic.size, topic.number))

    def of(self, source: Source | Photo) -> PhotoTopics:
        """A library's Photo is not read again."""
        dictionary = self._dictionary()
        words, placed = self._stored(source) if isinstance(source, Photo) else self._extracted(source)
        bag = Bag.of(words)
        coding = dictionary.code(bag)
        hits = signature.strongest(coding.image)
        bits = dictionary.gap_code.encode(hits)
        hits = hits[np.argsort(-coding.image[hits], kind="stable")]
        answers = np.full(len(bag.words), -1)
        if len(hits):
            parts = (coding.words * coding.columns)[hits]
            distinctive = coding.columns[hits].max(axis=0) > 2 * coding.columns.mean(axis=0)
            answers = np.where(
                distinctive & (parts.sum(axis=0) > _ANSWERS * coding.expected), hits[parts.argmax(axis=0)], -1
            )
        return PhotoTopics(
            signature.to_text(dictionary.name, bits),
            len(bits),
            dict(zip(hits.tolist(), coding.image[hits].tolist(), strict=True)),
            placed.keypoints(slice(None)),
            answers[np.searchsorted(bag.words, words)],
        )

    def search(self, text: str, *, top: int = 50, near: tuple[float, float] | None = None) -> list[tuple[Photo, float]]:
        """The photos that best fit a signature, with their scores. `near` picks a region's topic weights."""
        dictionary = self._dictionary()
        hits = dictionary.gap_code.decode(signature.from_text(dictionary.name, text))
        if not len(hits):
            return []
        gains = dictionary.word_gains(dictionary.bag_of(hits, near))
        with self._record.snapshot():
            ids, scores = best_by_scanning(
                self._record, "words", lambda batch: score_bags(gains, [*map(library.stored_words, batch)]), top
            )
            files = catalogue.photos_by_content(self._record, ids)
        found = [(photo, score) for at, score in zip(ids, scores.tolist(), strict=True) for photo in files[at]]
        return [(photo, score) for photo, score in found if score > -np.inf][:top]

    def _dictionary(self) -> TopicModel:
        with self._record.snapshot():
            if not (name := self._record.value("SELECT name FROM topics")):
                raise InlierError("This library has no topics yet. `inlier topics learn` learns them.")
            if not self._cached or self._cached.name != name:
                self._cached = TopicModel.from_bytes(self._record.value("SELECT dictionary FROM topics"))
            return self._cached

    def _stored(self, photo: Photo) -> tuple[np.ndarray, Placed]:
        with self._record.snapshot():
            words = self._record.value("SELECT words FROM descriptors WHERE id = ?", photo.content)
            if words is None:
                raise InlierError(f"{photo.path} is no longer in the library.")
            return library.stored_words(words), Placed.on(
                stored_features(self._record, photo.content), (photo.width, photo.height)
            )

    def _extracted(self, source: Source) -> tuple[np.ndarray, Placed]:
        model = self._model()
        picture = Query(source, model).picture
        photo = Analysis(picture, model)
        return model.vocabulary.quantise(photo.extraction)["word"].ravel(), Placed.on(
            photo.features, (picture.width, picture.height)
        )

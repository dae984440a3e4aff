"""A library's topics, as the API offers them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from inlier.engine.analysis import Analysis
from inlier.engine.control import Control
from inlier.engine.errors import InlierError
from inlier.engine.indexing.backfill import fill_secondary
from inlier.engine.kinds import WORDS, SecondaryKind
from inlier.engine.model.extractor import Extractor
from inlier.engine.results import OnProgress, Photo, PhotoTopics, Source, Topic
from inlier.engine.search.comparison import Placed
from inlier.engine.search.query import PictureQuery
from inlier.engine.search.stored import best_by_scanning, stored_features, stored_words
from inlier.engine.store import models
from inlier.engine.store import photos as stored_photos
from inlier.engine.store.connection import Store
from inlier.engine.topics import library, signature
from inlier.engine.topics.coding import Bag
from inlier.engine.topics.labels import labels_from
from inlier.engine.topics.model import TopicModel, score_bags

_ANSWERS = 0.5  # the share of a word's expected count that the photo's topics must explain


class Topics:
    def __init__(self, store: Store, extractor: Callable[[], Extractor], codes: SecondaryKind) -> None:
        self._store, self._extractor, self._codes = store, extractor, codes
        self._cached: TopicModel | None = None

    @property
    def learned(self) -> bool:
        with self._store.reading() as reader:
            return models.topics_name(reader) is not None

    def learn(
        self,
        count: int | None = None,
        *,
        labels: str | Path | None = None,
        on_progress: OnProgress = lambda _: None,
        control: Control | None = None,
    ) -> None:
        """Learn from stored words, without reading a photo. `labels` is "folders", "gps" or a CSV file."""
        self._store.require_writable()
        with self._store.reading() as reader:
            photos = stored_photos.by_path(reader) if labels else []
        control, vocabulary = control or Control(), self._extractor().vocabulary.size
        library.learn_topics(self._store, vocabulary, count, labels_from(labels, photos), control, on_progress)
        fill_secondary(self._store, self._codes, control.checkpoint, on_progress)

    def all(
        self, photos: int = 12, *, on_progress: OnProgress = lambda _: None, control: Control | None = None
    ) -> list[Topic]:
        """List the topics, largest first, each with its strongest photos. Any that still lack a code get it first."""
        self._dictionary()
        if not self._store.read_only:
            fill_secondary(self._store, self._codes, (control or Control()).checkpoint, on_progress)
        with self._store.reading() as reader:
            members = library.members(reader)
            files = stored_photos.by_picture(
                reader, {picture for each in members.values() for picture in each[:photos]}
            )
            topics = [
                Topic(number, len(pictures), tuple(files[picture][0] for picture in pictures[:photos]))
                for number, pictures in members.items()
            ]
        return sorted(topics, key=lambda topic: (-topic.size, topic.number))

    def of(self, source: Source | Photo) -> PhotoTopics:
        """Find a picture's topics and signature. A library's Photo is not read again."""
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
        """List the photos that best fit a signature, with their scores. `near` picks a region's topic weights."""
        dictionary = self._dictionary()
        hits = dictionary.gap_code.decode(signature.from_text(dictionary.name, text))
        if not len(hits):
            return []
        gains = dictionary.word_gains(dictionary.bag_of(hits, near))

        def score(batch: list[bytes]) -> np.ndarray:
            return score_bags(gains, [library.word_numbers(words) for words in batch])

        with self._store.reading() as reader:
            best = best_by_scanning(reader, WORDS.name, score, top)
            files = stored_photos.by_picture(reader, best)
        found: dict[Path, tuple[Photo, float]] = {}
        for picture, fit in best.items():
            for photo in files[picture] if fit > -np.inf else ():
                found.setdefault(photo.path, (photo, fit))
        return list(found.values())[:top]

    def _dictionary(self) -> TopicModel:
        with self._store.reading() as reader:
            if not self._cached or self._cached.name != models.topics_name(reader):
                self._cached = library.stored_dictionary(reader)
            return self._cached

    def _stored(self, photo: Photo) -> tuple[np.ndarray, Placed]:
        with self._store.reading() as reader:
            words, features = stored_words(reader, photo.picture), stored_features(reader, photo.picture)
        if features is None or len(features) != len(words):
            raise InlierError(f"{photo.path} is no longer in the library, or has yet to be read again.")
        return words["word"], Placed.on(features, (photo.width, photo.height))

    def _extracted(self, source: Source) -> tuple[np.ndarray, Placed]:
        query = PictureQuery.read(source, self._extractor())
        analysis = Analysis(query.picture, query.extractor)
        return analysis.words["word"].ravel(), Placed.on(analysis.features, query.size)

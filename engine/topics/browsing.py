"""A library's topics, as the API offers them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from inlier.engine.analysis import Analysis
from inlier.engine.control import Control
from inlier.engine.errors import InlierError
from inlier.engine.indexing.backfill import fill_secondary
from inlier.engine.kinds import SecondaryKind
from inlier.engine.model.extractor import Extractor
from inlier.engine.one_thread import one_thread
from inlier.engine.results import OnProgress, Photo, PhotoTopics, Progress, Source, Topic
from inlier.engine.search.comparison import Placed
from inlier.engine.search.networks import Networks
from inlier.engine.search.query import PictureQuery
from inlier.engine.search.stored import best_by_scanning, stored_features, stored_words
from inlier.engine.store import models, named, topic_names, vectors
from inlier.engine.store import photos as stored_photos
from inlier.engine.store.changes import Change, deciding
from inlier.engine.store.connection import Reader, Store
from inlier.engine.topics import library, names, signature
from inlier.engine.topics.answers import NO_TOPIC, answers
from inlier.engine.topics.bags import Bag
from inlier.engine.topics.codes import Hits
from inlier.engine.topics.labels import labels_from
from inlier.engine.topics.members import members
from inlier.engine.topics.model import TopicModel


class Topics:
    """The topics that have numbers here are the broad ones. A signature names the dictionary's narrow ones."""

    def __init__(
        self, store: Store, extractor: Callable[[], Extractor], networks: Callable[[], Networks], codes: SecondaryKind
    ) -> None:
        self._store, self._extractor, self._networks, self._codes = store, extractor, networks, codes
        self._known_model: TopicModel | None = None
        self._known_members: tuple[object, names.Members] = None, {}

    @property
    def learned(self) -> bool:
        with self._store.reading() as reader:
            return models.topics_name(reader) is not None

    @one_thread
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
        """List the coherent topics, largest first, each with its most typical photos."""
        control = control or Control()

        def on_step(progress: Progress) -> None:
            control.checkpoint()
            on_progress(progress)

        self._code_the_rest(control, on_progress)
        with self._store.reading() as reader:
            found = self._members(reader)
            called = names.suggested_names(reader, found, self._networks(), on_step)
            called |= {topic: given[-1].name for topic, given in names.given_names(reader, found).items()}
            topics = [
                Topic(number, len(pictures), _files_of(reader, pictures[:photos]), called.get(number))
                for number, pictures in found.items()
            ]
        return sorted(topics, key=lambda topic: (-topic.size, topic.number))

    def photos(self, number: int) -> tuple[Photo, ...]:
        """List all of a topic's photos, the most typical first."""
        with self._store.reading() as reader:
            return _files_of(reader, self._members_of(reader, number))

    def rename(self, number: int, name: str) -> Change:
        """Name a topic, or with an empty name take yours back. The name follows its photos into any new topics."""
        if len(name := named.tidied(name)) > named.LONGEST_NAME:
            raise InlierError(f"The name of a topic can have at most {named.LONGEST_NAME} characters.")
        with self._store.reading() as reader:
            pictures, found = self._members_of(reader, number), self._members(reader)
        with deciding(self._store) as editor:
            for naming in names.given_names(editor, found).get(number, ()):
                topic_names.remove(editor, naming)
            if name:
                topic_names.add(editor, name, names.sample_of(pictures))
        return editor.change

    @one_thread
    def of(self, source: Source | Photo) -> PhotoTopics:
        """Find a picture's topics and signature. A library's Photo is not read again."""
        with self._store.reading() as reader:
            model = self._model(reader)
        words, placed = self._stored(source) if isinstance(source, Photo) else self._extracted(source)
        fit = model.fit(words)
        bits = model.signature_code.encode(code := fit.code())
        strengths: dict[int, float] = {}
        for topic, strength in code.tolist():
            strengths.setdefault(int(model.broad[topic]), strength)
        bag = Bag.of(words, model.rarity)
        narrow = answers(bag, fit, model.dictionary)[np.searchsorted(bag.words, words)]
        broad = np.where(narrow == NO_TOPIC, NO_TOPIC, model.broad[narrow])
        return PhotoTopics(
            signature.to_text(model.name, bits), len(bits), strengths, placed.keypoints(slice(None)), broad
        )

    def search(self, text: str, *, top: int = 50, near: tuple[float, float] | None = None) -> list[tuple[Photo, float]]:
        """List the photos whose codes best fit a signature, with their scores. `near` picks a region's weights."""
        self._code_the_rest(Control(), lambda _: None)
        with self._store.reading() as reader:
            model = self._model(reader)
            query = model.query(signature.from_text(model.name, text), near)
            best = best_by_scanning(reader, self._codes.name, lambda codes: Hits.of(codes).scores(query), top)
            files = stored_photos.by_picture(reader, best)
        found: dict[Path, tuple[Photo, float]] = {}
        for picture, fit in best.items():
            for photo in files[picture] if fit > 0 else ():
                found.setdefault(photo.path, (photo, fit))
        return list(found.values())[:top]

    def _code_the_rest(self, control: Control, on_progress: OnProgress) -> None:
        """Learning may have been stopped before every photo had its code."""
        if not self._store.read_only:
            fill_secondary(self._store, self._codes, control.checkpoint, on_progress)

    def _model(self, reader: Reader) -> TopicModel:
        model = self._known_model
        if not model or model.name != models.topics_name(reader):
            model = self._known_model = library.stored_model(reader)
        return model

    def _members(self, reader: Reader) -> names.Members:
        model, (known_for, found) = self._model(reader), self._known_members
        state = model.name, reader.kind_ids, vectors.latest_row(reader), vectors.removals(reader)
        if state != known_for:
            self._known_members = state, (found := members(reader, model.broad))
        return found

    def _members_of(self, reader: Reader, number: int) -> Sequence[int]:
        if not (pictures := self._members(reader).get(number)):
            raise InlierError(f"There is no topic {number}. `inlier topics list` shows those that there are.")
        return pictures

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


def _files_of(reader: Reader, pictures: Sequence[int]) -> tuple[Photo, ...]:
    files = stored_photos.by_picture(reader, pictures)
    return tuple(files[picture][0] for picture in pictures)

"""What topics are called: by the user, or else by the words model, if it is sure enough."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np
from xxhash import xxh3_64_hexdigest

from inlier.engine.errors import NetworkUnavailable
from inlier.engine.networks.catalogue import home
from inlier.engine.results import Network, Progress, Stage
from inlier.engine.search.meaning import FITS
from inlier.engine.search.networks import Loaded, Networks
from inlier.engine.store import topic_names
from inlier.engine.store.connection import Reader
from inlier.engine.store.topic_names import Naming
from inlier.resources import SUBJECTS

Members = Mapping[int, Sequence[int]]  # each topic's pictures
OnStep = Callable[[Progress], None]

_SAMPLE = 32  # photos stand for a topic
_KEEPS_A_NAME = 1 / 3  # of the photos that a name was given to must be in one topic
_AMONG_BEST = 3  # subjects of a photo; a name must be among them
_AGREEING = 0.75  # for this share of a topic's photos


def sample_of(pictures: Sequence[int]) -> list[int]:
    """Choose evenly from the most typical to the least."""
    return list(pictures[:: -(-len(pictures) // _SAMPLE)])


def given_names(reader: Reader, members: Members) -> dict[int, list[Naming]]:
    """Give each name to the topic that has most of its photos. Of several for one topic, the latest comes last."""
    topic_of = {picture: topic for topic, pictures in members.items() for picture in pictures}
    given = defaultdict(list)
    for naming in topic_names.every(reader):
        for topic, count in Counter(topic_of[each] for each in naming.pictures if each in topic_of).most_common(1):
            if count >= _KEEPS_A_NAME * len(naming.pictures):
                given[topic].append(naming)
    return given


def suggested_names(reader: Reader, members: Members, networks: Networks, on_step: OnStep) -> dict[int, str]:
    loaded, names = networks.get(reader, Network.WORDS), {}
    if not members or not loaded or not loaded.is_installed or not len((vectors := loaded.vectors(reader)).ids):
        return {}
    subjects = SUBJECTS.read_text("utf-8").splitlines()
    with suppress(NetworkUnavailable):
        texts, manifest = _text_vectors(subjects, loaded, on_step), loaded.encoder.manifest
        for topic, pictures in members.items():
            has, places = vectors.places_of(np.array(sample_of(pictures)))
            odds = manifest.log_odds(vectors.at(places) @ texts.T)
            if has.all() and (best := _agreed(odds)) is not None:
                names[topic] = subjects[best]
    return names


def _agreed(fits: np.ndarray) -> int | None:
    """Choose the subject that most photos show, if there is one. `fits` is photo x subject, in log odds."""
    best = int(fits.mean(axis=0).argmax())
    is_among_best = (fits > fits[:, best, None]).sum(axis=1) < _AMONG_BEST
    return best if is_among_best.mean() >= _AGREEING and fits[:, best].mean() >= FITS else None


def _text_vectors(subjects: Sequence[str], loaded: Loaded, on_step: OnStep) -> np.ndarray:
    """They take some seconds, and so are kept beside the model."""
    kept = home() / loaded.basis / f"subjects-{xxh3_64_hexdigest('\n'.join(subjects).encode())}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(kept)
    vectors = []
    for done, subject in enumerate(subjects):
        on_step(Progress(Stage.NAMING, done, len(subjects)))
        vectors.append(loaded.encoder.text(subject))
    with suppress(OSError):
        np.save(kept, vectors)
    return np.array(vectors)

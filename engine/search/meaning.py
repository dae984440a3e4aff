"""Searches that verify nothing: by words, and for more like some photos."""

import os
import time
from collections.abc import Callable, Sequence

import numpy as np

from inlier.engine.errors import InlierError, NetworkUnavailable
from inlier.engine.matching.verdict import Finding
from inlier.engine.results import Coverage, Network, Photo, Reason, Results
from inlier.engine.search.comparison import unverified
from inlier.engine.search.listing import Listing
from inlier.engine.search.names import Terms
from inlier.engine.search.networks import Loaded, Networks, coverage_of
from inlier.engine.search.results import as_match, best_of_each_file
from inlier.engine.search.sources.appearance import LIKENESS, AppearanceSource
from inlier.engine.search.stored import highest
from inlier.engine.store import decided, photos
from inlier.engine.store.connection import Reader

LONGEST_TEXT = 1000  # characters; the network reads only the first fifty words or so
# Log odds that the words are a photo's caption. Among some thousands, a stranger often reaches the lower.
_CLEARLY_FITS, FITS = -5.0, -7.0
_FOLDED_AWAY = 4  # times as many pictures are ranked as files are wanted, since a file may have several
_WHOLE_WORDS_BONUS = 4.0  # in log odds; it puts a name before all but a good fit


def by_words(
    text: str, top: int, most_weak: int, folder: bytes | None, reader: Reader, listing: Listing, networks: Networks
) -> Results:
    """Rank by content, where the network is on, together with names and metadata."""
    started, span = time.perf_counter(), listing.within(folder)
    if not text.strip() or len(text) > LONGEST_TEXT:
        raise InlierError(f"Give some words to search for, in at most {LONGEST_TEXT:,} characters.")
    paths, pictures = listing.paths[span], listing.pictures[span]
    terms, names = Terms(text), listing.names[span]
    scores, coverage = _content_odds(terms.content, pictures, reader, networks)
    if terms.narrowing:
        scores[np.setdiff1d(np.arange(len(names)), Terms(terms.narrowing).mentions(names)[1])] = -np.inf
    least = least_fit(scores)
    named, as_whole_words = terms.mentions(names)
    scores[named] = scores[named].clip(least)
    scores[as_whole_words] += _WHOLE_WORDS_BONUS
    scores[~_is_best_of_its_file(scores, listing.files[span])] = -np.inf
    weak = np.isfinite(scores) & (scores < least)
    best = highest(scores, min(top, int((scores >= least).sum()) + min(int(weak.sum()), most_weak)))
    reasons = np.where(np.isin(best, named), Reason.NAME, np.where(weak[best], Reason.WEAK, Reason.WORDS))
    found = {paths[at]: (float(scores[at]), Reason(reason)) for at, reason in zip(best, reasons, strict=True)}
    chosen = np.unique(pictures[best]).tolist()
    return _results(reader, chosen, lambda photo: found.get(os.fsencode(photo.path)), top, coverage, started)


def _is_best_of_its_file(scores: np.ndarray, files: np.ndarray) -> np.ndarray:
    """Choose each file's first picture with its highest score. `files` is in order."""
    is_best = np.ones(len(scores), bool)
    shared = np.flatnonzero(np.diff(files) == 0)
    places = np.union1d(shared, shared + 1)
    places = places[np.lexsort((-scores[places], files[places]))]
    is_best[places[1:][np.diff(files[places]) == 0]] = False
    return is_best


def _content_odds(
    text: str, pictures: np.ndarray, reader: Reader, networks: Networks
) -> tuple[np.ndarray, Coverage | None]:
    """Give the log odds that a text is each picture's caption, which are minus infinity without a vector."""
    odds = np.full(len(pictures), -np.inf)
    if not networks.get(reader, Network.WORDS):
        return odds, None
    loaded = _required(networks, reader, Network.WORDS)
    vectors, manifest = loaded.vectors(reader), loaded.encoder.manifest
    has, places = vectors.places_of(pictures)
    if text:
        odds[has] = manifest.log_odds(vectors.dots(loaded.encoder.text(text))[places])
    return odds, coverage_of(vectors, reader)


def least_fit(odds: np.ndarray) -> float:
    """Give the log odds below which a photo is weak. A fair fit counts only if some photo fits clearly."""
    return FITS if (odds >= _CLEARLY_FITS).any() else _CLEARLY_FITS


def more_like(examples: Sequence[Photo], top: int, reader: Reader, networks: Networks) -> Results:
    """Rank by the likeness to what the examples have in common."""
    started, vectors = time.perf_counter(), _required(networks, reader, Network.LOOKALIKES).vectors(reader)
    chosen = {photo.picture for photo in examples}
    _, places = vectors.places_of(np.array(sorted(chosen), np.int64))
    if not len(places):
        raise InlierError("Inlier has yet to see what these photos show. Try again when indexing has got to them.")
    source = AppearanceSource(vectors.centred.at(places).mean(axis=0), vectors.centred, diffuse=True)
    nearest, own = source.propose(_FOLDED_AWAY * top + len(chosen)), {photo.content for photo in examples}
    contents = photos.pages_and_frames(reader, nearest)
    others = np.array([each for each in nearest if each not in chosen and contents.get(each) not in own], np.int64)
    scores = dict(zip(others.tolist(), source.evidence(others)[LIKENESS].tolist(), strict=True))
    coverage = coverage_of(vectors, reader)
    return _results(reader, [*scores], lambda photo: (scores[photo.picture], Reason.LOOKALIKE), top, coverage, started)


def _required(networks: Networks, reader: Reader, network: Network) -> Loaded:
    if not (loaded := networks.get(reader, network)):
        raise NetworkUnavailable(f"This needs {network} to be switched on: `inlier enable {network}`.")
    if network is Network.WORDS and not loaded.is_installed:
        raise NetworkUnavailable(f"The model for {network} is not on this computer. `inlier enable {network}` gets it.")
    return loaded


def _results(
    reader: Reader,
    pictures: list[int],
    judged: Callable[[Photo], tuple[float, Reason] | None],
    top: int,
    coverage: Coverage | None,
    started: float,
) -> Results:
    """List the pictures' files by their scores, the newest first among equals."""
    files = [photo for some in photos.by_picture(reader, pictures).values() for photo in some]
    comparisons = {reason: unverified(Finding(reason=reason)) for reason in Reason}
    scored = [(photo, *found) for photo in files if (found := judged(photo))]
    matches = [as_match(comparisons[reason], photo, score) for photo, score, reason in scored]
    matches.sort(key=lambda match: (match.score, match.photo.date), reverse=True)
    searched, unfinished = photos.count(reader), decided.is_unfinished(reader)
    return Results(
        best_of_each_file(matches)[:top], searched, unfinished, False, time.perf_counter() - started, coverage
    )

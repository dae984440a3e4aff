"""One part of the search index: the words and the graph of a span of pictures."""

from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inlier.engine.index import merging, part_file
from inlier.engine.index.graph import Graph
from inlier.engine.index.inverted_file import InvertedFile, Rows, build_inverted_file
from inlier.engine.kinds import DENSE, WORDS
from inlier.engine.memory import release_freed_memory
from inlier.engine.signatures.layout import DIMENSIONS
from inlier.engine.store import derived, parts
from inlier.engine.store.connection import Reader, Store
from inlier.engine.store.parts import Span


class Part(NamedTuple):
    inverted_file: InvertedFile
    graph: Graph


def build(reader: Reader, span: Span) -> Part:
    """Make a part in memory."""
    return Part(_inverted_file(reader, span), _graph(reader, span))


def load(library: Path, span: Span, trust_seal: bool = True) -> Part | None:
    """Open a saved part, whose words stay in the file, mapped. Return None if it is damaged."""
    if not (arrays := part_file.read(library, span, trust_seal)):
        return None
    return Part(InvertedFile(*map(arrays.pop, InvertedFile._fields)), Graph.from_arrays(arrays))


def save(store: Store, damaged: Collection[Span] = ()) -> None:
    """Give every picture a sound file. The caller holds the indexing lock."""
    with store.reading() as reader:
        plan, spans = merging.planned(reader, damaged), []
    for span in plan:
        with store.reading() as reader:
            spans.append(span if span.file else part_file.write(store.location, span, _arrays(reader, span)))
    with store.writing() as writer:
        parts.replace_all(writer, spans)
    part_file.remove_all_but(store.location, spans)
    release_freed_memory()


def _arrays(reader: Reader, span: Span) -> Iterator[tuple[str, np.ndarray]]:
    """The words are let go before the graph is built."""
    yield from _inverted_file(reader, span)._asdict().items()
    yield from _graph(reader, span).arrays().items()


def _inverted_file(reader: Reader, span: Span) -> InvertedFile:
    return build_inverted_file(partial(_words, reader, span))


def _words(reader: Reader, span: Span) -> Rows:
    return ((picture, words or b"") for picture, words in derived.between(reader, WORDS.name, span.after, span.last))


def _graph(reader: Reader, span: Span) -> Graph:
    dense = {picture: data for picture, data in derived.between(reader, DENSE.name, span.after, span.last) if data}
    return Graph.build(np.array([*dense]), np.frombuffer(b"".join(dense.values()), np.int8).reshape(-1, DIMENSIONS))

"""A labelled suite of queries, and the measures of how search does on it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np

from inlier.engine.errors import InlierError
from inlier.engine.paths import as_on_disk
from inlier.engine.training.decisions import FALSE_POSITIVES

DEPTH = 250


@dataclass(frozen=True)
class Question:
    set: str
    query: Path
    relevant: frozenset[Path]  # none, if nothing in the library should match
    ignore: frozenset[Path]


@dataclass(frozen=True)
class Suite:
    folders: list[Path]
    questions: list[Question]


@dataclass(frozen=True)
class Answer:
    question: Question
    ranked: Sequence[Path]  # without the ignored files
    verified: frozenset[Path] = frozenset()

    @property
    def precision(self) -> float:
        """Average precision."""
        hits = [rank for rank, path in enumerate(self.ranked[:DEPTH], 1) if path in self.question.relevant]
        return sum(found / rank for found, rank in enumerate(hits, 1)) / len(self.question.relevant)

    @property
    def measures(self) -> dict[str, float]:
        relevant = self.question.relevant
        false = {"false": float(bool(self.verified - relevant))}
        if not relevant:
            return false
        first = set(self.ranked[:1]) & relevant
        return {"mAP": self.precision, "top match": len(first), "found": len(first & self.verified), **false}

    @property
    def badness(self) -> float:
        measures = self.measures
        return (
            1
            - measures.get("mAP", 1)
            + (1 - measures.get("found", 1)) / 10
            + measures["false"] / (1 + len(self.question.relevant))
        )


def read_suite(file: Path) -> Suite:
    def place(name: str) -> Path:
        if not (path := as_on_disk(file.parent / name).resolve()).exists():
            raise InlierError(f"{file} names {name}, which is not there.")
        return path

    try:
        data = json.loads(file.read_bytes())
        questions = [
            Question(
                str(query.get("set", "all")),
                place(query["query"]),
                frozenset(map(place, query["relevant"])),
                frozenset(map(place, query.get("ignore", []))),
            )
            for query in data["queries"]
        ]
        suite = Suite([place(name) for name in data["library"]], questions)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InlierError(
            f'{file} should be JSON with "library" (a list of folders) and "queries" (a list, each with "query" '
            f'and "relevant"). The trouble: {error!r}'
        ) from error
    if not any(question.relevant for question in questions):
        raise InlierError(f"{file} has no query with a relevant file.")
    return suite


def summarise(answers: Iterable[Answer]) -> dict[str, dict[str, float]]:
    """Average the measures of each set, and `overall`, where sets named `family-kind` count as one family."""
    sets, families = defaultdict(list), defaultdict(list)
    for answer in answers:
        sets[answer.question.set].append(answer.measures)
        if answer.question.relevant:
            families[answer.question.set.partition("-")[0]].append(answer.measures)
    return {name: _means(rows) for name, rows in sorted(sets.items())} | {
        "overall": _means([*map(_means, families.values())])
    }


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    keys = dict.fromkeys(key for row in rows for key in row)
    return {key: float(mean(row[key] for row in rows if key in row)) for key in keys}


def pairs_of(suite: Suite, photos: Sequence[Path], unrelated: int = 3) -> list[tuple[Path, list[Path], list[Path]]]:
    """Pair each query with its matching photos, and with a few drawn at random that don't match."""
    random = np.random.default_rng(0)
    pairs = []
    for question in suite.questions:
        drawn = {photos[at] for at in random.integers(len(photos), size=unrelated)}
        wrong = drawn - question.relevant - question.ignore - {question.query}
        pairs.append((question.query, sorted(question.relevant), sorted(wrong)))
    return pairs


def true_positive_rate(matching: Sequence[float], others: Sequence[float]) -> float:
    """Give the share of matching pairs above the threshold that lets 1% of the others through."""
    threshold = np.quantile(others, 1 - FALSE_POSITIVES, method="higher") if len(others) else -np.inf
    return float(np.mean(np.array(matching) > threshold))

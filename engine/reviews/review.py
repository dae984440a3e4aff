"""Many pictures that are looked up in turn, and the user's decisions about their matches."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from inlier.engine.indexing.scanning import pictures_in
from inlier.engine.reviews.lookup import Lookup, Outcome


class Review:
    def __init__(self, paths: Iterable[Path]) -> None:
        """List the pictures to look up: these files, and those in these folders, each once."""
        files = (file for path in paths for file in (pictures_in(path) if path.is_dir() else [path]))
        self.queries = list(dict.fromkeys(files))
        self.lookups: list[Lookup] = []  # of the first queries, in their order
        self.counts: Counter[Outcome] = Counter()

    @property
    def next_query(self) -> Path | None:
        """The picture whose lookup `add` expects, or None when all have been looked up."""
        return self.queries[len(self.lookups)] if len(self.lookups) < len(self.queries) else None

    def add(self, lookup: Lookup) -> None:
        self.lookups.append(lookup)
        self.counts[lookup.outcome] += 1

    def decide(self, at: int, accepted: bool) -> None:
        """Accept or reject the candidate of the lookup at this place. Without one there is nothing to decide."""
        before = self.lookups[at]
        if before.candidate:
            self.lookups[at] = after = replace(before, accepted=accepted)
            self.counts[before.outcome] -= 1
            self.counts[after.outcome] += 1

    def places_with(self, outcome: Outcome) -> list[int]:
        return [at for at, lookup in enumerate(self.lookups) if lookup.outcome is outcome]

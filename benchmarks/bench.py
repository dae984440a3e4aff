"""What the sections of speed.py share: their inputs, and the libraries that they leave for each other."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measure import Meter

from inlier.engine.api import pictures_in
from inlier.engine.evaluation.suite import Suite

LARGE = 100_000


@dataclass
class Bench:
    suite: Suite
    sources: Path
    camera: Path
    heics: list[Path]
    work: Path

    @cached_property
    def photos(self) -> list[Path]:
        return [photo for folder in self.suite.folders for photo in pictures_in(folder)]

    @cached_property
    def queries(self) -> list[Path]:
        return [question.query for question in self.suite.questions]

    @cached_property
    def meter(self) -> Meter:
        return Meter(self.photos)

    @property
    def small(self) -> Path:
        return self.work / "suite"

    @property
    def large(self) -> Path:
        """The default library, as speed.py sets the environment."""
        return self.work / "Inlier" / "library"

    @property
    def scratch(self) -> Path:
        return self.work / "scratch"

    @property
    def collection(self) -> Path:
        """The folder that makes the large library of the suite's."""
        return self.work / "collection"

    @property
    def indexing_cost(self) -> float:
        """The yardsticks that indexing the large library took."""
        return float((self.work / "indexing cost").read_text())

    @indexing_cost.setter
    def indexing_cost(self, yardsticks: float) -> None:
        (self.work / "indexing cost").write_text(str(yardsticks))

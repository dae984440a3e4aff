"""A model, and the file that holds it."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from inlier.engine.errors import BadModel, InlierError
from inlier.engine.model.extractor import Extractor
from inlier.engine.model.ranker import Ranker
from inlier.engine.signatures.layout import BITS
from inlier.engine.tables import read_arrays
from inlier.resources import SHIPPED_MODEL

FORMAT = 2
_LARGEST_FILE = 100_000_000  # bytes; the shipped model has 6,000,000
_POSITIVE = ("mixture.weights", "mixture.deviations", "locations.counts")
_FEWEST_BRANCHES, _MOST_BRANCHES = 8, 256  # a query looks in eight, and each is numbered in a byte; likewise leaves


@dataclass(frozen=True, eq=False)
class Model:
    extractor: Extractor
    ranker: Ranker
    provenance: dict[str, Any]  # for each training procedure, what it was run on

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {name: _narrowest(table) for name, table in self.extractor.arrays().items()}
        file = io.BytesIO()
        ranker = self.ranker.to_json().encode()  # numpy would take four bytes for each character
        np.savez(file, format=FORMAT, provenance=json.dumps(self.provenance), ranker=ranker, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        """Read a file of any format so far. Raise BadModel if it is none."""
        with _explaining_errors():
            arrays = read_arrays(io.BytesIO(data))
            if arrays["format"] > FORMAT:
                raise InlierError("The model was made by a newer version of Inlier. Update Inlier to use it.")
            if arrays["format"] == 1:
                ranker = Ranker.from_format_1(arrays, shipped_ranker())
            else:
                ranker = Ranker.from_json(arrays["ranker"].item())
            return cls(Extractor.from_arrays(arrays), ranker, dict(json.loads(arrays["provenance"].item())))


def read_model(file: Path) -> Model:
    """Read a user's model, and refuse one that has been altered."""
    if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
        raise InlierError(f"{file} is not a model file.")
    model = Model.from_bytes(file.read_bytes())
    if name := _altered_table(model.extractor):
        raise InlierError(f"{file} is not as `inlier train` wrote it: its table {name} can't be right.")
    return model


@cache
def shipped_model() -> Model:
    return Model.from_bytes(SHIPPED_MODEL.read_bytes())


@cache
def shipped_ranker() -> Ranker:
    with SHIPPED_MODEL.open("rb") as file:
        return Ranker.from_json(read_arrays(file, only=["ranker"])["ranker"].item())


def has_own_ranker(model: Model) -> bool:
    """Whether the ranker is one that the user trained, which a library keeps when Inlier ships a new one."""
    return model.ranker != shipped_ranker()


def library_model(file: bytes | None, own_ranker: bool) -> Model:
    """Make the model of a library from the file that it keeps, which it has only once it has indexed a photo."""
    if file is None or file == SHIPPED_MODEL.read_bytes():
        return shipped_model()
    model = Model.from_bytes(file)
    return model if own_ranker else replace(model, ranker=shipped_ranker())


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except InlierError, MemoryError:
        raise
    except Exception as error:  # zipfile and numpy raise nearly anything on a garbled file.
        raise BadModel from error


def _altered_table(extractor: Extractor) -> str | None:
    """Name a table that no training gives. Kernels check no bounds, so one of another shape could crash them."""
    shapes = {name: table.shape for name, table in shipped_model().extractor.arrays().items()}
    branches, leaves = (*extractor.vocabulary.leaves.shape, 0, 0)[:2]
    if min(branches, leaves) >= _FEWEST_BRANCHES and max(branches, leaves) <= _MOST_BRANCHES:
        shapes |= {"vocabulary.branches": (branches, BITS), "vocabulary.leaves": (branches, leaves, BITS)}
    for name, table in extractor.arrays().items():
        if table.shape != shapes[name] or not np.isfinite(table).all() or (name in _POSITIVE and table.min() <= 0):
            return name
    return None


def _narrowest(table: np.ndarray) -> np.ndarray:
    """Return the table in the smallest type that holds it exactly."""
    with np.errstate(invalid="ignore", over="ignore"):
        return next(small for kind in ("i1", "<f2", "<f4") if np.array_equal(small := table.astype(kind), table))

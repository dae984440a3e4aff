"""All the trained tables, and their file."""

import io
import json
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from inlier.engine.cdvs.bitstream import Codec
from inlier.engine.cdvs.locations import LocationContexts
from inlier.engine.cdvs.relevance import Relevance
from inlier.engine.cdvs.scfv import Mixture, ScfvWeights
from inlier.engine.cdvs.ternary import Ternary
from inlier.engine.errors import InlierError
from inlier.engine.matching.correspondences import MatchWeights
from inlier.engine.matching.fusion import Decisions, Fusion
from inlier.engine.signatures.dense import Projection
from inlier.engine.signatures.layout import BITS
from inlier.engine.signatures.words import Vocabulary
from inlier.engine.tables import Tables, read_arrays
from inlier.resources import shipped_tables

FORMAT = 1
_POSITIVE = ("mixture.weights", "mixture.deviations", "locations.counts")
_LARGEST_FILE = 100_000_000


@dataclass(frozen=True, eq=False)
class Model:
    ternary: Ternary
    relevance: Relevance
    mixture: Mixture
    scfv: ScfvWeights
    texture: Projection
    colour: Projection
    vocabulary: Vocabulary
    locations: LocationContexts
    weights: MatchWeights
    fusion: Fusion
    decisions: Decisions
    provenance: dict[str, Any]

    @cached_property
    def codec(self) -> Codec:
        return Codec(self.ternary, self.mixture, self.scfv, self.locations)

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            f"{group}.{table.name}": getattr(tables, table.name)
            for group, tables in vars(self).items()
            if isinstance(tables, Tables)
            for table in fields(tables)
        }

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {name: _narrowest(table) for name, table in self.arrays().items()}
        file = io.BytesIO()
        np.savez(file, format=FORMAT, provenance=json.dumps(self.provenance), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        try:
            arrays = read_arrays(data)
            if arrays["format"] > FORMAT:
                raise InlierError("The model was made by a newer version of Inlier. Update Inlier to use it.")
            groups: dict[str, Any] = {
                group: kind(*(arrays[f"{group}.{table.name}"] for table in fields(kind)))
                for group, kind in get_type_hints(cls).items()
                if group != "provenance"
            }
            return cls(**groups, provenance=json.loads(arrays["provenance"].item()))
        except InlierError:
            raise
        except Exception as error:  # zipfile and numpy raise nearly anything on a garbled file.
            raise InlierError("The model is damaged, or is not one that `inlier train` wrote.") from error


def read_model(file: Path) -> Model:
    if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
        raise InlierError(f"{file} is not a model file.")
    model = Model.from_bytes(file.read_bytes())
    if name := _altered_table(model):
        raise InlierError(f"{file} is not as `inlier train` wrote it: its table {name} can't be right.")
    return model


def _altered_table(model: Model) -> str | None:
    """Name a table that no training gives. Kernels check no bounds, so one of another shape could crash them."""
    tables, shapes = model.arrays(), {name: table.shape for name, table in shipped_model().arrays().items()}
    branches, leaves = (*model.vocabulary.leaves.shape, 0, 0)[:2]
    if 8 <= min(branches, leaves) <= max(branches, leaves) <= 256:  # a query looks in 8, and each is kept in a byte
        shapes |= {"vocabulary.branches": (branches, BITS), "vocabulary.leaves": (branches, leaves, BITS)}
    for name, table in tables.items():
        if table.shape != shapes[name] or not np.isfinite(table).all() or (name in _POSITIVE and table.min() <= 0):
            return name
    return None


@cache
def shipped_model() -> Model:
    return Model.from_bytes(shipped_tables())


def _narrowest(table: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", over="ignore"):
        return next(small for kind in ("i1", "<f2", "<f4") if np.array_equal(small := table.astype(kind), table))

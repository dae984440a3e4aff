"""All the trained tables, and their file."""

import io
import json
import zipfile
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
from inlier.engine.signatures.words import Vocabulary
from inlier.engine.tables import Tables, read_arrays
from inlier.resources import shipped_tables

FORMAT = 1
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

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {
            f"{group}.{table.name}": _narrowest(getattr(tables, table.name))
            for group, tables in vars(self).items()
            if isinstance(tables, Tables)
            for table in fields(tables)
        }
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
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
            raise InlierError("The model is damaged, or is not one that `inlier train` wrote.") from error


def read_model(file: Path) -> Model:
    if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
        raise InlierError(f"{file} is not a model file.")
    return Model.from_bytes(file.read_bytes())


@cache
def shipped_model() -> Model:
    return Model.from_bytes(shipped_tables())


def _narrowest(table: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", over="ignore"):
        return next(small for kind in ("i1", "<f2", "<f4") if np.array_equal(small := table.astype(kind), table))

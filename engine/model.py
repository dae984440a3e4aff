"""All the trained tables, and their file."""

import io
import json
import zipfile
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, get_type_hints

import numpy as np

from inlier.engine.cdvs.relevance import Relevance
from inlier.engine.cdvs.scfv import Mixture, ScfvWeights
from inlier.engine.cdvs.ternary import Ternary
from inlier.engine.errors import InlierError
from inlier.engine.matching.fusion import Fusion
from inlier.engine.signatures.dense import Projection
from inlier.engine.signatures.words import Vocabulary
from inlier.engine.tables import Tables, shipped_tables

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Model:
    ternary: Ternary
    relevance: Relevance
    mixture: Mixture
    scfv: ScfvWeights
    texture: Projection
    colour: Projection
    vocabulary: Vocabulary
    fusion: Fusion
    provenance: dict[str, Any]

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
            with np.lib.npyio.NpzFile(io.BytesIO(data)) as arrays:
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


@cache
def shipped_model() -> Model:
    return Model.from_bytes(shipped_tables())


def _narrowest(table: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", over="ignore"):
        return next(small for kind in ("i1", "<f2", "<f4") if np.array_equal(small := table.astype(kind), table))

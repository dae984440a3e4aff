"""The half of a model that makes stored bytes. Each library keeps its own, whatever later versions ship."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self, get_type_hints

import numpy as np

from inlier.engine.cdvs.bitstream import Codec
from inlier.engine.cdvs.locations import LocationContexts
from inlier.engine.cdvs.relevance import Relevance
from inlier.engine.cdvs.scfv import Mixture, ScfvWeights
from inlier.engine.cdvs.ternary import Ternary
from inlier.engine.signatures.dense import Projection
from inlier.engine.signatures.words import Vocabulary


@dataclass(frozen=True, eq=False)
class Extractor:
    ternary: Ternary
    relevance: Relevance
    mixture: Mixture
    scfv: ScfvWeights
    texture: Projection
    colour: Projection
    vocabulary: Vocabulary
    locations: LocationContexts

    @cached_property
    def codec(self) -> Codec:
        """The writer and reader of descriptor files."""
        return Codec(self.ternary, self.mixture, self.scfv, self.locations, self.colour)

    def arrays(self) -> dict[str, np.ndarray]:
        """Give every table under the name `group.table`."""
        groups = {group.name: getattr(self, group.name) for group in fields(self)}
        return {
            f"{name}.{table.name}": getattr(group, table.name)
            for name, group in groups.items()
            for table in fields(group)
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        groups: dict[str, Any] = {
            name: group(*(arrays[f"{name}.{table.name}"] for table in fields(group)))
            for name, group in get_type_hints(cls).items()
        }
        return cls(**groups)

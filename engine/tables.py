"""The base of every group of trained tables."""

from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True, eq=False)
class Tables:
    """Named arrays, held as read-only float32 whatever precision they were trained or stored in."""

    def __post_init__(self) -> None:
        for field in fields(self):
            table = np.array(getattr(self, field.name), np.float32, order="C")
            table.flags.writeable = False
            object.__setattr__(self, field.name, table)

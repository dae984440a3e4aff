"""Reading trained tables, and the base of every group of them."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import BinaryIO

import numpy as np


def read_arrays(npz: BinaryIO, only: Collection[str] = ()) -> dict[str, np.ndarray]:
    """Read all of an archive's arrays, or `only` some."""
    with np.lib.npyio.NpzFile(npz) as arrays:
        return {name: arrays[name] for name in only or arrays}


@dataclass(frozen=True, eq=False)
class Tables:
    """Named arrays, held as read-only float32 whatever precision they were trained or stored in."""

    def __post_init__(self) -> None:
        for field in fields(self):
            table = np.array(getattr(self, field.name), np.float32, order="C")
            table.flags.writeable = False
            object.__setattr__(self, field.name, table)

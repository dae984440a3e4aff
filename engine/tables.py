"""Reading trained tables, and the base of every group of them."""

import io
import threading
from dataclasses import dataclass, fields

import numpy as np

# numpy parses each array's header with `ast`, which Python 3.11 can't do on two threads at once.
_PARSING = threading.Lock()


def read_arrays(npz: bytes) -> dict[str, np.ndarray]:
    with _PARSING, np.lib.npyio.NpzFile(io.BytesIO(npz)) as arrays:
        return dict(arrays)


@dataclass(frozen=True, eq=False)
class Tables:
    """Named arrays, held as read-only float32 whatever precision they were trained or stored in."""

    def __post_init__(self) -> None:
        for field in fields(self):
            table = np.array(getattr(self, field.name), np.float32, order="C")
            table.flags.writeable = False
            object.__setattr__(self, field.name, table)

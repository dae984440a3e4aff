"""The hash by which a library knows a file's content. It stands apart because hashlib is slow to import."""

import hashlib
from pathlib import Path


def digest_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()

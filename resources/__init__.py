"""The files that ship with Inlier."""

from pathlib import Path

FOLDER = Path(__file__).parent


def shipped_tables() -> bytes:
    return (FOLDER / "model.npz").read_bytes()

"""The files that ship with Inlier."""

from pathlib import Path

FOLDER = Path(__file__).parent
SHIPPED_MODEL = FOLDER / "model.npz"

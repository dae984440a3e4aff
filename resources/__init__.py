"""The files that ship with Inlier."""

from pathlib import Path

FOLDER = Path(__file__).parent
SHIPPED_MODEL = FOLDER / "model.npz"
SUBJECTS = FOLDER / "subjects.txt"  # the names from which the words model chooses one for a topic

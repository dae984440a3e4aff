"""Stores what this version writes, for later ones to open: `python tests/stored/make.py NAME`. Never remake one."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from inlier.engine.api import Library
from inlier.engine.store import decisions
from inlier.engine.store.changes import deciding

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent))

import samples  # noqa: E402


def small_model():
    """Few words and no texture, so that the archive is small."""
    return samples.changed_model(
        vocabulary=lambda words: replace(words, branches=words.branches[:32], leaves=words.leaves[:32, :16]),
        texture=lambda texture: replace(texture, axes=0 * texture.axes),
    )


with TemporaryDirectory() as temporary:
    kept, photos = Path(temporary, "kept"), Path(temporary, "photos").resolve()
    samples.fill(photos, list(samples.FILES)[:9])
    samples.save(samples.photo("cat").resize((300, 200)), photos / "small cat.jpg")
    (photos / "broken.jpg").write_text("not a picture")
    with Library(kept / "library") as library:
        (kept / "model.npz").write_bytes(small_model().to_bytes())
        library.use_model(kept / "model.npz")
        library.index(photos)
        library.topics.learn()
        library.dismiss(*library.duplicates())
        (kept / "coffee.descriptor").write_bytes(library.descriptor(photos / "coffee.jpg", "2k"))
        with deciding(library._store) as writer:
            decisions.move_paths(writer, os.fsencode(photos), b"/photos")
        samples.run_sql(library, "VACUUM")  # so that no free page keeps the temporary paths
    shutil.make_archive(str(HERE / sys.argv[1]), "zip", kept)

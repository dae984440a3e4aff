"""Stores what this version writes, for later ones to open: `python tests/stored/make.py NAME`. Never remake one."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from inlier.engine.api import Library
from inlier.engine.model.file import shipped_model
from inlier.engine.search import parts

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent))

import samples  # noqa: E402


def small_model():
    """Few words and no texture, so that the archive is small."""
    model = shipped_model()
    words, texture = model.vocabulary, model.texture
    return replace(
        model,
        vocabulary=replace(words, branches=words.branches[:32], leaves=words.leaves[:32, :16]),
        texture=replace(texture, axes=0 * texture.axes),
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
        record = library._record
        parts.save(record)
        for table in ("files", "folders", "directories"):
            moved = [
                (path.replace(os.fsencode(photos), b"/photos"), path)
                for path in record.column(f"SELECT path FROM {table}")
            ]
            record.for_each(f"UPDATE {table} SET path = ? WHERE path = ?", moved)
        record.rows("VACUUM")
    shutil.make_archive(str(HERE / sys.argv[1]), "zip", kept)

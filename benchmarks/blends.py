"""Fits the weights of the lookalikes' network beside the other evidence, for `engine/search/sources/appearance.py`.

    python benchmarks/blends.py PHOTOS PAIRS.json LIBRARY

PHOTOS and PAIRS are as for `inlier train`. They are indexed into LIBRARY, with lookalikes on.
"""

import io
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import row
from PIL import Image

from inlier.engine.api import Control, Library, Network, Source, pictures_in
from inlier.engine.search.pipeline import Search
from inlier.engine.search.query import PictureQuery
from inlier.engine.search.sources.appearance import log_appearance
from inlier.engine.training.corpus import read_groups
from inlier.engine.training.validation import RIGHT, fit_weights

CROPS = 100


def questions(photos: list[Path], groups: list[list[Path]]) -> Iterator[tuple[Source, list[Path]]]:
    yield from ((asked, group) for group in groups for asked in group[:2])
    source = random.Random(0)
    for path in source.sample(photos, CROPS):
        image, share = Image.open(path).convert("RGB"), source.uniform(0.2, 0.6)
        left, top = (source.uniform(0, (1 - share) * side) for side in image.size)
        image.crop((left, top, left + share * image.width, top + share * image.height)).save(
            crop := io.BytesIO(), "JPEG"
        )
        yield crop.getvalue(), [path]


def main(folder: Path, pairs: Path, location: Path) -> None:
    groups, before, after = read_groups(pairs), [], []
    with Library(location) as library:
        library.enable(Network.LOOKALIKES)
        library.index(folder, *{path.parent for group in groups for path in group})
        picture_of = {photo.path: photo.picture for photo in library.photos()}
        search = Search(library.model, library._store, library._index.current(), library._networks, Control())
        for asked, answers in questions(pictures_in(folder), groups):
            with library._store.reading() as reader:
                examined = search.for_picture(PictureQuery.read(asked, library.model.extractor), reader, top=250)
            pictures, evidence, odds = examined.candidates
            right = np.isin(pictures, [picture_of[path] for path in answers])
            known = {RIGHT: right, "appearance": log_appearance(evidence)}
            verified = np.isin(range(len(pictures)), [at for at, each in examined.done.items() if each.verified])
            before.append({name: each[evidence["identical"] == 0] for name, each in {**known, "odds": odds}.items()})
            # Verified matches come first in any case, so the second blend is for the others.
            after.append({name: each[~verified] for name, each in {**known, "odds": examined.odds()}.items()})
    for stage, searches in (("Before verifying", before), ("After verifying", after)):
        row(stage, *(f"{name} {weight:.2f}" for name, weight in fit_weights(searches, ("odds", "appearance")).items()))


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))

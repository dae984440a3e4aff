"""Plant edited copies among unrelated photos and other shots, and see which are found.

python benchmarks/duplicates.py FOLDER...
"""

import json
import sys
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import INLIER, row, run
from PIL import Image, ImageEnhance, ImageOps

from inlier.engine.api import pictures_in

PLANTED_SHARE = 0.07  # of the photos get two copies each


def cropped(image: Image.Image, random: np.random.Generator) -> Image.Image:
    size = np.array(image.size) * random.uniform(0.5, 0.95, 2)
    corner = (image.size - size) * random.random(2)
    return image.crop((*corner, *(corner + size)))


EDITS = {
    "resized": lambda image, random: ImageOps.scale(image, random.uniform(0.3, 0.8)),
    "enlarged": lambda image, random: ImageOps.scale(image, random.uniform(1.5, 2.5)),
    "recompressed": lambda image, _: image,
    "cropped": cropped,
    "turned": lambda image, random: image.rotate(random.choice([90, 270, 180, 12]), Image.Resampling.BICUBIC, True),
    "mirrored": lambda image, _: ImageOps.mirror(image),
    "graded": lambda image, random: ImageEnhance.Color(ImageEnhance.Brightness(image).enhance(1.2)).enhance(
        random.random()
    ),
}

if __name__ == "__main__":
    random, photos = np.random.default_rng(0), [path for name in sys.argv[1:] for path in pictures_in(Path(name))]
    with TemporaryDirectory() as scratch:
        planted, library = Path(scratch).resolve() / "planted", ("--library", Path(scratch) / "library")
        planted.mkdir()
        source = {}
        for at in random.permutation(len(photos))[: round(PLANTED_SHARE * len(photos))]:
            for edit in random.choice(list(EDITS), 2, replace=False):
                copy = EDITS[edit](Image.open(photos[at]).convert("RGB"), random)
                copy.save(path := planted / f"{edit}-{at}.jpg", quality=40 if edit == "recompressed" else 88)
                source[str(path)] = str(photos[at])
        indexing = run(*INLIER, "index", planted, *sys.argv[1:], *library)
        scan = run(*INLIER, "duplicates", "--json", *library)
    groups = [json.loads(line) for line in scan.output.splitlines()]

    pairs = {frozenset(pair) for group in groups for pair in combinations(group["files"], 2)}
    missed = [copy for copy in source if frozenset((copy, source[copy])) not in pairs]
    originals = [[Path(source.get(path, path)) for path in pair] for pair in pairs]
    wrong = [(a, b) for a, b in originals if a.read_bytes() != b.read_bytes()]
    roles = {path: role for group in groups for path, role in zip(group["files"], group["roles"], strict=True)}
    smaller = [path for group in groups for path in group["remove"] if roles[path] == "smaller copy"]
    unsafe = [path for path in smaller if not Path(path).name.startswith("resized")]
    row("Planted copies found", f"{1 - len(missed) / len(source):.1%} of {len(source)}", "97%")
    row("Reported pairs that are right", f"{1 - len(wrong) / len(pairs):.1%} of {len(pairs)}", "99%")
    row("Planted copies suggested as the keeper", str(sum(group["keep"] in source for group in groups)))
    row("Suggested for removal as smaller", f"{len(smaller) - len(unsafe)} resized copies, {len(unsafe)} other files")
    row(
        "CPU of the scan",
        f"{scan.cpu / indexing.cpu:.2f} of indexing; {1000 * scan.cpu / len(photos):.1f} ms a photo",
        "1",
    )
    details = {
        "Missed": [Path(path).name for path in missed],
        "Wrong": sorted({(a.name, b.name) for a, b in wrong}),
        "Other": unsafe,
    }
    print(*(f"{name}: {items}" for name, items in details.items()), sep="\n", file=sys.stderr)

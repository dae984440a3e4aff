"""How many of the photos that show a small detail a box round it finds.

    python benchmarks/boxes.py LIBRARY QUERY...

For each query, boxes are drawn on inliers of its matches. A photo shows a box if it matches the whole query, and the
transform puts the box inside it. Each box is also searched with another picture's pixels in it, which should find none.
"""

import io
import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from measure import row
from PIL import Image

from inlier.engine.api import Library, Match, Reason, Region, read_picture
from inlier.engine.matching.outline import frame, project

SIDES = 0.1, 0.2  # of the picture's longer side


def shows(match: Match, box: Region) -> bool:
    assert match.homography is not None
    corners = project(match.homography, frame((box.width, box.height)) + (box.x, box.y))  # noqa: RUF005 (an array)
    return bool(((corners > 0) & (corners < (match.photo.width, match.photo.height))).all())


def found_in(library: Library, image: Image.Image, box: Region) -> dict[Path, Reason]:
    image.save(file := io.BytesIO(), "JPEG", quality=95)
    matches = library.search(file.getvalue(), region=box).matches
    return {match.path: match.reason for match in matches if match.verified}


def main(location: str, *queries: str) -> None:
    library, pick, counts = Library(location), random.Random(0), {side: Counter[str]() for side in SIDES}
    for query in queries:
        whole = [each for each in library.search(query).matches if each.inliers and each.verdict == "same subject"]
        image = Image.fromarray(read_picture(query).pixels)
        stranger = Image.fromarray(read_picture(pick.choice(library.photos()).path).pixels).resize(image.size)
        for share in SIDES if whole else ():
            side = int(share * max(image.size))
            centre = pick.choice(list(pick.choice(whole).inlier_lines))[0, :2]
            box = Region(*np.clip(centre - side / 2, 0, np.subtract(image.size, side)).astype(int).tolist(), side, side)
            showing = {match.path for match in whole if shows(match, box)}
            found = {path: reason for path, reason in found_in(library, image, box).items() if path in showing}
            (covered := image.copy()).paste(stranger.crop((box.x, box.y, box.x + side, box.y + side)), box[:2])
            alone = sum(reason is not Reason.SURROUNDINGS for reason in found.values())
            false = len(showing & found_in(library, covered, box).keys())
            counts[share].update(showing=len(showing), alone=alone, found=len(found), false=false)
    row("Side", "Photos that show it", "Found by the box alone", "With its surroundings", "Found with other pixels")
    for share, count in counts.items():
        row(f"{share:.0%}", *(str(count[name]) for name in ("showing", "alone", "found", "false")))


if __name__ == "__main__":
    main(*sys.argv[1:])

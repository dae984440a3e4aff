"""Writes one photo in every format, and a crop of it, for the frozen app's self-check: every_format.py FOLDER CROP"""

import sys
from pathlib import Path

import inlier.engine.images.decode  # noqa: F401 (it registers HEIC and JPEG XL)
from samples import crop, photo, save, write_dng

if __name__ == "__main__":
    folder, cat = Path(sys.argv[1]), photo("cat")
    for extension in ("jpg", "png", "tif", "gif", "bmp", "webp", "heic", "avif", "jxl", "jp2"):
        save(cat, folder / f"кот.{extension}")
    write_dng(folder / "кот.dng", preview_width=160)
    save(crop(cat, 0.4), Path(sys.argv[2]))

"""Writes one photo in every format, and a crop of it, for the frozen app's self-check: every_format.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
import tifffile

import inlier.engine.images.decode  # noqa: F401 (it registers HEIC)
from samples import crop, photo, save, write_dng, write_video

if __name__ == "__main__":
    folder, cat = Path(sys.argv[1], "photos"), photo("cat")
    for extension in ("jpg", "png", "tif", "gif", "bmp", "webp", "heic", "avif", "jxl", "jp2", "psd", "pdf"):
        save(cat, folder / f"кот.{extension}")
    write_dng(folder / "кот.dng", preview_width=160)
    tifffile.imwrite(folder / "кот.tiff", np.array(cat, np.float32) / 255, compression="lzw", predictor=True)
    write_video(folder / "кот.mkv", [cat.resize((450, 300))] * 3, codec="libx264")
    save(crop(cat, 0.4), folder.with_name("crop.jpg"))

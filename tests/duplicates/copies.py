"""What the tests of spares share."""

import os

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

from inlier.engine.api import Role
from samples import photo, save

WAYS = Image.Resampling
BIKE = photo("motorcycle")
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><stars>4</stars></x:xmpmeta>'


def spares(members):
    return {name for name, member in members.items() if member.safe_to_lose}


def keepers(members):
    return {name for name, member in members.items() if member.role is Role.KEEPER}


def resized(image, factor=0.6, way=WAYS.LANCZOS):
    return image.resize((round(image.width * factor), round(image.height * factor)), way)


def exif(taken="2020:01:01 10:00:00", **tags):
    block = Image.Exif()
    block[Base.Model] = "One"
    block[IFD.Exif] = {Base.DateTimeOriginal: taken} | {Base[name]: value for name, value in tags.items()}
    return block.tobytes()


def twins(root, *names):
    """Identical files, each newer than the one before."""
    for age, name in enumerate(names):
        os.utime(save(BIKE, root / name), (1e9 + 1e5 * age,) * 2)


def with_red_spot(image):
    pixels = np.array(image.convert("YCbCr"))
    pixels[200:208, 300:308, 2] = 200
    return Image.fromarray(pixels, "YCbCr").convert("RGB")

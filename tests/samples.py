"""Freely licensed photos that come with scikit-image, and the edits that people make to photos."""

import io
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib import resources

import cv2
import numpy as np
import tifffile
from PIL import Image, ImageDraw, ImageFont, ImageOps

from inlier.engine.model.file import shipped_model

FILES = {
    "astronaut": "astronaut.png",
    "brick": "brick.png",
    "camera": "camera.png",
    "cat": "chelsea.png",
    "coffee": "coffee.png",
    "coins": "coins.png",
    "galaxies": "hubble_deep_field.jpg",
    "grass": "grass.png",
    "motorcycle": "motorcycle_left.png",
    "rocket": "rocket.jpg",
    "tissue": "ihc.png",
}
OTHER_VIEW = "motorcycle_right.png"


def photo(name):
    with resources.files("skimage.data").joinpath(FILES.get(name, name)).open("rb") as file:
        return Image.open(file).convert("RGB")


def save(image, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **{"quality": 90, **options})
    return path


def fill(folder, names=tuple(FILES)):
    return [save(photo(name), folder / f"{name}.jpg") for name in names]


def crop(image, share, centre=(0.5, 0.5)):
    half = np.array(image.size) * share**0.5 / 2
    middle = np.array(image.size) * centre
    return image.crop((*np.rint(middle - half), *np.rint(middle + half)))


def write(image, text, place, size, **style):
    image = image.copy()
    ImageDraw.Draw(image).text(place, text, font=ImageFont.load_default(size), **{"fill": "white", **style})
    return image


def phone_shot(image, table="gravel.png"):
    """A print on a table, at a slant and in warm light."""
    width, height = image.size
    corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    tall = 520 * height / width
    seen = np.float32([[170, 70], [640, 110], [690, 90 + tall], [110, 60 + tall]])
    scene = np.array(photo(table).resize((800, int(tall) + 170)))
    warp = cv2.getPerspectiveTransform(corners, seen)
    cv2.warpPerspective(np.array(image), warp, scene.shape[1::-1], scene, borderMode=cv2.BORDER_TRANSPARENT)
    return Image.fromarray((cv2.GaussianBlur(scene, (0, 0), 0.8) * (0.9, 0.8, 0.65) + 10).astype(np.uint8))


def jpeg(image, quality=85):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return file.getvalue()


def blobs(seed, size=(200, 150)):
    """One of endlessly many unrelated pictures with plenty of keypoints."""
    random = np.random.default_rng(seed)
    layers = [cv2.resize(random.normal(0, 1, (n, n, 3)), size, interpolation=cv2.INTER_CUBIC) for n in (4, 12, 40)]
    return Image.fromarray((128 + 35 * sum(layers)).clip(0, 255).astype(np.uint8))


def prose(seed, lines=32):
    random = np.random.default_rng(seed)
    words = "the of and a to in is that it was for on are as with photo light river house morning people".split()  # noqa: SIM905
    text = "\n".join(" ".join(random.choice(words, 11)) for _ in range(lines))
    return write(Image.new("RGB", (900, 1200), "white"), text, (50, 50), 28, fill="black")


def screenshot(image, seed=0, ground="white"):
    screen = Image.new("RGB", (720, 1500), ground)
    screen.paste(prose(seed, 8).crop((30, 30, 750, 330)), (0, 1100))
    screen.paste(ImageOps.contain(image, (640, 700)), (40, 260))
    return write(screen, "9:41   Sat 2 Jan          LTE  87%", (30, 20), 42, fill="grey")


def run_sql(library, script):
    with closing(sqlite3.connect(library.location / "library.db")) as db:
        db.executescript(script)


def changed_model(**groups):
    """The shipped model, with each named group of tables passed through a function."""
    model = shipped_model()
    changed = {name: change(getattr(model.extractor, name)) for name, change in groups.items()}
    return replace(model, extractor=replace(model.extractor, **changed))


def wider(ternary):
    return replace(ternary, low=ternary.low - 3, high=ternary.high + 3)


def write_dng(path, preview_width):
    """A sensor that saw the cat, lying on its side, with a preview that is tinted so that it can be told apart."""
    colours = (np.array(photo("cat").resize((900, 600))) / 255) ** 2.2
    y, x = np.mgrid[:600, :900]
    preview = np.array(photo("cat").resize((preview_width, preview_width * 2 // 3))) * np.uint8([0, 1, 1])
    tags = [(50706, "B", 4, (1, 4, 0, 0)), (271, "s", 0, "Acme"), (272, "s", 0, "One"), (274, "H", 1, 6)]
    sensor_tags = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(path) as file:
        file.write(preview, subfiletype=1, subifds=1, extratags=tags, metadata=None)
        mosaic = (colours[y, x, y % 2 + x % 2] * 60000).astype(np.uint16)
        file.write(mosaic, photometric="cfa", subfiletype=0, extratags=sensor_tags, metadata=None)

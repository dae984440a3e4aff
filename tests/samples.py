"""Freely licensed photos that come with scikit-image, and the edits that people make to photos."""

import io
from importlib import resources

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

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

"""Freely licensed photos that come with scikit-image, and the edits that people make to photos."""

import io
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib import resources

import av
import cv2
import imagecodecs
import numpy as np
import tifffile
from PIL import Image, ImageDraw, ImageFont, ImageOps
from psd_tools import PSDImage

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
    if path.suffix == ".jxl":
        path.write_bytes(jxl(np.array(image), options.get("exif")))
    elif path.suffix == ".psd":
        PSDImage.frompil(image).save(path)
    else:
        image.save(path, **{"quality": 90, **options})
    return path


def jxl(pixels, exif=None, **options):
    """With any EXIF compressed, as cjxl writes it."""
    data = imagecodecs.jpegxl_encode(pixels, 95, effort=2, usecontainer=True, **options)
    box = b"brobExif" + imagecodecs.brotli_encode(bytes(4) + exif.removeprefix(b"Exif\0\0")) if exif else b""
    return data + ((len(box) + 4).to_bytes(4) + box if box else b"")


def write_video(path, frames, rate=10, codec="mpeg4", rotation=0, tags=None, **options):
    """`frames` are images of one size, with even sides."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file, av.open(file, "w", options={"movflags": "use_metadata_tags"}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream(codec, rate, options={"b": "1M", **options})
        stream.cctx.width, stream.cctx.height = frames[0].size
        stream.cctx.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in frames:
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
    return path


def pan(name, count=20, size=(320, 240)):
    """The frames of a camera that sweeps across a photo."""
    scene = photo(name).resize((size[0] * 3 // 2, size[1]))
    return [
        scene.crop((left, 0, left + size[0], size[1]))
        for left in np.linspace(0, size[0] // 2, count, dtype=int).tolist()
    ]


def write_pages(path, images):
    """A PDF or TIFF with a picture on each page."""
    pages = [Image.new("RGB", (620, 877), "white") for _ in images]
    for page, image in zip(pages, images, strict=True):
        page.paste(ImageOps.contain(image, (520, 420)), (50, 90))
    return save(pages[0], path, save_all=True, append_images=pages[1:], dpi=(75, 75), compression="jpeg")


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

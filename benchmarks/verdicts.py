"""Verdicts on families of pair that the judges were never trained on.

    python benchmarks/verdicts.py FOLDER [WRONG]

FOLDER holds photos that training did not see. The pairs that come out wrong are saved in the folder WRONG, if given.
Everything here is drawn by Pillow, and shares no code or lettering with the training examples.
"""

import io
import random
import sys
from collections.abc import Callable
from pathlib import Path

from measure import row
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from inlier.engine.api import Verdict, match, pictures_in

PAIRS = 30  # of each family
NAMES = "north south river stone garden market winter silver harbour meadow castle bridge forest valley".split()  # noqa: SIM905
Picture = Image.Image
Template = Callable[[random.Random, random.Random, Picture], Picture]  # (for the template, for the content, a photo)


def write(
    image: Picture, at: tuple[float, float], text: str, size: float, fill: str = "black", **style: object
) -> None:
    ImageDraw.Draw(image).text(at, text, fill, ImageFont.load_default(size), **style)


def words(source: random.Random, count: int) -> str:
    return " ".join(source.choices(NAMES, k=count))


def spreadsheet(fixed: random.Random, own: random.Random, _photo: Picture) -> Picture:
    image, varying = Image.new("RGB", (1440, 900), "white"), fixed.randrange(1, 6)
    image.paste("seagreen", (0, 0, 1440, 60))
    write(image, (20, 15), words(fixed, 9), 24, "white")
    for y in range(100, 880, 39):
        for column, x in enumerate(range(0, 1440, 240)):
            ImageDraw.Draw(image).rectangle((x, y, x + 240, y + 39), outline="silver")
            amount = (own if column == varying else fixed).uniform(1, 1e4)
            write(image, (x + 10, y + 8), f"{amount:,.2f}" if column else words(fixed, 2), 20)
    return image


def certificate(fixed: random.Random, own: random.Random, _photo: Picture) -> Picture:
    image = Image.new("RGB", (1400, 1000), "ivory")
    for x in range(0, 1400, 35):
        for y in (10, 930):
            ImageDraw.Draw(image).ellipse((x, y, x + 60, y + 60), outline="goldenrod", width=3)
    write(image, (700, 220), words(fixed, 2).upper(), 90, "darkred", anchor="mm")
    write(image, (700, 450), f"{words(own, 2).title()} {own.randrange(100, 999)}", 54, anchor="mm")
    for y in range(580, 820, 50):
        write(image, (700, y), words(fixed, 9), 28, anchor="mm")
    return image


def chart(fixed: random.Random, own: random.Random, _photo: Picture) -> Picture:
    image = Image.new("RGB", (1200, 800), "white")
    write(image, (100, 20), words(fixed, 6).title(), 40)
    for y in range(120, 721, 60):
        ImageDraw.Draw(image).line((100, y, 1150, y), "lightgrey")
        write(image, (30, y - 12), str(7200 - 10 * y), 22)
    for x in range(130, 1100, 110):
        image.paste("steelblue", (x, own.randrange(140, 680), x + 70, 720))
        write(image, (x, 735), words(fixed, 1), 22)
    return image


def game(fixed: random.Random, _own: random.Random, photo: Picture) -> Picture:
    image = ImageOps.fit(photo, (1280, 720))
    for x, y in ((20, 20), (980, 20), (20, 590), (980, 590)):
        ImageDraw.Draw(image).rounded_rectangle((x, y, x + 280, y + 110), 18, "midnightblue", "gold", 4)
        write(image, (x + 20, y + 15), f"{words(fixed, 2)}\n{fixed.randrange(10**7)}", 32, "white")
    return image


def stock_photo(fixed: random.Random, _own: random.Random, photo: Picture) -> Picture:
    image, mark, name = ImageOps.fit(photo, (900, 600)), Image.new("L", (1400, 1400)), words(fixed, 1) + "stock"
    for x in range(0, 1400, 330):
        for y in range(0, 1400, 170):
            write(mark, (x, y), name, 44, "#999999", stroke_width=1)
    image.paste("white", mask=mark.rotate(30).crop((250, 400, 1150, 1000)))
    return image


def greeting_card(fixed: random.Random, _own: random.Random, photo: Picture) -> Picture:
    image, oval = Image.new("RGB", (900, 1100), "darkgreen"), Image.new("L", (640, 720))
    for _ in range(200):
        star = fixed.randrange(900), fixed.randrange(1100), fixed.randrange(6, 24)
        ImageDraw.Draw(image).regular_polygon(star, fixed.randrange(3, 7), fill=fixed.choice(("gold", "white", "red")))
    ImageDraw.Draw(oval).ellipse((0, 0, 640, 720), 255)
    image.paste(ImageOps.fit(photo, oval.size), (130, 120), oval)
    write(image, (450, 970), words(fixed, 2).title(), 90, "white", anchor="mm")
    return image


def magazine(fixed: random.Random, own: random.Random, photo: Picture) -> Picture:
    image = ImageOps.fit(photo, (750, 1000))
    write(image, (375, 110), words(fixed, 1).upper(), 150, "crimson", anchor="mm", stroke_width=4, stroke_fill="white")
    for y in range(600, 900, 70):
        write(image, (30, y), words(own, 2), 40, "white")
    return image


def avatar(photo: Picture) -> Picture:
    image, circle = Image.new("RGB", (500, 500), "white"), Image.new("L", (460, 460))
    ImageDraw.Draw(circle).ellipse((0, 0, 460, 460), 255)
    image.paste(ImageOps.fit(photo, circle.size), (20, 20), circle)
    return image


def story(photo: Picture) -> Picture:
    image, small = (
        ImageOps.fit(photo, (720, 1280)).filter(ImageFilter.GaussianBlur(30)),
        ImageOps.contain(photo, (720, 900)),
    )
    image.paste(small, ((720 - small.width) // 2, (1280 - small.height) // 2))
    return image


def video_preview(photo: Picture) -> Picture:
    image = Image.blend(ImageOps.fit(photo, (640, 360)), Image.new("RGB", (640, 360)), 0.25)
    ImageDraw.Draw(image).regular_polygon((320, 180, 45), 3, 270, "white")
    image.paste("red", (0, 352, 400, 360))
    return image


def colour_negative(photo: Picture) -> Picture:
    bands = zip(ImageOps.invert(photo).split(), (0.7, 0.45, 0.3), strict=True)
    return Image.merge("RGB", [band.point(lambda level, mask=mask: (90 + level) * mask) for band, mask in bands])


TEMPLATES: list[Template] = [spreadsheet, certificate, chart, game, stock_photo, greeting_card, magazine]
EDITS: dict[str, Callable[[Picture], Picture]] = {
    "avatar": avatar,
    "story": story,
    "video preview": video_preview,
    "sepia": lambda photo: ImageOps.colorize(photo.convert("L"), "#301800", "#fff0d0"),
    "64 colours": lambda photo: photo.quantize(64).convert("RGB"),
    "equalised": ImageOps.equalize,
    "denoised": lambda photo: photo.filter(ImageFilter.MedianFilter(3)),
    "colour negative": colour_negative,
    "negative, from the back": lambda photo: ImageOps.mirror(colour_negative(photo)),
}


def jpeg(image: Picture, scale: float = 1) -> bytes:
    ImageOps.scale(image, scale, Image.Resampling.LANCZOS).save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def share_right(name: str, pairs: list[tuple[bytes, bytes]], wanted: Verdict, wrong: Path | None) -> str:
    right = 0
    for number, pair in enumerate(pairs):
        right += (found := match(*pair)).verdict is wanted
        if wrong and found.verdict is not wanted:
            for side, file in zip("ab", pair, strict=True):
                (wrong / f"{name} {number} {side} - {found.reason}.jpg").write_bytes(file)
    return f"{right} of {len(pairs)}"


def main(folder: Path, wrong: Path | None = None) -> None:
    photos = [Image.open(path).convert("RGB") for path in pictures_in(folder)[: 2 * PAIRS]]
    row("Template", "Other content is not verified", "A smaller copy is the same photo")
    for template in TEMPLATES:
        made = [template(random.Random(at // 2), random.Random(1000 + at), photo) for at, photo in enumerate(photos)]
        others = [(jpeg(a), jpeg(b)) for a, b in zip(made[::2], made[1::2], strict=True)]
        copies = [(jpeg(image, 0.6), jpeg(image)) for image in made[::2]]
        name = template.__name__.replace("_", " ")
        row(
            name,
            share_right(name, others, Verdict.SIMILAR, wrong),
            share_right(f"{name} copy", copies, Verdict.SAME_PHOTO, wrong),
        )
    row("Edit", "", "It is the same photo")
    for name, edit in EDITS.items():
        row(
            name,
            "",
            share_right(
                name, [(jpeg(edit(photo)), jpeg(photo)) for photo in photos[:PAIRS]], Verdict.SAME_PHOTO, wrong
            ),
        )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

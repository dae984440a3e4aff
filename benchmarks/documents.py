"""What videos and PDFs cost, and how well their pictures are found.

    python benchmarks/documents.py PHOTOS WORK

PHOTOS needs 1,200 photos. The videos pan and zoom over them, with shake and noise, in shots of 2 to 12 seconds.
"""

import ctypes
import io
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

import av
import cv2
import numpy as np
import psutil
import pypdfium2
from measure import INLIER, row, run, size_on_disk, yardstick
from PIL import Image, ImageOps
from pypdfium2 import raw as pdfium

from inlier.engine.api import Excerpt, Library, Position, Verdict, pictures_in, read_picture

MINUTES, RATE, SIZE = 3, 30, (1920, 1080)
ENCODINGS = {
    "phone": {"g": "30", "b": "16M", "bf": "1", "sc_threshold": "0"},  # a keyframe each second
    "export": {"g": "250"},  # x264's own choice
}
PAGES, A4, ASKED = 500, (595, 842), 40
LAYOUTS = [
    [(50, 420, 495, 370)],
    [(50, 590, 240, 200), (305, 590, 240, 200)],
    [(50 + 170 * n, 660, 155, 130) for n in range(3)],
]


def shots(photos: list[Path], random: np.random.Generator) -> Iterator[np.ndarray]:
    noise = random.integers(7, size=(2 * SIZE[1], SIZE[0]), dtype=np.uint8)
    for photo in map(cv2.imread, photos):
        whole, length = np.array(photo.shape[1::-1]), int(RATE * random.uniform(2, 12))
        zooms, places = random.uniform(0.45, 0.95, 2) * min(whole / SIZE), random.uniform(0, 1, (2, 2))
        for number, zoom, place in zip(
            range(length), np.linspace(*zooms, length), np.linspace(*places, length), strict=False
        ):
            x, y = place * (whole - zoom * np.array(SIZE)) + 1.5 * np.sin([number / 9, number / 7])
            warp, flags = np.array([[zoom, 0, x], [0, zoom, y]]), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
            frame = cv2.cvtColor(cv2.warpAffine(photo, warp, SIZE, flags=flags), cv2.COLOR_BGR2YUV_I420)
            frame[: SIZE[1]] = cv2.add(frame[: SIZE[1]], noise[random.integers(SIZE[1]) :][: SIZE[1]])
            yield frame


def write_video(file: Path, photos: list[Path], options: dict[str, str]) -> None:
    with av.open(file, "w") as container:
        stream = container.add_stream("libx264", RATE, options={"preset": "superfast", **options})
        stream.cctx.width, stream.cctx.height = SIZE
        for _, frame in zip(range(60 * MINUTES * RATE), shots(photos, np.random.default_rng(0)), strict=False):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "yuv420p")))
        container.mux(stream.encode())


def write_pdf(file: Path, photos: list[Path]) -> None:
    """Each page has one, two or three photos, above lines of type."""
    pdf, random = pypdfium2.PdfDocument.new(), np.random.default_rng(0)
    for number in range(PAGES):
        page, layout = pdf.new_page(*A4), LAYOUTS[number % 3]
        for photo, (x, y, width, height) in zip(photos_of_page(photos, number), layout, strict=False):
            ImageOps.fit(Image.open(photo).convert("RGB"), (3 * width, 3 * height)).save(jpeg := io.BytesIO(), "JPEG")
            image = pypdfium2.PdfImage.new(pdf)
            image.load_jpeg(jpeg, inline=True)
            image.set_matrix(pypdfium2.PdfMatrix().scale(width, height).translate(x, y))
            page.insert_obj(image)
        for y in range(layout[0][1] - 25, 50, -14):
            words = ("".join(random.choice([*"etaoinshrdlu"], random.integers(2, 9))) for _ in range(19))
            text = pdfium.FPDFPageObj_NewTextObj(pdf, b"Times-Roman", 11)
            pdfium.FPDFText_SetText(text, (ctypes.c_ushort * 400)(*map(ord, " ".join(words))))
            pdfium.FPDFPageObj_Transform(text, 1, 0, 0, 1, 50, y)
            pdfium.FPDFPage_InsertObject(page, text)
        page.gen_content()
    pdf.save(file)


def photos_of_page(photos: list[Path], number: int) -> list[Path]:
    return photos[6 * (number // 3) + (0, 1, 3)[number % 3] :][: 1 + number % 3]


def indexed(folder: Path, location: Path) -> tuple[float, int]:
    """Give the CPU seconds and the bytes. The whole computer's time is taken, since the renderer is a grandchild."""
    shutil.rmtree(location, ignore_errors=True)
    before = psutil.cpu_times()
    run(*INLIER, "index", folder, "--library", location)
    after = psutil.cpu_times()
    return sum(getattr(after, kind) - getattr(before, kind) for kind in ("user", "nice", "system")), size_on_disk(
        location
    )


def as_jpeg(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


def report_finds(name: str, location: Path, queries: list[tuple[bytes, Position]]) -> None:
    with Library(location) as library:
        library.warm_up()
        results = [library.search(query) for query, _ in queries]
    firsts = [(each.matches[0], wanted) for each, (_, wanted) in zip(results, queries, strict=False)]
    found = [(match, wanted) for match, wanted in firsts if match.verified]
    placed = sum(
        match.page == wanted.page and abs((match.time or 0) - (wanted.time or 0)) <= 1 for match, wanted in found
    )
    same = mean(match.verdict is Verdict.SAME_PHOTO for match, _ in firsts)
    shares = (f"{share:.2f}" for share in (len(found) / len(queries), placed / len(queries), same))
    row(name, *shares, f"{median(each.seconds for each in results):.2f} s")


def main(folder: Path, work: Path) -> None:
    random, photos = np.random.default_rng(1), pictures_in(folder)
    photos = [photos[at] for at in random.permutation(len(photos))]
    large = [photo for photo in photos if min(Image.open(photo).size) >= 480]
    files = {name: work / name / "clip.mp4" for name in ENCODINGS} | {"book": work / "book" / "book.pdf"}
    for name, file in files.items():
        if not file.exists():
            file.parent.mkdir(parents=True)
            write_pdf(file, photos) if name == "book" else write_video(file, large, ENCODINGS[name])
    (work / "one").mkdir(exist_ok=True)
    shutil.copy(photos[0], work / "one")
    unit, (start, empty) = yardstick(photos), min(indexed(work / "one", work / "library") for _ in range(2))
    row(f"A yardstick is {1000 * unit:.0f} ms", "Yardsticks", "MB")
    for name, file in files.items():
        (cpu, size), count = indexed(file.parent, work / f"{name} library"), PAGES if name == "book" else MINUTES
        row(name, f"{(cpu - start) / unit / count:.2f}", f"{(size - empty) / count / 1e6:.3f}")

    row("Query", "Found", "At its place", "As the same photo", "Median time")
    for name in ENCODINGS:  # A crop of a pan is in many frames, so its place means little.
        moments = [Position(time=time) for time in random.uniform(0, 60 * MINUTES - 1, ASKED).tolist()]
        stills = [Image.fromarray(read_picture(Excerpt(files[name], *at), 1280).pixels) for at in moments]
        report_finds(f"{name}: frames", work / f"{name} library", [*zip(map(as_jpeg, stills), moments, strict=False)])
        crops = [as_jpeg(still.crop((300, 150, 1000, 620))) for still in stills]
        report_finds(f"{name}: crops", work / f"{name} library", [*zip(crops, moments, strict=False)])
    for count in (1, 2, 3):
        numbers = range(count - 1, 3 * ASKED, 3)
        queries = [(photos_of_page(photos, number)[-1].read_bytes(), Position(number + 1)) for number in numbers]
        report_finds(f"book: one of {count} photos on a page", work / "book library", queries)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

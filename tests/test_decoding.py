import io
import struct
import zlib
from datetime import datetime

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from inlier.engine.api import UnreadablePicture, Verdict, read_picture
from inlier.engine.images import decode, raster
from samples import jpeg, photo, save, write_dng

CAT = photo("cat")


def error_from(picture, expected=CAT):
    assert (picture.width, picture.height) == expected.size
    return np.abs(picture.pixels - np.array(expected.convert("RGB"), int)).mean()


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.jpg", "RGB", {"progressive": True}),
        ("a.JPEG", "CMYK", {}),
        ("a.mpo", "RGB", {"save_all": True, "append_images": [CAT.rotate(180)]}),
        ("a.png", "P", {}),
        ("a.tif", "RGB", {"save_all": True, "append_images": [CAT.rotate(180)], "compression": "jpeg"}),
        ("a.gif", "RGB", {"save_all": True, "append_images": [CAT.rotate(180)]}),
        *(
            (f"a.{extension}", "RGB", {})
            for extension in ("webp", "bmp", "HEIC", "avif", "jxl", "jp2", "j2c", "tga", "ppm", "psd")
        ),
        *((f"wrong.{extension}", "RGB", {"format": "PNG"}) for extension in ("jpg", "nef")),
    ],
)
def test_format_is_read_and_indexed(tmp_path, library, quick, name, mode, options):
    path = save(CAT.convert(mode), tmp_path / "photos" / name, **options)
    assert error_from(read_picture(path), CAT.convert(mode)) < 4
    library.index(path.parent)
    assert library.search(jpeg(CAT)).matches[0].verdict is Verdict.SAME_PHOTO


def test_cheap_reduced_form_is_taken_only_where_it_is_enough():
    data = jpeg(CAT.resize((4030, 2690)))
    shapes = [decode.decode(data, lambda *_: 640 / 4030, enough=enough).pixels.shape for enough in (1, 0.78)]
    assert shapes == [(427, 640, 3), (337, 504, 3)]


def test_motion_photo_is_its_still():
    picture = read_picture(jpeg(CAT) + b"\0\0\0\x18ftypmp42" + bytes(5000))
    assert error_from(picture) < 4
    assert not picture.damaged


def test_one_bit_scan_is_averaged_not_thinned(tmp_path):
    CAT.resize((1804, 1200)).convert("1").save(tmp_path / "scan.tif", compression="group4")
    assert np.abs(read_picture(tmp_path / "scan.tif", 451).pixels[..., 0] - np.array(CAT.convert("L"), int)).mean() < 10


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "webp", "heic", "avif"])
def test_every_orientation_comes_out_upright(tmp_path, extension, orientation):
    small = CAT.resize((150, 100))
    small.getexif()[Base.Orientation] = orientation
    exif = small.getexif().tobytes()
    path = tmp_path / f"turned.{extension}"
    small.save(path, exif=exif, **({} if extension == "tif" else {"quality": 95}))
    assert error_from(read_picture(path), ImageOps.exif_transpose(small)) < 5


@pytest.mark.parametrize("order", "<>")
def test_sixteen_bit_grey_is_scaled(tmp_path, order):
    grey = CAT.convert("L")
    tifffile.imwrite(tmp_path / "deep.tif", np.array(grey, np.uint16) * 257, byteorder=order)
    assert error_from(read_picture(tmp_path / "deep.tif"), grey) == 0


def test_transparency_hides_its_colours_and_shows_black_and_white(tmp_path):
    pixels = np.dstack([np.array(CAT), np.zeros((300, 451), np.uint8)])
    pixels[0, :2] = (0, 0, 0, 255), (255, 255, 255, 255)
    shown = read_picture(save(Image.fromarray(pixels), tmp_path / "logo.png")).pixels
    assert shown[0, :2, 0].tolist() == [0, 255]
    assert (shown[1:] == 128).all()


@pytest.mark.parametrize("name", ["shot.DNG", "renamed.jpg"])
@pytest.mark.parametrize(("preview_width", "from_preview"), [(150, False), (660, True)])
def test_raw_uses_its_preview_only_if_that_is_large_enough(tmp_path, name, preview_width, from_preview):
    write_dng(tmp_path / name, preview_width)
    picture = read_picture(tmp_path / name, 640)
    assert (picture.width, picture.height, picture.metadata.camera) == (600, 900, "Acme One")
    assert (picture.pixels[..., 0].max() == 0) == from_preview
    upright = np.array(CAT.rotate(-90, expand=True).resize(picture.pixels.shape[1::-1]))
    assert np.corrcoef(picture.pixels[..., 1].ravel(), upright[..., 1].ravel())[0, 1] > 0.9


@pytest.mark.parametrize("extension", ["jpg", "heic", "png", "webp", "avif", "jxl"])
def test_date_camera_and_place_are_stored(tmp_path, library, quick, extension):
    exif = Image.Exif()
    exif.update({Base.Make: "Canon", Base.Model: "Canon EOS 6D"})
    exif[IFD.Exif] = {Base.DateTimeOriginal: "2019:06:06 07:29:51"}
    exif[IFD.GPSInfo] = {1: "S", 2: (33, 51, 36), 3: "E", 4: (151, 12, 0)}
    library.index(save(CAT, tmp_path / "photos" / f"a.{extension}", exif=exif.tobytes()).parent)
    (stored,) = library.photos()
    assert (stored.taken, stored.camera) == (datetime(2019, 6, 6, 7, 29, 51), "Canon EOS 6D")
    assert stored.place == pytest.approx((-33.86, 151.2))


def test_exif_whose_tags_overlap_is_read(tmp_path):
    """Some cameras point tags at bytes that others use too."""
    text = b"Acme One".ljust(400, b"\0")
    tags = b"".join(struct.pack("<HHII", tag, 2, 400 - at, 62) for at, tag in enumerate((270, 271, 272, 305)))
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 4) + tags + bytes(4) + text + bytes(1200)
    assert read_picture(save(CAT, tmp_path / "a.jpg", exif=exif)).metadata.camera == "Acme One"


@pytest.mark.parametrize("exif", [b"Exif\0\0II*\0\xff\xff\xff\x7fgarbage", b"Exif\0\0nonsense"])
def test_garbled_exif_costs_nothing(tmp_path, exif):
    assert error_from(read_picture(save(CAT, tmp_path / "a.jpg", exif=exif))) < 4


@pytest.mark.parametrize("progressive", [False, True])
def test_truncated_jpeg_is_indexed_as_far_as_it_goes(tmp_path, library, quick, progressive):
    path = save(CAT, tmp_path / "photos" / "cut.jpg", progressive=progressive)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    library.index(path.parent)
    best = library.search(jpeg(CAT)).matches[0]
    assert best.verified
    assert best.photo.damaged
    assert library.status().damaged == 1
    assert Image.open(io.BytesIO(library.thumbnail(best.photo))).width == 256


def png_claiming(width, height):
    file = io.BytesIO()
    Image.new("1", (8, 8)).save(file, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + file.getvalue()[24:29]
    return file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<html>not found</html>", "not a picture"),
        (png_claiming(500, 500), "damaged"),
        (png_claiming(25_000, 20_000), "400 megapixels"),
        (png_claiming(90_000, 90_000), "400 megapixels"),
    ],
)
def test_bad_file_gets_its_reason(data, reason):
    with pytest.raises(UnreadablePicture, match=reason):
        read_picture(data)


def test_only_large_decodes_wait_their_turn(tmp_path, monkeypatch):
    class Turns:
        taken = 0

        def __enter__(self):
            self.taken += 1

        def __exit__(self, *_):
            pass

    monkeypatch.setattr(raster, "LARGE", 100_000)
    for name, expected in (("reducible.jpg", 0), ("whole.png", 1)):
        decode.decode(save(CAT, tmp_path / name), lambda *_: 0.2, turns := Turns())
        assert bool(turns.taken) == expected


def test_very_long_strip_is_indexed_and_found(tmp_path, library, quick):
    strip = Image.new("RGB", (790, 36861), "grey")
    strip.paste(photo("astronaut").resize((790, 790)), (0, 30000))
    library.index(save(strip, tmp_path / "photos" / "strip.jpg").parent)
    assert library.search(jpeg(photo("astronaut"))).matches[0].verified

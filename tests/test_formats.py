"""The kinds of still that plain decoders refuse or get wrong."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from PIL.ExifTags import Base
from skimage.color import rgb2lab

from inlier.engine.api import UnreadablePicture, read_picture
from inlier.engine.images.decode import opened
from inlier.engine.images.heif_tiles import reduced_grid
from samples import jpeg, jxl, photo, save

CAT = photo("cat").resize((150, 100))
RGB = np.array(CAT)
LIGHT = np.where(RGB < 10.3, RGB / 255 / 12.92, ((RGB / 255 + 0.055) / 1.055) ** 2.4)
LAB = rgb2lab(RGB, illuminant="D65")
LAB16 = np.rint(LAB * (655.35, 256, 256)).astype(np.int32).astype(np.uint16)
OPAQUE = np.full((100, 150, 1), 65535, np.uint16)
PALETTED = CAT.quantize(256)
PALETTE = np.reshape(PALETTED.getpalette(), (-1, 3)).T.astype(np.uint16)
DEEP = RGB.astype(np.uint16) * 257
# From linear sRGB, as ITU-R BT.2087 and SMPTE EG 432-1 give them.
TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
TO_P3 = np.array([[0.8225, 0.1774, 0], [0.0332, 0.9669, 0], [0.0171, 0.0724, 0.9108]])


def error_of(source, expected=RGB):
    pixels = read_picture(source).pixels
    assert pixels.shape == np.shape(expected)
    return np.abs(pixels - np.array(expected, int)).mean()


def tiff(samples, **options):
    tifffile.imwrite(file := io.BytesIO(), samples, **options)
    return file.getvalue()


def srgb_levels(light):
    return np.rint(255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light.clip(0) ** (1 / 2.4) - 0.055))


def pq(light):
    power = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)


def hlg(light):
    shown = light * 203 / 1000
    scene = shown * (shown @ (0.2627, 0.678, 0.0593))[..., None].clip(1e-9) ** (-0.2 / 1.2)
    return np.where(
        scene < 1 / 12, np.sqrt(3 * scene), 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
    )


def chunk(name, payload):
    return len(payload).to_bytes(4) + name + payload + zlib.crc32(name + payload).to_bytes(4)


def png(image, **options):
    image.save(file := io.BytesIO(), "PNG", **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (LAB16, {"photometric": "cielab", "compression": "lzw"}),
        (np.dstack([LAB16, OPAQUE]), {"photometric": "cielab", "extrasamples": ["unassalpha"]}),
        ((LAB16 >> 8).astype(np.uint8) ^ np.uint8([0, 128, 128]), {"photometric": "icclab"}),
        (RGB.astype(np.float32) / 255, {"compression": "zlib", "predictor": True}),
        (RGB.astype(np.float16) / 255, {"byteorder": ">"}),
        (np.moveaxis(DEEP, 2, 0), {"planarconfig": "separate", "photometric": "rgb", "tile": (16, 48)}),
        (DEEP >> 4, {"bitspersample": 12}),
        (np.dstack([DEEP, 0 * OPAQUE]), {"photometric": "rgb", "extrasamples": ["unspecified"]}),  # a scan's infrared
        (np.dstack([~DEEP, 0 * OPAQUE]), {"photometric": "separated"}),
        (np.array(PALETTED), {"photometric": "palette", "colormap": PALETTE}),
        (np.array(PALETTED), {"photometric": "palette", "colormap": PALETTE * 257}),
        (RGB, {"compression": "jpegxl", "bigtiff": True}),
        (np.rot90(DEEP), {"extratags": [(Base.Orientation, "H", 1, 6)]}),
    ],
)
def test_tiff_as_scanners_and_editors_write_it(samples, options):
    assert error_of(tiff(samples, **options)) < 3.5


def test_premultiplied_alpha_is_undone():
    half = tiff(np.dstack([DEEP // 2, OPAQUE // 2]), photometric="rgb", extrasamples=["assocalpha"])
    assert error_of(half, RGB // 2 + 64) < 2


def test_thumbnails_in_a_tiff_are_no_pages(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(RGB[::4, ::4], subfiletype=1)
        file.write(RGB)
    assert (error_of(tmp_path / "a.tif"), read_picture(tmp_path / "a.tif").pages) == (0, None)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (tiff(LAB.astype(np.float32), photometric="cielab"), "not supported"),
        (b"gimp xcf v011" + bytes(500), "not supported"),
        (tiff(DEEP)[:9000], "damaged"),
    ],
    ids=["float Lab", "GIMP", "cut"],
)
def test_sound_file_is_not_called_damaged(data, reason):
    with pytest.raises(UnreadablePicture, match=reason):
        read_picture(data)


def test_png_with_large_chunks():
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", "<history/>" * 300_000, zip=True)
    assert error_of(png(CAT, pnginfo=notes, icc_profile=bytes(2_000_000))) == 0


def test_png_is_turned_by_exif_after_its_pixels():
    exif, data = Image.Exif(), png(CAT.rotate(90, expand=True))
    exif[Base.Orientation] = 6
    late = data[:-12] + chunk(b"eXIf", exif.tobytes()[6:]) + data[-12:]
    assert error_of(late) == 0
    with opened(late) as concerned, opened(data) as plain:
        assert (concerned.was_misread, plain.was_misread) == (True, False)


def test_jxl_is_turned_by_its_codestream_alone():
    exif = Image.Exif()
    exif[Base.Orientation] = 6
    assert error_of(jxl(RGB, exif.tobytes())) < 3
    CAT.rotate(90, expand=True).save(sideways := io.BytesIO(), "JPEG", quality=95, exif=exif)
    assert error_of(imagecodecs.jpegxl_encode_jpeg(sideways.getvalue())) < 3


@pytest.mark.parametrize("samples", [DEEP, RGB.astype(np.float32) / 255, np.dstack([DEEP, OPAQUE])], ids=lambda _: "")
def test_deep_jxl(samples):
    assert error_of(jxl(samples, transfer=13)) < 3


@pytest.mark.parametrize("recorded", [(100, 150), (150, 100)])
def test_heic_without_a_turning_box_goes_by_exif_unless_its_pixels_were_turned(tmp_path, recorded):
    exif, is_sideways = Image.Exif(), recorded == (100, 150)
    exif[Base.Orientation] = 1
    exif[Base.ExifOffset] = {Base.ExifImageWidth: 100, Base.ExifImageHeight: 150}
    data = save(CAT.rotate(90 * is_sideways, expand=True), tmp_path / "a.heic", exif=exif.tobytes()).read_bytes()
    tag = struct.pack(">HHIH", Base.Orientation, 3, 1, 1)
    assert tag in data
    assert error_of(data.replace(tag, tag[:-1] + b"\6")) < 4


@pytest.mark.parametrize(
    ("primaries", "transfer", "signal"),
    [(9, 16, pq(LIGHT @ TO_2020.T)), (9, 18, hlg(LIGHT @ TO_2020.T)), (12, 13, srgb_levels(LIGHT @ TO_P3.T) / 255)],
    ids=["PQ", "HLG", "P3"],
)
@pytest.mark.parametrize("kind", ["avif", "heic", "png"])
def test_hdr_and_wide_colours_come_out_as_srgb(tmp_path, kind, primaries, transfer, signal):
    levels = np.rint(255 * signal).astype(np.uint8)
    if kind == "avif":
        data = imagecodecs.avif_encode(
            np.rint(1023 * signal).astype(np.uint16),
            100,
            speed=10,
            bitspersample=10,
            primaries=primaries,
            transfer=transfer,
        )
    elif kind == "heic":
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 6}
        data = save(Image.fromarray(levels), tmp_path / "a.heic", quality=-1, chroma=444, **codes).read_bytes()
    else:
        data = (
            (data := png(Image.fromarray(levels)))[:33] + chunk(b"cICP", bytes([primaries, transfer, 0, 1])) + data[33:]
        )
    assert error_of(data) < 2 < np.abs(levels - RGB.astype(int)).mean()


def test_profile_that_only_mentions_srgb_is_applied():
    """As Samsung's "DCI-P3 D65 Gamut with sRGB Transfer". This one is sRGB with red and blue changed over."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    data = png(CAT, icc_profile=swapped)
    assert error_of(data, RGB[..., ::-1]) < 1
    with opened(data) as concerned, opened(png(CAT, icc_profile=profile)) as plain:
        assert (concerned.was_misread, plain.was_misread) == (True, False)


@pytest.mark.parametrize("is_mosaic", [False, True])
def test_dng_with_jxl_data_is_developed(is_mosaic):
    to_srgb = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057]
    matrix = [each for value in to_srgb for each in (round(value * 10_000), 10_000)]
    tags = [(50706, "B", 4, (1, 7, 0, 0)), (50708, "s", 0, "Acme"), (50721, "2i", 9, matrix), (50728, "2I", 3, [1] * 6)]
    sensor, options = np.rint(LIGHT * 65535).astype(np.uint16), {"photometric": 34892, "planarconfig": "contig"}
    if is_mosaic:  # with each colour's samples together
        y, x = np.ix_(np.r_[0:100:2, 1:100:2], np.r_[0:150:2, 1:150:2])
        pattern = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50975, "H", 1, 2), (52547, "H", 1, 2)]
        sensor, options = sensor[y, x, y % 2 + x % 2], {"photometric": "cfa", "extratags": pattern}
    with tifffile.TiffWriter(file := io.BytesIO()) as dng:
        dng.write(0 * RGB[::5, ::5], subfiletype=1, subifds=1, extratags=tags, metadata=None)
        dng.write(sensor, compression=52546, subfiletype=0, metadata=None, **options)
    assert error_of(file.getvalue()) < 6


def test_sixteen_bit_pgm_is_scaled():
    grey = np.array(ImageOps.grayscale(CAT))
    assert error_of(b"P5 150 100 4095\n" + (grey.astype(">u2") << 4).astype(">u2").tobytes(), np.dstack([grey] * 3)) < 1


def test_pictures_are_known_by_content_and_other_files_are_counted(tmp_path, library, quick):
    root = save(CAT, tmp_path / "photos" / "a.jpg").parent
    for name in ("no extension", "pano.insp", "FILE0001.CHK", "tweet.jpg_large", "half.jpg.part"):
        (root / name).write_bytes(jpeg(CAT))
    for name in ("a.txt", "b.TXT", "drawing.xcf", "README", ".DS_Store", "a.xmp", "lost.xmp"):
        (root / name).write_text("words")
    library.index(root)
    status = library.status()
    assert (status.photos, status.skipped) == (5, ())
    assert status.not_indexed == {".txt": 2, "": 1, ".part": 1, ".xcf": 1, ".xmp": 1}
    library.remove(root)
    assert library.status().not_indexed == {}


def tiled_heic(orientation=1, **options):
    exif, file = Image.Exif(), io.BytesIO()
    exif[Base.Orientation] = orientation
    options |= {"tile_size": 256, "quality": 70, "enc_params": {"preset": "ultrafast"}}
    photo("coffee").resize((600, 404)).save(file, "HEIF", exif=exif.tobytes(), **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("orientation", "options"),
    [
        *((orientation, {}) for orientation in range(1, 9)),
        (1, {"chroma": 444}),
        (1, {"matrix_coefficients": 1, "full_range_flag": 0}),
        (1, {"matrix_coefficients": 9}),
    ],
)
def test_tiles_of_a_heic_shrink_to_what_libheif_shows(orientation, options):
    file = tiled_heic(orientation, **options)
    whole = Image.open(io.BytesIO(file))
    small = reduced_grid(file, whole.size, (100, 100))
    assert small.size == tuple(side // 4 for side in whole.size)
    assert np.abs(np.asarray(small, int) - whole.resize(small.size, Image.Resampling.BOX)).mean() < 1.5
    assert np.array_equal(read_picture(file, 150).pixels, small)
    assert (whole.height > whole.width) == (orientation > 4)


def test_garbled_tiles_are_left_to_libheif():
    file, random, outcomes = tiled_heic(), np.random.default_rng(0), set()
    assert reduced_grid(file[:-500], (600, 404), (100, 100)) is None
    for _ in range(150):
        garbled = bytearray(file)
        garbled[random.integers(file.index(b"mdat"))] = random.choice([0, 1, 255, random.integers(256)])
        small = reduced_grid(bytes(garbled), (600, 404), (100, 100))
        outcomes.add(small and small.size)
    assert outcomes == {None, (150, 101)}


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_garbled_png_is_never_read_as_other_pixels(mode):
    CAT.convert(mode).save(file := io.BytesIO(), "PNG")
    data, random = file.getvalue(), np.random.default_rng(0)
    assert np.array_equal(read_picture(data).pixels, RGB)
    for at in random.integers(100, len(data) - 100, 20):
        for garbled in (data[:at], data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]):
            with pytest.raises(UnreadablePicture):
                read_picture(garbled)

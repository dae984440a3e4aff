"""Files with several pictures: as the library's, and as queries."""

import errno
import io
import shutil
import struct
import sys
import wave
import zlib
from queue import LifoQueue
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image, ImageOps

from inlier.engine.api import (
    Excerpt,
    Library,
    Network,
    Position,
    Stage,
    UnreadablePicture,
    Verdict,
    match,
    read_picture,
    repair,
)
from inlier.engine.errors import PassingFault
from inlier.engine.images import animation, document, pdf, pdf_renderer
from inlier.engine.images.decode import decode, decode_all, opened
from inlier.engine.images.raster import Need
from inlier.engine.indexing import workers
from samples import (
    blobs,
    changed_model,
    crop,
    jpeg,
    pan,
    phone_shot,
    photo,
    run_sql,
    save,
    screenshot,
    wider,
    write_pages,
    write_video,
)

FRAMES = [*pan("coffee"), *pan("rocket"), *pan("motorcycle")]  # ten a second
PAGES = [photo(name) for name in ("cat", "astronaut", "tissue")]


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """Tests must not change it."""
    root = tmp_path_factory.mktemp("shelf")
    write_video(root / "a trip.mp4", FRAMES, codec="libx264")
    write_pages(root / "book.pdf", PAGES)
    write_pages(root / "scans.tif", [photo("coins"), photo("camera")])
    save(photo("galaxies"), root / "still.jpg")
    with Library(tmp_path_factory.mktemp("library")) as library:
        library.stages = []
        library.index(root, on_progress=lambda at: library.stages.append((at.stage, at.total)))
        library.root = root
        yield library


def times_kept(file):
    return [picture.position.time for picture in decode_all(file, Need(), lambda: None)]


def best_of(library, query):
    found = library.search(query).matches[0]
    return found.path.name, found.position, found.verdict


def pdf_of(*streams, trailer=b""):
    """A page with the first stream as its content. Each may draw the next as /X."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Count 1/Kids[3 0 R]>>"]
    objects.append(
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>>>"
    )
    for number, stream in enumerate(map(zlib.compress, streams), 5):
        head = b"/Subtype/Form/BBox[0 0 600 800]/Resources<</XObject<</X %d 0 R>>>>" % number
        objects.append(b"<<%s/Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (head, len(stream), stream))
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R" + trailer + b">>\n%%EOF"


def test_each_file_is_one_photo_and_stills_come_first(shelf):
    extents = {each.path.name: (each.pages, each.duration) for each in shelf.browse()}
    assert extents == {
        "a trip.mp4": (None, 6),
        "book.pdf": (3, None),
        "scans.tif": (2, None),
        "still.jpg": (None, None),
    }
    reading = [stage for stage in dict.fromkeys(shelf.stages) if stage[0] in (Stage.READING, Stage.PAGING)]
    assert (reading, shelf.status().photos) == ([(Stage.READING, 2), (Stage.PAGING, 2)], 4)


def test_page_is_found_and_can_be_shown(shelf):
    assert best_of(shelf, jpeg(crop(photo("camera"), 0.5))) == ("scans.tif", Position(2), Verdict.SAME_PHOTO)
    found = shelf.search(jpeg(phone_shot(PAGES[1]))).matches[0]
    assert (found.path.name, str(found.position), found.verified) == ("book.pdf", "page 2", True)
    page = read_picture(found.photo.source)
    assert (page.width, page.height) == (found.photo.width, found.photo.height)
    assert match(jpeg(PAGES[1]), jpeg(Image.fromarray(page.pixels))).verified


@pytest.mark.parametrize("number", [7, 33, 58])
def test_still_finds_its_very_frame_and_the_video_is_listed_once(shelf, number):
    matches = shelf.search(jpeg(FRAMES[number])).matches
    assert (matches[0].path.name, matches[0].time, matches[0].verdict) == (
        "a trip.mp4",
        number / 10,
        Verdict.SAME_PHOTO,
    )
    assert len({found.path for found in matches}) == len(matches)
    assert np.abs(read_picture(matches[0].photo.source).pixels - np.array(FRAMES[number], int)).mean() < 5


def test_screenshot_of_a_player_finds_its_frame(shelf):
    assert best_of(shelf, jpeg(screenshot(FRAMES[47], ground="black"))) == (
        "a trip.mp4",
        Position(time=4.7),
        Verdict.SAME_PHOTO,
    )


def test_offline_video_gives_its_indexed_frame(shelf, monkeypatch):
    monkeypatch.setattr("inlier.engine.search.moments.is_at_hand", lambda _: False)
    found = shelf.search(jpeg(FRAMES[33])).matches[0]
    assert found.verified
    assert 2 <= found.time < 4


def test_match_finds_the_page_or_moment(shelf):
    assert match(jpeg(crop(PAGES[2], 0.6)), shelf.root / "book.pdf").page == 3
    assert match(shelf.root / "book.pdf", jpeg(PAGES[2])).query_position == Position(3)
    assert match(jpeg(FRAMES[33]), shelf.root / "a trip.mp4").time == 3.3


def test_every_picture_of_a_query_is_searched_for(shelf, indexed):
    def found(name):
        return {
            each.path.stem: each.query_position for each in indexed.search(shelf.root / name).matches if each.verified
        }

    assert found("book.pdf") == {"cat": Position(1), "astronaut": Position(2), "tissue": Position(3)}
    assert {name: at.time // 2 for name, at in found("a trip.mp4").items()} == {
        "coffee": 0,
        "rocket": 1,
        "motorcycle": 2,
    }
    assert best_of(shelf, (shelf.root / "book.pdf").read_bytes()) == ("book.pdf", Position(1), Verdict.IDENTICAL)
    assert best_of(indexed, Excerpt(shelf.root / "book.pdf", page=3))[0] == "tissue.jpg"


def test_sheet_of_prints_finds_each(tmp_path, library, quick):
    sheet = Image.new("RGB", (2400, 3000), "white")
    for seed in range(20):
        save(image := blobs(seed, (400, 300)), tmp_path / "photos" / f"{seed}.jpg")
        sheet.paste(
            image.rotate(seed % 5 - 2, expand=True, fillcolor="white"), (90 + seed % 4 * 590, 130 + seed // 4 * 590)
        )
    library.index(tmp_path / "photos")
    found = [each for each in library.search(jpeg(sheet)).matches if each.verified]
    assert len(found) == 20
    for each in found:
        seed = int(each.path.stem)
        assert each.outline[0].mean(axis=0) == pytest.approx((295 + seed % 4 * 590, 285 + seed // 4 * 590), abs=150)
    assert found[0].relation.fill == pytest.approx(1 / 60, abs=0.004)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mov", "libx265"),
        ("a.avi", "mjpeg"),
        ("b.avi", "mpeg4"),
        ("a.mkv", "libx264"),
        ("a.mts", "libx264"),
        ("a.3gp", "mpeg4"),
        ("a.webm", "libvpx"),
    ],
)
def test_each_container_gives_every_scene_and_the_frame_at_any_time(tmp_path, name, codec):
    file = write_video(tmp_path / name, FRAMES, codec=codec, g="16", qmax="6")
    assert {time // 2 for time in times_kept(file)} == {0, 1, 2}
    for number in (47, 0, 59, 21):
        picture = read_picture(Excerpt(file, time=number / 10 + 0.02))
        assert picture.position.time == number / 10
        assert np.abs(picture.pixels - np.array(FRAMES[number], int)).mean() < 7


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_animation_has_moments(tmp_path, library, quick, name):
    frames = [photo(each).resize((300, 200)) for each in ("cat", "coffee", "rocket")]
    library.index(
        save(
            frames[0], tmp_path / "photos" / name, save_all=True, append_images=frames[1:], duration=[500, 1500, 100]
        ).parent
    )
    assert best_of(library, jpeg(frames[2])) == (name, Position(time=2), Verdict.SAME_PHOTO)


@pytest.mark.parametrize("name", ["a.avi", "a.mp4"])
def test_indexed_frames_can_be_read_again_although_they_are_stored_out_of_order(tmp_path, name):
    file = write_video(tmp_path / name, FRAMES, codec="libx264")
    for picture in decode_all(file, Need(), lambda: None):
        assert np.array_equal(read_picture(Excerpt(file, *picture.position)).pixels, picture.pixels)


def test_turned_video_comes_out_upright(tmp_path):
    file = write_video(tmp_path / "a.mov", [FRAMES[0].rotate(90, expand=True)], rotation=-90)
    assert np.abs(read_picture(file).pixels - np.array(FRAMES[0], int)).mean() < 5


def test_frames_are_kept_by_how_much_changes(tmp_path):
    black = Image.new("RGB", FRAMES[0].size)
    assert times_kept(write_video(tmp_path / "still.mp4", [black] * 10 + FRAMES[:1] * 90, g="5")) == [1]
    assert times_kept(write_video(tmp_path / "black.mp4", [black] * 10)) == [0]
    flicker = write_video(tmp_path / "flicker.avi", [blobs(seed, (96, 64)) for seed in range(240)], 2, "mjpeg")
    assert 2 * 30 < len(kept := times_kept(flicker)) <= 2 * 36
    assert np.diff(kept).max() < 5


def test_film_of_a_live_photo_belongs_to_its_still(tmp_path, library, quick):
    def listed(*changed):
        library.index(changed=changed)
        return {each.path.name for each in library.photos()}

    root = write_video(tmp_path / "photos" / "IMG_1.MOV", FRAMES[:30]).parent
    write_video(root / "trip.mp4", FRAMES)
    save(FRAMES[0], root / "trip.jpg")
    library.add(root)
    assert listed() == {"IMG_1.MOV", "trip.mp4", "trip.jpg"}
    assert listed(save(FRAMES[9], root / "img_1.jpg")) == {"img_1.jpg", "trip.mp4", "trip.jpg"}
    assert library.status().not_indexed == {"Live Photo film": 1}
    (root / "img_1.jpg").unlink()
    assert listed() == {"IMG_1.MOV", "trip.mp4", "trip.jpg"}


@pytest.fixture
def own_shelf(shelf, tmp_path, library, quick):
    library.index(shutil.copytree(shelf.root, tmp_path / "photos"))
    return library


def test_videos_and_pdfs_can_be_switched_off(own_shelf):
    own_shelf.switch("videos", False)
    own_shelf.switch("pdfs", False)
    assert [each.path.name for each in own_shelf.photos()] == ["scans.tif", "still.jpg"]
    assert not own_shelf.search(jpeg(FRAMES[0])).matches[0].verified
    own_shelf.switch("pdfs", True)
    assert own_shelf.index().extracted == 1
    assert (own_shelf.status().switched_off, own_shelf.status().not_indexed) == (("videos",), {".mp4": 1})


def test_only_an_identical_file_makes_one_spare(own_shelf, tmp_path):
    root = tmp_path / "photos"
    shutil.copy(root / "a trip.mp4", root / "a trip again.mp4")
    write_pages(root / "shorter.pdf", PAGES[:2])
    save(FRAMES[0].resize((160, 120)), root / "frame.jpg")
    own_shelf.index()
    (group,) = own_shelf.duplicates()
    assert [(each.photo.path.suffix, each.safe_to_lose) for each in group.members] == [(".mp4", False), (".mp4", True)]


def test_backfill_reaches_every_page_and_frame(own_shelf, tmp_path, tiny):
    (tmp_path / "model.npz").write_bytes(changed_model(ternary=wider).to_bytes())
    own_shelf.use_model(tmp_path / "model.npz")
    own_shelf.enable(Network.WORDS, tiny[Network.WORDS])
    own_shelf.index()
    status = own_shelf.status()
    assert status.awaiting_model is None
    assert status.networks[Network.WORDS].done == status.networks[Network.WORDS].total > 8
    assert best_of(own_shelf, jpeg(crop(PAGES[2], 0.5)))[:2] == ("book.pdf", Position(3))
    assert len(own_shelf.search_text("a dog").matches) == 4


def test_repair_brings_back_a_lost_page(own_shelf):
    own_shelf.close()
    run_sql(own_shelf, "DELETE FROM pictures WHERE page = 1")
    assert repair(own_shelf.location).was_damaged
    with Library(own_shelf.location) as mended:
        mended.index()
        assert best_of(mended, jpeg(PAGES[0]))[:2] == ("book.pdf", Position(1))


def test_many_like_pages_crowd_no_other_file_out(tmp_path, library, quick, monkeypatch):
    monkeypatch.setattr("inlier.engine.search.pipeline._FEWEST_FROM_EACH", 10)
    monkeypatch.setattr("inlier.engine.search.sources.words.depth", lambda _: 10)
    scene = blobs(1, (300, 225))
    save(scene, tmp_path / "photos" / "a.tif", save_all=True, append_images=[scene] * 40, compression="jpeg")
    save(ImageOps.grayscale(crop(scene, 0.4)), tmp_path / "photos" / "part.jpg")
    library.index(tmp_path / "photos")
    assert [each.path.name for each in library.search(jpeg(scene), top=5).matches if each.verified] == [
        "a.tif",
        "part.jpg",
    ]


def test_bad_files_get_their_reasons(shelf, tmp_path, library, quick):
    root, locked = (
        tmp_path / "photos",
        b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/ID[(a)(a)]" % (b"o" * 32, b"u" * 32),
    )
    root.mkdir()
    with wave.open(str(tmp_path / "a.wav"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    with av.open(tmp_path / "a.wav") as source, av.open(root / "voice.mkv", "w") as voice:
        voice.add_stream_from_template(source.streams.audio[0])
        voice.mux([packet for packet in source.demux() if packet.size])
    write_video(root / "endless.mkv", FRAMES[:3], rate=av.AVRational(1, 20_000), codec="mjpeg")
    files = {
        "locked.pdf": pdf_of(b"", trailer=locked),
        "cut.pdf": (shelf.root / "book.pdf").read_bytes()[:9000],
        "cut.mp4": (shelf.root / "a trip.mp4").read_bytes()[:9000],
        "playlist.mp4": b"ffconcat version 1.0\nfile endless.mkv\n",
    }
    for name, data in files.items():
        (root / name).write_bytes(data)
    reasons = {each.path.name: each.reason for each in library.index(root).skipped}
    expected = {"locked.pdf": "encrypted", "cut.pdf": "damaged", "cut.mp4": "cut short", "playlist.mp4": "not a video"}
    expected |= {"voice.mkv": "not supported", "endless.mkv": "longer than 10 hours"}
    assert {name: words for name, words in expected.items() if words in reasons[name]} == expected


def test_file_that_was_cut_short_is_indexed_as_far_as_it_goes(shelf, tmp_path, library, quick):
    root = write_video(tmp_path / "photos" / "a.avi", FRAMES, codec="mjpeg").parent
    save(blobs(0), root / "a.tif", save_all=True, append_images=[blobs(1), blobs(2)], quality=None)
    for file in root.iterdir():
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    library.index(root)
    assert [each.damaged for each in library.photos()] == [True, True]
    assert best_of(library, jpeg(FRAMES[4]))[:2] == ("a.avi", Position(time=0.4))


def test_tiff_whose_pages_run_in_a_circle_has_each_once(tmp_path):
    data = bytearray(save(blobs(1), tmp_path / "a.tif", quality=None).read_bytes())
    (first,) = struct.unpack_from("<I", data, 4)
    struct.pack_into("<I", data, first + 2 + 12 * data[first], first)
    assert len(times_kept(bytes(data))) == 1


def test_limits_are_reported(shelf, tmp_path, monkeypatch):
    monkeypatch.setattr(document, "PAGE_LIMIT", 1)
    monkeypatch.setattr(animation, "FRAME_LIMIT", 1)
    gif = save(blobs(1), tmp_path / "a.gif", save_all=True, append_images=[blobs(2)])
    for file in (shelf.root / "book.pdf", shelf.root / "scans.tif", gif):
        with pytest.raises(UnreadablePicture, match=r"more than 1 (pages|frames)"):
            read_picture(file)


@pytest.mark.parametrize(("limits", "reason"), [((0.5, 50), "too long"), ((60, 0.05), "too much memory")])
def test_endless_page_is_stopped_even_as_a_query(shelf, monkeypatch, limits, reason):
    script = f"from inlier.engine.images import pdf_renderer as r; r.LIMITS = r.Limits{limits}; r.serve()"
    pdf.close_renderers()
    with monkeypatch.context() as patch, pytest.raises(UnreadablePicture, match=reason):
        patch.setattr(pdf, "COMMAND", [sys.executable, "-c", script])
        shelf.search(pdf_of(*[b"0 0 9 9 re f /X Do " * 30] * 12))
    assert read_picture(shelf.root / "book.pdf").pages == 3


def test_video_that_swells_its_decoder_is_stopped(shelf, tmp_path, library, monkeypatch):
    script = """if True:
        from inlier.engine.indexing import worker as w
        w.LIMITS[w.Medium.VIDEOS] = w.Limits(60, 0.1)
        w.opened = lambda _: [b"x" * 10**7 for _ in range(200)]
        w.serve()"""
    monkeypatch.setattr(workers, "COMMAND", [sys.executable, "-c", script])
    (skipped,) = library.index(write_video(tmp_path / "photos" / "a.mp4", FRAMES[:1]).parent).skipped
    assert "too much memory" in skipped.reason


@pytest.mark.parametrize("position", [{"page": 4}, {"page": 0}])
def test_page_that_is_not_there(shelf, position):
    with pytest.raises(UnreadablePicture, match="no page"):
        read_picture(Excerpt(shelf.root / "book.pdf", **position))


def test_video_that_can_not_seek_is_played_from_its_start(tmp_path, monkeypatch):
    class Unseekable:
        def __init__(self, container):
            self._container = container

        def __getattr__(self, name):
            return getattr(self._container, name)

        def seek(self, *_, **__):
            raise av.PermissionError(1, "Operation not permitted")  # FFmpeg's plain -1

    file, open_container = write_video(tmp_path / "clip.mkv", FRAMES), av.open
    times = 4.5, 0.5, 2.5
    expected = [decode(Excerpt(file, time=time)).pixels for time in times]
    monkeypatch.setattr(av, "open", lambda *given, **options: Unseekable(open_container(*given, **options)))
    with opened(file) as video:
        found = [video.picture(Position(time=time), Need()).pixels for time in times]
    assert np.array_equal(found, expected)


@pytest.mark.parametrize("name", ["clip.mkv", "pages.pdf"])
def test_a_disk_that_fails_half_way_is_not_taken_for_a_damaged_file(tmp_path, monkeypatch, name):
    file = (write_video if name == "clip.mkv" else write_pages)(tmp_path / name, FRAMES[::3])
    middle = file.stat().st_size // 2

    class BadSector(io.FileIO):
        def readinto(self, buffer):
            if self.tell() <= middle < self.tell() + len(buffer):
                raise OSError(errno.EIO, "Input/output error")
            return super().readinto(buffer)

    class Source(pdf_renderer._Source, BadSector):
        pass

    here = SimpleNamespace(is_alive=True, ask=lambda request, _: renderer.answer(request), close=lambda: None)
    renderer = pdf_renderer.Renderer()
    monkeypatch.setattr(pdf, "_renderer", lambda: here)
    monkeypatch.setattr(pdf, "_idle", LifoQueue())
    monkeypatch.setattr(pdf_renderer, "_Source", Source)
    monkeypatch.setattr("inlier.engine.images.decode._stream_of", lambda _: io.BufferedReader(BadSector(file), 512))
    with pytest.raises(PassingFault, match="Input/output error"):
        list(decode_all(file, Need(), lambda: None))

"""What tempts a wrong verdict: logos, forms, second shots and symmetry. Each result must say why."""

import csv
import io
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

import samples
from inlier.engine.api import Doubt, Lookup, Outcome, Reason, Verdict, descriptor, match, write_csv
from inlier.engine.matching import pair
from inlier.engine.matching.geometry import fit_geometry
from inlier.engine.matching.judge import Explanation, Judge, Look
from inlier.engine.matching.outline import area, frame
from inlier.engine.matching.pair import Pair
from inlier.engine.matching.verdict import judge
from inlier.engine.model.file import shipped_model
from inlier.engine.search.query import PictureQuery
from samples import crop, jpeg, photo, prose, save, screenshot, write


def verified(results):
    return [found.path.stem for found in results.matches if found.verified]


def watermark(image):
    ImageDraw.Draw(image).rectangle((340, 390, 630, 470), "black")
    return write(image, "(c) Harbour Studio\nnot for print use", (350, 395), 32)


def faint_watermark(image):
    return Image.blend(image, write(image, "PROOF COPY\nHarbour 2027", (130, 170), 64, stroke_width=1), 0.6)


def masthead(image):
    ImageDraw.Draw(image).rectangle((0, 0, 640, 110), "darkred")
    return write(image, "WEEKLY GAZETTE", (25, 10), 72, stroke_width=1)


def ruler(image, top):
    ImageDraw.Draw(image).rectangle((40, top, 600, top + 60), "ivory")
    marks = "  ".join(map(str, range(1, 14)))
    return write(write(image, marks, (50, top + 25), 30, fill="black"), "| . " * 24, (50, top), 22, fill="black")


GRAPHICS = {
    "watermark": lambda image, _: watermark(image),
    "faint watermark": lambda image, _: faint_watermark(image),
    "date stamp": lambda image, _: write(image, "2004 / 08 / 17  14:32", (300, 420), 36, fill="orange", stroke_width=1),
    "status bar": lambda image, second: screenshot(image, seed=second),
    "masthead": lambda image, second: samples.phone_shot(masthead(image)) if second else masthead(image),
    "ruler": lambda image, second: (
        ruler(image, 300).rotate(8, Image.Resampling.BICUBIC) if second else ruler(image, 400)
    ),
}


@pytest.mark.parametrize("names", [("cat", "rocket"), ("coffee", "astronaut"), ("camera", "tissue")])
@pytest.mark.parametrize("graphic", GRAPHICS)
def test_shared_graphic_does_not_verify(graphic, names):
    a, b = (GRAPHICS[graphic](photo(name).resize((640, 480)), second) for second, name in enumerate(names))
    assert not match(jpeg(b), jpeg(a)).verified
    assert match(jpeg(a, 60), jpeg(a)).verdict is Verdict.SAME_PHOTO


def test_boxing_a_watermark_finds_every_photo_that_has_it(library, tmp_path):
    for name in ("cat", "rocket", "coins"):
        save(watermark(photo(name).resize((640, 480))), tmp_path / "photos" / f"{name}.jpg")
    samples.fill(tmp_path / "photos", ["camera"])
    library.index(tmp_path / "photos")
    query = jpeg(watermark(photo("coffee").resize((640, 480))).resize((1280, 960)))
    assert verified(library.search(query)) == []
    boxed = library.search(query, region=(680, 780, 580, 160))
    assert sorted(verified(boxed)) == ["cat", "coins", "rocket"]
    assert boxed.matches[0].outline[0].min(axis=0) == pytest.approx((680, 780), abs=3)


@pytest.mark.parametrize("seed", range(1, 7))
def test_other_pages_of_text_do_not_verify(seed):
    assert not match(jpeg(prose(seed)), jpeg(prose(0))).verified
    assert match(jpeg(crop(prose(seed), 0.4)), jpeg(prose(seed))).verdict is Verdict.SAME_PHOTO


@pytest.mark.parametrize("texture", ["brick", "grass", "gravel.png"])
def test_other_parts_of_a_texture_do_not_verify(texture):
    whole = photo(texture)
    assert not match(jpeg(whole.crop((0, 0, 512, 250))), jpeg(whole.crop((0, 262, 512, 512)))).verified


def test_a_logo_is_named_as_the_reason_for_pictures_and_descriptor_files():
    a, b = (jpeg(watermark(photo(name).resize((640, 480)))) for name in ("coffee", "rocket"))
    for query in (a, descriptor(a, "4k"), descriptor(a, "16k")):
        found = match(query, b)
        assert (found.verdict, found.reason, found.outline.size) == (Verdict.SIMILAR, Reason.LOGO, 0)
        assert max(found.chances, key=found.chances.get) == "logo"


def bill(total, size=26):
    return write(prose(0, lines=24), f"Due by 14/03/2027      {total}", (50, 1000), size, fill="black")


def framed(name):
    image = photo("astronaut").resize((800, 640))
    image.paste(photo(name).resize((520, 380)), (140, 130))
    return image


FORMS = {
    "bill": (bill("1,204.50"), bill("3,971.86")),
    "frame": (framed("cat"), framed("coins")),
    "post": (screenshot(photo("cat").resize((640, 480))), screenshot(photo("rocket").resize((640, 480)))),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_finds_its_copy_and_not_its_siblings(library, tmp_path, quick, form):
    for name, image in zip(("own", "other"), FORMS[form], strict=True):
        save(image, tmp_path / "forms" / f"{name}.png")
    library.index(tmp_path / "forms")
    own, other = library.search(jpeg(ImageOps.scale(FORMS[form][0], 0.8))).matches
    assert (own.path.stem, own.verdict, own.reason) == ("own", Verdict.SAME_PHOTO, Reason.COPY)
    assert (other.verdict, other.reason) == (Verdict.SIMILAR, Reason.FORM)


def test_without_its_file_a_page_that_may_differ_is_not_claimed(library, tmp_path, quick):
    file = save(bill("1,204.50", size=17), tmp_path / "forms" / "bill.png")
    library.index(file.parent)
    same, other = (jpeg(bill(total, size=17)) for total in ("1,204.50", "1,264.50"))
    assert library.search(same).matches[0].verdict is Verdict.SAME_PHOTO
    assert not library.search(other).matches[0].verified
    file.unlink()
    lookup = Lookup("bill", library.search(other))
    assert not lookup.candidate.verified
    assert (lookup.candidate.reason, lookup.candidate.doubt) == (Reason.UNSETTLED, Doubt.SAME_PHOTO)
    assert (lookup.outcome, lookup.note) == (Outcome.NEEDS_A_LOOK, "It may be the same photo.")
    write_csv([lookup], table := io.StringIO())
    (row,) = csv.DictReader(io.StringIO(table.getvalue()))
    assert (row["reason"], row["doubt"]) == (Reason.UNSETTLED, Doubt.SAME_PHOTO)


def test_a_plain_copy_needs_no_file(library, tmp_path, quick):
    (file,) = samples.fill(tmp_path / "photos", ["coffee"])
    library.index(file.parent)
    file.unlink()
    assert library.search(jpeg(ImageOps.scale(photo("coffee"), 0.7))).matches[0].verdict is Verdict.SAME_PHOTO


@pytest.mark.parametrize(
    ("time", "reason"),
    [("10:00:00", Reason.COPY), ("12:00:00", Reason.COPY), (None, Reason.COPY), ("10:00:07", Reason.OTHER_TIME)],
)
def test_another_time_of_taking_is_another_exposure(tmp_path, time, reason):
    def shot(name, time, quality):
        exif = Image.Exif()
        if time:
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2026:05:01 {time}"
        return save(photo("coffee"), tmp_path / name, exif=exif, quality=quality)

    found = match(shot("a.jpg", "10:00:00", 90), shot("b.jpg", time, 80))
    assert (found.reason, found.verdict is Verdict.SAME_PHOTO) == (reason, reason is Reason.COPY)


@pytest.mark.parametrize("box", [(150, 120, 200, 160), (330, 150, 200, 170), (480, 220, 220, 200), (60, 230, 250, 200)])
def test_a_box_on_another_view_is_not_the_same_photo(indexed, box):
    best = indexed.search(jpeg(photo(samples.OTHER_VIEW)), region=box).matches[0]
    assert (best.path.stem, best.verdict) == ("motorcycle", Verdict.SAME_SUBJECT)


@pytest.mark.parametrize("quality", [70, 80, 85, 90, 95])
def test_a_screenshot_with_someone_in_it_is_not_the_same_photo_as_the_empty_view(quality):
    scene, figure = photo("rocket"), Image.new("L", (200, 250))
    ImageDraw.Draw(figure).polygon([(90, 0), (150, 40), (190, 170), (150, 250), (30, 240), (0, 140), (50, 60)], 255)
    occupied = scene.copy()
    occupied.paste(photo("astronaut").resize(figure.size), (330, 150), figure)
    assert match(jpeg(screenshot(occupied), quality), jpeg(scene)).verdict is Verdict.SAME_SUBJECT


@pytest.mark.parametrize("slant", [0, 1])
def test_another_shot_of_a_symmetric_building_is_not_mirrored(slant):
    half = np.array(photo("motorcycle"))[:, 100:460]
    building = Image.fromarray(np.hstack([half, half[:, ::-1]]))
    corners = [(20, 10, 60, 490, 700, 440, 650, 60), (150, 20, 130, 480, 715, 495, 690, 5)]
    a, b = (
        building.transform((640, 480), Image.Transform.QUAD, corners[at - slant], Image.Resampling.BICUBIC)
        for at in (0, 1)
    )
    found = match(jpeg(a), jpeg(b))
    assert (found.verdict, found.mirrored) == (Verdict.SAME_SUBJECT, False)


def test_the_outline_of_a_thing_leaves_out_the_room():
    def room(name, corners):
        scene, thing = np.array(photo(name).resize((800, 600))), np.array(photo("astronaut").resize((260, 260)))
        warp = cv2.getPerspectiveTransform(frame((260, 260)).astype(np.float32), np.float32(corners))
        cv2.warpPerspective(thing, warp, (800, 600), scene, borderMode=cv2.BORDER_TRANSPARENT)
        return jpeg(Image.fromarray(scene))

    a = room("coffee", [(250, 150), (500, 190), (490, 420), (230, 440)])
    found = match(a, room("cat", [(310, 200), (560, 150), (590, 450), (320, 430)]))
    assert found.verdict is Verdict.SAME_SUBJECT
    assert 0.3 * 260**2 < area(found.outline[0]) < 1.2 * 260**2


@pytest.mark.parametrize(("cells", "verified"), [(4, False), (5, True)])
def test_four_inliers_prove_a_copy_by_its_pixels_and_never_another_view(monkeypatch, cells, verified):
    monkeypatch.setattr(pair, "fit_geometry", lambda *both: replace(fit_geometry(*both), cells=cells))
    monkeypatch.setattr(pair, "whole_frame_copy", lambda *_: None)
    assert match(jpeg(photo(samples.OTHER_VIEW)), jpeg(photo("motorcycle"))).verified == verified
    assert match(jpeg(crop(photo("motorcycle"), 0.5)), jpeg(photo("motorcycle"))).verdict is Verdict.SAME_PHOTO


def test_four_inliers_in_a_sliver_prove_nothing(monkeypatch):
    monkeypatch.setattr(pair, "fit_geometry", lambda *both: replace(fit_geometry(*both), cells=4))
    monkeypatch.setattr(pair, "overlap", lambda *_: frame((24, 24)) + 200)
    assert not match(jpeg(crop(photo("motorcycle"), 0.5)), jpeg(photo("motorcycle"))).verified


def test_a_judge_computes_its_network_and_refuses_broken_tables():
    parts = {
        "usual": {"x": 1, "y": 0},
        "spread": {"x": 2, "y": 1},
        "into_hidden": {"x": [1, -1], "y": [3, 3]},
        "hidden_bias": [0, 0],
        "out_of_hidden": {"copy": [1, 0], "logo": [0, 1]},
        "bias": {"copy": 0, "logo": 0.5},
    }
    chances = Judge.from_parts(parts).chances({"x": 5})
    assert chances[Explanation.COPY] == pytest.approx(1 / (1 + np.exp(0.5 - 2)))
    assert chances[Explanation.FORM] == 0
    for change in ({"hidden_bias": [0, np.nan]}, {"spread": {"x": 0, "y": 1}}, {"into_hidden": {"x": [1]}}):
        with pytest.raises((ValueError, KeyError)):
            Judge.from_parts(parts | change)


@pytest.mark.parametrize(
    ("image", "chances", "verdict"),
    [
        (bill("1,204.50"), {"other shot": 0.9, "form": 0.1}, Verdict.SIMILAR),
        (bill("1,204.50"), {"other shot": 0.98, "form": 0.02}, Verdict.SAME_SUBJECT),
        (photo("coffee"), {"other shot": 0.9, "form": 0.1}, Verdict.SAME_SUBJECT),
        (photo("coffee"), {"copy": 0.92, "form": 0.08}, Verdict.SAME_SUBJECT),
        (photo("coffee"), {"copy": 0.92, "other shot": 0.08}, Verdict.SAME_PHOTO),
    ],
)
def test_doubt_about_the_content_makes_the_claim_smaller(image, chances, verdict):
    a, b = (PictureQuery.read(jpeg(image, quality), shipped_model().extractor) for quality in (70, 90))
    (pair,) = Pair.fitted(a.views[:1], b.as_stored())
    fixed = SimpleNamespace(chances=lambda _: dict.fromkeys(Explanation, 0.0) | chances)
    assert judge(pair, {Look.FILE: fixed}, Look.FILE).verdict is verdict

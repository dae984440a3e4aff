"""Each kind of edit is found and named; each kind of false match is not."""

import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

import samples
from inlier.engine.api import Cancelled, Control, Doubt, InlierError, Outcome, Verdict, describe
from samples import crop, jpeg, photo, save, screenshot, write


def verified(results):
    return [found.path.stem for found in results.matches if found.verified]


def captioned(image):
    style = {"stroke_width": 2, "stroke_fill": "black"}
    return write(
        write(image, "WHEN THE TESTS", (20, 10), 56, **style), "ALL PASS", (90, image.height - 75), 56, **style
    )


def colour_negative(image):
    return Image.fromarray((40 + np.array(ImageOps.invert(image)) * (0.8, 0.5, 0.3)).astype(np.uint8))


def redacted(image):
    image = image.copy()
    image.paste(image.crop((200, 100, 320, 220)).reduce(12).resize((120, 120), Image.Resampling.NEAREST), (200, 100))
    ImageDraw.Draw(image).ellipse((170, 70, 350, 250), outline="red", width=5)
    return image


EDITS = {
    "recompressed": lambda image: image,
    "quarter": lambda image: crop(image, 0.25, (0.4, 0.6)),
    "tenth": lambda image: crop(image, 0.1, (0.55, 0.6)),
    "twenty-fifth": lambda image: crop(image, 0.04, (0.55, 0.6)),
    "right angle": lambda image: image.rotate(90, expand=True),
    "any angle": lambda image: image.rotate(-37, Image.Resampling.BICUBIC, expand=True),
    "straightened": lambda image: image.rotate(6, Image.Resampling.BICUBIC),
    "mirror": ImageOps.mirror,
    "thumbnail": lambda image: ImageOps.contain(image, (128, 128)),
    "stretched": lambda image: image.resize((image.width, int(0.8 * image.height))),
    "screenshot": screenshot,
    "caption": captioned,
    "graded": lambda image: ImageEnhance.Contrast(image.convert("L")).enhance(1.4),
    "negative": ImageOps.invert,
    "colour negative": colour_negative,
    "redacted": redacted,
    "print": samples.phone_shot,
}


@pytest.mark.parametrize("name", ["astronaut", "coffee", "motorcycle"])
@pytest.mark.parametrize("edit", EDITS)
def test_edit_is_found_and_named(indexed, name, edit):
    results = indexed.search(jpeg(EDITS[edit](photo(name))))
    best = results.matches[0]
    assert verified(results) == [name]
    if (name, edit, best.doubt) == ("coffee", "straightened", Doubt.SAME_PHOTO):
        pytest.xfail("One straightened photo in twenty is taken for a second shot.")
    assert (best.verdict, best.mirrored) == (Verdict.SAME_PHOTO, edit == "mirror")
    assert best.negative == edit.endswith("negative")


def test_relation_and_lines_are_in_original_pixels(indexed):
    part = ImageOps.mirror(photo("motorcycle").crop((200, 100, 560, 400))).resize((720, 600)).rotate(-90, expand=True)
    best = indexed.search(jpeg(part)).matches[0]
    assert best.relation.mirrored
    assert best.relation.share == pytest.approx(360 * 300 / (741 * 500), abs=0.01)
    assert best.relation.scale == pytest.approx(2, abs=0.02)
    assert best.relation.turn == pytest.approx(90, abs=0.5)
    assert str(best.relation) == "a crop of 29%, mirrored, turned 90° right, at 200% of the size"
    assert best.outline[1].min(axis=0) == pytest.approx((199.5, 99.5), abs=1.5)
    starts, ends = best.inlier_lines[:, 0, :2], best.inlier_lines[:, 1, :2]
    assert np.median(np.abs(cv2.perspectiveTransform(starts[None], best.homography)[0] - ends)) < 0.5


@pytest.mark.parametrize("ground", ["white", "black"])
def test_crop_inside_a_screenshot_is_outlined_as_that_crop(indexed, ground):
    post = ImageOps.mirror(photo("motorcycle").crop((250, 130, 508, 388)))
    best = indexed.search(jpeg(screenshot(ImageEnhance.Color(post).enhance(0.4), ground=ground))).matches[0]
    assert (best.path.stem, best.verdict, best.mirrored) == ("motorcycle", Verdict.SAME_PHOTO, True)
    assert best.relation.share == pytest.approx(0.18, abs=0.02)


def test_same_bytes_are_identical(indexed, album):
    best = indexed.search(album / "cat.jpg").matches[0]
    assert (best.path, best.verdict) == (album / "cat.jpg", Verdict.IDENTICAL)


def test_another_view_is_the_same_subject(indexed):
    best = indexed.search(jpeg(photo(samples.OTHER_VIEW))).matches[0]
    assert (best.path.stem, best.verdict) == ("motorcycle", Verdict.SAME_SUBJECT)


@pytest.mark.parametrize("stranger", ["retina.jpg", "gravel.png", "text.png", "moon.png", "chessboard_RGB.png"])
def test_stranger_gets_only_lookalikes(indexed, stranger, tmp_path):
    (lookup,) = indexed.look_up([save(photo(stranger), tmp_path / "query.jpg")], top=5)
    assert [found.verdict for found in lookup.results.matches] == [Verdict.SIMILAR] * 5
    assert lookup.outcome is not Outcome.MATCHED


def test_source_of_a_crop_ranks_above_its_burst(library, tmp_path):
    scene = np.array(photo("motorcycle"))
    for shot, step in enumerate([0, 4, -7, 12]):
        frame = scene.copy()
        frame[150:300, 330 + step : 480 + step] = scene[150:300, 330:480]
        noisy = frame + np.random.default_rng(shot).normal(0, 2, frame.shape)
        save(
            Image.fromarray(noisy.clip(0, 255).astype(np.uint8)[shot:, 2 * shot :]), tmp_path / "burst" / f"{shot}.jpg"
        )
    library.index(tmp_path / "burst")
    matches = library.search(jpeg(crop(Image.open(tmp_path / "burst" / "1.jpg"), 0.3))).matches
    assert matches[0].path.stem == "1"
    assert [found.verdict for found in matches] == [Verdict.SAME_PHOTO] + [Verdict.SAME_SUBJECT] * 3


def sky(top, bottom, sun=0.5, size=(900, 600)):
    y, x = np.mgrid[0 : 1 : size[1] * 1j, 0 : 1 : size[0] * 1j]
    glow = 50 * np.exp(-((x - sun) ** 2 + (y - 0.7) ** 2) / 0.15)
    pixels = np.array(top) + y[..., None] * np.subtract(bottom, top) + glow[..., None]
    return Image.fromarray(
        (pixels + np.random.default_rng(1).normal(0, 1.5, pixels.shape)).clip(0, 255).astype(np.uint8)
    )


def test_pictures_without_keypoints_find_their_copies_and_no_others(library, tmp_path):
    pictures = {
        "sunset": sky((30, 40, 110), (200, 110, 40), 0.3),
        "later": sky((30, 40, 110), (200, 110, 40), 0.55),
        "fog": sky((170, 170, 175), (140, 145, 150), 0.2),
        "white": Image.new("RGB", (900, 600), "white"),
        "also white": Image.new("RGB", (600, 400), "white"),
    }
    for name, image in pictures.items():
        save(image, tmp_path / "plain" / f"{name}.jpg")
    library.index(tmp_path / "plain")
    for name in ("sunset", "fog"):
        assert verified(library.search(jpeg(pictures[name].resize((300, 200)), 75))) == [name]
    blank = library.search(tmp_path / "plain" / "white.jpg")
    assert verified(blank) == ["white"]
    assert blank.little_detail


@pytest.mark.parametrize("seed", range(5))
def test_a_plain_picture_finds_both_its_copies_and_not_its_neighbour(library, tmp_path, seed):
    def with_birds(seed):
        image = sky((30, 40, 110), (200, 110, 40))
        for x, y in np.random.default_rng(seed).uniform(50, 500, (4, 2)):
            ImageDraw.Draw(image).ellipse((x, y, x + 14, y + 8), "black")
        return image

    for name, image, quality in (("a", with_birds(seed), 95), ("b", with_birds(seed), 75), ("c", with_birds(9), 90)):
        save(image, tmp_path / "plain" / f"{name}.jpg", quality=quality)
    library.index(tmp_path / "plain")
    matches = library.search(jpeg(with_birds(seed).resize((540, 360)))).matches
    assert sorted(found.path.stem for found in matches if found.verdict is Verdict.SAME_PHOTO) == ["a", "b"]


def test_panorama_is_found_from_one_part(library, tmp_path):
    parts = [photo(name).resize((700, 500)) for name in samples.FILES]
    save(Image.fromarray(np.hstack(parts)), tmp_path / "photos" / "panorama.jpg")
    library.index(tmp_path / "photos")
    best = library.search(jpeg(crop(parts[4], 0.5))).matches[0]
    assert best.verdict is Verdict.SAME_PHOTO
    assert best.outline[1].mean(axis=0) == pytest.approx((4.5 * 700, 250), abs=5)


def test_region_outside_the_picture_is_explained(indexed, album):
    with pytest.raises(InlierError, match="451 × 300"):
        indexed.search(album / "cat.jpg", region=(500, 0, 100, 100))


def test_search_can_be_cancelled(indexed, album):
    control = Control()
    control.cancel()
    with pytest.raises(Cancelled):
        indexed.search(album / "cat.jpg", control=control)


def test_empty_library_says_so(library, album):
    (lookup,) = library.look_up([album / "cat.jpg"])
    assert lookup.results.matches == ()
    assert "no photos" in lookup.note


def test_relevance_is_the_product_of_six_factors(album):
    description = describe(album / "astronaut.jpg")
    assert len(description.factors) == 6
    assert description.relevance == pytest.approx(
        np.prod([f.probabilities for f in description.factors.values()], axis=0)
    )
    assert (np.diff(description.relevance) <= 0).all()
    assert ((description.positions > 0) & (description.positions < 512)).all()


def test_a_search_uses_one_thread_and_gives_the_callers_settings_back(album):
    script = """if True:
        import sys, cv2, threadpoolctl
        from inlier.engine import api, analysis
        def threads():
            return {cv2.getNumThreads(), *(pool["num_threads"] for pool in threadpoolctl.threadpool_info())}
        def extract(*arguments, real=analysis.extract):
            assert threads() == {1}
            return real(*arguments)
        cv2.setNumThreads(2), threadpoolctl.threadpool_limits(2)
        analysis.extract = extract
        assert api.match(sys.argv[1], sys.argv[2]).verdict == "similar" and threads() == {2}
    """
    subprocess.run([sys.executable, "-c", script, album / "cat.jpg", album / "coffee.jpg"], check=True)

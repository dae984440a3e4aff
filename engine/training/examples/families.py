"""The families of made pairs. Each gives a query and another picture, as files, and has one true explanation."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from inlier.engine.matching.judge import Explanation
from inlier.engine.training.examples import cameras, edits, forms, graphics
from inlier.engine.training.examples.edits import saved
from inlier.engine.training.examples.studio import Pixels, Studio, filled, paste, resized, scaled, size_of

Files = tuple[bytes, bytes]


class Family(NamedTuple):
    make: Callable[[Studio], Files]
    explanation: Explanation
    share: int  # of the made pairs, in parts
    needs_pixels: bool = False  # positions can't show what sets it apart, so their judge is not taught to guess


def _either_way(studio: Studio, a: Pixels, b: Pixels, worst: int = 65) -> Files:
    files = saved(studio, a, worst), saved(studio, b, 80)
    return files[::-1] if studio.chance(0.3) else files


def _form(studio: Studio) -> forms.Form:
    return studio.pick((forms.page, forms.page, forms.page, forms.screen, forms.screen, forms.slide))(studio)


def _passed_on(studio: Studio, page: Pixels, crops: float = 0.15) -> Pixels:
    """Do to a page or screen what sending it on does."""
    if studio.chance(crops):
        page = edits.cropped(studio, page, studio.between(0.4, 1))
    if studio.chance(0.1):
        page = edits.graded(studio, page, 0.5)
    return scaled(page, studio.pick((1, studio.between(0.45, 1))))


def edit(studio: Studio) -> Files:
    photo = studio.photo()
    if studio.chance(0.1):
        photo = edits.stamped(studio, photo)
    copy = edits.edited(studio, photo)
    if studio.chance(0.08):
        copy = copy[:, ::-1].copy()
    if studio.chance(0.06):
        copy = edits.film_negative(studio, copy)
    other = studio.pick((edits.captioned, edits.edited))(studio, photo) if studio.chance(0.12) else photo
    return _either_way(studio, copy, other, worst=25)


def marked(studio: Studio) -> Files:
    photo = studio.photo()
    copy = edits.redacted(studio, photo) if (hidden := studio.chance(0.6)) else photo
    return _either_way(studio, edits.scribbled(studio, copy) if not hidden or studio.chance(0.3) else copy, photo)


def meme(studio: Studio) -> Files:
    """Lettering weighs most on a photo that is mostly dark or plain."""
    photo = studio.photo()
    if studio.chance(0.5):
        photo = cv2.convertScaleAbs(
            cv2.subtract(photo, filled(size_of(photo), (studio.whole(30, 140),) * 3)), alpha=1.5
        )
        photo = cv2.bitwise_not(photo) if studio.chance(0.3) else photo
    copy = edits.graded(studio, edits.grey(studio, photo) if studio.chance(0.4) else photo)
    return _either_way(studio, edits.captioned(studio, copy), photo)


def screenshot(studio: Studio) -> Files:
    photo = studio.photo()
    shown = edits.cropped(studio, photo, studio.between(0.25, 1)) if studio.chance(0.4) else photo
    return _either_way(studio, forms.surrounded(studio, shown), photo)


def copied_form(studio: Studio) -> Files:
    page = forms.backdrop(studio)[0] if studio.chance(0.1) else _form(studio).drawn()
    if studio.chance(0.45):
        page = cameras.Scanner.any(studio).scan(studio, page)
    return _either_way(studio, _passed_on(studio, page), page, worst=55)


def _plain(studio: Studio, sky: Pixels) -> Pixels:
    sky, colour = sky.copy(), studio.colour()
    for _ in range(studio.whole(1, 8)):
        centre = studio.whole(0, sky.shape[1]), studio.whole(0, sky.shape[0])
        cv2.ellipse(sky, centre, (studio.whole(2, 14), studio.whole(2, 14)), 0, 0, 360, colour, cv2.FILLED, cv2.LINE_AA)
    return sky


def _sky(studio: Studio) -> Pixels:
    return resized(studio.photo((studio.whole(1, 4), studio.whole(2, 5))), (800, studio.pick((533, 600))))


def plain_copy(studio: Studio) -> Files:
    plain = studio.pick((_plain(studio, _sky(studio)), edits.blurred(studio, studio.photo(), 14), _sky(studio)))
    return _either_way(studio, scaled(plain, studio.between(0.3, 1)), plain)


def plain_stranger(studio: Studio) -> Files:
    sky = _sky(studio)
    return _either_way(studio, scaled(_plain(studio, sky), studio.between(0.5, 1)), _plain(studio, sky))


def print_shot(studio: Studio) -> Files:
    photo = studio.photo()
    rim = studio.pick((0, 0, studio.whole(6, 30)))
    printed = cv2.copyMakeBorder(photo, rim, rim, rim, rim, cv2.BORDER_CONSTANT, value=graphics.WHITE)
    return _either_way(studio, cameras.shot_of(studio, printed, 0.35, 0.88), photo)


def _two_shots(studio: Studio, a: Pixels, b: Pixels) -> Files:
    if studio.chance(0.15):
        a = forms.surrounded(studio, a)
    elif studio.chance(0.15):
        a = scaled(a, studio.between(0.5, 1))
    elif studio.chance(0.25):
        centre = np.unravel_index(cv2.blur(cv2.absdiff(a, b)[..., 1], (31, 31)).argmax(), a.shape[:2])[::-1]
        a = edits.cropped(studio, a, studio.between(0.15, 0.6), np.array(centre))
    return _either_way(studio, a, b)


def second_shot(studio: Studio) -> Files:
    return _two_shots(studio, *cameras.second_shot(studio, studio.photo()))


def next_frame(studio: Studio) -> Files:
    return _two_shots(studio, *cameras.next_frame(studio, studio.photo()))


def moved_object(studio: Studio) -> Files:
    thing = forms.slide(studio).drawn() if studio.chance(0.2) else studio.photo()
    return _either_way(studio, cameras.shot_of(studio, thing, 0.3, 0.9), cameras.shot_of(studio, thing, 0.4, 0.9))


def rescanned_page(studio: Studio) -> Files:
    page = forms.page(studio).drawn()
    a, b = cameras.scans_of(studio, page, page)
    return _either_way(studio, a, studio.pick((b, page)))


def with_one_logo(studio: Studio, a: Pixels, b: Pixels) -> tuple[Pixels, Pixels, tuple[int, int, int, int]]:
    """Give two photos one logo. Return them, and the box around it in the first."""
    a, b = a.copy(), b.copy()
    if studio.chance(0.5):
        b = resized(b, size_of(a))
    logo = graphics.logo(studio)
    share = min(0.8, (studio.factor(0.003, 0.12) * logo.pixels.shape[1] / logo.pixels.shape[0]) ** 0.5)

    def places() -> list[tuple[float, float]]:
        edge = studio.between(0, 0.06)
        spots = (edge, edge, 1 - edge, 1 - edge, 0.5, studio.between(0, 1))
        return [(studio.pick(spots), studio.pick(spots)) for _ in range(studio.pick((1, 1, 1, 1, 1, 2, 4)))]

    in_a, first = places(), logo.at_width(share * a.shape[1])
    second = logo.at_width(share * studio.pick((a.shape[1], b.shape[1], b.shape[1] * studio.factor(0.6, 1.3))))
    corners = [first.lay_on(a, *place) for place in in_a]
    for place in in_a if studio.chance(0.8) else places():
        second.lay_on(b, *place)
    return a, b, (*corners[0], *size_of(first.pixels))


def watermark(studio: Studio) -> Files:
    a, b, _ = with_one_logo(studio, *studio.neighbours())
    return _either_way(studio, scaled(a, studio.pick((1, studio.between(0.6, 1)))), b)


def boxed_logo(studio: Studio) -> Files:
    a, b, (left, top, width, height) = with_one_logo(studio, *studio.neighbours())
    room = studio.whole(2, 0.4 * min(width, height) + 6)
    box = a[max(top - room, 0) : top + height + room, max(left - room, 0) : left + width + room]
    return saved(studio, box, 90), saved(studio, b)


def banner(studio: Studio) -> Files:
    a, b = studio.neighbours()
    if studio.chance(0.6):
        b = resized(b, size_of(a))
    for down in studio.pick(((0,), (1,), (0.93,), (0, 1))):
        bar = graphics.banner(studio)
        for photo in (a, b):
            bar.at_width(photo.shape[1]).lay_on(photo, 0, down)
    return _either_way(studio, a, b)


def masthead(studio: Studio) -> Files:
    """Two issues of one magazine, of which one at least was photographed."""
    a, b = (resized(photo, (540, 700)) for photo in studio.neighbours()) if studio.chance(0.5) else studio.neighbours()
    title = graphics.banner(studio) if studio.chance(0.5) else graphics.logo(studio)
    width = min(1, 0.25 * title.pixels.shape[1] / title.pixels.shape[0]) * studio.between(0.8, 1)
    down = studio.pick((0, 0, 0.03, 1))
    for cover in (a, b):
        title.at_width(width * cover.shape[1]).lay_on(cover, 0.5, down)
    return _either_way(studio, cameras.shot_of(studio, a), cameras.shot_of(studio, b) if studio.chance(0.3) else b)


def letterhead(studio: Studio) -> Files:
    a, logo = forms.page(studio).drawn(), graphics.logo(studio)
    b, down = resized(forms.page(studio).drawn(), size_of(a)), studio.between(0, 0.05)
    plate = logo.at_width(a.shape[1] * studio.between(0.2, 0.7))
    pixels = filled(size_of(plate.pixels), graphics.WHITE)
    paste(pixels, 255 - plate.pixels if plate.pixels.mean() > 200 else plate.pixels, 0, 0, plate.opacity)
    if studio.chance(0.6):
        a, b = cameras.scans_of(studio, a, b)
    for page in (a, b):
        graphics.Graphic(pixels, np.ones_like(plate.opacity)).lay_on(page, studio.between(0.4, 0.6), down)
    return _either_way(studio, a, b)


def other_page(studio: Studio) -> Files:
    """Two pages in one language and typeface match here and there, by chance."""
    font = graphics.Font.any(studio)
    a, b = (forms.page(studio, studio.pick((font, font, None))).drawn() for _ in "ab")
    if studio.chance(0.7):
        a, b = cameras.scans_of(studio, a, b)
    return _either_way(studio, _passed_on(studio, a), b)


def other_lettering(studio: Studio) -> Files:
    """So do two signs or covers."""
    font = graphics.Font.any(studio)

    def lettered(photo: Pixels) -> Pixels:
        if studio.chance(0.4):
            photo = filled(size_of(photo), studio.colour(0, 170))
        for down in studio.random.random(studio.whole(1, 4)):
            graphics.caption(studio, font).at_width(photo.shape[1] * studio.between(0.3, 0.9)).lay_on(photo, 0.5, down)
        return cameras.shot_of(studio, photo, 0.4) if studio.chance(0.6) else photo

    a, b = studio.neighbours()
    return _either_way(studio, lettered(a), lettered(b))


def refilled_form(studio: Studio) -> Files:
    form, cut = _form(studio), studio.chance(0.15)
    other = form.filled_in_again(studio, fewest=15 if cut else 1).drawn()  # a crop must keep some of the changes
    return _either_way(studio, _passed_on(studio, other, crops=cut), form.drawn(), worst=55)


def one_digit(studio: Studio) -> Files:
    form = forms.page(studio)
    page = form.with_one_other_digit(studio).drawn()
    return _either_way(studio, scaled(page, studio.pick((1, studio.between(0.7, 1)))), form.drawn(), worst=75)


def other_part(studio: Studio) -> Files:
    """Two parts of one texture look much alike, and still show nothing in common."""
    whole = studio.photo()
    if studio.chance(0.3):
        layers = [
            np.dstack([studio.field(whole, studio.whole(bumps, 3 * bumps)) for _ in "rgb"]) for bumps in (4, 12, 30)
        ]
        whole = (128 + studio.between(15, 40) * np.sum(layers, axis=0)).clip(0, 255).astype(np.uint8)
    a, b = np.array_split(whole, 2, axis=studio.whole(0, 1))
    return _either_way(studio, a.copy(), b.copy())


def scanned_form(studio: Studio) -> Files:
    form = forms.page(studio)
    a, b = cameras.scans_of(studio, form.filled_in_again(studio, fewest=4).drawn(), page := form.drawn())
    return _either_way(studio, a, b if studio.chance(0.85) else page)


def backdrop(studio: Studio) -> Files:
    a, b = forms.backdrop(studio)
    return _either_way(studio, scaled(a, studio.pick((1, studio.between(0.5, 1)))), b)


def other_post(studio: Studio) -> Files:
    """One app's screen around two different photos."""
    form = forms.screen(studio)
    width, height = size_of(form.ground)
    photo = forms.Inset(0, studio.whole(60, height / 3), studio.photo((width, studio.whole(height / 4, height * 0.6))))
    a, b = (forms.Form(form.ground, [*form.items, inset]).drawn() for inset in (photo, photo.changed(studio)))
    return _either_way(studio, _passed_on(studio, a), b)


FAMILIES = {
    "edit": Family(edit, Explanation.COPY, 30),
    "marked": Family(marked, Explanation.COPY, 5),
    "meme": Family(meme, Explanation.COPY, 5),
    "screenshot": Family(screenshot, Explanation.COPY, 7),
    "copied form": Family(copied_form, Explanation.COPY, 12),
    "plain copy": Family(plain_copy, Explanation.COPY, 3),
    "print": Family(print_shot, Explanation.PRINT, 12),
    "second shot": Family(second_shot, Explanation.OTHER_SHOT, 11),
    "next frame": Family(next_frame, Explanation.OTHER_SHOT, 10, needs_pixels=True),
    "moved object": Family(moved_object, Explanation.OTHER_SHOT, 4),
    "rescanned page": Family(rescanned_page, Explanation.OTHER_SHOT, 4),
    "boxed logo": Family(boxed_logo, Explanation.OTHER_SHOT, 7),
    "watermark": Family(watermark, Explanation.LOGO, 14),
    "banner": Family(banner, Explanation.LOGO, 3),
    "masthead": Family(masthead, Explanation.LOGO, 6),
    "letterhead": Family(letterhead, Explanation.LOGO, 2),
    "refilled form": Family(refilled_form, Explanation.FORM, 9, needs_pixels=True),
    "one digit": Family(one_digit, Explanation.FORM, 4, needs_pixels=True),
    "scanned form": Family(scanned_form, Explanation.FORM, 12, needs_pixels=True),
    "backdrop": Family(backdrop, Explanation.FORM, 5),
    "other post": Family(other_post, Explanation.FORM, 2),
    "other page": Family(other_page, Explanation.CHANCE, 9),
    "other lettering": Family(other_lettering, Explanation.CHANCE, 7),
    "other part": Family(other_part, Explanation.CHANCE, 10),
    "plain stranger": Family(plain_stranger, Explanation.CHANCE, 4),
}

"""Pages, screens, slides and frames, as lists of items that can be changed one by one."""

import itertools
import string
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inlier.engine.training.examples.graphics import BLACK, WHITE, Font, number, words
from inlier.engine.training.examples.studio import Colour, Pixels, Studio, filled, paste, resized, size_of


@dataclass(frozen=True)
class Text:
    left: int
    top: int
    text: str
    height: float
    font: Font
    colour: Colour

    def draw(self, page: Pixels) -> None:
        ink = self.font.ink(self.text, self.height)
        paste(page, filled(size_of(ink), self.colour), self.left, self.top, ink)

    def changed(self, studio: Studio) -> Text:
        """Give other digits in the same places, or other words."""
        if not any(sign.isdigit() for sign in self.text):
            others = (words(studio, self.text.count(" ") + 1) for _ in itertools.count())
            return replace(self, text=next(text for text in others if text != self.text))
        rate, first = studio.between(0.3, 1), next(at for at, sign in enumerate(self.text) if sign.isdigit())
        signs = (
            studio.pick(string.digits.replace(sign, ""))
            if sign.isdigit() and (at == first or studio.chance(rate))
            else sign
            for at, sign in enumerate(self.text)
        )
        return replace(self, text="".join(signs))


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    size: tuple[int, int]
    colour: Colour
    thickness: int = cv2.FILLED

    def draw(self, page: Pixels) -> None:
        cv2.rectangle(page, (self.left, self.top, *self.size), self.colour, self.thickness)


@dataclass(frozen=True, eq=False)
class Inset:
    left: int
    top: int
    pixels: Pixels

    def draw(self, page: Pixels) -> None:
        paste(page, self.pixels, self.left, self.top)

    def changed(self, studio: Studio) -> Inset:
        return replace(self, pixels=studio.photo(size_of(self.pixels)))


@dataclass(frozen=True, eq=False)
class Form:
    ground: Pixels
    items: list[Text | Box | Inset]

    def drawn(self) -> Pixels:
        page = self.ground.copy()
        for item in self.items:
            item.draw(page)
        return page

    def with_one_other_digit(self, studio: Studio) -> Form:
        """Change one digit of one number or, on a page without numbers, one text."""
        numbers = [item for item in self.items if isinstance(item, Text) and item.text[0].isdigit()]
        if not numbers:
            return self.filled_in_again(studio)
        old = studio.pick(numbers)
        new = replace(old, text=studio.pick(string.digits.replace(old.text[0], "")) + old.text[1:])
        return Form(self.ground, [new if item is old else item for item in self.items])

    def filled_in_again(self, studio: Studio, fewest: int = 1) -> Form:
        """Change from `fewest` to most of the texts and insets, and perhaps push the lower ones down."""
        places = [at for at, item in enumerate(self.items) if not isinstance(item, Box)]
        if studio.chance(0.4):
            places = [
                at for at in places if isinstance(item := self.items[at], Text) and item.text[0].isdigit()
            ] or places
        count = round(studio.factor(fewest, max(fewest, 0.9 * len(places))))
        start = studio.whole(0, max(len(places) - count, 0))
        chosen = places[start : start + count] if studio.chance(0.5) else studio.random.permutation(places)[:count]
        items = [
            item.changed(studio) if at in chosen and not isinstance(item, Box) else item
            for at, item in enumerate(self.items)
        ]
        for _ in range(studio.pick((0, 0, 1, 2)) if count > 2 else 0):
            below, push = (
                studio.between(0.3, 0.7) * len(self.ground),
                round(studio.between(0.02, 0.1) * len(self.ground)),
            )
            items = [replace(item, top=item.top + push) if item.top > below else item for item in items]
        return Form(self.ground, items)


def page(studio: Studio, font: Font | None = None) -> Form:
    """Make a letter, table or receipt."""
    height = studio.whole(800, 1500)
    width, font = (
        round(height * studio.pick((0.71, 0.77, studio.between(0.3, 0.6), studio.between(0.3, 0.6), 1.3))),
        font or Font.any(studio),
    )
    size = min(studio.between(0.009, 0.02) * max(height, width), width / 25)
    ink, margin, pitch = studio.colour(0, 70), round(width * studio.between(0.04, 0.14)), studio.between(1.9, 3) * size
    items: list[Text | Box | Inset] = [
        Text(margin, margin, words(studio, 2).upper(), 2 * size, font, studio.colour(0, 140))
    ]
    top, bottom, room = margin + 5 * size, height * studio.between(0.7, 0.95), width - 2 * margin
    while top < bottom:
        columns, ruled = studio.pick((0, 0, 1, 1, 2, 3)), studio.chance(0.3)
        for row in range(round(top), round(min(top + studio.whole(2, 9) * pitch, bottom)), round(pitch)):
            count = max(1, round(room / size / 6 * (0.3 if columns else studio.between(0.5, 1))))
            items.append(Text(margin, row, words(studio, count), size, font, ink))
            for left in np.linspace(width - margin - 8 * size, 0.45 * width, min(columns, int(room / size / 16))):
                items.append(Text(round(left), row, number(studio), size, font, ink))
            if ruled:
                items.append(Box(margin - 4, row - 2, (room, round(pitch)), ink, 1))
            top = row + pitch
        top += studio.between(0.3, 2) * pitch
    return Form(filled((width, height), studio.pick((WHITE, studio.colour(225, 255)))), items)


def screen(studio: Studio) -> Form:
    """Make an app's screen: rows of bars, buttons, messages and small pictures."""
    width, height = studio.pick(((600, 1200), (640, 1136), (1280, 800), (900, 1200)))
    dark, font = studio.chance(0.3), Font.any(studio)
    shades, ink = ((0, 70), WHITE) if dark else ((190, 255), BLACK)
    items: list[Text | Box | Inset] = []
    top = 0
    while top < 0.92 * height:
        tall, columns, pictures = studio.whole(45, 130), studio.pick((1, 1, 2, 3, 5, 9)), studio.chance(0.12)
        step, colour, size = width // columns, studio.colour(*shades), studio.between(13, 22)
        for left in range(0, columns * step, step):
            if pictures:
                items.append(Inset(left + 4, top, studio.photo((min(step - 8, 2 * tall), tall))))
                continue
            items.append(Box(left + 4, top, (step - 8, tall - 8), colour))
            count = int(step / size / 7 * studio.between(0.4, 1))
            text = studio.pick((words(studio, count), number(studio))) if count else words(studio, 1)[:2]
            items.append(Text(left + 12, top + tall // 5, text, size, font, ink))
        top += tall + studio.pick((0, 0, 20, 100))
    return Form(filled((width, height), studio.colour(*shades)), items)


def slide(studio: Studio) -> Form:
    """Make large text beside artwork that belongs to the template."""
    width, height = studio.pick(((1120, 630), (960, 720), (700, 990), (800, 800)))
    dark, font, share = studio.chance(0.3), Font.any(studio), studio.between(0.12, 0.42)
    ground = filled((width, height), studio.colour(0, 70) if dark else studio.pick((WHITE, studio.colour(200, 255))))
    beside, first = studio.chance(0.6), studio.chance(0.5)
    art = studio.photo((round(share * width), height) if beside else (width, round(share * height)))
    paste(ground, art, *((0, 0) if first else (width - art.shape[1], height - art.shape[0])))
    left, top = (40 + first * art.shape[1], 40) if beside else (40, 40 + first * art.shape[0])
    room, tall = (width - art.shape[1] - 80, height - 80) if beside else (width - 80, height - art.shape[0] - 80)
    size, colour = studio.between(16, 30), WHITE if dark else studio.colour(0, 110)
    rows = np.linspace(top, top + tall - 2 * size, studio.whole(3, 8)).astype(int)
    return Form(
        ground, [Text(left, row, words(studio, max(1, int(room / size / 7))), size, font, colour) for row in rows]
    )


def backdrop(studio: Studio) -> tuple[Pixels, Pixels]:
    """Make two pictures in which one photo is the frame or wallpaper behind different contents."""
    width, height = studio.pick(((900, 700), (1120, 630), (640, 900), (800, 800)))
    ground, share, stays = studio.photo((width, height)), studio.between(0.17, 0.75), studio.chance(0.75)
    windows, rim, trim = studio.chance(0.3), studio.pick((0, 0, 4, 12)), studio.colour()

    def place() -> tuple[int, int, int, int]:
        shape = studio.between(max(share, 0.8) ** 0.5, min(1 / share, 1.25) ** 0.5)
        wide, tall = round(width * share**0.5 * shape), round(height * share**0.5 / shape)
        across, down = studio.pick(((0.5, 0.5), tuple(studio.random.random(2))))
        return round((width - wide) * across), round((height - tall) * down), wide, tall

    def covered(left: int, top: int, wide: int, tall: int) -> Pixels:
        content = studio.pick((page, screen))(studio).drawn() if windows else studio.photo()
        items: list[Text | Box | Inset] = [
            Box(left - rim, top - rim, (wide + 2 * rim, tall + 2 * rim), trim),
            Inset(left, top, resized(content, (wide, tall))),
        ]
        return Form(ground, items).drawn()

    where = place()
    return covered(*where), covered(*(where if stays else place()))


def surrounded(studio: Studio, photo: Pixels) -> Pixels:
    """Put a photo into a post, a page, a collage or a plain border."""
    if studio.chance(0.3):
        top, bottom, left, right = (studio.pick((0, studio.whole(5, 150))) for _ in range(4))
        border = studio.pick((WHITE, BLACK, studio.colour()))
        return cv2.copyMakeBorder(photo, top, bottom, left, right, cv2.BORDER_CONSTANT, value=border)
    if studio.chance(0.2):
        axis = studio.whole(0, 1)
        return np.concatenate([photo, studio.photo(size_of(photo))][:: studio.pick((1, -1))], axis)
    around = studio.pick((page, screen, screen, slide))(studio).drawn()
    room = np.array(size_of(around))
    size = np.array(size_of(photo)) * min(room / size_of(photo)) * studio.between(0.45, 1)
    left, top = ((room - size) * studio.random.random(2)).astype(int)
    if studio.chance(0.7):
        around[max(top - 12, 0) : top + int(size[1]) + 12] = around[-1, -1]
    paste(around, resized(photo, tuple(size)), left, top)
    return around

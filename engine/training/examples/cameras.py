"""What a camera or a scanner does to a picture. The result is another exposure."""

from dataclasses import dataclass

import cv2
import numpy as np

from inlier.engine.matching.outline import frame
from inlier.engine.training.examples.edits import blurred, cropped, graded, grainy, grey, shaded
from inlier.engine.training.examples.studio import Pixels, Studio, filled, paste, resized, scaled, size_of


def exposed(studio: Studio, pixels: Pixels, harshness: float = 1) -> Pixels:
    """Give it its own light, focus and noise."""
    lit = graded(studio, shaded(studio, pixels) if studio.chance(harshness) else pixels, harshness * 0.7)
    return grainy(studio, blurred(studio, lit, 0.5 + harshness), 2 + 4 * harshness)


def displaced(pixels: Pixels, across: np.ndarray, down: np.ndarray) -> Pixels:
    rows, columns = np.indices(pixels.shape[:2], np.float32)
    maps = (columns + across).astype(np.float32), (rows + down).astype(np.float32)
    return cv2.remap(pixels, *maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def blob(studio: Studio, like: Pixels, share: float) -> np.ndarray:
    """Make the soft mask of an irregular thing that covers about a share of a picture."""
    width, height = size_of(like)
    angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)
    radii = (share * width * height / np.pi) ** 0.5 * studio.random.uniform(0.6, 1.4, 14)
    shape = studio.factor(0.6, 1.4)
    rim = np.column_stack([np.cos(angles) * shape, np.sin(angles) / shape]) * radii[:, None]
    centre = studio.random.uniform(0.2, 0.8, 2) * (width, height)
    mask = cv2.fillPoly(np.zeros((height, width), np.float32), [(rim + centre).astype(np.int32)], [1])
    return cv2.blur(mask, (3, 3))


def second_shot(studio: Studio, scene: Pixels) -> tuple[Pixels, Pixels]:
    """Shoot a scene twice by hand: the camera turns, near things shift, and perhaps something happens."""
    again = _a_moment_later(studio, scene) if studio.chance(0.5) else scene
    depth, step = studio.field(scene, studio.whole(3, 6)), studio.random.normal(0, studio.factor(0.3, 4), 2)
    again = _panned(studio, displaced(again, depth * step[0], depth * step[1]))
    margin, harshness = round(0.08 * min(size_of(scene))), studio.factor(0.05, 0.7)
    a, b = (exposed(studio, shot[margin:-margin, margin:-margin], harshness) for shot in (scene, again))
    return a, b


def next_frame(studio: Studio, scene: Pixels) -> tuple[Pixels, Pixels]:
    """Shoot it twice from a tripod, so that only what has happened tells the two apart."""
    again = _a_moment_later(studio, scene)
    if studio.chance(0.5):
        return grainy(studio, scene, 3), grainy(studio, again, 3)
    return exposed(studio, scene, harshness := studio.factor(0.05, 0.5)), exposed(studio, again, harshness)


def _a_moment_later(studio: Studio, scene: Pixels) -> Pixels:
    """Let someone come into the scene, or let a few things shift or sway."""
    later = scene.copy()
    if studio.chance(0.35):
        paste(later, studio.photo(size_of(scene)), 0, 0, blob(studio, scene, studio.factor(0.025, 0.2)))
        return later
    for _ in range(studio.whole(1, 3)):
        mask, reach, angle = blob(studio, scene, studio.factor(0.03, 0.3)), studio.factor(2.5, 16), studio.between(0, 7)
        sway = studio.field(scene, 8), studio.field(scene, 8)
        across, down = sway if studio.chance(0.4) else (np.cos(angle), np.sin(angle))
        later = displaced(later, mask * reach * across, mask * reach * down)
    return later


def _panned(studio: Studio, pixels: Pixels) -> Pixels:
    width, height = size_of(pixels)
    focal = width * studio.between(0.7, 1.5)
    lens = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    turn = cv2.Rodrigues(studio.random.choice((-1, 1), 3) * studio.random.uniform(0.004, 0.045, 3))[0]
    homography = (
        lens
        @ np.diag([1, 1, studio.pick((1, 1, studio.between(0.75, 1), studio.between(0.4, 0.8)))])
        @ turn
        @ np.linalg.inv(lens)
    )
    return cv2.warpPerspective(
        pixels, homography, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
    )


def shot_of(studio: Studio, flat: Pixels, least: float = 0.55, most: float = 0.95) -> Pixels:
    """Photograph a flat thing at a slant, in some surroundings. It spans from `least` to `most` of the frame."""
    long = max(800, *flat.shape)
    size = (long, long * 3 // 4) if flat.shape[1] > flat.shape[0] else (long * 3 // 4, long)
    scene = studio.photo(size) if studio.chance(0.7) else shaded(studio, filled(size, studio.colour()))
    span = studio.between(least, most)
    flat = scaled(flat, span * min(np.divide(size, size_of(flat))))
    corners, turn = frame(size_of(flat)), studio.random.normal(0, 0.12)
    seen = (corners - corners.mean(axis=0)) @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
    seen += studio.random.uniform(-1, 1, (4, 2)) * size_of(flat) * studio.between(0.015, 0.14)
    seen += np.array(size) * (0.5 + (1 - span) * studio.random.uniform(-0.35, 0.35, 2))
    homography = cv2.getPerspectiveTransform(corners.astype(np.float32), seen.astype(np.float32))
    cv2.warpPerspective(flat, homography, size, scene, borderMode=cv2.BORDER_TRANSPARENT)
    if studio.chance(0.35):
        glare = cv2.GaussianBlur(blob(studio, scaled(scene, 0.1), studio.between(0.03, 0.3)), (0, 0), 5)
        paste(scene, filled(size, (255, 255, 255)), 0, 0, resized(glare, size).clip(0, 1) * studio.between(0.2, 0.7))
    return exposed(studio, scene)


@dataclass(frozen=True)
class Scanner:
    """How someone brings paper into the computer. They tend to do it the same way each time."""

    glass: bool  # a small slip lies on a large flatbed
    paper_tone: float  # below 1 for a photo that was cut to the sheet, and above for a scanner that bleaches it
    colour: bool

    @classmethod
    def any(cls, studio: Studio) -> Scanner:
        tone = studio.pick((1, 1.2, 1.2, studio.between(0.55, 0.85)))
        return cls(tone >= 1 and studio.chance(0.4), tone, studio.chance(0.5))

    def scan(self, studio: Studio, paper: Pixels) -> Pixels:
        """Scan a sheet that is a little askew, creased, faded and dusty, or at times photograph it on a table."""
        paper = _on_glass(studio, paper) if self.glass else paper
        crease, ink = studio.factor(0.2, 6), (0.8 + studio.between(0, 0.25) * studio.field(paper, 9)).clip(0.3, 1)
        faded = (255 - (255 - paper) * ink[..., None]).astype(np.uint8)
        for _ in range(studio.pick((0, studio.whole(1, 12)))):
            speck = (studio.random.random(2) * size_of(faded)).astype(int).tolist()
            cv2.circle(faded, speck, studio.whole(1, 2), (studio.whole(90, 220),) * 3, cv2.FILLED)
        creased = displaced(faded, *(crease * studio.field(paper, 5) for _ in "xy"))
        if not self.glass and studio.chance(0.2):
            return shot_of(studio, creased, 0.75)
        scan = _askew(studio, creased)
        if self.paper_tone < 1:
            scan = shaded(studio, cv2.convertScaleAbs(scan, alpha=self.paper_tone))
        scan = cv2.convertScaleAbs(exposed(studio, scan, studio.factor(0.05, 0.4)), alpha=max(self.paper_tone, 1))
        return scan if self.colour else grey(studio, scan)


def _on_glass(studio: Studio, paper: Pixels) -> Pixels:
    glass = filled((990, 1400), (255, 255, 255))
    slip = scaled(paper, studio.between(0.45, 0.9) * min(np.divide(size_of(glass), size_of(paper))))
    paste(glass, slip, *(np.subtract(size_of(glass), size_of(slip)) * studio.random.random(2)).astype(int))
    return glass


def _askew(studio: Studio, paper: Pixels) -> Pixels:
    width, height = size_of(paper)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), studio.random.normal(0, 0.8), studio.between(0.92, 1))
    askew = cv2.warpAffine(paper, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    fed = resized(askew, (width, height * studio.between(0.99, 1.01)))
    return cropped(studio, fed, 0.95) if studio.chance(0.3) else fed


def scans_of(studio: Studio, a: Pixels, b: Pixels) -> tuple[Pixels, Pixels]:
    first = Scanner.any(studio)
    second = first if studio.chance(0.7) else Scanner.any(studio)
    return first.scan(studio, a), second.scan(studio, b)

"""What lies among the flowers and must not count, and what light and a camera do to them all."""

import cv2
import numpy as np
from blades import blade, sprite_of, whorl
from chance import mottle, pick, rough, spread
from numpy.random import Generator

YELLOW, WHITE = (245, 205, 15), (240, 240, 232)
STONES = [(225, 222, 212), (200, 195, 185), (170, 168, 165), (205, 185, 165), (115, 118, 122)]
LITTER = [*STONES, *STONES, WHITE, (165, 95, 60), (135, 75, 50), (190, 160, 90), (30, 30, 34)]
LICHENS = [(200, 205, 85), (210, 210, 110), (215, 160, 50), (215, 220, 205), (160, 175, 150)]
FRAMES = [WHITE, WHITE, YELLOW, (150, 155, 160), (230, 110, 30), (215, 40, 40), (50, 100, 200)]
WOODS = [(225, 190, 155), (205, 175, 160), (190, 150, 100), (235, 205, 160)]
LEAVES = [(85, 135, 45), (120, 165, 60), (55, 100, 45), (150, 180, 140), (160, 185, 70)]
GRASS, STRAW = (105, 145, 55), (205, 185, 135)


def _rock(random: Generator, side: int, colour: tuple[int, int, int]) -> np.ndarray:
    shade = 0.92 + random.uniform(0.03, 0.12) * rough(random, side, 3)
    crystals = rough(random, side, int(side / spread(random, 2.5, 7)), 0.9)
    shade += random.uniform(0, 0.2) * crystals.clip(-3, 0.7)
    stain = 1 + 0.03 * rough(random, side, 5)[..., None] * np.array([1, 0, -1.5])
    return shade[..., None] * stain * random.normal(colour, 4)


def litter(random: Generator, side: int = 96) -> np.ndarray:
    """A stone, a scrap of paper or a dead leaf. RGBA."""
    corners = random.integers(4, 14)
    angle = (np.arange(corners) + random.uniform(-0.4, 0.4, corners)) * 2 * np.pi / corners
    reach = side * 0.43 * random.uniform(random.uniform(0.4, 1), 1, corners)
    outline = side / 2 + reach[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    alpha = cv2.fillPoly(np.zeros((side, side), np.uint8), [outline.astype(np.int32)], 255, 16)
    height = cv2.blur(alpha / np.float32(255), (21, 21))
    slope = np.gradient(height, axis=0) * random.uniform(2, 9)
    colour = _rock(random, side, pick(random, LITTER)) * (0.75 + 0.3 * height + slope)[..., None]
    return np.dstack([colour, alpha]).clip(0, 255).astype(np.uint8)


def boulder(random: Generator, side: int = 256) -> np.ndarray:
    """Bare rock with crusts of lichen. RGBA."""
    colour = _rock(random, side, pick(random, STONES[1:]))
    for _ in range(random.integers(4)):
        growth = rough(random, side, random.integers(6, 24), 0.6)
        crust = ((growth - random.uniform(0.7, 1.6)) * 5).clip(0, 1)
        crust *= (rough(random, side, 64, 0.9) + random.uniform(0.8, 2.5)).clip(0, 1)
        colour += (_rock(random, side, pick(random, LICHENS)) - colour) * crust[..., None]
    radius = np.hypot(*np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j])
    alpha = ((0.78 + 0.08 * rough(random, side, 4, 0.45) - radius) * 60).clip(0, 1)
    return np.dstack([colour, alpha * 255]).clip(0, 255).astype(np.uint8)


def leaves(random: Generator, grains: list[np.ndarray]) -> np.ndarray:
    """A leaf or a rosette, drawn just as flowers are, so that being drawn is no cue. RGBA."""
    colour = random.normal(pick(random, LEAVES), 7)
    canvas, count = np.zeros((128, 128, 4), np.float32), pick(random, (1, 2, 3, 3, 5, 7, 12))
    angles = (np.arange(count) + random.normal(0, 0.15, count)) * 2 * np.pi / count
    leaf, width = blade(random, colour, colour * 0.8, grains), spread(random, 0.25, 1)
    lengths, rises = random.uniform(40, 60, count), random.uniform(0, 0.6, count)
    whorl(random, canvas, leaf, angles, lengths, width, rises, random.uniform(0, 0.5))
    return sprite_of(canvas)


def lay_frame(random: Generator, pixels: np.ndarray, head: float) -> None:
    """A quadrat's bars or strings, or a tape."""
    side, turn, kind = len(pixels), random.normal(0, 0.15), random.random()
    for angle in (turn, turn + np.pi / 2)[: random.integers(1, 3)]:
        width = max(2, round(head * (spread(random, 0.06, 1.3), spread(random, 1, 3))[kind < 0.55]))
        width = min(width, side // 3)
        across = np.linspace(-1, 1, width)[:, None, None]
        bar = np.ones((width, 2 * side, 3)) * pick(random, WOODS if kind < 0.25 else FRAMES)
        if kind < 0.25:
            grain = cv2.resize(random.random((width // 2 + 1, 8)), bar.shape[1::-1])
            bar *= 0.85 + 0.2 * grain[..., None]
        elif kind >= 0.55:
            bar *= 1 - 0.35 * across**2
        bar = (bar * random.uniform(0.85, 1.05)).clip(0, 255).astype(np.uint8)
        if 0.25 <= kind < 0.55:
            _graduate(random, bar)
        matrix = cv2.getRotationMatrix2D((side, width / 2), np.degrees(angle), 1)
        matrix[:, 2] += random.uniform(0, side, 2) - (side, width / 2)
        pixels[:] = cv2.warpAffine(
            bar, matrix, (side, side), pixels.copy(), borderMode=cv2.BORDER_TRANSPARENT
        )


def _graduate(random: Generator, tape: np.ndarray) -> None:
    width, number = len(tape), random.integers(90)
    for step, x in enumerate(range(0, tape.shape[1], max(3, width // 5))):
        cv2.line(tape, (x, 0), (x, width // (6 if step % 5 else 3)), (40, 40, 50))
        if step % 5 == 0:
            ink = (215, 40, 90) if random.random() < 0.25 else (30, 30, 45)
            place, text = (x, width * 5 // 6), str(number + step // 5)
            cv2.putText(tape, text, place, 0, width / 55, ink, 1 + width // 25, cv2.LINE_AA)


def lean_grass(random: Generator, pixels: np.ndarray, places: np.ndarray, head: float) -> None:
    """One tapering, bent blade across each place, green or dry."""
    count, steps = len(places), np.linspace(-1, 1, 7)[None, :, None]
    angle = random.uniform(0, 2 * np.pi, count)
    along = np.column_stack([np.cos(angle), np.sin(angle)])[:, None]
    across = along[..., ::-1] * (1, -1)
    length, bend, width = random.uniform((0.7, -0.6, 0.02), (2.5, 0.6, 0.08), (count, 3)).T * head
    spine = places[:, None] + along * steps * length[:, None, None]
    spine += across * steps**2 * bend[:, None, None]
    half = across * width[:, None, None] * np.sqrt((1 - steps) / 2)
    outlines = (np.hstack([spine + half, (spine - half)[:, ::-1]]) * 16).astype(np.int32)
    dry = random.random((count, 1)) < random.random() ** 2
    colours = np.where(dry, STRAW, GRASS) + random.normal(0, (14, 8, 10), (count, 3))
    for outline, colour in zip(
        outlines, colours * random.uniform(0.5, 1.3, (count, 1)), strict=True
    ):
        cv2.fillPoly(pixels, [outline], colour.tolist(), cv2.LINE_AA, 4)


def expose(random: Generator, pixels: np.ndarray) -> np.ndarray:
    """Sun and shade, a colour cast, soft focus, sharpening and JPEG loss."""
    side = len(pixels)
    if random.random() < 0.35:
        sun = (mottle(random, side, random.integers(3, 12)) - 0.5) * spread(random, 1.5, 25) + 0.5
        dark, bright = random.uniform(0.35, 0.85), random.uniform(1, 1.35)
        light = cv2.convertScaleAbs(sun.clip(0, 1), alpha=128 * (bright - dark), beta=128 * dark)
        pixels = cv2.multiply(pixels, cv2.merge([light] * 3), scale=1 / 128)
    pixels = cv2.transform(pixels, np.diag(random.normal(1, (0.04, 0.02, 0.07))))
    if random.random() < 0.25:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.4, 1.1))
    elif random.random() < 0.2:
        pixels = cv2.addWeighted(pixels, 1.7, cv2.GaussianBlur(pixels, (5, 5), 1), -0.7, 0)
    if random.random() < 0.5:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(35, 92))]
        _, packed = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), quality)
        pixels = cv2.cvtColor(cv2.imdecode(packed, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
    return pixels

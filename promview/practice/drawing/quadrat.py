"""A whole quadrat: sward, frame and flower heads under one light."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from promview.arrays import Floats, Pixels
from promview.practice.drawing import brush
from promview.practice.drawing.brush import Canvas
from promview.practice.drawing.heads import SPECIES, UNKNOWN_SPECIES, Sprite
from promview.practice.drawing.sward import Sward

CLASSES = tuple(SPECIES)
_PAINTERS = SPECIES | UNKNOWN_SPECIES
_USUAL_HEADS = dict(zip(_PAINTERS, (27, 11, 6, 21, 9, 6), strict=True))
_GROUND_WIDTH = 540  # millimetres along the picture's longer side
FRAME_SIDE = 500  # millimetres within a hand-held frame
_HAND_HELD_WIDTH = 640  # millimetres along the shorter side of its picture
_PIPE_RADIUS = 4
_FRAME_INSET = 19  # millimetres from the picture's edge to the middle of the frame's pipe
_HEAD_LEVEL = 205


@dataclass(frozen=True)
class Head:
    class_name: str
    x: float  # the centre, in pixels
    y: float
    size: float  # the width, in pixels
    wear: float  # from 0, a perfect head, to 1, one that is hard to name


@dataclass(frozen=True, eq=False)
class Quadrat:
    pixels: Pixels
    heads: tuple[Head, ...]  # every head in the picture
    frame: Floats  # [4, 2] the corners of its inner edge


def draw_quadrat(
    seed: int,
    size: tuple[int, int] = (1600, 1200),
    *,
    unknown: bool = False,
    hand_held: bool = False,
) -> Quadrat:
    """Draw a quadrat of `size` (width, height). A seed gives the same picture every time.

    With `unknown`, species that `meadow` has no name for grow among its own. A `hand_held` frame
    is a square of FRAME_SIDE, turned and in perspective, with heads outside it too.
    """
    random = np.random.default_rng(seed)
    scale = min(size) / _HAND_HELD_WIDTH if hand_held else max(size) / _GROUND_WIDTH
    sward = Sward.sow(random, size, scale)
    heads = _plant(sward, tuple(_PAINTERS) if unknown else CLASSES)

    canvas = sward.ground()
    sward.trefoils(canvas, random.uniform(300, 900), 85)
    sward.grass(canvas, 900, 100)
    for head in heads:
        if head.class_name in ("yellow composite", "seed clock") and random.random() < 0.5:
            sward.rosette(canvas, random.normal((head.x, head.y), head.size / 3), 112)
    sward.grass(canvas, 450, 130)
    sward.trefoils(canvas, random.uniform(400, 1100), 145)
    corners = _held_corners(sward) if hand_held else _corners(sward)
    _lay_frame(sward, canvas, corners)
    sward.grass(canvas, 150, 175)
    for order, head in enumerate(heads):
        _open(sward, canvas, head, _HEAD_LEVEL + 30 * order / len(heads))
    _screen(sward, canvas, heads)

    inner = corners - np.sign(corners - corners.mean(axis=0)) * _PIPE_RADIUS * scale
    return Quadrat(_light(sward, canvas), heads, inner)


def _plant(sward: Sward, species: tuple[str, ...]) -> tuple[Head, ...]:
    """Heads in loose patches of one species, with a few worn ones pressed against a neighbour."""
    random, extent = sward.random, np.array(sward.size)
    heads: list[Head] = []

    def add(class_name: str, place: Floats, wear: float, gap: float) -> None:
        width = _PAINTERS[class_name][1] * sward.scale * random.uniform(0.78, 1.18)
        margin = (_FRAME_INSET + 9) * sward.scale + width / 2
        x, y = place.tolist()
        clear = all(np.hypot(x - h.x, y - h.y) > gap * (width + h.size) / 2 for h in heads)
        if clear and np.all((place > margin) & (place < extent - margin)):
            heads.append(Head(class_name, x, y, width, wear))

    for class_name in species:
        patches = random.uniform(0.08, 0.92, (5, 2)) * extent
        for _ in range(random.poisson(_USUAL_HEADS[class_name] * random.uniform(0.6, 1.45))):
            place = random.normal(random.choice(patches), 55 * sward.scale)
            add(class_name, place, _wear(random), 0.75)
    for index in random.permutation(len(heads))[:4]:
        host = heads[index]
        rival = str(random.choice([name for name in CLASSES if name != host.class_name]))
        apart = (host.size + SPECIES[rival][1] * sward.scale) * 0.36
        place = (host.x, host.y) + brush.heading(np.asarray(random.uniform(0, 7))) * apart
        add(rival, place, random.uniform(0.55, 1), 0.6)
    # Small heads come last, so that no large one hides them altogether.
    return tuple(sorted(heads, key=lambda head: -head.size))


def _wear(random: Generator) -> float:
    return random.uniform(0.55, 1) if random.random() < 0.1 else random.uniform(0, 0.18)


def _open(sward: Sward, canvas: Canvas, head: Head, level: float) -> None:
    """Paint a head on its stalk."""
    random = sward.random
    tilt = min(abs(random.normal(0, 0.42)) + head.wear * 0.3, 1.05)
    sprite = Sprite(random, head.size, tilt)
    _PAINTERS[head.class_name][0](sprite, head.wear)
    centre = np.array([head.x, head.y])
    stalk = centre - np.outer([0, 1], sprite.rotation[:2, 2]) * 45 * sward.scale
    brush.stroke(canvas, stalk[None], (132, 160, 72, 170), head.size / 18)

    left, top = np.rint(centre - sprite.side / 2).astype(int)
    under = canvas[top : top + sprite.side, left : left + sprite.side]
    over = sprite.finished().astype(np.float32)
    opacity = over[..., 3:] / 255
    over[..., 3:] = opacity * level
    under[:] = (over + under * (1 - opacity)).clip(0, 255)


def _screen(sward: Sward, canvas: Canvas, heads: tuple[Head, ...]) -> None:
    """Lean tall grass across some heads, and half hide a few."""
    random = sward.random
    for head in heads:
        blades = random.choice([0, 1, 4], p=[0.68, 0.23, 0.09])
        if blades:
            angle = random.normal(random.uniform(0, 7), 0.3, blades)
            across = random.normal((head.x, head.y), head.size / 5, (blades, 2))
            sward.blades(canvas, across - brush.heading(angle) * 24 * sward.scale, 236, angle)


def _corners(sward: Sward) -> Floats:
    """Of a frame that fills the picture, not quite square to the camera."""
    scale, (width, height) = sward.scale, sward.size
    inset = _FRAME_INSET * scale
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width - 2 * inset, height - 2 * inset)
    return np.asarray(corners + inset + sward.random.uniform(-3.5, 3.5, (4, 2)) * scale)


def _held_corners(sward: Sward) -> Floats:
    random = sward.random
    corners = brush.heading(random.uniform(-0.09, 0.09) + np.arange(1, 8, 2) * np.pi / 4)
    corners /= 1 + corners @ random.uniform(-0.05, 0.05, (2, 1))
    reach = (FRAME_SIDE + 2 * _PIPE_RADIUS) / np.sqrt(2)
    millimetres = corners * reach + random.uniform(-12, 12, 2)
    return np.asarray(millimetres * sward.scale + np.array(sward.size) / 2)


def _lay_frame(sward: Sward, canvas: Canvas, corners: Floats) -> None:
    """White pipe with red bands."""
    scale = sward.scale
    ends = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
    marks = np.array([(middle - 0.012, middle + 0.012) for middle in (0.2, 0.4, 0.6, 0.8)])
    run = (ends[:, 1] - ends[:, 0])[:, None, None]
    bands = (corners[:, None, None] + run * marks[..., None]).reshape(-1, 2, 2)
    elbows = np.stack([corners - np.roll(run[:, 0, 0], 1, 0) * 0.03, corners], axis=1)
    elbows = np.concatenate([elbows, (corners + run[:, 0, 0] * 0.03)[:, None]], axis=1)
    # Ever narrower and brighter strokes, moved towards the sun, make a pipe look round.
    steps = [(4 * np.cos(turn), 0.6 + 0.4 * np.sin(turn)) for turn in np.linspace(0, 1.35, 6)]
    for radius, shade in steps:
        lean = (radius - 4) * scale * 0.3
        pipe = np.array([226, 224, 214]) * shade
        brush.stroke(canvas, ends + lean, [*pipe, 168], 2 * radius * scale)
    for radius, shade in steps:
        lean, half = (radius - 4) * scale * 0.3, np.full((len(bands), 2), radius * scale)
        red = brush.paints(np.tile([188.0, 62, 50], (len(bands), 1)) * shade, 168)
        brush.fill(canvas, brush.ribbons(bands + lean, half, -half), red)
        joint = np.array([200, 200, 194]) * shade
        brush.stroke(canvas, elbows + lean, [*joint, 176], 2.4 * radius * scale)


def _light(sward: Sward, canvas: Canvas) -> Pixels:
    """Shade the picture by its heights: gloom between plants, cast shadows and dappled sun."""
    random, (width, height) = sward.random, sward.size
    half = (width + 1) // 2, (height + 1) // 2
    scale = sward.scale / 2
    level = np.asarray(cv2.resize(cv2.extractChannel(canvas, 3), half), np.float32)
    around = np.asarray(cv2.blur(level, (round(9 * scale) | 1,) * 2), np.float32)
    gloom = ((around - level) / 110).clip(-0.06, 0.5)

    shadow = np.zeros_like(level)
    for reach in (1.2, 3, 6):
        shift = np.array([[1, 0, 0.65 * reach * scale], [0, 1, 0.8 * reach * scale]])
        sunward = np.asarray(cv2.warpAffine(level, shift, half), np.float32)
        np.maximum(shadow, sunward - level - 9 * reach, out=shadow)
    soft = np.asarray(cv2.GaussianBlur((shadow / 30).clip(0, 1), (0, 0), 0.6 * scale), np.float32)
    # Sun and cloud fall on the sward; the heads stand clear of most of it.
    dapple = (brush.mottle(random, half, 5) - 0.45) * (1.1 - level / 255) * 0.75
    light = (1.06 + dapple) * (1 - gloom) * (1 - soft * random.uniform(0.24, 0.42))
    light -= (level > _HEAD_LEVEL - 10) * np.float32(0.06)
    light *= 0.975 + 0.05 * random.random(level.shape, dtype=np.float32)

    # Sunlight is warm and shade is cool.
    planes = [cv2.convertScaleAbs(light, alpha=128 * k, beta=128 * (1 - k)) for k in (1.06, 1, 0.9)]
    gain = cv2.resize(cv2.merge(planes), sward.size)
    pixels = cv2.multiply(cv2.cvtColor(canvas, cv2.COLOR_RGBA2RGB), gain, scale=1 / 128)
    return np.asarray(cv2.GaussianBlur(pixels, (3, 3), 0.55), np.uint8)

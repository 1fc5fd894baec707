"""Flower heads, each modelled in three dimensions and seen from above.

A head is a ball of radius 1 about the origin, with z along its stalk. `wear`, from 0 to 1, is
how ragged, blown or closed it is: worn heads are the ones that are hard to name.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from promview.arrays import Floats
from promview.practice.drawing import brush
from promview.practice.drawing.brush import Canvas

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_LIGHT = np.array([-0.45, -0.55, 0.7])
_REACH = 1.2  # how far the sprite extends from the head's centre, in radii


class Sprite:
    """A tilted head being painted at twice its final size."""

    def __init__(self, random: Generator, width: float, tilt: float) -> None:
        self.random = random
        self.side = max(2, round(width * _REACH))
        self.radius = self.side / _REACH
        self.canvas: Canvas = np.zeros((2 * self.side, 2 * self.side, 4), np.uint8)
        axis = np.append(brush.heading(np.asarray(random.uniform(0, 7))), 0)
        self.rotation: Floats = np.asarray(cv2.Rodrigues(axis * tilt)[0], float)

    def turned(self, points: Floats) -> Floats:
        return points @ self.rotation.T

    def placed(self, points: Floats) -> Floats:
        return self.turned(points)[..., :2] * self.radius + self.side

    def florets(self, spine: Floats, breadth: Floats, tones: Floats, edge: Floats) -> None:
        """Straps along spines [N, V, 3], far ones first, rimmed in `edge` times their tone."""
        order = np.argsort(self.turned(spine.mean(axis=1))[:, 2])
        flat, breadth, tones = self.placed(spine[order]), breadth[order] * self.radius, tones[order]
        core = breadth * np.linspace(0.3, 0.85, spine.shape[1])
        shapes = brush.ribbons(flat, breadth, -breadth), brush.ribbons(flat, core, -core * 0.8)
        paints = brush.paints(tones * edge, 255), brush.paints(tones, 255)
        brush.fill(self.canvas, brush.interleave(*shapes), brush.interleave(*paints), smooth=False)

    def beads(self, centres: Floats, radius: Floats | float, tones: Floats) -> None:
        radii = np.broadcast_to(radius, len(centres)) * self.radius
        shapes = brush.discs(self.placed(centres), radii, 14)
        brush.fill(self.canvas, shapes, brush.paints(tones, 255), smooth=False)

    def lit(self, normals: Floats, depth: float) -> Floats:
        """[N, 1] brightness of surfaces, from 1 facing the sun down to 1 - `depth`."""
        averted: Floats = (1 - self.turned(normals) @ _LIGHT).clip(0, 1)
        return 1 - depth * averted[:, None]

    def rays(self, count: int, start: float, end: float, cup: float, sway: float) -> Floats:
        """A whorl of spines [count, 6, 3] that rise by `cup` at the tip."""
        random = self.random
        angle = (np.arange(count) + random.normal(0, 0.25, count)) * 2 * np.pi / count
        along = np.array([0, 0.3, 0.6, 0.85, 0.96, 1])
        angle = (angle + random.uniform(0, 7))[:, None] + random.normal(0, sway, (count, 1)) * along
        reach = start + (end * random.normal(1, 0.03 + sway / 4, (count, 1)) - start) * along
        rise = (cup + random.normal(0, 0.05 + sway / 2, (count, 1))) * along**1.5
        return np.dstack([brush.heading(angle) * reach.clip(0, 1.1)[..., None], rise])

    def finished(self) -> Canvas:
        """The head at its final size, with its colours multiplied by its opacity."""
        size = self.side, self.side
        return np.asarray(cv2.resize(self.canvas, size, interpolation=cv2.INTER_AREA), np.uint8)


def _globe(random: Generator, count: int, lowest: float) -> Floats:
    """Directions [count, 3] spread evenly over a ball, from height `lowest` to its top."""
    z = np.linspace(lowest, 0.995, count)
    around = brush.heading(np.arange(count) * _GOLDEN_ANGLE) * np.sqrt(1 - z**2)[:, None]
    return np.column_stack([around, z]) + random.normal(0, 0.035, (count, 3))


def _boss(sprite: Sprite, radius: float, rim: tuple[int, ...], top: tuple[int, ...]) -> None:
    """The grainy dome at the centre of a head."""
    sprite.beads(np.zeros((1, 3)), radius, np.array([rim]) * 0.8)
    dome = _globe(sprite.random, 70, 0)
    tones = brush.mix(rim, top, dome[:, 2].clip(0, 1)) * sprite.lit(dome, 0.22)
    tones *= sprite.random.uniform(0.92, 1.05, (len(dome), 1))
    sprite.beads(dome * (0.88, 0.88, 0.5) * radius, radius * 0.17, tones)


def daisy(sprite: Sprite, wear: float) -> None:
    random = sprite.random
    profile = np.array([0.45, 0.85, 1, 0.9, 0.55, 0.15]) * random.uniform(0.075, 0.105)
    blush = np.array([1, 0.9, 0.95]) if random.random() < 0.2 else 1
    for end, shade in ((1, 0.92), (0.93, 1)):
        spine = sprite.rays(int(random.integers(17, 24)), 0.2, end, wear * 0.5, 0.05 + wear * 0.3)
        spine = spine[random.random(len(spine)) > wear * 0.42]
        tones = brush.mix((255, 255, 253), (232, 226, 200), random.random(len(spine)) * wear)
        tones *= sprite.lit(-spine[:, -1], 0.06) * shade * (blush if shade < 1 else 1)
        sprite.florets(
            spine, np.tile(profile, (len(spine), 1)), tones, np.array([0.88, 0.88, 0.87])
        )
    rim, top = brush.mix((236, 168, 8), (176, 168, 84), np.array([wear]))[0], (255, 220, 40)
    _boss(sprite, random.uniform(0.28, 0.35) * (1 - wear * 0.4), tuple(rim), top)


def yellow_composite(sprite: Sprite, wear: float) -> None:
    random = sprite.random
    profile = np.array([0.6, 0.85, 1, 1, 0.95, 0.7]) * random.uniform(0.048, 0.066)
    gold = random.uniform(0, 16)
    sprite.beads(np.zeros((1, 3)), 0.45, np.array([[214.0, 150, 4]]))
    for end, count in ((1, 40), (0.86, 34), (0.68, 28), (0.5, 20), (0.32, 14), (0.17, 8)):
        spine = sprite.rays(count, end * 0.25, end, (1 - end) * 0.3 + wear * 0.4, 0.09 + wear * 0.3)
        spine = spine[random.random(count) > wear * 0.35]
        tones = np.tile([255.0, 208 + 28 * end - gold, 6 + 22 * end], (len(spine), 1))
        # A head that is going over bleaches from the outside in, towards a clock's white.
        tones = brush.mix(tones, (238, 232, 200), random.random(len(spine)) * wear * end * 1.1)
        tones *= random.uniform(0.93, 1.02, (len(spine), 1)) * sprite.lit(spine[:, -1], 0.04)
        sprite.florets(spine, np.tile(profile, (len(spine), 1)), tones, np.array([0.92, 0.87, 0.6]))


def seed_clock(sprite: Sprite, wear: float) -> None:
    random = sprite.random
    seeds = _globe(random, 190, -0.6)
    wind = np.append(brush.heading(np.asarray(random.uniform(0, 7))), 0.4)
    seeds = seeds[seeds @ wind + random.normal(0, 0.15, len(seeds)) < 1.5 - wear * 1.7]
    spokes = random.normal(0, 1, (len(seeds), 11, 3))
    spokes -= (spokes @ seeds[..., None]) * seeds[:, None]
    spokes *= 0.19 / np.linalg.norm(spokes, axis=2, keepdims=True)
    hubs = np.broadcast_to(seeds[:, None] * 0.86, spokes.shape)
    hairs = sprite.placed(np.stack([hubs, hubs * 1.08 + spokes], axis=2).reshape(-1, 2, 3))

    # Hairs are finer than a pixel, so they veil what is behind them and seldom hide it.
    down = np.zeros(sprite.canvas.shape[:2], np.uint8)
    brush.stroke(down, sprite.placed(np.stack([seeds * 0.3, seeds * 0.86], axis=1)), [150])
    brush.stroke(down, hairs, [255])
    haze = cv2.blur(down, (sprite.side // 7 + 1,) * 2)
    veil = cv2.addWeighted(down, 0.36, np.sqrt(haze, dtype=np.float32).astype(np.uint8), 8.5, 0)

    husks = np.stack([seeds * reach for reach in (0.1, 0.2, 0.28, 0.36)], axis=1)[::2]
    tones = brush.mix((84, 58, 30), (150, 112, 62), random.random(len(husks)))
    breadth = np.tile([0.012, 0.022, 0.022, 0.006], (len(husks), 1))
    sprite.florets(husks, breadth, tones, np.full(3, 0.8))
    _boss(
        sprite, 0.11 + 0.08 * wear, (132, 112, 66), (206, 196, 150) if wear > 0.4 else (120, 90, 50)
    )
    opacity = np.asarray(veil, np.float32)[..., None] / 255
    opacity *= 1 - sprite.canvas[..., 3:] / np.float32(255 / 0.5)
    white = np.array([250, 249, 243, 255], np.float32)
    sprite.canvas = (sprite.canvas + (white - sprite.canvas) * opacity).astype(np.uint8)
    sprite.beads(seeds * 0.86, 0.014, np.full((len(seeds), 3), 255.0))


def white_clover(sprite: Sprite, wear: float) -> None:
    random = sprite.random
    sprite.beads(np.zeros((1, 3)), 0.58, np.array([[134.0, 146, 78]]))
    florets = _globe(random, int(random.integers(52, 70)), -0.35)
    count = len(florets)
    # Florets curve up towards the crown, and the lowest ones turn brown first.
    curl = random.normal(0, 0.1, (count, 3)) + np.array([0, 0, 0.18])
    along = np.linspace(0, 1, 5)[:, None]
    reach = 1 - 0.22 * florets[:, None, 2:].clip(0, 1) ** 3
    spine = florets[:, None] * (0.42 + 0.6 * along) * reach + curl[:, None] * along**2
    pink = (250, 232, 226) if random.random() < 0.35 else (250, 248, 226)
    tones = brush.mix((255, 255, 246), pink, random.random(count))
    crown = (226, 232, 160) if wear < 0.5 else (232, 214, 96)
    tones = brush.mix(tones, crown, (florets[:, 2] * 6 - 5.1 + wear).clip(0, 1))
    withered = florets[:, 2] + random.normal(0, 0.12, count) < wear * 0.7 - 0.35
    tones[withered] = brush.mix((150, 104, 66), (206, 170, 132), random.random(withered.sum()))
    breadth = np.array([0.04, 0.085, 0.125, 0.115, 0.035]) * random.uniform(0.85, 1.15, (count, 1))
    sprite.florets(spine, breadth, tones * sprite.lit(florets, 0.13), np.array([0.8, 0.8, 0.66]))


def knapweed(sprite: Sprite, wear: float) -> None:
    """A purple brush of thin florets."""
    random = sprite.random
    sprite.beads(np.zeros((1, 3)), 0.42, np.array([[92.0, 36, 88]]))
    profile = np.array([0.4, 0.5, 0.7, 1, 0.8, 0.2]) * random.uniform(0.05, 0.065)
    purple = brush.mix((196, 62, 176), (172, 74, 200), random.random(1))[0]
    for end, count in ((1, 26), (0.82, 30), (0.6, 26), (0.38, 18), (0.2, 9)):
        spine = sprite.rays(count, end * 0.2, end, (1 - end) * 0.5 + wear * 0.4, 0.2 + wear * 0.2)
        spine = spine[random.random(count) > wear * 0.35]
        tones = brush.mix(purple, (236, 168, 228), random.random(len(spine)) * (0.55 - end * 0.2))
        tones = brush.mix(tones, (140, 100, 84), random.random(len(spine)) * wear * 0.7)
        tones *= sprite.lit(spine[:, -1], 0.12)
        sprite.florets(spine, np.tile(profile, (len(spine), 1)), tones, np.array([0.8, 0.68, 0.8]))


def cranesbill(sprite: Sprite, wear: float) -> None:
    """Five broad blue petals, veined from a pale throat."""
    random = sprite.random
    angle = (np.arange(5) + random.normal(0, 0.04 + wear * 0.1, 5)) * 2 * np.pi / 5
    along = np.array([0.04, 0.25, 0.5, 0.72, 0.88, 0.97, 1])
    rise = np.broadcast_to((0.25 + wear * 0.4) * along**1.5, (5, len(along)))
    spine = np.dstack([brush.heading(angle)[:, None] * along[:, None], rise])
    breadth = np.array([0.05, 0.2, 0.36, 0.42, 0.35, 0.2, 0.04]) * random.uniform(0.9, 1.1, (5, 1))
    blue = brush.mix((92, 112, 226), (122, 122, 232), random.random(1))[0]
    tones = brush.mix(blue, (190, 190, 226), random.random(5) * (0.15 + wear * 0.5))
    tones *= sprite.lit(-spine[:, -1], 0.12)
    sprite.florets(spine, breadth * (1 - wear * 0.3), tones, np.array([0.86, 0.86, 0.93]))
    veins = sprite.rays(20, 0.1, 0.6, 0.12, 0.02)
    pale = np.tile([206.0, 204, 244], (20, 1))
    sprite.florets(veins, np.tile(np.linspace(0.025, 0.004, 6), (20, 1)), pale, np.ones(3))
    _boss(sprite, 0.13, (226, 226, 232), (176, 196, 140))
    sprite.beads(sprite.rays(8, 0.1, 0.24, 0.2, 0.2)[:, -1], 0.035, np.full((8, 3), (52.0, 40, 84)))


# Each class's painter, and the width of an ordinary head in millimetres.
SPECIES: dict[str, tuple[Callable[[Sprite, float], None], float]] = {
    "daisy": (daisy, 25),
    "yellow composite": (yellow_composite, 33),
    "seed clock": (seed_clock, 40),
    "white clover": (white_clover, 21),
}
# Likewise, for species that `meadow` has no name for.
UNKNOWN_SPECIES: dict[str, tuple[Callable[[Sprite, float], None], float]] = {
    "knapweed": (knapweed, 31),
    "cranesbill": (cranesbill, 28),
}

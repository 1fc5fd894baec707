"""Soil, grass and leaves. Lengths are in millimetres of the drawn ground."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from promview.arrays import Floats
from promview.practice.drawing import brush
from promview.practice.drawing.brush import Canvas

_STRAW = (176, 164, 108)
_BLADE = np.array([0.55, 0.85, 1, 1, 0.95, 0.8, 0.5, 0.04])  # width from root to tip
_LEAFLET = np.array([0.04, 0.36, 0.62, 0.8, 0.93, 1, 0.99, 0.9, 0.7, 0.2])


@dataclass(frozen=True)
class Sward:
    """One patch of meadow: its size, how lush it is, and where its plants thrive."""

    random: Generator
    size: tuple[int, int]  # pixels
    scale: float  # pixels to a millimetre
    dryness: float  # 0 to 1
    lush: Floats  # [rows, columns] how likely a plant is at each place
    clover: Floats  # likewise, for clover

    @classmethod
    def sow(cls, random: Generator, size: tuple[int, int], scale: float) -> "Sward":
        lush = (brush.mottle(random, (48, 48), 7) * 3.2 - 0.25).clip(0.03, 1)
        clover = lush * (brush.mottle(random, (48, 48), 5).clip(0.1, 1) ** 3)
        return cls(random, size, scale, random.uniform(0, 1), lush, clover)

    def scatter(self, per_square_metre: float, likelihood: Floats) -> Floats:
        """Random places [N, 2], in pixels, thickest where `likelihood` is highest."""
        count = max(1, round(per_square_metre * np.prod(self.size) / self.scale**2 / 1e6))
        weights = likelihood.ravel().astype(float)
        cells = self.random.choice(weights.size, count, p=weights / weights.sum())
        cell = np.column_stack(np.unravel_index(cells, likelihood.shape)[::-1])
        places: Floats = (cell + self.random.random((count, 2))) / likelihood.shape[::-1]
        return places * self.size

    def ground(self) -> Canvas:
        """Soil under thatch. It lies out of focus, so half the resolution is enough."""
        width, height = self.size
        half = (width + 1) // 2, (height + 1) // 2
        grain = 0.35 + sum(brush.mottle(self.random, half, n) * 0.4 for n in (14, 70, 260))
        planes = [cv2.convertScaleAbs(np.asarray(grain), alpha=tone) for tone in (98, 82, 60, 14)]
        canvas = np.asarray(cv2.merge(planes), np.uint8)

        grit = self.scatter(2500, 1.05 - self.lush) / 2
        stones = brush.discs(grit, self.random.gamma(2, 0.3, len(grit)) * self.scale, 6)
        stones += self.random.normal(0, 0.12 * self.scale, stones.shape)
        tones = brush.mix((70, 54, 40), (158, 138, 108), self.random.random(len(grit)))
        brush.fill(canvas, stones, brush.paints(tones, 26), smooth=False)

        for number, likelihood, straw, level in (
            (4500, self.lush + 0.3, 1.0, 30),
            (13000, self.lush**2, 0.12, 55),
        ):
            spine, breadth = self._blades(self.scatter(number, likelihood), 1.0 - straw * 0.45)
            tones = self._greens(len(spine), straw) * 0.72
            levels = level + np.linspace(-20, 20, len(spine))
            shapes = brush.ribbons(spine, breadth, -breadth) / 2
            brush.fill(canvas, shapes, brush.paints(tones, levels), smooth=False)
        return np.asarray(cv2.resize(cv2.blur(canvas, (2, 2)), self.size), np.uint8)

    def grass(self, canvas: Canvas, tufts: float, level: float) -> None:
        """So many tufts to a square metre, standing at about `level`."""
        roots = np.repeat(self.scatter(tufts, self.lush**2), 6, axis=0)
        self.blades(canvas, roots + self.random.normal(0, 5 * self.scale, roots.shape), level)

    def blades(
        self, canvas: Canvas, roots: Floats, level: float, angle: Floats | None = None
    ) -> None:
        """Blades that are folded along the midrib and paler towards the tip."""
        spine, breadth = self._blades(roots, 1.0, angle)
        count = len(spine)
        tones = self._greens(count, 0.03 + 0.09 * self.dryness) * (0.72 + level / 520)
        levels = level + np.linspace(-14, 14, count)
        gloss = self.random.random((count, 1)) ** 3 * (38, 36, 42)
        tipward = breadth * (0, 0, 0.3, 0.8, 1, 1, 1, 1)
        shapes = brush.interleave(
            brush.ribbons(spine, breadth, -breadth), brush.ribbons(spine, tipward, tipward * 0)
        )
        paints = brush.interleave(
            brush.paints(tones * 0.9, levels), brush.paints(tones * 1.08 + gloss, levels + 3)
        )
        brush.fill(canvas, shapes, paints)

    def trefoils(self, canvas: Canvas, number: float, level: float) -> None:
        """Clover leaves: three leaflets, each folded, with a pale chevron."""
        random = self.random
        centres = self.scatter(number, self.clover)
        leaves, count = len(centres), 3 * len(centres)
        angle = np.repeat(random.uniform(0, 7, leaves), 3) + np.arange(count) * 2 * np.pi / 3
        angle += random.normal(0, 0.13, count)
        length = np.repeat(random.uniform(7, 12.5, leaves), 3) * random.uniform(0.85, 1.05, count)
        length *= self.scale
        spine = brush.spines(np.repeat(centres, 3, 0), angle, length, angle * 0, len(_LEAFLET))
        spine[:, -1] = spine[:, -2] * 0.45 + spine[:, -1] * 0.55
        breadth = _LEAFLET * (length * random.uniform(0.34, 0.48, count))[:, None]
        tones = np.repeat(brush.mix((68, 118, 66), (118, 158, 74), random.random(leaves)), 3, 0)
        tones *= (0.72 + level / 560 + 0.07 * np.cos(angle + 2.2))[:, None]
        levels = level + np.repeat(np.linspace(-12, 12, leaves), 3)
        fold = 1 + 0.09 * np.sin(angle + 2.2)[:, None]

        across = np.linspace(-1, 1, len(_LEAFLET))
        sideways = brush.heading(angle + np.pi / 2)[:, None] * (across * breadth[:, 4:5])[..., None]
        back = brush.heading(angle)[:, None] * (np.abs(across) * length[:, None])[..., None]
        chevron = spine[:, 5:6] + sideways * 0.8 - back * 0.2
        band = np.broadcast_to(length[:, None] * 0.035, breadth.shape)
        shapes = brush.interleave(
            brush.ribbons(spine, breadth, -breadth),
            brush.ribbons(spine, breadth, breadth * 0),
            brush.ribbons(chevron, band, -band),
        )
        paints = brush.interleave(
            brush.paints(tones / fold, levels),
            brush.paints(tones * fold, levels + 2),
            brush.paints(tones + np.array([30, 26, 32]), levels + 1),
        )
        brush.fill(canvas, shapes, paints)

    def rosette(self, canvas: Canvas, centre: Floats, level: float) -> None:
        """A dandelion's toothed leaves."""
        random, count, steps = self.random, 8, 36
        angle = np.arange(count) * 2.4 + random.uniform(0, 7)
        length = random.uniform(45, 85, count) * self.scale
        bend = random.normal(0, 0.5, count)
        spine = brush.spines(np.tile(centre, (count, 1)), angle, length, bend, steps)
        along = np.linspace(0, 1, steps)
        teeth = 1 - 0.62 * (along * 6.4 % 1) * (along < 0.78)
        breadth = (np.sin(np.pi * along**1.9) * teeth + 0.08) * length[:, None] * 0.13
        rib = (1.05 - along) * self.scale * np.ones((count, 1))
        tones = brush.mix((58, 110, 40), (92, 142, 48), random.random(count))
        levels = level + np.arange(count) * 3.0
        sides = (breadth, -breadth), (breadth, rib), (rib, -rib)
        shapes = brush.interleave(*(brush.ribbons(spine, *side) for side in sides))
        shades = tones * 0.88, tones * 1.05, tones + np.array([66, 46, 50])
        brush.fill(canvas, shapes, brush.interleave(*(brush.paints(s, levels) for s in shades)))

    def _blades(
        self, roots: Floats, stoutness: float, angle: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Spines [N, V, 2] and half-widths [N, V]."""
        random, count = self.random, len(roots)
        if angle is None:
            angle = random.vonmises(self.dryness * 40, 0.5, count)
        length = random.uniform(25, 78, count) * self.scale
        spine = brush.spines(roots, angle, length, random.normal(0, 0.65, count), len(_BLADE))
        return spine, _BLADE * random.uniform(0.45, 1.45, (count, 1)) * self.scale * stoutness

    def _greens(self, count: int, straw: float) -> Floats:
        random = self.random
        yellowing = random.random(count) * 0.75 + self.dryness * 0.25
        tones = brush.mix((60, 108, 48), (138, 164, 68), yellowing)
        tones[random.random(count) < straw] = _STRAW
        return tones * random.uniform(0.8, 1.12, (count, 1))

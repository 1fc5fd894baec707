"""Made-up species of many forms, drawn or rebuilt from real heads. Each is a few RGBA sprites."""

from collections.abc import Callable

import cv2
import numpy as np
from blades import blade, grains_of, lay, layer_of, sprite_of, turn, whorl
from chance import mottle, pick, spread
from dyeing import WHITES, YELLOWS, dye, dyed_head, petal_colour
from numpy.random import Generator
from sources import CLASSES, OTHER

SIDE = 128
_MIDDLE = np.array([SIDE, SIDE]) / 2
_GREEN, _DARK = (125, 155, 60), (55, 25, 50)
_EYES = [(225, 195, 40), (185, 190, 55), _GREEN, _DARK, (235, 230, 200), (150, 50, 80)]

Flower = Callable[[], np.ndarray]  # draws one more of a species, as a layer


def _canvas() -> np.ndarray:
    return np.zeros((SIDE, SIDE, 4), np.float32)


class Florist:
    def __init__(self, random: Generator, heads: dict[str, list[np.ndarray]]) -> None:
        """`heads` are real cut-outs by class, the largest first."""
        self.random, self.heads = random, heads
        self.grains = grains_of(random, heads[OTHER][:40])
        self.forms = [
            *[self.open] * 5,
            *[self.pea, self.umbel, self.spike, self.rebuilt, self.cluster, self.ragged] * 2,
            *[self.real] * 3,
            self.bell,
            self.tuft,
        ]

    def species(self, flowers: int = 3) -> list[np.ndarray]:
        flower = pick(self.random, self.forms)()
        sprites = [sprite_of(flower()) for _ in range(flowers)]
        for sprite in sprites:
            # Florets that shade each other come out duller and thinner than real ones.
            sprite[..., 3] = cv2.convertScaleAbs(sprite[..., 3], alpha=1.4)
            brightest = np.percentile(sprite[sprite[..., 3] > 128, :3].max(axis=1), 80)
            gain = (self.random.uniform(215, 260) / (brightest + 1)).clip(1, 1.7)
            sprite[..., :3] = cv2.convertScaleAbs(sprite[..., :3], alpha=gain)
        return sprites

    def _petal(self, colour: np.ndarray) -> np.ndarray:
        bases = [colour, colour * 0.75, colour * 0.6, pick(self.random, [*_EYES, WHITES[0]])]
        return blade(self.random, colour, np.array(pick(self.random, bases)), self.grains)

    def _eye(self, side: int, colour: np.ndarray) -> np.ndarray:
        """A middle, often with stamens round it."""
        random, eye = self.random, np.zeros((48, 48, 4), np.float32)
        cv2.circle(eye, (24, 24), int(random.integers(7, 16)), (*colour * 0.75, 1), -1)
        anther = np.array(pick(random, [colour, colour, YELLOWS[0], _EYES[5], WHITES[0]]), float)
        for _ in range(pick(random, (0, 5, 10, 30, 50))):
            end = (24 + turn(random.uniform(0, 7))[0] * random.uniform(8, 21)).astype(int)
            cv2.line(eye, (24, 24), end, (*colour * 0.9, 1))
            cv2.circle(eye, end, 2, (*anther * random.uniform(0.7, 1.05), 1), -1)
        eye[..., :3] *= 0.8 + 0.35 * mottle(random, 48, 14)[..., None]
        return cv2.resize(cv2.GaussianBlur(eye, (3, 3), 0), (side, side), interpolation=3)

    def open(self, colour: np.ndarray | None = None, rise: float | None = None) -> Flower:
        """A few broad or narrow petals, as a buttercup, stitchwort, cranesbill or mallow has."""
        random = self.random
        colour = petal_colour(random, 0.33, 0.3) if colour is None else colour
        petal, count = self._petal(colour), pick(random, (3, 4, 4, 5, 5, 5, 5, 5, 6))
        width = spread(random, 1.9, 6.5) / count
        own = random.uniform(0, 0.7) if rise is None else rise
        eye = self._eye(int(random.integers(12, 44)), np.array(pick(random, [*_EYES, colour])))

        def flower() -> np.ndarray:
            canvas = _canvas()
            angles = (np.arange(count) + random.normal(0, 0.08, count)) * 2 * np.pi / count
            lengths, rises = random.uniform(50, 60, count), random.normal(own, 0.15, count)
            tilt = random.uniform(0.7, 1.5) if rise else abs(random.normal(0, 0.55))
            whorl(random, canvas, petal, angles + random.random(), lengths, width, rises, tilt, eye)
            return canvas

        return flower

    def bell(self, colour: np.ndarray | None = None) -> Flower:
        """A bell, cup or tube from the side."""
        return self.open(colour, self.random.uniform(1, 1.3))

    def _pea_flower(self, colour: np.ndarray) -> Flower:
        """A standard above two wings and a keel; or the lips of a dead-nettle or an orchid."""
        random = self.random
        standard, wing = self._petal(colour), self._petal(colour * random.uniform(0.85, 1))
        broad, apart = random.uniform(0.7, 1.3), random.uniform(0.1, 0.9)

        def flower() -> np.ndarray:
            canvas, down = _canvas(), random.normal(np.pi / 2, 0.6)
            parts = [(standard, -np.pi / 2, 58, broad), (wing, down, 52, 0.45)]
            parts += [(wing, down + side * apart, 48, 0.55) for side in (-1, 1)]
            for petal, angle, length, width in parts:
                linear = turn(angle) * (length, length * width * random.uniform(0.7, 1.1))
                lay(canvas, petal, linear, _MIDDLE + linear[:, 0] * 0.4, random.uniform(0.85, 1.08))
            return canvas

        return flower

    def pea(self) -> Flower:
        """One pea flower, or a whorl of them as a trefoil has."""
        random = self.random
        one = self._pea_flower(petal_colour(random, 0.15, 0.55))
        if random.random() < 0.4:
            return one
        florets = [one() for _ in range(3)]

        def flower() -> np.ndarray:
            canvas, count = _canvas(), random.integers(2, 8)
            for angle in np.arange(count) * random.uniform(0.8, 1.3):
                linear = turn(angle - np.pi / 2) * random.uniform((40, 55), (65, 70))
                place = _MIDDLE + turn(angle)[:, 0] * random.uniform(16, 28)
                lay(canvas, pick(random, florets), linear, place, random.uniform(0.8, 1.05))
            return canvas

        return flower

    def _scrap(self, colour: np.ndarray) -> Flower:
        """Real petals and florets in a ragged outline, which has the grain of a photo."""
        random = self.random
        name = pick(random, (OTHER, OTHER, "white clover", "daisy", "yellow composite"))
        radius = np.hypot(*np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j])

        def flower() -> np.ndarray:
            head = pick(random, self.heads[name][:60])
            part = random.uniform(0.25, 0.45) if name != OTHER else random.uniform(0.3, 0.6)
            side = int(min(head.shape[:2]) * part)
            top, left = (np.array(head.shape[:2]) * random.uniform(0.12, 0.4, 2)).astype(int)
            scrap = cv2.resize(head[top : top + side, left : left + side], (SIDE, SIDE))
            scrap[..., :3] = dye(scrap[..., :3], name, colour, np.ones((SIDE, SIDE)))
            rim = 0.45 + 0.5 * mottle(random, SIDE, random.integers(4, 10))
            scrap[..., 3] = ((rim - radius) * 15).clip(0, 1) * 255
            return layer_of(scrap)

        return flower

    def _florets(self, colour: np.ndarray) -> list[np.ndarray]:
        forms = (self.open, self.open, self.bell, self._pea_flower, self.tuft, *[self._scrap] * 3)
        one = pick(self.random, forms)(colour)
        return [cv2.resize(layer_of(sprite_of(one())), (32, 32), interpolation=3) for _ in range(3)]

    def _heap(self, florets: list[np.ndarray], size: float, fill: float) -> np.ndarray:
        """A dome of florets, each `size` of its width."""
        random, canvas = self.random, _canvas()
        count = min(int(fill / size**2), 60)
        for index in range(count, 0, -1):
            out = np.sqrt((index - 0.5) / count)
            place = turn(index * 2.4)[0] * out * SIDE * (0.46 - size / 2)
            place = _MIDDLE + random.normal(place, SIDE * size * 0.15)
            linear = turn(random.uniform(0, 7)) * SIDE * size * random.uniform(0.7, 1.15, 2)
            lay(canvas, pick(random, florets), linear, place, random.normal(1.02 - 0.2 * out, 0.07))
        return canvas

    def cluster(self) -> Flower:
        """Small flowers packed into a head, as a thyme, candytuft, yarrow or lantana has."""
        florets = self._florets(petal_colour(self.random))
        size, fill = self.random.uniform(0.16, 0.33), self.random.uniform(0.7, 1.4)
        return lambda: self._heap(florets, size, fill)

    def umbel(self) -> Flower:
        random = self.random
        florets = self._florets(petal_colour(random, 0.65, 0.25))
        umbellets = [self._heap(florets, random.uniform(0.22, 0.34), 1.1) for _ in range(2)]
        umbellets = [cv2.resize(one, (48, 48), interpolation=cv2.INTER_AREA) for one in umbellets]
        size, fill = random.uniform(0.17, 0.36), random.uniform(0.55, 1.3)

        def flower() -> np.ndarray:
            rays = _canvas()
            for angle in random.uniform(0, 7, 12):
                end = (_MIDDLE + turn(angle)[0] * 42).astype(int)
                cv2.line(rays, _MIDDLE.astype(int), end, (*_GREEN, 1))
            heap = self._heap(umbellets, size, fill)
            return heap + rays * (1 - heap[..., 3:])

        return flower

    def spike(self) -> Flower:
        random = self.random
        florets = self._florets(petal_colour(random, 0.25, 0.2))
        size, girth, taper = spread(random, 13, 34), random.uniform(7, 22), random.uniform(0, 0.7)

        def flower() -> np.ndarray:
            canvas, bend = _canvas(), random.normal(0, 8)
            cv2.line(canvas, (64, 20), (64, 116), (*_GREEN, 1), 2)
            for up in np.linspace(0, 1, int(random.uniform(600, 1000) / size)):
                slim = 1 - taper * up
                place = np.array([64 + random.uniform(-1, 1) * girth * slim, 108 - 90 * up])
                linear = turn(random.uniform(0, 7)) * size * (slim + 0.2) * random.uniform(0.7, 1)
                light = random.uniform(0.7, 1.08)
                lay(canvas, pick(random, florets), linear, np.add(place, (bend * up**2, 0)), light)
            return canvas

        return flower

    def tuft(self, colour: np.ndarray | None = None) -> Flower:
        """Many thin florets or stamens, as a thistle, scabious or myrtle has."""
        random = self.random
        colour = petal_colour(random, 0.12, 0) if colour is None else colour
        petal, width = self._petal(colour), spread(random, 0.06, 0.22)

        def flower() -> np.ndarray:
            canvas, angles = _canvas(), random.uniform(0, 7, 60)
            lengths, rises = random.uniform(40, 60, 60), random.uniform(0, 1.3, 60)
            whorl(random, canvas, petal, angles, lengths, width, rises, random.uniform(0, 1.1))
            return canvas

        return flower

    def ragged(self) -> Flower:
        """A crumpled or half-hidden flower, or a few that touch."""
        random = self.random
        scrap = self._scrap(petal_colour(random, 0.4, 0.4))
        scraps = [cv2.resize(scrap(), (64, 64), interpolation=cv2.INTER_AREA) for _ in range(4)]
        size = random.uniform(0.3, 0.6)
        return lambda: self._heap(scraps, size, 1.1)

    def real(self) -> Flower:
        """Real heads in a colour that no known kind has, or roses and tulips in any."""
        random = self.random
        name, seed = pick(random, (*CLASSES, OTHER, OTHER, OTHER)), random.integers(2**31)
        heads = self.heads[name]
        return lambda: layer_of(dyed_head(np.random.default_rng(seed), pick(random, heads), name))

    def rebuilt(self) -> Flower:
        """A few rays of a real daisy, spread round the whole circle as broad petals."""
        random = self.random
        head = cv2.resize(pick(random, self.heads["daisy"][:60]), (SIDE, SIDE))
        if random.random() < 0.55:
            head[..., :3] = dye(head[..., :3], "daisy", petal_colour(random, 0, 0.7), 1)
        count, cleft = pick(random, (4, 5, 5, 5, 6)), random.uniform(0.2, 0.7)
        y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j].astype(np.float32)
        radius, angle = np.hypot(x, y), np.arctan2(y, x)

        def flower() -> np.ndarray:
            wobble = angle + 0.3 * (mottle(random, SIDE, 4) - 0.5)
            lobe = np.abs(np.cos(wobble * count / 2)) ** 0.6
            out = radius / (0.9 - 0.9 * cleft * (1 - lobe))
            source, far = angle * count / 22 + random.uniform(0, 7), out**0.55 * 44
            maps = [(63.5 + far * wave(source)).astype(np.float32) for wave in (np.cos, np.sin)]
            canvas = cv2.remap(head, *maps, cv2.INTER_LINEAR)
            canvas[..., 3] = ((1 - out) * 20).clip(0, 1) * cv2.dilate(canvas[..., 3], None)
            return layer_of(canvas) * np.dstack([*[0.75 + 0.25 * lobe] * 3, np.ones_like(lobe)])

        return flower

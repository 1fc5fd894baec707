"""Training scenes: mosaics of real photos, and quadrats composed of real and made-up flowers.

`python compose.py SOURCE OUT COUNT` writes scenes and their labels.csv, to look at or train on.
"""

import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import clutter
import cv2
import dyeing
import numpy as np
from chance import pick, spread
from cut_outs import MARGIN, read_cut_outs
from forms import Florist
from numpy.random import Generator
from sources import CLASSES, IGNORE, KNOWN, OTHER, Scene, read_scenes

from promview.practice.drawing.quadrat import draw_quadrat

SIDE = 384
DRAWN_SEEDS = range(10_000, 10_016)  # far from those of the practice survey
DRAWN_SHARE, COMPOSED_SHARE, BARE_SHARE = 0.015, 0.4, 0.05
RELATIVE_SIZES = dict(zip(KNOWN, (1.0, 1.3, 1.5, 0.9), strict=True))  # of heads in one quadrat


class Composer:
    def __init__(self, source: Path, part: str = "train", species: int = 1200) -> None:
        """Another `part` gives other ground and made-up species, but the same cut-out heads."""
        random = np.random.default_rng(list(part.encode()))
        scenes = read_scenes(source, "train")
        heads = read_cut_outs(scenes)
        # Largest first, so that a large head is seldom made from a small cut-out.
        heads.sort(key=lambda head: -head[1].size)
        self.heads = {c: [sprite for name, sprite in heads if name == c] for c in CLASSES}
        florist = Florist(random, self.heads)
        self.species = [florist.species() for _ in range(species)]
        self.litter = [clutter.litter(random) for _ in range(200)]
        self.leaves = [clutter.leaves(random, florist.grains) for _ in range(200)]
        self.boulders = [clutter.boulder(random) for _ in range(60)]

        scenes = scenes if part == "train" else read_scenes(source, part)
        self.ground = [
            scene.pixels
            for image, scene in scenes.items()
            if image.startswith(("clover-sward", "ground")) and not len(scene.names)
        ]
        # Crowds of yellow heads are scarce among the photos, and crowds of daisies are not.
        lawns = [scene for scene in scenes.values() if (scene.names == "daisy").sum() >= 4]
        flowery = [scene for scene in scenes.values() if set(scene.names) - {IGNORE}]
        roses = [scene for image, scene in scenes.items() if image.startswith("other-flowers")]
        roses = [scene for scene in roses if OTHER in scene.names]
        self.photos = [
            *scenes.values(),
            *(dyeing.gilded(random, lawn) for lawn in lawns[::2]),
            *(dyeing.dyed_photo(random, scene) for scene in flowery[::4]),
            *(dyeing.dyed_photo(random, scene, 0.42) for scene in roses * 6),
        ]
        self.photos = [dyeing.strays_ignored(photo) for photo in self.photos]
        # Crowded photos are few, and teach the most.
        weights = np.array([max(len(scene.names), 0.7) ** 0.65 for scene in self.photos])
        self.chances = np.cumsum(weights / weights.sum())

    @cached_property
    def drawn(self) -> list[Scene]:
        return [_drawn(seed) for seed in DRAWN_SEEDS]

    def scene(self, random: Generator) -> Scene:
        scene = self.bare(random, SIDE)
        kind = random.random()
        if kind < DRAWN_SHARE:
            _place(random, scene, pick(random, self.drawn), spread(random, 0.35, 1.5), 0, 0)
        elif kind < DRAWN_SHARE + COMPOSED_SHARE:
            self.plant(random, scene, spread(random, 9, 80))
        elif kind < 1 - BARE_SHARE:
            self._mosaic(random, scene, 0, 0, SIDE, SIDE)
            if random.random() < 0.35:
                self._interplant(random, scene, spread(random, 14, 100))
        scene.pixels = clutter.expose(random, scene.pixels)
        return scene

    def bare(self, random: Generator, side: int) -> Scene:
        return Scene(self._ground(random, side), np.zeros((0, 4)), np.zeros(0, object))

    def _ground(self, random: Generator, side: int) -> np.ndarray:
        """Flowerless ground, mirrored outwards where one photo does not reach."""
        zoom = spread(random, 0.25, 2)
        ground = _resized(pick(random, self.ground), zoom)
        turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 360), 1)
        turn[:, 2] = side / 2 - turn[:, :2] @ (random.uniform(0.3, 0.7, 2) * ground.shape[1::-1])
        pixels = cv2.warpAffine(ground, turn, (side, side), borderMode=cv2.BORDER_REFLECT)
        if random.random() < 0.15:
            pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(1, 3))
        vivid = spread(random, 0.8, 1.8)  # a phone's greens are far stronger than these photos'
        colours = np.eye(3) * vivid + (1 - vivid) / 3
        return cv2.transform(pixels, colours * random.uniform(0.6, 1.15))

    def _mosaic(self, random: Generator, scene: Scene, *room: int) -> None:
        """Fill a rectangle with real photos, each at a zoom of its own."""
        left, top, right, bottom = room
        if min(right - left, bottom - top) < 48:
            return
        photo = self.photos[np.searchsorted(self.chances[:-1], random.random())]
        zoom = spread(random, 0.3, 2.3)
        if len(sizes := photo.sizes[photo.names != IGNORE]):
            typical = np.median(sizes)
            # Giant heads are shown too, or their florets would be taken for small heads.
            largest = 2.3 if random.random() < 0.25 else min(2.3, 120 / typical)
            zoom = spread(random, min(max(largest / 5, 11 / typical), largest), largest)
        x, y = _place(random, scene, photo, zoom, *room)
        self._mosaic(random, scene, x, top, right, y)
        self._mosaic(random, scene, left, y, right, bottom)

    def plant(self, random: Generator, scene: Scene, size: float, most: float = SIDE / 5) -> None:
        """Make bare ground a quadrat whose daisies are about `size` pixels wide."""
        pixels, side = scene.pixels, len(scene.pixels)
        self._scatter(random, pixels, size)
        count = random.poisson(min((side / size) ** 2 * spread(random, 0.03, 0.6), most))
        kinds = [(name, self.heads[name], RELATIVE_SIZES[name]) for name in KNOWN]
        kinds += [(OTHER, pick(random, self.species), spread(random, 0.7, 1.8)) for _ in range(6)]
        mix = random.dirichlet([0.35] * len(kinds))
        patches = random.uniform(0, side, (random.integers(1, 7), 2))
        reach = spread(random, 1.3 * size, max(side / 2, 1.3 * size))
        squash = random.uniform(0.4, 1) if random.random() < 0.25 else 1  # seen from the side
        centres, widths = np.zeros((0, 2)), np.zeros(0)
        for kind in random.choice(len(kinds), count * (random.random() > 0.08), p=mix):
            name, sprites, relative = kinds[kind]
            width = max(8.0, size * relative * np.exp(random.normal(0, 0.2)))
            centre = random.normal(pick(random, patches), reach)
            # A head may overlap those behind it, but never hide their middles.
            hides = np.hypot(*(centres - centre).T) < np.maximum(width * 0.6, widths * 0.5)
            if hides.any() or centre.min() < -width / 3 or centre.max() > side + width / 3:
                continue
            large_enough = sum(sprite.size > (width * MARGIN * 1.2) ** 2 for sprite in sprites)
            sprite = pick(random, sprites[: max(12, large_enough)])
            _add(random, scene, name, sprite, centre, width, squash if kind < 2 else 1)
            centres, widths = np.vstack([centres, centre]), np.append(widths, width)

        screened = random.random(len(centres)) < random.uniform(0, 0.6)
        places = random.normal(centres[screened], size / 4)
        places = np.vstack([places, random.uniform(0, side, (len(places) + 3, 2))])
        clutter.lean_grass(random, pixels, places, size)

    def _interplant(self, random: Generator, scene: Scene, size: float) -> None:
        """Add made-up flowers and leaves between real ones, so that no background names a kind."""
        sprites = pick(random, self.species)
        for centre in random.uniform(0, SIDE, (int(500 / size), 2)):
            width = size * spread(random, 0.7, 1.3)
            room = scene.boxes + np.array([-1, -1, 1, 1]) * width * 0.45
            if ((centre > room[:, :2]) & (centre < room[:, 2:])).all(axis=1).any():
                continue
            if random.random() < 0.7:
                _add(random, scene, OTHER, pick(random, sprites), centre, width)
            else:
                _paste(random, scene.pixels, self._decoy(random), centre, width)

    def _scatter(self, random: Generator, pixels: np.ndarray, size: float) -> None:
        """Rock, gravel, leaves, dry grass and the frame."""
        side = len(pixels)
        if random.random() < 0.3:
            width = side * random.uniform(0.3, 1)
            _paste(random, pixels, pick(random, self.boulders), random.uniform(0, side, 2), width)
        for sprites, share in ((self.litter, 0.3), (self.leaves, 0.35)):
            if random.random() < share:
                middle, few = random.uniform(0, side, 2), [pick(random, sprites) for _ in range(5)]
                for place in random.normal(middle, size * 3, (random.integers(10, 60), 2)):
                    _paste(
                        random, pixels, pick(random, few), place, size * spread(random, 0.3, 1.6)
                    )
        if random.random() < 0.25:
            tussock = random.normal(random.uniform(0, side, 2), size * 2, (80, 2))
            clutter.lean_grass(random, pixels, tussock, size * 0.7)
        if random.random() < 0.3:
            clutter.lay_frame(random, pixels, size)
        for _ in range(random.poisson(min((side / size) ** 2 * 0.08, side / 40))):
            width = size * spread(random, 0.6, 2.2)
            _paste(random, pixels, self._decoy(random), random.uniform(0, side, 2), width)

    def _decoy(self, random: Generator) -> np.ndarray:
        """Something pasted just as a head is, so that a pasted edge is no cue."""
        if (kind := random.random()) < 0.7:
            return pick(random, self.litter if kind < 0.4 else self.leaves)
        photo, alpha = pick(random, self.ground), pick(random, pick(random, self.species))[..., 3]
        reach = int(min(photo.shape[:2]) * random.uniform(0.15, 0.6))
        top, left = random.integers(np.array(photo.shape[:2]) - reach)
        patch = cv2.resize(photo[top : top + reach, left : left + reach], alpha.shape[::-1])
        return np.dstack([patch, alpha])


def _drawn(seed: int) -> Scene:
    """A drawn quadrat. Its worn heads go untaught, so the model meets such heads afresh."""
    quadrat = draw_quadrat(seed, (1200, 900), unknown=True)
    boxes = [np.add([h.x, h.y] * 2, np.array([-1, -1, 1, 1]) * h.size / 2) for h in quadrat.heads]
    names = [
        IGNORE if head.wear >= 0.5 else head.class_name if head.class_name in KNOWN else OTHER
        for head in quadrat.heads
    ]
    return Scene(quadrat.pixels, np.array(boxes), np.array(names, object))


def _add(
    random: Generator,
    scene: Scene,
    name: str,
    sprite: np.ndarray,
    centre: np.ndarray,
    width: float,
    squash: float = 1,
) -> None:
    half = _paste(random, scene.pixels, sprite, centre, width, squash)
    if centre.min() >= 0 and centre.max() < len(scene.pixels):
        scene.boxes = np.vstack([scene.boxes, [*(centre - half), *(centre + half)]])
        scene.names = np.append(scene.names, name)


def _resized(pixels: np.ndarray, zoom: float) -> np.ndarray:
    size = [max(2, round(side * zoom)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)


def _turned(half: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """The half extents [..., 2] of ellipses after a linear map."""
    return np.sqrt(half**2 @ linear.T**2)


def _place(
    random: Generator,
    scene: Scene,
    photo: Scene,
    zoom: float,
    left: int,
    top: int,
    right: int = SIDE,
    bottom: int = SIDE,
) -> tuple[int, int]:
    """Put as much of a photo as fits in a rectangle's top left. Returns the corner it reaches."""
    pixels = _resized(photo.pixels, min(zoom, 1))
    stretch = np.exp(random.normal(0, 0.08)) ** np.array([1, -1]) * max(zoom, 1)
    extent = pixels.shape[1::-1] * stretch
    window = np.minimum(extent, (right - left, bottom - top)).astype(int)
    shrink = np.divide(pixels.shape[1::-1], photo.pixels.shape[1::-1])
    centres = (photo.boxes[:, :2] + photo.boxes[:, 2:]) / 2 * shrink
    halves = (photo.boxes[:, 2:] - photo.boxes[:, :2]) / 2 * shrink
    aim = random.uniform(0, extent)
    if len(centres) and random.random() < 0.75:
        aim = random.normal(pick(random, centres) * stretch, window / 4)
    aim = aim.clip(window / 2, extent - window / 2) / stretch

    # An upright box cannot follow an ignored area round a turn.
    turn = random.uniform(-45, 45) if random.random() < 0.4 and IGNORE not in photo.names else 0
    linear = cv2.getRotationMatrix2D((0, 0), turn, 1)[:, :2] * stretch
    shift = window / 2 - linear @ aim
    # OpenCV maps the middles of pixels, and boxes are measured from their corners.
    matrix = np.column_stack([linear, shift + linear @ (0.5, 0.5) - 0.5])
    view = scene.pixels[top : top + window[1], left : left + window[0]]
    view[:] = cv2.warpAffine(pixels, matrix, window, view.copy(), borderMode=cv2.BORDER_TRANSPARENT)

    centres, halves = centres @ linear.T + shift, _turned(halves, linear)
    boxes, ignored = np.hstack([centres - halves, centres + halves]), photo.names == IGNORE
    boxes[ignored] = boxes[ignored].clip(0, np.tile(window, 2))
    inside = ((centres >= 0) & (centres < window)).all(axis=1)
    kept = np.where(ignored, (boxes[:, 2:] > boxes[:, :2]).all(axis=1), inside)
    scene.boxes = np.vstack([scene.boxes, boxes[kept] + (left, top, left, top)])
    scene.names = np.append(scene.names, photo.names[kept])
    return left + window[0], top + window[1]


def _paste(
    random: Generator,
    pixels: np.ndarray,
    sprite: np.ndarray,
    centre: np.ndarray,
    width: float,
    squash: float = 1,
) -> np.ndarray:
    """Paste a cut-out, turned and lit at random, over its shadow. Returns its half extents."""
    zoom = width * MARGIN / np.sqrt(sprite.size / 4)
    sprite = _resized(sprite, min(1, zoom * 1.2))
    extent = np.array(sprite.shape[1::-1])
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(0, 360), 1)[:, :2]
    linear = np.diag([pick(random, (-1, 1)), squash * random.uniform(0.8, 1)]) @ turn
    linear *= width * MARGIN / np.sqrt(extent.prod())
    half = _turned(extent / 2 / MARGIN, linear)
    low = np.maximum(centre - half * 1.5 - 2, 0).astype(int)
    high = np.minimum(centre + half * 1.5 + 2, len(pixels)).astype(int)
    if (high - low).min() < 2:
        return half
    matrix = np.column_stack([linear, centre - 0.5 - low - linear @ ((extent - 1) / 2)])
    over = cv2.warpAffine(sprite, matrix, high - low).astype(np.float32)
    over[..., :3] *= over[..., 3:] / 255 * random.uniform(0.85, 1.25)
    if random.random() < 0.3:
        over = cv2.GaussianBlur(over, (0, 0), 0.3 + width * random.uniform(0, 0.03))
    alpha = over[..., 3] / 255
    shadow = np.roll(cv2.blur(alpha, (int(width / 6) + 1,) * 2), int(width / 9), (0, 1))
    through = (1 - alpha) * (1 - shadow * random.uniform(0, 0.55))
    under = pixels[low[1] : high[1], low[0] : high[0]]
    under[:] = np.minimum(over[..., :3] + under * through[..., None], 255)
    return half


def write_scenes(composer: Composer, out: Path, count: int) -> None:
    def write(seed: int) -> list[list]:
        scene = composer.scene(np.random.default_rng(seed))
        cv2.imwrite(str(out / f"{seed}.jpg"), cv2.cvtColor(scene.pixels, cv2.COLOR_RGB2BGR))
        heads = zip(scene.names, scene.boxes.round(1), strict=True)
        return [[f"{seed}.jpg", name, *box] for name, box in heads]

    out.mkdir(parents=True, exist_ok=True)
    with (out / "labels.csv").open("w", newline="") as file, ThreadPoolExecutor() as pool:
        writer = csv.writer(file)
        writer.writerow(["image", "class", "x1", "y1", "x2", "y2"])
        for rows in pool.map(write, range(count)):
            writer.writerows(rows)


if __name__ == "__main__":
    write_scenes(Composer(Path(sys.argv[1])), Path(sys.argv[2]), int(sys.argv[3]))

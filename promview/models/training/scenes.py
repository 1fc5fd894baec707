"""Labelled pictures at the working scale, as training holds them in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from promview.arrays import Floats, Pixels
from promview.geometry import Area
from promview.photos.labels import LabelledPhoto

# A scene's fourth channel: what a pixel away from every labelled object teaches.
UNKNOWN, EMPTY = 0, 255


@dataclass(frozen=True, eq=False)
class Scene:
    pixels: Pixels  # [H, W, 4]: red, green, blue, then EMPTY or UNKNOWN
    objects: Floats  # [N, 4]: x, y, size, class


Source = Callable[[np.random.Generator], Scene]
Supply = Callable[[np.random.Generator], list[Scene]]


def box_size(sizes: Floats) -> Floats:
    """One size for each box [N, 2], which changes little as a long object turns."""
    size: Floats = np.sqrt((sizes**2).mean(axis=1))
    return size


def scene_of(
    photo: LabelledPhoto, pixels: Pixels, classes: Sequence[str], zoom: float, origin: Floats
) -> Scene:
    """`pixels` show the photo from `origin` on, `zoom` times its size. All labels have sizes."""

    def paint(area: Area, value: int) -> None:
        corners = ((np.array(area.corners) - origin) * zoom - 0.5).clip(-1e6, 1e6)
        cv2.fillPoly(known, [np.rint(corners).astype(np.int32)], (value,))

    known = np.full(pixels.shape[:2], EMPTY if photo.complete is None else UNKNOWN, np.uint8)
    for area in photo.complete or ():
        paint(area, EMPTY)
    for area in photo.ignored:
        paint(area, UNKNOWN)
    kinds = np.array([classes.index(name) if name in classes else -1 for name in photo.classes])
    objects = np.column_stack([(photo.xy - origin) * zoom, box_size(photo.sizes) * zoom, kinds])
    return Scene(np.dstack([pixels, known]), objects[kinds >= 0])


class Shelf:
    """Draws from fixed scenes: half the time by area, half by how much there is to count."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._scenes = scenes
        areas = np.array([np.count_nonzero(scene.pixels[::4, ::4, 3]) + 1 for scene in scenes])
        crowds = np.sqrt([len(scene.objects) + 1e-6 for scene in scenes])
        self._cumulative = np.cumsum(areas / areas.sum() + crowds / crowds.sum())

    def __call__(self, rng: np.random.Generator) -> Scene:
        drawn = np.searchsorted(self._cumulative, rng.random() * self._cumulative[-1])
        return self._scenes[int(drawn)]


class Stream:
    """Draws from the latest scenes of an endless supply, fetching more every so many draws."""

    def __init__(self, supply: Supply, draws_per_supply: float, capacity: int) -> None:
        self._supply, self._draws, self._capacity = supply, draws_per_supply, capacity
        self._scenes: list[Scene] = []

    def __call__(self, rng: np.random.Generator) -> Scene:
        wanted = rng.random() * self._draws < 1
        while wanted or not self._scenes:
            self._scenes += self._supply(rng)
            del self._scenes[: -self._capacity]
            wanted = False
        return self._scenes[rng.integers(len(self._scenes))]

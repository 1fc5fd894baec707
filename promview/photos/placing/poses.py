"""One photo's place on its flight's plane, and that plane's place on the Earth."""

from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct

from promview.arrays import Floats
from promview.geometry import Box, Point

_EQUATOR, _FLATTENING = 6_378_137.0, 1 / 298.257223563  # WGS 84


class Surface(Struct, frozen=True, dict=True):
    """Heights above the plane, on the part of the flight's grid that one photo sees."""

    corner: Point
    cell: float
    heights: list[list[list[float]]]  # [3, rows, columns]: lowest, usual and highest

    @cached_property
    def _grid(self) -> Floats:
        return np.array(self.heights)

    def at(self, ground: Floats) -> Floats:
        """[3, N] under points [N, 2]."""
        last = np.array(self._grid.shape[:0:-1]) - 1
        place = np.clip((ground - self.corner) / self.cell, 0, last - 1e-6)
        (x, y), (across, up) = place.astype(int).T, (place % 1).T
        near, far = (
            self._grid[:, row, x] * (1 - across) + self._grid[:, row, x + 1] * across
            for row in (y, y + 1)
        )
        return np.asarray(near * (1 - up) + far * up)


class Pose(Struct, frozen=True, dict=True):
    """Lengths are metres east and north of `origin`. Without one, they have no unit or bearing."""

    size: tuple[int, int]
    matrix: list[list[float]]  # [3, 3] from `centred` and straightened pixels onto the plane
    camera: tuple[float, float, float]  # above the plane
    bend: float = 0.0  # the lens's radial distortion
    error: float = 0.0  # against its neighbours: one standard deviation
    placed_by: Literal["pixels", "tags", "map"] = "pixels"
    origin: Point | None = None  # longitude and latitude
    accuracy: float = 0.0  # of the whole flight on the Earth: one standard deviation
    surface: Surface | None = None  # None: flat

    def on_plane(self, xy: Floats) -> Floats:
        """Where the rays through pixels [N, 2] meet the plane."""
        return project(np.array(self.matrix), straightened(centred(xy, self.size), self.bend))

    def lean(self, on_plane: Floats) -> Floats:
        """[N, 2]: how far those rays move sideways for each unit of height."""
        return np.asarray((np.array(self.camera[:2]) - on_plane) / self.camera[2])

    def heights(self, ground: Floats) -> Floats:
        return self.surface.at(ground) if self.surface else np.zeros((3, len(ground)))

    def to_ground(self, xy: Floats) -> Floats:
        """Where those rays meet the surface."""
        start = ground = self.on_plane(xy)
        lean = self.lean(start)
        for _ in range(8 if self.surface else 0):
            ground = 0.4 * ground + 0.6 * (start + lean * self.heights(ground)[1][:, None])
        return ground

    def to_pixels(self, ground: Floats) -> Floats:
        """The reverse of `to_ground`, for ground in or near the photo."""
        below, share = np.array(self.camera[:2]), self.heights(ground)[1] / self.camera[2]
        on_plane = below + (ground - below) / (1 - share[:, None])
        straight = bent = project(np.linalg.inv(self.matrix), on_plane)
        for _ in range(8 if self.bend else 0):
            bent = straight / (1 + self.bend * (bent**2).sum(axis=1, keepdims=True).clip(0, 0.6))
        return np.asarray(bent * max(self.size) + np.array(self.size) / 2)

    @cached_property
    def pixel(self) -> float:
        """The length of one on the plane, at the photo's middle."""
        middle, right, down = self.on_plane(np.array(self.size) / 2 + [[0, 0], [1, 0], [0, 1]])
        return float(np.sqrt(abs(np.linalg.det([right - middle, down - middle]))))

    @cached_property
    def outline(self) -> Floats:
        """[N, 2] the photo's edge on the ground."""
        corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * self.size
        sides = np.linspace(corners[:-1], corners[1:], 8, endpoint=False, axis=1)
        return self.to_ground(sides.reshape(-1, 2))

    @property
    def box(self) -> Box:
        (west, south), (east, north) = self.outline.min(axis=0), self.outline.max(axis=0)
        return float(west), float(south), float(east), float(north)

    def uncertainty(self, ground: Floats) -> Floats:
        """[N] metres on the Earth, within which about 95% of such points lie."""
        low, _, high = self.heights(ground)
        leaning = np.linalg.norm(self.lean(ground), axis=1) * (high - low) / 2
        return np.asarray(np.hypot(2.45 * np.hypot(self.accuracy, self.error), leaning))


def centred(xy: Floats, size: tuple[int, int]) -> Floats:
    """From the photo's middle, in lengths of its longer side."""
    return np.asarray((xy - np.array(size) / 2) / max(size))


def straightened(points: Floats, bend: float | Floats) -> Floats:
    return np.asarray(points * (1 + bend * (points**2).sum(axis=-1, keepdims=True)))


def project(matrix: Floats, xy: Floats) -> Floats:
    points = xy @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(points[:, :2] / points[:, 2:])


def to_metres(lon_lat: Floats, origin: Point) -> Floats:
    """East and north of the origin. The plane is true to 0.1% within some 5 km of it."""
    degrees = lon_lat - origin
    degrees[:, 0] -= 360 * np.round(degrees[:, 0] / 360)
    return np.asarray(degrees * _metres_per_degree(origin[1]))


def to_lon_lat(metres: Floats, origin: Point) -> Floats:
    degrees: Floats = metres / _metres_per_degree(origin[1]) + origin
    degrees[:, 0] -= 360 * np.round(degrees[:, 0] / 360)
    return degrees


def _metres_per_degree(latitude: float) -> Floats:
    squared, angle = _FLATTENING * (2 - _FLATTENING), np.radians(latitude)
    bulge = 1 - squared * np.sin(angle) ** 2
    radii = _EQUATOR / np.sqrt(bulge) * np.array([np.cos(angle), (1 - squared) / bulge])
    return np.asarray(np.radians(radii))

"""Areas of a photo, and matching of points.

Coordinates are upright pixels: (0, 0) is the top left corner of the top left pixel.

Shapely and scipy are imported when first needed, so that the window opens without them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from promview.arrays import Bools, Floats, Ints

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True)
class Area:
    """A polygon. It owns its left and top edges only, so areas that abut share no point."""

    corners: tuple[Point, ...]

    @classmethod
    def of(cls, corners: Iterable[Sequence[float]] | Floats) -> "Area":
        return cls(tuple((float(x), float(y)) for x, y in corners))

    @classmethod
    def rectangle(cls, x: float, y: float, width: float, height: float) -> "Area":
        return cls.of([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])

    @cached_property
    def box(self) -> Box:
        xs, ys = zip(*self.corners, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    @cached_property
    def edges(self) -> Floats:
        """[E, 4]: x and y of each edge's start, then of its end."""
        start = np.array(self.corners, dtype=np.float64)
        return np.hstack([start, np.roll(start, -1, axis=0)])

    @property
    def size(self) -> float:
        """Square pixels."""
        x0, y0, x1, y1 = self.edges.T
        return abs(float((x0 * y1 - x1 * y0).sum())) / 2

    def contains(self, xy: Floats) -> Bools:
        """Which of the points [N, 2] lie inside.

        Not shapely's test, which gives an edge to both of its sides or to neither. Stored
        decisions replay by this rule, so it must never change.
        """
        inside = in_box(xy, self.box)
        near = np.flatnonzero(inside)
        if len(near):
            crossings = self._crossings(xy[near, 1])
            inside[near] = (crossings <= xy[near, :1]).sum(axis=1) % 2 == 1
        return inside

    def inner_point(self) -> Point:
        """A point inside, which the centre of a bent shape may not be."""
        point = self.shape.representative_point()
        return point.x, point.y

    def intersection(self, other: "Area") -> list["Area"]:
        """The separate pieces that lie in both areas."""
        return pieces(self.shape & other.shape)

    def without(self, others: Iterable["Area"]) -> list["Area"]:
        """The separate pieces that lie in none of the others."""
        shape = self.shape
        for other in others:
            shape -= other.shape
        return pieces(shape)

    @property
    def shape(self) -> Any:
        """As shapely has it."""
        import shapely

        # An outline that was drawn by hand may cross itself.
        parts = shapely.get_parts(shapely.make_valid(shapely.Polygon(self.corners)))
        return shapely.union_all([part for part in parts if part.area] or parts)

    def cover(self, shape: tuple[int, int], cell: Point) -> Floats:
        """The share of each cell of a grid [rows, columns] that lies inside.

        `cell` is a cell's width and height in pixels. Exact for upright rectangles.
        """
        rows, columns = shape
        cuts = np.union1d(np.arange(rows + 1), np.clip(self.edges[:, 1] / cell[1], 0, rows))
        middle, thickness = (cuts[1:] + cuts[:-1]) / 2, np.diff(cuts)
        crossings = np.sort(self._crossings(middle * cell[1]), axis=1) / cell[0]
        strip, order = np.nonzero(np.isfinite(crossings))
        x = np.clip(crossings[strip, order], 0, columns)
        row, column = middle[strip].astype(int), x.astype(int)
        rise = np.where(order % 2, -1, 1) * thickness[strip]
        steps = np.zeros((rows, columns + 2), np.float32)
        np.add.at(steps, (row, column), rise * (1 - (x - column)))
        np.add.at(steps, (row, column + 1), rise * (x - column))
        return np.cumsum(steps, axis=1, out=steps)[:, :columns].clip(0, 1)

    def _crossings(self, y: Floats) -> Floats:
        """[N, E]: the x at which each edge crosses each level, or infinity where it does not."""
        x0, y0, x1, y1 = self.edges[self.edges[:, 1] != self.edges[:, 3]].T
        level = y[:, None]
        x = x0 + (level - y0) / (y1 - y0) * (x1 - x0)
        return np.where((y0 <= level) != (y1 <= level), x, np.inf)


def pieces(shape: Any) -> list[Area]:
    """A hole hangs from its outline by a thread, there and back, which encloses nothing."""
    import shapely

    found = []
    for part in shapely.orient_polygons(shapely.get_parts(shape)):
        if part.area:
            outline = part.exterior.coords[:-1]
            holes = (xy for hole in part.interiors for xy in (outline[0], *hole.coords, outline[0]))
            found.append(Area.of([*outline, *holes]))
    return found


def joined(areas: Sequence[Area]) -> Area:
    """Separate pieces as one area, on such threads."""
    start = areas[0].corners[0] if areas else (0.0, 0.0)
    corners = [xy for area in areas for xy in (*area.corners, area.corners[0], start)]
    return areas[0] if len(areas) == 1 else Area.of(corners or [start] * 4)


def in_box(xy: Floats, box: Box, margin: float = 0.0) -> Bools:
    """Which of the points [N, 2] lie in a box, grown by `margin` on every side."""
    left, top, right, bottom = box
    x, y = xy[:, 0], xy[:, 1]
    return (x >= left - margin) & (x < right + margin) & (y >= top - margin) & (y < bottom + margin)


def match(first: Floats, second: Floats, reach: float | Floats) -> tuple[Ints, Ints]:
    """Pair points [N, 2] with points [M, 2] one to one: as many pairs as can be, then the closest.

    `reach` is the farthest that a pair may be apart: one number, or one for each of `first`.
    Returns the pairs' indices into `first` and into `second`.
    """
    if not len(first) or not len(second):
        return np.zeros(0, int), np.zeros(0, int)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching
    from scipy.spatial import KDTree

    count, others = len(first), len(second)
    reaches = np.broadcast_to(reach, count)
    near = KDTree(second).query_ball_point(first, reaches)
    rows = np.repeat(np.arange(count), [len(found) for found in near])
    columns = np.concatenate(near).astype(int)
    # Whole-number costs keep the solver exact. Each point also has a dear partner of its own,
    # which stands for going unmatched.
    apart = np.linalg.norm(first[rows] - second[columns], axis=1) / max(reaches.max(), 1e-9)
    costs = np.concatenate([1 + np.rint(apart * 1000), np.full(count, 1002.0 * min(count, 50))])
    rows = np.concatenate([rows, np.arange(count)]).astype(np.int32)
    columns = np.concatenate([columns, others + np.arange(count)]).astype(np.int32)
    graph = csr_array((costs, (rows, columns)), shape=(count, others + count))
    rows, columns = min_weight_full_bipartite_matching(graph)
    return rows[columns < others], columns[columns < others]


def around(box: Box, least: float, margin: float = 0.0) -> Box:
    """A box with a margin on every side, and at least `least` wide and high."""
    left, top, right, bottom = box
    x, y = (left + right) / 2, (top + bottom) / 2
    across = max((right - left) / 2 + margin, least / 2)
    down = max((bottom - top) / 2 + margin, least / 2)
    return x - across, y - down, x + across, y + down

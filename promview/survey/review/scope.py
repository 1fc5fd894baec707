"""The part of a photo that counts: inside the frame, outside every excluded area, and not
given to another photo of its flight."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from promview.arrays import Bools, Floats
from promview.confidence.density import Density
from promview.confidence.prominence import filtered, masses
from promview.geometry import Area, Point, joined, pieces
from promview.survey.store.log import digest_of

Masses = list[list[float]]  # [2, C]: raw, then filtered counts


class Seam(NamedTuple):
    """The seam bends round an object that two photos would both count, or both miss."""

    x: float
    y: float
    radius: float
    counts: bool


class Share(Struct, frozen=True, dict=True):
    """A photo's own ground, in its pixels. Other photos count the rest."""

    outlines: tuple[tuple[Point, ...], ...] | None  # None: all of it
    seams: tuple[Seam, ...] = ()

    @cached_property
    def area(self) -> Area | None:
        return None if self.outlines is None else joined(list(map(Area, self.outlines)))

    def contains(self, xy: Floats) -> Bools:
        inside = (
            self.area.contains(xy)
            if self.outlines and self.area
            else np.full(len(xy), not self.area)
        )
        for x, y, radius, counts in self.seams:
            inside[np.hypot(xy[:, 0] - x, xy[:, 1] - y) < radius] = counts
        return inside

    def lies_within(self, boxes: Floats, area: Area) -> Bools:
        """Which boxes [N, 4] meet the area, and have no own ground outside it."""
        import shapely

        rest = shapely.union_all([Area(each).shape for each in self.outlines or ()]) - area.shape
        for x, y, radius, _ in self.seams:
            rest -= shapely.Point(x, y).buffer(radius, 3)
        cells = shapely.box(*boxes.T)
        found: Bools = shapely.intersects(cells, area.shape) & (self.outlines is not None)
        found[found] = shapely.area(cells[found] & rest.buffer(-0.1)) == 0
        return found

    def part_of(self, area: Area) -> list[Area]:
        """With the bends of the seams."""
        import shapely

        own = shapely.union_all([Area(each).shape for each in self.outlines or ()])
        own = area.shape if self.outlines is None else own
        for x, y, radius, counts in self.seams:
            disc = shapely.Point(x, y).buffer(radius, 3)
            own = own | disc if counts else own - disc
        return [Area.of(np.round(part.corners, 2)) for part in pieces(own & area.shape)]


@dataclass(frozen=True)
class Scope:
    frame: Area | None = None  # None: the whole photo
    excluded: tuple[Area, ...] = ()
    share: Share | None = None  # None: no other photo counts any of it

    @property
    def own(self) -> Area | None:
        return self.share.area if self.share else None

    @property
    def key(self) -> str:
        """Names the scope in stored sums."""
        areas = [area.corners if area else None for area in (self.frame, *self.excluded)]
        return digest_of([*areas, "own", self.own.corners] if self.own else areas)[:12]

    def contains(self, xy: Floats) -> Bools:
        inside = self.frame.contains(xy) if self.frame else np.ones(len(xy), dtype=bool)
        for area in self.excluded:
            inside &= ~area.contains(xy)
        return inside & self.share.contains(xy) if self.share else inside

    def shifted(self, across: float, down: float) -> "Scope":
        """For `cover`, which takes no heed of the seams' bends."""

        def moved(area: Area) -> Area:
            return Area.of(np.add(area.corners, (across, down)))

        share = Share((moved(self.own).corners,)) if self.own else None
        return Scope(self.frame and moved(self.frame), tuple(map(moved, self.excluded)), share)

    def cover(self, shape: tuple[int, int], cell: Point) -> Floats:
        """The share of each cell of a grid that counts."""
        cover = self.frame.cover(shape, cell) if self.frame else np.ones(shape, np.float32)
        for area in self.excluded:
            cover *= 1 - area.cover(shape, cell)
        return (
            cover * self.own.cover(shape, cell)
            if self.own and self.own.size
            else cover * (not self.own)
        )

    def size(self, photo: tuple[int, int]) -> float:
        """The square pixels that count, in a photo of this width and height."""
        cells = (
            256 if self.excluded or self.own else 16
        )  # exact, but for cells where two outlines meet
        cover = self.cover((cells, cells), (photo[0] / cells, photo[1] / cells))
        return float(cover.mean()) * photo[0] * photo[1]

    def masses_of(self, xy: Floats, mass: Floats) -> Masses:
        """Of objects at `xy` [N, 2], each with its mass [N, C]."""
        inside = mass[self.contains(xy)].T
        return [inside.sum(axis=1).tolist(), filtered(inside).sum(axis=1).tolist()]

    def masses(self, density: Density) -> Masses:
        _, rows, columns = density.values.shape
        cover = None if self == Scope() else self.cover((rows, columns), density.cell)
        return [sums.tolist() for sums in masses(density.values, cover)]

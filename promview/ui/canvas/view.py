"""Which part of a photo is on the screen, and how large."""

from dataclasses import dataclass, replace
from typing import Protocol, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF
from shiboken6 import wrapInstance

from promview.arrays import Floats
from promview.geometry import Area, Box, Point

Shape = TypeVar("Shape")


@dataclass(frozen=True)
class View:
    left: float  # the photo's pixel at the top left corner
    top: float
    scale: float  # screen points per pixel of the photo
    width: int  # screen points
    height: int
    ratio: float = 1.0  # device pixels per screen point

    @classmethod
    def showing(cls, box: Box, width: int, height: int, ratio: float = 1.0) -> "View":
        """The closest view that holds all of a box."""
        left, top, right, bottom = box
        scale = min(width / max(right - left, 1), height / max(bottom - top, 1))
        x, y = (left + right) / 2, (top + bottom) / 2
        return cls(x - width / scale / 2, y - height / scale / 2, scale, width, height, ratio)

    @property
    def box(self) -> Box:
        right, bottom = self.to_photo(QPointF(self.width, self.height))
        return self.left, self.top, right, bottom

    def grown(self, points: int) -> "View":
        """The same view with a margin on every side."""
        return replace(
            self,
            left=self.left - points / self.scale,
            top=self.top - points / self.scale,
            width=self.width + 2 * points,
            height=self.height + 2 * points,
        )

    def to_photo(self, position: QPointF) -> Point:
        return self.left + position.x() / self.scale, self.top + position.y() / self.scale

    @property
    def middle(self) -> Point:
        return self.to_photo(QPointF(self.width, self.height) / 2)

    def point(self, point: Point) -> QPointF:
        return QPointF((point[0] - self.left) * self.scale, (point[1] - self.top) * self.scale)

    def points(self, xy: Floats) -> Floats:
        places: Floats = (xy - np.array([self.left, self.top])) * self.scale
        return places

    def rectangle(self, box: Box) -> QRectF:
        return QRectF(self.point(box[:2]), self.point(box[2:]))

    def polygon(self, area: Area) -> QPolygonF:
        return QPolygonF([self.point(corner) for corner in area.corners])


class Layer(Protocol):
    def draw(self, painter: QPainter, view: View) -> None:
        """Draw in screen points."""


def overlap(first: Box, second: Box) -> Box | None:
    left, top = max(first[0], second[0]), max(first[1], second[1])
    right, bottom = min(first[2], second[2]), min(first[3], second[3])
    return (left, top, right, bottom) if left < right and top < bottom else None


def in_place(rows: NDArray[np.float64], kind: type[Shape]) -> Shape:
    """Contiguous rows of numbers, seen as the first of a Qt array, for drawing in one call."""
    return cast(Shape, wrapInstance(rows.ctypes.data, kind))

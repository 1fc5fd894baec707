"""Lines and shades that mark areas of a photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPolygonF

from promview.arrays import Bools, Floats, Ints
from promview.geometry import Area, Point
from promview.ui.canvas.view import View, in_place

OPEN = "#ffc233"
UNSURE = "#ff7bd5"
SETTLED = "#70e0b0"
HALO = QColor(0, 0, 0, 130)
MAX_EDGES = 20_000  # in view; with more, each outline is a speck, and a few of its edges will do
FEW = 600  # wide lines are ten times dearer than hairlines, so only this many get them


@dataclass(frozen=True, eq=False)
class Outlines:
    """Any number of closed outlines in one colour."""

    edges: Floats  # [E, 2, 2] each edge's two ends
    colour: str
    faint: bool = False

    @classmethod
    def of(cls, areas: Sequence[Area], colour: str, faint: bool = False) -> "Outlines":
        edges = np.concatenate([np.zeros((0, 4)), *(area.edges for area in areas)])
        return cls(edges.reshape(-1, 2, 2), colour, faint)

    @classmethod
    def among(cls, corners: Floats, starts: Ints, chosen: Bools, colour: str) -> "Outlines":
        """The chosen ones of R outlines, whose corners lie end to end from `starts` [R + 1]."""
        following = np.arange(1, len(corners) + 1)
        following[starts[1:] - 1] = starts[:-1]
        kept = np.repeat(chosen, np.diff(starts))
        return cls(np.stack([corners[kept], corners[following[kept]]], axis=1), colour)

    def draw(self, painter: QPainter, view: View) -> None:
        box = np.array(view.box)
        start, end = self.edges[:, 0], self.edges[:, 1]
        seen = (np.maximum(start, end) >= box[:2]) & (np.minimum(start, end) <= box[2:])
        shown = np.flatnonzero(seen[:, 0] & seen[:, 1])
        edges = view.points(self.edges[shown[:: len(shown) // MAX_EDGES + 1]])
        if not len(edges):
            return
        lines = np.ascontiguousarray(edges, np.float64)
        colour = QColor(self.colour)
        colour.setAlpha(150 if self.faint else 255)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        wide = len(edges) <= FEW and not self.faint
        painter.setPen(QPen(colour, 1.6 if wide else 0))
        painter.drawLines(in_place(lines, QLineF), len(lines))


@dataclass(frozen=True)
class Spotlight:
    """An area with a bold edge, and everything outside it dimmed."""

    area: Area
    colour: str = "#ffffff"
    dimming: int = 60  # of 255
    dashed: bool = False

    def draw(self, painter: QPainter, view: View) -> None:
        polygon = view.polygon(self.area)
        outside = QPainterPath()
        outside.addRect(QRectF(0, 0, view.width, view.height))
        outside.addPolygon(polygon)
        painter.fillPath(outside, QColor(0, 0, 0, self.dimming))
        draw_edge(painter, polygon, self.colour, self.dashed)


@dataclass(frozen=True)
class Dimming:
    """All but these areas, which other photos count."""

    own: Sequence[Area]

    def draw(self, painter: QPainter, view: View) -> None:
        outside = QPainterPath()
        outside.addRect(QRectF(0, 0, view.width, view.height))
        for area in self.own:
            outside.addPolygon(view.polygon(area))
        painter.fillPath(outside, QColor(0, 0, 0, 150))


@dataclass(frozen=True)
class Hatching:
    """Areas that are struck out."""

    areas: Sequence[Area]
    colour: str = "#ff8f85"

    def draw(self, painter: QPainter, view: View) -> None:
        for area in self.areas:
            polygon = view.polygon(area)
            painter.setPen(Qt.PenStyle.NoPen)
            for brush in QBrush(HALO), QBrush(QColor(self.colour), Qt.BrushStyle.BDiagPattern):
                painter.setBrush(brush)
                painter.drawPolygon(polygon)
            draw_edge(painter, polygon, self.colour)


@dataclass(frozen=True)
class Target:
    """Four corner marks around the dot that the keys will act on."""

    point: Point

    def draw(self, painter: QPainter, view: View) -> None:
        painter.translate(view.point(self.point))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for pen in QPen(HALO, 4), QPen(QColor("white"), 2):
            painter.setPen(pen)
            for _ in range(4):
                painter.drawLines([QLineF(14, 8, 14, 14), QLineF(14, 14, 8, 14)])
                painter.rotate(90)


@dataclass(frozen=True)
class Diamonds:
    """Marks round places where something has just changed."""

    points: Sequence[Point]

    def draw(self, painter: QPainter, view: View) -> None:
        shape = QPolygonF([QPointF(16, 0), QPointF(0, 16), QPointF(-16, 0), QPointF(0, -16)])
        for point in self.points[:FEW]:
            draw_edge(painter, shape.translated(view.point(point)), "white", dashed=True)


def draw_edge(painter: QPainter, polygon: QPolygonF, colour: str, dashed: bool = False) -> None:
    """A line that shows on any ground."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    for pen in QPen(HALO, 3.6), QPen(QColor(colour), 1.8, style):
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPolygon(polygon)

"""What only the map draws."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from promview.arrays import Floats
from promview.geometry import Area
from promview.ui.canvas.outlines import HALO, draw_edge
from promview.ui.canvas.view import View

BOUNDARY, GAP = "#ffd84d", "#ff8f85"


@dataclass(frozen=True, eq=False)
class Picture:
    image: QImage

    def draw(self, painter: QPainter, view: View) -> None:
        place = view.rectangle((0, 0, self.image.width(), self.image.height()))
        painter.drawImage(place, self.image)


@dataclass(frozen=True)
class Tint:
    areas: Sequence[Area]
    colour: str

    def draw(self, painter: QPainter, view: View) -> None:
        colour = QColor(self.colour)
        colour.setAlpha(60)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for area in self.areas:
            painter.drawPolygon(view.polygon(area))


@dataclass(frozen=True, eq=False)
class Crosses:
    xy: Floats

    def draw(self, painter: QPainter, view: View) -> None:
        for pen in QPen(HALO, 5), QPen(QColor(GAP), 2.5):
            painter.setPen(pen)
            for x, y in view.points(self.xy).tolist():
                painter.drawLines([QLineF(x - 7, y - way, x + 7, y + way) for way in (7, -7)])


@dataclass(frozen=True)
class NamedOutline:
    name: str
    area: Area

    def draw(self, painter: QPainter, view: View) -> None:
        draw_edge(painter, view.polygon(self.area), BOUNDARY)
        top = min(self.area.corners, key=lambda corner: corner[1])
        _write(painter, view.point(top) + QPointF(4, -8), self.name, BOUNDARY)


@dataclass(frozen=True)
class ScaleBar:
    metre: float  # pixels of the map

    def draw(self, painter: QPainter, view: View) -> None:
        points = self.metre * view.scale
        power = 10.0 ** math.floor(math.log10(160 / points))
        metres = max(step * power for step in (1, 2, 5) if step * power * points <= 160)
        start = QPointF(20, view.height - 18)
        for pen in QPen(HALO, 5), QPen(QColor("white"), 2):
            painter.setPen(pen)
            painter.drawLine(start, start + QPointF(metres * points, 0))
        length = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
        _write(painter, start + QPointF(0, -9), length, "white")


def _write(painter: QPainter, at: QPointF, text: str, colour: str) -> None:
    room = painter.fontMetrics().boundingRect(text).toRectF().translated(at)
    painter.fillRect(room.adjusted(-3, -1, 4, 1), HALO)
    painter.setPen(QColor(colour))
    painter.drawText(at, text)

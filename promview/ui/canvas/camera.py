"""A view of a photo that can be slid and zoomed, within limits that keep the photo in sight."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from promview.geometry import Box, Point
from promview.ui.canvas.view import View

CLOSEST = 24.0  # screen points per pixel
FARTHEST = 0.6  # of the scale at which the whole photo fits


class Camera(pg.ViewBox):  # type: ignore[misc]
    def __init__(self, draw: Callable[[QPainter], None]) -> None:
        super().__init__(lockAspect=True, invertY=True, enableMouse=False, enableMenu=False)
        self.disableAutoRange()
        self._draw = draw
        self.photo: Box = (0, 0, 1, 1)
        self.wanted: Box = self.photo  # what stays in view when the window is resized

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.save()
        painter.resetTransform()
        self._draw(painter)
        painter.restore()

    def view(self, ratio: float = 1.0) -> View:
        (left, right), (top, bottom) = self.viewRange()
        return View.showing((left, top, right, bottom), *self._size(), ratio)

    def show_box(self, box: Box) -> None:
        self.wanted = box
        self.setRange(QRectF(QPointF(*box[:2]), QPointF(*box[2:])), padding=0)

    def slide(self, by: QPointF) -> None:
        """Move the photo by some screen points."""
        view = self.view()
        self._aim(view.to_photo(QPointF(view.width, view.height) / 2 - by), view.scale)

    def zoom(self, factor: float, about: Point | None = None) -> None:
        view = self.view()
        middle = np.array(view.to_photo(QPointF(view.width, view.height) / 2))
        fitting = View.showing(self.photo, view.width, view.height).scale
        least, most = min(fitting * FARTHEST, view.scale), max(CLOSEST, fitting, view.scale)
        scale = min(max(view.scale * factor, least), most)
        fixed = middle if about is None else np.array(about)
        x, y = fixed + (middle - fixed) * view.scale / scale
        self._aim((x, y), scale)

    def _aim(self, middle: Point, scale: float) -> None:
        x, y = min(max(middle[0], 0), self.photo[2]), min(max(middle[1], 0), self.photo[3])
        across, down = (side / scale / 2 for side in self._size())
        self.show_box((x - across, y - down, x + across, y + down))

    def _size(self) -> tuple[int, int]:
        return max(1, round(self.width())), max(1, round(self.height()))

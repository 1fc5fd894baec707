"""Slides and zooms the view of a photo, within limits that keep the photo in sight."""

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from promview.geometry import Box, Point
from promview.ui.canvas.view import View

CLOSEST = 24.0  # screen points per pixel
FARTHEST = 0.6  # of the scale at which the whole photo fits


class Camera:
    def __init__(self) -> None:
        self.photo: Box = (0, 0, 1, 1)
        self.wanted: Box = self.photo  # stays in view when the window is resized

    def view(self, screen: QWidget) -> View:
        size = max(1, screen.width()), max(1, screen.height())
        return View.showing(self.wanted, *size, screen.devicePixelRatioF())

    def slide(self, view: View, by: QPointF) -> None:
        """Move the photo by some screen points."""
        self._centre_on(view, view.to_photo(QPointF(view.width, view.height) / 2 - by), view.scale)

    def zoom(self, view: View, factor: float, about: Point | None) -> None:
        fitting = View.showing(self.photo, view.width, view.height).scale
        least, most = min(fitting * FARTHEST, view.scale), max(CLOSEST, fitting, view.scale)
        scale = min(max(view.scale * factor, least), most)
        middle, kept = view.middle, view.scale / scale
        x, y = about or middle
        self._centre_on(view, (x + (middle[0] - x) * kept, y + (middle[1] - y) * kept), scale)

    def _centre_on(self, view: View, middle: Point, scale: float) -> None:
        x, y = min(max(middle[0], 0), self.photo[2]), min(max(middle[1], 0), self.photo[3])
        across, down = view.width / scale / 2, view.height / scale / 2
        self.wanted = x - across, y - down, x + across, y + down

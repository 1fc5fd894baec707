"""The photo canvas. It draws what it is given and reports the mouse; it knows no survey.

It is a plain widget: a pyqtgraph view would add a third to the time that the window takes to open.
"""

from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from promview.geometry import Box, Point
from promview.ui.background.tasks import timer
from promview.ui.canvas.camera import Camera
from promview.ui.canvas.dots import Dots, draw_dot
from promview.ui.canvas.exposure import exposure
from promview.ui.canvas.layer_cache import LayerCache
from promview.ui.canvas.magnifier import draw_magnifier
from promview.ui.canvas.pictures import PhotoFile, pictures
from promview.ui.canvas.tiles import Tiles
from promview.ui.canvas.tools import Tool
from promview.ui.canvas.view import Layer, View

REST_MS = 90  # after this long without moving, the picture is drawn sharp
PREPARING = "Preparing this very large photo. That takes a minute or two, the first time."
ARROWS = {
    Qt.Key.Key_Left: QPointF(1, 0),
    Qt.Key.Key_Right: QPointF(-1, 0),
    Qt.Key.Key_Up: QPointF(0, 1),
    Qt.Key.Key_Down: QPointF(0, -1),
}


class PhotoCanvas(QWidget):
    """Positions in signals are the photo's upright pixels; a dot is an index into `dots`."""

    photo_clicked = Signal(float, float)
    dot_clicked = Signal(int)
    dot_right_clicked = Signal(int)
    dot_dragged = Signal(int, float, float)  # only where `dots_movable`
    hovered = Signal(object)  # a point, or None off the photo
    view_moved = Signal(object)  # the box in view

    def __init__(self) -> None:
        super().__init__()
        self.photo: PhotoFile | None = None
        self.dots: Dots | None = None
        self.dots_movable = False
        self.tool: Tool | None = None
        self.pointer: Point | None = None
        self._tiles: Tiles | None = None
        self._layers: Sequence[Layer] = ()
        self._layers_hidden = self._magnifying = False
        self._caption = self._notice = ""
        self._pressed: QPointF | None = None
        self._dragging: Tool | int | Camera | None = None
        self._layer_cache = LayerCache()
        self._moving = timer(self, REST_MS, self.update)
        self.camera = Camera()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 120)
        self.setAccessibleName("Photo")
        self.setCursor(Qt.CursorShape.CrossCursor)
        pictures().loaded.connect(self._picture_loaded)
        exposure().changed.connect(self._redraw)

    @property
    def view(self) -> View:
        return self.camera.view(self)

    @property
    def moving(self) -> bool:
        return self._moving.isActive()

    @property
    def gripped(self) -> bool:
        """Whether a mouse button is down on it."""
        return self._pressed is not None

    @property
    def sharp(self) -> bool:
        """Whether the screen is up to date, with every piece of the photo that it wants."""
        return bool(self._tiles and self._tiles.complete) and self._layer_cache.shows(self.view)

    @property
    def failure(self) -> str | None:
        """Why the photo cannot be shown, if that is so."""
        return self._notice or (self._tiles.failure if self._tiles else None)

    def sizeHint(self) -> QSize:
        """The same for every canvas, so that those side by side get equal room."""
        return QSize(320, 240)

    def show_photo(self, photo: PhotoFile | None, notice: str = "") -> None:
        """Show a photo, whole and bare unless it is already here, or a notice in its place."""
        self._notice = notice
        if photo != self.photo:
            elsewhere = not (photo and self.photo and photo.path == self.photo.path)
            self.photo, self._tiles = photo, Tiles(photo) if photo else None
            self._layers, self.dots, self._pressed, self._dragging = (), None, None, None
            if photo:
                self.camera.photo = (0, 0, *photo.size)
            if elsewhere:
                pictures().retry()
                self.fit()
        self._redraw()

    def show_sheet(self, name: str, size: tuple[int, int]) -> None:
        """Show bare ground of this size in a photo's place, for the layers to draw on."""
        self.show_photo(PhotoFile(Path(name), size))
        self._tiles = None

    def set_layers(self, layers: Sequence[Layer]) -> None:
        """What to draw over the photo, lowest first. The topmost Dots can be clicked."""
        dots = next((each for each in reversed(layers) if isinstance(each, Dots)), None)
        same = dots and self.dots and np.array_equal(dots.xy, self.dots.xy)
        if isinstance(self._dragging, int) and not same:
            self._pressed = self._dragging = None
        self._layers, self.dots = layers, dots
        self._redraw()

    def hide_layers(self, hidden: bool) -> None:
        """Hide or show everything but the photo."""
        if hidden != self._layers_hidden:
            self._layers_hidden = hidden
            self._redraw()

    def set_caption(self, caption: str) -> None:
        self._caption = caption
        self.update()

    def set_magnifying(self, magnifying: bool) -> None:
        self._magnifying = magnifying
        self.update()

    def set_tool(self, tool: Tool | None) -> None:
        """Give clicks and drags to a tool, or with None back to the dots."""
        if tool is not self.tool:
            self.tool, self._pressed, self._dragging = tool, None, None
            self.update()

    def fit(self) -> None:
        self.zoom_to(self.camera.photo)

    def zoom_to(self, box: Box, moving: bool = False) -> None:
        self.camera.wanted = box
        self._moved(moving)

    def zoom(self, factor: float, about: Point | None = None) -> None:
        self.camera.zoom(self.view, factor, about)
        self._moved(True)

    def slide(self, by: QPointF) -> None:
        self.camera.slide(self.view, by)
        self._moved(True)

    def prefetch(self, photo: PhotoFile, box: Box) -> int:
        """Get ready to show this part of a photo. Returns how many tiles that takes."""
        view = self.view
        return Tiles(photo).prefetch(View.showing(box, view.width, view.height, view.ratio))

    def position(self, point: Point) -> QPointF:
        """Where a point of the photo is in this widget."""
        return self.view.point(point)

    def _moved(self, moving: bool) -> None:
        if moving:
            self._moving.start()
        else:
            self._moving.stop()
        self.update()
        self.view_moved.emit(self.camera.wanted)

    def _redraw(self) -> None:
        self._layer_cache.forget()
        self.update()

    def _picture_loaded(self, key: Hashable) -> None:
        if self._tiles and self._tiles.missed(key):
            self._redraw()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._draw(painter)

    def _draw(self, painter: QPainter) -> None:
        view = self.view
        layers: list[Layer] = [self._tiles] if self._tiles else []
        layers += self._layers if self.photo and not self._layers_hidden else ()
        self._layer_cache.draw(painter, layers, view, self.camera.photo, self.moving)
        if self._magnifying and self.pointer:
            draw_magnifier(
                painter,
                [each for each in layers if isinstance(each, Tiles | Dots)],
                view,
                self.pointer,
            )
        if self.tool:
            self.tool.draw(painter, view)
        if isinstance(self._dragging, int) and self.dots and self.pointer:
            colour = self.dots.colours[int(self.dots.kind[self._dragging])]
            draw_dot(painter, view.point(self.pointer), self.dots.radius(view), colour, True)
        room = QRectF(0, 0, view.width, view.height)
        if notice := self.failure or (self._tiles and self._tiles.preparing and PREPARING):
            _write(painter, room.adjusted(40, 0, -40, 0), Qt.AlignmentFlag.AlignCenter, notice)
        if self._caption and not self._layers_hidden:
            _write(painter, room.adjusted(18, 14, -18, 0), Qt.AlignmentFlag.AlignTop, self._caption)

    def _on_photo(self, position: QPointF) -> Point | None:
        x, y = self.view.to_photo(position)
        inside = self.photo and 0 <= x < self.photo.size[0] and 0 <= y < self.photo.size[1]
        return (x, y) if inside else None

    def _nearest_on_photo(self, position: QPointF) -> Point:
        x, y = self.view.to_photo(position)
        if self.tool and not self.tool.stays_on_photo:
            return x, y
        return min(max(x, 0), self.camera.photo[2]), min(max(y, 0), self.camera.photo[3])

    def _dot_under(self, position: QPointF) -> int | None:
        view = self.view
        return self.dots.at(view.to_photo(position), view) if self.dots else None

    def _drag_target(self, start: QPointF, buttons: Qt.MouseButton) -> Tool | int | Camera:
        if buttons == Qt.MouseButton.LeftButton:
            if self.tool and self.tool.takes_drag(self._nearest_on_photo(start), self.view):
                return self.tool
            if not self.tool and self.dots_movable and (dot := self._dot_under(start)) is not None:
                return dot
        self.setCursor(Qt.CursorShape.ClosedHandCursor)
        return self.camera

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position() if self.photo else None
        self._dragging = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tool:
            self.tool.finish()
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._pressed is not None and event.buttons():
            way = position - self._pressed
            if self._dragging is None and way.manhattanLength() >= QApplication.startDragDistance():
                self._dragging = self._drag_target(self._pressed, event.buttons())
            if self._dragging is self.camera:
                self._pressed = position
                self.slide(way)
                return
        self.pointer = self._on_photo(position)
        if self.tool:
            self.tool.move(self._nearest_on_photo(position))
        if self.tool or self._magnifying or self._dragging is not None:
            self.update()
        self.hovered.emit(self.pointer)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragging, self._pressed, self._dragging = self._pressed, self._dragging, None, None
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.update()
        if isinstance(dragging, Tool):
            dragging.drop(self._nearest_on_photo(event.position()), self.view)
        elif isinstance(dragging, int):
            if point := self._on_photo(event.position()):
                self.dot_dragged.emit(dragging, *point)
        elif dragging is None and pressed is not None:
            self._click(pressed, event.button())

    def _click(self, position: QPointF, button: Qt.MouseButton) -> None:
        dot, left = self._dot_under(position), button == Qt.MouseButton.LeftButton
        if self.tool and (left or self.tool.keeps_dots):
            if left and (self.tool.keeps_dots or self._on_photo(position)):
                self.tool.click(self._nearest_on_photo(position), self.view)
        elif dot is not None and button != Qt.MouseButton.MiddleButton:
            (self.dot_clicked if left else self.dot_right_clicked).emit(dot)
        elif left and (point := self._on_photo(position)):
            self.photo_clicked.emit(*point)

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / 120
        self.zoom(1.2**notches, self.view.to_photo(event.position()))

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(1 + event.value(), self.view.to_photo(event.position()))
            return True
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            way = ARROWS[Qt.Key(event.key())]
            finely = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            by = way * (-1 if finely else -5) / self.view.scale
            if self.tool and self.tool.nudge((by.x(), by.y())):
                self.update()
                return
            if self.tool:
                self.tool.aiming = True
            self.slide(way * (min(self.width(), self.height()) / (60 if finely else 6)))
        else:
            event.ignore()


def _write(painter: QPainter, room: QRectF, where: Qt.AlignmentFlag, text: str) -> None:
    flags = where | Qt.TextFlag.TextWordWrap
    place = painter.boundingRect(room, flags, text)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 170))
    painter.drawRoundedRect(place.adjusted(-9, -5, 9, 5), 6, 6)
    painter.setPen(QColor("white"))
    painter.drawText(room, flags, text)

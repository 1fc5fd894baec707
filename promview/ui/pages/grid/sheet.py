"""A sheet of crops that all fit in view. It draws what it is given and reports the mouse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QWidget

from promview.geometry import Box
from promview.survey.review.grid import PAGE_LENGTH
from promview.ui.canvas.dots import draw_dot
from promview.ui.canvas.exposure import exposure
from promview.ui.canvas.pictures import PhotoFile, crop, pictures
from promview.ui.widgets.theme import colours

CAPTION = 18  # screen points
GAP = 8
PIXELS = 256  # along a crop's side, whatever size it is shown at


def picture(file: PhotoFile, box: Box, ahead: bool = False) -> QImage | None:
    return crop(file, box, (PIXELS, PIXELS), ahead)


@dataclass(frozen=True)
class Tile:
    file: PhotoFile
    box: Box
    colour: str
    key: str
    judged: bool
    changed: bool  # relabelled, removed or unsure
    caption: str

    def picture(self) -> QImage | None:
        return picture(self.file, self.box)

    @property
    def failure(self) -> str | None:
        return pictures().failure((self.file, self.box, (PIXELS, PIXELS)))


class CropSheet(QWidget):
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = ()
        self.at = 0  # the tile that the keys act on
        self._also: set[int] = set()
        self._notice = ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Crops")
        pictures().loaded.connect(self._redraw)
        exposure().changed.connect(self._redraw)

    @property
    def selected(self) -> list[int]:
        return sorted(self._also or {self.at}) if self.tiles else []

    def show_tiles(self, tiles: Sequence[Tile], notice: str = "") -> None:
        self.tiles, self._notice = tiles, notice
        if max([self.at, *self._also]) >= len(tiles) > 0:
            self.go_to(self.at)
        self.update()

    def go_to(self, place: int, extend: bool = False) -> None:
        place = max(min(place, len(self.tiles) - 1), 0)
        span = range(min(place, self.at), max(place, self.at) + 1)
        self._also = self._also.union(span) if extend else set()
        self.at = place
        self.update()

    def pick_all(self) -> None:
        self._also = set(range(len(self.tiles)))
        self.update()

    def place(self, position: int) -> QRectF:
        """Where a tile's picture is."""
        across, side = self._layout()
        down, along = divmod(position, across)
        left = (self.width() - across * (side + GAP) + GAP) / 2
        return QRectF(left + along * (side + GAP), GAP + down * (side + GAP + CAPTION), side, side)

    def _layout(self) -> tuple[int, int]:
        """The number of columns that gives the largest tiles, and their side."""

        def side(across: int) -> int:
            down = math.ceil(PAGE_LENGTH / across)
            return min((self.width() - GAP) // across, self.height() // down - CAPTION) - GAP

        across = max(range(1, PAGE_LENGTH + 1), key=side)
        return across, max(side(across), 1)

    def _redraw(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(QColor(colours().muted))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._notice)
            font = self.font()
            font.setPixelSize(11)
            painter.setFont(font)
            for position, tile in enumerate(self.tiles):
                painter.save()
                self._draw_tile(painter, tile, self.place(position), position in self.selected)
                painter.restore()

    def _draw_tile(self, painter: QPainter, tile: Tile, room: QRectF, selected: bool) -> None:
        theme = colours()
        painter.fillRect(room, QColor(theme.sunken))
        if image := tile.picture():
            painter.drawImage(room, image)
            exposure().apply(painter, room)
            painter.setOpacity(0.55 if tile.changed else 0)
            painter.fillRect(room, QColor(theme.sunken))
            painter.setOpacity(1)
        caption = "cannot be read" if tile.failure else tile.caption
        caption = painter.fontMetrics().elidedText(
            caption, Qt.TextElideMode.ElideRight, int(room.width())
        )
        painter.setPen(QColor(theme.warning if tile.changed or tile.failure else theme.muted))
        below = QRectF(room.left(), room.bottom() + 2, room.width(), CAPTION)
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, caption)
        if selected:
            painter.setPen(QPen(QColor(theme.accent_text), 4, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(room.adjusted(-1, -1, 1, 1))
        if tile.colour:
            # A small mark says which object is meant; the class goes in the corner, off it.
            draw_dot(painter, room.center(), 3, tile.colour, tile.judged)
            draw_dot(
                painter, room.topLeft() + QPointF(12, 12), 8, tile.colour, tile.judged, tile.key
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        held = event.modifiers()
        for position in range(len(self.tiles)):
            if not self.place(position).contains(event.position()):
                continue
            if held & Qt.KeyboardModifier.ControlModifier:
                self._also, self.at = set(self.selected) ^ {position}, position
                self.update()
            else:
                self.go_to(position, bool(held & Qt.KeyboardModifier.ShiftModifier))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tiles and self.place(self.at).contains(event.position()):
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across, key = self._layout()[0], Qt.Key
        steps = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -across, key.Key_Down: across}
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.pick_all()
        elif event.key() not in steps:
            event.ignore()
        elif 0 <= (place := self.at + steps[key(event.key())]) < len(self.tiles):
            self.go_to(place, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))

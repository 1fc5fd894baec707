"""What the mouse does on the canvas. A drag that no tool takes moves the photo."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from promview.geometry import Area, Point
from promview.ui.canvas.outlines import HALO, OPEN, Spotlight, Target, draw_edge
from promview.ui.canvas.view import View

MIN_DRAG = 8  # screen points; a shorter drag was a slip of the hand
GRIP = 22  # screen points from a corner, within which a drag takes it


class Tool:
    """Positions are the photo's pixels."""

    keeps_dots = True  # from a right click
    stays_on_photo = True
    aiming = False  # whether the keys last moved the photo, and not the mouse

    def takes_drag(self, start: Point, view: View) -> bool:
        return False

    def move(self, point: Point) -> None:
        """The pointer moved, with or without a drag."""

    def drop(self, point: Point, view: View) -> None:
        """The drag that this tool took has ended."""

    def click(self, point: Point, view: View) -> None:
        pass

    def finish(self) -> None:
        """A double click, or Enter."""

    def nudge(self, by: Point) -> bool:
        """An arrow was pressed. False leaves it to move the photo."""
        return False

    def draw(self, painter: QPainter, view: View) -> None:
        pass

    def draw_sight(self, painter: QPainter, view: View) -> None:
        """Where a key would click."""
        if self.aiming:
            painter.save()
            Target(view.middle).draw(painter, view)
            painter.restore()


class DragTool(Tool):
    """Anything made by one drag."""

    def __init__(self) -> None:
        self.start: Point | None = None
        self.end: Point = (0, 0)

    def takes_drag(self, start: Point, view: View) -> bool:
        self.start = self.end = start
        return True

    def move(self, point: Point) -> None:
        self.end = point

    def drop(self, point: Point, view: View) -> None:
        start, self.start = self.start, None
        if start:
            self.ended(start, point, MIN_DRAG / view.scale)

    def ended(self, start: Point, end: Point, least: float) -> None:
        raise NotImplementedError


class RectangleTool(DragTool):
    def __init__(self, drawn: Callable[[Area], object]) -> None:
        super().__init__()
        self._drawn = drawn

    def ended(self, start: Point, end: Point, least: float) -> None:
        if min(abs(end[0] - start[0]), abs(end[1] - start[1])) >= least:
            self._drawn(_spanning(start, end))

    def draw(self, painter: QPainter, view: View) -> None:
        if self.start:
            draw_edge(painter, view.polygon(_spanning(self.start, self.end)), "white", dashed=True)


class RulerTool(DragTool):
    def __init__(self, measured: Callable[[float], object]) -> None:
        super().__init__()
        self._measured = measured

    def ended(self, start: Point, end: Point, least: float) -> None:
        if math.dist(start, end) >= least / 2:
            self._measured(math.dist(start, end))

    def draw(self, painter: QPainter, view: View) -> None:
        if self.start:
            start, end = view.point(self.start), view.point(self.end)
            middle, radius = (start + end) / 2, math.dist(self.start, self.end) * view.scale / 2
            turns = [step * math.tau / 48 for step in range(48)]
            ring = [middle + QPointF(math.cos(turn), math.sin(turn)) * radius for turn in turns]
            draw_edge(painter, QPolygonF(ring), "white", dashed=True)
            draw_edge(painter, QPolygonF([start, end]), "white")


class ExampleTool(RulerTool):
    """A drag across an object gives its middle and width, and a click its middle alone."""

    keeps_dots = False

    def __init__(self, pointed: Callable[[Point, float | None], object]) -> None:
        super().__init__(lambda _: None)
        self._pointed = pointed

    def ended(self, start: Point, end: Point, least: float) -> None:
        middle, width = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2), math.dist(start, end)
        self._pointed(middle, width if width >= least else None)

    def click(self, point: Point, view: View) -> None:
        self._pointed(point, None)

    def move(self, point: Point) -> None:
        super().move(point)
        self.aiming = False

    def draw(self, painter: QPainter, view: View) -> None:
        super().draw(painter, view)
        self.draw_sight(painter, view)


class PolygonTool(Tool):
    """A click for each corner. Clicking the first corner again closes the polygon."""

    def __init__(self, drawn: Callable[[Area], object]) -> None:
        self._drawn = drawn
        self._corners: list[Point] = []
        self._pointer: Point = (0, 0)

    def move(self, point: Point) -> None:
        self._pointer, self.aiming = point, False

    def click(self, point: Point, view: View) -> None:
        self._pointer = point
        if len(self._corners) > 2 and math.dist(point, self._corners[0]) * view.scale < MIN_DRAG:
            self.finish()
        else:
            self._corners.append(point)

    def finish(self) -> None:
        if len(self._corners) > 2 and (area := Area.of(self._corners)).size > 0:
            self._corners = []
            self._drawn(area)

    def draw(self, painter: QPainter, view: View) -> None:
        self.draw_sight(painter, view)
        if self._corners:
            last = view.middle if self.aiming else self._pointer
            draft = view.polygon(Area.of([*self._corners, last]))
            draw_edge(painter, draft, "white", dashed=True)
            painter.drawEllipse(draft.first(), MIN_DRAG / 2, MIN_DRAG / 2)


class CornerTool(Tool):
    """A frame whose corners can be dragged. Until it has four, a click adds one."""

    stays_on_photo = False

    def __init__(self, corners: Sequence[Point], changed: Callable[[], object]) -> None:
        self.corners, self._changed = list(corners), changed
        self.is_moved = False
        self._least = len(corners) or 4
        self._marked: int | None = None
        self._held: int | None = None

    @property
    def area(self) -> Area | None:
        return Area.of(self.corners) if len(self.corners) >= self._least else None

    def takes_drag(self, start: Point, view: View) -> bool:
        apart = [math.dist(start, corner) * view.scale for corner in self.corners]
        self._held = apart.index(min(apart)) if apart and min(apart) < GRIP else None
        return self._held is not None

    def move(self, point: Point) -> None:
        if self._held is not None:
            self._put(self._held, point)

    def drop(self, point: Point, view: View) -> None:
        self.move(point)
        self._held = None

    def click(self, point: Point, view: View) -> None:
        if self.area is None:
            self.corners.append(point)
            self._put(len(self.corners) - 1, point)

    def mark_next(self) -> None:
        """Each corner in turn, and then none."""
        following = 0 if self._marked is None else self._marked + 1
        self._marked = following if following < len(self.corners) else None

    def nudge(self, by: Point) -> bool:
        if self._marked is not None:
            x, y = self.corners[self._marked]
            self._put(self._marked, (x + by[0], y + by[1]))
        return self._marked is not None

    def _put(self, corner: int, point: Point) -> None:
        self.corners[corner], self.is_moved = (round(point[0], 1), round(point[1], 1)), True
        self._changed()

    def draw(self, painter: QPainter, view: View) -> None:
        painter.save()
        if self.area:
            Spotlight(self.area, OPEN, dimming=70).draw(painter, view)
        elif self.corners:
            draw_edge(painter, view.polygon(Area.of(self.corners)), OPEN, dashed=True)
        for pen in QPen(HALO, 5), QPen(QColor(OPEN), 2.5):
            painter.setPen(pen)
            for corner in self.corners:
                painter.drawEllipse(view.point(corner), 9, 9)
        if self._marked is not None:
            Target(self.corners[self._marked]).draw(painter, view)
        painter.restore()


def _spanning(first: Point, second: Point) -> Area:
    (left, right), (top, bottom) = map(sorted, zip(first, second, strict=True))
    return Area.rectangle(left, top, right - left, bottom - top)

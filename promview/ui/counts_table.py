"""The live counts. Each class's row is also the button that picks the class."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from promview.ui.canvas.dots import draw_dot
from promview.ui.widgets.theme import colours
from promview.wording import interval, number

LINE = 23  # screen points
MIN_WIDTH = 36
LEFT = Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True)
class CountRow:
    name: str
    colour: str
    key: str
    model: int | None  # the figure that `count` improves on; None where nothing is counted
    count: float | None
    interval: tuple[float, float] | None = None

    @property
    def cells(self) -> tuple[str, str, str]:
        return number(self.model), number(self.count), interval(*self.interval or (None, None))


class CountsTable(QWidget):
    """Painted in one go, which takes a tenth of the time that a table view does."""

    class_clicked = Signal(int)

    def __init__(self, title: str, figures: tuple[str, str] = ("Model", "Count")) -> None:
        super().__init__()
        self.rows: Sequence[CountRow] = ()
        self._title, self._headings = title, (*figures, "95%")
        self._chosen: int | None = None
        self.setAccessibleName(title)
        self.setFixedHeight(LINE + 3)

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self.update()

    def show_rows(self, rows: Sequence[CountRow], chosen: int | None = None) -> None:
        if (rows, chosen) != (self.rows, self._chosen):
            self.rows, self._chosen = rows, chosen
            self.setFixedHeight(LINE * (len(rows) + 1) + 3)
            self.setAccessibleDescription(", ".join(f"{row.name} {row.cells[1]}" for row in rows))
            self.update()

    def row_place(self, position: int) -> QRectF:
        return QRectF(0, LINE * (position + 1) + 3, self.width(), LINE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for position in range(len(self.rows)):
            if self.row_place(position).contains(event.position()):
                self.class_clicked.emit(position)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, measure = colours(), self.fontMetrics()
        bold = QFont(self.font())
        bold.setWeight(QFont.Weight.DemiBold)
        columns = zip(self._headings, *(row.cells for row in self.rows), strict=True)
        widths = [
            max(MIN_WIDTH, max(map(measure.horizontalAdvance, texts)) + 9) for texts in columns
        ]
        ends = [self.width() - 5 - sum(widths[place + 1 :]) for place in range(len(widths))]
        with QPainter(self) as painter:

            def write(room: QRectF, align: Qt.AlignmentFlag, text: str, strong: bool) -> None:
                painter.setFont(bold if strong else self.font())
                painter.setPen(QColor(theme.text if strong else theme.muted))
                painter.drawText(room, align, text)

            shorten = Qt.TextElideMode.ElideRight
            title = QFontMetrics(bold).elidedText(self._title, shorten, ends[0] - widths[0] + 6)
            write(QRectF(0, 0, self.width(), LINE), LEFT, title, True)
            for end, heading in zip(ends, self._headings, strict=True):
                write(QRectF(0, 0, end, LINE), RIGHT, heading, False)
            painter.fillRect(0, LINE, self.width(), 1, QColor(theme.border))
            for position, row in enumerate(self.rows):
                room = self.row_place(position)
                if position == self._chosen:
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(theme.accent_wash))
                    painter.drawRoundedRect(room, 5, 5)
                draw_dot(painter, QPointF(13, room.center().y()), 8, row.colour, True, row.key)
                space = ends[0] - widths[0] - 22
                painter.setFont(self.font())
                painter.setPen(QColor(theme.text))
                name = measure.elidedText(row.name, shorten, space)
                painter.drawText(room.adjusted(28, 0, 0, 0), LEFT, name)
                for place, (end, text) in enumerate(zip(ends, row.cells, strict=True)):
                    write(QRectF(0, room.top(), end, LINE), RIGHT, text, place == 1)

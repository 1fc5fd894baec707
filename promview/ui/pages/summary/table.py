"""Answers in rows and columns, each with its interval under it. Names stay in sight, and wrap."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from promview.exchange.tables.csv_files import guarded_text
from promview.survey.estimates.answers import Answer
from promview.survey.estimates.telling import Crosstab, Legend, told
from promview.ui.widgets import plain_tooltip
from promview.ui.widgets.theme import colours

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_ROOT, _WRAP = QModelIndex(), Qt.TextFlag.TextWordWrap.value
_PAD, _WIDEST_NAME, _WIDEST_COLUMN = 8, 330, 170  # pixels
_ROOMY = 110  # pixels for a column, where there is room
_MOST_LINES = 4  # of a name
_MEASURED = 60  # rows that set the columns' widths. The whole survey's, the widest, come first.


class AnswersModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table, self.legend = Crosstab(), Legend([])
        self.colours: Mapping[str, str] = {}  # by column

    def answer(self, index: Index) -> Answer | None:
        return self.table.cells[index.row()][index.column()] if index.isValid() else None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if not 0 <= section < (self.columnCount() if orientation == ACROSS else self.rowCount()):
            return None
        table = self.table
        name = table.columns[section] if orientation == ACROSS else ", ".join(table.rows[section])
        if role == Role.ToolTipRole:
            return plain_tooltip(name)
        return name if role in (Role.DisplayRole, Role.AccessibleTextRole) else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.AccessibleTextRole):
            return None
        answer = self.answer(index)
        return "\n".join(filter(None, (told(answer).value, self.legend.under(answer))))


class AnswersTable(QTableView):
    moved = Signal()  # to another cell

    def __init__(self, name: str) -> None:
        super().__init__()
        self.answers = AnswersModel(self)
        self.setHorizontalHeader(_Names(ACROSS, self))
        self.setVerticalHeader(_Names(DOWN, self))
        self.setModel(self.answers)
        self.setItemDelegate(_Figures(self))
        self.setAccessibleName(name)
        self.setProperty("role", "bare")
        self.setShowGrid(False)
        self.setCornerWidget(QWidget())
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.horizontalScrollBar().valueChanged.connect(lambda _: self.viewport().update())
        self.selectionModel().currentChanged.connect(lambda *_: self.moved.emit())

    def show_table(self, table: Crosstab, column_colours: Mapping[str, str]) -> None:
        model, was = self.answers, self.currentIndex()
        if (table, column_colours) == (model.table, model.colours):
            self._fit()
            return
        place = (was.row(), was.column()) if table.rows == model.table.rows else (0, was.column())
        model.beginResetModel()
        model.table, model.colours = table, column_colours
        model.legend = table.legend
        model.endResetModel()
        self._fit()
        column = min(max(place[1], 0), len(table.columns) - 1)
        self.setCurrentIndex(model.index(max(place[0], 0), column))

    def go_to(self, measure: str) -> None:
        """To a cell of the measure with this id: in the same row, if there is one."""
        cells, row = self.answers.table.cells, max(self.currentIndex().row(), 0)
        for at in (*range(row, len(cells)), *range(row)):
            for column, answer in enumerate(cells[at]):
                if answer and answer.measure.id == measure:
                    self.setCurrentIndex(self.answers.index(at, column))
                    return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self._as_text())
        else:
            super().keyPressEvent(event)

    def _as_text(self) -> str:
        """The whole table, for a spreadsheet: each column as its value and its interval's ends."""
        table = self.answers.table
        heads = [f"{name}{end}" for name in table.columns for end in ("", " low", " high")]
        lines = [["", *map(guarded_text, heads)]]
        for names, answers in zip(table.rows, table.cells, strict=True):
            numbers = (n for a in answers for n in ((a.value, a.low, a.high) if a else [None] * 3))
            cells = ("" if number is None else f"{number:.10g}" for number in numbers)
            lines.append([guarded_text(", ".join(names)), *cells])
        return "\n".join(map("\t".join, lines))

    def _fit(self) -> None:
        model, small = self.answers, QFontMetrics(_small(self.font()))
        table, usual = model.table, self.fontMetrics()
        line, rows = usual.height(), range(min(model.rowCount(), _MEASURED))
        names = [", ".join(names) for names in table.rows]
        longest = sorted(names, key=len)[-20:]
        side = max((_narrowest(usual, name, 1, _WIDEST_NAME) for name in longest), default=0)
        self.verticalHeader().setFixedWidth(side + 2 * _PAD)
        lines, heads, needs = 1, 1, []
        for column, name in enumerate(table.columns):
            cells = [model.index(row, column).data().partition("\n") for row in rows]
            lines = max(lines, 1 + any(under for *_, under in cells))
            widths = [
                *(usual.horizontalAdvance(value) for value, *_ in cells),
                *(small.horizontalAdvance(under) for *_, under in cells),
            ]
            needs.append(max(*widths, _narrowest(small, name, 2, _WIDEST_COLUMN), 24))
        spare = self.width() - side - sum(needs) - 2 * _PAD * (len(needs) + 2)
        for column, (name, need) in enumerate(zip(table.columns, needs, strict=True)):
            width = max(min(need + spare // len(needs), _ROOMY), need)
            heads = max(heads, _lines(small, name, width))
            self.setColumnWidth(column, width + 2 * _PAD)
        self.horizontalHeader().setFixedHeight(min(heads, _MOST_LINES) * small.height() + 14)
        self.verticalHeader().setDefaultSectionSize(lines * line + (4 if lines > 1 else 9))
        for row, name in enumerate(names if side >= _WIDEST_NAME else ()):
            own = min(_lines(usual, name, side), _MOST_LINES)
            if own > lines:
                self.setRowHeight(row, own * line + 4)
        self.updateGeometries()


class _Names(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, table: AnswersTable) -> None:
        super().__init__(orientation, table)
        self._model = table.answers
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        name, theme = self._model.headerData(section, self.orientation()) or "", colours()
        across, room = self.orientation() == ACROSS, rect.adjusted(_PAD, 0, -_PAD, 0)
        painter.fillRect(rect, QColor(theme.surface))
        painter.setPen(QColor(theme.border if across else theme.sunken))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.setFont(_small(self.font()) if across else self.font())
        if across:
            room.adjust(0, 0, 0, -8)
            if colour := self._model.colours.get(name):
                painter.fillRect(room.left(), rect.bottom() - 3, room.width(), 3, QColor(colour))
        measure = painter.fontMetrics()
        # A name's end tells it from its neighbours, so the middle gives way.
        most = room.height() // measure.height()
        for share in range(10, 0, -1):
            if _lines(measure, name, room.width()) > most:
                wide = room.width() * most * share // 10
                name = measure.elidedText(name, Qt.TextElideMode.ElideMiddle, wide)
        side = Align.AlignRight | Align.AlignBottom if across else Align.AlignVCenter
        painter.setPen(QColor(theme.text))
        painter.drawText(room, side.value | _WRAP, name)


class _Figures(QStyledItemDelegate):
    def __init__(self, table: AnswersTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, rect = colours(), option.rect
        value, _, under = index.data().partition("\n")
        edge = self._table.viewport().width()
        if rect.left() > 0 and rect.right() - _PAD > edge:  # 119 must not pass for 119,000
            value = under = ""
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(theme.accent_wash))
        painter.setPen(QColor(theme.sunken))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme.accent_text))
            painter.drawRect(rect.adjusted(0, 0, -1, -1))
        line, small = option.fontMetrics.height(), _small(option.font)
        room = rect.adjusted(0, (rect.height() - line * (1 + bool(under))) // 2, -_PAD, 0)
        for text, font, colour in (value, option.font, theme.text), (under, small, theme.muted):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(room, Align.AlignRight | Align.AlignTop, text)
            room.adjust(0, line, 0, 0)
        painter.restore()


def _small(font: QFont) -> QFont:
    small = QFont(font)
    small.setPixelSize(11)
    return small


def _lines(measure: QFontMetrics, text: str, width: int) -> int:
    """More than any cell has, where one word is wider than that."""
    box = measure.boundingRect(QRect(0, 0, width, 0), _WRAP, text)
    return round(box.height() / measure.lineSpacing()) + 9 * (box.width() > width)


def _narrowest(measure: QFontMetrics, text: str, lines: int, widest: int) -> int:
    """The width at which a text takes no more than so many lines."""
    least = min(measure.horizontalAdvance(text) // lines + 2, widest)
    return next((w for w in range(least, widest, 4) if _lines(measure, text, w) <= lines), widest)

"""The table of details: a row for all photos, then one for each."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont

from promview.survey.details.fields import AREAS, STANDARD, VISIT, Values, read_details
from promview.survey.survey import Survey
from promview.ui.widgets import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class DetailsTable(QAbstractTableModel):
    def __init__(self, survey: Survey, typed: Callable[[Index, str], object]) -> None:
        super().__init__()
        self._survey, self._typed = survey, typed
        rows = survey.photos.columns("id", "path", "captured_at")
        self.photos: list[tuple[str | None, str, str | None]] = [(None, "All photos", None), *rows]
        self._details = read_details(survey)
        self.fields = list(dict.fromkeys([*STANDARD, *self._details.fields]))

    def reload(self) -> None:
        self._details = read_details(self._survey)
        for field in self._details.fields:
            self.add_field(field)
        self.dataChanged.emit(self.index(0, 1), self.index(len(self.photos) - 1, len(self.fields)))

    def add_field(self, field: str) -> int:
        """Returns its column."""
        known = [name.casefold() for name in self.fields]
        if field.casefold() in known:
            return known.index(field.casefold()) + 1
        self.beginInsertColumns(_ROOT, len(known) + 1, len(known) + 1)
        self.fields.append(field)
        self.endInsertColumns()
        return len(self.fields)

    def changes(self, cells: Mapping[tuple[int, int], str]) -> dict[str | None, Values]:
        """Text by row and column, as `set_details` takes it."""
        changes: dict[str | None, dict[str, str]] = {}
        for (row, column), text in cells.items():
            if row < len(self.photos) and 0 < column <= len(self.fields):
                changes.setdefault(self.photos[row][0], {})[self.fields[column - 1]] = text
        return dict(changes)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.photos)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields) + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or role != Role.DisplayRole:
            return None
        field = self.fields[section - 1] if section else "Photo"
        return STANDARD.get(field, field)

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsEditable if index.column() else usual

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        photo, path, captured_at = self.photos[index.row()]
        if role == Role.FontRole and photo is None:
            font = QFont()
            font.setBold(True)
            return font
        if not index.column():
            return path if role == Role.DisplayRole else None
        field, common = self.fields[index.column() - 1], self._details.common
        own = (self._details.own.get(photo, {}) if photo else common).get(field, "")
        if role == Role.EditRole:
            return own
        if role == Role.DisplayRole:
            return own or common.get(field) or (captured_at or "")[:10] * (field == VISIT)
        if role == Role.ForegroundRole and not own:
            return QColor(theme.colours().muted)
        if role == Role.TextAlignmentRole and field in AREAS:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self._typed(index, str(value))
        return True

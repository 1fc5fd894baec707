"""The groups of look-alikes, each with a picture of its most typical."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QItemSelectionModel, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

SIDE = 46  # screen points, of a picture


class GroupRow(NamedTuple):
    key: int
    text: str
    picture: QImage | None


class GroupList(QListWidget):
    chosen = Signal(int)  # a group's key

    def __init__(self) -> None:
        super().__init__()
        self._keys: list[int] = []
        self.setAccessibleName("Groups")
        self.setProperty("role", "names")
        self.setIconSize(QSize(SIDE, SIDE))
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemSelectionChanged.connect(self._selected)

    @property
    def picked(self) -> list[int]:
        return [self._keys[index.row()] for index in self.selectedIndexes()]

    def show_rows(self, rows: Sequence[GroupRow], in_hand: int) -> None:
        picked, self._keys = self.picked, [each.key for each in rows]
        picked = picked if in_hand in picked else [in_hand]
        self.blockSignals(True)
        while self.count() > len(rows):
            self.takeItem(self.count() - 1)
        for place, (key, text, picture) in enumerate(rows):
            if place == self.count():
                QListWidgetItem(self).setSizeHint(QSize(0, SIDE + 8))
            item = self.item(place)
            item.setText(text)
            icon = QIcon()
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected) if picture else ():
                icon.addPixmap(QPixmap.fromImage(picture or QImage()), mode)
            item.setIcon(icon)
            item.setSelected(key in picked)
            if [key] == picked:
                self.setCurrentItem(item, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.blockSignals(False)

    def _selected(self) -> None:
        if len(self.picked) == 1:
            self.chosen.emit(self.picked[0])

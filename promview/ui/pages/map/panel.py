"""Beside the map: its sheet and layers, and the totals of the sheet and its boundaries."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QTreeWidgetItem, QWidget

from promview.survey.details.boundaries import Held
from promview.survey.review.decisions import SurveyClass
from promview.ui.dialogs.dialog import listing
from promview.ui.pages.map.scene import Reading
from promview.ui.widgets import button, column, label, row, swatch
from promview.wording import number

DOTS, HEAT, REVIEWED, GAPS = LAYERS = "Dots", "Heatmap ρ", "Reviewed ground", "Gaps"
_MEANINGS = {
    DOTS: "Each object once. A disc is confirmed, and a ring is the model’s alone",
    HEAT: "Dark blue where one class stands out, yellow where classes compete",
    REVIEWED: "Tinted green",
    GAPS: "Hatched where no photo has a count. A cross is a photo that could not be placed",
}


class MapPanel(QWidget):
    changed = Signal()
    drawing_wanted = Signal()
    removal_wanted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.sheet, self.name = QComboBox(), QLineEdit(maxLength=80)
        self.sheet.setAccessibleName("Sheet")
        self.name.setAccessibleName("The boundary’s name")
        self.layers = {name: QCheckBox(name) for name in LAYERS}
        for name, box in self.layers.items():
            box.setChecked(True)
            box.setToolTip(_MEANINGS[name])
            box.toggled.connect(self.changed)
        self.sheet.activated.connect(self.changed)
        self.totals = listing("Totals", "Inside", "Count", "Per m²")
        self.totals.setRootIsDecorated(True)
        self.totals.currentItemChanged.connect(self._offer)
        self.draw = button("Draw a boundary", self.drawing_wanted.emit, "primary")
        self.remove = button("Remove it", lambda: self.removal_wanted.emit(self._chosen))
        self.notes = label(role="warning", wrap=True)
        about = label(
            "Counts are dots, with shared ground once. A click opens that place in its photo.",
            "small",
            wrap=True,
        )
        boxes = list(self.layers.values())
        parts = self.sheet, row(*boxes[:2]), row(*boxes[2:]), self.totals, self.notes, about
        layout = column(*parts, self.name, row(self.draw, self.remove), gap=8, margin=12)
        layout.setStretchFactor(self.totals, 1)
        self.setLayout(layout)
        self.setFixedWidth(360)

    def shows(self, layer: str) -> bool:
        return self.layers[layer].isChecked()

    def show_reading(self, reading: Reading, classes: Sequence[SurveyClass]) -> None:
        scene = reading.scene
        self.sheet.clear()
        for sheet in reading.sheets:
            self.sheet.addItem(sheet.title, sheet.key)
        self.sheet.setCurrentIndex(self.sheet.findData(scene and scene.sheet.key))
        self.notes.setText("\n".join(reading.notes))
        self.notes.setVisible(bool(reading.notes))
        self.draw.setEnabled(scene is not None)
        self.totals.clear()
        for held in [scene.whole, *scene.held] if scene else ():
            self.totals.addTopLevelItem(item := _item(held, classes))
            item.setData(0, Qt.ItemDataRole.UserRole, held.name * bool(held.outline.corners))
        self.totals.expandAll()
        self._offer()

    @property
    def _chosen(self) -> str:
        item = self.totals.currentItem()
        return str((item.parent() or item).data(0, Qt.ItemDataRole.UserRole)) if item else ""

    def _offer(self) -> None:
        self.remove.setEnabled(bool(self._chosen))


def _item(held: Held, classes: Sequence[SurveyClass]) -> QTreeWidgetItem:
    area = held.area_m2
    item = QTreeWidgetItem([held.name + (f", {area:,.{int(area < 100)}f} m²" if area else "")])
    for each in classes:
        count, ground, _ = held.of_class(each.id)
        density = f"{count / ground:.3g}" if ground and count is not None else ""
        line = QTreeWidgetItem(item, [each.name, number(count), density])
        line.setIcon(0, swatch(each.colour))
    if held.covered is not None and held.covered < 0.99:
        QTreeWidgetItem(item, [f"{1 - held.covered:.0%} of it has no count"])
    return item

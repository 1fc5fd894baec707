"""The dialogs for what is reported besides the classes: groups, ratios, shares, values, species."""

from functools import partial

from msgspec import structs
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QTreeWidgetItem,
    QWidget,
)

from promview.survey.estimates import measures
from promview.survey.estimates.measures import LONGEST_NAME
from promview.survey.estimates.telling import title
from promview.survey.review.decisions import DefineMeasure
from promview.survey.review.decisions import MeasureKind as Kind
from promview.survey.store.log import new_id
from promview.survey.survey import Survey
from promview.ui.dialogs.dialog import Dialog, listing, main_button
from promview.ui.widgets import ElidedLabel, button, label, plain_tooltip, row, scrolled

# Each kind's name, what it is for, and the headings of its columns of classes.
KINDS = {
    Kind.GROUP: ("Group", "Classes added together, such as all seals.", ("Add up",)),
    Kind.RATIO: ("Ratio", "Some classes per others, such as pups per cow.", ("Count", "Per")),
    Kind.SHARE: ("Share", "Some classes as a percentage of a whole.", ("Count", "Out of")),
    Kind.VALUE: (
        "Value",
        "Each object times its class’s value, added up, such as nectar sugar per flower. "
        "A class with no value is left out.",
        ("Value per object",),
    ),
    Kind.SPECIES: (
        "Species",
        "How many species are present. Classes with one scientific name are one species.",
        ("Count",),
    ),
}


class MeasuresDialog(Dialog):
    def __init__(self, parent: QWidget, survey: Survey) -> None:
        super().__init__(
            parent,
            "Groups, ratios and values",
            "Each is given beside the classes, with its interval, in Summary, the report and the "
            "export. Changes are saved at once, and can be undone.",
        )
        self._survey = survey
        self._defined: list[DefineMeasure] = []
        self.list = listing("Groups, ratios and values", "Name", "Made of")
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(0, 240)
        self.list.itemActivated.connect(self._edit)
        self._of_one = button("Change…", self._edit), button("Remove", self._remove)
        adding = [button(f"{KINDS[kind][0]}…", partial(self._add, kind)) for kind in KINDS]
        self.fill(
            [row(label("Add"), *adding, None), self.list],
            [*self._of_one, None, button("Close", self.accept, "primary")],
            (860, 440),
        )
        self._reload()
        adding[0].setFocus()

    def _reload(self) -> None:
        known = measures.measures(self._survey)
        made = {each.id: each for each in known.all if each.kind != Kind.CLASS}
        self._defined = list(known.definitions.values())
        self.list.clear()
        for defined in self._defined:
            measure = made.get(defined.id)
            texts = [defined.title, "classes that are no longer counted"]
            item = QTreeWidgetItem(
                self.list, [title(measure), measure.meaning] if measure else texts
            )
            item.setToolTip(1, plain_tooltip(item.text(1)))
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        for each in self._of_one:
            each.setEnabled(bool(self._defined))

    def _add(self, kind: Kind) -> None:
        every = tuple(each.id for each in self._survey.classes)
        classes, per = every * (kind == Kind.SPECIES), every * (kind == Kind.SHARE)
        self._open(DefineMeasure(new_id(), kind, classes=classes, per=per))

    def _edit(self) -> None:
        self._open(self._defined[self.list.currentIndex().row()])

    def _remove(self) -> None:
        with self.attempt():
            measures.remove_measure(self._survey, self._defined[self.list.currentIndex().row()])
            self._reload()

    def _open(self, defined: DefineMeasure) -> None:
        dialog = MeasureDialog(self, self._survey, defined)
        dialog.accepted.connect(self._reload)
        dialog.open()


class MeasureDialog(Dialog):
    def __init__(self, parent: QWidget, survey: Survey, defined: DefineMeasure) -> None:
        name, about, heads = KINDS[defined.kind]
        super().__init__(parent, name, about)
        self._survey, self._defined, is_value = survey, defined, defined.kind == Kind.VALUE
        self.name = QLineEdit(defined.title, maxLength=LONGEST_NAME)
        self.name.setPlaceholderText(
            "Such as Nectar sugar" if is_value else "Optional: it is named after its classes"
        )
        self.unit = QLineEdit(defined.unit, maxLength=LONGEST_NAME, placeholderText="Such as mg")
        self.name.setAccessibleName("Name")
        self.unit.setAccessibleName("Unit")
        # By class id: a box for each column, or a line for its value.
        self.boxes: dict[str, list[QCheckBox]] = {}
        self.values: dict[str, QLineEdit] = {}
        grid, weights = QGridLayout(), dict(zip(defined.classes, defined.weights, strict=False))
        grid.setColumnStretch(0, 1)
        grid.setHorizontalSpacing(18)
        for column, head in enumerate(heads, 1):
            grid.addWidget(label(head, "muted"), 0, column)
        for line, each in enumerate(survey.classes, 1):
            grid.addWidget(ElidedLabel(each.name), line, 0)
            for column, head in enumerate(heads, 1):
                control: QWidget
                if is_value:
                    text = f"{weights[each.id]:.10g}" if each.id in weights else ""
                    control = self.values[each.id] = QLineEdit(text)
                    control.setFixedWidth(120)
                else:
                    self.boxes.setdefault(each.id, []).append(control := QCheckBox())
                    control.setChecked(each.id in (defined.classes, defined.per)[column - 1])
                control.setAccessibleName(f"{head}: {each.name}")
                grid.addWidget(control, line, column, Qt.AlignmentFlag.AlignHCenter)
        grid.setRowStretch(grid.rowCount(), 1)
        named = row(label("Name"), self.name, *[label("Unit"), self.unit] * is_value)
        buttons = [None, button("Cancel", self.reject), main_button("Save", self._save)]
        self.fill(
            [named, scrolled(grid)],
            buttons,
            (520, 230 + (36 if is_value else 25) * min(grid.rowCount(), 13)),
        )
        self.name.setFocus()

    def _save(self) -> None:
        with self.attempt():
            typed = {key: line.text() for key, line in self.values.items() if line.text().strip()}
            ticked = [(key, [box.isChecked() for box in own]) for key, own in self.boxes.items()]
            defined = structs.replace(
                self._defined,
                title=self.name.text(),
                unit=self.unit.text(),
                classes=(*typed, *(key for key, ticks in ticked if ticks[0])),
                per=tuple(key for key, ticks in ticked if any(ticks[1:])),
                weights=tuple(map(measures.value_of, typed.values())),
            )
            measures.define_measure(self._survey, defined)
            self.accept()

"""The dialog for the reviewer's name and each photo's site, plot, visit, area and own fields."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QTableView,
    QWidget,
)

from promview.documents import guesses
from promview.survey.details import fields
from promview.survey.details.fields import PLOT, SITE, STANDARD, VISIT, Values
from promview.survey.details.folder_names import use_folder_names
from promview.survey.reviewers import name_reviewer
from promview.survey.survey import Survey
from promview.ui.background.tasks import run_task
from promview.ui.dialogs.details_table import DetailsTable, Index
from promview.ui.dialogs.dialog import Dialog, main_button
from promview.ui.widgets import ElidedLabel, button, label, row
from promview.ui.widgets.progress import TaskProgress
from promview.wording import counted

DETAILS_SIZE = 1200, 620  # where the screen allows


class DetailsDialog(Dialog):
    def __init__(self, parent: QWidget, survey: Survey, undo: Callable[[], object]) -> None:
        super().__init__(
            parent,
            "Survey details",
            "Totals are grouped by these, and a frame area gives counts per m². Visits to one plot "
            "are shown side by side, never added. What you type fills every selected cell, and is "
            "saved at once.",
        )
        self._survey, self._undo_step = survey, undo
        self._steps: list[str | None] = []  # made here, and so open to undo here
        self.reviewer = QLineEdit(self._survey.reviewer, maxLength=80, placeholderText="Your name")
        self.reviewer.setFixedWidth(240)
        self.reviewer.setAccessibleName("Reviewer")
        self.reviewer.editingFinished.connect(self._name_reviewer)
        self.model = DetailsTable(self._survey, self._typed)
        self.model.setParent(self)
        self.table = self._table()
        self._undo = button("Undo", self.undo)
        self._undo.setEnabled(False)
        self._progress = TaskProgress()
        named = label("Your decisions are logged under this name from now on.", "small")
        self.fill(
            [row(label("Reviewer"), self.reviewer, named, None), self.table, self._progress],
            [
                button("From folder names…", lambda: FolderNamesDialog(self).open()),
                button("Import a spreadsheet…", self._choose_sheet),
                button("Add a field…", lambda: NewDialog(self).open()),
                None,
                self._undo,
                button("Close", self.accept, "primary"),
            ],
            DETAILS_SIZE,
        )
        self.table.setFocus()
        self.finished.connect(self._name_reviewer)

    @property
    def paths(self) -> dict[str, str]:
        return {photo: path for photo, path, _ in self.model.photos if photo}

    def save(self, changes: Mapping[str | None, Values], said: str = "") -> None:
        with self.attempt():
            if fields.set_details(self._survey, changes):
                self._steps.append(self._survey.log.step_to_undo())
                self._changed()
            if said:
                self.notice.say(said)

    def use_folder_names(self, levels: list[str]) -> None:
        with self.attempt():
            head = self._survey.log.head
            named = use_folder_names(self._survey, levels)
            if self._survey.log.head != head:
                self._steps.append(self._survey.log.step_to_undo())
                self._changed()
            self.notice.say(
                f"Folder names were used for {counted(named, 'photo')}, and will be for new ones."
            )

    def undo(self) -> None:
        if self._steps and self._steps.pop() == self._survey.log.step_to_undo():
            with self.attempt():
                self._undo_step()
            self._changed()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._typed(self.table.currentIndex(), "")
        elif event.matches(QKeySequence.StandardKey.Paste):
            self._paste(QApplication.clipboard().text())
        elif event.matches(QKeySequence.StandardKey.Undo):
            self.undo()
        else:
            return False
        return True

    def _table(self) -> QTableView:
        table = QTableView(wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Details of each photo")
        table.setModel(self.model)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().hide()
        header = table.horizontalHeader()
        header.setDefaultSectionSize(135)
        header.setMinimumSectionSize(90)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setStretchLastSection(True)
        header.resizeSection(0, 300)
        table.setCurrentIndex(self.model.index(0, 1))
        table.installEventFilter(self)
        return table

    def _typed(self, index: Index, text: str) -> None:
        cells = [(index.row(), index.column())]
        if self.table.selectionModel().isSelected(index):
            # Clearing takes any block; typed text belongs in its own column only.
            chosen = self.table.selectedIndexes()
            cells = [(i.row(), i.column()) for i in chosen if not text or i.column() == cells[0][1]]
        self.save(self.model.changes(dict.fromkeys(cells, text)))

    def _paste(self, text: str) -> None:
        start, lines = self.table.currentIndex(), text.splitlines()
        cells = {
            (start.row() + down, start.column() + across): cell
            for down, line in enumerate(lines[: len(self.model.photos)])
            for across, cell in enumerate(line.split("\t")[: len(self.model.fields) + 1])
        }
        if len(cells) == 1:
            self._typed(start, lines[0])
        else:
            self.save(self.model.changes(cells))

    def _changed(self) -> None:
        self.model.reload()
        self._undo.setEnabled(bool(self._steps))

    def _name_reviewer(self) -> None:
        name = " ".join(self.reviewer.text().split())
        if name and name != self._survey.reviewer:
            with self.attempt():
                name_reviewer(self._survey, name)

    def _choose_sheet(self) -> None:
        from promview.exchange.tables.details_table import read_sheet

        kinds = "Spreadsheets (*.csv *.tsv *.txt *.xlsx)"
        start = str(self._survey.folder)
        if name := QFileDialog.getOpenFileName(self, "Import details", start, kinds)[0]:
            paths, known = self.paths, fields.all_details(self._survey)

            def read(_: object) -> tuple[Mapping[str | None, Values], str]:
                with guesses() as notes:
                    sheet = read_sheet(Path(name), paths, known)
                return sheet.changes, " ".join([sheet.text(), *notes[:1]])

            task = run_task(self, read, lambda found: self.save(*found), self.refuse)
            self._progress.follow(task, "Reading the spreadsheet…")


class NewDialog(Dialog):
    def __init__(self, parent: DetailsDialog) -> None:
        super().__init__(parent, "Add a field", "Such as habitat, treatment or weather.")
        self._details = parent
        self.name = QLineEdit(maxLength=80)
        self.name.setAccessibleName("Name of the field")
        buttons = [None, button("Cancel", self.reject), main_button("Add", self._add)]
        self.fill([self.name], buttons)
        self.fit(380)

    def _add(self) -> None:
        with self.attempt():
            model = self._details.model
            place = model.add_field(fields.field_name(self.name.text()))
            self._details.table.setCurrentIndex(model.index(0, place))
            self._details.table.setFocus()
            self.accept()


class FolderNamesDialog(Dialog):
    def __init__(self, parent: DetailsDialog) -> None:
        super().__init__(parent, "Details from folder names", "Say what each level of folders is.")
        self._details, self._paths = parent, parent.paths
        folders = [path.split("/")[:-1] for path in self._paths.values()]
        depth = min(max(map(len, folders)), 8)
        usual = [PLOT] if depth == 1 else [SITE, PLOT, VISIT]
        form = QFormLayout()
        self.levels = [QComboBox() for _ in range(depth)]
        for level, box in enumerate(self.levels):
            box.addItem("Nothing", "")
            for field in parent.model.fields:
                box.addItem(STANDARD.get(field, field), field)
            box.setCurrentIndex(box.findData([*usual, *[""] * depth][level]))
            box.setAccessibleName(f"Level {level + 1}")
            names = list(dict.fromkeys(parts[level] for parts in folders if parts[level:]))
            examples = ElidedLabel(", ".join(names[:4]) + ", …" * (len(names) > 4), "muted")
            line = row(box, examples)
            line.setStretch(1, 1)
            form.addRow(f"Level {level + 1}", line)
        use = main_button("Use the names", self._use)
        use.setEnabled(depth > 0)
        if not depth:
            self.about.setText("The photos are not in subfolders, so there are no names to use.")
        self.fill([form], [None, button("Cancel", self.reject), use])
        self.fit(560)

    def _use(self) -> None:
        levels = [box.currentData() for box in self.levels]
        if any(levels.count(field) > 1 for field in levels if field):
            self.refuse("Two levels are the same field. Choose another for one of them.")
            return
        self._details.use_folder_names(levels)
        self.accept()

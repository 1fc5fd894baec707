"""Exporting a survey's dots for another tool."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFileDialog, QRadioButton, QWidget

from promview.exchange.labels.writing import DOT_FORMATS, write_dots, written
from promview.survey.files.relinking import as_it_stands
from promview.ui.background.tasks import Task, run_task
from promview.ui.dialogs.dialog import Dialog, main_button
from promview.ui.widgets import button, card
from promview.ui.widgets.progress import TaskProgress

_USES = {
    ".csv": "a row for each dot, for a spreadsheet, R or Python",
    ".pnt": "a file for each folder of photos, to be saved beside them",
    ".json": "keypoints, for labelling and training tools",
}


class ExportDotsDialog(Dialog):
    def __init__(self, parent: QWidget, survey_file: Path, folder: Path) -> None:
        about = "Every dot that counts, whether a person or the model placed it."
        super().__init__(parent, "Export dots", about)
        self._file, self._folder = survey_file, folder
        self.formats = QButtonGroup(self)
        for place, (suffix, name) in enumerate(DOT_FORMATS.items()):
            self.formats.addButton(QRadioButton(f"{name}: {_USES[suffix]}"), place)
        self.formats.button(0).setChecked(True)
        self._progress = TaskProgress()
        self._start = main_button("Save…", self._choose)
        buttons = [None, button("Cancel", self.reject), self._start]
        self.fill([card(*self.formats.buttons()), self._progress], buttons, gap=12)

    def _choose(self) -> None:
        suffix, kind = list(DOT_FORMATS.items())[self.formats.checkedId()]
        chooser = QFileDialog(self, "Export dots", str(self._folder), f"{kind} (*{suffix})")
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setDefaultSuffix(suffix[1:])
        chooser.selectFile(f"dots{suffix}")
        chooser.fileSelected.connect(self._save)
        chooser.open()

    def _save(self, name: str) -> None:
        source, target = self._file, Path(name)

        def work(task: Task) -> list[Path]:
            with as_it_stands(source, task.report) as survey:
                # The chooser has asked about a file of this name.
                return write_dots(survey, target, task.report, agreed=True)

        def saved(files: list[Path]) -> None:
            self.said.emit(f"Saved {target.name}." if len(files) == 1 else written(files))
            self.accept()

        task = run_task(self, work, saved, self.refuse)
        self.notice.hide()
        self._start.setEnabled(False)
        task.ended.connect(lambda: self._start.setEnabled(True))
        self._progress.follow(task, "Writing the dots…")

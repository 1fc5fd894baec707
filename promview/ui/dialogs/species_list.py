"""Pasting a species list."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from promview.survey.groups import species
from promview.survey.survey import Survey
from promview.ui.background.tasks import timer
from promview.ui.dialogs.dialog import Dialog, main_button
from promview.ui.widgets import button, label
from promview.wording import counted

_SHOWN = 3  # names


class SpeciesListDialog(Dialog):
    def __init__(self, parent: QWidget, survey: Survey) -> None:
        super().__init__(
            parent,
            "Species list",
            "Paste a name on each line, or columns from a spreadsheet with their headings, such as "
            "Name and Scientific name. A group’s name is then completed from it as you type.",
        )
        self._survey = survey
        self.text = QPlainTextEdit(species.as_text(species.listed(survey)), tabChangesFocus=True)
        self.text.setAccessibleName("Species")
        self.text.setTabStopDistance(240)
        self.text.selectAll()
        self._understood = label(role="muted", wrap=True)
        self._pause = timer(self, 150, self._preview)
        self.text.textChanged.connect(self._pause.start)
        buttons = [None, button("Cancel", self.reject), main_button("Use this list", self._use)]
        self.fill([self.text, self._understood], buttons, (560, 520))
        self._preview()

    def _preview(self) -> None:
        self._understood.clear()
        with self.attempt():
            if found := species.read_list(self.text.toPlainText()):
                first = (name + f" ({other})" * bool(other) for name, other in found[:_SHOWN])
                more = "…" if len(found) > _SHOWN else "."
                self._understood.setText(f"{counted(len(found), 'name')}: {', '.join(first)}{more}")

    def _use(self) -> None:
        with self.attempt():
            species.keep_list(self._survey, found := species.read_list(self.text.toPlainText()))
            self.said.emit(f"The species list has {counted(len(found), 'name')}.")
            self.accept()

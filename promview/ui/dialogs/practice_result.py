"""The practice survey's counts beside what was drawn."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from promview.practice import outcome
from promview.ui.dialogs.dialog import Dialog
from promview.ui.widgets import Part, TextRole, button, label, restyle, rule

_COLUMNS = ("Drawn", "Model", "After review", "Model’s error", "Your error", "95% interval")


class PracticeResultDialog(Dialog):
    def __init__(self, parent: QWidget, result: outcome.Outcome) -> None:
        super().__init__(parent, "Your practice result")
        total, table = outcome.overall(result.scores), QGridLayout()
        table.setHorizontalSpacing(22)
        for place, title in enumerate(_COLUMNS, 1):
            table.addWidget(label(title, "muted"), 0, place, Qt.AlignmentFlag.AlignRight)
        for line, (name, score) in enumerate([*result.scores.items(), ("All", total)], 1):
            role: TextRole = "heading" if score is total else "body"
            table.addWidget(label(name, role), line, 0)
            cells = [f"{number:,}" for number in vars(score).values()]
            for place, cell in enumerate([*cells, result.intervals.get(name, "")], 1):
                table.addWidget(label(cell, role), line, place, Qt.AlignmentFlag.AlignRight)
        note = (
            "Errors are added up quadrat by quadrat. A flower without its name is an error twice: "
            "one too few of its species, and one too many of another class."
        )
        self.heading.setText(result.findings[0])
        self.heading.setWordWrap(True)
        restyle(self.heading, "role", "heading")
        findings = (label(each, wrap=True) for each in result.findings[1:])
        content: list[Part] = [*findings, table, rule(), label(note, "muted", wrap=True)]
        self.fill(content, [None, button("Close", self.accept, "primary")], gap=14)
        self.fit(720)

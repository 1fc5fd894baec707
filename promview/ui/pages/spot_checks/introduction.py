"""What stands in the photo's place while no cell is drawn."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from promview.ui.widgets import card, column, label, row

STEPS = (
    (
        "A cell is drawn at random",
        "Doubtful and unfamiliar ground is likelier, but every site and empty-looking ground are "
        "drawn too. That is how the checks find what the model never saw.",
    ),
    (
        "You put its dots right",
        "If they are right already, that is one key. Now and then a cell comes back without its "
        "dots, to measure what the eye passes over when it sees them.",
    ),
    (
        "Every total gets a 95% interval",
        "Name the precision that you need, and stop when it is reached. Reviewing the queue "
        "first leaves fewer errors to measure.",
    ),
)


def introduction() -> QWidget:
    steps = []
    for number, (heading, text) in enumerate(STEPS, 1):
        figure = label(str(number), "figure")
        figure.setFixedWidth(32)
        figure.setAlignment(Qt.AlignmentFlag.AlignTop)
        steps.append(
            row(figure, column(label(heading, "heading"), label(text, "muted", True), gap=2))
        )
    sheet = card(column(label("How spot checks work", "title"), *steps, gap=18, margin=14))
    sheet.setFixedWidth(520)
    page = QWidget()
    page.setLayout(column(None, row(None, sheet, None), None))
    return page

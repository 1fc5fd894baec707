"""The sheet of keys, made from the declared actions."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QLayout, QWidget

from promview.ui.actions import ACTIONS, GESTURES
from promview.ui.shell.page_list import PAGES
from promview.ui.widgets import button, column, label, row
from promview.ui.widgets.action_buttons import key_text

Line = tuple[str, str]  # what it does, and its key
_LINES = 22  # in a column, so that three fit a laptop's screen


def sections(page: str) -> dict[str, list[Line]]:
    """The keys of a page, then those that work everywhere."""
    titles = {entry.name: entry.title for entry in PAGES}
    found: dict[str, list[Line]] = {titles[page]: []}
    everywhere: list[Line] = []
    for action in ACTIONS:
        if not action.keys:
            continue
        line = action.text.rstrip("…"), key_text(action.keys[0])
        if action.owner == page or action.run.startswith("controller.exposure"):
            found.setdefault("Looking" if action.menu == "View" else titles[page], []).append(line)
        elif action.owner not in titles:
            everywhere.append(line)
    found["Mouse and classes"] = [(each.text, each.how) for each in GESTURES if each.page == page]
    found["Everywhere"] = everywhere
    return {title: lines for title, lines in found.items() if lines}


class KeySheet(QDialog):
    def __init__(self, parent: QWidget, page: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        columns: list[list[QLayout | int]] = []
        length = 0
        for title, lines in sections(page).items():
            if not columns or length + len(lines) > _LINES:
                columns.append([])
                length = 0
            length += len(lines) + 2
            rows = [row(label(text), 12, None, label(key, "key")) for text, key in lines]
            columns[-1] += [column(label(title, "heading"), *rows, gap=5), 10]
        close = button("Close", self.accept, "primary")
        close.setDefault(True)
        body = row(*(column(*parts, None) for parts in columns), gap=36)
        note = label("Every decision is saved as you make it.", "muted")
        self.setLayout(column(body, row(note, None, close), margin=22))
        for key in "?", "F1":
            QShortcut(QKeySequence(key), self).activated.connect(self.accept)

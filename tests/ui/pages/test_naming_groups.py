from drawn_fruit import Fruit
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey


def test_groups_are_named_split_and_joined_by_keys_alone(surveyor, blank_plots, learning):
    fruit = Fruit(blank_plots)
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
    surveyor.open(blank_plots.folder)
    fruit.survey = surveyor.survey
    surveyor.press("Ctrl+2", "G")
    page = surveyor.page
    surveyor.wait(lambda: page.has_groups)

    def rows():
        return [page.naming.list.item(n).text() for n in range(page.naming.list.count())]

    assert rows() == ["No name yet\n20 dots", "No name yet\n16 dots"]
    surveyor.press("J")
    assert rows() == ["No name yet\n36 dots"]
    surveyor.press("Y", "Right", "X")
    assert rows() == ["No name yet\n19 dots", "No name yet\n16 dots", "Strays\n1 dot"]
    assert page.sheet.tiles[1].caption == "taken out"
    surveyor.press("Ctrl+Z")
    assert len(rows()) == 2

    surveyor.choose("Paste a species list")
    QApplication.clipboard().setText("Plum tomato\nLime")
    surveyor.press("Ctrl+V")
    surveyor.click("Use this list")
    surveyor.press("Return")
    surveyor.type("tom")
    completer = page.naming.name.completer()
    assert completer.currentCompletion() == "Plum tomato"
    surveyor.qtbot.keyClick(completer.popup(), Qt.Key.Key_Down)
    surveyor.qtbot.keyClick(completer.popup(), Qt.Key.Key_Return)
    surveyor.settle()
    assert fruit.classes("red") == ["plum tomato"] * 20 and len(page.crops) == 16
    surveyor.type("pea 1")
    surveyor.press("Return")
    assert rows() == ["Plum tomato\n20 dots", "pea 1\n16 dots"]
    assert "Every group has a name" in surveyor.words()
    surveyor.press("Esc", "Ctrl+Z")
    assert "pea 1" not in [
        dot.class_id for n in range(4) for dot in fruit.dots(n, "green") if dot.checked
    ]
    assert len(page.crops) == 16

"""Look-alikes follow the answers, in the window."""

import pytest
from drawn_fruit import Fruit
from PySide6.QtCore import Qt

from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey


@pytest.fixture
def fruit(blank_plots):
    return Fruit(blank_plots)


@pytest.fixture
def picker(fruit, surveyor, learning):
    with open_survey(fruit.plots.folder) as survey:
        count_survey(survey, fruit.plots.choice())
    surveyor.open(fruit.plots.folder)
    fruit.survey = surveyor.survey
    return surveyor


def learnt(picker):
    picker.wait(lambda: not picker.controller.learning.busy)
    picker.settle()


def test_look_alikes_follow_but_not_under_the_hand_and_can_be_seen_and_switched_off(picker, fruit):
    last = fruit.at(0, "green")[-1]
    picker.point_at(picker.page.canvas, *last)
    fruit.relabel("green", "pup")
    learnt(picker)
    assert "12 more became pup" in picker.words()
    assert fruit.classes("green", [0]) == ["pup", "pup", "pup", "cow"]
    picker.point_at(picker.page.canvas, 5, 5)
    learnt(picker)
    assert "13 more became pup" in picker.words()
    assert picker.page.canvas.dots.checked.sum() == 3

    picker.press("Ctrl+G")
    tiles = picker.page.sheet.tiles
    assert [(tile.caption, tile.judged) for tile in tiles] == [("was cow", False)] * 13
    picker.press("Esc")
    picker.click("Learn from my answers")
    learnt(picker)
    assert fruit.classes("green").count("pup") == 3
    picker.press("Ctrl+Z")
    learnt(picker)
    assert picker.window.workspace.learning.isChecked()

    picker.click_photo(picker.page.canvas, *last)
    picker.press("Ctrl+L")
    assert "all dotted as pup" in picker.words()
    picker.press("Return")
    assert picker.window.workspace.page_name == "review"
    assert all(dot.checked for number in range(4) for dot in fruit.dots(number, "green"))


def test_the_rate_of_corrections_falls_until_spot_checks_are_advised(surveyor, blank_plots):
    places = [(40 + 45 * across, 40 + 48 * down) for across in range(8) for down in range(6)]
    blank_plots.photo("a.jpg", [(*at, {"cow": 0.6, "pup": 0.4}) for at in places])
    surveyor.open(blank_plots.folder, blank_plots.choice())
    surveyor.press("Return", *["3", "Return"] * 4, *["Return"] * 16)
    surveyor.wait(lambda: "You corrected 4 of the last 20." in surveyor.words())
    assert surveyor.page.sidebar.learning.rates.rates == [0.4, 0]
    surveyor.press(*["Return"] * 14)
    surveyor.wait(lambda: "better use of your time" in surveyor.words())
    surveyor.settle()
    advice = surveyor.page.sidebar.learning.outlook
    wrapped = advice.fontMetrics().boundingRect(
        advice.rect(), Qt.TextFlag.TextWordWrap, advice.text()
    )
    assert wrapped.height() <= advice.height()
    surveyor.click("Go there")
    assert surveyor.window.workspace.page_name == "spot_checks"


def test_a_dot_that_went_can_be_seen_and_put_back(picker, fruit):
    for place in fruit.at(0, "green"):
        picker.click_photo(picker.page.canvas, *place, Qt.MouseButton.RightButton)
    picker.press("S")
    for dot in fruit.dots(1, "green"):
        picker.click_photo(picker.page.canvas, dot.x, dot.y, Qt.MouseButton.RightButton)
    learnt(picker)
    picker.click("See them")
    assert {tile.caption for tile in picker.page.sheet.tiles} == {"no longer cow"}
    picker.press("2")
    assert picker.page.sheet.tiles[0].judged
    assert sum(dot.checked for number in range(4) for dot in fruit.dots(number, "green")) == 1

import csv

import pytest
from PIL import Image, ImageDraw
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from promview.geometry import Area
from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey
from promview.survey.review import decide
from promview.survey.spot_checks import checks, sweep

SEEN = [(80, 60), (200, 160)]
MISSED = (320, 260)


@pytest.fixture
def checker(surveyor, blank_plots):
    """At the spot checks of 22 photos, each with two pups that the model sees."""
    for number in range(22):
        folder = "north" if number < 11 else "south"
        blank_plots.photo(f"{folder}/{number}.jpg", [(x + number, y, "pup") for x, y in SEEN])
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
        sweep.keep(survey, sweep.subject(survey), {})
    surveyor.open(blank_plots.folder)
    surveyor.press("Ctrl+3")
    return surveyor


def check_the_cell(checker, missed=False):
    """With the pup's key chosen."""
    session, canvas = checker.page.session, checker.page.canvas
    if session.check.first:
        for dot in checks.standing(checker.survey, session.check):
            checker.click_photo(canvas, dot.x + 4, dot.y)
    elif missed:
        checker.click_photo(canvas, *MISSED)
    checker.press("Return")


def test_a_cells_dots_are_shown_and_put_right(checker):
    assert checks.checks(checker.survey) == []
    checker.press("Return")
    canvas, check = checker.page.canvas, checker.page.session.check
    assert canvas.dots.checked.tolist() == [False, False]
    first, second = sorted(checks.standing(checker.survey, check), key=lambda dot: dot.x)
    checker.click_photo(canvas, first.x, first.y)
    checker.press("2")
    checker.click_photo(canvas, second.x, second.y, Qt.MouseButton.RightButton)
    checker.click_photo(canvas, *MISSED)
    assert canvas.dots.checked.tolist() == [True, True] and "3 corrections" in checker.words()
    checker.press("Return")
    tallies = checker.survey.tallies(check.photo)
    assert [tallies[kind].count for kind in ("bull", "cow", "pup")] == [1, 1, 0]
    assert checker.page.session.check.number == 2


def test_a_second_look_hides_the_dots_until_the_surveyor_has_dotted(checker):
    checker.press(*["Return"] * 7)
    canvas, check = checker.page.canvas, checker.page.session.check
    assert f"Second look at check {check.number}" in checker.words()
    assert len(canvas.dots.xy) == 0
    first, _ = sorted(checks.standing(checker.survey, check), key=lambda dot: dot.x)
    checker.press("2")
    checker.click_photo(canvas, first.x, first.y)
    checker.click_photo(canvas, *MISSED)
    checker.click_photo(canvas, 50, 280)
    checker.click_photo(canvas, 50, 280, Qt.MouseButton.RightButton)
    assert len(canvas.dots.xy) == 2
    checker.press("Return")
    assert len(canvas.dots.xy) == 3
    assert "3 differences" in checker.words() and "Now: cow.  Before: pup." in checker.words()
    checker.press("1", "Return")
    assert "Now: nothing.  Before: pup." in checker.words()
    checker.press("T")
    tallies = checker.survey.tallies(check.photo)
    assert [tallies[kind].count for kind in ("bull", "cow", "pup")] == [1, 1, 1]
    assert checker.page.session.check.number == 7


def test_the_page_finds_objects_that_the_model_left_no_trace_of(surveyor, blank_plots):
    places = [(70, 70), (310, 90), (190, 150), (90, 230), (290, 250)]
    for number in range(12):
        own = [(x + 3 * number, y - 2 * number) for x, y in places]
        blank_plots.photo(f"{number}.jpg", [(x, y, "pup") for x, y in own if number != 5])
        with Image.open(path := blank_plots.folder / f"{number}.jpg") as photo:
            for centre in own:
                ImageDraw.Draw(photo).circle(centre, 18, "crimson")
            photo.save(path)
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
    surveyor.open(blank_plots.folder)
    surveyor.press("Ctrl+3")
    surveyor.wait(lambda: not sweep.is_due(surveyor.survey))
    photos, swept = surveyor.survey.photos, sweep.kept(surveyor.survey).items()
    likely = {photos[key].path: sum(row[2] for row in rows) for key, rows in swept}
    assert 2.5 < likely.pop("5.jpg") < 8 and len(likely) == 11 and max(likely.values()) < 2


def test_undo_and_restart_return_to_the_same_cell(checker):
    checker.press("Return", "3")
    first = checker.page.session.check
    check_the_cell(checker, missed=True)
    checker.press("Ctrl+Z")
    assert checker.page.session.check == first
    checker.restart()
    checker.press("Ctrl+3")
    assert checker.page.session.check == first and len(checker.page.canvas.dots.xy) == 3
    checker.press("Return")
    assert [check.status for check in checks.checks(checker.survey)] == ["done", "open"]


def test_a_cell_can_be_skipped_returned_to_and_dotted_by_keys_alone(checker):
    checker.press("Return")
    first = checker.page.session.check
    checker.press("N")
    assert "1 skipped cell" in checker.words() and checker.page.session.check.number == 2
    checker.press("B", "3", "Shift+Left", "Up", "A")
    assert checker.page.session.check.id == first.id
    *_, spot = checker.page.session.work.spots
    assert (round(spot.x), round(spot.y), spot.answer) == (133, 143, "pup")
    checker.press("Del")
    assert len(checker.page.canvas.dots.xy) == 2


def test_checking_stops_at_the_named_precision(checker):
    box = checker.page.panel.aim_precision
    box.setFocus()
    checker.press("Down")
    assert checks.aim(checker.survey) == ("pup", 0.15)
    checker.page.setFocus()
    checker.press("Return", "3")
    while checker.page.session.check:
        check_the_cell(checker, missed=True)
    assert "The precision is reached" in checker.words()
    assert len(checks.checks(checker.survey)) == 20
    pups = checker.page.panel.tables[0].rows[2]
    assert pups.cells[:2] == ("64", "66") and pups.interval[0] < 66 < pups.interval[1]


def test_review_summary_report_and_export_give_one_figure_for_an_interval(checker, tmp_path):
    checker.press("Return", "3")
    while sum(check.status == "done" for check in checks.checks(checker.survey)) < 12:
        check_the_cell(checker, missed=checker.page.session.check.number % 3 == 0)
    on_spot_checks = checker.page.panel.tables[0].rows[2].cells[2]
    table = checker.show("review").sidebar.survey_counts
    checker.wait(lambda: table.rows[2].interval)
    summary = checker.show("summary")
    on_summary = summary.table.model().index(2, 0).data().split("\n")[1]
    assert "cover counting error only" in checker.words()
    checker.press("3", "Right", "Right")
    assert "reviewed objects" in checker.words()
    assert len(summary.diagnostics.precision_plot.listDataItems()[0].yData) > 1
    checker.press("Ctrl+E")
    checker.dialog.form.folder.line.setText(str(tmp_path / "out"))
    checker.click("Export")
    with (tmp_path / "out" / "totals.csv").open(encoding="utf-8-sig", newline="") as file:
        pups = next(row for row in csv.DictReader(file) if row["class"] == "pup")
    exported = f"{float(pups['low']):g}–{float(pups['high']):g}"
    assert table.rows[2].cells[2] == on_spot_checks == on_summary == exported
    assert exported in PdfReader(tmp_path / "out" / "report.pdf").pages[0].extract_text()


def test_seven_classes_fit_beside_a_cell_and_a_click_chooses_one(checker):
    for name in "yellow composite", "seed clock", "white clover", "other flower":
        decide.define_class(checker.survey, name)
    checker.press("Return")
    (table,) = checker.page.panel.tables
    place = table.row_place(6).center().toPoint()
    checker.qtbot.mouseClick(table, Qt.MouseButton.LeftButton, pos=place)
    assert "A click adds: other flower" in checker.words()
    assert checker.page.panel.findChild(QScrollArea).verticalScrollBar().maximum() == 0


def test_checks_are_not_begun_or_lost_in_silence_while_ground_changes(checker):
    checker.controller.note_placing(True)
    checker.press("Return")
    assert "Counting and placing the photos first" in checker.words()
    assert checker.page.session.check is None
    checker.controller.note_placing(False)
    checker.wait(lambda: checker.page.session.check is not None)
    decide.set_frame(checker.survey, checker.page.session.check.photo, Area.rectangle(9, 9, 99, 99))
    checker.wait(lambda: "its checks start afresh" in checker.words())

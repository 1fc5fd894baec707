import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey
from promview.survey.review import decide, grid, queue


@pytest.fixture
def page(reviewer):
    """The three cows."""
    reviewer.press("Ctrl+2", "S")
    return reviewer.page


def captions(page):
    return [tile.caption for tile in page.sheet.tiles]


def counts(survey):
    return [survey.sums()[kind][0] for kind in ("bull", "cow", "pup")]


def test_odd_crops_are_fixed_and_one_key_confirms_the_rest(reviewer, page):
    assert captions(page) == ["45% pup", "30% bull", ""]
    reviewer.press("3", "Right", "Right", "Del")
    assert captions(page) == ["now pup", "30% bull", "removed"]
    assert counts(reviewer.survey) == [1, 1, 2]
    reviewer.press("Return")
    assert page.crops == [] and "cow" not in grid.waiting(reviewer.survey)
    assert queue.progress(reviewer.survey).open == 0
    reviewer.press("Ctrl+Z")
    assert captions(page) == ["now pup", "30% bull", "removed"]
    assert queue.progress(reviewer.survey).open == 2


def test_several_crops_are_relabelled_at_once_and_unsure_ones_stay_open(reviewer, page):
    reviewer.press("U", "Right", "Shift+Right", "1")
    assert captions(page) == ["unsure", "now bull", "now bull"]
    reviewer.press("Return")
    assert counts(reviewer.survey) == [3, 1, 1]
    assert queue.progress(reviewer.survey).unsure == 1
    assert sum(reviewer.survey.tallies(p.id)["cow"].confirmed for p in reviewer.survey.photos) == 0


def test_a_crop_opens_in_its_photo(reviewer, page):
    crop, place = page.crops[1], page.sheet.place(1).center().toPoint()
    QTest.mouseClick(page.sheet, Qt.MouseButton.LeftButton, pos=place)
    reviewer.press("O")
    assert reviewer.controller.photo == crop.photo
    left, top, right, bottom = reviewer.page.canvas.view.box
    assert left < crop.dot.x < right and top < crop.dot.y < bottom


def test_each_class_keeps_its_own_zoom(reviewer, page):
    def width():
        left, _, right, _ = page.sheet.tiles[0].box
        return right - left

    usual = width()
    reviewer.press("-", "S")
    assert width() == pytest.approx(usual)
    reviewer.press("W")
    assert width() == pytest.approx(usual * 1.25)


def test_crops_of_a_missing_photo_are_never_confirmed(surveyor, plots):
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
    surveyor.open(plots.folder)
    surveyor.survey.photos.update(surveyor.survey.photos.page(1, 1)[0].id, path="gone.jpg")
    surveyor.press("Ctrl+2", "S")
    sheet = surveyor.page.sheet
    surveyor.wait(lambda: sheet.tiles and all(t.picture() or t.failure for t in sheet.tiles))
    surveyor.press("Return")
    assert grid.waiting(surveyor.survey)["cow"] == 1


def test_a_page_holds_the_most_contested_dots_of_the_whole_survey(blank_plots):
    for number in range(6):
        shares = [0.05 + 0.02 * number + 0.15 * place for place in range(3)]
        objects = [(70 + 120 * i, 100, {"cow": 1 - s, "pup": s}) for i, s in enumerate(shares)]
        blank_plots.photo(f"{number}.jpg", objects)
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
        shares = [crop.rival_share for crop in grid.page(survey, "cow", 8)]
    assert shares == pytest.approx([0.45, 0.43, 0.41, 0.39, 0.37, 0.35, 0.3, 0.28], abs=0.005)


def test_seven_classes_and_their_keys_are_all_in_sight(reviewer):
    for name in "yellow composite", "seed clock", "white clover", "other flower":
        decide.define_class(reviewer.survey, name)
    page = reviewer.show("grid")
    assert "To check" in reviewer.words()
    assert all(each.sizeHint().width() <= each.width() for each in (page.classes, page.hint))

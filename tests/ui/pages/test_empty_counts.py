"""The window shows no zero that nobody counted."""

from promview.survey.counting.jobs import count_survey
from promview.survey.details.fields import all_details
from promview.survey.files.opening import open_survey
from promview.survey.review import decide
from promview.ui.counts_table import CountsTable


def shown(surveyor):
    """The photo's counts, and the survey's."""
    tables = surveyor.page.findChildren(CountsTable)
    return [[row.count for row in table.rows] for table in tables]


def test_a_class_added_after_review_is_empty_until_the_photo_is_reviewed_again(reviewer):
    reviewer.press("Shift+Return")
    decide.define_class(reviewer.survey, "gull")
    reviewer.settle()
    assert [counts[-1] for counts in shown(reviewer)] == [None, None]
    assert "Nobody has looked for gull here" in reviewer.words()
    model = reviewer.show("summary").table.model()
    reviewer.wait(model.rowCount)
    assert model.table.rows[3] == ("gull",) and model.index(3, 0).data() == "–\n0 of 3 photos"
    reviewer.show("review")
    reviewer.press("Shift+Return")
    assert [counts[-1] for counts in shown(reviewer)] == [0, 0]


def test_a_frame_for_all_leaves_a_photo_of_another_size_without_a_count(surveyor, plots):
    plots.size = 320, 400
    plots.photo("z.jpg", [(100, 100, "cow")])
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
    surveyor.open(plots.folder)
    surveyor.choose("Type the frame")
    surveyor.type("0\t0\t220\t150")
    surveyor.press("Return", "S", "S", "S")
    assert shown(surveyor)[0] == [None] * 3 and "frame does not fit" in surveyor.words()
    surveyor.choose("Type the frame")
    surveyor.press("Return")
    assert shown(surveyor) == [[0, 1, 0], [1, 2, 1]]


def test_folder_names_chosen_in_the_window_apply_to_later_photos(reviewer, plots):
    reviewer.choose("Details")
    reviewer.click("From folder names…")
    reviewer.click("Use the names")
    reviewer.dialog.accept()
    plots.photo("south/d.jpg", [])
    reviewer.restart()
    reviewer.wait(lambda: len(reviewer.survey.photos) == 4)
    assert list(all_details(reviewer.survey).values())[-1] == {"plot": "south"}

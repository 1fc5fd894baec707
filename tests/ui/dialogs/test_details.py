from PySide6.QtWidgets import QApplication

from promview.survey.details.fields import all_details
from promview.ui.dialogs.details import DETAILS_SIZE


def saved(reviewer):
    return list(all_details(reviewer.survey).values())


def test_details_are_typed_for_all_photos_or_for_a_selection(reviewer):
    reviewer.press("Ctrl+D")
    reviewer.type("Cove")
    reviewer.press("Return", "Right", "Down", "Shift+Down")
    reviewer.type("<b>7")
    reviewer.press("Return")
    both = {"site": "Cove", "plot": "<b>7"}
    assert saved(reviewer) == [both, both, {"site": "Cove"}]
    reviewer.press("Del")
    assert saved(reviewer) == [{"site": "Cove"}] * 3
    reviewer.press("Ctrl+Z", "Right", "Right")
    reviewer.type("wide")
    reviewer.press("Return")
    assert "“wide” is not an area" in reviewer.words()
    reviewer.click("Close")
    reviewer.restart()
    assert saved(reviewer) == [both, both, {"site": "Cove"}]


def test_the_reviewers_name_is_on_later_decisions(reviewer):
    reviewer.press("Ctrl+D")
    reviewer.click(reviewer.dialog.reviewer)
    reviewer.press("Ctrl+A")
    reviewer.type("Warden 2")
    reviewer.click("Close")
    reviewer.press("Return", "Return")
    assert list(reviewer.survey.log.entries())[-1].who == "Warden 2"


def test_a_field_of_ones_own_takes_a_pasted_column(reviewer):
    reviewer.press("Ctrl+D")
    reviewer.click("Add a field…")
    reviewer.type("Wind")
    reviewer.press("Return", "Down")
    QApplication.clipboard().setText("low\r\nhigh\r\n")
    reviewer.press("Ctrl+V")
    assert saved(reviewer) == [{"Wind": "low"}, {"Wind": "high"}, {}]


def test_folder_names_and_a_spreadsheet(reviewer, will_pick, tmp_path):
    reviewer.press("Ctrl+D")
    reviewer.click("From folder names…")
    assert "north" in reviewer.words()
    reviewer.click("Use the names")
    (tmp_path / "plots.csv").write_text("Plot;Area (m²)\nNorth;0,5\nSouth;1\n", encoding="utf-8")
    will_pick(tmp_path / "plots.csv")
    reviewer.click("Import a spreadsheet…")
    assert "match nothing in the survey: 1 (South)" in reviewer.words()
    assert saved(reviewer) == [{}, {}, {"plot": "North", "frame_area_m2": "0.5"}]


def test_a_guess_at_a_spreadsheets_encoding_is_owned_up_to(reviewer, will_pick, tmp_path):
    (tmp_path / "sites.csv").write_text("image,site\na.jpg,Île Verte\n", encoding="cp1252")
    will_pick(tmp_path / "sites.csv")
    reviewer.press("Ctrl+D")
    reviewer.click("Import a spreadsheet…")
    assert "If “Île” is misspelt" in reviewer.words()


def test_every_standard_detail_is_in_sight_on_a_laptop(reviewer):
    reviewer.press("Ctrl+D")
    header = reviewer.dialog.table.horizontalHeader()
    assert header.length() <= DETAILS_SIZE[0] - 60 and DETAILS_SIZE[0] <= 1366 - 40

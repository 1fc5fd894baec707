import pytest
from answering import COUNTS, count_plots
from drawn_flight import fly
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from promview.exchange.export.export import export_survey
from promview.exchange.export.options import ExportOptions
from promview.exchange.verify.verify import verify_export
from promview.geometry import Area
from promview.survey.counting.jobs import count_survey
from promview.survey.details import boundaries, map_sheets
from promview.survey.details.fields import set_details
from promview.survey.details.placing import place_survey
from promview.survey.estimates.measures import measures
from promview.survey.files.opening import open_survey
from promview.survey.review import decide


@pytest.fixture
def reader(surveyor, blank_plots):
    surveyor.open(count_plots(blank_plots))
    surveyor.press("Ctrl+4")
    return surveyor


def cells(table):
    """Each cell's lines, by the names of its row and its column."""
    model = table.model()
    return {
        (", ".join(row), column): model.index(down, across).data().split("\n")
        for down, row in enumerate(model.table.rows)
        for across, column in enumerate(model.table.columns)
    }


def test_it_leads_with_the_answer_and_has_plots_as_rows_and_classes_as_columns(reader):
    page = reader.page
    assert "All classes\n42\n" in reader.words() and "pup per cow\n2.50\n" in reader.words()
    assert "From May to June, over 5 plots seen at both, pup" in reader.words()
    assert "Classes confused" not in reader.words()
    for (site, plot, visit), (_, pups) in COUNTS.items():
        assert cells(page.table)[f"{site} / {plot}, {visit}", "pup"] == [str(pups)]
    reader.press("3")
    assert "pup: 4 from the dots alone · 5 photos" in reader.words()
    reader.press("Tab", "Up", "Tab", "Down")  # by site, the mean per plot
    value, interval = cells(page.table)["Point, June", "pup"]
    assert value == "7.00" and "–" in interval
    assert "cover variation between plots only" in reader.words()


def test_the_keyboard_reaches_the_chart_the_changes_and_the_diagnostics(reader):
    page = reader.page
    reader.press("Right")
    assert "pup · Total · June" in reader.words()
    reader.press("Right", "2")
    assert "cow · Mean per plot" in reader.words()
    assert cells(page.change_tab.table)["Whole survey", "pup"][0] == "+4.80"
    assert "May → June. Over the plots" in reader.words()
    assert page.change_tab.plot.listDataItems()[-1].yData.tolist() == [2, 2]
    reader.press("Right")
    assert "0 regions in which classes compete" in reader.words()
    reader.press("Left", "Left", "Left", *["Tab"] * 6, "Ctrl+C")
    assert "\nCove / 2, May\t0\t\t\t4\t" in QApplication.clipboard().text()


def test_a_value_per_object_and_a_sites_area_are_typed_and_undone(reader):
    page = reader.page
    reader.click("Groups, ratios, values…")
    reader.click("Value…")
    reader.type("<b>Milk</b>")
    reader.press("Tab", "Tab", "Tab")
    reader.type("1,500")
    reader.press("Return")
    assert "could be read two ways" in reader.words()
    reader.press("Backspace", "Backspace", "Return", "Esc")
    reader.wait(lambda: ("Whole survey, June", "<b>Milk</b>") in cells(page.table))
    assert cells(page.table)["Whole survey, June", "<b>Milk</b>"] == ["18.0"]
    reader.press("Ctrl+Z")
    assert "<b>Milk</b>" not in [each.name for each in measures(reader.survey).all]

    reader.click("Site areas…")
    reader.press("Tab")
    reader.type("0.1 ha")
    reader.press("Return")
    reader.wait(lambda: ("Point, June", "pup") in cells(page.table))
    assert cells(page.table)["Whole survey, June", "pup"][0] == "3,700"


def test_long_names_are_shown_whole_and_do_not_widen_the_window(surveyor, blank_plots):
    site = "Northfield Meadows National Nature Reserve, upper compartment"
    counts = {(site, f"Permanent quadrat {n} (fenced)", "May"): (n, 1) for n in range(3)}
    surveyor.open(count_plots(blank_plots, counts))
    table = surveyor.show("summary").table
    room = table.verticalHeader().rect().adjusted(8, 0, -8, 0)
    name = table.model().table.rows[1][0]
    needed = table.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap.value, name)
    assert needed.width() <= room.width() and needed.height() <= table.rowHeight(1)
    assert surveyor.window.size().toTuple() == (1366, 730)


def test_it_follows_the_survey_and_offers_no_interval_for_a_total_without_checks(reviewer):
    page = reviewer.show("summary")
    assert cells(page.table)["cow", "Total"] == ["3"]
    for photo in reviewer.survey.photos:
        decide.review_photo(reviewer.survey, photo.id)
    reviewer.settle()
    reviewer.wait(lambda: cells(page.table)["cow", "Total"] == ["3", "exact"])
    value, interval = cells(page.table)["cow", "Mean per plot"]
    assert value == "1.00" and interval.startswith("0–")


def test_a_flights_boundaries_and_unplaced_photos_are_in_summary_and_report(
    surveyor, blank_plots, tmp_path
):
    fly(blank_plots, blank=[4])
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
        place_survey(survey)
        (sheet,) = map_sheets.sheets(survey)
        patches = list(map_sheets.patches(survey, sheet))
        boundaries.draw(survey, "Colony", Area.rectangle(-1e4, -1e4, 2e4, 2e4), patches)
        export_survey(survey, tmp_path / "out", ExportOptions(frozenset({"report"})))
    surveyor.open(blank_plots.folder)
    table = surveyor.show("summary").table
    inside = str(sum(len(patch.dots) for patch in patches))
    assert cells(table)["Colony (0% of it counted)", "cow"] == [inside]
    assert "may count twice: 4.jpg" in surveyor.words()
    pages = PdfReader(tmp_path / "out" / "report.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert f"Colony (0% of it counted) 0 {inside} 0" in text and "twice: 4.jpg" in text
    assert verify_export(tmp_path / "out").intact


def test_days_that_are_added_up_lead_to_naming_the_plots(reviewer):
    survey, days = reviewer.survey, ("2026-05-01", "2026-06-01", "2026-06-01")
    set_details(survey, {p.id: {"date": day} for p, day in zip(survey.photos, days, strict=True)})
    reviewer.show("summary")
    assert "add up photos from 2 days" in reviewer.words()
    set_details(survey, {None: {"plot": "1"}})
    reviewer.wait(lambda: "add up photos" not in reviewer.words())

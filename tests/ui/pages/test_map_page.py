import numpy as np
import pytest
import rasterio
from drawn_flight import Flight, colony, fly

from promview.photos.placing.poses import project, to_metres
from promview.survey.counting.jobs import count_survey
from promview.survey.details.fields import set_details
from promview.survey.files.opening import open_survey
from promview.survey.review import decide
from promview.ui.shell.placing_notices import PlacingNotices


def total(surveyor):
    return sum(count for count, _ in surveyor.survey.sums().values())


def open_counted(surveyor, plots, monkeypatch):
    monkeypatch.setattr("promview.ui.shell.placing_notices.PLACE_AFTER_MS", 0)
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
    surveyor.open(plots.folder)


def draw(surveyor, corners):
    surveyor.click("Draw a boundary")
    for corner in corners:
        surveyor.click_photo(surveyor.page.canvas, *corner)
    surveyor.press("Return")
    surveyor.wait(lambda: surveyor.page.scene.held)
    return surveyor.page.scene.held[0]


def test_a_flight_counts_once_and_is_one_map(surveyor, blank_plots, monkeypatch):
    flight, truth = fly(blank_plots, "gps")
    open_counted(surveyor, blank_plots, monkeypatch)
    surveyor.wait(lambda: "6 photos placed" in surveyor.words())
    surveyor.settle()
    assert total(surveyor) == truth
    surveyor.click("Show the map")
    page = surveyor.page
    surveyor.wait(lambda: page.mosaic and page.heat)
    assert len(page.scene.dots.xy) == truth and not page.scene.gaps

    def on_map(places):
        origin = page.scene.patches[0].pose.origin
        return project(page.scene.matrix, to_metres(flight.lon_lat(np.array(places)), origin))

    nest = colony(75)[20]
    x, y = on_map([nest])[0].astype(int).tolist()
    assert page.mosaic.pixelColor(x, y).alpha() == 255 and page.heat.pixelColor(x, y).alpha() > 100
    held = draw(surveyor, on_map([(105, 145), (392, 145), (392, 400), (105, 400)]))
    assert held.counts["cow"] == ((colony(75) < (392, 400)).all(axis=1)).sum()
    assert held.area_m2 == pytest.approx(28.7 * 25.5, rel=0.06)
    surveyor.press("Ctrl+Z")
    surveyor.wait(lambda: not page.scene.held)

    surveyor.click_photo(page.canvas, x, y)
    canvas = surveyor.page.findChild(type(page.canvas))
    assert canvas.photo.path.name == "1.jpg"
    middle = np.reshape(canvas.view.box, (2, 2)).mean(axis=0)
    assert middle == pytest.approx(project(flight.views["1.jpg"], nest[None])[0], abs=5)
    surveyor.choose("Count shared ground once")
    surveyor.wait(lambda: "counts more than once" in surveyor.words())
    assert total(surveyor) > 2 * truth


def test_a_photo_that_cannot_be_placed_is_named(surveyor, blank_plots, monkeypatch):
    fly(blank_plots, blank=[4])
    open_counted(surveyor, blank_plots, monkeypatch)
    surveyor.wait(lambda: "may count twice: 4.jpg" in surveyor.words())


def test_ground_without_a_count_is_a_gap_and_reviewed_ground_shows(surveyor, tmp_path):
    Flight(tmp_path / "flight", "all")
    with open_survey(tmp_path / "flight") as survey:
        decide.define_class(survey, "nest")
        decide.review_photo(survey, survey.photos.page(0, 1)[0].id, [(200, 160, "nest")])
    surveyor.open(tmp_path / "flight")
    page = surveyor.show("map")
    surveyor.wait(lambda: page.scene and len(page.scene.patches) == 6 and page.scene.gaps)
    square_metres = [
        sum(area.size for area in areas) / page.scene.metre**2
        for areas in (page.scene.reviewed, page.scene.gaps)
    ]
    assert square_metres == pytest.approx([40 * 32, 55 * 54 - 40 * 32], rel=0.15)


def test_separate_plots_are_points(surveyor, blank_plots, monkeypatch):
    fly(blank_plots, "gps")
    with open_survey(blank_plots.folder) as survey:
        set_details(survey, {photo.id: {"plot": photo.path} for photo in survey.photos})
    open_counted(surveyor, blank_plots, monkeypatch)
    page = surveyor.show("map")
    surveyor.wait(lambda: page.scene)
    assert page.scene.sheet.is_points and len(page.scene.dots.xy) == 6
    held = draw(surveyor, page.scene.dots.xy[0] + [(-90, -90), (90, -90), (90, 90), (-90, 90)])
    assert held.counts["cow"] == surveyor.survey.photos.page(0, 1)[0].count


def test_an_orthomosaic_is_its_own_map(surveyor, tmp_path):
    (folder := tmp_path / "ortho").mkdir()
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(0.5, 0, 500_000, 0, -0.5, 5e6)}
    with rasterio.open(folder / "a.tif", "w", "GTiff", 400, 320, 3, dtype="uint8", **place) as file:
        file.write(np.full((3, 320, 400), 120, np.uint8))
    with open_survey(folder) as survey:
        decide.define_class(survey, "nest")
        decide.review_photo(
            survey, next(iter(survey.photos)).id, [(50, 50, "nest"), (300, 50, "nest")]
        )
    surveyor.open(folder)
    page = surveyor.show("map")
    surveyor.wait(lambda: page.scene)
    assert page.canvas.photo.path.name == "a.tif"
    held = draw(surveyor, [(20, 20), (220, 20), (220, 120), (20, 120)])
    assert held.counts["nest"] == 1 and held.area_m2 == pytest.approx(5000, rel=0.02)


def test_the_map_needs_no_mouse(surveyor, blank_plots, monkeypatch):
    fly(blank_plots, "gps")
    open_counted(surveyor, blank_plots, monkeypatch)
    page = surveyor.show("map")
    surveyor.wait(lambda: page.scene and not page.scene.sheet.is_points)
    whole = page.canvas.view.scale
    surveyor.press("+")
    assert page.canvas.view.scale == pytest.approx(1.4 * whole)
    surveyor.press("Z", "B", "A", "Right", "A", "Down", "A", "Return")
    surveyor.wait(lambda: page.scene.held)
    assert len(page.scene.held[0].outline.corners) == 3
    surveyor.press("O")
    assert surveyor.window.workspace.page_name == "review"


def test_a_note_on_overlap_goes_once_the_photos_are_told_apart(surveyor, blank_plots, monkeypatch):
    fly(blank_plots, blank=[4])
    open_counted(surveyor, blank_plots, monkeypatch)
    surveyor.show("summary")
    surveyor.wait(lambda: surveyor.words().count("may count twice") == 2)
    set_details(surveyor.survey, {each.id: {"plot": each.path} for each in surveyor.survey.photos})
    surveyor.wait(lambda: "may count twice" not in surveyor.words())


def test_no_ground_is_dimmed_while_examples_are_sought(surveyor, blank_plots, monkeypatch):
    fly(blank_plots, "gps")
    open_counted(surveyor, blank_plots, monkeypatch)
    surveyor.wait(lambda: surveyor.page.navigator.state.share)
    surveyor.settle()

    def light():
        picture = surveyor.page.canvas.grab().toImage().scaled(40, 30)
        return np.mean([picture.pixelColor(x, y).value() for x in range(40) for y in range(30)])

    dimmed = light()
    surveyor.press("Ctrl+N")
    assert light() > 1.1 * dimmed


def test_no_spot_check_is_drawn_on_ground_that_placing_then_takes(surveyor, blank_plots):
    fly(blank_plots, "gps")
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
    surveyor.open(blank_plots.folder)
    surveyor.wait(lambda: surveyor.window.findChild(PlacingNotices))
    surveyor.window.findChild(PlacingNotices).place_counted()
    surveyor.press("Ctrl+3", "Return")
    surveyor.wait(lambda: surveyor.page.session.check)
    assert len(surveyor.survey.store.footprints.flights()) == 6

import numpy as np
import pytest
from drawn_frames import CORNERS, frame_plots

from promview.survey.counting.jobs import count_survey
from promview.survey.counting.model_choice import NO_MODEL
from promview.survey.details.photo_areas import counted_areas
from promview.survey.files.opening import open_survey


@pytest.fixture
def framer(surveyor, blank_plots, finding_frames):
    with open_survey(frame_plots(blank_plots).folder) as survey:
        count_survey(survey, blank_plots.choice())
    surveyor.open(blank_plots.folder)
    surveyor.wait(lambda: surveyor.page.frame_panel.tool)
    return surveyor


def frames(survey):
    return [survey.state(photo.id).frame for photo in survey.photos]


def at(framer, name):
    page = framer.page
    framer.wait(
        lambda: framer.survey.photos[page.navigator.photo].path == name and page.frame_panel.tool
    )


def test_each_frame_is_proposed_and_enter_accepts_it(framer):
    survey, panel = framer.survey, framer.page.frame_panel
    assert "inner edge?" in framer.words() and frames(survey) == [None] * 4
    framer.click(panel.size_field)
    framer.type("50")
    framer.press("Return")
    assert "not a size with a unit" in framer.words() and frames(survey) == [None] * 4
    framer.type(" cm")
    framer.press("Return")
    assert np.abs(np.sort(frames(survey)[0].corners, 0) - np.sort(CORNERS, 0)).max() < 3

    at(framer, "b.jpg")
    assert "0.25 m². A pixel is" in framer.words()
    framer.page.setFocus()
    framer.drag(framer.page.canvas, min(panel.tool.corners, key=sum), (10, 10))
    framer.press("Return")
    assert min(frames(survey)[1].corners, key=sum) == pytest.approx((10, 10), abs=1.5)

    at(framer, "c.jpg")
    assert "No frame was found" in framer.words() and not panel.tool.corners
    framer.press("N")
    at(framer, "d.jpg")
    assert "cuts this frame" in framer.words()
    framer.press("Return")
    assert not panel.isVisible() and "cuts the frame" in framer.words()
    a, b, _, d = (photo.id for photo in survey.photos)
    areas = counted_areas(survey)
    assert areas.pop(d) < 0.25 and areas == {a: 0.25, b: 0.25}
    assert [survey.tallies(photo.id)["cow"].count for photo in survey.photos] == [1, 2, 2, 1]


def test_all_whole_frames_are_one_step_and_the_others_are_shown(framer):
    framer.click("Accept all that are whole")
    at(framer, "c.jpg")
    assert list(map(bool, frames(framer.survey))) == [True, True, False, False]
    framer.press("Ctrl+Z")
    assert frames(framer.survey) == [None] * 4 and "4 photos to go" in framer.words()


def test_a_corner_is_moved_by_keys_and_a_missing_frame_is_clicked(framer):
    x, y = framer.page.frame_panel.tool.corners[1]
    framer.press("D", "D", "Right", "Return")
    moved = frames(framer.survey)[0].corners[1]
    assert moved[0] > x and moved[1] == y
    framer.press("S")
    at(framer, "c.jpg")
    for corner in CORNERS:
        framer.click_photo(framer.page.canvas, *corner)
    framer.press("Return")
    assert np.allclose(frames(framer.survey)[2].corners, CORNERS, atol=1.5)


def test_a_cut_frame_is_flagged_before_its_photo_is_counted(surveyor, blank_plots):
    surveyor.open(frame_plots(blank_plots).folder, NO_MODEL)
    surveyor.press("Esc", "Q", "S", "S", "S")
    at(surveyor, "d.jpg")
    assert "cuts this frame" in surveyor.words()


def test_frames_that_were_declined_wait_to_be_asked_for(framer):
    framer.press("Esc")
    framer.restart()
    assert framer.page.framing.wanted() is None and not framer.page.frame_panel.isVisible()
    framer.press("Q")
    at(framer, "a.jpg")


def test_the_size_can_be_typed_straight_away(framer):
    framer.type("100 x 50 cm")
    framer.press("Return")
    at(framer, "b.jpg")
    assert list(counted_areas(framer.survey).values()) == [0.5]
    framer.press("N")
    at(framer, "c.jpg")

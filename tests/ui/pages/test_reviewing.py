"""Deciding by mouse and keys. In `plots`, a.jpg has a near tie at (300, 240), b.jpg a 70/30."""

import pytest
from PySide6.QtCore import Qt

from promview.survey.details.fields import set_details
from promview.survey.files.opening import snapshot
from promview.survey.review import decide, queue
from promview.ui.canvas.pictures import forget_pictures


def counts(reviewer):
    """From the survey file, after checking that the table on the screen agrees."""
    with snapshot(reviewer.survey.path) as saved:
        found = {name: count for name, (count, _) in saved.sums().items()}
    assert {row.name: row.count for row in reviewer.page.sidebar.survey_counts.rows} == found
    return found["bull"], found["cow"], found["pup"]


def place(reviewer):
    region = reviewer.page.navigator.region
    photo = reviewer.survey.photos[reviewer.controller.photo]
    return photo.path, region and pytest.approx(region.peak, abs=5)


def test_the_queue_shows_the_nearest_tie_first_zoomed_in_with_its_shares(reviewer):
    whole = reviewer.page.canvas.view
    assert "2 regions to review" in reviewer.words()
    reviewer.press("Return")
    assert place(reviewer) == ("a.jpg", (300, 240))
    assert "Cow or pup?" in reviewer.words()
    assert reviewer.page.sidebar.region.shares.accessibleName() == "cow 55%, pup 45%"
    view = reviewer.page.canvas.view
    assert view.scale > whole.scale
    assert view.point((300, 240)).x() == pytest.approx(view.width / 2, abs=15)


def test_a_class_key_relabels_and_enter_confirms_and_moves_on(reviewer):
    assert counts(reviewer) == (1, 3, 1)
    reviewer.press("Return", "3", "Return")
    assert counts(reviewer) == (1, 2, 2)
    assert place(reviewer) == ("b.jpg", (250, 200))
    assert [row.model for row in reviewer.page.sidebar.survey_counts.rows] == [1, 3, 1]
    reviewer.press("Del", "Enter")
    assert counts(reviewer) == (1, 1, 2)
    assert queue.progress(reviewer.survey) == (0, 2, 0)
    assert "Nothing left in the queue" in reviewer.words()


def test_the_same_review_by_mouse_alone(reviewer):
    reviewer.click("Start reviewing")
    table = reviewer.page.sidebar.photo_counts
    reviewer.qtbot.mouseClick(
        table, Qt.MouseButton.LeftButton, pos=table.row_place(2).center().toPoint()
    )
    reviewer.click("Confirm")
    reviewer.click_photo(reviewer.page.canvas, 250, 200, Qt.MouseButton.RightButton)
    reviewer.click("Confirm")
    assert counts(reviewer) == (1, 1, 2)
    assert queue.progress(reviewer.survey) == (0, 2, 0)


def test_picking_a_class_for_the_next_click_never_relabels_the_last_dot(reviewer):
    canvas = reviewer.page.canvas
    for key, x in ("1", 40), ("3", 120):
        reviewer.press(key)
        reviewer.click_photo(canvas, x, 250)
    reviewer.click_photo(canvas, 60, 60)
    reviewer.press("1", "2")
    reviewer.click_photo(canvas, 200, 250)
    assert counts(reviewer) == (3, 3, 2)


def test_dragging_moves_a_dot_or_the_photo_and_adds_nothing(reviewer):
    canvas = reviewer.page.canvas
    reviewer.drag(canvas, (60, 60), (90, 150))
    (moved,) = reviewer.survey.state(reviewer.controller.photo).dots.own.values()
    assert (moved.x, moved.y) == pytest.approx((90, 150), abs=1)
    left = canvas.view.left
    reviewer.drag(canvas, (200, 200), (150, 200))
    assert canvas.view.left == pytest.approx(left + 50, abs=1)
    assert counts(reviewer) == (1, 3, 1)


def test_a_click_beside_the_photo_adds_nothing(reviewer):
    reviewer.press("-")
    reviewer.click_photo(reviewer.page.canvas, -20, 100)
    assert not reviewer.controller.can_undo


def test_a_second_object_is_added_and_told_apart_without_the_mouse(reviewer):
    reviewer.press("Return", "A", "3", "D", "1", "Return")
    assert counts(reviewer) == (2, 2, 2)
    assert queue.progress(reviewer.survey).settled == 1


def test_unsure_regions_wait_until_they_are_asked_for(reviewer):
    reviewer.press("Return", "U", "Return")
    assert queue.progress(reviewer.survey) == (0, 1, 1)
    assert "1 region marked unsure" in reviewer.words()
    reviewer.press("Shift+U")
    assert place(reviewer) == ("a.jpg", (300, 240))
    reviewer.press("Return")
    assert queue.progress(reviewer.survey) == (0, 2, 0)


def test_a_skipped_region_stays_open_and_can_be_gone_back_to(reviewer):
    reviewer.press("Return", "N")
    assert place(reviewer) == ("b.jpg", (250, 200))
    reviewer.press("B")
    assert place(reviewer) == ("a.jpg", (300, 240))
    reviewer.press("N", "N", "Return")
    assert queue.progress(reviewer.survey) == (2, 0, 0)
    assert place(reviewer)[1] is not None


def test_undo_and_redo_cross_photos_and_restarts(reviewer):
    reviewer.press("Return", "3", "Return")
    reviewer.restart()
    assert place(reviewer) == ("b.jpg", (250, 200))
    reviewer.press("Ctrl+Z")
    assert place(reviewer) == ("a.jpg", (300, 240))
    assert "Undid confirming a region." in reviewer.words()
    reviewer.press("Ctrl+Z")
    assert counts(reviewer) == (1, 3, 1)
    reviewer.restart()
    reviewer.press("Ctrl+Shift+Z")
    assert counts(reviewer) == (1, 2, 2)


def test_a_fully_reviewed_photo_leaves_the_queue_and_its_intervals_close(reviewer):
    reviewer.press("S", "Shift+Return")
    assert reviewer.survey.photos[reviewer.controller.photo].status == "fully reviewed"
    assert queue.progress(reviewer.survey).open == 1
    assert [row.interval for row in reviewer.page.sidebar.photo_counts.rows] == [
        (1, 1),
        (1, 1),
        (0, 0),
    ]


def test_an_area_is_marked_reviewed_by_dragging_round_it(reviewer):
    reviewer.press("E")
    reviewer.drag(reviewer.page.canvas, (150, 20), (380, 300))
    assert queue.progress(reviewer.survey) == (1, 1, 0)
    assert len(reviewer.survey.state(reviewer.controller.photo).dots.own) == 2


def test_a_rectangular_frame_for_one_photo_then_all(reviewer):
    reviewer.press("F")
    reviewer.drag(reviewer.page.canvas, (390, 310), (150, 20))
    assert counts(reviewer) == (1, 2, 1)
    reviewer.click("Use it for all photos")
    assert counts(reviewer) == (0, 2, 1)
    reviewer.choose("Remove every photo’s frame")
    assert counts(reviewer) == (1, 3, 1)


def test_a_polygon_frame_and_a_cancelled_one(reviewer):
    for ending, expected in ("Esc", (1, 3, 1)), ("Return", (1, 2, 1)):
        reviewer.press("Shift+F")
        for corner in (10, 10), (390, 10), (10, 250):
            reviewer.click_photo(reviewer.page.canvas, *corner)
        reviewer.press(ending)
        assert counts(reviewer) == expected
    assert place(reviewer) == ("a.jpg", None)


def test_a_typed_frame(reviewer):
    reviewer.choose("Type the frame")
    reviewer.type("0\t0\t220\t150")
    reviewer.press("Return")
    assert counts(reviewer) == (1, 1, 1)
    assert queue.progress(reviewer.survey).open == 0


def test_typing_in_the_find_box_decides_nothing(reviewer):
    reviewer.press("Return", "Ctrl+F")
    reviewer.type("a1u")
    reviewer.press("Backspace", "Backspace", "Backspace")
    reviewer.type("NORTH")
    assert reviewer.page.photos.rows.rowCount() == 1
    reviewer.press("Return")
    assert place(reviewer) == ("north/c.jpg", None)
    assert not reviewer.controller.can_undo


def test_a_photo_is_chosen_in_the_list(reviewer):
    photos = reviewer.page.photos
    second = photos.rows.index(1)
    assert second.data(Qt.ItemDataRole.AccessibleTextRole) == "b.jpg, 1 to review"
    middle = photos.view.visualRect(second).center()
    reviewer.qtbot.mouseClick(photos.view.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    reviewer.press("Return", "Return")
    assert second.data(Qt.ItemDataRole.AccessibleTextRole) == "b.jpg, Queue done"
    reviewer.wait(lambda: photos.view.currentIndex().row() == 0)


def test_enter_on_a_button_reached_by_tab_presses_that_button(reviewer):
    reviewer.press("Return")
    for _ in range(30):
        if not reviewer.page.sidebar.unsure.hasFocus():
            reviewer.press("Tab")
    reviewer.press("Return")
    assert queue.progress(reviewer.survey) == (1, 0, 1)


def test_a_region_whose_photo_cannot_be_shown_is_not_confirmed(reviewer, plots):
    (plots.folder / "b.jpg").rename(plots.root / "b.jpg")
    forget_pictures()
    reviewer.press("Return", "Return", "Return")
    assert queue.progress(reviewer.survey) == (1, 1, 0)
    (plots.root / "b.jpg").rename(plots.folder / "b.jpg")
    reviewer.press("W", "Return", "Return")
    assert queue.progress(reviewer.survey) == (0, 2, 0)


def test_the_live_table_never_adds_repeat_visits_together(reviewer):
    for photo, visit in zip(reviewer.survey.photos, ("May", "June", "July"), strict=True):
        set_details(reviewer.survey, {photo.id: {"plot": "1", "visit": visit}})
    reviewer.wait(lambda: not reviewer.page.sidebar.survey_counts.isVisible())
    assert "visited more than once" in reviewer.words()


def test_the_live_table_gives_the_surveys_interval_once_something_supports_one(reviewer):
    table = reviewer.page.sidebar.survey_counts
    assert [row.interval for row in table.rows] == [None] * 3
    reviewer.press("Shift+Return", "S", "Shift+Return", "S", "Shift+Return")
    reviewer.wait(lambda: [row.interval for row in table.rows] == [(1, 1), (3, 3), (1, 1)])


def test_with_many_classes_the_two_tables_take_turns(reviewer):
    sidebar = reviewer.page.sidebar
    assert sidebar.photo_counts.isVisible() and sidebar.survey_counts.isVisible()
    for name in "daisy", "seed clock", "white clover", "knapweed":
        decide.define_class(reviewer.survey, name)
    reviewer.wait(lambda: not sidebar.survey_counts.isVisible())
    reviewer.click("All photos")
    assert sidebar.survey_counts.isVisible() and not sidebar.photo_counts.isVisible()
    assert not sidebar.whole.visibleRegion().isEmpty()
    reviewer.click("This photo")
    assert sidebar.photo_counts.isVisible()

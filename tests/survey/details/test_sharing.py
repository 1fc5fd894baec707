import numpy as np
import pytest
from drawn_flight import METRES, Flight, colony, fly, ground
from PIL import Image

from promview.geometry import Area
from promview.survey.counting.jobs import count_survey
from promview.survey.details import fields, overlaps
from promview.survey.details.photo_areas import counted_areas
from promview.survey.details.placing import place_survey
from promview.survey.estimates.totals import Totals
from promview.survey.files.opening import open_survey
from promview.survey.review import decide
from promview.survey.review.decisions import KeepOverlap, ShareGround
from promview.survey.review.dots import positions
from promview.survey.spot_checks.cells import cut


@pytest.fixture
def flown(blank_plots):
    """A counted and placed flight, and its true count."""
    _, truth = fly(blank_plots, "gps")
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
        assert total(survey) > 2 * truth and "have yet to be placed" in overlaps.notes(survey)[0]
        place_survey(survey)
        yield survey, truth


def total(survey):
    survey.refresh()
    return sum(count for count, _ in survey.sums().values())


def dot_by_hand(survey, sightings):
    decide.define_class(survey, "nest")
    for photo in list(survey.photos):
        if photo.path in sightings:
            decide.review_photo(
                survey, photo.id, [(x, y, "nest") for x, y in sightings[photo.path]]
            )


def test_totals_the_queue_and_spot_checks_take_the_ground_once(flown):
    survey, truth = flown
    assert total(survey) == truth and overlaps.notes(survey) == []
    assert survey.summaries.regions()[0] == pytest.approx(truth, abs=3)
    for photo in survey.photos:
        state = survey.state(photo.id)
        cells = cut(state, 40)
        assert (cells.cells.dots + cells.cells.confirmed).sum() == photo.count
        assert len(cells.boxes) < 0.7 * len(cut(state.as_whole(), 40).boxes)
        assert survey.whole_tallies(photo.id)["cow"].count == len(state.dots.all()) > photo.count


@pytest.mark.parametrize("height", [0.1, -0.03])
def test_parallax_neither_doubles_nor_drops_an_object(tmp_path, height):
    sightings, truth = Flight(tmp_path).sightings(colony(31), height)
    with open_survey(tmp_path) as survey:
        dot_by_hand(survey, sightings)
        place_survey(survey)
        states = [survey.state(photo.id) for photo in survey.photos]
        by_outline = sum(s.scope.own.contains(positions(s.dots.all())).sum() for s in states)
        assert total(survey) == truth != by_outline


def test_an_object_that_is_hidden_from_above_counts_if_two_other_photos_show_it(tmp_path):
    nest = np.array([[300.0, 380]])
    sightings, _ = Flight(tmp_path).sightings(nest)
    (x, y), sightings["1.jpg"] = sightings["1.jpg"][0], []
    with open_survey(tmp_path) as survey:
        dot_by_hand(survey, sightings)
        place_survey(survey)
        assert total(survey) == 1
        above = survey.photos.page(1, 1)[0].id
        moved = decide.add_dot(survey, above, x - 20, y + 10, "nest")
        assert total(survey) == survey.photos[above].count == 1
        decide.remove_dot(survey, above, moved.id)
        assert total(survey) == 0


def test_a_persons_dot_counts_even_on_dimmed_ground(flown):
    survey, truth = flown
    first = survey.photos.page(0, 1)[0].id
    assert not survey.state(first).scope.contains(np.array([[390.0, 312]])).any()
    decide.add_dot(survey, first, 390, 312, "bull")
    assert total(survey) == truth + 1
    for dot in survey.state(first).dots.all():
        decide.relabel_dot(survey, first, dot.id, dot.class_id)
    assert total(survey) == truth + 1


def test_a_photo_that_was_reviewed_whole_keeps_all_its_ground(flown):
    survey, truth = flown
    photo = survey.photos.page(1, 1)[0].id
    marks = [dot[1:4] for dot in survey.state(photo).dots.all()]
    marks.sort(key=lambda mark: abs(mark[0] - 200) + abs(mark[1] - 160))
    decide.review_photo(survey, photo, marks[1:])
    assert total(survey) == truth - 1 and survey.photos[photo].count == len(marks) - 1


def test_a_photo_that_lost_its_tags_joins_its_flight(blank_plots):
    _, truth = fly(blank_plots, "gps")
    Image.fromarray(np.asarray(Image.open(path := blank_plots.folder / "2.jpg"))).save(path)
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
        place_survey(survey)
        assert total(survey) == truth


def test_ground_goes_to_the_neighbours_of_a_photo_that_cannot_count_it(flown):
    survey, truth = flown
    middle, area = survey.photos.page(1, 1)[0].id, sum(counted_areas(survey).values())
    assert area == pytest.approx(550 * 540 * METRES**2, rel=0.08)
    shares = [survey.state(photo.id).share for photo in survey.photos]
    for left_out in None, Area.rectangle(100, 100, 200, 120):
        decide.exclude(survey, middle, left_out, "glare")
        assert total(survey) == truth
        assert sum(counted_areas(survey).values()) == pytest.approx(area, rel=0.02)
        decide.undo(survey)
    assert total(survey) == truth
    assert [survey.state(photo.id).share for photo in survey.photos] == shares


def test_a_photo_without_a_count_takes_no_ground_from_one_that_has(tmp_path):
    sightings, truth = Flight(tmp_path, "gps").sightings(np.array([[280.0, 390], [430, 390]]))
    del sightings["1.jpg"], sightings["4.jpg"]
    with open_survey(tmp_path) as survey:
        dot_by_hand(survey, sightings)
        place_survey(survey)
        assert total(survey) == truth == 2 and len(survey.store.footprints.flights()) == 6


def test_reviewing_each_photos_own_ground_makes_the_total_exact(flown):
    survey, truth = flown
    for photo in list(survey.photos):
        decide.review_photo(survey, photo.id)
    assert total(survey) == truth
    assert sum(len(survey.state(photo.id).dots.own) for photo in survey.photos) == truth
    cows = next(row for row in Totals(survey).by() if row.class_id == "cow")
    assert (cows.low, cows.high) == (truth, truth)
    first, second = survey.photos.page(0, 2)
    decide.exclude(survey, second.id, None, "blurred")
    assert total(survey) == truth and survey.photos[first.id].status != "fully reviewed"


def test_a_flight_is_dotted_by_hand_on_each_photos_own_ground(tmp_path):
    sightings, truth = Flight(tmp_path, "gps").sightings(colony(75))
    with open_survey(tmp_path) as survey:
        place_survey(survey)
        decide.define_class(survey, "nest")
        for photo in list(survey.photos):
            survey.refresh()
            own = sightings[photo.path][
                survey.state(photo.id).scope.contains(sightings[photo.path])
            ]
            decide.add_dots(survey, photo.id, [(x, y, "nest") for x, y in own])
            decide.review_photo(survey, photo.id)
        assert total(survey) == truth and all(photo.has_count for photo in survey.photos)


def test_other_plots_and_a_persons_word_keep_photos_apart(flown):
    survey, truth = flown
    ids = [photo.id for photo in survey.photos]
    in_full = sum(len(survey.state(photo).dots.all()) for photo in ids)
    fields.set_details(survey, {photo: {"plot": photo} for photo in ids})
    assert total(survey) == in_full
    decide.undo(survey)
    survey.record(ShareGround(False))
    assert total(survey) == in_full and "more than once" in overlaps.notes(survey)[0]
    decide.undo(survey)
    assert total(survey) == truth
    for other in ids[1:]:  # as a reviewer could in format 1
        survey.record(KeepOverlap(other), ids[0])
    assert total(survey) > truth and survey.state(ids[0]).share is None


def test_another_days_flight_is_not_merged_until_one_visit_is_typed(blank_plots):
    _, truth = fly(blank_plots, "gps", prefix="a")
    fly(blank_plots, "gps", prefix="b", day=8, seed=1)
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
        place_survey(survey)
        assert total(survey) == 2 * truth and overlaps.notes(survey)[0].endswith("a0.jpg, b0.jpg.")
        fields.set_details(survey, {None: {"visit": "June"}})
        place_survey(survey)
        assert total(survey) == truth and overlaps.notes(survey) == []


def test_frames_that_fit_together_share_nothing(blank_plots):
    for name, left in ("a.png", 0), ("b.png", 200):
        pixels = ground(0, 600)[:320, left : left + 400].clip(0, 255).astype(np.uint8)
        Image.fromarray(pixels).save(blank_plots.folder / name)
        blank_plots.density(name, [(150, 150, "cow")])
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, blank_plots.choice())
        place_survey(survey)
        assert all(survey.state(photo.id).share for photo in survey.photos)
        decide.set_frame(survey, None, Area.rectangle(100, 0, 200, 320))
        assert total(survey) == 2 and not any(survey.state(p.id).share for p in survey.photos)

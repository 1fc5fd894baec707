import shutil
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from spot_checking import answer_with, as_they_stand

from promview.errors import PromviewError
from promview.geometry import Area
from promview.survey.counting.jobs import count_survey
from promview.survey.details import fields
from promview.survey.estimates.review_time import precision_history
from promview.survey.estimates.totals import Totals, draw_next
from promview.survey.files.merging import merge
from promview.survey.files.opening import open_survey
from promview.survey.review import decide
from promview.survey.spot_checks import checks, sweep
from promview.survey.spot_checks.cells import cut
from promview.survey.spot_checks.checks import Aim
from promview.survey.spot_checks.methods import methods
from promview.survey.spot_checks.sample import Sample, record_draw

PUPS = [(60, 60), (160, 100), (300, 220)]
MISSED = (240, 280)


@pytest.fixture
def beach(blank_plots):
    """24 photos of one cell each, with three pups that the model sees and one that it misses."""
    for number in range(24):
        site = "north" if number < 12 else "south"
        blank_plots.photo(f"{site}/{number}.jpg", [(x + number, y, "pup") for x, y in PUPS])
    with open_survey(blank_plots.folder) as opened:
        count_survey(opened, blank_plots.choice())
        sweep.keep(opened, sweep.subject(opened), {})
        yield opened


def drawn(survey, seed=0):
    assert draw_next(survey, np.random.default_rng([seed, len(checks.checks(survey))]))
    return checks.current(survey)


def drawn_blind(survey):
    """As 0.1.0 drew every cell."""
    made = Sample(survey).draw()
    record_draw(survey, replace(made, draw=structs.replace(made.draw, shown=False)), {})
    return checks.current(survey)


def answer(survey, times=1, seed=0, overlooking=False):
    """So many checks, and the second looks between them."""
    while times:
        check = checks.current(survey) or drawn(survey, seed)
        seen = [(x + 3, y, "pup") for x, y, _ in as_they_stand(survey, check) if y < 250]
        answer_with(survey, check, seen + [(*MISSED, "pup")] * (not (overlooking and check.shown)))
        times -= not check.first
    return check


def pups(survey, grouping="survey"):
    return [total for total in Totals(survey).by(grouping) if total.class_id == "pup"]


def only(survey, path, draw=drawn_blind):
    """A check in the one photo that is left unreviewed."""
    for photo in survey.photos:
        if photo.path != path:
            decide.review_photo(survey, photo.id)
    return draw(survey)


def test_cells_tile_the_frame_and_leave_out_excluded_ground(survey):
    photo = survey.photos.page(0, 1)[0].id
    decide.set_frame(survey, photo, Area.rectangle(20, 20, 300, 200))
    decide.exclude(survey, photo, Area.rectangle(0, 0, 120, 120), "a shadow")
    result = cut(survey.state(photo), side=100)
    corners = [(120, 20), (220, 20), (20, 120), (120, 120), (220, 120)]
    assert result.boxes.tolist() == [[x, y, x + 100, y + 100] for x, y in corners]
    assert result.cells.dots.sum(axis=0).tolist() == [0, 0, 1]
    decide.set_frame(survey, photo, Area.of([(0, 0), (400, 0), (0, 300)]))
    assert [300, 200, 400, 300] not in cut(survey.state(photo), side=100).boxes.tolist()


def test_blind_dots_change_no_count_until_their_differences_are_settled(survey):
    check = only(survey, "a.jpg")
    before = survey.sums()
    for point, kind in ((63, 58), "cow"), ((298, 243), "pup"), ((120, 250), "bull"):
        checks.add(survey, check, point, kind)
    with pytest.raises(PromviewError, match="differences"):
        checks.finish(survey, check)
    work = checks.compare(survey, check)
    differences = [work.spots[place] for place in work.differences]
    assert [(s.blind, s.model) for s in differences] == [
        ("pup", "cow"),
        ("bull", None),
        (None, "pup"),
    ]
    assert survey.sums() == before
    for place, kind in zip(work.differences, ("pup", "bull", "pup"), strict=True):
        checks.decide(survey, check, place, kind)
    checks.finish(survey, check)
    tallies = survey.tallies(check.photo)
    assert [tallies[kind].count for kind in ("bull", "cow", "pup")] == [1, 1, 2]
    assert (tallies["bull"].added, tallies["pup"].relabelled_in) == (1, 1)
    assert survey.photos[check.photo].status == "fully reviewed"
    corrections = survey.summaries.corrections()
    assert (corrections["cow", "pup"], corrections[None, "bull"]) == (1, 1)
    assert not draw_next(survey)


def test_a_dot_outside_the_frame_is_refused_and_dots_on_excluded_ground_stay(survey):
    photo = survey.photos.page(0, 1)[0].id
    decide.exclude(survey, photo, Area.rectangle(30, 30, 60, 60), "counted next door")
    check = only(survey, "a.jpg")
    with pytest.raises(PromviewError, match="outside the cell"):
        checks.add(survey, check, (60, 60), "cow")
    for place in checks.compare(survey, check).differences:
        checks.decide(survey, check, place, None)
    checks.finish(survey, check)
    assert [round(dot.x) for dot in survey.state(photo).dots.all()] == [60]


def test_shown_dots_change_no_count_until_they_are_called_right(survey):
    check = only(survey, "a.jpg", drawn)
    before, spots = survey.sums(), checks.work(survey, check).spots
    assert [(s.x, s.y, s.answer) for s in spots] == as_they_stand(survey, check)
    checks.decide(survey, check, 0, None)
    checks.decide(survey, check, 1, "bull")
    checks.add(survey, check, (120, 250), "bull")
    assert survey.sums() == before
    checks.finish(survey, check)
    assert sorted(dot.class_id for dot in checks.found(survey, check)) == sorted(
        ["bull", "bull", spots[2].answer]
    )


def test_second_looks_measure_what_an_eye_overlooks_and_the_total_allows_for_it(beach):
    answer(beach, 15, overlooking=True)
    again = checks.second_looks(beach)
    assert [(check.shown, check.probability) for check in again] == [(False, 1 / 4), (False, 1 / 6)]
    assert again[0].number <= 4 < again[1].number <= 10
    (total,) = pups(beach)
    assert (total.count, total.checks) == (72 + 2, 15)
    assert total.estimate == pytest.approx(96, abs=3) and total.low < 96 < total.high
    words = " ".join(methods(Sample(beach)))
    assert "was 24 cells" in words and "checked 15 (62.5%)" in words
    assert "2 chosen at random were" in words and "counts in 2." in words


def test_a_second_look_waits_while_its_first_check_is_undone(beach):
    answer(beach, 6)
    again = drawn(beach)
    assert again.first and checks.work(beach, again).spots == ()
    while decide.undo(beach):
        pass
    assert again.id not in [check.id for check in checks.unanswered(beach, "open")]
    answer(beach, 6)
    assert checks.current(beach).id == again.id


def test_the_precision_is_not_reached_without_second_looks_or_before_the_sweep(beach):
    checks.set_aim(beach, Aim("pup", 0.3))
    while len(checks.checks(beach)) < 20:
        checks.skip(beach, check) if (check := drawn(beach)).first else answer(beach)
    assert Totals(beach).progress().precision < 0.3 and not Totals(beach).progress().reached
    for check in checks.unanswered(beach, "skipped"):
        checks.resume(beach, check)
        answer_with(beach, check, as_they_stand(beach, check))
    assert Totals(beach).progress().reached
    sweep.keep(beach, "another run", {})
    assert not Totals(beach).progress().reached


def test_checks_find_what_the_model_never_saw(beach):
    assert pups(beach)[0].estimate is None
    answer(beach, 12)
    (total,) = pups(beach)
    assert (total.count, total.checks, total.basis) == (72 + 12, 12, "spot checks")
    assert total.estimate == pytest.approx(96, abs=1.5)
    assert total.low < 96 < total.high
    folders = pups(beach, "folder")
    assert [each.group for each in folders] == ["north", "south"]
    assert sum(each.estimate for each in folders) == pytest.approx(total.estimate)
    assert all(each.low <= 48 <= each.high for each in folders)


def test_review_after_the_checks_is_not_counted_twice(beach):
    answer(beach, 12)
    before = pups(beach)[0]
    for photo in [each for each in beach.photos if each.status == "unreviewed"][:8]:
        decide.add_dot(beach, photo.id, *MISSED, "pup")
    after = pups(beach)[0]
    assert after.count == before.count + 8
    assert after.estimate == pytest.approx(before.estimate)


def test_undo_reopens_a_check_but_never_draws_it_again(beach):
    first = answer(beach)
    second = drawn(beach)
    while decide.undo(beach):
        pass
    assert [check.id for check in checks.checks(beach)] == [first.id, second.id]
    assert checks.current(beach).id == first.id
    assert [spot.answer for spot in checks.work(beach, first).spots] == ["pup"] * 3
    while decide.redo(beach):
        pass
    assert checks.current(beach).id == second.id
    assert len(checks.found(beach, first)) == 4


def test_a_half_dotted_check_resumes_after_a_restart(beach):
    check = drawn_blind(beach)
    checks.add(beach, check, MISSED, "cow")
    beach.close()
    with open_survey(beach.path) as again:
        assert checks.current(again) == check
        work = checks.work(again, check)
        assert (work.comparing, [spot.blind for spot in work.spots]) == (False, ["cow"])


def test_a_skipped_or_unsure_cell_widens_the_interval_until_it_is_answered(beach):
    last = answer(beach, 12)
    before = pups(beach)[0]
    check = drawn(beach)
    assert pups(beach)[0] == before
    checks.skip(beach, check)
    skipped = pups(beach)[0]
    assert skipped.skipped == 1 and skipped.high - skipped.low > before.high - before.low
    assert checks.current(beach) is None
    checks.resume(beach, *checks.unanswered(beach, "skipped"))
    assert answer(beach).id == check.id
    assert (pups(beach)[0].checks, pups(beach)[0].skipped) == (13, 0)
    decide.mark_unsure(beach, last.photo, Area.rectangle(40, 40, 60, 60))
    assert (pups(beach)[0].checks, pups(beach)[0].skipped) == (12, 1)


def test_a_draw_that_another_has_overtaken_is_dropped(beach):
    late = Sample(beach).draw()
    drawn(beach)
    record_draw(beach, late, {})
    assert len(checks.checks(beach)) == 1


def test_progress_counts_down_to_the_named_precision(beach):
    checks.set_aim(beach, Aim("pup", 0.1))
    assert Totals(beach).progress().remaining is None
    answer(beach, 12)
    progress = Totals(beach).progress()
    assert (progress.remaining, progress.reached) == (8, False)
    answer(beach, 8)
    totals = Totals(beach)
    assert totals.progress().reached and totals.progress().precision <= 0.1
    history = precision_history(beach, totals.precision)
    assert len(history) == 11 and history[-1].precision["pup"] < history[0].precision["pup"]
    assert 0 < history[0].minutes < history[-1].minutes


def test_checks_outlive_a_recount_by_a_different_model(beach, blank_plots):
    answer(beach, 12)
    before = pups(beach)[0]
    for photo in beach.photos:
        blank_plots.density(photo.path, [(60, 60, "pup")], maps="worse")
    count_survey(beach, blank_plots.choice("worse"))
    after = pups(beach)[0]
    assert after.count == 12 * 4 + 12
    assert (after.checks, after.estimate) == (12, pytest.approx(before.estimate))


def test_excluded_photos_leave_the_total_and_a_new_frame_starts_afresh(beach):
    check = answer(beach, 12)
    decide.exclude(beach, check.photo, None, "blurred")
    (total,) = pups(beach)
    assert (total.photos, total.checks) == (23, 11) and total.low <= 92 <= total.high
    decide.set_frame(beach, None, Area.rectangle(0, 0, 400, 250))
    (framed,) = pups(beach)
    assert (framed.count, framed.checks) == (69, 0)
    assert framed.estimate is None
    decide.undo(beach)
    assert pups(beach) == [total]


def test_a_class_added_later_has_no_estimate_from_checks_that_never_asked_about_it(beach):
    answer(beach, 10)
    decide.define_class(beach, "gull")
    answer(beach, 2)
    totals = {total.class_id: total for total in Totals(beach).by()}
    assert (totals["gull"].checks, totals["gull"].estimate) == (2, None)
    assert totals["pup"].checks == 12 and totals["pup"].low <= 96 <= totals["pup"].high


def test_the_checks_of_two_copies_are_pooled(beach, tmp_path):
    answer(beach, 3)
    shutil.copy(beach.path, theirs := tmp_path / "theirs.promview")
    with open_survey(theirs) as other:
        answer(other, 5, seed=1)
    answer(beach, 5, seed=2)
    merge(beach, theirs)
    answer(beach)
    (total,) = pups(beach)
    assert total.checks == 14
    assert total.estimate == pytest.approx(96, abs=1.5)


def test_repeat_visits_stand_side_by_side_and_plots_get_a_mean(beach):
    changes = {
        photo.id: {
            "plot": f"P{place % 12 // 2}",
            "visit": "2026-01-05" if place < 12 else "2026-02-09",
            "frame_area_m2": "2",
            "tide": "high" if place % 2 else "low",
        }
        for place, photo in enumerate(beach.photos)
    }
    fields.set_details(beach, changes)
    for photo in beach.photos:
        decide.review_photo(beach, photo.id)
    decide.add_dot(beach, photo.id, *MISSED, "pup")
    assert Totals(beach).groupings == ["survey", "plot", "date", "folder", "tide"]
    first, second = pups(beach)
    assert [(t.visit, t.estimate, t.low, t.high) for t in (first, second)] == [
        ("2026-01-05", 36, 36, 36),
        ("2026-02-09", 37, 37, 37),
    ]
    assert (first.basis, first.plots, first.plot_mean, first.area_m2) == (
        "fully reviewed",
        6,
        6,
        24,
    )
    assert second.plot_low < 37 / 6 < second.plot_high
    assert [(t.group, t.count) for t in pups(beach, "tide")] == [
        ("high", 18),
        ("high", 19),
        ("low", 18),
        ("low", 18),
    ]
    assert {(t.plots, t.plot_low) for t in pups(beach, "plot")} == {(1, None)}


def test_a_survey_with_nothing_counted_has_no_totals_and_nothing_to_draw(plots):
    with open_survey(plots.folder) as survey:
        assert (Totals(survey).everything(), Totals(survey).progress()) == ([], None)
        assert not draw_next(survey)

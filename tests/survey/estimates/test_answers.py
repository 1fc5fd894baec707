from dataclasses import replace

import numpy as np
import pytest
from answering import count_plots
from scipy import stats

from promview.errors import PromviewError
from promview.survey.details.fields import set_details
from promview.survey.estimates.measures import (
    Measures,
    define_measure,
    measures,
    remove_measure,
    value_of,
)
from promview.survey.estimates.sites import set_site_areas
from promview.survey.estimates.telling import Legend, change_in_words, told
from promview.survey.estimates.totals import Totals
from promview.survey.files.merging import merge
from promview.survey.files.opening import copy_survey, open_survey
from promview.survey.files.relinking import rescan
from promview.survey.review import decide
from promview.survey.review.decisions import DefineMeasure, MeasureKind, SurveyClass
from promview.survey.statuses import Covers, Quantity

MILK = DefineMeasure("m", MeasureKind.VALUE, "Milk", ("cow", "pup"), weights=(2.5, 0.5), unit="l")
SHARE = DefineMeasure("s", MeasureKind.SHARE, "", ("pup",), ("bull", "cow", "pup"))


@pytest.fixture
def beach(blank_plots):
    with open_survey(count_plots(blank_plots)) as survey:
        yield survey


def june(survey, quantity, grouping="survey", group=""):
    answers = Totals(survey).answers.by(grouping, quantity)
    return {a.measure.name: a for a in answers if (a.group, a.visit) == (group, "June")}


def photo(survey, number):
    return survey.photos.page(number, 1)[0].id


def test_each_measure_by_hand_and_what_its_interval_covers(beach):
    define_measure(beach, MILK)
    define_measure(beach, SHARE)
    totals, means = june(beach, Quantity.TOTAL), june(beach, Quantity.PER_PLOT)
    assert {name: each.value for name, each in totals.items()} == pytest.approx(
        {"bull": 0, "cow": 12, "pup": 30, "Milk": 45, "Share of pup": 30 / 42, "All classes": 42}
        | {"pup per cow": 2.5, "Classes present": 2},
        rel=1e-5,
    )
    assert {(each.low, each.covers) for each in totals.values()} == {(None, Covers.NOTHING)}
    assert {each.covers for each in means.values()} == {Covers.PLOTS}
    assert all(each.low <= each.value < each.high for each in means.values())
    assert (means["pup"].value, means["Milk"].value, means["pup per cow"].value) == (5, 7.5, 2.5)
    assert means["Classes present"].value == pytest.approx(11 / 6, rel=1e-5)
    assert told(totals["Share of pup"]).value == "71%"
    per_m2 = june(beach, Quantity.PER_M2)
    assert per_m2.keys() == {"bull", "cow", "pup", "Milk", "All classes"}
    assert per_m2["pup"].high == pytest.approx(means["pup"].high / 2, rel=1e-5)

    for each in beach.photos:
        decide.review_photo(beach, each.id)
    exact, mean = june(beach, Quantity.TOTAL)["Milk"], june(beach, Quantity.PER_PLOT)["pup"]
    assert (exact.low, exact.high, exact.basis) == (45, 45, "fully reviewed")
    assert (mean.low, mean.high, mean.covers) == (means["pup"].low, means["pup"].high, Covers.BOTH)
    total = Totals(beach).by()[-1]
    assert (total.plot_low, total.plot_high) == pytest.approx((mean.low, mean.high), abs=0.01)


def test_change_is_over_the_plots_seen_at_both_visits(beach):
    changes = june(beach, Quantity.CHANGE)
    pups, paired = changes["pup"], stats.ttest_rel([5, 5, 4, 6, 8], [1, 0, 0, 1, 2])
    assert (pups.since, pups.plots, pups.value) == ("May", 5, 4.8)
    low, high = paired.confidence_interval()
    assert 3 < pups.low < low and high < pups.high < 7
    assert changes["pup per cow"].value == pytest.approx(28 / 10 - 4 / 10)
    assert "pup and All classes rose; the rest" in change_in_words(
        [changes[n] for n in ("cow", "pup", "All classes")]
    )
    one = june(beach, Quantity.CHANGE, "plot", "Point / 2")["pup"]
    assert (one.plots, one.value, one.low) == (1, 6, None)
    assert not june(beach, Quantity.CHANGE, "plot", "Cove / 4")


def test_a_missing_count_is_no_decline_and_more_photos_are_named_as_a_cause(beach):
    (beach.folder / "10.jpg").unlink()
    rescan(beach)
    pups = june(beach, Quantity.CHANGE)["pup"]
    assert (pups.plots, pups.value) == (4, 4.5)
    set_details(beach, {photo(beach, 8): {"plot": "3"}})
    notes = " ".join(Totals(beach).answers.notes)
    assert "leave out a visit to 1 plot" in notes and "differs between visits to 1 plot" in notes


def test_sites_without_plots_are_compared_only_over_as_much_ground(beach):
    set_details(beach, {each.id: {"plot": ""} for each in beach.photos})
    assert june(beach, Quantity.CHANGE, "site", "Point")["pup"].value == 11
    assert not june(beach, Quantity.CHANGE, "site", "Cove")


def test_a_whole_site_needs_one_area_that_holds_its_photos(beach):
    def pups(*group):
        return june(beach, Quantity.WHOLE_SITE, *group).get("pup")

    cove = pups("site", "Cove")
    assert cove.value == 200 and 16 <= cove.low < 200 < cove.high
    assert pups("site", "Point") is pups() is None
    set_site_areas(beach, {"Point": "0,1 ha"})
    assert pups().value == 200 + 3500
    set_site_areas(beach, {"Point": "4"})
    assert (pups("site", "Point").value, pups("site", "Point").low) == (14, None)
    set_site_areas(beach, {"Point": "3"})
    set_details(beach, {photo(beach, 1): {"site_area_m2": "200"}})
    assert pups("site", "Point") is pups("site", "Cove") is None
    first, second = Totals(beach).answers.notes
    assert "more than one area" in first and "“Point” cover more than its area" in second


def test_a_class_that_was_not_looked_for_everywhere_leaves_its_groups_without_a_figure(beach):
    decide.add_dot(beach, photo(beach, 9), 380, 300, decide.define_class(beach, "gull"))
    totals = june(beach, Quantity.TOTAL)
    assert (totals["gull"].value, totals["gull"].uncounted) == (1, 5)
    assert totals["All classes"].value is None
    assert not june(beach, Quantity.PER_PLOT).keys() & {"gull", "All classes"}
    assert "“All classes” has no figure" in Totals(beach).answers.notes[0]


def test_measures_are_undone_merged_and_follow_their_classes(beach):
    def names():
        return [each.name for each in measures(beach).all[len(beach.classes) :]]

    copy_survey(beach.path, theirs := beach.folder / "theirs.promview")
    with open_survey(theirs) as other:
        define_measure(other, MILK)
    remove_measure(beach, measures(beach).definitions["young"])
    assert names() == ["All classes", "Classes present"]
    decide.undo(beach)
    merge(beach, theirs)
    assert names() == ["Milk", "All classes", "pup per cow", "Classes present"]
    decide.define_class(beach, "milk")
    assert names()[0] == "Milk (2)"


def test_classes_with_one_scientific_name_are_one_species():
    names = {"bull": "Mirounga", "cow": "mirounga", "gull": "Larus", "other bird": ""}
    made = Measures([SurveyClass(n, n, "", "", s) for n, s in names.items()], [])
    assert made.all[-1].name == "Species"
    assert made.values(np.array([[2.0, 3, 0, 1], [0, 1, 1, 0]]))[:, -1].tolist() == [1, 2]


def test_a_definition_that_makes_no_sense_is_refused(beach):
    for defined, cause in (
        (DefineMeasure("x", MeasureKind.GROUP), "at least one class"),
        (DefineMeasure("x", MeasureKind.GROUP, "Cow", ("cow",)), "is taken"),
        (DefineMeasure("x", MeasureKind.RATIO, "", ("cow",), ("cow", "pup")), "both sides"),
        (DefineMeasure("x", MeasureKind.SHARE, "", ("cow",), ("pup",)), "The whole must hold"),
        (DefineMeasure("x", MeasureKind.VALUE, "", ("cow",), weights=(1e99,)), "from 0 to"),
    ):
        with pytest.raises(PromviewError, match=cause):
            define_measure(beach, defined)
    assert list(map(value_of, ["0,35", " 1200 ", "2e-3"])) == [0.35, 1200, 0.002]
    for typed in "1,200", "-1", "nan", "3 mg":
        with pytest.raises(PromviewError, match=typed):
            value_of(typed)


def test_a_mark_means_the_same_under_every_table(beach):
    mean = june(beach, Quantity.PER_PLOT)["pup"]
    counting, both = (replace(mean, covers=each) for each in (Covers.COUNTING, Covers.BOTH))
    short, long = Legend([counting, mean]), Legend([counting, both, mean])
    assert short.under(mean) == long.under(mean) != long.under(both)

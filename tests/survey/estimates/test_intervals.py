import csv
from dataclasses import replace

import numpy as np
import pytest
from spot_checking import answer_with

from promview.exchange.tables.counts import write_counts
from promview.geometry import Area
from promview.models.cards.catalogue import open_counter
from promview.survey.counting.jobs import count_survey
from promview.survey.estimates.intervals import Interval, Intervals, bases_in_words
from promview.survey.files.opening import open_survey
from promview.survey.review import decide, queue
from promview.survey.spot_checks import checks
from promview.survey.spot_checks.sample import Sample, record_draw

RULE = {"unseen": 0.0001, "bias": 0.08, "reach": [1.5, 1.5, 1.5]}
CLEAR = [(40 + 60 * n, 50, "pup") for n in range(4)]
MISSED = [(40 + 60 * n, 150, "pup") for n in range(5)]
CONTESTED = (300, 240, {"cow": 0.55, "pup": 0.45})


class Calibrated:
    """Another counter's maps with a card's calibration. Photos named `strange…` are unfamiliar."""

    def __init__(self, counter):
        self._counter = counter
        rules = dict.fromkeys(counter.card.classes, RULE)
        self.card = replace(counter.card, calibration={"intervals": rules, "scenes": 12})

    def density(self, folder, name):
        strangeness = 3.0 if name.startswith("strange") else 0.5
        return replace(self._counter.density(folder, name), strangeness=strangeness)


@pytest.fixture
def counted(blank_plots):
    """Opens a survey of photos with these names, which all look alike to the model."""
    surveys = []

    def count(names, calibrated=True):
        for name in names:
            blank_plots.photo(f"{name}.jpg", [*CLEAR, CONTESTED])
        survey, choice = open_survey(blank_plots.folder), blank_plots.choice()
        surveys.append(survey)
        counter = open_counter(choice)
        count_survey(survey, choice, counter=Calibrated(counter) if calibrated else counter)
        return survey, [photo.id for photo in survey.photos]

    yield count
    for survey in surveys:
        survey.close()


def ids(survey):
    return {each.name: each.id for each in survey.classes}


def intervals(survey, photo):
    found = Intervals(survey).of_photo(survey.photos[photo])
    return {name: tuple(found[key]) for name, key in ids(survey).items() if key in found}


def why_none(survey, photo):
    return Intervals(survey).why_none(survey.photos[photo])


def review_fully(survey, photos, objects):
    with survey.step():
        for photo in photos:
            decide.review_photo(survey, photo, [(x, y, ids(survey)[c]) for x, y, c in objects])


def contested_outline(survey, photo):
    [queued] = queue.head(survey, 5, photo=photo)
    return survey.state(photo).region(queued.region).outline


def test_an_interval_narrows_with_review_and_collapses_at_the_end(counted, tmp_path):
    survey, [photo] = counted(["a"])
    basis = "model calibration"
    assert intervals(survey, photo) == {
        "bull": (0, 0, basis),
        "cow": (0, 1, basis),
        "pup": (4, 5, basis),
    }
    write_counts(survey, tmp_path / "counts.csv")
    rows = list(csv.DictReader((tmp_path / "counts.csv").read_text("utf-8-sig").splitlines()))
    assert [rows[2][key] for key in ("count_low", "count_high", "interval_basis")] == [
        "4",
        "5",
        basis,
    ]

    decide.settle(survey, photo, contested_outline(survey, photo))
    assert intervals(survey, photo)["cow"] == (1, 1, basis)
    decide.review_photo(survey, photo)
    assert intervals(survey, photo)["pup"] == (4, 4, "full review")
    assert why_none(survey, photo) == ""


@pytest.mark.parametrize("calibrated", [True, False])
def test_an_unsure_region_keeps_a_fully_reviewed_photo_open(counted, calibrated):
    survey, [photo] = counted(["a"], calibrated)
    decide.mark_unsure(survey, photo, contested_outline(survey, photo))
    decide.review_photo(survey, photo)
    basis = "full review, with unsure regions"
    assert bases_in_words([Interval(1, 1, "full review"), Interval(0, 2, basis)]) == basis
    assert intervals(survey, photo) == {
        "bull": (0, 0, "full review"),
        "cow": (0, 2, basis),
        "pup": (4, 5, basis),
    }
    assert survey.tallies(photo)[ids(survey)["cow"]].confirmed == 0


def test_a_clear_dot_marked_unsure_opens_its_interval(counted):
    survey, [photo] = counted(["a"])
    decide.mark_unsure(survey, photo, Area.rectangle(20, 30, 40, 40))
    assert intervals(survey, photo)["pup"][0] == 3


def test_an_uncalibrated_model_earns_intervals_from_the_surveys_own_checks(counted):
    survey, (*checked, last, other) = counted(range(20), calibrated=False)
    review_fully(survey, checked, CLEAR + MISSED)
    assert intervals(survey, other) == {}
    assert "no calibration" in why_none(survey, other)
    assert "1 more" in why_none(survey, other)
    review_fully(survey, [last], CLEAR + MISSED)
    low, high, basis = intervals(survey, other)["pup"]
    assert low <= 9 <= high
    assert basis == "19 checks in this survey"
    decide.undo(survey)
    assert intervals(survey, other) == {}


def test_checks_that_agree_leave_the_calibration_standing(counted):
    survey, (*checked, other) = counted(range(6))
    review_fully(survey, checked[:3], [*CLEAR, (300, 240, "cow")])
    review_fully(survey, checked[3:], [*CLEAR, (300, 240, "pup")])
    assert intervals(survey, other)["pup"] == (4, 5, "model calibration")


def test_one_photo_far_outside_its_interval_withdraws_the_calibration(counted):
    survey, [checked, other] = counted("ab")
    review_fully(survey, [checked], CLEAR + MISSED)
    assert intervals(survey, other) == {}
    assert "contradict" in why_none(survey, other)


def test_unfamiliar_photos_get_intervals_only_from_checks_on_their_like(counted):
    survey, (*familiar, strange) = counted([*range(20), "strange"])
    review_fully(survey, familiar[1:], [*CLEAR, (300, 240, "cow")])
    assert intervals(survey, familiar[0])
    assert intervals(survey, strange) == {}
    assert "unlike" in why_none(survey, strange)


def test_among_mostly_unfamiliar_photos_none_is_trusted(counted):
    survey, photos = counted(["a", "strange 1", "strange 2"])
    assert [intervals(survey, photo) for photo in photos] == [{}, {}, {}]


def test_a_class_that_the_model_lacks_has_no_interval_until_a_full_review(counted):
    survey, [photo] = counted(["a"])
    decide.add_dot(survey, photo, 20, 300, decide.define_class(survey, "gull"))
    assert "gull" not in intervals(survey, photo)
    decide.review_photo(survey, photo)
    assert intervals(survey, photo)["gull"] == (1, 1, "full review")


def test_spot_checks_alone_give_intervals_for_whole_photos(blank_plots):
    """The model misses a third of the objects without a trace, in photos of 20 cells."""
    random = np.random.default_rng(0)
    blank_plots.size = (800, 640)
    spots = np.array([(x, y) for x in range(20, 800, 40) for y in range(20, 640, 40)])
    truths = [random.permutation(spots)[: random.integers(20, 120)] for _ in range(6)]
    for name, xy in enumerate(truths):
        blank_plots.photo(f"{name}.jpg", [(x, y, "pup") for x, y in xy if random.random() > 1 / 3])
    with open_survey(blank_plots.folder) as survey:
        count_survey(survey, replace(blank_plots.choice(), object_size=20))
        truth = {photo.id: xy for photo, xy in zip(survey.photos, truths, strict=True)}
        while len(checks.checks(survey)) < 19:
            assert intervals(survey, next(iter(truth))) == {}
            record_draw(survey, Sample(survey).draw(random), {})
            check = checks.current(survey)
            answer_with(survey, check, [(x, y, "pup") for x, y in truth[check.photo].tolist()])
        for photo, xy in truth.items():
            low, high, basis = intervals(survey, photo)["pup"]
            assert low <= len(xy) <= high < 2.2 * len(xy)
            assert basis == "19 checks in this survey"
        decide.undo(survey)
        assert intervals(survey, check.photo) == {}

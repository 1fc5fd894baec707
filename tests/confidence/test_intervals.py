from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promview.confidence.doubt import open_doubt
from promview.confidence.intervals import (
    Check,
    PhotoCount,
    Rule,
    card_rules,
    contradicts,
    fit_rules,
    rules_across_scenes,
)
from promview.confidence.regions import propose
from promview.geometry import Area


def checks(photos, seed, mean=4.0, seen=0.97):
    """A counter that finds a share `seen` of the objects, and doubts as much as it errs."""
    random = np.random.default_rng(seed)
    made = []
    for objects in random.poisson(mean * random.exponential(size=photos)):
        more, fewer = random.exponential(0.03 * objects + 0.01, 2)
        count = int(random.binomial(objects, seen) + random.poisson(fewer))
        counted = PhotoCount(count, count, 0, more, fewer, area=15 * mean)
        made.append(Check(counted, int(objects + random.poisson(more))))
    return made


def coverage(rule, fresh):
    return np.mean([rule.covers(check) for check in fresh])


@pytest.mark.parametrize("photos", [19, 100])
@pytest.mark.parametrize("seen", [0.97, 0.5])
def test_coverage_holds_in_every_band_however_poor_the_counter(photos, seen):
    rules = [fit_rules([checks(photos, seed, seen=seen)])[0] for seed in range(50)]
    fresh = checks(400, 99, seen=seen)
    for band in range(3):
        own = [check for check in fresh if check.counted.band == band]
        assert np.mean([coverage(rule, own) for rule in rules]) >= 0.93


def test_photos_far_more_crowded_than_any_check_are_still_covered():
    [rule] = fit_rules([checks(300, 1)])
    assert coverage(rule, checks(200, 2, mean=3000, seen=0.95)) >= 0.95


def test_a_rule_from_many_scenes_holds_in_a_new_scene_that_one_from_their_photos_fails_in():
    seen = [0.99] * 10 + [0.8, 0.7]
    scenes = [checks(25, seed, seen=share) for seed, share in enumerate(seen)]
    [of_photos] = fit_rules([[check for scene in scenes for check in scene]])
    [of_scenes] = rules_across_scenes([[scene] for scene in scenes])
    fresh = checks(200, 99, mean=300, seen=0.75)
    assert coverage(of_photos, fresh) < 0.8 and coverage(of_scenes, fresh) >= 0.95
    assert rules_across_scenes([[scene] for scene in scenes[:9]]) == [None]


def test_a_class_that_the_checks_barely_met_gets_no_rule():
    empty = Check(PhotoCount(0, 0, 0, 0, 0, 50), 0)
    assert fit_rules([[empty] * 40 + [replace(empty, true=1)] * 4]) == [None]


def test_a_card_that_names_no_scenes_gives_no_intervals():
    calibration = {"intervals": {"cow": {"unseen": 0.0, "bias": 0.1, "reach": [1, 1, 1]}}}
    assert card_rules(calibration, ["cow"]) == [None]
    assert card_rules(calibration | {"scenes": 12}, ["cow"]) == [Rule(0.0, 0.1, (1, 1, 1))]


def test_too_few_checks_give_no_rule():
    few, enough = fit_rules([checks(18, 1), checks(19, 1)])
    assert few is None
    assert enough


def test_checks_without_an_error_do_not_make_doubt_vanish():
    [rule] = fit_rules([[Check(PhotoCount(2, 2, 0, 0, 0, 50), 2)] * 40])
    assert rule.interval(PhotoCount(2, 2, 0, 0.45, 0.45, 50)) == (1, 3)
    assert rule.interval(PhotoCount(500, 500, 0, 0, 0, 5000))[0] < 480


doubts = st.floats(0, 50)


@given(st.integers(0, 300), doubts, doubts, st.floats(0, 1), st.floats(0, 1))
def test_review_narrows_an_interval_and_never_takes_it_below_the_confirmed_dots(
    count, more, fewer, looked_at, still_open
):
    rule = Rule(unseen=0.001, bias=0.05, reach=(1.2, 2.0, 1.7))
    before = PhotoCount(count, count, 0, more, fewer, 100)
    after = replace(
        before, confirmed=int(count * looked_at), more=more * still_open, fewer=fewer * still_open
    )
    (low, high), (new_low, new_high) = rule.interval(before), rule.interval(after)
    assert 0 <= low <= new_low <= count <= new_high <= high
    assert new_low >= after.confirmed


def test_a_survey_like_the_calibration_seldom_contradicts_it_and_a_worse_one_soon_does():
    [rule] = fit_rules([checks(400, 0)])
    assert sum(contradicts(rule, checks(30, seed)) for seed in range(100)) <= 3
    assert sum(contradicts(rule, checks(10, seed, seen=0.5)) for seed in range(100)) >= 90
    assert not contradicts(rule, [])


def test_one_gross_miss_is_a_contradiction():
    [rule] = fit_rules([checks(400, 0)])
    assert contradicts(rule, [Check(PhotoCount(3, 3, 0, 0.1, 0.1, 60), 25)])


def test_doubt_has_a_direction_and_ends_when_its_region_is_settled(blobs):
    found = propose(blobs([(60, 40, [0.7, 0.3]), (60, 140, [0, 0.2])], object_size=24), {})
    both = open_doubt(found, np.array([False, False]), None)
    np.testing.assert_allclose(both, [[0, 0.5], [0.3, 0]], atol=0.02)
    second = open_doubt(found, np.array([True, False]), None)
    np.testing.assert_allclose(second, [[0, 0.2], [0, 0]], atol=0.02)


def test_a_dot_on_the_edge_of_the_frame_is_in_doubt(blobs):
    found = propose(blobs([(99.5, 40, [1, 0]), (100.5, 140, [0, 1])], object_size=24), {})
    more, fewer = open_doubt(found, np.zeros(2, bool), Area.rectangle(0, 0, 100, 192).contains)
    assert min(fewer[0], more[1]) > 0.25
    assert max(fewer[1], more[0]) < 0.02

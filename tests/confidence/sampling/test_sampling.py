from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from promview.confidence.sampling.cells import Cells, CellTable
from promview.confidence.sampling.draw import draw
from promview.confidence.sampling.estimate import (
    estimate,
    estimate_ratio,
    student,
)
from promview.confidence.sampling.fit import fit
from promview.confidence.sampling.history import History
from promview.confidence.sampling.stopping import checks_remaining


def cell(dots, confirmed=0.0, unknown=True, drawn=False):
    dots = np.array([dots], float)
    return Cells(0 * dots + confirmed, dots, dots, 0 * dots, np.array([unknown]), np.array([drawn]))


class Field:
    """One cell to a photo."""

    def __init__(self, dots, truth, seed, present=None):
        self.truth, self.random = np.array(truth, float), np.random.default_rng(seed)
        self.cells = [cell(row) for row in dots]
        self.history, self.found = History(len(dots), self.truth.shape[1]), []
        self.lay_out(present or len(dots))

    def lay_out(self, present):
        absent = [Cells.none(self.truth.shape[1])] * (len(self.cells) - present)
        self.table = CellTable(self.cells[:present] + absent)

    def settle(self, photo):
        self.cells[photo] = cell(0 * self.truth[photo], self.truth[photo], unknown=False)
        self.table.revise(photo, self.cells[photo])

    def check(self, times=1, skip=False, focus=None):
        for _ in range(times):
            drawn = draw(self.table, self.history, self.random, focus)
            self.history.add(drawn)
            self.found.append(self.truth[drawn.photo] * (np.nan if skip else 1))
            if skip:
                self.cells[drawn.photo] = replace(self.cells[drawn.photo], drawn=np.array([True]))
                self.table.revise(drawn.photo, self.cells[drawn.photo])
            else:
                self.settle(drawn.photo)
        return drawn

    def fit(self):
        return fit(self.table, self.history, np.array(self.found))

    def estimate(self, group=None):
        return estimate(self.table, self.fit(), group)


@pytest.fixture(scope="module")
def colony():
    """The model misses a fifth of the first class, and sees too many of the second."""
    random = np.random.default_rng(1)
    truth = random.poisson(random.gamma(1.0, [5, 1], (120, 2)))
    return random.binomial(truth, [0.8, 1]) + random.poisson([0.05, 0.4], truth.shape), truth


def test_the_recorded_probability_is_the_real_one_and_empty_ground_is_drawn_too():
    table, random = CellTable([cell([dots]) for dots in (0, 1, 20)]), np.random.default_rng(0)
    draws = [draw(table, History(3, 1), random) for _ in range(3000)]
    recorded = {each.photo: each.probability for each in draws}
    assert sum(recorded.values()) == pytest.approx(1)
    assert recorded[0] > 0.2 and 0 < recorded[1] < recorded[2]
    shares = np.bincount([each.photo for each in draws]) / len(draws)
    assert shares == pytest.approx([recorded[photo] for photo in range(3)], abs=0.025)


def test_draws_spread_over_the_survey_and_never_repeat():
    field = Field([[3]] * 400, [[3]] * 400, seed=0)
    field.check(16)
    quarters = np.bincount([each.photo // 100 for each in field.history.draws])
    assert quarters.tolist() == [4, 4, 4, 4]
    field.check(384)
    assert len({each.photo for each in field.history.draws}) == 400
    assert draw(field.table, field.history, field.random) is None


def test_naming_a_class_draws_more_of_its_cells():
    table = CellTable([cell([9, 0]), cell([0, 9])])
    draws = [draw(table, History(2, 2), np.random.default_rng(seed), 1) for seed in range(20)]
    assert {each.photo: each.probability for each in draws}[1] > 0.65


@pytest.mark.parametrize("factor", [0, 0.1, 4, 20])
def test_a_model_that_is_out_by_a_factor_everywhere_is_corrected(factor):
    random = np.random.default_rng(2)
    truth = random.poisson(random.gamma(4.0, 10, (300, 1)))
    covered = 0
    for seed in range(20):
        field = Field(random.poisson(factor * truth), truth, seed)
        field.check(25)
        found = field.estimate()
        assert found.total[0, 0] == pytest.approx(truth.sum(), rel=0.4)
        covered += found.low[0, 0] <= truth.sum() <= found.high[0, 0]
    assert covered >= 18


def _plain(field):
    field.check(25)


def _reviewing_the_worst_between(field):
    errors = [abs(field.truth[i] - cells.dots[0]).sum() for i, cells in enumerate(field.cells)]
    for photo in np.argsort(errors)[::-1][:25]:
        field.check()
        field.settle(photo)


def _adding_photos(field):
    field.lay_out(60)
    field.check(15)
    field.lay_out(120)
    field.check(10)


@pytest.mark.parametrize("behaviour", [_plain, _reviewing_the_worst_between, _adding_photos])
def test_totals_are_unbiased_and_covered(colony, behaviour):
    results, truth = [], colony[1].sum(axis=0)
    for seed in range(150):
        behaviour(field := Field(*colony, seed))
        results.append(field.estimate())
    totals = np.array([result.total[0] for result in results])
    assert (abs(totals.mean(axis=0) - truth) < 3.5 * stats.sem(totals)).all()
    assert (abs(colony[0].sum(axis=0) - truth) > 10 * stats.sem(totals)).all()
    assert np.mean([(r.low[0] <= truth) & (truth <= r.high[0]) for r in results]) > 0.93


def test_twenty_checks_without_an_error_leave_room_for_the_rule_of_three():
    field = Field([[1]] * 1000, [[1]] * 1000, seed=0)
    field.check(20)
    result = field.estimate()
    assert result.total[0, 0] == pytest.approx(1000, abs=0.01)
    assert result.high[0, 0] - 1000 == pytest.approx(3 * 1000 / 20, rel=0.1)


def test_too_few_checks_give_no_interval_and_all_of_them_give_the_truth(colony):
    field = Field(*colony, seed=0)
    assert np.isnan(field.estimate().low).all()
    field.check(9)
    assert np.isnan(field.estimate().low).all()
    field.check(111)
    result = field.estimate()
    assert (np.array([result.low, result.total, result.high]) == colony[1].sum(axis=0)).all()


def test_a_skipped_cell_widens_the_interval_and_is_not_drawn_again(colony):
    field = Field(*colony, seed=0)
    field.check(30)
    before = field.estimate()
    skipped = field.check(skip=True).photo
    after = field.estimate()
    assert (after.high - after.low > before.high - before.low).all()
    field.check(89)
    assert [each.photo for each in field.history.draws].count(skipped) == 1
    assert (field.estimate().high > field.estimate().low).all()


def test_photos_that_no_draw_could_reach_are_not_vouched_for_and_then_catch_up():
    field = Field([[4]] * 200, [[4]] * 100 + [[8]] * 100, seed=0, present=100)
    field.check(40)
    field.lay_out(200)
    assert field.estimate().high[0, 0] >= 1200
    field.check(20)
    assert sum(each.photo >= 100 for each in field.history.draws) >= 16


def test_groups_add_up_and_a_lone_check_does_not_swamp_a_small_one(colony):
    field = Field(*colony, seed=3)
    field.check(30)
    thirds = field.estimate(np.arange(120) // 40)
    assert thirds.total.sum(axis=0) == pytest.approx(field.estimate().total[0])
    each = field.estimate(np.arange(120))
    assert np.abs(each.total - colony[1])[:, 0].mean() < np.abs(colony[0] - colony[1])[:, 0].mean()


def test_the_forecast_of_checks_is_about_what_it_takes(colony):
    forecasts, needed = [], []
    for seed in range(12):
        field = Field(*colony, seed)
        field.check(20)
        left = [checks_remaining(field.table, field.fit(), field.estimate(), (0, 0), 0.05)]
        while left[-1]:
            field.check()
            left.append(checks_remaining(field.table, field.fit(), field.estimate(), (0, 0), 0.05))
        assert field.estimate().precision[0, 0] <= 0.05
        forecasts.append(left[0])
        needed.append(len(left) - 1)
    assert np.mean(forecasts) == pytest.approx(np.mean(needed), rel=0.3)


def test_students_point_agrees_with_scipy():
    freedom = np.array([3, 4, 7.5, 20, 500])
    assert student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.01)


def test_weighted_sums_and_ratios_are_covered(colony):
    truth, covered = colony[1], []
    change = np.where(np.arange(120) < 60, -1.0, 1.0)[:, None] * [1, 0]
    weights = np.stack([np.ones((120, 2)), change, np.tile([0.2, 7], (120, 1))], axis=2)
    wanted = [*np.einsum("pc,pck->k", truth, weights), truth[:, 1].sum() / truth[:, 0].sum()]
    for seed in range(60):
        field = Field(*colony, seed)
        field.check(30)
        sums = estimate(field.table, field.fit(), weights=weights)
        assert sums.total[0, 0] == pytest.approx(field.estimate().total.sum())
        _, *ends = estimate_ratio(field.table, field.fit(), np.eye(2)[:, 1:], np.eye(2)[:, :1])
        low, high = np.append(sums.low, ends[0]), np.append(sums.high, ends[1])
        covered.append((low <= wanted) & (wanted <= high))
        assert high[-1] - low[-1] < 0.8 * wanted[-1]
    assert (np.mean(covered, axis=0) >= 0.9).all()

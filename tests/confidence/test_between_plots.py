import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from promview.confidence.between_plots import of_mean, of_ratio, of_share

SURVEYS = 1500
PLOTS = st.lists(st.tuples(st.integers(0, 500), st.integers(0, 500)), min_size=2, max_size=12)


def alone(function, *columns, **more):
    arrays = (np.array(column, float)[:, None] for column in columns)
    return [
        float(end[0, 0]) for end in function(*arrays, np.zeros(len(columns[0]), int), 1, **more)
    ]


@pytest.mark.parametrize(("plots", "mean", "shape"), [(5, 10, 2), (10, 10, 0.5), (8, 0.3, 0.5)])
def test_means_changes_and_shares_hold_the_truth_for_skewed_counts(plots, mean, shape):
    random, group = np.random.default_rng(0), np.arange(SURVEYS).repeat(plots)
    level = random.gamma(shape, mean / shape, (SURVEYS * plots, 1))
    first, second = random.poisson(level) * 1.0, random.poisson(level * 1.5) * 1.0

    def coverage(distances, top, bottom, truth):
        value = np.bincount(group, top[:, 0]) / np.bincount(group, bottom[:, 0]).clip(1)
        down, up = (each[:, 0] for each in distances)
        return np.mean(((value - down <= truth) & (truth <= value + up))[np.isfinite(down)])

    ones, both, change = 0 * first + 1, first + second, second - first
    assert coverage(of_mean(first, group, SURVEYS), first, ones, mean) > 0.92
    assert coverage(of_mean(change, group, SURVEYS), change, ones, mean / 2) > 0.92
    assert coverage(of_share(first, both, group, SURVEYS), first, both, 0.4) > 0.94


def test_many_even_plots_give_students_interval():
    counts = np.random.default_rng(0).poisson(400, 200)
    half = stats.t.ppf(0.975, 199) * stats.sem(counts)
    assert alone(of_mean, counts) == pytest.approx([half, half], rel=0.02)


def test_plots_that_agree_still_leave_doubt_and_one_plot_gives_no_interval():
    assert min(alone(of_mean, [0, 0, 0, 0])) > 3 / 4
    assert min(alone(of_mean, [7, 7, 7, 7])) > 0
    assert alone(of_share, [0, 0, 0], [50, 50, 50])[1] > 0.5
    assert np.isnan([*alone(of_mean, [5]), *alone(of_ratio, [3, 0], [9, 0])]).all()


@given(PLOTS)
def test_units_signs_and_sides_change_nothing(plots):
    first, second = np.transpose(plots)
    down, up = alone(of_mean, first - second)
    assert alone(of_mean, second - first) == pytest.approx([up, down])
    assert alone(of_mean, 3.5 * (first - second), unit=3.5) == pytest.approx(
        [3.5 * down, 3.5 * up], rel=1e-6
    )
    per_m2 = alone(of_mean, first - second, size=np.full(len(first), 0.25))
    assert per_m2 == pytest.approx([4 * down, 4 * up])
    ends = alone(of_share, first, first + second)
    assert alone(of_share, second, first + second) == pytest.approx(
        ends[::-1], nan_ok=True, abs=1e-9
    )

"""Where the model or the checking eye is blind."""

import numpy as np
import pytest

from promview.confidence.sampling.cells import Cells, CellTable
from promview.confidence.sampling.draw import draw
from promview.confidence.sampling.estimate import estimate
from promview.confidence.sampling.fit import fit
from promview.confidence.sampling.history import History
from promview.confidence.sampling.second_looks import Looks
from promview.confidence.sampling.stopping import checks_remaining
from promview.confidence.sampling.undotted import Window, undotted


def cell(dots, likely=None, settled=False):
    dots, unknown = np.array([[dots]], float), np.array([not settled])
    return Cells(
        dots * settled, dots * unknown, dots * unknown, 0 * dots, unknown, ~unknown, likely
    )


def shares(table, draws=400):
    random, history = np.random.default_rng(0), History(len(table.sums), 1)
    photos = [draw(table, history, random).photo for _ in range(draws)]
    return np.bincount(photos, minlength=len(table.sums)) / draws


def surveyed(table, found, number, seed):
    random, history = np.random.default_rng(seed), History(len(table.sums), 1)
    for _ in range(number):
        history.add(drawn := draw(table, history, random))
        table.revise(drawn.photo, cell(found[drawn.photo], settled=True))
    return history, np.array([each.photo for each in history.draws])


def test_unfamiliar_photos_and_likely_objects_are_drawn_more():
    cells = [cell(4)] * 40 + [cell(4, likely=8.0)] * 20
    table = CellTable(cells, np.arange(60) % 2, np.repeat([0.5, 2.0, 0.5], 20))
    plain, strange, likely = shares(table).reshape(3, 20).sum(axis=1)
    assert plain < 0.7 * strange < likely


def test_a_site_without_any_dot_is_drawn_early():
    site = np.arange(200) // 20
    for seed in range(10):
        table = CellTable([cell(30 * (each != 3)) for each in site], site)
        assert 3 in site[surveyed(table, 30 * (site != 3), 20, seed)[1]]


def test_the_precision_is_not_reached_while_a_site_has_had_no_check():
    table = CellTable([cell(50)] * 100)
    history, photos = surveyed(table, np.full(100, 50), 30, 0)
    left = []
    for site in np.zeros(100, int), 1 - np.isin(np.arange(100), photos[:30]) * 1:
        cells = [cell(50, settled=photo in photos) for photo in range(100)]
        checks = fit(table := CellTable(cells, site), history, np.full((30, 1), 50.0))
        whole = estimate(table, checks)
        assert whole.precision[0, 0] < 0.05
        left.append(checks_remaining(table, checks, whole, (0, 0), 0.05))
    assert left[0] == 0 < left[1]


def test_likely_objects_that_came_to_light_after_the_checks_stay_in_the_interval():
    history, photos = surveyed(CellTable([cell(5)] * 100), np.full(100, 5), 40, 0)
    hidden = np.setdiff1d(np.arange(100), photos)[:5]
    table = CellTable([cell(5, 40.0 * (p in hidden), p in photos) for p in range(100)])
    assert estimate(table, fit(table, history, np.full((40, 1), 5.0))).high[0, 0] >= 600


def test_an_eye_that_overlooks_half_of_the_misses_is_allowed_for():
    random, totals, covered = np.random.default_rng(0), [], []
    dots = random.poisson(10, 300)
    truth = dots + random.poisson(5, 300)
    for seed in range(60):
        seen = dots + random.binomial(truth - dots, 0.5)
        history, photos = surveyed(table := CellTable(list(map(cell, dots))), seen, 30, seed)
        again = np.arange(30) % 6 == seed % 6
        for photo in photos[again]:
            table.revise(photo, cell(truth[photo], settled=True))
        overlooked = ((truth - seen)[photos] * again)[:, None]
        looks = Looks(np.ones(30, bool), again / 6, overlooked)
        found = estimate(table, fit(table, history, seen[photos, None] + overlooked, looks=looks))
        totals.append(found.total[0, 0])
        covered.append(found.low[0, 0] <= truth.sum() <= found.high[0, 0])
    assert np.mean(totals) == pytest.approx(truth.sum(), rel=0.02) and np.mean(covered) >= 0.9


@pytest.mark.parametrize("missed", [0.0, 0.03, 0.6])
def test_a_single_photos_estimate_is_no_worse_than_its_dots(missed):
    random, ours, theirs = np.random.default_rng(0), 0, 0
    truth = random.poisson(random.gamma(1.0, 6, 100))
    dots = random.binomial(truth, 1 - missed) + random.poisson(0.1, 100)
    for seed in range(30):
        history, photos = surveyed(table := CellTable(list(map(cell, dots))), truth, 30, seed)
        each = estimate(table, fit(table, history, 1.0 * truth[photos, None]), np.arange(100))
        ours += np.abs(each.total[:, 0] - truth).sum()
        theirs += np.abs(np.delete(dots - truth, photos)).sum()
    assert ours <= theirs * (0.7 if missed > 0.5 else 1.001)


def windows(contrast):
    random, windows = np.random.default_rng(0), []
    objects = np.arange(100) % 10 == 0
    for number in range(30):
        tokens = random.normal(size=(100, 8)) + contrast * objects[:, None] * np.eye(8)[0]
        windows.append(Window(tokens, np.where(objects & (number > 0), 0.0, 5.0)))
    return windows


def test_tokens_like_the_dotted_ones_are_likely_objects_if_the_backbone_can_tell():
    blind, *others = (each.sum() for each in undotted(windows(6.0)))
    assert blind == pytest.approx(10, rel=0.35) and np.mean(others) < 1
    assert undotted(windows(0.0)) is None

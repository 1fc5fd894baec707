from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promview.confidence.density import Density
from promview.confidence.proposal import REASONS
from promview.confidence.regions import propose
from promview.errors import PromviewError


def rough_density(seed):
    """Anything a counter might write: specks, blobs, haze, slabs and cells that hold a crowd."""
    random = np.random.default_rng(seed)
    classes, rows, columns = random.integers(1, [5, 40, 40])
    values = np.zeros((classes, rows, columns))
    y, x = np.mgrid[:rows, :columns]
    for _ in range(random.integers(12)):
        apart = np.hypot(x - random.uniform(0, columns), y - random.uniform(0, rows))
        width = random.uniform(0.7, 6)
        shape = [np.exp(-((apart / width) ** 2)), apart < width, apart == apart.min()][
            random.integers(3)
        ]
        mass = random.dirichlet(np.full(classes, 0.3)) * random.choice([0.2, 1, 1, 1.5, 20])
        values += np.multiply.outer(mass, shape / max(shape.sum(), 1))
    values += random.choice([0, 0, 1e-5, 0.02]) * random.random(values.shape)
    stride = random.choice([0.5, 1, 4, 7.3, 16])
    size = (int(np.ceil(columns * stride)), int(np.ceil(rows * stride)))
    object_size = random.choice([None, 1.0, 3 * stride, 14 * stride, 5000.0])
    calibration = {
        "dots_from": random.choice(["raw", "filtered"]),
        "threshold": random.uniform(0.3, 0.7),
        "class_sizes": list(random.uniform(0.5, 2.5, classes)),
    }
    return Density(values.astype(np.float32), size, object_size), random.choice([{}, calibration])


def check_outlines(seed):
    density, calibration = rough_density(seed)
    found = propose(density, calibration)
    probes = np.random.default_rng(seed).uniform(0, density.size, (2000, 2))
    probes = np.vstack([probes, found.corners])
    owners = np.zeros(len(probes), int)
    for region in range(len(found.peak)):
        outline = found.outline(region)
        for xy in (found.dot_xy, found.dot_xy.astype(float).round(2)):
            assert (outline.contains(xy) == (found.dot_region == region)).all()
        assert outline.contains(found.peak)[region]
        dots = (found.dot_region == region).sum()
        cost = max(1, dots, outline.size / found.object_size**2)
        assert found.cost[region] == pytest.approx(cost, rel=1e-4)
        owners += outline.contains(probes)
    assert owners.max() <= 1
    assert ((found.corners >= 0) & (found.corners <= density.size)).all()
    assert found.queued[found.contested.any(axis=1)].all()
    assert np.isfinite(found.priority).all()
    assert (found.mass.sum(axis=0) <= density.values.sum(axis=(1, 2)) * 1.0001).all()


@given(st.integers(0, 10**6))
def test_outlines_never_overlap_and_hold_their_own_dots(seed):
    check_outlines(seed)


def test_the_same_density_gives_the_same_proposal_and_is_left_alone():
    density, calibration = rough_density(5)
    before = density.values.copy()
    first, second = propose(density, calibration), propose(density, calibration)
    assert len(first.dot_xy)
    for field in fields(first):
        np.testing.assert_array_equal(getattr(first, field.name), getattr(second, field.name))
    np.testing.assert_array_equal(density.values, before)


@pytest.mark.parametrize("stride", [1, 4, 8])
@pytest.mark.parametrize("object_size", [None, 24.0])
def test_clear_objects_get_one_dot_each_and_no_review(blobs, stride, object_size):
    objects = [(40.5, 30, [1, 0]), (120, 61, [0, 1]), (146, 70, [1, 0]), (200, 150, [0, 1])]
    found = propose(blobs(objects, stride=stride, object_size=object_size), {})
    np.testing.assert_allclose(found.dot_xy, [place for *place, _ in objects], atol=1.5)
    assert found.dot_class.tolist() == [0, 1, 0, 1]
    assert not found.queued.any()
    assert found.object_size == pytest.approx(24, rel=0.1)
    rim = 10 * np.exp(1j * np.arange(7))
    assert found.outline(0).contains(np.column_stack([40.5 + rim.real, 30 + rim.imag])).all()


def test_an_outline_is_as_wide_as_its_class(blobs):
    density = blobs([(60, 60, [1, 0]), (170, 120, [0, 1])], object_size=30)
    found = propose(density, {"class_sizes": [1, 3]})
    widths = [found.outline(region).box[2] - found.outline(region).box[0] for region in (0, 1)]
    assert widths == pytest.approx([30, 90], abs=1.5)


@pytest.mark.parametrize("stride", [1, 4])
def test_a_tie_is_contested_and_outranks_a_clearer_contest(blobs, stride):
    shares = [0.5, 0.6, 0.7, 0.8, 0.99]
    objects = [(30 + 48 * n, 90, [share, 1 - share, 0]) for n, share in enumerate(shares)]
    found = propose(blobs(objects, stride=stride), {})
    assert len(found.dot_xy) == 5
    order = np.argsort(found.peak[:, 0])
    assert found.contested[order].tolist() == [[True, True, False]] * 4 + [[False] * 3]
    assert (np.diff(found.priority[order]) < 0).all()
    assert found.rival[order] == pytest.approx([1 - share for share in shares], abs=0.01)


def test_two_objects_on_one_spot_get_two_dots_that_can_be_told_apart(blobs):
    found = propose(blobs([(100, 100, [1, 1])]), {})
    assert found.dot_class.tolist() == [0, 1]
    assert 1 < np.linalg.norm(found.dot_xy[0] - found.dot_xy[1]) < 8


@pytest.mark.parametrize(
    ("mass", "dots", "reason"),
    [(1.4, 1, "one more"), (0.6, 1, "one too many"), (0.35, 0, "faint")],
)
def test_mass_far_from_a_whole_number_is_queued_with_its_reason(blobs, mass, dots, reason):
    found = propose(blobs([(100, 100, [mass, 0])], object_size=24), {})
    assert len(found.dot_xy) == dots
    assert found.queued.tolist() == [True]
    assert reason in REASONS[found.reason[0]]


@given(st.integers(0, 10**6), st.integers(20, 150), st.sampled_from([None, 24.0]))
def test_a_crowd_keeps_its_mass(blobs, seed, count, object_size):
    places = np.random.default_rng(seed).normal((128, 96), 16, (count, 2))
    found = propose(blobs([(x, y, [1, 0]) for x, y in places], object_size=object_size), {})
    assert len(found.dot_xy) == pytest.approx(count, abs=1)


@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize("count", [37, 900])
def test_a_crowd_without_peaks_keeps_its_mass_in_small_regions(count, noise):
    values = np.zeros((1, 80, 80), np.float32)
    values[0, 10:70, 10:70] = 1 + noise * np.random.default_rng(0).uniform(-1, 1, (60, 60))
    found = propose(Density(values * count / values.sum(), (320, 320)), {})
    assert len(found.dot_xy) == pytest.approx(count, rel=0.005)
    assert np.bincount(found.dot_region).max() <= 4
    quarters = np.histogram2d(*found.dot_xy.T, bins=2, range=[(0, 320)] * 2)[0]
    np.testing.assert_allclose(quarters, count / 4, rtol=0.1, atol=3)


def test_haze_over_empty_ground_gets_no_dots():
    values = np.full((2, 400, 400), 1e-5, np.float32)
    for found in (propose(Density(v, (1600, 1600), 24), {}) for v in (values, 0 * values)):
        assert found.dot_xy.shape == found.peak.shape == found.mass.shape == (0, 2)


def test_thicker_haze_does_not_add_up_to_dots_beside_real_objects(blobs):
    density = blobs([(60, 60, [1, 0]), (180, 120, [1, 0])], (512, 384), object_size=24)
    density.values[1] += np.random.default_rng(0).uniform(0, 0.001, density.values[1].shape)
    assert density.values[1].sum() > 6
    assert propose(density, {}).dot_class.tolist() == [0, 0]


def test_filtered_dots_leave_out_what_only_leaked(blobs):
    density = blobs([(100, 100, [1.15, 0.45])], object_size=24)
    assert len(propose(density, {}).dot_xy) == 2
    assert len(propose(density, {"dots_from": "filtered"}).dot_xy) == 1


def test_a_map_on_the_wrong_scale_is_refused():
    with pytest.raises(PromviewError, match="adds up to 1"):
        propose(Density(np.full((1, 200, 200), 255, np.float32), (200, 200)), {})

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from promview.confidence.prominence import masses, prominence, rival

maps = arrays(
    np.float32,
    array_shapes(min_dims=3, max_dims=3, max_side=6),
    elements=st.floats(0, 4, width=32),
)


@given(maps)
def test_the_definitions_hold(values):
    exact = values.astype(np.float64)
    rho = exact / (exact.max(axis=0) + 1e-300)
    raw, kept = masses(values)
    np.testing.assert_allclose(prominence(values), rho, atol=1e-6)
    np.testing.assert_allclose(rival(values), exact.sum(axis=0) - exact.max(axis=0), atol=1e-5)
    np.testing.assert_allclose(raw, exact.sum(axis=(1, 2)))
    np.testing.assert_allclose(kept, (exact * rho).sum(axis=(1, 2)), atol=1e-5)
    assert (kept <= raw).all()


@pytest.mark.parametrize("side", [1, 30, 1500])
@pytest.mark.parametrize("mass", [1e-12, 1.0])
def test_an_uncontested_class_keeps_its_count_at_any_resolution(side, mass):
    values = np.zeros((2, side, side), np.float32)
    values[0] = mass / side**2
    raw, kept = masses(values)
    assert kept[0] == raw[0] == pytest.approx(mass, rel=1e-6)


def test_prominence_is_blind_to_a_tie_and_rival_mass_is_not(blobs):
    values = blobs([(100, 100, [0.5, 0.5])]).values
    raw, kept = masses(values)
    np.testing.assert_allclose(kept, raw)
    assert rival(values).sum() == pytest.approx(0.5)


def test_cover_weighs_cells_without_changing_who_wins():
    values = np.array([[[0.8, 0.1]], [[0.2, 0.1]]], np.float32)
    raw, kept = masses(values, np.array([[0.5, 0.0]]))
    np.testing.assert_allclose([raw, kept], [[0.4, 0.1], [0.4, 0.025]], rtol=1e-6)

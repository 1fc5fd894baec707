import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def scene():
    """Makes smooth random ground, which survives JPEG and is nowhere the same twice."""

    def make(width=240, height=160, seed=0, grain=12):
        coarse = np.random.default_rng(seed).integers(
            10, 245, (height // grain + 1, width // grain + 1, 3), np.uint8
        )
        return np.asarray(Image.fromarray(coarse).resize((width, height), Image.BICUBIC)).clip(1)

    return make


@pytest.fixture(scope="session")
def apart():
    """The mean difference of two pictures, in grey levels."""

    def measure(first, second):
        assert first.shape == second.shape
        return np.abs(first.astype(float) - second).mean()

    return measure

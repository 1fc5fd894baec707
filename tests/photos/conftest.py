import numpy as np
import pytest
import tifffile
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


@pytest.fixture(scope="session")
def geotiff():
    """Writes a GeoTIFF with its top left corner, its pixel size and its keys, by their numbers."""

    def write(path, corner, pixel, keys, size=(100, 80)):
        directory, numbers = [1, 1, 0, len(keys)], []
        for key, value in sorted(keys.items()):
            inline = isinstance(value, int)
            directory += [key, 0, 1, value] if inline else [key, 34736, 1, len(numbers)]
            numbers += [] if inline else [value]
        tags = [
            (33550, "d", 3, (pixel, pixel, 0)),
            (33922, "d", 6, (0, 0, 0, *corner, 0)),
            (34735, "H", len(directory), directory),
            (34736, "d", len(numbers) + 2, [*numbers, 0, 0]),
        ]
        tifffile.imwrite(path, np.zeros((size[1], size[0], 3), np.uint8), extratags=tags)
        return path

    return write

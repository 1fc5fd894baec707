import numpy as np
import pytest

from promview.confidence.density import Density


@pytest.fixture(scope="session")
def blobs():
    """Makes the density of objects given as (x, y, each class's mass)."""

    def make(objects, size=(256, 192), stride=4, sigma=6.0, object_size=None, classes=2):
        xs, ys = ((np.arange(side // stride) + 0.5) * stride for side in size)
        values = np.zeros((len(objects[0][2]) if objects else classes, len(ys), len(xs)))
        for x, y, mass in objects:
            blob = np.outer(
                *(np.exp(-(((t - at) / sigma) ** 2) / 2) for t, at in ((ys, y), (xs, x)))
            )
            values += np.multiply.outer(mass, blob / blob.sum())
        return Density(values.astype(np.float32), size, object_size)

    return make

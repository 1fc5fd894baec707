from pathlib import Path

import numpy as np
import pytest

from promview.confidence.density import Density
from promview.photos.labels import LabelledPhoto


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


@pytest.fixture(scope="session")
def labelled():
    """Makes the labels of objects given as (x, y, class name)."""

    def make(objects, size=24.0, **more):
        xy = np.array([place for *place, _ in objects], float).reshape(-1, 2)
        names = tuple(name for *_, name in objects)
        return LabelledPhoto(Path("a.jpg"), "a.jpg", xy, names, np.full(xy.shape, size), **more)

    return make


@pytest.fixture(scope="session")
def field_season(blobs, labelled):
    """Makes photos from a counter whose mass is an honest probability, times `gain`."""

    def make(photos, seed, gain=1.0):
        random = np.random.default_rng(seed)
        spots = [(x, y) for x in range(24, 240, 40) for y in range(24, 180, 36)]
        examples = []
        for _ in range(photos):
            seen, true = [], []
            for x, y in random.permutation(spots)[: random.choice([0, 1, 3, 6, 20])]:
                real = random.uniform(0.1, 0.9) if random.random() < 0.1 else 1
                share = random.random() if random.random() < 0.1 else random.integers(2)
                seen.append((x, y, gain * real * np.array([share, 1 - share])))
                if random.random() < real:
                    true.append((x, y, "ab"[int(random.random() >= share)]))
            examples.append((blobs(seen, sigma=4, object_size=24), labelled(true)))
        return examples

    return make

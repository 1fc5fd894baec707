import os
import zlib
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import settings
from PIL import Image, ImageDraw

from promview.models.counters.counter import Choice
from promview.photos.labels import LabelledPhoto
from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's settings, models and cache."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("PROMVIEW_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


class Plots:
    """A folder of small photos with density maps beside it, made from known objects.

    An object is `(x, y, class)`, or `(x, y, {class: mass})` where classes compete.
    """

    classes = ("bull", "cow", "pup")
    size = (400, 320)

    def __init__(self, root):
        self.folder = root / "photos"
        self.folder.mkdir(parents=True)
        self.root = root

    def photo(self, name, objects):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        shade = zlib.crc32(name.encode()) % 60
        picture = Image.new("RGB", self.size, (150 + shade, 140, 110))
        for x, y, _ in objects:
            ImageDraw.Draw(picture).ellipse((x - 12, y - 12, x + 12, y + 12), fill=(60, 50, 45))
        picture.save(path, comment=name)  # or two could be the same file, and count once
        self.density(name, objects)

    def density(self, name, objects, maps="maps", stride=4):
        y, x = (np.mgrid[: self.size[1] // stride, : self.size[0] // stride] + 0.5) * stride
        values = np.zeros((len(self.classes), *x.shape), np.float32)
        for at_x, at_y, masses in objects:
            blob = np.exp(-((x - at_x) ** 2 + (y - at_y) ** 2) / (2 * 5**2))
            for name_of_class, mass in ({masses: 1} if isinstance(masses, str) else masses).items():
                values[self.classes.index(name_of_class)] += mass * blob / blob.sum()
        path = (self.root / maps / name).with_suffix(".npy")
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, values)
        (self.root / maps / "classes.txt").write_text("\n".join(self.classes))

    def choice(self, maps="maps"):
        return Choice(densities=str(self.root / maps), object_size=40)


@pytest.fixture
def blank_plots(tmp_path):
    return Plots(tmp_path)


@pytest.fixture
def plots(blank_plots):
    """Three photos. The last object of each of the first two is contested."""
    blank_plots.photo(
        "a.jpg", [(60, 60, "cow"), (200, 80, "pup"), (300, 240, {"cow": 0.55, "pup": 0.45})]
    )
    blank_plots.photo("b.jpg", [(100, 100, "bull"), (250, 200, {"bull": 0.3, "cow": 0.7})])
    blank_plots.photo("north/c.jpg", [])
    return blank_plots


@pytest.fixture
def survey(plots):
    """Those photos, counted and open."""
    with open_survey(plots.folder) as opened:
        count_survey(opened, plots.choice())
        yield opened


BERRIES = {"red": (220, 40, 40), "blue": (40, 70, 220)}


@pytest.fixture
def berries(tmp_path):
    """Makes a photo of berries that differ only in colour, with all their labels."""

    def photo(seed, width=32):
        rng = np.random.default_rng(seed)
        ground = rng.normal((90, 110, 70), 20, (20, 20, 3)).clip(0, 255).astype(np.uint8)
        pixels = cv2.resize(ground, (8 * width, 8 * width), interpolation=cv2.INTER_CUBIC)
        slots = rng.permutation(16)[: rng.integers(6, 15)]
        xy = np.column_stack(np.divmod(slots, 4)) * 2 + rng.uniform(0.7, 1.3, (len(slots), 2))
        classes = ("red", "blue", *rng.choice(list(BERRIES), len(slots) - 2).tolist())
        for at, name in zip(xy * width, classes, strict=True):
            cv2.circle(pixels, at.astype(int).tolist(), width // 2, BERRIES[name], -1)
        path = tmp_path / "berries" / f"{seed}.png"
        path.parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(path)
        return LabelledPhoto(path, path.name, xy * width, classes, np.full(xy.shape, width, float))

    return photo


@pytest.fixture
def make_link():
    def link(path, target):
        with suppress(OSError):
            path.symlink_to(target)
        if not path.is_symlink():
            assert os.name == "nt"
            pytest.skip("links need special rights on Windows, and Wine makes none")

    return link

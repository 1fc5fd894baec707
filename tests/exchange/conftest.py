import csv
import json
from itertools import count

import numpy as np
import pytest
import tifffile
from PIL import Image
from spot_checking import answer_with, as_they_stand

from promview.exchange.export.export import export_survey
from promview.exchange.export.options import FORMATS, ExportOptions
from promview.geometry import Area
from promview.survey.counting.jobs import count_survey
from promview.survey.details.fields import set_details
from promview.survey.estimates import totals
from promview.survey.files.opening import open_survey
from promview.survey.protection import Protection
from promview.survey.review import decide
from promview.survey.spot_checks import checks

SEAL = "Mirounga angustirostris"


class Export:
    """An export, read without promview's own readers."""

    def __init__(self, exported):
        self.folder, self.digest, self.notes = exported.folder, exported.digest, exported.notes

    def rows(self, name):
        with (self.folder / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def json(self, name):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))


@pytest.fixture
def export(tmp_path):
    """Exports the tables and the named formats, or with "all" every format."""
    numbers = count()

    def write(survey, *formats, coordinates=None, shown=(), **options):
        chosen = frozenset(FORMATS if formats == ("all",) else formats)
        names = {each.name: SEAL for each in survey.classes}
        options = ExportOptions(
            chosen,
            coordinates and Protection(coordinates, shown),
            **{"scientific_names": names} | options,
        )
        return Export(export_survey(survey, tmp_path / f"out {next(numbers)}", options))

    return write


@pytest.fixture
def field_survey(plots):
    """`plots` with GPS and dates, a GeoTIFF and a broken file, after some of every kind of review.

    a.jpg ends with 1 bull, 1 cow and 2 pups, b.jpg with 1 bull, and map.tif with 1 cow.
    """
    for second, name in enumerate(["a.jpg", "b.jpg", "north/c.jpg"]):
        exif = Image.Exif()
        gps = {1: "N", 2: (37.0, 6.0, 47.0 + second), 3: "W", 4: (122.0, 19.0, 51.0)}
        exif.get_ifd(0x8825).update(gps)
        exif.get_ifd(0x8769)[0x9003] = f"2026:01:20 10:00:0{second}"
        with Image.open(plots.folder / name) as picture:
            picture.copy().save(plots.folder / name, exif=exif)
    utm_10_north = (1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32610)
    tifffile.imwrite(
        plots.folder / "map.tif",
        np.full((320, 400, 3), 120, np.uint8),
        extratags=[
            (33550, "d", 3, (0.1, 0.1, 0)),
            (33922, "d", 6, (0, 0, 0, 559_400, 4_107_600, 0)),
            (34735, "H", len(utm_10_north), utm_10_north),
        ],
    )
    plots.density("map.tif", [(100, 200, "cow")])
    (plots.folder / "broken.jpg").write_bytes(b"not a photo")
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
        survey.set_setting("reviewer", "Åsa")
        ids = {photo.path: photo.id for photo in survey.photos}
        a, b = ids["a.jpg"], ids["b.jpg"]
        (contested,) = survey.state(a).dots.inside(Area.rectangle(280, 220, 40, 40))
        decide.relabel_dot(survey, a, contested.id, "pup")
        decide.add_dot(survey, a, 150, 250, "bull")
        decide.add_dot(survey, a, 20, 300, "cow")
        decide.undo(survey)
        decide.review_photo(survey, a)
        decide.exclude(survey, b, Area.rectangle(200, 150, 100, 100), "Also in a.jpg")
        set_details(
            survey,
            {
                None: {"site": "Año Nuevo", "frame area (m²)": "50"},
                a: {"plot": "1", "Tide": "low"},
                ids["map.tif"]: {"visit": "2026-01-20"},
            },
        )
        yield survey


@pytest.fixture
def spot_checked():
    """Makes spot checks that agree with the dots as they stand, but for one `missed` in each."""

    def check(survey, number, missed=None):
        random = np.random.default_rng(0)
        while number:
            totals.draw_next(survey, random)
            drawn = checks.current(survey)
            marks = as_they_stand(survey, drawn)
            if not drawn.first:
                number -= 1
                marks += [(drawn.box[0] + 1, drawn.box[1] + 1, missed)] * bool(missed)
            answer_with(survey, drawn, marks)

    return check

"""Each command, start-up included, and each call of the API, at two sizes ten times apart."""

import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

from made_surveys import distinct_copy, large_survey, made_density
from rows import compared

from promview import api
from promview.practice.drawing.quadrat import CLASSES
from promview.practice.survey import TRUTH, draw_quadrats


def seconds(work, repeats=1):
    return min(timeit.repeat(work, number=1, repeat=repeats))


def promview(*words):
    command = [sys.executable, "-m", "promview", *map(str, words)]
    return seconds(partial(subprocess.run, command, check=True, capture_output=True))


def labelled_quadrats(scratch, copies):
    """Twelve drawn quadrats with their labels, so many times over."""
    source, folder = scratch / "quadrats", scratch / f"quadrats-{copies}"
    if not source.exists():
        draw_quadrats(source)
    if not folder.exists():
        header, *labels = (source / TRUTH).read_text().splitlines()
        for copy in range(copies):
            (folder / str(copy)).mkdir(parents=True)
            for photo in source.glob("*.jpg"):
                distinct_copy(photo, folder / str(copy) / photo.name)
        rows = (f"{copy}/{line}" for copy in range(copies) for line in labels)
        (folder / "labels.csv").write_text("\n".join([header, *rows]))
    return folder


def commands(scratch):
    def measured(copies):
        photos = labelled_quadrats(scratch, copies)
        with tempfile.TemporaryDirectory(dir=scratch) as out:
            survey, table, export = (Path(out, n) for n in ("a.promview", "a.csv", "export"))
            counting = "count", photos, "--out", table, "--survey", survey
            return {
                "count": promview(*counting),
                "count, resumed": promview(*counting),
                "evaluate": promview("evaluate", photos, "--json"),
                "import": promview("import", survey, photos / "labels.csv"),
                "dots": promview("dots", survey, "--out", Path(out, "dots.json")),
                "export": promview("export", survey, "--out", export),
                "verify": promview("verify", export),
            }

    small, large = measured(1), measured(10)
    return [
        compared(f"`{name}`, 120 photos beside 12", large[name], small[name], 11, "s")
        for name in small
    ]


def calls(scratch):
    sizes = ((6000, 4000), 5000), ((1900, 1264), 500)
    maps = [made_density(0, *size).values for size in sizes]
    surveys = [large_survey(scratch / str(photos), photos) for photos in (10_000, 1000)]
    return [
        compared(
            "`api.analyse`, 5,000 objects beside 500",
            *(seconds(partial(api.analyse, each, CLASSES), 3) for each in maps),
            11,
        ),
        compared(
            "`api.read_survey`, 10,000 photos beside 1,000",
            *(seconds(partial(api.read_survey, each)) for each in surveys),
            11,
            "s",
        ),
    ]

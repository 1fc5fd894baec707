"""How a survey of 10,000 photos and a million dots compares with one of a tenth of the size."""

import multiprocessing
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter as clock

import psutil
from made_surveys import SEAL_TILES, large_photos, large_survey
from rows import Row, compared

from promview.exchange.export.export import export_survey
from promview.exchange.verify.verify import verify_export
from promview.models.counters.counter import Choice
from promview.practice.survey import draw_quadrats
from promview.survey.counting.jobs import count_survey
from promview.survey.details.fields import set_details
from promview.survey.files.opening import open_survey, snapshot
from promview.survey.learning.switch import set_learning
from promview.survey.review import decide
from promview.survey.review.decisions import SetDetails

SIZES = (10_000, 1_000)


def reviewed_survey(scratch: Path, photos: int) -> Path:
    """With sites and plots, and one settled region a photo, so that the log grows with it too."""
    folder = large_survey(scratch / f"reviewed-{photos}", photos)
    with open_survey(folder, backups=False) as survey:
        if not any(survey.log.live(SetDetails)):
            with survey.step():
                places = {
                    p.id: {"site": f"site {p.position // 500}", "plot": str(p.position // 10)}
                    for p in survey.photos
                }
                set_details(survey, {None: {"frame_area_m2": "1"}, **places})
                for photo in survey.photos:
                    decide.settle(survey, photo.id, survey.state(photo.id).region("0").outline)
        set_learning(survey, False)  # or the first export would do all the learning
        survey.refresh()
    return folder


def time_export(folder: Path) -> tuple[float, float, float]:
    """Seconds to export in the usual formats and to verify, and the most megabytes in use."""
    process, used = psutil.Process(), [0]

    def progress(*_):
        used.append(process.memory_info().rss)

    with tempfile.TemporaryDirectory(dir=folder.parent) as out:
        began = clock()
        with snapshot(folder) as survey:
            export_survey(survey, Path(out), progress=progress)
        exported = clock()
        verdict = verify_export(Path(out), progress=progress)
        assert verdict.intact, verdict.message
        return exported - began, clock() - exported, max(used) / 1e6


def scale(scratch: Path) -> list[Row]:
    folders = [reviewed_survey(scratch, photos) for photos in SIZES]
    # Each in a fresh process, as from the window or the command line.
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        export, verify, memory = zip(*pool.map(time_export, folders), strict=True)
    beside = "10,000 photos, beside 1,000"
    return [
        compared(f"export {beside}", *export, 11, "s"),
        compared(f"verify {beside}", *verify, 11, "s"),
        compared("most memory to export and verify them, beside 1 GB", memory[0], 1000, 1, "MB"),
    ]


def file_size(scratch: Path) -> list[Row]:
    """Real models' results, fully reviewed, beside 5% of the photos or 20 KB a photo."""
    quadrats = scratch / "quadrats"
    if not quadrats.exists():
        draw_quadrats(quadrats)
    cases = [
        ("drawn 2 MP quadrats", "meadow", quadrats),
        ("drawn 24 MP quadrats", "meadow", large_photos(scratch / "six-large", 6)),
        ("500-pixel seal tiles", "seals", SEAL_TILES),
    ]
    table = []
    for name, model, source in cases:
        if not source.is_dir():
            continue
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            for photo in source.rglob("*.jpg"):
                shutil.copyfile(photo, Path(folder, photo.name))
            with open_survey(Path(folder), backups=False) as survey:
                count_survey(survey, Choice(model))
                for photo in survey.photos:
                    decide.review_photo(survey, photo.id)
                photos = list(survey.photos)
                ours = survey.path.stat().st_size / 1e3 / len(photos)
        allowed = max(0.05 * sum(photo.bytes for photo in photos) / 1e3 / len(photos), 20)
        work = f"survey file a photo, {len(photos)} {name}, beside its allowance"
        table.append(compared(work, ours, allowed, 1, "KB"))
    return table

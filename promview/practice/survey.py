"""The practice survey: drawn quadrats, with their true heads, in the user's promview folder."""

import csv
import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from promview.files import data_folder, replacing
from promview.survey.files.opening import create_survey
from promview.survey.store.database import SUFFIX
from promview.survey.survey import Survey

MODEL = "meadow"
SEEDS = tuple(range(1, 13))
SIZE = 1500, 1500
TRUTH = "labels.csv"
_DESCRIPTION = 0x010E  # the EXIF tag


def practice_folder() -> Path:
    return data_folder() / "Practice quadrats (drawn)"


def is_practice(survey: Survey) -> bool:
    folder = survey.folder.resolve()
    return folder == practice_folder().resolve() and (folder / TRUTH).is_file()


def create_practice_survey(
    progress: Callable[[float], object] = lambda share: None, afresh: bool = False
) -> Path:
    """The file of the latest attempt, or with `afresh` of a new one. Nothing is counted here."""
    folder = practice_folder()
    if not all((folder / name).is_file() for name in (TRUTH, *map(_photo_name, SEEDS))):
        draw_quadrats(folder, progress, as_in_the_field=True)
    later = (folder / f"attempt {number}{SUFFIX}" for number in itertools.count(2))
    latest = None
    for file in itertools.chain([folder / f"survey{SUFFIX}"], later):
        if not file.exists():
            break
        latest = file
    if latest and not afresh:
        return latest
    create_survey(folder, file).close()
    return file


def draw_quadrats(
    folder: Path,
    progress: Callable[[float], object] = lambda share: None,
    as_in_the_field: bool = False,
) -> None:
    """Write the pictures, and last of all their labels.

    `as_in_the_field` adds species that the model has no name for, and moves the frame about.
    """
    # Imported here because they would slow every launch.
    from PIL import Image

    from promview.practice.drawing.quadrat import Head, draw_quadrat

    def draw(seed: int) -> tuple[Head, ...]:
        quadrat = (
            draw_quadrat(seed, SIZE, unknown=True, hand_held=True)
            if as_in_the_field
            else draw_quadrat(seed)
        )
        exif = Image.Exif()
        exif[_DESCRIPTION] = "Drawn by promview for practice. Not a photo."
        with replacing(folder / _photo_name(seed)) as scratch:
            Image.fromarray(quadrat.pixels).save(scratch, quality=92, exif=exif)
        return quadrat.heads

    rows: list[list[object]] = [["image", "class", "x1", "y1", "x2", "y2"]]
    with ThreadPoolExecutor(2) as pool:
        for done, (seed, heads) in enumerate(zip(SEEDS, pool.map(draw, SEEDS), strict=True), 1):
            for head in heads:
                box = [at + way * head.size / 2 for way in (-1, 1) for at in (head.x, head.y)]
                rows.append([_photo_name(seed), head.class_name, *(round(e, 1) for e in box)])
            progress(done / len(SEEDS))
    with replacing(folder / TRUTH) as scratch, scratch.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def _photo_name(seed: int) -> str:
    return f"drawn quadrat {SEEDS.index(seed) + 1}.jpg"

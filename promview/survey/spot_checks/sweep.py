"""The backbone's sweep for likely objects that have no dot, which the draw then favours."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np

from promview.arrays import Floats
from promview.confidence.sampling.undotted import FEWEST_DOTS, Window, undotted
from promview.errors import PromviewError
from promview.geometry import in_box
from promview.processes import Send, run_in_child
from promview.survey.files.opening import reading
from promview.survey.review.dots import positions
from promview.survey.review.scope import Scope
from promview.survey.spot_checks.cells import PhotoCells
from promview.survey.statuses import FileStatus
from promview.survey.store.log import digest_of
from promview.survey.survey import Survey

MOST_TOKENS = 250_000  # about two minutes. A larger survey is swept in part, by whole photos.
_LEAST = 1.0  # objects in a cell; less is as likely to be noise
_SETTING = "sweep"

# By swept photo's id, a row for each cell with likely objects: its x and y, those, and its dots.
Likely = dict[str, list[list[float]]]
View = list[tuple[Floats, Floats]]  # the places and tokens of each of a photo's windows


@dataclass(frozen=True, eq=False)
class Ground:
    """What the sweep needs of one photo."""

    photo: str
    path: Path
    size: tuple[int, int]
    object_size: float
    dots: Floats  # [N, 2]
    scope: Scope
    cells: PhotoCells


def subject(survey: Survey) -> str:
    """Names what a sweep is of. Empty where there are too few dots to learn a look from."""
    run, sums = survey.run(), survey.summaries.sums().values()
    if run is None or sum(count for count, _, _ in sums) < FEWEST_DOTS:
        return ""
    return digest_of([run.id, survey.store.results.last])[:16]


def is_due(survey: Survey) -> bool:
    return subject(survey) not in ("", survey.setting(_SETTING, {}).get("subject"))


def keep(survey: Survey, of: str, likely: Likely) -> None:
    survey.set_setting(_SETTING, {"subject": of, "likely": likely})


def kept(survey: Survey) -> Likely:
    likely: Likely = survey.setting(_SETTING, {}).get("likely", {})
    return likely


def in_cells(rows: Sequence[Sequence[float]], own: PhotoCells) -> Floats:
    """[N] one photo's likely objects, less any dots that have come since the sweep."""
    if not rows:
        return np.zeros(len(own.boxes))
    likely, (x, y, seen, dots) = np.zeros(len(own.boxes)), np.transpose(rows)
    left, top, right, bottom = own.boxes.T[..., None]
    cell, row = np.nonzero((left <= x) & (x < right) & (top <= y) & (y < bottom))
    since = (own.cells.dots + own.cells.confirmed).sum(axis=1)[cell] - dots[row]
    np.add.at(likely, cell, (seen[row] - since.clip(0)).clip(0))
    return likely


def grounds(survey: Survey) -> Iterator[Ground]:
    """A fair sample of the photos with unsettled cells, as ids are hashes."""
    tokens = 0.0
    for key, packed in sorted(survey.summaries.cells()):
        photo, state = survey.photos[key], survey.state(key)
        if state.proposal and photo.file == FileStatus.PRESENT:
            size, dots = state.proposal.object_size, positions(state.dots.all())
            cells = PhotoCells.unpack(packed)
            yield Ground(
                key, survey.folder / photo.path, state.size, size, dots, state.scope, cells
            )
            if (tokens := tokens + np.prod(state.size) / size**2) > MOST_TOKENS:
                return


def look(photos: Sequence[Ground], progress: Callable[[float], object] = float) -> Likely:
    """`progress` is told the share that is done."""
    views = []
    for ground in photos:
        views.append(view(ground))
        progress(len(views) / len(photos))
    return judge(photos, views)


def view(ground: Ground) -> View:
    """This needs torch. A photo that cannot be read is still drawn, as if nothing was seen."""
    from promview.models.backbone.sweep import sweep

    try:
        return list(sweep(ground.path, ground.size, ground.object_size, MOST_TOKENS))
    except PromviewError:
        return []


def judge(photos: Sequence[Ground], views: Sequence[View]) -> Likely:
    from scipy.spatial import KDTree  # too slow for launch

    windows = []
    for ground, own in zip(photos, views, strict=True):
        dots = KDTree(ground.dots)
        windows += [Window(tokens, dots.query(xy)[0] / ground.object_size) for xy, tokens in own]
    if (found := undotted(windows)) is None:
        return {}
    objects, likely = iter(found), {}
    for ground, own in zip(photos, views, strict=True):
        if own:
            seen = np.vstack([np.c_[xy, next(objects)] for xy, _ in own])
            likely[ground.photo] = _by_cell(ground, seen[seen[:, 2] > 0])
    return likely


def catch_up(survey: Survey) -> None:
    """Sweep here and now, if that is due."""
    if is_due(survey):
        keep(survey, subject(survey), look(list(grounds(survey))))


def look_in_child(file: Path, progress: Callable[[float], object], kill: Event) -> Likely:
    work = partial(_look, file)
    return run_in_child("The search for undotted objects", work, progress, niceness=5, kill=kill)


def _look(file: Path, send: Send) -> Likely:
    with reading(file) as survey:
        photos = list(grounds(survey))
    return look(photos, send)


def _by_cell(ground: Ground, seen: Floats) -> list[list[float]]:
    seen, cells = seen[ground.scope.contains(seen[:, :2])], ground.cells.cells
    rows = [
        [*(box[:2] + box[2:]) / 2, seen[in_box(seen[:, :2], box), 2].sum(), dots.sum()]
        for box, dots in zip(ground.cells.boxes, cells.dots + cells.confirmed, strict=True)
    ]
    return [np.round(row, 1).tolist() for row in rows if row[2] >= _LEAST]

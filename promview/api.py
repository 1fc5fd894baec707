"""promview for notebooks: prominence and regions from an array, and the counts in a survey.

Positions are upright pixels. Bad input raises `PromviewError`, with a plain message.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from promview.arrays import Floats
from promview.confidence import prominence as method
from promview.confidence.density import Density
from promview.confidence.proposal import REASONS
from promview.confidence.regions import propose
from promview.errors import PromviewError
from promview.exchange.labels import writing
from promview.exchange.labels.examples import learn, marked_in, model_name, read_examples
from promview.exchange.tables.answers import answer_rows, change_rows, public_answers
from promview.exchange.tables.counts import CountRows
from promview.exchange.tables.csv_files import Cell
from promview.files import check_links
from promview.models.cards.catalogue import open_counter
from promview.models.cards.suitability import fitting_model
from promview.models.counters.counter import Choice
from promview.models.counters.foreign_maps import check_classes, cleaned
from promview.models.counters.scale_finding import find_scales, scaled, warn_of
from promview.models.learning.options import Training
from promview.survey.details import overlaps
from promview.survey.estimates.groupings import SURVEY
from promview.survey.estimates.sums import Sums
from promview.survey.files.relinking import as_it_stands

__all__ = [
    "Analysis",
    "Dot",
    "PromviewError",
    "Region",
    "SurveyCounts",
    "analyse",
    "count_photo",
    "learn_examples",
    "prominence",
    "read_survey",
]


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    class_name: str


@dataclass(frozen=True, eq=False)
class Region:
    x: float  # the densest place
    y: float
    outline: Floats  # [corners, 2]
    mass: dict[str, float]  # by class
    rival_mass: float
    contested: tuple[str, ...]  # the classes that compete here, if any do
    reason: str | None  # why it is in the review queue, if it is
    dots: list[Dot]


@dataclass(frozen=True, eq=False)
class Analysis:
    """What promview makes of one density. The counts are by class."""

    classes: tuple[str, ...]
    density: Floats  # [classes, rows, columns]
    count: dict[str, int]
    raw_count: dict[str, float]
    filtered_count: dict[str, float]
    contested_mass: dict[str, float]
    dots: list[Dot]
    regions: list[Region]  # the review queue first, in its order
    scale: float = 1.0  # objects were found to be this many times as wide as the model expects

    @property
    def prominence(self) -> Floats:
        """ρ, in the shape of `density`."""
        return method.prominence(self.density)

    @property
    def rival(self) -> Floats:
        """[rows, columns]: the density that is not the local winner's."""
        return method.rival(self.density)


@dataclass(frozen=True)
class SurveyCounts:
    """A survey as it stood when it was read. `pandas.DataFrame` takes each table as it is."""

    classes: tuple[str, ...]
    # Corrected counts by class. None where no photo has one, or plots were visited again.
    totals: dict[str, int | None]
    counts: list[dict[str, Cell]]  # the rows of counts.csv, with None for an empty cell
    dots: list[dict[str, Cell]]  # image, class, x, y, origin, checked
    uncounted: dict[str, int]  # by class: the photos that its total lacks
    visits: dict[str, dict[str, int | None]]  # each visit's totals, where plots were visited again
    answers: list[dict[str, Cell]] = field(default_factory=list)  # the rows of answers.csv
    changes: list[dict[str, Cell]] = field(default_factory=list)  # the rows of changes.csv
    notes: list[str] = field(default_factory=list)  # on ground counted twice, and missing answers


def prominence(density: ArrayLike) -> Floats:
    """ρ for density [classes, rows, columns]: each class over the strongest; 0 on empty ground."""
    return method.prominence(_checked(density))


def analyse(
    density: ArrayLike,
    classes: Sequence[str],
    *,
    size: tuple[int, int] | None = None,
    object_size: float | None = None,
) -> Analysis:
    """Counts, dots and regions for any counter's density [classes, rows, columns].

    `size` is the photo's width and height, where the map is coarser than the photo.
    `object_size` is a typical object's width in its pixels; without it, that is estimated.
    """
    values, names = _checked(density), check_classes(classes, "The list of classes")
    if len(values) != len(names):
        raise PromviewError(f"The density has {len(values)} channels, for {len(names)} classes.")
    size = size or (values.shape[2], values.shape[1])
    if min(size) < 1 or not (object_size is None or 0 < object_size < np.inf):
        raise PromviewError("The photo’s size and the object size must be above 0.")
    return _analysis(Density(values, size, object_size), names, {})


def count_photo(
    photo: str | PathLike[str],
    model: str | PathLike[str] | None = None,
    *,
    object_size: float | None = None,
    examples: Mapping[str, Iterable[ArrayLike]] | None = None,
) -> Analysis:
    """Count one photo with a model's name, a model file or an ONNX file, or the one that fits.

    `examples` marks a few objects of each class in the photo, as (x, y) or (x1, y1, x2, y2). Those
    classes are then counted: alone, or beside the classes of `model` if one is given.
    """
    path, base = Path(photo), None if model is None else str(model)
    if examples is None:
        name = base or fitting_model([path], object_size)
        if name is None:
            raise PromviewError(f"No model here fits {path.name}. Name one, or give examples.")
        counter = open_counter(Choice(name, object_size=object_size))
    else:
        training = Training("examples", base=base, object_size=object_size)
        with TemporaryDirectory(prefix="promview-") as scratch:
            taught = learn([marked_in(path, examples)], Path(scratch), training)
            counter = open_counter(Choice(str(taught)))
    warn_of(scales := find_scales(counter, [path]))
    density = scaled(counter, scales[0]).density(path.parent, path.name)
    found = _analysis(density, counter.card.classes, counter.card.calibration)
    return replace(found, scale=scales[0].factor)


def learn_examples(
    folder: str | PathLike[str],
    examples: str | PathLike[str],
    out: str | PathLike[str],
    *,
    base: str | PathLike[str] | None = None,
    object_size: float | None = None,
) -> Path:
    """Make a model for `count_photo` from a label file of a few objects in the folder's photos.

    It is written into the folder `out`, and its path returned. `base` is a model to add to.
    """
    photos, start = read_examples(Path(examples), Path(folder)), None if base is None else str(base)
    name = model_name(photos, start, object_size)
    return learn(photos, Path(out), Training(name, base=start, object_size=object_size))


def read_survey(path: str | PathLike[str]) -> SurveyCounts:
    """Read a survey file, or a folder's survey. It is not changed, and may be open elsewhere."""
    check_links(Path(path))
    with as_it_stands(Path(path)) as survey:
        sums, classes = Sums(survey), survey.classes
        answers = public_answers(survey)
        public = answers.counts.grouped(SURVEY).visits  # in the same order of time
        totals = {
            visit: {each.name: sums.of(photos, each.id).count for each in classes}
            for visit, photos in zip(public, sums.by_visit().values(), strict=True)
        }
        rows = list(answer_rows(answers))
        return SurveyCounts(
            tuple(each.name for each in survey.classes),
            totals.pop("", dict.fromkeys(each.name for each in classes)),
            list(CountRows(survey)),
            list(writing.dot_rows(survey, writing.counted_dots(survey), empty_photos=False)),
            {each.name: sums.of(sums.photos, each.id).uncounted for each in classes},
            totals,
            rows,
            list(change_rows(rows)),
            [*overlaps.notes(survey), *answers.notes],
        )


def _checked(density: ArrayLike) -> Floats:
    values = np.array(density)  # a copy, because negative values are clipped in place
    if values.ndim != 3 or not values.size or values.dtype.kind not in "fiu":
        raise PromviewError(
            f"The density must be numbers in the shape [classes, rows, columns], "
            f"not {values.dtype} in the shape {list(values.shape)}."
        )
    return cleaned(values, "The density")


def _analysis(density: Density, classes: tuple[str, ...], calibration: dict[str, Any]) -> Analysis:
    def by_class(values: Any) -> dict[str, Any]:
        return dict(zip(classes, values.tolist(), strict=True))

    found = propose(density, calibration)
    dots = [
        Dot(x, y, classes[channel])
        for (x, y), channel in zip(found.dot_xy.tolist(), found.dot_class, strict=True)
    ]
    homes: list[list[Dot]] = [[] for _ in found.peak]
    for dot, region in zip(dots, found.dot_region, strict=True):
        homes[region].append(dot)
    regions = [
        Region(
            float(found.peak[index, 0]),
            float(found.peak[index, 1]),
            np.array(found.outline(index).corners),
            by_class(found.mass[index]),
            float(found.rival[index]),
            tuple(classes[channel] for channel in np.flatnonzero(found.contested[index])),
            REASONS[found.reason[index]] if found.queued[index] else None,
            homes[index],
        )
        for index in np.lexsort((-found.priority, ~found.queued)).tolist()
    ]
    raw, filtered = method.masses(density.values)
    return Analysis(
        classes,
        density.values,
        by_class(np.bincount(found.dot_class, minlength=len(classes))),
        by_class(raw),
        by_class(filtered),
        by_class((raw - filtered).clip(min=0)),
        dots,
        regions,
    )

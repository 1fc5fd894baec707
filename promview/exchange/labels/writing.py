"""A survey's dots as CSV, DotDotGoose or COCO. Reading the file back gives the same dots."""

import csv
import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from promview.errors import PromviewError
from promview.exchange.export.redaction import Redaction
from promview.exchange.labels.dotdotgoose import SPLIT, pnt_files
from promview.exchange.labels.json_formats import OUR_COCO
from promview.exchange.labels.marks import LOOKED_FOR
from promview.exchange.labels.placing import DECIMALS
from promview.exchange.outputs import check_replaceable, output
from promview.exchange.tables.csv_files import Cell, write_table
from promview.photos.reading import read_info, to_stored
from promview.survey.review.dots import Dot, positions
from promview.survey.store.photo_table import Photo
from promview.survey.survey import Survey

DOT_FORMATS = {".csv": "CSV", ".pnt": "DotDotGoose", ".json": "COCO"}

Dotted = Iterable[tuple[Photo, list[Dot]]]


def write_dots(
    survey: Survey,
    path: Path,
    progress: Callable[[float], None] = lambda share: None,
    replace: bool = False,
    agreed: bool = False,
) -> list[Path]:
    """Write the dots that count, in the format that the file's suffix names. Returns the files.

    With `replace`, they replace any file. `agreed` says that only of `path` itself.
    """
    suffix = path.suffix.lower()
    if suffix not in DOT_FORMATS:
        formats = ", ".join(f"{suffix} for {name}" for suffix, name in DOT_FORMATS.items())
        raise PromviewError(f"Cannot tell which format {path.name} should have. Use {formats}.")
    check_replaceable(path, "dots", replace or agreed)
    survey.refresh()
    dotted = counted_dots(survey, progress)
    if suffix == ".csv":
        dotted = list(dotted)
        named = {dot.class_id for _, dots in dotted for dot in dots}
        own = {photo.path: _looked_for(survey, photo, named) for photo, _ in dotted}
        cells = {image: _in_one_cell(names) for image, names in own.items() if names}
        columns = ("image", "class", "x", "y", "origin", "checked", *[LOOKED_FOR] * bool(cells))
        rows = dot_rows(survey, dotted, empty_photos=True)
        if cells:
            rows = (row | {LOOKED_FOR: cells.get(str(row["image"]))} for row in rows)
        with output(path, "dots", replace or agreed) as file:
            write_table(file, columns, rows)
        return [path]
    contents = (
        _by_folder(survey, dotted, path) if suffix == ".pnt" else {path: _coco(survey, dotted)}
    )
    allowed = {target: replace or (agreed and target == path) for target in contents}
    for target in contents:
        check_replaceable(target, "dots", allowed[target])
    for target, content in contents.items():
        with output(target, "dots", allowed[target]) as file:
            # Plain ASCII, because other tools open JSON in the system's own encoding.
            file.write_text(json.dumps(content), encoding="ascii")
    return list(contents)


def written(files: list[Path]) -> str:
    """What to tell the surveyor about `write_dots`'s files."""
    if len(files) == 1:
        return f"Wrote {files[0]}"
    return (
        f"Wrote {files[0]} and {len(files) - 1:,} more, such as {files[1]}: one for each "
        "subfolder, since DotDotGoose opens only the photos beside its file."
    )


def counted_dots(survey: Survey, progress: Callable[[float], None] = lambda share: None) -> Dotted:
    """Each photo that has a count or a dot, with its dots inside the frame."""
    total = len(survey.photos)
    for photo in survey.photos:
        progress(photo.position / total)
        state = survey.state(photo.id)
        dots = state.dots.all()
        dots = [
            dots[index] for index in np.flatnonzero(state.whole_scope.contains(positions(dots)))
        ]
        if photo.has_count or (dots and photo.excluded is None):
            yield photo, dots


def dot_rows(survey: Survey, dotted: Dotted, empty_photos: bool) -> Iterator[dict[str, Cell]]:
    names = survey.class_table.names()
    for photo, dots in dotted:
        if empty_photos and not dots:
            yield {"image": photo.path}
        for dot in dots:
            yield {
                "image": photo.path,
                "class": names[dot.class_id],
                "x": dot.x,
                "y": dot.y,
                "origin": dot.origin,
                "checked": dot.checked,
            }


def _looked_for(survey: Survey, photo: Photo, named: set[str]) -> list[str] | None:
    """The names of the classes that a photo has a count of, unless those are the file's own."""
    counted = survey.tallies(photo.id).keys() - survey.dropped
    return None if counted == named else [c.name for c in survey.classes if c.id in counted]


def _in_one_cell(names: list[str]) -> str:
    csv.writer(cell := io.StringIO(), delimiter="|", lineterminator="").writerow(names)
    return cell.getvalue()


def _by_folder(survey: Survey, dotted: Dotted, path: Path) -> dict[Path, dict[str, Any]]:
    photos = list(dotted)
    files = pnt_files(path, survey.folder, (photo.path for photo, _ in photos))
    groups = defaultdict[Path, list[tuple[Photo, list[Dot]]]](list, {path: []})
    for photo, dots in photos:
        groups[files[photo.path]].append((photo, dots))
    redaction = Redaction(survey)
    contents = {file: _dotdotgoose(survey, group, redaction) for file, group in groups.items()}
    if len(contents) > 1:
        contents[path]["metadata"][SPLIT] = True
    return contents


def _dotdotgoose(survey: Survey, dotted: Dotted, redaction: Redaction) -> dict[str, Any]:
    names, folder = survey.class_table.names(), survey.folder
    points: dict[str, dict[str, list[dict[str, float]]]] = {}
    places, looked_for, unchecked = {}, {}, 0
    for photo, dots in dotted:
        name = photo.path.rpartition("/")[2]
        # Empty lists tell a photo that holds nothing from one that nobody has opened.
        empty = () if dots else survey.tallies(photo.id)
        by_class = points[name] = {each.name: [] for each in survey.classes if each.id in empty}
        if own := _looked_for(survey, photo, {each.id for each in survey.classes}):
            looked_for[name] = own
        unchecked += sum(not dot.checked for dot in dots)
        xy = positions(dots)
        if dots:
            try:
                info = read_info(folder / photo.path)
            except PromviewError as error:
                raise PromviewError(
                    f"DotDotGoose’s points depend on how {photo.path} is stored. {error}"
                ) from error
            xy = to_stored(xy, info).round(DECIMALS) if info.orientation > 1 else xy
        for dot, (x, y) in zip(dots, xy.tolist(), strict=True):
            by_class.setdefault(names[dot.class_id], []).append({"x": x, "y": y})
        if position := redaction.blur.position(photo.latitude, photo.longitude):
            places[name] = {"x": str(position[1]), "y": str(position[0])}
    metadata = {"survey_id": redaction.title(), "coordinates": places, "unchecked": unchecked}
    return {
        "classes": [each.name for each in survey.classes],
        "points": points,
        "colors": {each.name: list(bytes.fromhex(each.colour[1:])) for each in survey.classes},
        "metadata": metadata | ({LOOKED_FOR: looked_for} if looked_for else {}),
    }


def _coco(survey: Survey, dotted: Dotted) -> dict[str, Any]:
    """A dot is a single keypoint, in a box without extent: its object's outline is not known."""
    numbers = {each.id: number for number, each in enumerate(survey.classes, 1)}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, (photo, dots) in enumerate(dotted, 1):
        images.append(
            {"id": number, "file_name": photo.path, "width": photo.width, "height": photo.height}
        )
        if own := _looked_for(survey, photo, set(numbers)):
            images[-1][LOOKED_FOR] = own
        for dot in dots:
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": numbers[dot.class_id],
                    "bbox": [dot.x, dot.y, 0, 0],
                    "area": 0,
                    "iscrowd": 0,
                    "keypoints": [dot.x, dot.y, 2],
                    "num_keypoints": 1,
                    "attributes": {"origin": dot.origin, "checked": dot.checked},
                }
            )
    categories = [
        {"id": numbers[each.id], "name": each.name, "keypoints": ["centre"], "skeleton": []}
        for each in survey.classes
    ]
    return {
        "info": {"description": f"{OUR_COCO} in {Redaction(survey).title()}"},
        "licenses": [],
        "images": images,
        "annotations": annotations,
        "categories": categories,
    }

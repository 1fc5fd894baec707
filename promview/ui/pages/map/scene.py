"""What the map shows of one sheet, in the map's own pixels. It is read on a thread."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from promview.arrays import Floats
from promview.geometry import Area, Box, Point, around, pieces
from promview.photos.placing.poses import project, to_metres
from promview.survey.details import boundaries, map_sheets, overlaps, placing
from promview.survey.details.boundaries import Held
from promview.survey.details.map_sheets import Patch, Sheet
from promview.survey.survey import Survey
from promview.ui.canvas.dots import Dots
from promview.ui.survey_photos import NO_CLASS

SIDE = 3000  # pixels along a mosaic
_MARGIN = 0.06  # of that, so that a boundary can go round it all
_CLOSE_UP = 0.15  # of a photo: what a click opens


@dataclass(frozen=True, eq=False)
class Scene:
    sheet: Sheet
    patches: list[Patch]
    matrix: Floats  # [3, 3] from the sheet's plane to the map's pixels
    size: tuple[int, int]
    metre: float | None  # pixels
    dots: Dots
    reviewed: list[Area]
    gaps: list[Area]
    unplaced: Floats  # [N, 2] where those photos were taken
    whole: Held
    held: list[Held]

    @property
    def is_orthomosaic(self) -> bool:
        return len(self.patches) == 1 and not self.sheet.is_points

    def on_map(self, area: Area) -> Area:
        return Area.of(project(self.matrix, np.array(area.corners)))

    def on_plane(self, xy: Floats) -> Floats:
        return project(np.linalg.inv(self.matrix), xy)

    def place(self, point: Point) -> tuple[str, Box | None] | None:
        """The photo that counts the ground at a point of the map, and a box round it there."""
        ground = self.on_plane(np.array([point]))
        apart = shapely.distance([patch.own for patch in self.patches], shapely.Point(ground[0]))
        nearest = int(np.nan_to_num(apart, nan=np.inf).argmin())
        photo, pose = self.patches[nearest].photo, self.patches[nearest].pose
        if not apart[nearest] * _scale(self.matrix) < max(self.size) / 100:
            return None
        if pose is None:
            return photo.id, None
        x, y = pose.to_pixels(ground)[0].tolist()
        return photo.id, around((x, y, x, y), min(_CLOSE_UP * max(pose.size), 800))


@dataclass(frozen=True)
class Reading:
    sheets: list[Sheet]
    scene: Scene | None
    notes: list[str]


def read(survey: Survey, key: str | None) -> Reading:
    """The sheet with this key, or else the first."""
    sheets = map_sheets.sheets(survey)
    sheet = next((each for each in sheets if each.key == key), sheets[0] if sheets else None)
    return Reading(sheets, _scene(survey, sheet) if sheet else None, overlaps.notes(survey))


def _scene(survey: Survey, sheet: Sheet) -> Scene | None:
    patches, origin = list(map_sheets.patches(survey, sheet)), map_sheets.origin_of(survey, sheet)
    if not patches:
        return None
    matrix, size = _fitted(patches)

    def outlines(shape: Any) -> list[Area]:
        return pieces(shapely.transform(shape, lambda xy: project(matrix, xy)))

    classes, counted = survey.classes, [patch for patch in patches if patch.photo.has_count]
    counts = Counter[str]()
    for patch in counted:
        counts.update({k: t.count for k, t in survey.summaries.tallies(patch.photo.id).items()})
    kinds = {each.id: place for place, each in enumerate(classes)}
    colours, keys = [*(c.colour for c in classes), NO_CLASS], [*(c.key for c in classes), ""]
    if sheet.is_points:
        xy = shapely.get_coordinates([patch.own for patch in patches])
        commonest = (survey.summaries.tallies(patch.photo.id).items() for patch in patches)
        ids = [
            max(((t.count, k) for k, t in each if t.count), default=(0, ""))[1]
            for each in commonest
        ]
        checked, width = [p.photo.status == "fully reviewed" for p in patches], float(SIDE)
        keys = [""] * len(keys)
    else:
        xy = np.concatenate([patch.places for patch in patches])
        ids = [dot.class_id for patch in patches for dot in patch.dots]
        checked = [dot.checked for patch in patches for dot in patch.dots]
        # Smaller in a crowd, where rings would hide the ground.
        width = 0.5 * float(np.sqrt(size[0] * size[1] / (len(xy) + 1)))
    kind = np.array([kinds.get(each, len(classes)) for each in ids], int)
    lost = [i for unplaced, _ in survey.setting(placing.PLACED, {}).values() for i in unplaced]
    located = [p for i in lost if (p := survey.photos[i]).latitude is not None and p.has_count]
    degrees = np.array([map_sheets.position(photo) for photo in located]).reshape(-1, 2)
    area = sum(patch.own.area for patch in counted) if origin else 0
    sizes = [1.0 if sheet.is_points else patch.own.area for patch in counted]
    return Scene(
        sheet,
        patches,
        matrix,
        size,
        _scale(matrix) if origin else None,
        Dots(project(matrix, xy), kind, np.array(checked, bool), colours, keys, width),
        [part for patch in patches for part in outlines(patch.reviewed)],
        outlines(map_sheets.gaps(patches)) if len(patches) > 1 else [],
        project(matrix, to_metres(degrees, origin)) if origin else np.zeros((0, 2)),
        Held(
            "All", Area(()), counts, area or None, None, boundaries.sought(survey, counted, sizes)
        ),
        boundaries.held(survey, sheet, patches),
    )


def _fitted(patches: list[Patch]) -> tuple[Floats, tuple[int, int]]:
    """North is up, but an orthomosaic keeps its own pixels."""
    if len(patches) == 1 and (pose := patches[0].pose):
        (across, down), side = pose.size, max(pose.size)
        to_pixels = np.array([[side, 0, across / 2], [0, side, down / 2], [0, 0, 1]])
        return to_pixels @ np.linalg.inv(pose.matrix), pose.size
    west, south, east, north = shapely.total_bounds([patch.own for patch in patches]).tolist()
    span = max(east - west, north - south, 20.0 * (patches[0].pose is None))
    scale = SIDE * (1 - 2 * _MARGIN) / span
    width, height = (
        max(way * scale + 2 * _MARGIN * SIDE, SIDE / 4) for way in (east - west, north - south)
    )
    left, top = width / 2 - scale * (west + east) / 2, height / 2 + scale * (south + north) / 2
    return np.array([[scale, 0, left], [0, -scale, top], [0, 0, 1]]), (round(width), round(height))


def _scale(matrix: Floats) -> float:
    return float(np.sqrt(abs(np.linalg.det(matrix[:2, :2]))))

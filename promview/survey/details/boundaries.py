"""Boundaries that are drawn on the map, and what each holds.

A corner is kept as a place beside its nearest photo. So the log holds no coordinates, and a
boundary stays on its ground when the flight is placed afresh.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import shapely

from promview.arrays import Floats
from promview.documents import one_line
from promview.errors import PromviewError
from promview.geometry import Area
from promview.photos.placing.poses import Pose, to_lon_lat, to_metres
from promview.survey.details.map_sheets import Patch, Sheet, origin_of, pose_of, position
from promview.survey.review.decisions import Boundary
from promview.survey.survey import Survey


@dataclass(frozen=True)
class Held:
    """What one boundary holds of one sheet."""

    name: str
    outline: Area  # on the sheet's plane
    counts: Counter[str]  # by class id
    area_m2: float | None  # of the counted ground inside it
    covered: float | None  # the share of it that is counted ground; None among points
    sought: dict[str, float]  # by class id, the share of that ground where it was looked for
    dots: dict[str, set[str] | None] = field(default_factory=dict)  # ids by photo; None for all

    def of_class(self, class_id: str) -> tuple[int | None, float | None, float | None]:
        """Its count, `area_m2` and `covered`. It has no count where nobody looked for it."""
        share, count = self.sought.get(class_id, 0), self.counts[class_id]
        area, covered = self.area_m2 and self.area_m2 * share, self.covered and self.covered * share
        return count if share or count else None, area or None, covered


def sought(survey: Survey, patches: list[Patch], sizes: list[float]) -> dict[str, float]:
    """`Held.sought`, of ground with so much in each patch."""
    found = defaultdict[str, float](float)
    for patch, size in zip(patches, sizes, strict=True):
        for class_id in survey.summaries.tallies(patch.photo.id) if size else ():
            found[class_id] += size
    return {class_id: round(size / sum(sizes), 9) for class_id, size in found.items()}


def boundaries(survey: Survey) -> dict[str, Boundary]:
    latest = {entry.decision.name: entry.decision for entry in survey.log.live(Boundary)}
    return {name: boundary for name, boundary in latest.items() if boundary.corners}


def draw(survey: Survey, name: str, outline: Area, patches: list[Patch]) -> None:
    """`outline` is on the plane of a sheet with these patches."""
    if not (name := one_line(name)):
        raise PromviewError("A boundary needs a name.")
    if name in boundaries(survey):
        raise PromviewError(f"There is a boundary called {name} already.")
    frames = np.array(
        [_frame(p.pose) if p.pose else (complex(p.own.x, p.own.y), 1) for p in patches]
    )
    corners = []
    for corner in (complex(*xy) for xy in outline.corners):
        nearest = int(np.abs(frames[:, 0] - corner).argmin())
        beside = complex((corner - frames[nearest, 0]) / frames[nearest, 1])
        corners.append((patches[nearest].photo.id, round(beside.real, 6), round(beside.imag, 6)))
    survey.record(Boundary(name, tuple(corners), in_metres=patches[0].pose is None))


def remove(survey: Survey, name: str) -> None:
    survey.record(Boundary(name, ()))


def held(survey: Survey, sheet: Sheet, patches: list[Patch]) -> list[Held]:
    """For each boundary that lies on the sheet, wherever it was drawn."""
    found, origin = [], origin_of(survey, sheet)
    counted = [patch for patch in patches if patch.photo.has_count]
    for name, boundary in boundaries(survey).items():
        if (corners := _corners(survey, boundary, sheet)) is None:
            continue
        outline, counts, dots = Area.of(corners), Counter[str](), dict[str, set[str] | None]()
        shape = outline.shape
        if not shapely.intersects(shape, [patch.own for patch in patches]).any():
            continue
        for patch in counted:
            inside = list(compress(patch.dots, outline.contains(patch.places)))
            counts.update(dot.class_id for dot in inside)
            dots[patch.photo.id] = {dot.id for dot in inside}
            if sheet.is_points and shape.intersects(patch.own):
                dots[patch.photo.id] = None
                tallies = survey.summaries.tallies(patch.photo.id)
                counts.update({class_id: tally.count for class_id, tally in tallies.items()})
        parts = [shape & patch.own for patch in counted]
        area = sum(part.area for part in parts)
        sizes = [float(not part.is_empty) if sheet.is_points else part.area for part in parts]
        covered = None if sheet.is_points else min(area / shape.area, 1)
        area_m2, looked = area if origin and area else None, sought(survey, counted, sizes)
        found.append(Held(name, outline, counts, area_m2, covered, looked, dots))
    return found


def _frame(pose: Pose) -> tuple[complex, complex]:
    """The photo's middle on the plane, and the way from there to its right edge."""
    middle, right = pose.on_plane(np.array(pose.size) * [[0.5, 0.5], [1, 0.5]]) @ [1, 1j]
    return middle, right - middle


def _corners(survey: Survey, boundary: Boundary, sheet: Sheet) -> Floats | None:
    own, origin, corners = {photo.id for photo in sheet.photos}, origin_of(survey, sheet), []
    flights = survey.store.footprints.flights()
    for photo_id, along, across in boundary.corners:
        photo = survey.photos.get(photo_id)
        pose = pose_of(survey, photo) if photo and not boundary.in_metres else None
        if not (photo and (pose or boundary.in_metres)):
            return None
        middle, unit = _frame(pose) if pose else (0, 1)
        at = middle + unit * complex(along, across)
        corner, drawn_from = (
            np.array([[at.real, at.imag]]),
            pose.origin if pose else position(photo),
        )
        if origin and drawn_from:
            corner = to_metres(to_lon_lat(corner, drawn_from), origin)
        elif not pose or not (photo_id in own or flights.get(photo_id) == sheet.key):
            return None
        corners.append(corner[0])
    return np.array(corners)

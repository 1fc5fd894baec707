"""A survey on the ground, a sheet at a time: a flight, an orthomosaic, or photos as GPS points."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from pathlib import PurePosixPath

import numpy as np
import shapely

from promview.arrays import Floats
from promview.geometry import Point
from promview.photos.placing.maps import map_pose
from promview.photos.placing.poses import Pose, to_metres
from promview.survey.details import sharing
from promview.survey.details.sharing import Shape
from promview.survey.estimates.sums import Sums
from promview.survey.review.dots import Dot, positions
from promview.survey.store.photo_table import Photo
from promview.survey.survey import Survey
from promview.wording import counted


@dataclass(frozen=True)
class Sheet:
    key: str
    title: str
    photos: list[Photo]
    is_points: bool = False


@dataclass(frozen=True, eq=False)
class Patch:
    """What one photo adds to a sheet. Shapes and places are on the sheet's plane."""

    photo: Photo
    pose: Pose | None  # None for a point
    own: Shape
    dots: list[Dot]  # those in totals
    places: Floats  # [dots, 2]
    reviewed: Shape = field(default_factory=shapely.Polygon)


def sheets(survey: Survey) -> list[Sheet]:
    """The flights come first. No sheet holds two visits."""
    flights, sums, found = survey.store.footprints.flights(), Sums(survey), []
    members: dict[str, list[Photo]] = defaultdict(list)
    for photo in sums.photos:
        if photo.excluded is None and (photo.id in flights or photo.map):
            members[flights.get(photo.id, photo.id)].append(photo)
    for key, photos in members.items():
        name = PurePosixPath(photos[0].path).name
        if len(photos) > 1 or photos[0].map:
            found.append(
                Sheet(
                    key,
                    f"{counted(len(photos), 'photo')} from {name}" if photos[1:] else name,
                    photos,
                )
            )
    drawn = {photo.id for sheet in found for photo in sheet.photos}
    for visit, photos in sums.by_visit().items():
        located = [p for p in photos if p.latitude is not None and p.excluded is None]
        if points := [photo for photo in located if photo.id not in drawn]:
            title = f"{counted(len(points), 'photo')} by GPS" + f", {visit}" * bool(visit)
            found.append(Sheet(f"points {visit}", title, points, is_points=True))
    return found


def position(photo: Photo) -> Point:
    return photo.longitude or 0, photo.latitude or 0


def pose_of(survey: Survey, photo: Photo) -> Pose | None:
    pose, size = survey.store.footprints.pose(photo.id), (photo.width or 1, photo.height or 1)
    place = None if pose else photo.georeference
    return map_pose(place, size, position(photo)) if place else pose


def origin_of(survey: Survey, sheet: Sheet) -> Point | None:
    pose = None if sheet.is_points else pose_of(survey, sheet.photos[0])
    return pose.origin if pose else position(sheet.photos[0])


def patches(survey: Survey, sheet: Sheet) -> Iterator[Patch]:
    for photo in sheet.photos:
        if sheet.is_points:
            at = to_metres(np.array([position(photo)]), position(sheet.photos[0]))
            yield Patch(photo, None, shapely.Point(at[0]), [], np.zeros((0, 2)))
        elif pose := pose_of(survey, photo):
            state, row = survey.state(photo.id), survey.store.footprints.get(photo.id)
            dots = state.dots.all() if photo.has_count else []
            dots = list(compress(dots, state.scope.contains(positions(dots))))
            own = sharing.own_ground(row) if row else sharing.seen_ground(pose, state)
            reviewed = own if state.fully_reviewed else sharing.reviewed_ground(pose, state) & own
            yield Patch(photo, pose, own, dots, pose.to_ground(positions(dots)), reviewed)


def gaps(some: list[Patch]) -> Shape:
    """Ground amid a flight that no photo shows, or whose photo has no count."""
    if not (length := max((p.pose.pixel * min(p.pose.size) for p in some if p.pose), default=0)):
        return shapely.Polygon()
    sliver = length / 100
    covered = shapely.union_all([p.own.buffer(sliver, 1) for p in some if p.photo.has_count])
    flown = shapely.union_all([patch.own for patch in some])
    closed = flown.buffer(length / 2, join_style="mitre").buffer(-length / 2, join_style="mitre")
    filled = shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(closed)))
    amid = shapely.union_all(filled).buffer(-length / 4, 2)  # a ragged edge is no gap
    return ((amid | flown) - covered).buffer(-sliver, 1).buffer(sliver, 1)

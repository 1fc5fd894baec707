"""Maps lie where their coordinates say."""

from collections.abc import Sequence

import numpy as np
import shapely

from promview.geometry import Point
from promview.photos.georeference import Georeference
from promview.photos.placing.flights import Placed, origins
from promview.photos.placing.poses import Pose, centred, to_metres
from promview.photos.placing.shots import Shot

_ONE_PLANE = 5000  # metres
_SAME_GROUND = 0.6  # of the smaller of two maps; with more in common, they are two visits


def map_pose(place: Georeference, size: tuple[int, int], origin: Point) -> Pose | None:
    corners = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]) * size
    ground = to_metres(place.lon_lat(corners), origin)
    if not np.isfinite(ground).all():
        return None
    affine = np.linalg.lstsq(np.column_stack([centred(corners, size), np.ones(4)]), ground)[0]
    east, north = affine[2].tolist()
    matrix = [*affine.T.tolist(), [0.0, 0.0, 1.0]]
    return Pose(size, matrix, (east, north, 1e9), placed_by="map", origin=origin)


def place(shots: Sequence[Shot], places: Sequence[Georeference]) -> Placed:
    planes: dict[Point, dict[int, Pose]] = {}
    for index, origin in origins(shots, _ONE_PLANE).items():
        if pose := map_pose(places[index], shots[index].size, origin):
            planes.setdefault(origin, {})[index] = pose
    placed = Placed()
    for poses in planes.values():
        photos = np.array(list(poses))
        shapes = shapely.polygons([pose.outline for pose in poses.values()])
        first, second = shapely.STRtree(shapes).query(shapes, "intersects")
        common = shapely.area(shapes[first] & shapes[second])
        smaller = np.minimum(shapely.area(shapes[first]), shapely.area(shapes[second]))
        repeated = set(
            photos[first[(first != second) & (common > _SAME_GROUND * smaller)]].tolist()
        )
        placed.repeated += sorted(repeated)
        if len(flight := {i: pose for i, pose in poses.items() if i not in repeated}) > 1:
            placed.flights.append(flight)
    return placed

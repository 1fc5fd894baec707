"""Places the photos of one outing: links them, lays them out, and adjusts them together."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from promview import files
from promview.errors import PromviewError
from promview.geometry import Point
from promview.photos.placing import cameras
from promview.photos.placing.layout import Layout, Links, is_series, layouts
from promview.photos.placing.pairs import NEIGHBOURS, Matcher, nearest
from promview.photos.placing.poses import Pose
from promview.photos.placing.shots import Shot, is_flown, metres, with_tags

_ONE_PLANE = 1000  # metres; photos in squares of this side that touch share an origin
_LONGEST = 400.0  # metres of ground along a drone's photo
_USUAL_LENGTH = 50.0  # metres of ground along a drone's photo, where nothing says


@dataclass
class Placed:
    """Photos are named by their places in the list of shots."""

    flights: list[dict[int, Pose]] = field(default_factory=list)  # each on a plane of its own
    unplaced: list[int] = field(default_factory=list)  # that should overlap others
    repeated: list[int] = field(default_factory=list)  # a fixed camera's views, or retakes


def place(shots: Sequence[Shot], progress: Callable[[int], object] = lambda read: None) -> Placed:
    """The shots are in order of time. To stop early, raise from `progress`."""
    if is_tagged := is_flown(shots):
        shots = list(map(with_tags, shots))
    try:
        with tempfile.TemporaryFile(dir=files.cache_folder()) as scratch:
            matcher = Matcher(shots, scratch, progress)
            matcher.search()
            laid = list(layouts(_near_by_gps(matcher), matcher.airborne))
            # A first layout shows which photos of different lines lie side by side.
            if matcher.compare(
                p for one in laid for p in nearest(one.photos, one.places, NEIGHBOURS)
            ):
                laid = list(layouts(_near_by_gps(matcher), matcher.airborne))
    except OSError as error:
        raise PromviewError(f"Cannot place the photos: {error.strerror}.") from error
    if laid and not is_tagged:
        shots = list(map(with_tags, shots))
    placed = Placed(_flights(shots, laid, matcher, lambda: progress(len(shots))))
    poses = {index: pose for flight in placed.flights for index, pose in flight.items()}
    still = {i for pair, link in matcher.links.items() if link.is_still for i in pair}
    retaken = {i for pair, link in _near_by_gps(matcher).items() if link.is_sure for i in pair}
    lost = {i for one in laid for i in one.photos} | _should_overlap(shots, placed.flights, matcher)
    placed.unplaced = sorted(lost - poses.keys() - still)
    placed.repeated = sorted((still | (retaken - lost)) - poses.keys())
    return placed


def _near_by_gps(matcher: Matcher) -> Links:
    """The links but for those between places that merely look alike."""
    places, links = metres(matcher.shots), matcher.links
    apart = {(i, j): float(np.linalg.norm(places[i] - places[j])) for i, j in links}
    lengths = [
        apart[i, j] / abs(k.shift) for (i, j), k in links.items() if j == i + 1 and not k.is_still
    ]
    farthest = 1.5 * min(np.median([x for x in lengths if x >= 0] or [np.inf]), _LONGEST) + 30
    times = [shot.seconds for shot in matcher.shots]
    # Within a few seconds nobody gets so far, and it is the GPS that errs.
    return {
        (i, j): k
        for (i, j), k in links.items()
        if not apart[i, j] > farthest or 0 < times[j] - times[i] < 10
    }


def _flights(
    shots: Sequence[Shot], laid: list[Layout], matcher: Matcher, progress: Callable[[], object]
) -> list[dict[int, Pose]]:
    located, loose = origins(shots), []
    on_earth: dict[Point, dict[int, Pose]] = {origin: {} for origin in located.values()}
    for layout in laid:
        origin = next((located[i] for i in layout.photos if i in located), None)
        poses = cameras.linked_poses(layout, shots, origin, progress)
        if origin and any(pose.origin for pose in poses.values()):
            on_earth[origin] |= poses
        else:
            loose.append(poses)
    # A scrap that GPS can neither scale nor turn must not stay apart from the flight around it.
    loose = [f for f in loose if not any(i in located and on_earth[located[i]] for i in f)]
    linked, taken = {o: dict(f) for o, f in on_earth.items()}, {i for f in loose for i in f}
    for index, origin in located.items():
        if index in taken or index in linked[origin]:
            continue
        if (matcher.airborne[index] or linked[origin]) and (
            pose := cameras.tagged_pose(index, shots, linked[origin], origin)
        ):
            on_earth[origin][index] = pose
    flights = [f for f in loose if len(f) > 1] + [f for f in on_earth.values() if f]
    return [flight for flight in flights if len(flight) == 1 or not _stands_still(flight)]


def _stands_still(flight: dict[int, Pose]) -> bool:
    length = np.median([pose.pixel * max(pose.size) for pose in flight.values()])
    return is_series(np.array([pose.outline.mean(axis=0) for pose in flight.values()]) / length)


def origins(shots: Sequence[Shot], side: float = _ONE_PLANE) -> dict[int, Point]:
    """For each shot with a position, the position of the first in its neighbourhood."""
    located = {index: shot.position for index, shot in enumerate(shots) if shot.position}
    if not located:
        return {}
    squares, square = np.unique(metres(shots)[list(located)] // side, return_inverse=True, axis=0)
    tree = KDTree(squares)
    touching = sparse.csr_array(tree.sparse_distance_matrix(tree, 1.5))
    area, first = connected_components(touching)[1][square.ravel()], dict[int, Point]()
    return {i: first.setdefault(a, at) for (i, at), a in zip(located.items(), area, strict=True)}


def _should_overlap(
    shots: Sequence[Shot], flights: list[dict[int, Pose]], matcher: Matcher
) -> set[int]:
    """By GPS: a drone's photos close to another, and any photo amid a flight. Without GPS: those
    taken amid a run of overlapping photos, and any at all where nearly all were placed."""
    poses = {index: pose for flight in flights for index, pose in flight.items()}
    own = {index: number for number, flight in enumerate(flights) for index in flight}
    places, found = metres(shots), set[int]()
    lengths = [pose.pixel * max(pose.size) for pose in poses.values() if pose.origin]
    usual = float(np.median(lengths)) if lengths else _USUAL_LENGTH
    located = np.flatnonzero(np.isfinite(places[:, 0]))
    if len(located) > 1:
        apart, near = KDTree(places[located]).query(places[located], [1, 2, 3, 4])
        for index, gaps, others in zip(located.tolist(), apart, near, strict=True):
            tags = shots[index].tags
            length = tags.height / tags.focal if tags.height and tags.focal else usual
            close = [i for i in located[others[gaps < 0.7 * length]].tolist() if i != index]
            amid = any(poses[i].origin for i in close if i in poses)
            if amid or (close and matcher.airborne[index]):
                found.add(index)
    nearly_all = len(poses) >= 0.75 * len(shots)
    for index in range(len(shots)):
        before, after = own.get(index - 1), own.get(index + 1)
        runs = before in (after, own.get(index - 2)) or after == own.get(index + 2)
        between = before is not None and after is not None and runs
        if (nearly_all or between) and not (lengths and shots[index].position):
            found.add(index)
    return found

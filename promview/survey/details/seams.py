"""Which dots in two overlapping photos are one object.

Anything that stands above the ground leans away from each camera, so at a seam it may fall on the
own ground of both photos, or of neither.

Two dots are one object if their rays pass within half an object of each other, at a likely height.
Where a photo's edge cuts an object that it has no dot for, a neighbour's dot counts.
"""

import zlib
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching
from scipy.spatial import KDTree

from promview.arrays import Bools, Floats, Ints
from promview.geometry import Point
from promview.photos.placing.poses import Pose
from promview.survey.review.dots import Dot, positions
from promview.survey.review.scope import Seam

RAYS = np.dtype(
    [
        ("xy", np.float64, 2),
        ("on_plane", np.float32, 2),
        ("lean", np.float32, 2),
        ("heights", np.float32, 3),  # the lowest, likeliest and highest that the object may be at
        ("reach", np.float32),  # on the plane: by how much two rays to it may miss each other
        ("kind", np.uint32),
        ("checked", np.bool_),
        ("stray", np.bool_),  # a person's dot on dimmed ground that nobody has gone over
        ("inside", np.bool_),  # its photo's own ground
    ]
)
_TALLEST, _DEEPEST = 0.12, 0.03  # of the camera's height, above and below the surface
_CLICK = 6  # pixels, by which two dots on one small object may differ
_UNMATCHED = 1.3  # what it costs to leave two dots apart
_STRAYED = 0.08  # of a photo: how far a spare dot may be from an object, and yet be that object


class Side(NamedTuple):
    """One photo at a seam."""

    photo: str
    packed: bytes  # its `rays`
    ground: Any  # its own, as shapely has it

    @property
    def rays(self) -> NDArray[np.void]:
        return np.frombuffer(self.packed, RAYS)


def rays(pose: Pose, dots: Sequence[Dot], inside: Bools, stray: Bools, reach: float) -> bytes:
    """`reach` is in pixels."""
    found, xy = np.zeros(len(dots), RAYS), positions(dots)
    found["xy"], found["on_plane"], found["inside"] = xy, pose.on_plane(xy), inside
    found["lean"] = pose.lean(found["on_plane"])
    leeway = np.array([-_DEEPEST, 0, _TALLEST]) * pose.camera[2] * (pose.placed_by != "map")
    found["heights"] = pose.heights(pose.to_ground(xy)).T + leeway
    found["reach"] = max(reach, _CLICK) * pose.pixel + 3 * pose.error
    found["kind"] = [zlib.crc32(dot.class_id.encode()) for dot in dots]
    found["stray"] = stray
    found["checked"] = [dot.checked for dot in dots]
    return found.tobytes()


@lru_cache(maxsize=512)
def strays(packed: bytes) -> Any:
    found = np.frombuffer(packed, RAYS)
    return shapely.multipoints(_on_ground(found[found["stray"]]))


def bends(
    own: Side, adjacent: Sequence[Side], shown: Sequence[Point], reach: Callable[[], float]
) -> tuple[Seam, ...]:
    """The dots that count otherwise than the photo's outline says.

    An object on the own ground of several photos counts in one of them. An object on that of none
    counts in the photo on whose ground it stands. `shown` are dots that are `hidden` from others.
    """
    rays = own.rays
    counted_elsewhere, stands_elsewhere, stands_here = np.zeros((3, len(rays)), bool)
    for other in adjacent:
        is_first, (here, there, met) = own.photo < other.photo, _pairs(own, other)
        ours, theirs = rays["inside"][here], other.rays["inside"][there]
        counted_elsewhere[here] |= theirs & ~(ours & is_first)
        points, here = shapely.points(met[~ours & ~theirs]), here[~ours & ~theirs]
        near, far = (shapely.distance(side.ground, points) for side in (own, other))
        stands_elsewhere[here] |= far < near if is_first else far <= near
        stands_here[here] |= near < rays["reach"][here] / 4
    counts = rays["inside"] | (stands_here & ~stands_elsewhere)
    for xy in shown:
        counts |= (rays["xy"] == xy).all(axis=1)
    counts &= ~counted_elsewhere
    if not len(odd := np.flatnonzero(counts != rays["inside"])):
        return ()
    room = KDTree(rays["xy"]).query(rays["xy"][odd], [2])[0][:, 0] / 2
    radii = np.minimum(room, reach()).round(1).clip(0.1)
    found = zip(
        rays["xy"][odd].round(2).tolist(), radii.tolist(), counts[odd].tolist(), strict=True
    )
    return tuple(Seam(x, y, radius, is_taken) for (x, y), radius, is_taken in found)


def hidden(
    own: Side, adjacent: Sequence[Side], pose: Pose, judged: Callable[[], tuple[Floats, Any]]
) -> list[tuple[str, float, float]]:
    """Objects on this photo's ground that have no dot here, as under a tree, but that a person
    dotted in another photo. So too those that its edge cuts, whoever dotted them. Each is given as
    the photo and dot that are to count for it.

    `judged` gives the places where a person removed a dot here, and the ground that they reviewed.
    On such ground it takes dots in two photos. Beside a spare or removed dot, the object has moved
    or was refused, and is not hidden.
    """
    paired, seers, parts = {}, [], [np.zeros(0, RAYS)]
    edge, length = shapely.LinearRing(pose.outline), pose.pixel * max(pose.size)
    for other in adjacent:
        here, there, _ = _pairs(own, other)
        paired[other.photo], lone = here, np.delete(other.rays, there)
        is_cut = shapely.dwithin(edge, shapely.points(_on_ground(lone)), lone["reach"])
        parts.append(lone[lone["checked"] | is_cut])
        seers += [other] * len(parts[-1])
    lone, found = np.concatenate(parts), []
    if not len(lone):
        return []
    judged = cache(judged)
    tree = KDTree(places := _on_ground(lone))
    objects = connected_components(tree.sparse_distance_matrix(tree, lone["reach"].max()))[1]
    for number in np.unique(objects[shapely.contains_xy(own.ground, *places.T)]):
        members = np.flatnonzero(objects == number).tolist()
        at = shapely.Point(places[members].mean(axis=0))
        is_one = len(members) == len({seers[member].photo for member in members})
        if is_one and own.ground.contains(at) and not lone["inside"][members].any():
            removed, reviewed = judged()
            is_reviewed = reviewed.contains(at) and edge.distance(at) > lone["reach"][members[0]]
            unpaired = np.delete(
                own.rays, np.concatenate([paired[seers[n].photo] for n in members])
            )
            spare = shapely.points(np.concatenate([_on_ground(unpaired), removed]))
            room = _STRAYED * length if is_reviewed else 2 * lone["reach"][members[0]]
            if len(members) > is_reviewed and not (shapely.distance(at, spare) < room).any():
                nearest = min(
                    members,
                    key=lambda n: (
                        np.nan_to_num(at.distance(seers[n].ground), nan=np.inf),
                        seers[n].photo,
                    ),
                )
                x, y = lone["xy"][nearest].tolist()
                found.append((seers[nearest].photo, x, y))
    return sorted(found)


def _on_ground(rays: NDArray[np.void]) -> Floats:
    return np.asarray(rays["on_plane"] + rays["lean"] * rays["heights"][:, 1:2], float)


def _pairs(own: Side, other: Side) -> tuple[Ints, Ints, Floats]:
    """The same pairs, whichever of the two photos asks."""
    if own.photo < other.photo:
        return _same_objects(own.packed, other.packed)
    there, here, met = _same_objects(other.packed, own.packed)
    return here, there, met


@lru_cache(maxsize=256)
def _same_objects(first: bytes, second: bytes) -> tuple[Ints, Ints, Floats]:
    """Pairs of `rays`, one to one: their places in each list, and where on the ground they meet."""
    here, there = np.frombuffer(first, RAYS), np.frombuffer(second, RAYS)
    if not (len(here) and len(there)):
        return np.zeros(0, int), np.zeros(0, int), np.zeros((0, 2))
    reach = max(here["reach"][0], there["reach"][0])
    parting = np.linalg.norm(here["lean"] - there["lean"].mean(axis=0), axis=1)
    radius = reach + (parting + 0.1) * np.abs(here["heights"]).max(axis=1)
    near = KDTree(there["on_plane"]).query_ball_point(here["on_plane"], radius)
    rows = np.repeat(np.arange(len(here)), list(map(len, near)))
    columns = np.concatenate(near).astype(int)
    a, b = here[rows], there[columns]
    gap, apart = a["on_plane"] - b["on_plane"], a["lean"] - b["lean"]
    low, high = (
        np.minimum(a["heights"], b["heights"])[:, 0],
        np.maximum(a["heights"], b["heights"])[:, 2],
    )
    usual = (a["heights"] + b["heights"])[:, 1] / 2
    height = (-(gap * apart).sum(axis=1) / ((apart**2).sum(axis=1) + 1e-9)).clip(low, high)
    missed = np.linalg.norm(gap + height[:, None] * apart, axis=1) / reach
    raised = np.abs(height - usual) * np.linalg.norm(apart, axis=1)
    cost = missed + 0.6 * raised / (raised + reach) + 0.3 * (a["kind"] != b["kind"])
    met = (a["on_plane"] + b["on_plane"] + height[:, None] * (a["lean"] + b["lean"])) / 2
    fits, count, others = missed <= 1, len(here), len(there)
    rows, columns, met = rows[fits], columns[fits], met[fits]
    # Each dot also has a partner of its own, which stands for going unmatched.
    costs = 1 + np.rint(1000 * np.append(cost[fits], np.full(count, _UNMATCHED)))
    ends = np.append(rows, np.arange(count)), np.append(columns, others + np.arange(count))
    graph = csr_array((costs, np.array(ends, np.int32)), shape=(count, others + count))
    chosen = min_weight_full_bipartite_matching(graph)[1][rows] == columns
    return rows[chosen], columns[chosen], met[chosen]

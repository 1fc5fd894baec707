"""Which dots in two overlapping photos are one object.

Anything that stands above the ground leans away from each camera, so at a seam it may fall on the
own ground of both photos, or of neither.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.photos.placing.poses import Pose
from promview.survey.review.dots import Dot, positions

RAYS = np.dtype(
    [
        ("xy", np.float64, 2),
        ("on_plane", np.float32, 2),
        ("lean", np.float32, 2),
        ("heights", np.float32, 3),  # the lowest, likeliest and highest that the object may be at
        ("reach", np.float32),  # on the plane: by how much two rays to it may miss each other
        ("kind", np.uint32),
        ("inside", np.bool_),  # its photo's own ground
    ]
)
_TALLEST, _DEEPEST = 0.12, 0.03  # of the camera's height, above and below the surface
_UNMATCHED = 2.0  # what it costs to leave two dots apart


def rays(pose: Pose, dots: Sequence[Dot], inside: Bools, reach: float) -> bytes:
    """`reach` is in pixels."""
    found, xy = np.zeros(len(dots), RAYS), positions(dots)
    found["xy"], found["on_plane"], found["inside"] = xy, pose.on_plane(xy), inside
    found["lean"] = pose.lean(found["on_plane"])
    leeway = np.array([-_DEEPEST, 0, _TALLEST]) * pose.camera[2] * (pose.placed_by != "map")
    found["heights"] = pose.heights(pose.to_ground(xy)).T + leeway
    found["reach"] = reach * pose.pixel + 3 * pose.error
    found["kind"] = [zlib.crc32(dot.class_id.encode()) for dot in dots]
    return found.tobytes()


@lru_cache(maxsize=256)
def same_objects(first: bytes, second: bytes) -> tuple[Ints, Ints, Floats]:
    """Pairs of `rays`, one to one: their places in each list, and where on the ground they meet."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching
    from scipy.spatial import KDTree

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
    costs = 1 + np.rint(1000 * np.append(cost[fits], np.full(count, _UNMATCHED / 1.5)))
    ends = np.append(rows, np.arange(count)), np.append(columns, others + np.arange(count))
    graph = csr_array((costs, np.array(ends, np.int32)), shape=(count, others + count))
    chosen = min_weight_full_bipartite_matching(graph)[1][rows] == columns
    return rows[chosen], columns[chosen], met[chosen]

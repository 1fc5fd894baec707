"""Moves all of a flight's cameras together, until the rays through each tie point meet.

It is a bundle adjustment without the points. Where two rays pierce the plane, a gap across the
line between their cameras is an error, and a gap along it is mostly the height of the point. The
two are weighed apart, so trees do not bend the flight. Levenberg–Marquardt, with Cauchy weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from promview.arrays import Bools, Floats, Ints
from promview.photos.placing.features import TIES, Link
from promview.photos.placing.poses import straightened

# A camera's numbers. Height and focal length are logarithms, and angles are in radians. Stretch and
# skew let it fit a picture that no ideal lens made. All photos of one lens share the last two.
EAST, NORTH, HEIGHT, TURN, PITCH, ROLL, STRETCH, SKEW, FOCAL, BEND = range(NUMBERS := 10)
_BLUR = 0.001  # of a photo's longer side: how well a tie point is located
_INDEPENDENT = 4  # heights in a link; its tie points stand on the same few trees and slopes
_AT_ONCE = 500  # links
_MOST_ROUNDS = 30


@dataclass(frozen=True, eq=False)
class Ties:
    """The tie points of all links, where their rays meet."""

    photos: Ints  # [N, 2]
    ground: Floats  # [N, 2]
    height: Floats  # [N]; NaN where the cameras are too close to tell
    error: Floats  # [N] by which the rays miss each other


def matrices(cameras: Floats) -> Floats:
    """[N, 3, 3] from straightened points onto the plane, for cameras [N, NUMBERS]."""
    east, north, height, turn, pitch, roll, stretch, skew, focal, _ = cameras.T
    nil, one, above = np.zeros_like(east), np.ones_like(east), np.exp(height)
    cos, sin = np.cos([turn, pitch, roll]), np.sin([turn, pitch, roll])
    steps = [
        [[above, nil, east], [nil, above, north], [nil, nil, one]],
        [[cos[0], sin[0], nil], [sin[0], -cos[0], nil], [nil, nil, one]],
        [[one, nil, nil], [nil, cos[1], -sin[1]], [nil, sin[1], cos[1]]],
        [[cos[2], nil, sin[2]], [nil, one, nil], [-sin[2], nil, cos[2]]],
        [[1 + stretch, skew, nil], [skew, 1 - stretch, nil], [nil, nil, np.exp(focal)]],
    ]
    a, b, c, d, e = np.moveaxis(np.array(steps), -1, 1)
    return np.asarray(a @ b @ c @ d @ e)


def adjust(
    start: Floats,
    expected: Floats,
    leeway: Floats,
    lens: Ints,
    ends: Ints,
    links: Sequence[Link],
    progress: Callable[[], object],
) -> tuple[Floats, Ties]:
    """Cameras [N, NUMBERS] that fit the links between `ends` [L, 2].

    Each number is `expected`, give or take its `leeway`. `lens` [N] numbers the photos' lenses.
    """
    columns = np.arange(start.size).reshape(start.shape)
    columns[:, FOCAL:] = start.size + 2 * lens[:, None] + [0, 1]
    columns = np.unique(columns, return_inverse=True)[1].reshape(start.shape)
    leeway = leeway * np.sqrt(np.bincount(columns.ravel())[columns])
    points = np.array([[np.resize(p, (TIES, 2)) for p in (k.here, k.there)] for k in links])
    used = np.arange(TIES) < np.array([len(link.here) for link in links])[:, None]
    cameras, damping, blur = start.copy(), 1e-6, 30 * _BLUR
    for _ in range(_MOST_ROUNDS):
        gaps, parting = _gaps(*(_rays(cameras[ends[:, n]], points[:, n]) for n in (0, 1)))
        heights = np.abs(gaps[..., 1]) / parting.clip(0.05)
        relief = 1.5 * np.median(heights[used])
        spreads = np.stack([np.full(parting.shape, blur), np.hypot(blur, relief * parting)], -1)
        weights = used[..., None] / (spreads**2 + gaps**2 / 4)
        weights[..., 1] /= 1 + (1 - blur**2 / spreads[..., 1] ** 2) * TIES / _INDEPENDENT
        weights[..., 1] /= 1 + (gaps[..., 0] / blur) ** 2 / 4
        away = _away(cameras, expected)
        pulls = 1 / (leeway**2 + away**2 / 9)
        normal = sparse.diags_array(np.bincount(columns.ravel(), pulls.ravel())).tocsc()
        slope = np.bincount(columns.ravel(), (pulls * away).ravel())
        for first in range(0, len(ends), _AT_ONCE):
            progress()
            some = slice(first, first + _AT_ONCE)
            jacobian = _jacobian(cameras[ends[some]], points[some])
            weighted = jacobian * weights[some].reshape(len(jacobian), 1, -1)
            at = columns[ends[some]].reshape(len(jacobian), -1)
            np.add.at(slope, at, (weighted @ gaps[some].reshape(len(at), -1, 1))[..., 0])
            blocks = weighted @ jacobian.swapaxes(1, 2)
            where = np.repeat(at, at.shape[1], axis=1).ravel(), np.tile(at, at.shape[1]).ravel()
            normal += sparse.csc_array((blocks.ravel(), where), shape=normal.shape)
        cost = gain = (weights * gaps**2).sum() + (pulls * away**2).sum()
        while damping < 1e3:
            damped = normal + damping * sparse.diags_array(normal.diagonal())
            # It is positive definite. Pivoting would only undo the order that keeps it sparse.
            factors = splu(damped.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
            moved = cameras - factors.solve(slope)[columns]
            new = _gaps(*(_rays(moved[ends[:, n]], points[:, n]) for n in (0, 1)))[0]
            gain = cost - (weights * new**2).sum() - (pulls * _away(moved, expected) ** 2).sum()
            if gain >= 0:
                cameras, damping = moved, damping / 10
                break
            damping = max(damping * 30, 1e-7)
        if blur == _BLUR and gain < 0.002 * cost:
            break
        blur = max(blur / 2, _BLUR)
    return cameras, _ties(cameras, ends, points, used)


def _away(cameras: Floats, expected: Floats) -> Floats:
    away: Floats = cameras - expected
    away[:, TURN] = np.angle(np.exp(1j * away[:, TURN]))
    return away


def _rays(cameras: Floats, points: Floats) -> Floats:
    """[5, L, TIES]: where each ray meets the plane, its lean, and the photo's length there."""
    matrix, straight = matrices(cameras), straightened(points, cameras[:, BEND, None, None])
    x, y, depth = (matrix[..., :2] @ straight.swapaxes(1, 2) + matrix[..., 2:]).swapaxes(0, 1)
    depth, above = depth.clip(1e-3), np.exp(cameras[:, HEIGHT, None])
    x, y = x / depth, y / depth
    lean = (cameras[:, EAST, None] - x) / above, (cameras[:, NORTH, None] - y) / above
    return np.array([x, y, *lean, above / depth])


def _gaps(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """[L, TIES, 2] across and along, in lengths of a photo; and how fast the rays part."""
    x, y, east, north, _ = first - second
    parting = np.hypot(east, north).clip(1e-9)
    unit = parting * (first[4] + second[4]) / 2
    return np.stack([(x * north - y * east) / unit, (x * east + y * north) / unit], -1), parting


def _jacobian(cameras: Floats, points: Floats) -> Floats:
    """[L, 2 × NUMBERS, 2 × TIES], by finite differences."""
    rays = [_rays(cameras[:, n], points[:, n]) for n in (0, 1)]
    base, rows = _gaps(*rays)[0], []
    for n in (0, 1):
        for nudge in 1e-6 * np.eye(NUMBERS):
            moved = _rays(cameras[:, n] + nudge, points[:, n])
            gaps = _gaps(rays[0], moved)[0] if n else _gaps(moved, rays[1])[0]
            rows.append((gaps - base).reshape(len(base), -1) * 1e6)
    return np.stack(rows, axis=1)


def _ties(cameras: Floats, ends: Ints, points: Floats, used: Bools) -> Ties:
    first, second = (_rays(cameras[ends[:, n]], points[:, n]) for n in (0, 1))
    (gaps, parting), length = _gaps(first, second), (first[4] + second[4]) / 2
    height = np.where(parting > 0.08, -gaps[..., 1] * length / parting, np.nan)
    ground = (first[:2] + second[:2] + np.nan_to_num(height) * (first[2:4] + second[2:4])) / 2
    photos = np.repeat(ends[:, None], TIES, axis=1)
    error = np.abs(gaps[..., 0]) * length
    return Ties(photos[used], np.moveaxis(ground, 0, -1)[used], height[used], error[used])

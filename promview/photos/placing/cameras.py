"""From a layout and the photos' tags to their poses."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace
from scipy.spatial import KDTree

from promview.arrays import Floats
from promview.geometry import Point
from promview.photos.placing import adjusting
from promview.photos.placing.adjusting import BEND, FOCAL, HEIGHT, NUMBERS, PITCH, TURN, Ties
from promview.photos.placing.layout import Complex, Layout
from promview.photos.placing.poses import Pose, Surface
from promview.photos.placing.shots import Shot, metres

GPS_ERROR = 3.0  # metres, one standard deviation, without corrections from a base station
_USUAL_FOCAL = 0.7  # 24 mm on 35 mm film
_CELLS = 16  # of the surface's grid, along a photo
_STEEPEST = 0.2  # the cosine of the most slanting ray that still meets the ground


def linked_poses(
    layout: Layout, shots: Sequence[Shot], origin: Point | None, progress: Callable[[], object]
) -> dict[int, Pose]:
    own = [shots[i] for i in layout.photos]
    focal = np.array([shot.tags.focal or _USUAL_FOCAL for shot in own])
    gps, middle, scale = metres(own, origin), layout.middle.conj(), layout.scale.conj()
    on_earth = _onto_earth(middle, scale, gps[:, 0] + 1j * gps[:, 1], own) if origin else None
    factor, shift = on_earth or (100, 0)
    start = np.zeros((len(own), NUMBERS))
    start[:, 0], start[:, 1] = (middle * factor + shift).real, (middle * factor + shift).imag
    start[:, HEIGHT], start[:, TURN] = np.log(abs(scale * factor) * focal), np.angle(scale * factor)
    start[:, FOCAL] = np.log(focal)
    length, expected = abs(factor), start.copy()
    leeway = np.tile(
        [10 * length, 10 * length, 1, 1, 0.1, 0.1, 0.01, 0.01, 0.3, 0.05], (len(own), 1)
    )
    for n, shot in enumerate(own):
        tags = shot.tags
        if on_earth and shot.position:
            expected[n, :2], leeway[n, :2] = gps[n], GPS_ERROR
        if on_earth and tags.height and tags.focal:  # the ground may lie above the take-off point
            expected[n, HEIGHT], leeway[n, HEIGHT] = np.log(tags.height), 0.2
        if on_earth and tags.heading is not None:
            expected[n, TURN], leeway[n, TURN] = -np.radians(tags.heading), 0.3
        if tags.tilt is not None:
            expected[n, PITCH], leeway[n, PITCH : PITCH + 2] = np.radians(tags.tilt), 0.03
        if tags.focal:
            leeway[n, FOCAL] = 0.005
    lens = np.unique([(*s.size, s.tags.focal or 0) for s in own], axis=0, return_inverse=True)[1]
    ends, links = np.searchsorted(layout.photos, list(layout.links)), list(layout.links.values())
    cameras, ties = adjusting.adjust(start, expected, leeway, lens.ravel(), ends, links, progress)
    misfit = np.linalg.norm(cameras[:, :2] - gps, axis=1)
    accuracy = float(np.hypot(GPS_ERROR, np.nanmedian(misfit))) if on_earth else 0.0
    order = np.argsort(ties.photos.ravel(), kind="stable")
    errors = np.split(ties.error[order // 2], np.cumsum(np.bincount(ties.photos.ravel()))[:-1])
    poses, surface = {}, _Surfaces(ties, length)
    for n, index in enumerate(layout.photos):
        pose, error = _pose(own[n], cameras[n]), 1.5 * float(np.median(errors[n]))
        # Features alone may tie in a photo that looks at the horizon, or one that is elsewhere.
        if pose and error < 0.02 * length:
            poses[index] = replace(
                pose,
                error=error,
                origin=origin if on_earth else None,
                accuracy=accuracy,
                surface=surface.under(pose),
            )
    return poses


def _onto_earth(
    middle: Complex, scale: Complex, gps: Complex, shots: Sequence[Shot]
) -> tuple[complex, complex] | None:
    """The factor and shift from a layout to metres: by GPS or, if that spans little, by tags."""
    known = np.isfinite(gps)
    if not known.any():
        return None
    here, there, weights = middle[known], gps[known], np.ones(known.sum())
    for _ in range(5):
        mean, target = np.average(here, weights=weights), np.average(there, weights=weights)
        span = (weights * abs(here - mean) ** 2).sum() + 1e-12
        factor = (weights * (there - target) * (here - mean).conj()).sum() / span
        misfit = abs(factor * (here - mean) - (there - target))
        noise = max(float(np.median(misfit)), GPS_ERROR / 2)
        weights = 1 / (1 + (misfit / noise / 3) ** 2)
    # A phone's position wanders further than a quadrat is wide.
    if abs(factor) * np.sqrt(span) < 8 * noise or abs(factor) < 2 * GPS_ERROR:
        told = [
            tags.height / tags.focal * np.exp(-1j * np.radians(tags.heading)) / own
            for own, tags in zip(scale, (shot.tags for shot in shots), strict=True)
            if tags.height and tags.focal and tags.heading is not None
        ]
        if not told:
            return None
        factor = told[int(np.argmin([np.abs(np.subtract(told, each)).sum() for each in told]))]
    return complex(factor), complex(target - factor * mean)


def tagged_pose(
    index: int, shots: Sequence[Shot], linked: dict[int, Pose], origin: Point
) -> Pose | None:
    """For a photo of water or sand. What its tags lack comes from the nearest linked in time."""
    shot, tags = shots[index], shots[index].tags
    near = [i for i in range(index - 30, index + 31) if i in linked and shots[i].size == shot.size]
    near = sorted((i for i in near if shots[i].position), key=lambda i: abs(i - index))[:8]
    length = tags.height / tags.focal if tags.height and tags.focal else None
    heading, focal = _heading(index, shots, origin), tags.focal or _USUAL_FOCAL
    if heading is None or not tags.looks_down or not (near or tags.heading is not None):
        return None
    if (
        near
        and (usual_tags := shots[near[0]].tags).height
        and (not tags.height or (tags.tilt is None is not usual_tags.tilt))
    ):
        return None  # on the ground, or looking level
    if near:
        poses = [linked[i] for i in near]
        heights = np.array([shots[i].tags.height or np.nan for i in near])
        climbed = np.nan_to_num((tags.height or np.nan) / heights, nan=1)
        length = float(np.median([pose.pixel * max(pose.size) for pose in poses] * climbed))
        # The camera may face across the line of flight, and its compass may be off.
        ups = [
            np.diff(p.on_plane(np.array(p.size) * [[0.5, 0.6], [0.5, 0.4]]), axis=0) for p in poses
        ]
        offsets = np.array(
            [
                np.exp(1j * (np.arctan2(*up[0]) - told))
                for i, up in zip(near, ups, strict=True)
                if (told := _heading(i, shots, origin)) is not None
            ]
        )
        # Half a turn changes no ground, so it is judged by the nearest alone.
        usual = np.sqrt((offsets**2).mean()) if len(offsets) else 0
        if abs(usual) < 0.8:
            return None
        heading += float(np.angle(usual if (usual / offsets[0]).real > 0 else -usual))
    if length is None:
        return None
    camera = np.zeros(NUMBERS)
    camera[:2], camera[FOCAL] = metres([shot], origin)[0], np.log(focal)
    if near:  # GPS errs alike for minutes on end
        off = [np.array(linked[i].camera[:2]) - metres([shots[i]], origin)[0] for i in near]
        camera[:2] += np.median(off, axis=0)
    camera[HEIGHT], camera[TURN] = np.log(length * focal), -heading
    camera[PITCH] = np.radians(tags.tilt or 0)
    pose, error = _pose(shot, camera), float(np.hypot(GPS_ERROR / 3, length / 50))
    return pose and replace(pose, error=error, placed_by="tags", origin=origin, accuracy=GPS_ERROR)


def _heading(index: int, shots: Sequence[Shot], origin: Point) -> float | None:
    """Radians from north: the gimbal's, or else the course along the line of flight."""
    if (told := shots[index].tags.heading) is not None:
        return float(np.radians(told))
    first = max(index - 2, 0)
    steps = np.diff(metres(shots[first : index + 3], origin) @ [1j, 1])
    # At the end of a line, one of the photo's two steps leads across to the next.
    own = [
        n for n in (index - first - 1, index - first) if 0 <= n < len(steps) and abs(steps[n]) > 1
    ]
    bends = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
    straight = [n for n in own if (bends[max(n - 1, 0) : n + 1] < 0.5).any()]
    return float(np.angle(steps[straight].sum())) if straight else None


def _pose(shot: Shot, camera: Floats) -> Pose | None:
    matrix = adjusting.matrices(camera[None])[0]
    half = np.array(shot.size) / max(shot.size) / 2
    depths = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * half @ matrix[2, :2] + matrix[2, 2]
    if not depths.min() > _STEEPEST * np.hypot(np.exp(camera[FOCAL]), np.linalg.norm(half)):
        return None
    above = float(camera[0]), float(camera[1]), float(np.exp(camera[HEIGHT]))
    return Pose(shot.size, matrix.tolist(), above, float(camera[BEND]))


class _Surfaces:
    """Heights on one grid for the whole flight, so that neighbours agree on them."""

    def __init__(self, ties: Ties, length: float) -> None:
        good = np.isfinite(ties.height) & (ties.error < 0.004 * length)
        self._heights, self._tree = ties.height[good], KDTree(ties.ground[good])
        self._cell = length / _CELLS

    def under(self, pose: Pose) -> Surface | None:
        low, high = pose.outline.min(axis=0), pose.outline.max(axis=0)
        start, stop = np.floor(low / self._cell) - 1, np.ceil(high / self._cell) + 2
        if len(self._heights) < 30 or (stop - start).max() > 6 * _CELLS:
            return None
        nodes = np.stack(np.meshgrid(*map(np.arange, start, stop)), axis=-1) * self._cell
        apart, near = self._tree.query(nodes, 24)
        heights = np.quantile(self._heights[near], [0.05, 0.5, 0.95], axis=-1)
        if np.abs(heights).max() < 0.002 * pose.camera[2]:
            return None
        # Trees in the wind give no tie points, so where there are none the surface may be high.
        heights[2] += (2 * (apart[..., 4] - self._cell / 2)).clip(0, 0.35 * pose.camera[2])
        heights = heights.clip(-pose.camera[2], 0.7 * pose.camera[2]).round(2)
        return Surface(tuple(nodes[0, 0].tolist()), self._cell, heights.tolist())

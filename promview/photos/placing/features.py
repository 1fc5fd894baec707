"""Whether two photos show the same ground, and at which points."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree

from promview.arrays import Bools, Floats, Ints
from promview.photos.placing.poses import centred
from promview.photos.reading import Size, read_pixels

FEATURES = 2000
TIES = 64  # the most that a link keeps
_PIXELS = 500_000  # of the reduced photo in which they are found
_SKETCH, _CELL = 160, 10  # pixels
_FEWEST_TIES = 10
_STILL = 0.06  # of a photo's shorter side; a camera that moved less stood still

# All that is kept of a photo, at one fixed size so that thousands can wait in a file.
SIGNATURE = np.dtype(
    [
        ("size", np.int32, 2),  # as reduced
        ("found", np.int32),
        ("xy", np.float32, (FEATURES, 2)),  # `centred`
        ("shape", np.complex64, FEATURES),  # each feature's width and direction
        ("looks", np.uint8, (FEATURES, 128)),
        ("sketch", np.uint8, (_SKETCH, _SKETCH)),
    ]
)


@dataclass(frozen=True, eq=False)
class Link:
    """Points are `centred`, and as complex numbers there ≈ turn × here + shift."""

    here: Floats  # [N, 2] in the first photo
    there: Floats  # the same points in the second
    turn: complex
    shift: complex
    is_sure: bool  # most of the shared ground agrees, not just a quadrat's frame or a date stamp
    is_still: bool


def signature(path: Path, size: Size) -> np.void:
    scale = min(1, (_PIXELS / (size[0] * size[1])) ** 0.5)
    reduced = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
    grey = cv2.cvtColor(read_pixels(path, reduced), cv2.COLOR_RGB2GRAY)
    record: np.void = np.zeros(1, SIGNATURE)[0]
    record["size"] = reduced
    record["sketch"] = cv2.resize(grey, (_SKETCH, _SKETCH), interpolation=cv2.INTER_AREA)
    if min(reduced) < 64:
        return record
    # A low threshold, for sand and mown grass.
    finder = cv2.SIFT.create(4 * FEATURES, contrastThreshold=0.012, enable_precise_upscale=True)
    points, looks = finder.detectAndCompute(grey, None)
    if points:
        xy = np.asarray(cv2.KeyPoint.convert(points)) + 0.5
        strength, width, angle = np.array([(p.response, p.size, p.angle) for p in points]).T
        kept = spread(xy / reduced, strength * np.sqrt(width))[:FEATURES]
        record["found"] = found = len(kept)
        record["xy"][:found] = centred(xy[kept], reduced)
        record["shape"][:found] = (width * np.exp(1j * np.radians(angle)))[kept]
        # RootSIFT: Arandjelović and Zisserman, CVPR 2012.
        roots = np.sqrt(looks[kept] / looks[kept].sum(axis=1, keepdims=True).clip(1))
        record["looks"][:found] = (512 * roots).round().clip(0, 255)
    return record


def spread(xy: Floats, worth: Floats) -> Ints:
    """An order for points in a unit square: the best of each part of it, then the next best."""
    cell = (xy * 6).astype(int) @ [1, 7]
    order = np.lexsort((-worth, cell))
    rank = np.arange(len(order)) - np.searchsorted(cell[order], cell[order])
    return order[np.lexsort((-worth[order], rank))]


def link(first: np.void, second: np.void) -> Link | None:
    if min(first["found"], second["found"]) < _FEWEST_TIES:
        return None
    own, other = _alike(first["looks"][: first["found"]], second["looks"][: second["found"]])
    found = _link(first, second, own, other)
    if found and found.is_still and not found.is_sure:  # a date stamp, or the drone's own leg
        moved = np.linalg.norm(first["xy"][own] - second["xy"][other], axis=1) > 0.02
        found = _link(first, second, own[moved], other[moved])
    return found if found and (found.is_sure or not found.is_still) else None


def _link(first: np.void, second: np.void, own: Ints, other: Ints) -> Link | None:
    if len(own) < _FEWEST_TIES:
        return None
    here, there = first["xy"][own].astype(float), second["xy"][other].astype(float)
    # Loosely, since trees and a tilt move points far from where a turn and a shift put them.
    rigid, _ = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=0.03, maxIters=1000)
    if rigid is None or not 0.4 < abs(turn := complex(*rigid[:, 0])) < 2.5:
        return None
    off = there - here @ rigid[:, :2].T - rigid[:, 2]
    enlarged = max(second["size"]) / max(first["size"])
    twist = np.log(second["shape"][other] / first["shape"][own] / turn / enlarged)
    fits = (np.abs(twist) < 0.6) & (np.linalg.norm(off, axis=1) < 0.25)
    # One point may be found twice, facing two ways.
    kept = np.flatnonzero(fits)[np.unique(here[fits], axis=0, return_index=True)[1]]
    if len(kept) >= _FEWEST_TIES:
        kept = kept[_move_together(here[kept], off[kept])]
    if len(kept) < _FEWEST_TIES:
        return None
    here, there = here[kept], there[kept]
    moved = np.median(np.linalg.norm(there - here, axis=1))
    is_still = moved < _STILL * min(first["size"]) / max(first["size"])
    is_sure = _agreement(first, second, here, there, rigid) > 0.55
    few = spread(here + 0.5, np.zeros(len(here)))[:TIES]
    return Link(here[few], there[few], turn, complex(*rigid[:, 2]), is_sure, bool(is_still))


def _alike(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """Features whose nearest in the other photo is clearly nearer than the next."""
    likeness = first.astype(np.float32) @ second.astype(np.float32).T
    rows, nearest = np.arange(len(first)), likeness.argmax(axis=1)
    best = likeness[rows, nearest]
    likeness[rows, nearest] = 0
    apart, next_apart = 512**2 - best, 512**2 - likeness.max(axis=1)
    clear = np.flatnonzero(apart.clip(1000) < 0.85**2 * next_apart)
    clear = clear[np.argsort(apart[clear], kind="stable")]
    clear = clear[np.unique(nearest[clear], return_index=True)[1]]
    return clear, nearest[clear]


def _move_together(here: Floats, off: Floats) -> Bools:
    apart, near = KDTree(here).query(here, list(range(2, 8)))
    differs = np.linalg.norm(off[near] - off[:, None], axis=2)
    return np.asarray((differs < 0.003 + 0.15 * apart.clip(0, 0.15)).sum(axis=1) >= 2)


def _agreement(
    first: np.void, second: np.void, here: Floats, there: Floats, rigid: Floats
) -> float:
    """The share of the textured, shared ground that looks the same in both photos."""
    sides = [np.array(each["size"]) / max(each["size"]) for each in (first, second)]
    steps = (np.arange(32) + 0.5) / 32 - 0.5
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * sides[0]
    off = there - here @ rigid[:, :2].T
    apart, near = KDTree(here).query(grid, 3)
    weights = (apart[..., None] + 1e-3) ** -2
    moved = grid @ rigid[:, :2].T + (off[near] * weights).sum(axis=1) / weights.sum(axis=1)
    source = ((moved / sides[1] + 0.5) * _SKETCH - 0.5).reshape(32, 32, 2).astype(np.float32)
    source = cv2.resize(source, (_SKETCH, _SKETCH))
    shared = ((source >= 0) & (source <= _SKETCH - 1)).all(axis=2)
    laid = cv2.remap(second["sketch"], source, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    a, b = _detail(first["sketch"]), _detail(laid)
    power = np.sqrt((a * a).mean(axis=1) * (b * b).mean(axis=1))
    telling = (_cells(shared).mean(axis=1) > 0.9) & (power > 0.3)
    likeness = (a * b).mean(axis=1)[telling] / power[telling]
    return float((likeness > 0.5).mean()) if len(likeness) >= 4 else 0.0


def _detail(sketch: Floats) -> Floats:
    """[cells, pixels]: texture without the shading, which changes with exposure."""
    sketch = sketch.astype(np.float32)
    return _cells(cv2.GaussianBlur(sketch, (0, 0), 0.8) - cv2.GaussianBlur(sketch, (0, 0), 2.5))


def _cells(sketch: Floats) -> Floats:
    across = _SKETCH // _CELL
    return sketch.reshape(across, _CELL, across, _CELL).swapaxes(1, 2).reshape(across**2, -1)

"""Whether two photos show the same ground, and how one lies on the other."""

from pathlib import Path

import cv2
import numpy as np

from promview.arrays import Floats
from promview.photos.pyramid import fitted
from promview.photos.reading import Size, read_pixels

FEATURES = 700
_SIDE = 500  # an eighth of a 12-megapixel photo, which a JPEG gives fastest
_SKETCH = 160
_FEWEST_MATCHES = 8
_CELL = 10  # sketch pixels

# All that is kept of a photo, at one fixed size so that thousands can wait in a file.
# Positions are in pixels of the reduced photo.
SIGNATURE = np.dtype(
    [
        ("size", np.int32, 2),
        ("found", np.int32),
        ("xy", np.float32, (FEATURES, 2)),
        ("bits", np.uint8, (FEATURES, 32)),
        ("sketch", np.uint8, (_SKETCH, _SKETCH)),
    ]
)


def signature(path: Path, size: Size) -> np.void:
    reduced = fitted(size, _SIDE)
    grey = cv2.cvtColor(read_pixels(path, reduced), cv2.COLOR_RGB2GRAY)
    record: np.void = np.zeros(1, SIGNATURE)[0]
    record["size"] = reduced
    record["sketch"] = cv2.resize(grey, (_SKETCH, _SKETCH), interpolation=cv2.INTER_AREA)
    if min(reduced) < 64:
        return record
    finder = cv2.ORB.create(FEATURES * 6, nlevels=4, edgeThreshold=16, fastThreshold=6)
    points, bits = finder.compute(grey, _spread(list(finder.detect(grey)), reduced))
    record["found"] = len(points)
    if points:
        record["xy"][: len(points)] = cv2.KeyPoint.convert(points)
        record["bits"][: len(points)] = bits
    return record


def _spread(points: list[cv2.KeyPoint], size: Size) -> list[cv2.KeyPoint]:
    """The best few from each part of the photo, since an overlap is usually along one edge."""
    if not points:
        return []
    points.sort(key=lambda point: -point.response)
    cell = (np.asarray(cv2.KeyPoint.convert(points)) * 5 // size).astype(int) @ [1, 5]
    order = np.argsort(cell, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.searchsorted(cell[order], cell[order])
    return [points[i] for i in np.argsort(rank, kind="stable")[:FEATURES]]


def align(first: np.void, second: np.void) -> Floats | None:
    """The homography [3, 3] from the first photo to the second, both as unit squares."""
    if min(first["found"], second["found"]) < _FEWEST_MATCHES:
        return None
    nearest = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(
        first["bits"][: first["found"]], second["bits"][: second["found"]], k=2
    )
    clear = {a.trainIdx: a.queryIdx for a, b in nearest if a.distance < min(0.85 * b.distance, 64)}
    if len(clear) < _FEWEST_MATCHES:
        return None
    here, there = first["xy"][list(clear.values())] + 0.5, second["xy"][list(clear)] + 0.5
    # A turn and a shift need few matches, and cannot bend wildly outside a narrow overlap.
    rigid, fits = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=3, maxIters=400)
    if rigid is None or fits.sum() < _FEWEST_MATCHES:
        return None
    candidates = [np.vstack([rigid, [0, 0, 1]])]
    tilted, tilted_fits = cv2.findHomography(here, there, cv2.RANSAC, 3, maxIters=400)
    if tilted is not None and tilted_fits.sum() > 1.15 * fits.sum() + 4:
        candidates.insert(0, tilted)
    for matrix in candidates:
        unit = np.diag([*1 / second["size"], 1]) @ matrix @ np.diag([*first["size"], 1])
        if _is_a_view(unit) and _looks_alike(first["sketch"], second["sketch"], unit):
            return np.asarray(unit, np.float64)
    return None


def _is_a_view(matrix: Floats) -> bool:
    """Neither photo is mirrored, many times the other, or folded over its horizon."""
    if not 1 / 25 < np.linalg.det(matrix / matrix[2, 2]) < 25:
        return False
    corners = np.array([[0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]])
    return all((way[2] @ corners > 0).all() for way in (matrix, np.linalg.inv(matrix)))


def _looks_alike(first: Floats, second: Floats, matrix: Floats) -> bool:
    """Most of the shared ground must agree, not just a quadrat’s frame or a date stamp."""
    to_sketch = np.array([[_SKETCH, 0, -0.5], [0, _SKETCH, -0.5], [0, 0, 1]])
    laid = cv2.warpPerspective(
        second.astype(np.float32),
        to_sketch @ matrix @ np.linalg.inv(to_sketch),
        (_SKETCH, _SKETCH),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderValue=np.nan,
    )
    shared = np.isfinite(laid)
    a, b = _detail(first.astype(np.float32)), _detail(np.where(shared, laid, first))
    power = np.sqrt((a * a).mean(axis=1) * (b * b).mean(axis=1))
    telling = (_cells(shared).mean(axis=1) > 0.9) & (power > 0.3)
    likeness = (a * b).mean(axis=1)[telling] / power[telling]
    return len(likeness) >= 4 and (likeness > 0.5).mean() > 0.6


def _detail(sketch: Floats) -> Floats:
    """[cells, pixels]: texture without the shading, which changes with exposure."""
    return _cells(cv2.GaussianBlur(sketch, (0, 0), 0.8) - cv2.GaussianBlur(sketch, (0, 0), 2.5))


def _cells(sketch: Floats) -> Floats:
    across = _SKETCH // _CELL
    return sketch.reshape(across, _CELL, across, _CELL).swapaxes(1, 2).reshape(across**2, -1)

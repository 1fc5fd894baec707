"""Shapes and paint. A canvas is uint8 [height, width, 4]: red, green, blue and one more plane.

On the sward that plane is height above the soil; on a flower head it is opacity.
"""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from promview.arrays import Floats

Canvas = NDArray[np.uint8]

_SHIFT = 3  # OpenCV takes corners in 1/8 pixels


def fill(canvas: Canvas, shapes: Floats, paints: Floats, *, smooth: bool = True) -> None:
    """Fill polygons [N, V, 2] with paints [N, 4], each over the one before."""
    edge = cv2.LINE_AA if smooth else cv2.LINE_8
    for shape, paint in zip(_fixed(shapes), paints.clip(0, 255).tolist(), strict=True):
        cv2.fillPoly(canvas, [shape], paint, edge, _SHIFT)


def stroke(canvas: Canvas, lines: Floats, paint: ArrayLike, width: float = 1) -> None:
    """Draw lines [N, V, 2] in one paint."""
    colour = np.clip(paint, 0, 255).astype(float).tolist()
    thickness = max(1, round(width))
    cv2.polylines(canvas, list(_fixed(lines)), False, colour, thickness, cv2.LINE_AA, _SHIFT)


def _fixed(points: Floats) -> NDArray[np.int32]:
    return np.ascontiguousarray(points * (1 << _SHIFT), dtype=np.int32)


def heading(angle: Floats) -> Floats:
    """Unit vectors [..., 2] for angles in radians."""
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def spines(root: Floats, angle: Floats, length: Floats, bend: Floats, steps: int) -> Floats:
    """Arcs [N, steps, 2] that leave `root` at `angle` and turn through `bend`."""
    along = np.linspace(0, 1, steps)
    turned = angle[:, None] + bend[:, None] * along / 2
    return root[:, None] + heading(turned) * (length[:, None] * along)[..., None]


def ribbons(spine: Floats, left: Floats, right: Floats) -> Floats:
    """Outlines [N, 2V, 2] that run at signed distances [N, V] from spines [N, V, 2]."""
    ahead = np.gradient(spine, axis=1)
    across = ahead[..., ::-1] * (1, -1) / (np.linalg.norm(ahead, axis=2, keepdims=True) + 1e-9)
    sides = spine + across * left[..., None], (spine + across * right[..., None])[:, ::-1]
    return np.concatenate(sides, axis=1)


def discs(centre: Floats, radius: Floats, steps: int = 12) -> Floats:
    """Outlines [N, steps, 2] of circles."""
    rim = heading(np.linspace(0, 2 * np.pi, steps, endpoint=False))
    return centre[:, None] + rim * radius[:, None, None]


def paints(colours: Floats, plane: Floats | float) -> Floats:
    """Colours [N, 3] with their fourth plane."""
    return np.column_stack([colours, np.broadcast_to(plane, len(colours))])


def mix(first: ArrayLike, second: ArrayLike, share: Floats) -> Floats:
    """Colours [N, 3] that lie `share` [N] of the way from one colour to another."""
    blend: Floats = np.asarray(first) * (1 - share[:, None]) + np.asarray(second) * share[:, None]
    return blend


def interleave(*layers: Floats) -> Floats:
    """Each object's layers in turn, so that one object is finished before the next covers it."""
    return np.stack(layers, axis=1).reshape(-1, *layers[0].shape[1:])


def mottle(random: Generator, size: tuple[int, int], patches: int) -> Floats:
    """Smooth noise of `size` (width, height), about 0 to 1, with so many patches across."""
    coarse = random.random((patches, patches), dtype=np.float32)
    return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), np.float32)

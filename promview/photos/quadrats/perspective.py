"""A frame of four corners is a rectangle on the ground, whose far side looks shorter."""

import numpy as np

from promview.arrays import Floats
from promview.geometry import Area

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
_STEPS = 200


def is_convex_four(frame: Area) -> bool:
    if len(frame.corners) != 4:
        return False
    x, y = (frame.edges[:, 2:] - frame.edges[:, :2]).T
    bends = x * np.roll(y, -1) - y * np.roll(x, -1)
    return bool((bends > 0).all() or (bends < 0).all())


def is_in_perspective(frame: Area) -> bool:
    """As against a parallelogram, in which every pixel covers as much ground."""
    corners = np.array(frame.corners)
    return is_convex_four(frame) and not np.allclose(corners[::2].sum(0), corners[1::2].sum(0))


def even_points(frame: Area) -> Floats:
    """[N, 2] places in the photo that each stand for as much of the frame's ground."""
    steps = (np.arange(_STEPS) + 0.5) / _STEPS
    across, down = (each.ravel() for each in np.meshgrid(steps, steps))
    seen = np.column_stack([across, down, np.ones(_STEPS**2)]) @ _laying(frame).T
    return np.asarray(seen[:, :2] / seen[:, 2:])


def pixel_widths(frame: Area, square_metres: float, xy: Floats) -> Floats:
    """[N] millimetres of ground to a pixel at places [N, 2]: the side of a square as large."""
    if not is_convex_four(frame):
        return np.full(len(xy), 1000 * np.sqrt(square_metres / frame.size))
    lifting = np.linalg.inv(_laying(frame))
    depth = xy @ lifting[2, :2] + lifting[2, 2]
    return np.asarray(1000 * np.sqrt(square_metres * np.abs(np.linalg.det(lifting) / depth**3)))


def _laying(frame: Area) -> Floats:
    """The homography from the unit square to the photo."""
    import cv2  # not at launch

    corners = np.array(frame.corners, np.float32)
    return np.asarray(cv2.getPerspectiveTransform(_SQUARE.astype(np.float32), corners))

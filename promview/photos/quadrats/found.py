"""A frame that was found, which may reach beyond its photo."""

from dataclasses import dataclass

import numpy as np

from promview.arrays import Bools, Floats
from promview.geometry import Area

_BEYOND = 1.03  # the least length of a side that leaves the photo, over its part on it
_WHOLE = 0.998  # of a frame; a corner may graze the photo's edge


def is_cut(frame: Area, size: tuple[int, int]) -> bool:
    """Whether the edge of a photo of this width and height cuts a frame."""
    return all(size) and frame.cover((1, 1), size)[0, 0] * size[0] * size[1] < _WHOLE * frame.size


@dataclass(frozen=True, eq=False)
class FoundFrame:
    corners: Floats  # [4, 2] of its inner edge, clockwise. Side i runs from corner i to the next
    seen: Bools  # [4] False where the photo's border stands in for a side
    is_whole: bool  # whether all of it lies on the photo

    def area(self, oblong: float = 1) -> Area:
        """With each unseen side where a frame `oblong` times as long as wide would have it."""
        corners = self.corners.copy()
        for side in np.flatnonzero(~self.seen):
            far, near = (side + np.array([0, 1])) % 4, (side + np.array([3, 2])) % 4
            runs = corners[far] - corners[near]
            shown = np.linalg.norm(runs, axis=1)
            ways = runs / shown[:, None]
            base = corners[near[1]] - corners[near[0]]
            # Sides that draw together lead away from the camera, and so look shorter.
            closing = np.clip((ways[0] - ways[1]) @ base / np.linalg.norm(base), -0.4, 0.4)
            lengths = np.linalg.norm(base) * np.array([1 / oblong, oblong]) / (1 + closing)
            length = lengths[0] if lengths[0] > shown.mean() else lengths[1]
            corners[far] = corners[near] + ways * np.maximum(length, _BEYOND * shown)[:, None]
        return Area.of(corners.round(1))

"""What a counter makes of one photo."""

from dataclasses import dataclass

from promview.arrays import Floats
from promview.geometry import Point


@dataclass(frozen=True, eq=False)
class Density:
    values: Floats  # [C, rows, columns], float32, never negative; a cell holds objects
    size: tuple[int, int]  # the upright photo's width and height; the map spans exactly that
    # A typical object's width here, in upright pixels. None where the counter does not know.
    object_size: float | None = None
    # How unlike the counter's training photos this one is; above 1 is unfamiliar.
    strangeness: float | None = None

    @property
    def cell(self) -> Point:
        """A cell's width and height in upright pixels."""
        return self.size[0] / self.values.shape[2], self.size[1] / self.values.shape[1]

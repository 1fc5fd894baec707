"""How large a model wants its photos."""

import math
from dataclasses import dataclass

LEVEL_STEP = 3  # each level of a pyramid is this many times smaller than the last
MOST_ZOOM = 4.0  # enlarging further shows the network nothing new


@dataclass(frozen=True)
class Scale:
    object_size: float  # a typical object's width in working pixels
    zoom: float = 1.0  # working pixels to a photo's pixel
    # Where photos show much the same view at any resolution, each is brought to this many pixels.
    area: float | None = None
    most_zoom: float = 2.0  # to reach that area
    levels: int = 1  # more than one where objects differ widely in size
    closer: float = 1.0  # a photo that shows tiny objects is looked at again, this much larger
    mirrored: bool = False  # whether the mirror image gives a second opinion

    def __post_init__(self) -> None:
        if not (
            4 <= self.object_size <= 400
            and 0 < self.zoom <= MOST_ZOOM
            and 0 < self.most_zoom <= MOST_ZOOM
            and (self.area is None or self.area >= 1)
            and 1 <= self.closer <= LEVEL_STEP
            and self.levels in range(1, 5)
        ):
            raise ValueError("its scale is out of range")

    @property
    def suits_any_photo(self) -> bool:
        """Whether it takes any resolution, and objects of any size."""
        return self.area is not None and self.levels > 2

    def zoom_for(self, size: tuple[int, int], object_size: float | None = None) -> float:
        if object_size is not None:
            return min(self.object_size / object_size, MOST_ZOOM)
        if self.area is None:
            return self.zoom
        return quick_zoom(min(math.sqrt(self.area / (size[0] * size[1])), self.most_zoom))


def quick_zoom(zoom: float) -> float:
    """A JPEG decodes fastest at a half, a quarter or an eighth, so take one of those if near."""
    nearest = 2.0 ** round(math.log2(zoom))
    return nearest if abs(math.log(nearest / zoom)) < 0.1 else zoom


def zoomed(size: tuple[int, int], zoom: float) -> tuple[int, int]:
    return max(1, int(size[0] * zoom + 1e-6)), max(1, int(size[1] * zoom + 1e-6))

"""A photo with its known objects, as training, scoring and importing take it."""

from dataclasses import dataclass
from pathlib import Path

from promview.arrays import Floats
from promview.geometry import Area


@dataclass(frozen=True, eq=False)
class LabelledPhoto:
    path: Path
    name: str  # relative to the labelled folder, with "/"
    xy: Floats  # [N, 2] centres, upright pixels
    classes: tuple[str, ...]  # [N] each object's class name
    sizes: Floats  # [N, 2] box width and height; NaN where the label is only a point
    # Where every object is labelled, so that the rest teaches "nothing here". None: everywhere.
    complete: tuple[Area, ...] | None = None
    ignored: tuple[Area, ...] = ()  # unclear areas, which teach nothing

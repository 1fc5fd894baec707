"""What a camera wrote down about its lens, height and bearing. Nonsense is taken as absent."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from promview.photos.exif import focal_length
from promview.photos.header import read_header

_XMP_WITHIN = 128_000  # bytes of the file's start
_DOWNWARDS = 25  # degrees from straight down; beyond it, tags alone place no photo


class Tags(NamedTuple):
    focal: float | None = None  # in lengths of the photo's longer side
    height: float | None = None  # metres above the take-off point
    heading: float | None = None  # of the photo's top edge: degrees clockwise from north
    tilt: float | None = None  # degrees from straight down, towards that edge

    @property
    def looks_down(self) -> bool:
        return abs(self.tilt or 0) <= _DOWNWARDS


def read_tags(path: Path) -> Tags:
    header = read_header(path)
    with path.open("rb") as file:
        xmp = file.read(_XMP_WITHIN).partition(b"<x:xmpmeta")[2]

    def number(names: bytes) -> float | None:
        """XMP allows a value as an attribute or as an element."""
        found = re.search(rb":(?:%b)(?:=[\"']|>)\s*([-+]?\d{1,6}(?:\.\d+)?)[\"'<]" % names, xmp)
        return float(found[1]) if found else None

    height, pitch = number(b"RelativeAltitude|AboveGroundAltitude"), number(b"GimbalPitchDegree")
    heading, roll = number(b"GimbalYawDegree"), number(b"GimbalRollDegree")
    # Looking straight down, a gimbal may give half a turn of its yaw as roll.
    heading = None if heading is None or header.orientation != 1 else heading + (roll or 0)
    focal = focal_length(path if header.kind == "tiff" else header.exif, header.size)
    return Tags(
        focal if focal and math.isfinite(focal) and 0.2 < focal < 20 else None,
        height if height and height > 2 else None,
        heading,
        pitch + 90 if pitch else None,  # a camera without a gimbal's readings writes 0
    )

"""When and where a photo was taken. A tag that makes no sense is taken as absent."""

import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

_NONSENSE = (
    ArithmeticError,
    AttributeError,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
)
_RECONYX_HYPERFIRE = b"\x01\xf1"


class Capture(NamedTuple):
    captured_at: str | None = None  # ISO 8601, with the offset from UTC where the camera gives one
    latitude: float | None = None
    longitude: float | None = None


def read_capture(source: bytes | Path) -> Capture:
    """Read an EXIF block, or a TIFF file, which is laid out as one."""
    exif = Image.Exif()
    with suppress(*_NONSENSE):
        if isinstance(source, bytes):
            exif.load(source)
            return _capture(exif)
        with source.open("rb") as file:
            exif.load_from_fp(file)
            return _capture(exif)
    return Capture()


def _capture(exif: Image.Exif) -> Capture:
    return Capture(_time(exif.get_ifd(IFD.Exif)), *_position(exif.get_ifd(IFD.GPSInfo)))


def _time(tags: Mapping[int, Any]) -> str | None:
    # The plain DateTime tag is left alone: editors set it to the time of the edit.
    for when, zone in (
        (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
        (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
    ):
        with suppress(*_NONSENSE):
            year, month, day, hour, minute, second = map(int, re.findall(r"\d+", tags[when])[:6])
            offset = re.match(r"[+-][01]\d:[0-5]\d", str(tags.get(zone, "")))
            moment = datetime(year, month, day, hour, minute, second)
            return moment.isoformat() + (offset[0] if offset else "")
    with suppress(*_NONSENSE):
        note = tags[Base.MakerNote]
        if note.startswith(_RECONYX_HYPERFIRE):
            second, minute, hour, month, day, year = struct.unpack_from("<6H", note, 22)
            return datetime(year, month, day, hour, minute, second).isoformat()
    return None


def _position(tags: Mapping[int, Any]) -> tuple[float | None, float | None]:
    with suppress(*_NONSENSE):
        latitude = _degrees(tags[GPS.GPSLatitude], tags[GPS.GPSLatitudeRef])
        longitude = _degrees(tags[GPS.GPSLongitude], tags[GPS.GPSLongitudeRef])
        # A camera without a fix writes zeros, or marks the reading void.
        fixed = (latitude or longitude) and tags.get(GPS.GPSStatus) != "V"
        if fixed and abs(latitude) <= 90 and abs(longitude) <= 180:
            return latitude, longitude
    return None, None


def _degrees(parts: Any, side: str) -> float:
    sign = {"N": 1, "E": 1, "S": -1, "W": -1}[side[0].upper()]
    return round(sign * sum(abs(float(part)) / 60.0**i for i, part in enumerate(parts)), 7)

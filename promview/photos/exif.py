"""When and where a photo was taken. A tag that makes no sense is taken as absent."""

import math
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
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
_FILM_DIAGONAL = 43.27  # mm
_MILLIMETRES = {2: 25.4, 3: 10, 4: 1}  # by EXIF's code for a unit


class Capture(NamedTuple):
    captured_at: str | None = None  # ISO 8601, with the offset from UTC where the camera gives one
    latitude: float | None = None
    longitude: float | None = None


def read_capture(source: bytes | Path) -> Capture:
    """Read an EXIF block, or a TIFF file, which is laid out as one."""
    with suppress(*_NONSENSE), _opened(source) as exif:
        return _capture(exif)
    return Capture()


def focal_length(source: bytes | Path, size: tuple[int, int]) -> float | None:
    """In lengths of the longer side, for a photo of this size."""
    with suppress(*_NONSENSE), _opened(source) as exif:
        tags = exif.get_ifd(IFD.Exif)
        if equivalent := tags.get(Base.FocalLengthIn35mmFilm):
            # A 16:9 photo is a 4:3 sensor less its top and bottom.
            shape = 0.75 if min(size) / max(size) < 0.6 else min(size) / max(size)
            return float(equivalent) / _FILM_DIAGONAL * math.hypot(1, shape)
        unit = _MILLIMETRES[tags.get(Base.FocalPlaneResolutionUnit, 2)]
        pixels = max(tags[Base.ExifImageWidth], tags[Base.ExifImageHeight])
        return float(tags[Base.FocalLength] * tags[Base.FocalPlaneXResolution] / unit / pixels)
    return None


@contextmanager
def _opened(source: bytes | Path) -> Iterator[Image.Exif]:
    exif = Image.Exif()
    if isinstance(source, bytes):
        exif.load(source)
        yield exif
    else:
        with source.open("rb") as file:
            exif.load_from_fp(file)
            yield exif


def tiff_tag(path: Path, tag: int) -> Any:
    with suppress(*_NONSENSE), _opened(path) as exif:
        return exif.get(tag)
    return None


def _capture(exif: Image.Exif) -> Capture:
    gps = exif.get_ifd(IFD.GPSInfo)
    clock, satellite = _clock_time(exif.get_ifd(IFD.Exif)), _gps_time(gps)
    # A receiver may repeat an old fix, but never runs ahead: then the clock is behind.
    if clock and satellite and _day(satellite) - _day(clock) <= timedelta(days=1):
        satellite = None
    return Capture(satellite or clock, *_position(gps))


def _day(moment: str) -> datetime:
    return datetime.fromisoformat(moment[:10])


def _clock_time(tags: Mapping[int, Any]) -> str | None:
    # The plain DateTime tag is left alone: editors set it to the time of the edit.
    for when, zone in (
        (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
        (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
    ):
        with suppress(*_NONSENSE):
            year, month, day, hour, minute, second = map(int, re.findall(r"\d+", tags[when])[:6])
            offset = re.match(r"[+-][01]\d:[0-5]\d", str(tags.get(zone, "")))
            moment = _if_set(datetime(year, month, day, hour, minute, second))
            return moment.isoformat() + (offset[0] if offset else "")
    with suppress(*_NONSENSE):
        note = tags[Base.MakerNote]
        if note.startswith(_RECONYX_HYPERFIRE):
            second, minute, hour, month, day, year = struct.unpack_from("<6H", note, 22)
            return _if_set(datetime(year, month, day, hour, minute, second)).isoformat()
    return None


def _gps_time(tags: Mapping[int, Any]) -> str | None:
    with suppress(*_NONSENSE):
        year, month, day = map(int, re.findall(r"\d+", tags[GPS.GPSDateStamp])[:3])
        midnight = datetime(year, month, day, tzinfo=UTC)
        if GPS.GPSTimeStamp not in tags:
            return _if_set(midnight).date().isoformat()
        hours, minutes, seconds = map(float, tags[GPS.GPSTimeStamp])
        since = timedelta(hours=hours, minutes=minutes, seconds=int(seconds))
        return _if_set(midnight + since).isoformat()
    return None


def _if_set(moment: datetime) -> datetime:
    """A clock that nobody set starts at a New Year's midnight, most often one of a few."""
    new_year = (moment.month, moment.day, moment.hour) == (1, 1, 0)
    if new_year or moment.year <= 1970 or (moment.month == 1 and moment.year in (1980, 2000)):
        raise ValueError("the clock was not set")
    return moment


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

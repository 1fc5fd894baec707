"""What a photo's file says about itself, and the limits on what is opened.

Messages name no folder, because a failed photo's message is exported.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from promview.errors import PromviewError

MAX_PIXELS = 4_000_000_000
MAX_SIDE = 150_000
# For HEIC, WebP, progressive JPEG and interlaced PNG, which cannot be decoded a strip at a time.
MAX_WHOLE_PIXELS = 210_000_000
MAX_CHANNELS = 16
DAMAGED = "The file is cut short or damaged. Copy it from the card again."
_FROM_BAD_BYTES = (EOFError, LookupError, RuntimeError, SyntaxError, TypeError, ValueError)

Vips = Any  # a pyvips.Image: a recipe for pixels, which decodes only those that are asked for


@dataclass(frozen=True)
class Header:
    path: Path
    stamp: tuple[int, int]  # bytes, and time of last change
    kind: str  # jpeg, png, webp, tiff or heif
    stored_size: tuple[int, int]
    orientation: int  # EXIF, 1 to 8
    exif: bytes = b""
    tiled: bool = False
    sparse: bool = False  # GDAL may leave empty tiles out of a TIFF
    alpha: int | None = None  # the channel that is 0 where there is no data
    no_data: float | None = None  # the value that every colour has where there is no data
    mask_page: int | None = None  # the TIFF page that is 0 where there is no data

    @property
    def size(self) -> tuple[int, int]:
        """Upright width and height."""
        width, height = self.stored_size
        return (height, width) if self.orientation > 4 else (width, height)

    @property
    def has_mask(self) -> bool:
        return (self.alpha, self.no_data, self.mask_page) != (None, None, None)


@cache
def vips() -> Any:
    """pyvips, which the window does not need in order to open."""
    import pyvips

    pyvips.cache_set_max(0)  # its cache would hold files open, and serve stale pixels
    for decoder in "pyvips", "tifffile":  # what matters of their remarks is raised as an error
        logging.getLogger(decoder).setLevel(logging.CRITICAL)
    return pyvips


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn whatever a decoder raises into a message for the surveyor."""
    try:
        yield
    except FileNotFoundError as error:
        raise PromviewError("The file is missing.") from error
    except OSError as error:
        reason = f"The file cannot be read: {error.strerror}." if error.strerror else DAMAGED
        raise PromviewError(reason) from error
    except (vips().Error, *_FROM_BAD_BYTES) as error:
        raise PromviewError(DAMAGED) from error


def load(path: Path, kind: str, **options: Any) -> Vips:
    """Through a source, since libvips would take brackets in a file's name for options."""
    if kind == "tiff":
        options["unlimited"] = True  # ours apply; its own refuse a photo stored as one strip
    source = vips().Source.new_from_file(os.fsencode(path))
    return getattr(vips().Image, f"{kind}load_source")(source, **options)


def read_header(path: Path) -> Header:
    with plain_errors():
        status = path.stat()
        return _header(path, (status.st_size, status.st_mtime_ns))


@lru_cache(maxsize=64)
def _header(path: Path, stamp: tuple[int, int]) -> Header:
    kind = _kind(path)
    if kind == "heif":
        import pi_heif

        heif = pi_heif.open_heif(path)
        _check_size(*heif.size, whole=True)
        # The decoder turns a HEIC upright itself, whatever its EXIF says.
        exif, alpha = heif.info.get("exif") or b"", 3 if heif.has_alpha else None
        return Header(path, stamp, kind, heif.size, 1, exif, alpha=alpha)
    image = load(path, kind)
    fields = {name: image.get(name) for name in _FIELDS if image.get_typeof(name)}
    _check_size(image.width, image.height, whole=kind == "webp" or bool(fields.get("interlaced")))
    if image.bands > MAX_CHANNELS:
        raise PromviewError(f"The file has {image.bands} channels. The limit is {MAX_CHANNELS}.")
    orientation = fields["orientation"] if fields.get("orientation") in range(1, 9) else 1
    masks = {"alpha": image.bands - 1 if image.hasalpha() else None}
    return Header(
        path,
        stamp,
        kind,
        (image.width, image.height),
        orientation,
        fields.get("exif-data", b""),
        "tile-width" in fields,
        **(_tiff_layout(path) if kind == "tiff" else masks),
    )


_FIELDS = ("orientation", "interlaced", "exif-data", "tile-width")


def _kind(path: Path) -> str:
    """By content, since phones and messengers save photos under the wrong ending."""
    with path.open("rb") as file:
        start = file.read(12)
    if not start:
        raise PromviewError("The file is empty. Copy it from the card again.")
    for kind, offset, marks in (
        ("jpeg", 0, (b"\xff\xd8",)),
        ("png", 0, (b"\x89PNG",)),
        ("tiff", 0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
        ("webp", 8, (b"WEBP",)),
        ("heif", 4, (b"ftyp",)),
    ):
        if start.startswith(marks, offset):
            return kind
    raise PromviewError("The file is not a JPEG, HEIC, PNG, WebP or TIFF photo.")


def _tiff_layout(path: Path) -> dict[str, Any]:
    """GIS tools mark no data in three ways. An extra channel may just be infrared."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        pieces = zip(page.dataoffsets, page.databytecounts, strict=True)
        if any(start + length > tiff.filehandle.size for start, length in pieces):
            raise PromviewError(DAMAGED)
        first_extra = page.samplesperpixel - len(page.extrasamples)
        alphas = [first_extra + i for i, use in enumerate(page.extrasamples) if use]
        no_data = page.tags.valueof("GDAL_NODATA")
        masks = [
            number
            for number, other in zip(range(32), tiff.pages, strict=False)
            if getattr(other, "is_mask", False)
            and other.shape == (page.imagelength, page.imagewidth)
        ]
    return {
        "sparse": 0 in page.databytecounts,
        "alpha": alphas[0] if alphas else None,
        "no_data": float(no_data) if no_data else None,
        "mask_page": masks[0] if masks else None,
    }


def _check_size(width: int, height: int, *, whole: bool) -> None:
    too_big = f"The photo is {width:,} × {height:,} pixels."
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise PromviewError(
            f"{too_big} The limit is {MAX_PIXELS // 10**9} gigapixels, and {MAX_SIDE:,} pixels "
            "a side. Cut it into parts."
        )
    if whole and width * height > MAX_WHOLE_PIXELS:
        raise PromviewError(
            f"{too_big} The limit for this kind of file is {MAX_WHOLE_PIXELS // 10**6} "
            "megapixels. Save it as a TIFF."
        )

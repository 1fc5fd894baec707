"""Any part of any photo at any zoom, quickly and in bounded memory. Safe on several threads.

Level 0 is the photo itself, and each level is half the one before. An ordinary photo's levels
are kept in memory. A mosaic's are written once to the cache folder, and read a tile at a time.
"""

import math
import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from promview import files
from promview.arrays import Pixels
from promview.errors import PromviewError
from promview.geometry import Box
from promview.photos.cache import DISK_BYTES, cache_path, trim, used
from promview.photos.decoding import NO_DATA_GREY
from promview.photos.header import Header, Vips, load, plain_errors, read_header, vips
from promview.photos.reading import Size, read_pixels, resized, whole, whole_pixels

TILE = 512
MOSAIC_PIXELS = 52_000_000  # a larger photo is never held in memory
MEMORY_BYTES = 350_000_000
_FILES_BETWEEN_TRIMS = 1000


def level_size(size: Size, level: int) -> Size:
    return max(1, size[0] >> level), max(1, size[1] >> level)


def level_for(scale: float) -> int:
    """The smallest level that is sharp at `scale` screen pixels to one of the photo's."""
    return max(0, math.floor(math.log2(1 / scale)))


def fitted(size: Size, side: int) -> Size:
    """A size of the same shape whose longer side is at most `side`."""
    scale = min(1.0, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


class Pyramids:
    """One serves the whole window. Any call may decode, so none belongs on its thread."""

    def __init__(self, memory_bytes: int = MEMORY_BYTES, disk_bytes: int = DISK_BYTES) -> None:
        self._memory_bytes, self._disk_bytes = memory_bytes, disk_bytes
        self._levels: OrderedDict[tuple[Header, int], Pixels] = OrderedDict()
        self._guard = threading.Lock()
        self._busy: WeakValueDictionary[object, threading.Lock] = WeakValueDictionary()
        self._written = self._decoding = 0  # files, and bytes that are on their way

    def thumbnail(self, path: Path, side: int = 256) -> Pixels:
        """The whole photo within a square, kept on disk for the next time."""
        header = read_header(path)
        size, stored = fitted(header.size, side), cache_path(header, f"{side}.jpg")
        with suppress(PromviewError):
            return read_pixels(used(stored))
        if is_mosaic(header):
            pixels = self.crop(path, (0, 0, *header.size), size)
        else:
            pixels = read_pixels(path, size)
        with suppress(PromviewError):  # a full disk only makes the next time slower
            self._store(stored, lambda to: vips().Image.new_from_array(pixels).jpegsave(to, Q=88))
        return pixels

    def crop(self, path: Path, box: Box, size: Size | None = None) -> Pixels:
        """Exactly this box of upright pixels, at `size` or its own. Beyond the photo is grey."""
        header = read_header(path)
        width, height = box[2] - box[0], box[3] - box[1]
        size = size or (max(1, round(width)), max(1, round(height)))
        with plain_errors():
            image = self._level(header, level_for(max(size[0] / width, size[1] / height)))
            across, down = image.width / header.size[0], image.height / header.size[1]
            left, top = round(box[0] * across), round(box[1] * down)
            wide = max(1, round(box[2] * across) - left)
            high = max(1, round(box[3] * down) - top)
            if -wide < left < image.width and -high < top < image.height:
                part = image.embed(-left, -top, wide, high, background=[NO_DATA_GREY] * 3)
            else:
                part = vips().Image.black(*size).new_from_image([NO_DATA_GREY] * 3).cast("uchar")
            pixels: Pixels = resized(part, size).numpy()
        return pixels

    def tile(self, path: Path, level: int, column: int, row: int) -> tuple[Pixels, Box]:
        """A square of TILE pixels of a level, less at the edges, and the upright box it shows."""
        header = read_header(path)
        with plain_errors():
            image = self._level(header, level)
            square = column * TILE, row * TILE, (column + 1) * TILE, (row + 1) * TILE
            left, top, right, bottom = whole_pixels(square, (image.width, image.height))
            pixels = image.crop(left, top, right - left, bottom - top).numpy()
        across, down = header.size[0] / image.width, header.size[1] / image.height
        return pixels, (left * across, top * down, right * across, bottom * down)

    def prepare(self, path: Path) -> None:
        """Do now the slow part of showing a photo, such as the next one in the queue."""
        header = read_header(path)
        with plain_errors():
            if is_mosaic(header):
                self._mosaic(header)
            else:
                self._in_memory(header, 0)

    def _level(self, header: Header, level: int) -> Vips:
        if not is_mosaic(header):
            return _as_image(self._in_memory(header, level))
        size = level_size(header.size, level)
        if header.tiled and level < 2 and not cache_path(header, "levels.tif").exists():
            return whole(header, size)[:3]  # close views need not wait for the pyramid
        stored = self._mosaic(header)
        page = min(level, load(stored, "tiff").get("n-pages") - 1)
        return resized(load(stored, "tiff", page=page), size)

    def _in_memory(self, header: Header, level: int) -> Pixels:
        with self._turn((header, level)):
            with self._guard:
                if (header, level) in self._levels:
                    self._levels.move_to_end((header, level))
                    return self._levels[header, level]
                held = [n for n in range(level) if (header, n) in self._levels]
                finer = self._levels[header, held[-1]] if held else None
            size = level_size(header.size, level)
            needed = 3 * math.prod(size)
            with self._guard:
                self._decoding += needed
                self._make_room(self._decoding)
            try:
                if finer is None:
                    pixels = read_pixels(header.path, size)
                else:
                    pixels = resized(_as_image(finer), size).numpy()
            finally:
                with self._guard:
                    self._decoding -= needed
            with self._guard:
                self._make_room(self._decoding + needed)
                self._levels[header, level] = pixels
            return pixels

    def _make_room(self, needed: int) -> None:
        room = max(0, self._memory_bytes - needed)
        while sum(kept.nbytes for kept in self._levels.values()) > room:
            self._levels.popitem(last=False)

    def _mosaic(self, header: Header) -> Path:
        def write(to: bytes) -> None:
            whole(header)[:3].tiffsave(
                to,
                pyramid=True,
                tile=True,
                tile_width=256,
                tile_height=256,
                compression="jpeg",
                Q=89,
                bigtiff=True,
                keep="none",
            )

        stored = cache_path(header, "levels.tif")
        with self._turn(header):
            if not used(stored).exists():
                self._store(stored, write)
                trim(stored, self._disk_bytes)
        return stored

    def _turn(self, job: object) -> threading.Lock:
        """Threads that want the same pixels wait for one of them to decode."""
        with self._guard:
            return self._busy.setdefault(job, threading.Lock())

    def _store(self, path: Path, write: Callable[[bytes], None]) -> None:
        with files.replacing(path) as scratch:
            try:
                write(os.fsencode(scratch))
            except vips().Error as error:
                raise PromviewError(
                    "Cannot prepare this photo for viewing: it is damaged, or the disk is full."
                ) from error
        if self._written % _FILES_BETWEEN_TRIMS == 0:
            trim(path, self._disk_bytes)
        self._written += 1


def _as_image(pixels: Pixels) -> Vips:
    """Without a copy."""
    return vips().Image.new_from_memory(pixels.data, *pixels.shape[1::-1], 3, "uchar")


def is_mosaic(header: Header) -> bool:
    return math.prod(header.size) > MOSAIC_PIXELS

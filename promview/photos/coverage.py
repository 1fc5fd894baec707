"""Which parts of a mosaic hold data, coarsely enough to keep in a survey."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from promview.arrays import Floats
from promview.photos.decoding import decode, upright
from promview.photos.header import plain_errors, read_header
from promview.photos.reading import Size, resized

GRID = 256


@dataclass(frozen=True, eq=False)
class Coverage:
    share: Floats  # [GRID, GRID] of each part of the photo that holds data

    @classmethod
    def unpack(cls, packed: bytes) -> "Coverage":
        return cls(np.frombuffer(zlib.decompress(packed), np.uint8).reshape(GRID, GRID) / 255)

    def shape(self, size: Size) -> Any:
        """Where there is data, in pixels, as shapely has it."""
        import shapely

        edges = np.diff(np.pad(self.share > 0.5, ((0, 0), (1, 1))).astype(int))
        (row, start), stop = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
        runs = shapely.union_all(shapely.box(start, row, stop, row + 1)).simplify(0)
        return shapely.transform(runs, lambda cells: cells * size / GRID)

    def between(self, xs: Floats, ys: Floats, size: Size) -> Floats:
        """[rows, columns]: the share with data in each cell between these lines, in pixels."""

        def weights(lines: Floats, length: int) -> Floats:
            reached = np.clip(lines[:, None] * GRID / length - np.arange(GRID), 0, 1)
            spans: Floats = np.diff(reached, axis=0)
            spans /= np.maximum(spans.sum(axis=1, keepdims=True), 1e-9)
            return spans

        return np.asarray(weights(ys, size[1]) @ self.share @ weights(xs, size[0]).T)


def packed_coverage(path: Path) -> bytes | None:
    """None where the whole photo holds data."""
    header = read_header(path)
    if not header.has_mask:
        return None
    with plain_errors():
        mask = resized(decode(header)[3], (GRID, GRID)).copy_memory()
        levels = upright(mask, header.orientation).numpy()
    return None if levels.min() == 255 else zlib.compress(levels.tobytes())

"""The inner edge of the quadrat's frame in a photo, if it has one."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from promview.arrays import Floats, Pixels
from promview.geometry import Area
from promview.photos.quadrats.bars import Bar, Surface
from promview.photos.quadrats.found import FoundFrame, is_cut
from promview.photos.quadrats.lines import find_lines
from promview.photos.quadrats.outlines import Outline, outlines
from promview.photos.quadrats.perspective import is_convex_four
from promview.photos.reading import read_info, read_pixels

_SIDE = 640  # pixels along the longer side of the picture that is searched
_LARGEST = 250_000_000  # pixels; more is a mosaic, and no camera's photo
_LONGEST = 4  # times as long as wide, likewise


class Signs(NamedTuple):
    """What speaks for and against an outline's being a frame."""

    always: float
    three_sides: float
    two_sides: float
    score: float
    beside_the_best: float
    size: float
    runs_on: float
    odd_shape: float
    least_alike: float  # of its bars, each beside the others
    alike: float
    uneven: float
    too_wide: float
    least_ends: float
    ends: float
    least_edge: float


# Log-odds beside there being no frame, from `benchmarks/frames.py --fit`.
WEIGHTS = Signs(-2.3, -2.2, -4.6, 0.0, 2.8, 1.8, -5.9, -12.2, 4.7, 0.5, -1.6, -1.8, 2.9, 3.7, -2.0)


def find_frame(path: Path) -> FoundFrame | None:
    """In the upright photo's pixels."""
    info = read_info(path)
    size = info.width, info.height
    if size[0] * size[1] > _LARGEST or max(size) > _LONGEST * min(size):
        return None
    pixels = working_pixels(path)
    likely = [each for each in possible_frames(pixels) if np.dot(WEIGHTS, each[0]) > 0]
    if not likely:
        return None
    _, corners, outline = max(likely, key=lambda each: float(np.dot(WEIGHTS, each[0])))
    corners = corners * np.divide(size, pixels.shape[1::-1])
    is_whole = outline.seen.all() and not is_cut(Area.of(corners), size)
    return FoundFrame(corners, outline.seen, bool(is_whole))


def working_pixels(path: Path) -> Pixels:
    info = read_info(path)
    zoom = _SIDE / 2 / max(info.width, info.height)
    return read_pixels(path, (2 * round(info.width * zoom), 2 * round(info.height * zoom)))


def possible_frames(pixels: Pixels) -> list[tuple[Signs, Floats, Outline]]:
    """Each with its inner corners [4, 2]."""
    lab = _lab(pixels)
    fine = list(outlines(find_lines(lab), lab.shape[1::-1]))
    # In a small and smoothed copy, strings and grass are gone, and only a stout frame is left.
    small = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    small_lab = _lab(np.asarray(cv2.medianBlur(small, 5), np.uint8))
    coarse = [each.scaled(2) for each in outlines(find_lines(small_lab), small.shape[1::-1])]
    tried = fine + [each for each in coarse if not any(map(each.is_like, fine))]
    if not tried:
        return []
    surface, best, found = Surface(lab), max(each.score for each in tried), []
    for outline in tried:
        bars = surface.bars(outline)
        if is_convex_four(Area.of(corners := _inner(outline, bars))):
            found.append((_signs(outline, bars, best), corners, outline))
    return found


def _lab(pixels: Pixels) -> Floats:
    return np.asarray(cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab))


def _signs(outline: Outline, bars: list[Bar], best_score: float) -> Signs:
    own = np.array([bar.looks for bar in bars])
    alike = np.sqrt(own * (own.sum(axis=0) - own) / (len(bars) - 1)).sum(axis=1)
    sides = np.linalg.norm(outline.corners - np.roll(outline.corners, 1, axis=0), axis=1)
    oblong = abs(np.log(sides[::2].sum() / sides[1::2].sum()))
    widths, ends = np.array([(bar.width, bar.ends) for bar in bars]).T
    narrowest = min((bar.width for bar in bars if bar.is_whole), default=widths.max())
    return Signs(
        always=1,
        three_sides=len(bars) == 3,
        two_sides=len(bars) == 2,
        score=np.log(outline.score / _SIDE),
        beside_the_best=outline.score / best_score,
        size=np.log(sides.mean() / _SIDE),
        runs_on=outline.past,
        # Most frames are square, and some are twice as long as wide.
        odd_shape=min(oblong, abs(oblong - np.log(2)) + 0.15) * (1 if len(bars) == 4 else 0.5),
        least_alike=alike.min(),
        alike=alike.mean(),
        uneven=np.log((widths.max() + 2) / (narrowest + 2)),
        too_wide=max(widths.max() / sides.mean() - 0.08, 0) * 10,
        least_ends=ends.min(),
        ends=ends.mean(),
        least_edge=min(bar.edge for bar in bars),
    )


def _inner(outline: Outline, bars: list[Bar]) -> Floats:
    sides = np.stack([outline.corners, np.roll(outline.corners, -1, axis=0)], axis=1)
    sides[outline.seen] = [bar.inner for bar in bars]
    ends = np.dstack([sides, np.ones((4, 2))])
    lines = np.cross(ends[:, 0], ends[:, 1])
    corners = np.cross(np.roll(lines, 1, axis=0), lines)
    return np.asarray(corners[:, :2] / corners[:, 2:])

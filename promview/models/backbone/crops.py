"""Describing objects by a small crop about each, which costs nothing where there are none."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch

from promview.arrays import Floats, Pixels
from promview.models.backbone.transformer import TOKEN
from promview.models.backbone.windows import backbone
from promview.models.cards.scale import zoomed
from promview.photos.reading import read_bands, read_info

_SIDE = 4 * TOKEN  # a larger crop is hardly better, and costs as its area
_CONTEXT = 2.4  # objects across a crop
_AT_ONCE = 64
_BAND = 1024  # rows


def describe(path: Path, xy: Floats, widths: Floats, typical: float) -> Iterator[Floats]:
    """A few objects at a time, [n, D]: tokens, Lab colours, and the logarithm of relative width.

    `xy` [N, 2] runs from the top of the photo down. `typical` is its objects' usual width.
    """
    crops = crops_of(path, xy, _CONTEXT * np.sqrt(widths * typical), _CONTEXT * typical, _SIDE)
    for first in range(0, len(xy), _AT_ONCE):
        own = widths[first : first + _AT_ONCE]
        some = np.stack([next(crops) for _ in own])
        tokens = backbone().transformer(torch.from_numpy(some))[:, 1:3, 1:3].float().mean((1, 2))
        yield np.column_stack([tokens.numpy(), _colours(some), np.log(own / typical)])


def crops_of(path: Path, xy: Floats, sides: Floats, usual: float, out: int) -> Iterator[Pixels]:
    """Squares about `xy`, which runs from the top down, each resized to `out` pixels."""
    info = read_info(path)
    size = info.width, info.height
    zoom = 2.0 ** min(0, round(math.log2(_SIDE / usual)))  # a JPEG decodes fastest at these
    working = zoomed(size, zoom)
    xy, sides = xy * np.divide(working, size), (sides * zoom).round().clip(4).astype(int)
    rows = xy[:, 1].clip(0, working[1] - 1)
    for band in read_bands(path, working, _BAND, int(sides.max())):
        for index in np.flatnonzero((rows >= band.start) & (rows < band.stop)):
            side, (x, y) = sides[index], xy[index] - (0.5, band.top + 0.5)
            crop = cv2.getRectSubPix(band.pixels, (side, side), (x, y))
            how = cv2.INTER_AREA if side > out else cv2.INTER_CUBIC
            yield np.asarray(cv2.resize(crop, (out, out), interpolation=how), np.uint8)


def _colours(crops: Pixels) -> Floats:
    """[N, 9] the low, middle and high thirds of L, a and b in the middle of each crop."""
    middle = crops[:, 23:41, 23:41].reshape(len(crops), -1, 3)
    lab = cv2.cvtColor(middle, cv2.COLOR_RGB2LAB).astype(np.float32).swapaxes(1, 2)
    lab[:, 0] /= 100
    lab[:, 1:] = np.arcsinh((lab[:, 1:] - 128) / 12) / 2.5  # weak colours get more room
    return np.asarray(np.sort(lab).reshape(len(crops), 9, -1).mean(axis=2))

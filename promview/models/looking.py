"""Running the network over a picture of any size, in overlapping tiles."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import torch
from scipy.special import expit, logit, softmax

from promview.arrays import Floats, Pixels
from promview.models.hardware import best_device, has_fast_bfloat16
from promview.models.network import GRAIN, GREY, STRIDE, UNIT_SIZE, Network
from promview.models.votes import FAINTEST, Votes

TILE = 1536  # working pixels
HALO = 96  # what a tile sees beyond the part that it answers for


class Span(NamedTuple):
    """Along one axis: the pixels that a tile sees, and those that it answers for."""

    start: int
    stop: int
    own_start: int
    own_stop: int


def spans(length: int, tile: int = TILE) -> Iterator[Span]:
    """As few tiles as will do, evenly sized. Starting on the network's grain hides seams."""
    count = max(1, math.ceil((length - 2 * HALO) / (tile - 2 * HALO)))
    step = (length - 2 * HALO) / count
    cuts = [HALO + round(index * step / GRAIN) * GRAIN for index in range(1, count)]
    for start, stop in itertools.pairwise([0, *cuts, length]):
        yield Span(max(start - HALO, 0), min(stop + HALO, length), start, stop)


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    if pixels.shape[1::-1] == size:
        return pixels
    method = cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)


class Looker:
    """A frozen network on the best device. Safe on several threads."""

    def __init__(self, network: Network, mirrored: bool = False) -> None:
        self._device, self._mirrored = best_device(), mirrored
        self._dtype = torch.bfloat16 if has_fast_bfloat16(self._device) else torch.float32
        self._network = network.folded().to(  # type: ignore[call-overload]
            self._device, self._dtype, memory_format=torch.channels_last
        )

    def votes(self, pixels: Pixels, rows: Span | None = None) -> Votes:
        """The votes of a picture, in its pixels; or of the band of rows that `pixels` hold."""
        parts = []
        top = rows.start if rows else 0
        for down, across in itertools.product(
            [rows] if rows else spans(pixels.shape[0]), spans(pixels.shape[1])
        ):
            tile = pixels[down.start - top : down.stop - top, across.start : across.stop]
            parts.append(_cast(self._cells(tile), down, across))
        return Votes.join(parts)

    @torch.inference_mode()
    def _cells(self, tile: Pixels) -> Floats:
        """[rows, columns, 4 + C]"""
        below, beside = -tile.shape[0] % GRAIN, -tile.shape[1] % GRAIN
        padded = cv2.copyMakeBorder(
            tile, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=[GREY] * 3
        )
        batch = torch.from_numpy(padded).to(self._device)[None].permute(0, 3, 1, 2).to(self._dtype)
        output = self._network(batch)
        if self._mirrored:
            second = self._network(batch.flip(3)).flip(3)
            second[:, 1].neg_()
            output = (output + second) / 2
        cells: Floats = output[0].permute(1, 2, 0).cpu().numpy()
        return cells


def _cast(cells: Floats, down: Span, across: Span) -> Votes:
    top, left = ((span.own_start - span.start) // STRIDE for span in (down, across))
    bottom, right = (math.ceil((span.own_stop - span.start) / STRIDE) for span in (down, across))
    own = cells[top:bottom, left:right]
    rows, columns = np.nonzero(own[..., 0] > logit(FAINTEST))
    said = own[rows, columns].astype(np.float64)
    size = UNIT_SIZE * np.exp(said[:, 3].clip(-1.8, 3))
    xy = (np.column_stack([columns, rows]) + 0.5) * STRIDE + (across.own_start, down.own_start)
    xy += said[:, 1:3].clip(-4, 4) * size[:, None] / 4
    return Votes.cast(xy, size, expit(said[:, 0]), softmax(said[:, 4:], axis=1))

"""Counting photos with one of promview's own models."""

import copy
import math
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from promview.arrays import Bools, Pixels
from promview.confidence.density import Density
from promview.errors import PromviewError
from promview.models.cards import familiarity
from promview.models.cards.card import Card
from promview.models.cards.scale import LEVEL_STEP, MOST_ZOOM, Scale
from promview.models.counters.gauge import Gauge, SizeGauge
from promview.models.counters.namer import Namer
from promview.models.counters.network import STRIDE
from promview.models.counters.tiling import NetworkVoter, Span, Voter, picture_votes, resized
from promview.models.counters.votes import Blobs, Pooled, Pooling, Votes, lay_down, pool
from promview.photos.reading import Size, read_bands, read_info

# In a level's own pixels. A level leaves larger objects to the next, which takes over a little
# earlier, so that none falls between the two.
LARGEST = 90.0
SMALLEST = 22.0
# A closer look needs objects this small whose sureness adds up to this, and more pixels to show.
_TINY, _ENOUGH_TINY, _LEAST_CLOSER = 16.0, 0.5, 1.25
_MOST_VALUES = 64_000_000  # in one density; a larger photo gets coarser cells
_MOST_WORKING_PIXELS = 20_000_000_000


@dataclass(frozen=True, eq=False)
class Sighting:
    """All that the network saw in a photo, before its votes are pooled."""

    path: Path
    votes: Votes
    size: tuple[int, int]  # the upright photo's
    shape: tuple[int, int]  # the density's rows and columns
    has_data: Bools | None  # at the density's shape
    object_size: float  # what was expected, in upright pixels
    any_size: bool  # whether objects could be far from that size
    strangeness: float | None

    def pooled(self, pooling: Pooling) -> Pooled:
        return pool(self.votes.leaning(pooling.lean, self.object_size), pooling.reach)

    def found(self, pooling: Pooling, namer: Namer | None = None) -> "Found":
        pooled = self.pooled(pooling)
        pooled = namer.named(self.path, pooled) if namer else pooled
        typical = (pooled.typical_size() if self.any_size else None) or self.object_size
        return Found(pooled.blobs(pooling), self, typical)


@dataclass(frozen=True, eq=False)
class Found:
    """A photo's objects, before they are laid down as density."""

    blobs: Blobs
    sighting: Sighting  # which sets the density's cells
    object_size: float

    def density(self) -> Density:
        seen = self.sighting
        cell = seen.size[0] / seen.shape[1], seen.size[1] / seen.shape[0]
        values = lay_down(self.blobs, seen.shape, cell)
        if seen.has_data is not None:
            values *= seen.has_data
        return Density(values, seen.size, self.object_size, seen.strangeness)


class NetworkCounter:
    def __init__(
        self, card: Card, voter: Voter, object_size: float | None = None, namer: Namer | None = None
    ) -> None:
        if object_size is not None and not 0 < object_size < math.inf:
            raise PromviewError("The object size must be a number of pixels above zero.")
        self.card, self._object_size = card, object_size
        self._scale, self._pooling = Scale(**card.scale), Pooling(**card.pooling)
        self._voter, self._namer, self._factor = voter, namer, 1.0
        self._gauge = (Gauge if isinstance(voter, NetworkVoter) else SizeGauge)(card, voter)
        self.needs_scale = object_size is None and not self._scale.suits_any_photo

    def gauge(self) -> Gauge:
        return self._gauge

    def scaled(self, factor: float) -> "NetworkCounter":
        """For photos whose objects are `factor` times as wide as this counter expects."""
        other = copy.copy(self)
        other._factor = 1.0 if self._scale.suits_any_photo else factor
        return other

    def density(self, folder: Path, name: str) -> Density:
        return self.find(folder / name).density()

    def find(self, path: Path) -> Found:
        return self.look(path).found(self._pooling, self._namer)

    def look(self, path: Path) -> Sighting:
        info = read_info(path)
        size = info.width, info.height
        zoom = self._scale.zoom_for(size, self._object_size)
        first, closer = self._look(path, size, zoom), min(zoom * self._scale.closer, 1)
        if closer < _LEAST_CLOSER * zoom or not len(first.votes.size):
            return first
        seen = first.pooled(self._pooling).objects()
        if seen.sureness[seen.size * zoom < _TINY].sum() < _ENOUGH_TINY:
            return first
        return replace(self._look(path, size, closer), strangeness=first.strangeness)

    def _look(self, path: Path, size: Size, zoom: float) -> Sighting:
        tiling = self._voter.tiling(size, min(zoom / self._factor, MOST_ZOOM))
        width, height = tiling.size
        if width * height > _MOST_WORKING_PIXELS:
            raise PromviewError("The photo is too large to count objects of this size in.")
        stride = max(STRIDE, math.sqrt(width * height * len(self.card.classes) / _MOST_VALUES))
        shape = math.ceil(height / stride), math.ceil(width / stride)

        parts, overview, masks = [], [], []
        middle: Pixels | None = None
        for band in read_bands(path, tiling.size, tiling.rows, tiling.halo[1]):
            down = Span(band.top, band.top + len(band.pixels), band.start, band.stop)
            parts.append(self._voter.band_votes(band.pixels, down, tiling, band.has_data))
            own = slice(band.start - band.top, band.stop - band.top)
            if self._scale.levels > 1:
                overview.append(_next_level(band.pixels[own]))
            if band.has_data is not None:
                masks.append(band.has_data[own][::STRIDE, ::STRIDE].copy())
            if band.start <= height // 2 < band.stop:
                left = max(0, (width - familiarity.VIEW) // 2)
                middle = band.pixels[:, left : left + familiarity.VIEW].copy()

        votes = Votes.join(parts)
        if overview:
            votes = self._with_coarser_levels(votes, np.vstack(overview))
        votes = votes.enlarged(size[0] / width, size[1] / height)
        has_data = None
        if masks:
            mask = np.vstack(masks).view(np.uint8)
            has_data = cv2.resize(mask, shape[::-1], interpolation=cv2.INTER_NEAREST) > 0
        assert middle is not None
        return Sighting(
            path,
            votes,
            size,
            shape,
            has_data,
            (self._object_size or self._scale.object_size / zoom) * self._factor,
            self._scale.levels > 1,
            familiarity.strangeness(self.card.familiarity, middle),
        )

    def _with_coarser_levels(self, finest: Votes, pixels: Pixels) -> Votes:
        """Add the votes for large objects. `pixels` show the second level."""
        levels = [finest]
        for _ in range(1, self._scale.levels):
            if min(pixels.shape[:2]) < SMALLEST:
                break
            votes = picture_votes(self._voter, pixels)
            levels[-1] = levels[-1].where(levels[-1].size < LARGEST)
            levels.append(votes.where(votes.size > SMALLEST))
            pixels = _next_level(pixels)
        joined = levels.pop()
        for finer in reversed(levels):
            coarser = joined.enlarged(LEVEL_STEP, LEVEL_STEP)
            joined = Votes.join([finer.apart_from(coarser), coarser])
        return joined


def _next_level(pixels: Pixels) -> Pixels:
    """Exactly LEVEL_STEP times smaller, so that positions carry over between levels."""
    below, beside = (-side % LEVEL_STEP for side in pixels.shape[:2])
    whole = np.pad(pixels, ((0, below), (0, beside), (0, 0)), "edge")
    return resized(whole, (whole.shape[1] // LEVEL_STEP, whole.shape[0] // LEVEL_STEP))

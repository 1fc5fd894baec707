"""How much larger or smaller than a model expects a survey's objects are. Needs no torch.

One photo of bulls can pass for one of pups, so a sample of photos is read, and each stretch of the
survey gets the scale that its photos agree on. A new stretch, such as a flight at another height,
begins only where the evidence outweighs a price for changing (Viterbi's algorithm).

A patch of each sampled photo is shown to the model at zooms a third of an octave apart. The right
zoom is where it is surest of objects that have their classes' usual sizes. A taught model instead
compares the sizes that it sees with those that it was taught.
"""

import logging
import math
import os
import zlib
from collections import Counter as Tally
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from promview.arrays import Floats
from promview.errors import PromviewError
from promview.models.cards.card import Card
from promview.models.counters.counter import Counter
from promview.photos.header import read_header
from promview.wording import counted

RUNGS = np.arange(-4, 7) / 3  # octaves by which objects are too large: 0.4 to 4 times
_FEWEST, _USUAL, _MOST = 4, 24, 128  # photos read
_PHOTOS_TO_A_READING = 8
# In a reading's support, where a photo of n sure objects has about the root of n.
_PLENTY, _LEAST = 10.0, 0.5
_CHANGE, _CHANGE_BETWEEN_FLIGHTS = 3.0, 1.25
_RIVAL = 0.85  # of the best rung's support, which a scale far from it must stay under
_WITNESSES = 3  # photos that must bear out a new scale for it to be sure
_FAR = 0.6  # octaves
SIZE_RESPONSE = 0.8  # a model sees sizes a little nearer to those that it knows
_NOISE = 0.2  # octaves, of a scale that is read from a support of 1
# Octaves more leeway, smaller and larger, where the rest of the survey is at the model's scale:
# flights always differ a little, and a model copes better with objects that are too large.
_BESIDE_OWN_SCALE = 0.07, 0.15
_COMMON = 0.15  # share of the photos whose width and height mark them as one camera's


@dataclass(frozen=True, eq=False)
class Reading:
    """What a photo says of each of the RUNGS."""

    support: Floats
    misfit: Floats  # octaves by which its objects are still too large there


@dataclass(frozen=True)
class PhotoScale:
    factor: float = 1.0  # objects are this many times as wide as the model expects
    is_sure: bool = True


class ScaleReader(Protocol):
    leeway: tuple[float, float]  # octaves, smaller and larger, that count as the model's own scale

    def read(self, path: Path) -> Reading: ...


@runtime_checkable
class _Gauged(Protocol):
    """A counter that looks at photos at some scale."""

    @property
    def needs_scale(self) -> bool:
        """Not if it was given the object size, or looks at every size."""
        ...

    def gauge(self) -> ScaleReader | None:
        """None if it cannot tell."""
        ...


@runtime_checkable
class _Rescalable(Protocol):
    def scaled(self, factor: float) -> Counter: ...


def scaled(counter: Counter, scale: PhotoScale | None) -> Counter:
    """The counter for a photo of this scale."""
    if scale and scale.factor != 1 and isinstance(counter, _Rescalable):
        return counter.scaled(scale.factor)
    return counter


def find_scales(counter: Counter, paths: Sequence[Path], usual: float = 1.0) -> list[PhotoScale]:
    """Each photo's scale. `usual` is the factor that was found for the survey's other photos."""
    if not (paths and isinstance(counter, _Gauged) and counter.needs_scale):
        return [PhotoScale()] * len(paths)
    gauge = counter.gauge()
    if gauge is None:
        return [PhotoScale(is_sure=False)] * len(paths)
    flights = _flights(paths)
    order = sorted(range(len(paths)), key=lambda index: (flights[index], paths[index]))
    known = {at for at, index in enumerate(order) if is_taught_on(counter.card, paths[index])}
    search = _Search(gauge, [paths[i] for i in order], [flights[i] for i in order], known)
    return [scale for _, scale in sorted(zip(order, search.scales(usual), strict=True))]


def mark_of(path: Path) -> int:
    """Tells a photo from a resized copy without reading it, and gives nothing of it away."""
    return zlib.crc32(os.fsencode(f"{path.name} {path.stat().st_size}"))


def is_taught_on(card: Card, path: Path) -> bool:
    """Such a photo is at the model's own scale, however little the model finds in it."""
    with suppress(OSError):
        return "photos" in card.familiarity and mark_of(path) in card.familiarity["photos"]
    return False


def in_words(scales: Sequence[PhotoScale]) -> str:
    """What a surveyor should know. Empty where every photo is plainly at the model's own scale."""

    def photos(count: int) -> str:
        if count < len(scales):
            return counted(count, "photo")
        return "these photos" if count > 1 else "this photo"

    said = []
    if moved := Tally(f"{scale.factor:.2g}" for scale in scales if scale.factor != 1):
        parts = [f"{factor} times in {photos(count)}" for factor, count in moved.most_common()]
        said.append(f"Objects differ from the size that the model expects: {', '.join(parts)}.")
        said.append("They are counted at that scale.")
    if doubtful := sum(not scale.is_sure for scale in scales):
        said.append(
            f"The scale of {photos(doubtful)} could not be told for sure, and at the wrong scale "
            "counts are far off. Check the dots, or give the object size."
        )
    return " ".join(said)


def warn_of(scales: Sequence[PhotoScale]) -> None:
    if words := in_words(scales):
        logging.getLogger(__name__).warning(words)


def _flights(paths: Sequence[Path]) -> list[tuple[Path, tuple[int, int]]]:
    """What photos of one flight share: a folder and, unless they were cropped, a size."""

    def size_of(path: Path) -> tuple[int, int]:
        with suppress(PromviewError):
            short, long = sorted(read_header(path).size)
            return short, long
        return 0, 0

    sample = sorted(paths)[:: 1 + len(paths) // 41]
    seen = Tally(map(size_of, sample))
    common = {size for size, count in seen.items() if count >= _COMMON * len(sample)}
    if len(common) < 2:
        return [(path.parent, (0, 0)) for path in paths]
    return [(p.parent, size if (size := size_of(p)) in common else (0, 0)) for p in paths]


class _Search:
    def __init__(
        self, gauge: ScaleReader, paths: Sequence[Path], flights: Sequence[object], known: set[int]
    ) -> None:
        self._gauge, self._paths, self._flights = gauge, paths, flights
        self._known = known  # to be at the model's own scale
        self._read = dict.fromkeys(known, Reading(_PLENTY * (RUNGS == 0), np.zeros(len(RUNGS))))

    def scales(self, usual: float) -> list[PhotoScale]:
        total = len(self._paths)
        count = min(max(total // _PHOTOS_TO_A_READING, _FEWEST), _USUAL)
        if self._known:  # most likely all is well, and a taught model's readings are dear
            count //= 2
        self._take(np.linspace(0, total - 1, count).round().astype(int).tolist())
        flights = [list(own) for _, own in groupby(range(total), self._flights.__getitem__)]
        unknown = [own for own in flights if flights[1:] and self._known.isdisjoint(own)]
        longest = sorted(unknown, key=len, reverse=True)[:_USUAL]
        self._take([own[at] for own in longest for at in (len(own) // 2, -1)])
        while True:
            stretches = self._stretches()
            # Close in on each change of scale, and read more of a stretch that says little.
            gaps = [(before[-1], after[0]) for before, after in pairwise(stretches)]
            for own in stretches:
                if self._support(own).max() < _PLENTY and len(own) < _USUAL:
                    gaps += pairwise(own)
                elif self._known.intersection(own):
                    gaps += [pair for pair in pairwise(own) if any(map(self._dissents, pair))]
            wanted = [(first + last) // 2 for first, last in gaps if last - first > 1]
            if not wanted or len(self._read) >= _MOST:
                break
            self._take(wanted)
        decided = [self._decide(own, usual, (0, 0)) for own in stretches]
        if PhotoScale() in decided:
            decided = [self._decide(own, usual, _BESIDE_OWN_SCALE) for own in stretches]
        scales: list[PhotoScale] = []
        for own, scale in zip(stretches, decided, strict=True):
            scales += [scale] * (own[-1] + 1 - len(scales))
        return scales

    def _take(self, indexes: Sequence[int]) -> None:
        for index in sorted(set(indexes) - self._read.keys()):
            try:
                self._read[index] = self._gauge.read(self._paths[index])
            except (PromviewError, MemoryError):  # counting says what is wrong with it
                self._read[index] = Reading(np.zeros(len(RUNGS)), np.zeros(len(RUNGS)))

    def _dissents(self, index: int) -> bool:
        """Whether a photo that was read seems far from the model's own scale."""
        support = self._read[index].support
        return bool(support.max() > support[np.abs(RUNGS) < _FAR].max() + _LEAST)

    def _support(self, indexes: Sequence[int]) -> Floats:
        return np.asarray(sum(self._read[index].support for index in indexes))

    def _stretches(self) -> list[list[int]]:
        """The photos that were read, in runs of one scale."""
        read = sorted(self._read)
        best, steps = self._read[read[0]].support, []
        for before, index in pairwise(read):
            is_same = self._flights[before] == self._flights[index]
            changed = best.max() - (_CHANGE if is_same else _CHANGE_BETWEEN_FLIGHTS)
            steps.append(np.where(best >= changed, np.arange(len(RUNGS)), best.argmax()))
            best = np.maximum(best, changed) + self._read[index].support
        rungs = [best.argmax()]
        for step in reversed(steps):
            rungs.insert(0, step[rungs[0]])
        return [list(own) for _, own in groupby(read, dict(zip(read, rungs, strict=True)).get)]

    def _decide(
        self, indexes: Sequence[int], usual: float, lenience: tuple[float, float]
    ) -> PhotoScale:
        support = self._support(indexes)
        if self._known.intersection(indexes):
            return PhotoScale()
        if support.max() < _LEAST:
            return PhotoScale(usual, is_sure=False)
        # Of scales that the photos bear out alike, the least surprising is taken.
        padded = np.pad(support, 1)
        is_peak = (support >= padded[:-2]) & (support >= padded[2:])
        likely = np.flatnonzero(is_peak & (support >= _RIVAL * support.max() - _LEAST / 2))
        near = likely[np.abs(RUNGS[likely] - math.log2(usual)).argmin()]
        rung = max(likely[np.abs(RUNGS[likely] - RUNGS[near]) < _FAR], key=support.__getitem__)
        is_sure = bool(np.ptp(RUNGS[likely]) < _FAR and 0 < rung < len(RUNGS) - 1)

        readings = [self._read[index] for index in indexes]
        weights = [each.support[rung] for each in readings]
        misfit = np.average([each.misfit[rung] for each in readings], weights=weights)
        octaves = RUNGS[rung] + np.clip(misfit / SIZE_RESPONSE, -1 / 3, 1 / 3)
        smaller, larger = np.add(self._gauge.leeway, lenience) + _NOISE / support[rung]
        for factor in (usual, 1.0):
            if -smaller <= octaves - math.log2(factor) <= larger:
                return PhotoScale(factor, is_sure)
        # In a photo or two, a flock of gulls can pass for pups seen from higher up.
        is_sure &= bool(np.count_nonzero(np.array(weights) > _LEAST / 2) >= _WITNESSES)
        return PhotoScale(round(float(2**octaves), 2), is_sure)

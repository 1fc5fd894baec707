"""What the backbone made of places in a photo, and which places are worth its time.

Counting describes a photo's most doubtful candidates, and the rest follow when learning needs them.
Descriptions are stored, since another processor rounds them differently.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from promview.arrays import Floats, Ints
from promview.confidence.density import Density
from promview.confidence.learning.candidates import Candidates
from promview.confidence.learning.likeness import DESCRIPTION, TOKENS
from promview.confidence.proposal import Proposal
from promview.errors import PromviewError
from promview.models.cards.card import Card
from promview.survey.counting.results import (
    pack_arrays,
    unpack_arrays,
    unpack_density,
    unpack_proposal,
)

UNNAMED = "other flower"  # a model's class for the flowers that it has no name for
_CLOSE = 0.6
MOST_DESCRIBED = 20_000  # in a photo. The rest learn from the finder's opinion of them alone.
# Counting describes this many candidates a photo, or one for so many object-sized squares.
_FIRST, _SQUARES_EACH = 24, 45
# Whole multiples of these are stored, which compress to about 200 bytes a description.
_STEPS = np.where(np.arange(DESCRIPTION) < TOKENS, 0.25, 0.02).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Descriptions:
    xy: Floats = field(default_factory=lambda: np.zeros((0, 2)))
    steps: Ints = field(default_factory=lambda: np.zeros((0, DESCRIPTION), np.int8))

    def at(self, xy: Floats) -> Floats:
        """[N, D], with NaN where a place has none."""
        found = np.array([self._rows.get(tuple(place), -1) for place in xy.tolist()], int)
        values = np.full((len(xy), DESCRIPTION), np.nan, np.float32)
        values[found >= 0] = self.steps[found[found >= 0]] * _STEPS
        return values

    @cached_property
    def _rows(self) -> dict[tuple[float, ...], int]:
        return {tuple(place): row for row, place in enumerate(self.xy.tolist())}

    def growing(
        self, path: Path, density: Density, frozen: Proposal, xy: Floats, reach: float
    ) -> Iterator["Descriptions"]:
        """With more and more of these places. This needs torch."""
        from promview.models.backbone.crops import describe

        candidates, typical = Candidates.of(frozen), frozen.object_size
        places = map(tuple, candidates.xy.tolist())
        known = dict(zip(places, candidates.widths(density, typical), strict=True))
        xy, steps = xy[xy[:, 1].argsort(kind="stable")], self.steps
        widths = np.array([known.get(tuple(place), typical) for place in xy.tolist()])
        for some in describe(path, xy, widths * reach, typical * reach):
            steps = np.vstack([steps, (some / _STEPS).round().clip(-127, 127).astype(np.int8)])
            yield Descriptions(np.vstack([self.xy, xy])[: len(steps)], steps)

    def pack(self) -> bytes:
        return pack_arrays({"xy": self.xy, "steps": self.steps}, zlib.Z_HUFFMAN_ONLY)

    @classmethod
    def unpack(cls, packed: bytes | None) -> "Descriptions":
        return cls(**unpack_arrays(packed)) if packed else cls()


@dataclass(frozen=True)
class Describing:
    """The learner's one task that needs torch. Any process can do it, or take it over."""

    path: Path
    proposal: bytes
    density: bytes
    stored: bytes | None
    places: tuple[tuple[float, ...], ...]
    reach: float

    def __call__(self, worker: object = None) -> bytes | bool:
        """All of the photo's descriptions, packed; True until then, and False if it is unreadable.

        Each call is short, so that an answer need not wait for a large photo.
        """
        xy = np.array(self.places)
        if self not in _BEGUN:
            stored, frozen = Descriptions.unpack(self.stored), unpack_proposal(self.proposal)
            for abandoned in [*_BEGUN][:-1]:
                del _BEGUN[abandoned]
            density = unpack_density(self.density)
            growing = stored.growing(self.path, density, frozen, xy, self.reach)
            _BEGUN[self] = growing, stored
        growing, so_far = _BEGUN.pop(self)
        try:
            so_far = next(growing, so_far)
        except PromviewError:
            return False
        if not np.isnan(so_far.at(xy)).any():
            return so_far.pack()
        _BEGUN[self] = growing, so_far
        return True


_BEGUN: dict[Describing, tuple[Iterator[Descriptions], Descriptions]] = {}


def first_described(candidates: Candidates, size: tuple[int, int], typical: float) -> Ints:
    """As many as counting has time for: the most doubtful, and a third from among the rest."""
    budget = max(_FIRST, int(size[0] * size[1] / typical**2 / _SQUARES_EACH))
    order, others = candidates.by_doubt()[:MOST_DESCRIBED], budget // 3
    doubtful, rest = np.split(order, [budget - others])
    return np.append(doubtful, rest[:: max(len(rest) // others, 1)][:others])


def crop_reach(card: Card) -> float:
    """Of a model's crops, beside the usual. A flower's kind shows in its petals, not round it."""
    return _CLOSE if UNNAMED in card.classes else 1


def describe_first(path: Path, density: Density, frozen: Proposal, card: Card) -> bytes:
    candidates = Candidates.of(frozen)
    xy = candidates.xy[first_described(candidates, density.size, frozen.object_size)]
    *_, found = Descriptions(), *Descriptions().growing(path, density, frozen, xy, crop_reach(card))
    return found.pack()

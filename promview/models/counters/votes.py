"""From the network's cells to density.

Each cell on an object votes for the object's centre, size and class. Votes that agree share one
object's worth of mass, which is laid down around that centre. So an object weighs the same
whatever its size, and wherever tiles or levels of the pyramid happen to overlap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit

from promview.arrays import Bools, Floats, Ints
from promview.geometry import Point

FAINTEST = 0.08  # a cell less sure than this casts no vote
_BLOB = 1 / 9  # a blob's standard deviation, as a share of the object's size
_NARROWEST_BLOB = 0.6  # cells; any narrower and a centre between cells is lost
_FAINTEST_MASS = 0.01
_EMPHASIS = 4  # a vote weighs its sureness to this power, so the surest cells speak for an object
_SURE_WHOLE = 0.5
_SAME_OBJECT = 0.25  # of its size: how far apart an object's pooled votes can lie
# Shares of an object's size: how far from its centre a part lies, and how large it can look there.
_PARTS = ((0.3, 0.6), (0.5, 0.4))


@dataclass(frozen=True)
class Pooling:
    """How votes become mass. Fitted on photos that training never saw."""

    reach: float = 0.3  # votes this share of an object's size apart half agree
    gain: float = 1.5  # mass = sigmoid(gain × logit(sureness) + bias)
    bias: float = 0.0
    # Added to logit(sureness) for each factor of e in size. Specks pass for objects more easily.
    lean: float = 0.0

    def __post_init__(self) -> None:
        if not (
            0 < self.reach <= 1
            and 0 < self.gain <= 20
            and abs(self.bias) <= 50
            and 0 <= self.lean <= 5
        ):
            raise ValueError("its pooling is out of range")


@dataclass(frozen=True, eq=False)
class Votes:
    xy: Floats  # [N, 2] upright pixels
    size: Floats  # [N] upright pixels
    sureness: Floats  # [N] 0 to 1
    shares: Floats  # [N, C] each row sums to 1
    weight: Floats  # [N]

    @classmethod
    def cast(cls, xy: Floats, size: Floats, sureness: Floats, shares: Floats) -> "Votes":
        """Single cells' votes, with those that all but coincide merged to keep pooling cheap."""
        weight = sureness.astype(np.float64) ** _EMPHASIS
        octave = np.floor(np.log2(size))
        bins = np.floor(xy / np.exp2(octave - 3)[:, None]).astype(np.int64)
        keys = (bins[:, 0] * 2**26 + bins[:, 1]) * 64 + octave.astype(np.int64)
        _, group = np.unique(keys, return_inverse=True)
        total = np.bincount(group, weight).astype(np.float64)
        columns = np.column_stack([xy, size, sureness, shares]) * weight[:, None]
        means = np.column_stack([np.bincount(group, c) for c in columns.T]) / total[:, None]
        return cls(means[:, :2], means[:, 2], means[:, 3], means[:, 4:], total)

    @classmethod
    def join(cls, parts: Sequence["Votes"]) -> "Votes":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    @classmethod
    def none(cls, classes: int) -> "Votes":
        nothing = np.zeros(0)
        return cls(np.zeros((0, 2)), nothing, nothing, np.zeros((0, classes)), nothing)

    def where(self, kept: Bools) -> "Votes":
        return Votes(*(column[kept] for column in vars(self).values()))

    def apart_from(self, coarser: "Votes") -> "Votes":
        """Without the votes for parts of a far larger object, such as a daisy's disc or rays."""
        wholes = coarser.where(coarser.sureness > _SURE_WHOLE)
        part, tree = np.zeros(len(self.size), bool), KDTree(self.xy)
        for reach, largest in _PARTS:
            near = tree.query_ball_point(wholes.xy, reach * wholes.size)
            for inside, size in zip(near, wholes.size, strict=True):
                part[inside] |= self.size[inside] < largest * size
        return self.where(~part)

    def leaning(self, lean: float, typical_size: float) -> "Votes":
        larger = np.log(self.size / typical_size).clip(-1, 1)
        return replace(self, sureness=expit(logit(self.sureness) + lean * larger))

    def enlarged(self, across: float, down: float) -> "Votes":
        return replace(self, xy=self.xy * (across, down), size=self.size * (across + down) / 2)


@dataclass(frozen=True, eq=False)
class Pooled:
    """Each vote's part in the object that it voted for."""

    xy: Floats  # [N, 2]
    size: Floats  # [N]
    sureness: Floats  # [N] of the whole object
    parts: Floats  # [N, C]; an object's parts sum to about 1

    def blobs(self, pooling: Pooling) -> "Blobs":
        real: Floats = expit(pooling.gain * logit(self.sureness.clip(0, 1 - 1e-6)) + pooling.bias)
        mass = self.parts * np.where(real < _FAINTEST_MASS, 0, real)[:, None]
        return Blobs(self.xy, self.size, mass)

    def leaders(self) -> Ints:
        """[N] for each vote, the surest vote for the same object."""
        near = KDTree(self.xy).query_ball_point(self.xy, _SAME_OBJECT * self.size)
        leader = np.full(len(near), -1)
        for vote in self._surest_first().tolist():
            if leader[vote] < 0:
                leader[[other for other in near[vote] if leader[other] < 0]] = vote
        return leader

    def _surest_first(self) -> Ints:
        return np.argsort(-self.sureness - 0.01 * self.parts.sum(axis=1), kind="stable")

    def objects(self) -> "Pooled":
        """One row for each object, the surest first."""
        parts, order = np.zeros_like(self.parts), self._surest_first()
        np.add.at(parts, self.leaders(), self.parts)
        whole = order[parts.sum(axis=1)[order] > 0.5]  # the rest are strays beside a surer object
        return Pooled(self.xy[whole], self.size[whole], self.sureness[whole], parts[whole])

    def typical_size(self) -> float | None:
        """The median size of the objects that are more likely there than not."""
        weights = self.parts.sum(axis=1) * (self.sureness > 0.5)
        if weights.sum() < 0.5:
            return None
        return float(np.quantile(self.size, 0.5, weights=weights, method="inverted_cdf"))


@dataclass(frozen=True, eq=False)
class Blobs:
    """Mass to be laid down as density. One object may be several blobs."""

    xy: Floats  # [N, 2]
    size: Floats  # [N]
    mass: Floats  # [N, C]


def pool(votes: Votes, reach: float) -> Pooled:
    count = len(votes.size)
    if not count:
        return Pooled(votes.xy, votes.size, votes.sureness, votes.shares)
    near = KDTree(votes.xy).query_ball_point(votes.xy, 1.6 * reach * votes.size)
    own, other = np.repeat(np.arange(count), [len(found) for found in near]), np.concatenate(near)
    apart = np.linalg.norm(votes.xy[own] - votes.xy[other], axis=1)
    apart /= reach * np.minimum(votes.size[own], votes.size[other])
    octaves = np.log2(votes.size[own] / votes.size[other]) / 1.5
    # Flat at the top, so that one object's slightly scattered votes agree in full.
    support = np.exp2(-(apart**4) - octaves**4) * votes.weight[other]
    total = np.bincount(own, support)
    columns = np.column_stack([votes.xy, votes.sureness])[other] * support[:, None]
    means = np.column_stack([np.bincount(own, c) for c in columns.T]) / total[:, None]
    parts = votes.shares * (votes.weight / total)[:, None]
    return Pooled(means[:, :2], votes.size, means[:, 2], parts)


def lay_down(found: Blobs, shape: tuple[int, int], cell: Point) -> Floats:
    """Density [C, rows, columns]. Mass that would fall off the map's edge stays on it."""
    mass = found.mass
    values = np.zeros((mass.shape[1], *shape), np.float32)
    centres = (found.xy / cell).clip(0, shape[::-1])
    spread = np.maximum(found.size * _BLOB / cell[0], _NARROWEST_BLOB)
    radii = np.where(mass.sum(axis=1) > 2e-4, np.ceil(3 * spread), 0).astype(int)
    for radius in np.unique(radii[radii > 0]):
        alike = np.flatnonzero(radii == radius)
        for some in np.array_split(alike, 1 + len(alike) * radius**2 // 500_000):
            x, across = _profile(centres[some, 0], spread[some], radius, shape[1])
            y, down = _profile(centres[some, 1], spread[some], radius, shape[0])
            cells = (y[:, :, None] * shape[1] + x[:, None, :]).ravel()
            blobs = down[:, :, None] * across[:, None, :]
            for plane, amounts in zip(values, mass[some].T.astype(np.float32), strict=True):
                np.add.at(plane.reshape(-1), cells, (blobs * amounts[:, None, None]).ravel())
    return values


def _profile(centres: Floats, spread: Floats, radius: int, length: int) -> tuple[Ints, Floats]:
    """Along one axis: the cells [N, 2 × radius + 1] under each blob, and its share in each."""
    cells = centres.astype(int)[:, None] + np.arange(-radius, radius + 1)
    shares = np.exp(-0.5 * ((cells + 0.5 - centres[:, None]) / spread[:, None]) ** 2)
    shares *= (cells >= 0) & (cells < length)
    shares /= shares.sum(axis=1, keepdims=True)
    return cells.clip(0, length - 1), shares.astype(np.float32)

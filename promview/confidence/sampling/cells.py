"""The survey cut into cells, with what is known and what is predicted in each.

A cell's working variance, a guess at (y - f)², is

    v = strangeness² · (crowd ^ GROWTH + COMPANY · others + DOUBT · doubt + BARE) + likely²

and 0 once a person has settled it. The crowd is its dots, with REVIEWED for each confirmed one, and
the others are the other classes' crowds. `likely` is the class's usual share of the objects that
the backbone sees there without a dot. The scatter is √v. A poor guess costs checks, never
correctness.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from promview.arrays import Bools, Floats, Ints

# The columns of a prediction. All but the first speak of ground that nobody has reviewed.
CONFIRMED, DOTS, CROWDING, SCATTER, SPARE_MASS = range(5)
COLUMNS = 5

# BARE keeps empty-looking ground in the draw.
GROWTH, DOUBT, BARE = 1.15, 10.0, 0.1
COMPANY = 0.05  # an object of another class may be one of this
# A confirmed dot counts as this much of a dot there: it is right, but its neighbour may be missed.
REVIEWED = 0.6
STRANGEST = 2.5  # times the usual error, in the most unfamiliar photo
_MOST_SITES, _LARGEST_PART = 20, 1 / 8


@dataclass(frozen=True, eq=False)
class Cells:
    """One photo's N cells, for C classes."""

    confirmed: Floats  # [N, C] dots that a person stands behind
    dots: Floats  # [N, C] all other dots
    mass: Floats  # [N, C] density that nobody has reviewed
    doubt: Floats  # [N, C] the uncertain part of that mass
    unknown: Bools  # [N] False once a person has settled the whole cell
    drawn: Bools  # [N]
    likely: Floats | None = None  # [N] objects that the backbone sees without a dot, if it looked

    @classmethod
    def none(cls, classes: int) -> "Cells":
        counts, flags = np.zeros((0, classes)), np.zeros(0, bool)
        return cls(counts, counts, counts, counts, flags, flags)


class CellTable:
    """Every cell of P photos, in survey order. Neighbours in that order tend to err alike.

    `site` [P] numbers the photos that were taken together, and `strangeness` [P] is above 1 for
    those that are unfamiliar to the model. `visit` [P] numbers those that make one total.
    """

    def __init__(
        self,
        photos: Sequence[Cells],
        site: Ints | None = None,
        strangeness: Floats | None = None,
        visit: Ints | None = None,
    ) -> None:
        lengths = [len(cells.drawn) for cells in photos]
        self.classes = photos[0].dots.shape[1]
        self.start = np.concatenate([[0], np.cumsum(lengths)])  # [P + 1]
        self.photo = np.repeat(np.arange(len(photos)), lengths)  # [N]
        self.present = np.array(lengths) > 0  # [P]
        self.predictions = np.zeros((self.start[-1], self.classes, COLUMNS))
        self.variance = np.zeros((self.start[-1], self.classes))
        # How large one error would be: the scatter, but at least one object. 0 once settled.
        self.error_size = np.zeros_like(self.variance)
        self.open = np.zeros(self.start[-1], bool)  # may still be drawn
        self.bare = np.zeros_like(self.open)  # without a dot of any class
        self.likely = np.zeros(len(self.open))
        self.swept = np.array([cells.likely is not None for cells in photos])[self.photo]
        self.visit = np.zeros(len(photos), int) if visit is None else visit
        self.part = _parts(0 * self.photo if site is None else site[self.photo])  # [N]
        strangeness = np.ones(len(photos)) if strangeness is None else strangeness
        self._strange = strangeness.clip(1, STRANGEST)[self.photo, None]
        names = Cells.__dataclass_fields__.keys() - {"likely"}
        joined = {name: np.concatenate([getattr(one, name) for one in photos]) for name in names}
        for cells, start in zip(photos, self.start, strict=False):
            if cells.likely is not None:
                self.likely[start : start + len(cells.drawn)] = cells.likely
        objects = (joined["dots"] + joined["confirmed"]).sum(axis=0) + 1
        self.mix = objects / objects.sum()  # [C]
        self._fill(slice(None), Cells(**joined, likely=self.likely))
        starts = self.start[:-1][self.present]
        self.sums = np.zeros((len(photos), self.classes, COLUMNS))
        self.sums[self.present] = np.add.reduceat(self.predictions, starts)
        self.error_sizes = np.zeros((len(photos), self.classes))
        self.error_sizes[self.present] = np.add.reduceat(self.error_size, starts)

    def revise(self, photo: int, cells: Cells) -> None:
        """Take in a review of one photo, whose cells lie where they did."""
        span = slice(self.start[photo], self.start[photo + 1])
        self._fill(span, cells)
        self.sums[photo] = self.predictions[span].sum(axis=0)
        self.error_sizes[photo] = self.error_size[span].sum(axis=0)

    def _fill(self, span: slice, cells: Cells) -> None:
        unknown = cells.unknown[:, None]
        crowd = cells.dots + REVIEWED * cells.confirmed
        others = crowd.sum(axis=1, keepdims=True) - crowd
        self.likely[span] = 0 if cells.likely is None else cells.likely * cells.unknown
        variance = (crowd**GROWTH + COMPANY * others + DOUBT * cells.doubt + BARE) * unknown
        variance *= self._strange[span] ** 2
        variance += np.outer(self.likely[span], self.mix) ** 2
        scatter = np.sqrt(variance)
        predictions = self.predictions[span]
        predictions[..., CONFIRMED] = cells.confirmed
        predictions[..., DOTS] = cells.dots
        predictions[..., CROWDING] = cells.dots * np.log1p(cells.dots)
        predictions[..., SCATTER] = scatter
        predictions[..., SPARE_MASS] = (cells.mass - cells.dots) * unknown
        self.variance[span] = variance
        self.error_size[span] = np.maximum(scatter, unknown)
        self.open[span] = cells.unknown & ~cells.drawn
        self.bare[span] = ~crowd.any(axis=1)


def _parts(site: Ints) -> Ints:
    """[N] the cells' sites, with neighbours joined where they are many, and large ones divided."""
    _, site, cells = np.unique(site, return_inverse=True, return_counts=True)
    before = np.cumsum(cells) - cells
    rank = np.argsort(np.argsort(site, kind="stable")) - before[site]
    pieces = np.ceil(cells / max(_LARGEST_PART * len(site), 1)).astype(int)
    joined = before * _MOST_SITES // len(site) if len(cells) > _MOST_SITES else before
    keys = joined[site] * len(site) + rank * pieces[site] // cells[site]
    return np.asarray(np.unique(keys, return_inverse=True)[1])

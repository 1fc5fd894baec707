"""Every draw so far, with the predictions as they stood when it was made."""

from bisect import insort
from dataclasses import dataclass

import numpy as np

from promview.arrays import Floats, Ints
from promview.confidence.sampling.cells import COLUMNS


@dataclass(frozen=True, eq=False)
class Draw:
    photo: int
    cell: int  # within the photo
    probability: float
    place: float  # the random number in [0, 1) that chose the cell
    open_cells: float  # how many could have been drawn, each counted by its emphasis
    prediction: Floats  # [C, COLUMNS] for the drawn cell
    # [C] the variance that this one draw was expected to have; infinite for a class added later.
    spread: Floats
    unseen: Floats  # [C] the mean square of what one error in the drawn cell would add to a total
    likely: float  # objects without a dot that the backbone saw in the drawn cell
    # The R photos whose predictions or emphasis differ from those at the draw before.
    changed: Ints  # [R]
    sums: Floats  # [R, C, COLUMNS]
    emphasis: Floats  # [R] a factor on the photo's chances; 0 while it is not in the survey


class History:
    """Draws in order. Each photo's past is kept as periods in which nothing about it changed."""

    def __init__(self, photos: int, classes: int) -> None:
        self.draws: list[Draw] = []
        self.places: list[float] = []  # sorted
        # As at the latest draw.
        self.sums = np.zeros((photos, classes, COLUMNS))
        self.emphasis = np.zeros(photos)
        self.exposure = np.zeros(photos)  # about how many draws each of its cells has had
        self._latest_period = np.full(photos, -1)
        self._period_ends = np.zeros(0, int)

    def add(self, draw: Draw) -> None:
        ended = self._latest_period[draw.changed]
        self._period_ends[ended[ended >= 0]] = len(self.draws)
        self._latest_period[draw.changed] = len(self._period_ends) + np.arange(len(draw.changed))
        self._period_ends = np.concatenate([self._period_ends, np.full(len(draw.changed), -1)])
        self.sums[draw.changed] = draw.sums
        self.emphasis[draw.changed] = draw.emphasis
        self.exposure += self.emphasis / draw.open_cells
        self.draws.append(draw)
        insort(self.places, draw.place)

    def periods(self) -> tuple[Ints, Ints, Ints, Floats, Floats]:
        """Each period's photo, first draw, the draw after its last, emphasis and sums."""
        first = np.repeat(np.arange(len(self.draws)), [len(draw.changed) for draw in self.draws])
        return (
            np.concatenate([draw.changed for draw in self.draws]),
            first,
            np.where(self._period_ends < 0, len(self.draws), self._period_ends),
            np.concatenate([draw.emphasis for draw in self.draws]),
            np.concatenate([draw.sums for draw in self.draws]),
        )

"""What a checking eye overlooks, from checked cells that are later dotted blind.

This is two-phase sampling. The shown checks fall into runs, and one of each run comes back without
its dots. With d for what that second look changes, s for the cell's scatter and a for its weight,

    μ = Σ a d / Σ a s

is what is overlooked for each unit of scatter. It is added wherever nobody dotted blind.
"""

from dataclasses import dataclass

import numpy as np

from promview.arrays import Bools, Floats

FORGETTING = 2  # checks that come between a cell's two looks, at least
_SHORTEST_RUN, _LONGEST_RUN = 4, 12
# Where second looks at m errors find none overlooked, the share may still be 1.5 / m.
_UNNOTICED, _MOST_UNNOTICED = 1.5, 0.25
_POOR = 0.5
_MOST_IN_A_CELL = 4  # a cell's errors are often overlooked together


@dataclass(frozen=True, eq=False)
class Looks:
    """How each of T drawn cells was looked at."""

    shown: (
        Bools  # [T] with the model's dots in sight. Otherwise it was dotted blind from the start.
    )
    chance: Floats  # [T] with which it was picked for a second look that is done; 0 for none
    overlooked: Floats  # [T, C] what the second look added to its counts

    @classmethod
    def blind(cls, draws: int, classes: int) -> "Looks":
        return cls(np.zeros(draws, bool), np.zeros(draws), np.zeros((draws, classes)))


def run_length(done: int, differing: int, corrected: float) -> int:
    """How many shown checks the next second look is picked from, after so many second looks.

    Runs are short at first, and stay short for a reviewer whose second looks differ. So they do
    where the checks have `corrected` so large a share of the objects that overlooking would tell.
    """
    if corrected > _POOR:
        return _SHORTEST_RUN
    return max(min(_SHORTEST_RUN * (done + 1), _LONGEST_RUN // (1 + differing)), _SHORTEST_RUN)


def overlooking(looks: Looks, leverage: Floats, scatter: Floats) -> tuple[Floats, Floats]:
    """μ [C], and what each second look adds to its error [S, C]. The arguments are [T, C]."""
    again = looks.chance > 0
    weight = leverage[again] / looks.chance[again, None]
    exposed = (weight * scatter[again]).sum(axis=0).clip(1e-9)
    rate = (weight * looks.overlooked[again]).sum(axis=0) / exposed
    terms = weight * (looks.overlooked[again] - rate * scatter[again]) / exposed
    if len(terms) == 1:  # alone, it shows nothing of its own scatter
        return rate, rate[None]
    return rate, terms * np.sqrt(len(terms) / max(len(terms) - 1, 1))


def unnoticed(looks: Looks, error: Floats) -> float:
    """The share of errors [T, C] that could be overlooked without the second looks showing it."""
    tested = np.abs(error[looks.chance > 0]).sum(axis=1).clip(max=_MOST_IN_A_CELL).sum()
    return float(_UNNOTICED / max(tested, _UNNOTICED / _MOST_UNNOTICED))

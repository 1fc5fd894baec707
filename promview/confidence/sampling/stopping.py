"""When a precision counts as reached, and about how many more checks that takes."""

import numpy as np

from promview.arrays import Bools
from promview.confidence.sampling.cells import CellTable
from promview.confidence.sampling.estimate import Estimate
from promview.confidence.sampling.fit import Fit

FEWEST_TO_STOP = 20
FEWEST_SECOND_LOOKS = 2
_CROWDED = 2.0  # times the survey's usual density, which unchecked ground may hold
_DRAWS_FOR_A_PART = 3


def unvisited(table: CellTable, checks: Fit, precision: float) -> Bools:
    """Which parts of the survey have had no check, and could hide more than this share of it."""
    cells = np.bincount(table.part)
    visited = np.isin(np.arange(len(cells)), checks.part[checks.answered.any(axis=1)])
    hidden = _CROWDED * np.bincount(table.part, table.open) / cells.sum()
    return np.asarray(~visited & (hidden > precision))


def checks_remaining(
    table: CellTable, checks: Fit, totals: Estimate, at: tuple[int, int], precision: float
) -> int | None:
    """About how many more checks bring the total `at` (group, class) within `precision`.

    None if there is no estimate to go by yet.
    """
    kind, now, left = at[1], totals.precision[at], int(table.open.sum())
    if np.isnan(now):
        return None
    too_few = FEWEST_TO_STOP - int(checks.answered[:, kind].sum())
    visits = max(int((totals.total[:, kind] > 0).sum()), 1)
    parts = unvisited(table, checks, precision / visits)
    too_few = max(too_few, _DRAWS_FOR_A_PART * int(parts.sum()))
    if checks.exposed.any():
        too_few = max(too_few, FEWEST_SECOND_LOOKS - len(checks.second_terms))
    least = 0 if now == 0 else min(max(too_few, 0), left)
    if now <= precision:
        return least
    # Later draws come from less ground, so each tells more than the one before.
    gain = 1 + np.cumsum((left / np.arange(left, 0, -1.0)) ** 2) * checks.next_share[kind]
    noise, unseen, skips = totals.noise[at], totals.unseen[at], totals.skips[at]
    reach = np.hypot(noise / np.sqrt(gain), unseen / gain) + skips / gain
    enough = reach * now <= precision * (np.hypot(noise, unseen) + skips)
    return max(int(enough.argmax()) + 1 if enough.any() else left, least)

"""Drawing the next cell: without replacement, by likely error, and spread over the survey.

Among the cells that are still open, cell i is drawn with probability

    p_i ∝ e_i · √(Σ_c a_c · v_ic / S_c²)

where v is the working variance, S_c the summed scatter of class c, a_c that class's share of the
attention, and e_i the emphasis of the cell's photo: 1, or CATCH_UP.

A blind model expects no error where it is blind. So chances are then raised, to at least
EACH_PART of an even share for each part of the survey, and BARE_GROUND for cells without a dot, or
UNSWEPT where the backbone has not looked at them either.
"""

from bisect import bisect_left

import numpy as np

from promview.arrays import Floats, Ints
from promview.confidence.sampling.cells import SCATTER, CellTable
from promview.confidence.sampling.fit import ratio
from promview.confidence.sampling.history import Draw, History

FOCUS = 0.75  # the part of the draw's attention that goes to the class whose precision is named
CATCH_UP = 4.0  # how much likelier a photo added late is, until it has had its share of draws
EACH_PART = 0.6
# The share of the draws, or so many times its share of the ground if that is less.
BARE_GROUND, UNSWEPT = (0.2, 1.0), (0.35, 3.0)
DECIMALS = 3  # of the frozen predictions


def draw(
    table: CellTable, history: History, random: np.random.Generator, focus: int | None = None
) -> Draw | None:
    """One more cell, which serves every class. None when no cell is left."""
    candidates = np.flatnonzero(table.open)
    if not len(candidates):
        return None
    emphasis = _emphasis(table, history)
    emphases = emphasis[table.photo[candidates]]
    variance = table.variance.take(candidates, axis=0)
    attention = np.full(table.classes, 1 / table.classes)
    if focus is not None:
        attention *= 1 - FOCUS
        attention[focus] += FOCUS
    # Relative to each class's own scatter, so that a rare class weighs as much as a common one.
    sizes = np.sqrt(variance @ (attention / table.sums[..., SCATTER].sum(axis=0) ** 2))
    sizes = _wherever_it_may_be_blind(table, candidates, sizes)
    reach = np.cumsum(sizes * emphases)
    place = _next_place(history.places, random)
    chosen = int(np.searchsorted(reach[:-1], place * reach[-1], side="right"))
    cell = candidates[chosen]
    photo = int(table.photo[cell])
    odds = reach[-1] / sizes
    moved = (np.abs(table.sums - history.sums) > 10.0**-DECIMALS).any(axis=(1, 2))
    changed = np.flatnonzero(moved | (emphasis != history.emphasis))
    return Draw(
        photo=photo,
        cell=int(cell - table.start[photo]),
        probability=float(emphases[chosen] / odds[chosen]),
        place=place,
        open_cells=float(emphases.sum()),
        prediction=table.predictions[cell].copy(),
        spread=odds @ variance,
        unseen=(odds * emphases) @ np.maximum(variance, 1),
        likely=float(table.likely[cell]),
        changed=changed,
        sums=table.sums[changed].round(DECIMALS),
        emphasis=emphasis[changed],
    )


def _wherever_it_may_be_blind(table: CellTable, candidates: Ints, sizes: Floats) -> Floats:
    sizes, bare = sizes / sizes.sum(), table.bare[candidates]
    for some, (most, times) in (bare, BARE_GROUND), (bare & ~table.swept[candidates], UNSWEPT):
        if some.any():
            sizes = np.maximum(sizes, some * min(most, times * some.mean()) / some.sum())
    part = table.part[candidates]
    cells = np.bincount(part)
    # Midway between equal shares and shares by ground, and never many draws' worth for one cell.
    even = np.minimum(np.sqrt(cells) / np.sqrt(cells).sum(), 3 * cells / len(part))
    lacking = (EACH_PART * even - np.bincount(part, sizes / sizes.sum())).clip(0)
    return np.asarray(sizes / sizes.sum() + ratio(lacking, cells)[part])


def _emphasis(table: CellTable, history: History) -> Floats:
    most = history.exposure[history.emphasis == 1].max(initial=0)
    behind = history.exposure < np.where(history.emphasis > 1, most, most / 2)
    return np.where(behind, CATCH_UP, 1.0) * table.present


def _next_place(taken: list[float], random: np.random.Generator) -> float:
    """A point of [0, 1) in the half with fewer points, and so on down; ties go by a coin.

    Each point alone is uniform, and any run of them from the first is a stratified sample, so
    the surveyor can stop anywhere. This is van der Corput's sequence, scrambled as by Owen.
    """
    low, width, first, last = 0.0, 1.0, 0, len(taken)
    while first < last:
        width /= 2
        middle = bisect_left(taken, low + width, first, last)
        lead = (middle - first) - (last - middle)
        if lead > 0 or (lead == 0 and random.random() < 0.5):
            low, first = low + width, middle
        else:
            last = middle
    return low + width * random.random()

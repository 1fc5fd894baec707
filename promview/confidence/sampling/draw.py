"""Drawing the next cell: without replacement, by likely error, and spread over the survey."""

from bisect import bisect_left

import numpy as np

from promview.arrays import Floats
from promview.confidence.sampling.ground import SCATTER, Ground
from promview.confidence.sampling.ledger import Draw, Ledger

FOCUS = 0.75  # the part of the draw's attention that goes to the class whose precision is named
CATCH_UP = 4.0  # how much likelier a photo added late is, until it has had its share of draws
DECIMALS = 3  # of the frozen predictions


def draw(
    ground: Ground, ledger: Ledger, random: np.random.Generator, focus: int | None = None
) -> Draw | None:
    """One more cell, which serves every class. None when no cell is left."""
    candidates = np.flatnonzero(ground.open)
    if not len(candidates):
        return None
    emphasis = _emphasis(ground, ledger)
    emphases = emphasis[ground.photo[candidates]]
    variance = ground.variance.take(candidates, axis=0)
    attention = np.full(ground.classes, 1 / ground.classes)
    if focus is not None:
        attention *= 1 - FOCUS
        attention[focus] += FOCUS
    # Relative to each class's own scatter, so that a rare class weighs as much as a common one.
    sizes = np.sqrt(variance @ (attention / ground.sums[..., SCATTER].sum(axis=0) ** 2))
    reach = np.cumsum(sizes * emphases)
    place = _next_place(ledger.places, random)
    chosen = int(np.searchsorted(reach[:-1], place * reach[-1], side="right"))
    cell = candidates[chosen]
    photo = int(ground.photo[cell])
    odds = reach[-1] / sizes
    moved = (np.abs(ground.sums - ledger.sums) > 10.0**-DECIMALS).any(axis=(1, 2))
    changed = np.flatnonzero(moved | (emphasis != ledger.emphasis))
    return Draw(
        photo=photo,
        cell=int(cell - ground.start[photo]),
        probability=float(emphases[chosen] / odds[chosen]),
        place=place,
        open_cells=float(emphases.sum()),
        prediction=ground.predictions[cell].copy(),
        spread=odds @ variance,
        unseen=(odds * emphases) @ np.maximum(variance, 1),
        changed=changed,
        sums=ground.sums[changed].round(DECIMALS),
        emphasis=emphasis[changed],
    )


def _emphasis(ground: Ground, ledger: Ledger) -> Floats:
    most = ledger.exposure[ledger.emphasis == 1].max(initial=0)
    behind = ledger.exposure < np.where(ledger.emphasis > 1, most, most / 2)
    return np.where(behind, CATCH_UP, 1.0) * ground.present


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

"""Which regions are worth a look, in what order, and why."""

import numpy as np

from promview.arrays import Bools, Floats, Ints

# Each sign of error: its usual weight in count errors, and which of proposal.REASONS it gives.
# A wrong class is two count errors: one class has a dot too many, and another one too few.
_SIGNS = {
    "rival": (2.0, 0),
    "surplus": (0.8, 1),
    "shortfall": (0.8, 2),
    "faint": (0.8, 3),
}
SIGNS = tuple(_SIGNS)
USUAL_WEIGHTS = {name: weight for name, (weight, _) in _SIGNS.items()}

# A region is contested when its rival mass is this share of an object, or of all its mass if
# that is more.
_CONTESTED_SHARE = 0.12
_CONTESTED_MASS = 0.25  # in a crowd, this much rival mass is contested whatever its share


def error_signs(mass: Floats, dots: Ints, rival: Floats) -> Floats:
    """[R, signs] from each region's mass [R, C], dots [R, C] and rival mass [R]."""
    spare = mass.sum(axis=1) - dots.sum(axis=1)
    dotted = dots.any(axis=1)
    return np.column_stack(
        [rival * dotted, spare.clip(0) * dotted, (-spare).clip(0), spare * ~dotted]
    )


def weigh(signs: Floats, weights: dict[str, float] | None) -> Floats:
    """[R, reasons] the count errors to expect in each region, by the reason for expecting them."""
    table = np.zeros((len(_SIGNS), 4))
    for row, (name, (usual, reason)) in enumerate(_SIGNS.items()):
        table[row, reason] = (weights or {}).get(name, usual)
    return signs @ table


def contested_classes(mass: Floats, rival: Floats) -> Bools:
    """[R, C] the classes that compete in each region."""
    total = mass.sum(axis=1)
    contested = rival >= np.minimum(_CONTESTED_SHARE * total.clip(1), _CONTESTED_MASS)
    runner_up = np.sort(mass, axis=1)[:, -2:][:, 0]
    competing: Bools = mass >= np.minimum(runner_up, rival / 3)[:, None]
    competing &= contested[:, None]
    return competing

"""95% intervals for the ground that plots are a random sample of. Arrays in, arrays out.

Each function takes N plots with M measures and their `group` [N], and gives [G, M] distances from
the group's figure down and up to its interval's ends. They are NaN for a single plot.

For n plots with mean m and variance s², the variance of the mean is

    v = (s² + u · max(a, u) / n) / n

where a is the mean size of the values and u one object's. The second term allows for one more plot
that differs, since plots that happen to agree do not show that all would. Towards zero the distance
is Student's, h = t · √v. Counts vary more where there are more, so a sample that missed the rich
plots looks both poor and even. Away from zero the distance is therefore b + √(b² + h²), with
b = STRETCH · t · z · v · m / a²: a score interval for a variance that grows with the mean.

A share has Wilson's interval on the effective number of objects, after Korn and Graubard (Survey
Methodology 24, 1998). STRETCH is our own. benchmarks/answers.py measures the coverage.
"""

import numpy as np

from promview.arrays import Floats, Ints
from promview.confidence.sampling.estimate import Z, student
from promview.confidence.sampling.fit import add_up, ratio

STRETCH = 0.75


def of_mean(
    values: Floats, group: Ints, groups: int, unit: Floats | float = 1, size: Floats | None = None
) -> tuple[Floats, Floats]:
    """Of Σ values / Σ size, where `size` [N] is each plot's area, or 1. Values may be changes."""
    sizes = np.ones((len(values), 1)) if size is None else size[:, None]
    plots, whole = add_up(1.0 * (sizes > 0), group, groups), add_up(sizes, group, groups)
    total, typical = (add_up(each, group, groups) for each in (values, np.abs(values)))
    mean, typical = ratio(total, plots), ratio(typical, plots)
    spread = _jackknife(values, sizes, group, groups) * ratio(whole, plots) ** 2
    variance = spread + ratio(unit * np.maximum(typical, unit), plots**2)
    point = student(np.maximum(plots - 1, 1))
    # Where every value is 0, one object could turn up either way.
    slope = np.where(typical > 0, ratio(variance * np.abs(mean), typical**2), unit / plots.clip(1))
    half, stretch = point * np.sqrt(variance), STRETCH * point * Z * slope
    far, scale = stretch + np.hypot(stretch, half), np.where(plots > 1, ratio(plots, whole), np.nan)
    return np.where(mean <= 0, far, half) * scale, np.where(mean >= 0, far, half) * scale


def of_share(part: Floats, whole: Floats, group: Ints, groups: int) -> tuple[Floats, Floats]:
    """Of Σ part / Σ whole, for counts of objects. Plots that hold none say nothing of it."""
    objects, plots = add_up(whole, group, groups), add_up(1.0 * (whole > 0), group, groups)
    share, variance = (
        ratio(add_up(part, group, groups), objects),
        _jackknife(part, whole, group, groups),
    )
    effective = np.where(variance > 1e-12, ratio(share * (1 - share), variance), np.inf)
    # Objects of one kind come in clumps, so a share of 0 rests on no more than the plots.
    effective = np.minimum(effective, np.where((share > 0) & (share < 1), objects, plots))
    doubt = np.where(plots > 1, ratio(student(np.maximum(plots - 1, 1)) ** 2, effective), np.nan)
    middle = (share + doubt / 2) / (1 + doubt)
    half = np.sqrt(doubt * share * (1 - share) + doubt**2 / 4) / (1 + doubt)
    return (share - middle + half).clip(0), (middle + half - share).clip(0)


def of_ratio(top: Floats, bottom: Floats, group: Ints, groups: int) -> tuple[Floats, Floats]:
    """Of Σ top / Σ bottom, for counts of different objects: the odds of a share."""
    above, below = add_up(top, group, groups), add_up(bottom, group, groups)
    share = np.where(below > 0, ratio(above, above + below), np.nan)
    down, up = of_share(top, top + bottom, group, groups)
    low, middle, high = (end / (1 - end).clip(1e-9) for end in (share - down, share, share + up))
    return middle - low, high - middle


def _jackknife(top: Floats, bottom: Floats, group: Ints, groups: int) -> Floats:
    """The variance of Σ top / Σ bottom, from leaving out each plot in turn."""
    above, below = add_up(top, group, groups), add_up(bottom, group, groups)
    plots = add_up(1.0 * (bottom > 0), group, groups)
    moved = ratio(top - ratio(above, below)[group] * bottom, below[group] - bottom)
    return add_up(moved**2, group, groups) * ratio(plots - 1, plots)

"""The mean per plot, for photos that are a sample of a wider ground."""

import numpy as np

from promview.arrays import Floats, Ints
from promview.confidence.sampling.estimate import SKEW, Estimate, student
from promview.confidence.sampling.fit import add_up, ratio

_STUDENT_FOR_FEW = {1: 12.706, 2: 4.303}  # where the series falls short


def plot_means(
    totals: Estimate, counts: Floats, scatter: Floats, group: Ints
) -> tuple[Floats, Floats, Floats]:
    """Each group's mean and its 95% interval [G, C], which is NaN for a single plot.

    `counts` [plots, C] are the plots' estimates, `scatter` their squared errors as the checks
    suggest them, and `group` [plots] says where each belongs.
    """
    groups = len(totals.total)
    plots = np.bincount(group, minlength=groups)[:, None].astype(float)
    apart = counts - ratio(add_up(counts, group, groups), plots)[group]
    second, third = add_up(apart**2, group, groups), add_up(apart**3, group, groups)
    variance = ratio(second, plots - 1) + ratio(add_up(scatter, group, groups), plots)
    mean = ratio(totals.total, plots)
    # Plots that happen to agree do not show that all would: allow for one more that differs.
    variance += ratio(np.maximum(mean, 1), plots)
    point = student(np.maximum(plots - 1, 1))
    for freedom, exact in _STUDENT_FOR_FEW.items():
        point[plots - 1 == freedom] = exact
    between = np.where(plots > 1, point * np.sqrt(ratio(variance, plots)), np.nan)
    lean = SKEW * ratio(third, second * plots * (second > 1e-9))
    below = np.hypot(between - np.minimum(lean, 0), ratio(totals.total - totals.low, plots))
    above = np.hypot(between + np.maximum(lean, 0), ratio(totals.high - totals.total, plots))
    return mean, np.maximum(mean - below, 0), mean + above

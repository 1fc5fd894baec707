"""What the spot checks say of each measure's total in each group."""

import numpy as np

from promview.arrays import Floats, Ints
from promview.confidence.sampling.cells import CellTable
from promview.confidence.sampling.estimate import Estimate, estimate, estimate_ratio
from promview.confidence.sampling.fit import Fit, add_up
from promview.survey.estimates.figures import Checked, significant
from promview.survey.estimates.measures import Measures
from promview.survey.review.decisions import MeasureKind as Kind

_SLACK = 1e-6


def checked(table: CellTable, fit: Fit, group: Ints, groups: int, measures: Measures) -> Checked:
    """`group` [P] is each row's; the number `groups` stands for none.

    Checks of a few cells cannot say which species a whole plot holds, so those get no estimate.
    """
    found = np.full((3, groups, len(measures.all)), np.nan)
    exact = add_up(table.error_sizes, group, groups + 1)[:groups] @ measures.uses == 0
    sums = measures.of_kind(Kind.CLASS, Kind.GROUP, Kind.VALUE)
    totals = of_groups(table, fit, group, groups, measures.weights[:, sums])
    found[..., sums] = np.array([totals.total, totals.low, totals.high])[:, :groups]
    divides = measures.of_kind(Kind.RATIO, Kind.SHARE)
    if divides.any() and fit.answered.any():
        sides = measures.weights[:, divides], measures.per[:, divides]
        ratios = np.array(estimate_ratio(table, fit, *sides, group))[:, :groups]
        found[:, : ratios.shape[1], divides] = ratios
    # Rounded once, here, so that every page, table and report gives the same figure.
    middle, low, high = found.clip(0, np.where(measures.of_kind(Kind.SHARE), 1, np.inf))
    whole = measures.of_kind(Kind.CLASS, Kind.GROUP)
    low, high = np.where(whole, [np.floor(low + _SLACK), np.ceil(high - _SLACK)], [low, high])
    return Checked(significant(middle), significant(low), significant(high), exact)


def of_groups(
    table: CellTable, fit: Fit, group: Ints, groups: int, weights: Floats | None = None
) -> Estimate:
    """With a row for every group, even where the last ones have no photo with a count."""
    made = estimate(table, fit, group, weights)
    rows = (0, max(groups - len(made.total), 0)), (0, 0)
    return Estimate(**{name: np.pad(values, rows) for name, values in vars(made).items()})

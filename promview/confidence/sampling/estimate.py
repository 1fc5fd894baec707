"""Totals with 95% intervals for groups of photos, and how many more checks a precision takes.

With u_t for what draw t's error adds to a group's total T, the interval is

    T ± ((1 - q) · √(noise² + unseen²) + q · (noise + unseen) + skips)

where q is the share of cells that have been checked, and

    noise  = Student's 97.5% point · √Var. Var is the mean of the usual estimate from the u_t
             and of the one from successive differences, which suits a stratified sample.
             The second looks' own error is added in quadrature.
    unseen = UNSEEN errors of one object or more, each as it would add to T. No event in n trials
             bounds their rate by 3 / n at 95%: the rule of three. It is multiplied by
             unseen / √(unseen² + (FADING · noise)²), as errors that were found speak for the rest.
    skips  = HARDER times the usual error of each skipped cell, as it would add to T.

One end moves out by the first Cornish-Fisher term, (2z² + 1) / 6 · Σ(u - ū)³ / Σ(u - ū)².
The end towards which the checks corrected moves out for what they may have overlooked unnoticed,
and the upper end takes in the objects that are hinted to be hidden.

A large group that expects n checks keeps n / (n + SHRINKAGE) of its own correction, and shares the
rest. A small one keeps its count, with as much of the regression as has proved itself.
"""

from dataclasses import dataclass

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence.sampling.cells import CONFIRMED, DOTS, SCATTER, CellTable
from promview.confidence.sampling.fit import Fit, add_up, ratio

FEWEST_FOR_INTERVAL = 10

Z = 1.959964
SKEW = (2 * Z**2 + 1) / 6  # Cornish and Fisher's shift of a studentised 97.5% point
UNSEEN = 3.0  # errors that could have escaped the checks
# How soon the errors that were found take the place of those, by the share of cells checked.
FADING = (1 / 3, 1 / 2), (6.0, 2.0)
NEIGHBOURS = 0.5  # how far the variance is read from neighbouring draws rather than from all
HARDER = 1.5  # skipped cells may all be wrong one way, and by this many times the usual error
WORST = 3.0  # no photo is taken to have more errors than this in every cell
SHRINKAGE = 2.0  # a group that expects this many checks leans equally on its own and on the others'
# A group stops being small between these shares of its visit, or these numbers of checks.
LARGE_SHARE, MANY = (0.35, 0.5), (20, 40)
FEW_GROUPS = 3  # so few are all large
_FIELLER_STEPS = 4


@dataclass(frozen=True, eq=False)
class Estimate:
    """Each field is [G, C]. `total`, `low` and `high` are NaN where too few checks support them."""

    total: Floats
    low: Floats
    high: Floats
    checks: Floats
    skipped: Floats
    # The parts of the half-width. With n checks they fall as 1/√n, as 1/n, and not at all.
    noise: Floats
    unseen: Floats
    skips: Floats

    @property
    def precision(self) -> Floats:
        """The farther end of the interval, as a share of the total; NaN for a total of nothing."""
        reach = np.maximum(self.high - self.total, self.total - self.low)
        nothing = np.where(reach == 0, 0, np.nan)
        return np.where(self.total > 0, ratio(reach, self.total), nothing)


class _Sums:
    """Adds values [P, C] up into the K weighted sums of each of G groups."""

    def __init__(self, table: CellTable, group: Ints | None, weights: Floats | None) -> None:
        self.group = (~table.present).astype(int) if group is None else group
        self.groups = int(self.group.max()) + 1
        self.weights = np.eye(table.classes) if weights is None else np.asarray(weights, float)

    def each(self, values: Floats, photo: Ints | slice = slice(None), power: int = 0) -> Floats:
        """[N, K] for rows of these photos. A `power` takes that of the weights' sizes instead."""
        weights = self.weights if self.weights.ndim == 2 else self.weights[photo]
        weights = np.abs(weights) ** power if power else weights
        return values @ weights if weights.ndim == 2 else np.einsum("nc,nck->nk", values, weights)

    def of(self, values: Floats, photo: Ints | slice = slice(None), power: int = 0) -> Floats:
        return add_up(self.each(values, photo, power), self.group[photo], self.groups)

    def by_class(self, values: Floats) -> Floats:
        return add_up(values, self.group, self.groups)

    def shares(self, size: Floats) -> Floats:
        """[P, C] each photo's part of its group's `size`."""
        return ratio(size, self.by_class(size)[self.group])

    def every_class(self, true: Bools) -> Bools:
        """[G, K] whether this [G, C] holds of every class that a sum takes in."""
        return np.asarray(self.of(1.0 * ~true[self.group], power=1) == 0)


def estimate(
    table: CellTable, checks: Fit, group: Ints | None = None, weights: Floats | None = None
) -> Estimate:
    """Each group's total of each class, or its K sums under `weights` [C, K] or [P, C, K].

    `group` [P] numbers each photo's group from 0. Without it, group 0 is the survey.
    """
    sums = _Sums(table, group, weights)
    group, groups, drawn = sums.group, sums.groups, sums.group[checks.photo]
    confirmed = table.sums[..., CONFIRMED]
    count = confirmed + table.sums[..., DOTS]
    severity = np.sqrt(np.maximum(checks.dispersion, 1))
    worst = WORST * severity * table.error_sizes  # [P, C]
    shares = sums.shares(table.sums[..., SCATTER])

    def least(values: Floats) -> Floats:
        """[K] over the classes that each sum takes in."""
        used, most = np.array(sums.weights, ndmin=3).any(axis=0), values.max(initial=0)
        return np.asarray(np.where(used, values[:, None], most).min(axis=0, initial=most))

    taken = sums.each(np.ones_like(checks.terms), checks.photo, 1) > 0
    answered = taken & (sums.each(1.0 * ~checks.answered, checks.photo, 1) == 0)
    terms = sums.each(checks.terms * checks.dilution, checks.photo)
    noise, skew = _noise(terms, answered, least(checks.effective), drawn, groups)
    eye = sum(sums.of(checks.exposed * each) ** 2 for each in checks.second_terms if each.any())
    noise = np.hypot(noise, student(max(len(checks.second_terms), 3)) * np.sqrt(eye))
    unseen = _unseen(checks, severity, worst, group, groups).clip(max=sums.by_class(2 * worst))
    unseen = np.sqrt(sums.of(shares * unseen[group] ** 2, power=2))
    # The more errors were found, the better they speak for those that were not.
    checked = least(checks.checked)
    unseen = unseen * ratio(unseen, np.hypot(unseen, np.interp(checked, *FADING) * noise))
    skips = checks.unanswered * np.sqrt(checks.dispersion.clip(0.1)) * HARDER
    skips = sums.of(skips, checks.photo, 1)
    # Once much of the ground is checked, the error lies in a few cells and no longer averages out.
    reach = (1 - checked) * np.hypot(noise, unseen) + checked * (noise + unseen)
    direct, unnoticed = sums.of(checks.totals), sums.of(checks.unnoticed)
    below = direct - np.hypot(reach - skew.clip(max=0), unnoticed.clip(max=0)) - skips
    above = direct + np.hypot(reach + skew.clip(0), unnoticed.clip(0)) + skips
    hinted = sums.of(count + checks.hinted)
    doubted = sums.of(checks.hinted)
    below = np.where(doubted < 0, np.minimum(below, hinted), below)
    above = np.where(doubted > 0, np.maximum(above, hinted), above)

    # Measured from the corrected prediction too, as a model may be out by a factor everywhere.
    lowest = np.maximum(confirmed - checks.slack, np.minimum(count, checks.predicted) - worst).clip(
        0
    )
    highest = np.maximum(count, checks.predicted) + worst + checks.slack
    middle, leeway = sums.of((lowest + highest) / 2), sums.of((highest - lowest) / 2, power=1)
    floor, ceiling = (middle - leeway).round(9), (middle + leeway).round(9)
    total = sums.of(_shrunk(sums, table, count, checks)).clip(floor, ceiling)
    low = np.minimum(below, total).clip(floor, ceiling)
    high = np.maximum(above, total).clip(floor, ceiling)
    # Review since the checks can leave their whole interval outside what is still possible.
    overtaken = (above <= floor) | (below >= ceiling)
    enough = (checks.answered.sum(axis=0) >= FEWEST_FOR_INTERVAL) | (sums.by_class(worst) == 0)
    blank = np.where(sums.every_class(enough), 0, np.nan)
    return Estimate(
        total=np.where(overtaken, sums.of(checks.predicted).clip(floor, ceiling), total) + blank,
        low=np.where(overtaken, floor, low) + blank,
        high=np.where(overtaken, ceiling, high) + blank,
        checks=add_up(answered, drawn, groups),
        skipped=add_up(sums.each(checks.unanswered, checks.photo, 1) > 0, drawn, groups),
        noise=noise,
        unseen=unseen,
        skips=skips,
    )


def estimate_ratio(
    table: CellTable, checks: Fit, top: Floats, bottom: Floats, group: Ints | None = None
) -> tuple[Floats, Floats, Floats]:
    """The ratio [G, K] of two weighted sums, and its interval, which is NaN if `bottom` may be 0.

    The ends are Fieller's: the ratios r at which the interval of top - r · bottom ends at 0.
    """
    group = _Sums(table, group, None).group
    below = estimate(table, checks, group, bottom)
    divisor = np.where(below.total > 0, below.total, np.nan)
    middle = estimate(table, checks, group, top).total / divisor

    def end(side: str) -> Floats:
        def gap(at: Floats) -> Floats:
            weights = top - np.nan_to_num(at)[group, None] * bottom
            return np.asarray(getattr(estimate(table, checks, group, weights), side))

        at, slope, left = middle, divisor, gap(middle)
        for _ in range(_FIELLER_STEPS):  # by secants
            step = left / slope
            at, before = at + step, left
            left = gap(at)
            moved = np.abs(step) > 1e-9
            slope = np.where(moved, (before - left) / np.where(moved, step, 1), slope)
            slope = np.maximum(slope, 0.05 * divisor)
        return np.where(below.low > 0, at, np.nan)

    return middle, np.minimum(end("low"), middle), np.maximum(end("high"), middle)


def student(freedom: Floats | float) -> Floats:
    """The 97.5% point of Student's t."""
    from scipy.special import stdtrit  # slow to import, and the window opens without it

    return np.asarray(stdtrit(freedom, 0.975))


def _noise(
    terms: Floats, answered: Bools, effective: Floats, drawn: Ints, groups: int
) -> tuple[Floats, Floats]:
    """The half-width that the errors found imply, and how far their skew stretches one end."""
    beside = np.roll(terms, 1, axis=0) * (drawn == np.roll(drawn, 1))[:, None]
    count = max(len(terms), 2)
    first, second, third, pairs = (
        add_up(values, drawn, groups) for values in (terms, terms**2, terms**3, terms * beside)
    )
    mean = first / count
    overall = np.maximum(second - first * mean, 0)
    variance = NEIGHBOURS * (second - pairs) + (1 - NEIGHBOURS) * overall * count / (count - 1)
    share = ratio(add_up(answered, drawn, groups), answered.sum(axis=0))
    freedom = np.maximum(effective * share * (1 - NEIGHBOURS / 3) - 1, 3)
    skew = SKEW * ratio(third - 3 * mean * second + 2 * count * mean**3, overall * (overall > 1e-9))
    return student(freedom) * np.sqrt(np.maximum(variance, 0)), skew


def _unseen(checks: Fit, severity: Floats, worst: Floats, group: Ints, groups: int) -> Floats:
    """The half-width that stays when no check finds any error."""
    most = checks.weight.max(axis=0)
    least = np.tile(most, (groups, 1))
    np.minimum.at(least, group, np.where(worst > 0, checks.weight, most))
    errors = UNSEEN * severity * checks.unseen * checks.dilution
    # Photos added late have had fewer draws, so one error there stands for more. If they are
    # few, it is narrower to allow for the worst in them.
    late = add_up(worst * (1 - ratio(checks.weight, most)), group, groups)
    return np.minimum(np.where(least > 0, ratio(errors, least), np.inf), ratio(errors, most) + late)


def _shrunk(sums: _Sums, table: CellTable, count: Floats, checks: Fit) -> Floats:
    """[P, C] such that one check in a small group no longer stands for the whole survey there."""
    size = table.sums[..., SCATTER]
    whole = sums.by_class(size)[sums.group]
    share = ratio(whole, add_up(size, table.visit, table.visit.max() + 1)[table.visit])
    expected = checks.effective * ratio(whole, size.sum(axis=0))
    trust = expected / (expected + SHRINKAGE)
    correction = (checks.totals - checks.predicted) * (whole > 0)
    pooled = ((1 - trust) * correction).sum(axis=0)
    claim = (1 - trust) * size
    shared = checks.predicted + trust * correction + pooled * ratio(claim, claim.sum(axis=0))
    # A small group's own checks are mostly noise, and its dots are often exactly right.
    if sums.by_class(size).any(axis=1).sum() <= FEW_GROUPS:
        return np.asarray(shared)
    small = count + checks.gain * (checks.predicted - count) * (whole > 0)
    large = np.maximum(np.interp(share, LARGE_SHARE, (0, 1)), np.interp(expected, MANY, (0, 1)))
    return np.asarray(large * shared + (1 - large) * small)

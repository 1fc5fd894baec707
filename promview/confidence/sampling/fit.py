"""What the checks say about each photo, before photos are added up into groups.

Each draw t alone gives an unbiased total (Des Raj's estimator, applied to the errors):

    T_t = Σ_i g_ti + (y_j - g_tj) / p_tj

where j is the drawn cell and p_tj its probability. g_ti = f_ti + x_ti · β_t is the prediction
frozen at that draw, corrected by a ridge regression on the columns in PRIOR. β_t is fitted on the
other draws only. The totals are averaged, each by the inverse of its expected variance:

    T = Σ_t w_t T_t / Σ_t w_t,    w_t = 1 / Σ_i (v_i / p_ti)

The average is taken for each photo, over the draws in which it took part, with w_t times its
emphasis. What the checks themselves overlooked is then added; see `second_looks`.
"""

from dataclasses import dataclass

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence.sampling.cells import (
    COLUMNS,
    CONFIRMED,
    CROWDING,
    DOTS,
    SCATTER,
    SPARE_MASS,
    CellTable,
)
from promview.confidence.sampling.history import History
from promview.confidence.sampling.second_looks import Looks, overlooking, unnoticed

# How large each column's coefficient is expected to be, in units of the checks' own scatter.
PRIOR = {DOTS: 0.3, CROWDING: 0.15, SCATTER: 0.5, SPARE_MASS: 1.0}
# The share of the backbone's likely objects that is taken to be real, until so many are checked.
_FIRST_TRUST, _HINTS_TO_JUDGE = 0.5, 4.0
_LONE = 2  # objects that any model may miss on bare ground


@dataclass(frozen=True, eq=False)
class Fit:
    """For P photos, T draws and C classes."""

    totals: Floats  # [P, C] unbiased, and far too noisy until added up
    predicted: Floats  # [P, C] today's count, corrected by the regression
    weight: Floats  # [P, C] of the draws in which the photo took part; 0 where there were none
    photo: Ints  # [T] the draws are in survey order from here on
    part: Ints  # [T] of the survey; -1 where the photo has left it
    answered: Bools  # [T, C]
    terms: Floats  # [T, C] what each draw's error adds to the total
    unanswered: Floats  # [T, C] what a skipped cell would add if it erred by its scatter
    checked: Floats  # [C] the share of the cells to draw from that have been answered
    effective: Floats  # [C] the number of equally weighted checks that these are worth
    dilution: Floats  # [C] the weight of all draws over that of the answered ones
    next_share: Floats  # [C] what one more check would weigh, beside all of these
    dispersion: Floats  # [C] the checks' squared errors over the working guess at them
    unseen: Floats  # [C] what one error adds to a total, times the weight of its photo
    gain: Floats  # [C] how surely the regression brings single cells nearer the truth, 0 to 1
    exposed: Floats  # [P, C] the scatter of the ground that stands on looks at the model's dots
    second_terms: Floats  # [S, C] each second look's error, for a unit of that
    unnoticed: Floats  # [P, C] what a checking eye may have overlooked beyond what they show
    slack: Floats  # [P, C] by which checked cells may be out, once second looks have differed
    hinted: Floats  # [P, C] what the sweep, or finds on bare ground, suggest is still hidden


def fit(
    table: CellTable,
    history: History,
    found: Floats,
    waiting: Bools | None = None,
    looks: Looks | None = None,
) -> Fit:
    """`found` [T, C] holds each drawn cell's settled counts, with NaN for a skipped cell.

    Draws marked `waiting` [T] have only just been made, and carry no weight yet. Without `looks`,
    every cell was dotted blind.
    """
    draws = history.draws
    if not draws:
        return _without_draws(table)
    photo = np.array([draw.photo for draw in draws])
    cell = table.start[photo] + [draw.cell for draw in draws]
    probability = np.array([draw.probability for draw in draws])[:, None]
    prediction = np.array([draw.prediction for draw in draws])
    weight = 1 / np.array([draw.spread for draw in draws])  # [T, C]
    if waiting is not None:
        weight[waiting] = 0
    answered = np.isfinite(found) & (weight > 0)
    error = np.where(answered, found - prediction[..., CONFIRMED] - prediction[..., DOTS], 0)

    owner, first, last, emphasis, sums = history.periods()
    turn = np.arange(len(draws))
    own = np.flatnonzero(np.isin(owner, photo))
    during = (owner[own] == photo[:, None]) & (first[own] <= turn[:, None])
    own_emphasis = ((during & (turn[:, None] < last[own])) @ emphasis[own])[:, None]

    scale = np.sqrt(weight * own_emphasis) / probability * answered
    slopes, each = _regress(prediction, error, scale, sums[first == 0].sum(axis=0))
    residual = (error - (prediction * each).sum(axis=2)) * answered
    count = np.eye(COLUMNS)[[CONFIRMED, DOTS]].sum(axis=0)

    # A period's share in the average over draws is a difference of two running sums.
    running = np.zeros((len(draws) + 1, table.classes, COLUMNS))
    np.cumsum(weight[..., None] * (each + count), axis=0, out=running[1:])
    period = (running[last] - running[first]) * emphasis[:, None, None]
    photo_weight = add_up(period[..., CONFIRMED], owner, len(table.sums))
    inverse = 1 / np.where(photo_weight > 0, photo_weight, np.inf)
    leverage = weight * own_emphasis * inverse[photo] / probability
    terms = leverage * residual
    totals = add_up((period * sums).sum(axis=2), owner, len(inverse)) * inverse
    predicted = (table.sums * (slopes + count)).sum(axis=2)
    totals = np.where(photo_weight > 0, totals + add_up(terms, photo, len(totals)), predicted)

    used = weight * answered
    looks, scatter = looks or Looks.blind(*found.shape), prediction[..., SCATTER]
    once = answered & (looks.shown & (looks.chance == 0))[:, None]
    share_once = ratio((used * once).sum(axis=0), used.sum(axis=0))
    exposed = table.sums[..., SCATTER] * share_once + add_up(scatter * once, photo, len(totals))
    rate, second_terms = overlooking(looks, (leverage + 1) * answered, scatter)
    today = table.sums[..., CONFIRMED] + table.sums[..., DOTS]
    corrected = totals - today + add_up(error, photo, len(totals))
    shrinkage = ratio(history.sums[..., SCATTER].sum(axis=0), table.sums[..., SCATTER].sum(axis=0))
    unseen = np.where(weight > 0, [draw.unseen for draw in draws], 0)
    order = np.lexsort((cell, photo))
    order = order[weight[order].any(axis=1)]
    return Fit(
        totals=totals + rate * exposed,
        predicted=predicted + rate * exposed,
        weight=photo_weight,
        photo=photo[order],
        part=np.append(table.part, -1)[np.where(cell < table.start[photo + 1], cell, -1)][order],
        answered=answered[order],
        terms=terms[order],
        unanswered=((leverage + 1) * prediction[..., SCATTER] * (~answered & (weight > 0)))[order],
        checked=answered.sum(axis=0) / (len(draws) + table.open.sum()),
        effective=ratio(used.sum(axis=0) ** 2, (used**2).sum(axis=0)),
        dilution=ratio(weight.sum(axis=0), used.sum(axis=0)),
        next_share=ratio(shrinkage**2 / history.draws[-1].spread, used.sum(axis=0)),
        dispersion=ratio(((residual * scale) ** 2).sum(axis=0), answered.sum(axis=0)),
        unseen=np.sqrt(ratio((weight**3 * unseen).sum(axis=0), weight.sum(axis=0))),
        gain=_gain(error * leverage, residual * leverage),
        exposed=exposed,
        second_terms=second_terms,
        unnoticed=corrected * share_once * unnoticed(looks, error),
        slack=add_up(scatter * once, photo, len(totals)) * looks.overlooked.any(),
        hinted=_hinted(table, history, error, answered),
    )


def _gain(error: Floats, residual: Floats) -> Floats:
    """0 until the residuals [T, C] are smaller by one standard error, and 1 from two."""
    saved = np.abs(error) - np.abs(residual)
    return np.asarray(ratio(saved.sum(axis=0), np.sqrt((saved**2).sum(axis=0))) - 1).clip(0, 1)


def _hinted(table: CellTable, history: History, error: Floats, answered: Bools) -> Floats:
    seen = np.array([draw.likely for draw in history.draws]) * answered.any(axis=1)
    real = np.minimum(error.sum(axis=1).clip(0), seen).sum()
    trust = (real + _FIRST_TRUST * _HINTS_TO_JUDGE) / (seen.sum() + _HINTS_TO_JUDGE)
    # One group of objects on bare ground shows that there may be more, and one that was not met.
    counts = np.array([draw.prediction[:, [CONFIRMED, DOTS]].sum() for draw in history.draws])
    groups = (error.sum(axis=1)[(counts == 0) & answered.any(axis=1)] - _LONE).clip(0)
    on_bare = (groups.sum() + groups.max(initial=0)) / max(len(groups), 1)
    hidden = np.maximum(trust * table.likely, on_bare * (table.bare & table.open))
    return np.outer(np.bincount(table.photo, hidden, len(table.sums)), table.mix)


def _without_draws(table: CellTable) -> Fit:
    count = table.sums[..., CONFIRMED] + table.sums[..., DOTS]
    none, zero = np.zeros((0, table.classes)), np.zeros(table.classes)
    photo = np.zeros(0, int)
    of_photos = dict.fromkeys(("weight", "exposed", "unnoticed", "slack", "hinted"), 0 * count)
    of_draws = dict.fromkeys(("terms", "unanswered", "second_terms"), none)
    of_classes = "checked", "effective", "dilution", "next_share", "dispersion", "unseen", "gain"
    rest = of_photos | of_draws | dict.fromkeys(of_classes, zero)
    return Fit(totals=count, predicted=count, photo=photo, part=photo, answered=none > 0, **rest)


def _regress(
    prediction: Floats, error: Floats, scale: Floats, outset: Floats
) -> tuple[Floats, Floats]:
    """Ridge coefficients on all draws [C, COLUMNS], and leaving out each draw [T, C, COLUMNS]."""
    basis = np.zeros((len(outset), COLUMNS, len(PRIOR)))
    basis[:, list(PRIOR), range(len(PRIOR))] = list(PRIOR.values())
    # Crowding is measured from the survey's typical crowd, or it would just repeat the dots.
    typical = ratio(outset[:, CROWDING], outset[:, DOTS])
    basis[:, DOTS, list(PRIOR).index(CROWDING)] = -PRIOR[CROWDING] * typical
    x = (prediction * scale[..., None]).transpose(1, 0, 2) @ basis  # [C, T, K]
    y = (error * scale).T[..., None]
    pull = x @ np.linalg.inv(x.mT @ x + np.eye(len(PRIOR)))
    slopes = y.mT @ pull  # [C, 1, K]
    left_out = (y - x @ slopes.mT) / (1 - (pull * x).sum(axis=2, keepdims=True))
    each = (slopes - pull * left_out) @ basis.mT
    return (slopes @ basis.mT)[:, 0], each.transpose(1, 0, 2)


def add_up(values: Floats | Bools, group: Ints, groups: int) -> Floats:
    """Sum the rows of `values` [N, C] by `group` [N]."""
    classes = values.shape[1]
    slots = (group[:, None] * classes + np.arange(classes)).ravel()
    sums = np.bincount(slots, values.ravel(), groups * classes)
    return sums.reshape(groups, classes).astype(float, copy=False)


def ratio(top: Floats | Ints, bottom: Floats | Ints) -> Floats:
    """`top / bottom`, and 0 where there is nothing to divide by."""
    quotient: Floats = top / np.where(bottom > 0, bottom, np.inf)
    return quotient

"""Works an export's answers out again from its counts, details and definitions.

Only what the spot checks say of each total is taken as it stands.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np

from promview.exchange.export.answers import answers_of, reported_rows
from promview.exchange.export.decisions import ExportedLog
from promview.exchange.export.options import Progress
from promview.exchange.export.package import (
    ANSWERS,
    CHANGES,
    COUNTS,
    LOG,
    MANIFEST,
    MEASURES,
    TOTALS,
    Disagreement,
    Package,
    Row,
    require_same,
)
from promview.exchange.tables.answers import TABLES, change_rows, measure_rows
from promview.survey.details.fields import Details
from promview.survey.estimates.figures import Checked
from promview.survey.estimates.groupings import Grouped
from promview.survey.estimates.measures import Measures
from promview.survey.review.decisions import DefineMeasure, SetDetails
from promview.survey.statuses import Quantity, TotalBasis

_NUMBERS = "value", "low", "high", "from_dots"
_TOLD = "value", "low", "high", "basis"
_CLOSE = 2e-4  # another computer's arithmetic may round the last figure the other way


def check_answers(package: Package, log: ExportedLog, progress: Progress) -> None:
    if missing := TABLES.keys() - package.tables.keys():
        raise Disagreement(f"{min(missing)} is missing.")
    totals = {
        (row["grouping"], row["group"] or "", row["visit"] or "", row["measure"]): row
        for row in package.rows(ANSWERS)
        if row["quantity"] == Quantity.TOTAL and row["basis"]
    }

    def as_told(grouped: Grouped, measures: Measures) -> Checked:
        rows = [
            [totals.get((grouped.grouping, group.name, visit, m.name), {}) for m in measures.all]
            for group, visit in zip(grouped.groups, grouped.visits, strict=True)
        ]
        value, low, high, basis = ([[r.get(c) for r in own] for own in rows] for c in _TOLD)
        exact = np.array(basis) == TotalBasis.FULLY_REVIEWED
        return Checked(np.array(value, float), np.array(low, float), np.array(high, float), exact)

    defined = [entry.decision for entry in log.live(DefineMeasure)]
    answers = answers_of(package, Details(log.live(SetDetails)), defined, as_told)
    require_same(MEASURES, package.rows(MEASURES), measure_rows(answers.measures), LOG)
    expected = _as_rounded(reported_rows(answers, progress), package.rows(ANSWERS))
    require_same(ANSWERS, package.rows(ANSWERS), expected, COUNTS)
    require_same(CHANGES, package.rows(CHANGES), change_rows(package.rows(ANSWERS)), ANSWERS)
    if answers.notes != package.about.answer_notes:
        raise Disagreement(f"{MANIFEST}: the notes on the answers do not follow from {COUNTS}.")
    for row in package.rows(TOTALS):
        told = totals.get((row["grouping"], row["group"] or "", row["visit"] or "", row["class"]))
        for ours, theirs in zip(_TOLD[:3], ("estimate", "low", "high"), strict=True):
            pair = told and told[ours], row[theirs]
            if pair[0] != pair[1] and (None in pair or abs(pair[0] - pair[1]) > _CLOSE):
                raise Disagreement(
                    f"{TOTALS}, {row['group'] or row['grouping']}, {row['class']}: {theirs} is "
                    f"not as in {ANSWERS}."
                )


def _as_rounded(expected: Iterable[Row], found: Iterable[Row]) -> Iterator[Row]:
    """The expected rows, with each number as it was found where that is close enough."""
    for row, other in zip_longest(expected, found):
        if row is None:
            return
        yield row | {c: other[c] for c in _NUMBERS if other and _is_close(row.get(c), other[c])}


def _is_close(ours: float | None, theirs: float | None) -> bool:
    if ours is None or theirs is None:
        return False
    return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=_CLOSE * min(abs(ours), 1))

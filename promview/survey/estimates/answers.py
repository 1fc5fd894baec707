"""The answers that a survey is run for, each with a 95% interval that says what it covers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from promview.survey.details.fields import PLOT, SITE, SITE_AREA
from promview.survey.estimates.changes import Changes
from promview.survey.estimates.figures import Checker, Figure, Figures, listed, significant
from promview.survey.estimates.groupings import SURVEY, Counts
from promview.survey.estimates.measures import Measure, Measures
from promview.survey.estimates.sites import Sites
from promview.survey.review.decisions import MeasureKind
from promview.survey.statuses import Covers, Quantity, TotalBasis
from promview.wording import counted

_COVERS = Covers.NOTHING, Covers.COUNTING, Covers.PLOTS, Covers.BOTH


@dataclass(frozen=True, slots=True)
class Answer:
    """One quantity of one measure, in one group at one visit."""

    grouping: str
    group: str  # "" for the whole survey, and for photos without a value
    visit: str  # "" unless plots were visited again
    round: int
    measure: Measure
    quantity: Quantity
    value: float | None
    low: float | None
    high: float | None
    covers: Covers
    basis: TotalBasis
    from_dots: float | None  # the value without the spot checks' correction
    plots: int
    photos: int
    uncounted: int  # further photos, which lack a count of one of its classes
    since: str = ""  # the earlier visit, of a change


class Answers:
    """Works out each grouping when it is first asked for."""

    def __init__(self, counts: Counts, measures: Measures, check: Checker) -> None:
        self.counts, self.measures, self._check = counts, measures, check
        self._figures: dict[str, Figures] = {}
        self.is_empty = not (measures.classes and any(p.has_count for p in counts.photos))

    def figures(self, grouping: str) -> Figures:
        if grouping not in self._figures:
            grouped = self.counts.grouped(grouping)
            self._figures[grouping] = Figures(grouped, self.measures, self._check)
        return self._figures[grouping]

    def by(self, grouping: str = SURVEY, *wanted: Quantity) -> list[Answer]:
        """By default all but changes. Beyond the totals, only those that have a value."""
        if self.is_empty:
            return []
        figures, found = self.figures(grouping), list[Answer]()
        cells = [(at, at) for at in range(len(figures.grouped.groups))]
        for quantity in wanted or [each for each in Quantity if each != Quantity.CHANGE]:
            if quantity == Quantity.CHANGE:
                found += self._changes(figures)
            elif figure := self._figure(figures, quantity):
                found += _answers(figures, quantity, figure, cells, figures.plots)
        return found

    @cached_property
    def notes(self) -> list[str]:
        """Why some answers are missing, and what some changes may owe to."""
        if self.is_empty:
            return []
        figures = self.figures(SURVEY)
        lacking = [
            f"“{measure.name}” has no figure wherever one of its classes was not looked for "
            f"({counted(int(photos), 'photo')})."
            for measure, photos in zip(self.measures.all, figures.unsought.sum(axis=0), strict=True)
            if photos and measure.kind != MeasureKind.CLASS
        ]
        changes = Changes(figures).notes if self.counts.repeated else []
        return [*(self._sites.notes if self._sites else ()), *changes, *lacking]

    @cached_property
    def _sites(self) -> Sites | None:
        has_area = any(SITE_AREA in photo.details for photo in self.counts.photos)
        return Sites(self.figures(SITE)) if has_area else None

    def _figure(self, figures: Figures, quantity: Quantity) -> Figure | None:
        grouping = figures.grouped.grouping
        match quantity:
            case Quantity.TOTAL:
                return figures.total
            case Quantity.PER_PLOT if grouping != PLOT:
                return figures.per_plot
            case Quantity.PER_M2:
                return figures.per_m2
            case Quantity.WHOLE_SITE if grouping in (SITE, SURVEY) and (sites := self._sites):
                return sites.each if grouping == SITE else sites.together(figures.grouped.groups)
        return None

    def _changes(self, figures: Figures) -> Iterator[Answer]:
        if self.counts.repeated and (changes := Changes(figures)).compared:
            plots = np.tile(changes.plots[:, None], len(self.measures.all))
            yield from _answers(figures, Quantity.CHANGE, changes.figure(), changes.compared, plots)


def _answers(
    figures: Figures,
    quantity: Quantity,
    figure: Figure,
    rows: Sequence[tuple[int, int]],
    plots: Any,
) -> Iterator[Answer]:
    """Each of the figure's `rows` is of an earlier and a later group, which differ for a change."""
    grouped, (low, high) = figures.grouped, figure.ends
    counting, between = np.isfinite(figure.counting[0]), figure.between.sum(axis=0) > 0
    covers, exact = (counting + 2 * between) * np.isfinite(high), figure.counting.sum(axis=0) == 0
    earlier, later = np.array(rows).T
    estimated = np.isfinite(figures.total.counting[0])
    estimated = (estimated & ~figures.exact)[[earlier, later]].any(axis=0)
    exact |= figures.exact[[earlier, later]].all(axis=0)
    columns = (
        *(listed(significant(each)) for each in (figure.value, low, high, figure.dots)),
        *(each.astype(int).tolist() for each in (covers, exact, estimated, plots)),
        *(each[later].astype(int).tolist() for each in (figures.photos, figures.uncounted)),
    )
    for (first, at), *cells in zip(rows, *columns, strict=True):
        (name, number), visit = grouped.groups[at], grouped.visits[at]
        since = grouped.visits[first] if first != at else ""
        for measure, *cell in zip(figures.measures.all, *cells, strict=True):
            value, below, above, dots, cover, is_exact, is_estimated, *sizes = cell
            if value is None and quantity != Quantity.TOTAL:
                continue
            basis = TotalBasis.SPOT_CHECKS if is_estimated else TotalBasis.NONE
            basis = TotalBasis.FULLY_REVIEWED if is_exact else basis
            about = grouped.grouping, name, visit, number, measure, quantity
            said = value, below, above, _COVERS[cover], basis, dots
            yield Answer(*about, *said, sizes[0], sizes[1], sizes[2], since)

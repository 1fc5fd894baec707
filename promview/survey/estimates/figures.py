"""Every measure in every group, as arrays [G, M]: totals, and what they say of wider ground.

Counting error comes from the spot checks, and variation between plots from the plots' dots as the
checks correct them. The two are independent, so on each side they add in quadrature.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence import between_plots
from promview.confidence.sampling.fit import add_up, ratio
from promview.survey.estimates.groupings import Grouped
from promview.survey.estimates.measures import Measures
from promview.survey.review.decisions import MeasureKind as Kind


@dataclass(frozen=True, eq=False)
class Checked:
    """What review says of each total. NaN where too few spot checks support an estimate."""

    estimate: Floats
    low: Floats
    high: Floats
    exact: Bools  # all of the ground was reviewed, whatever the other fields say


Checker = Callable[[Grouped, Measures], Checked]


@dataclass(frozen=True, eq=False)
class Figure:
    value: Floats  # NaN where there is none
    dots: Floats  # the same without the spot checks' correction
    # The distances down and up to the ends [2, G, M], from each cause. NaN where it is not known.
    counting: Floats
    between: Floats
    least: Floats | float = 0.0
    most: Floats | float = np.inf

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        parts = np.stack([self.counting, self.between])
        down, up = np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts**2, axis=0)) ** 0.5
        low = np.minimum(np.maximum(self.value - down, self.least), self.value)
        return low, np.minimum(self.value + up, self.most)

    def times(self, factor: Floats) -> "Figure":
        parts = self.value, self.dots, self.counting, self.between
        return Figure(*(part * factor for part in parts))


class Figures:
    def __init__(self, grouped: Grouped, measures: Measures, check: Checker) -> None:
        self.grouped, self.measures = grouped, measures
        counts, by_group = grouped.counts, grouped.by_group
        self.divides = measures.of_kind(Kind.RATIO, Kind.SHARE)  # [M]
        self.adds = measures.of_kind(Kind.CLASS, Kind.GROUP, Kind.VALUE)
        self.dots = np.nan_to_num(counts.dots)  # [P, C]
        self.known = (np.isnan(counts.dots) @ measures.uses == 0) & grouped.counted[:, None]
        self.open = ~counts.exact @ measures.uses > 0  # [P, M] may still hold an error
        self.photos = by_group(self.known)
        self.unsought = by_group(~self.known)  # counted photos that lack one of its classes
        self.uncounted = np.bincount(grouped.group)[:, None] - self.photos
        # A photo gets a class when someone finds one, so the rest are no fair sample for it.
        self.complete = (self.photos > 0) & (self.unsought == 0)
        self.plots = add_up(grouped.by_plot(self.known) > 0, grouped.plot_group, len(self.photos))
        self._areas = np.array([[photo.area] for photo in counts.photos], float)
        area = by_group(np.where(self.known, self._areas, 0))
        self.area = np.where(area > 0, area, np.nan)  # where every photo has one
        # [G, M] the most that a figure can be
        every = measures.values(np.ones((1, len(measures.classes))))[0]
        most = np.where(measures.of_kind(Kind.SPECIES), every, np.inf)
        self._most = np.where(measures.of_kind(Kind.SHARE), 1, most)
        self._checked = check(grouped, measures)
        self.exact = self.complete & (self._checked.exact | (by_group(self.open) == 0))

    @cached_property
    def total(self) -> Figure:
        """On the photographed ground."""
        checked, has = self._checked, self.measures.of_kind(Kind.CLASS) & (self.photos > 0)
        dots = np.where(self.complete | has, self.of(self.grouped.by_group(self.dots)), np.nan)
        usable = self.complete & ~self.exact & np.isfinite(checked.estimate + checked.high)
        value = np.where(usable, checked.estimate, dots)
        distances = np.where(usable, [value - checked.low, checked.high - value], np.nan)
        counting = np.where(self.exact, 0, distances)
        return Figure(value, dots, counting, counting * np.nan, most=self._most)

    @cached_property
    def per_plot(self) -> Figure:
        """Of a ratio or a share, the same as in total, for the ground that the plots sample."""
        grouped, plots = self.grouped, np.where(self.complete, self.plots, np.nan)
        made = self.total.times(np.where(self.divides, 0 * plots + 1, 1 / plots))
        dots, groups = grouped.by_plot(self.dots), len(plots)
        between = np.array(
            between_plots.of_mean(self._by_plot, grouped.plot_group, groups, self.measures.unit)
        )
        between[..., self.divides] = self.spread_of_ratios(dots, grouped.plot_group, groups)
        species = self.measures.of_kind(Kind.SPECIES)
        mean = add_up(self._by_plot, grouped.plot_group, groups) / plots
        value, dots = np.where(species, mean, made.value), np.where(species, mean, made.dots)
        # Counting error alone would pass for the whole error of ground that one plot stands for.
        return Figure(value, dots, made.counting + 0 * between, between, most=self._most)

    @cached_property
    def per_m2(self) -> Figure:
        made = self.total.times(np.where(self.complete & self.adds, 1 / self.area, np.nan))
        grouped, unit = self.grouped, self.measures.unit
        areas = np.nan_to_num(grouped.by_plot(self._areas)[:, 0])
        spread = between_plots.of_mean(
            self._by_plot, grouped.plot_group, len(self.area), unit, areas
        )
        return replace(made, between=np.array(spread))

    @cached_property
    def doubt(self) -> Floats:
        """[P, M] each photo's share in its group's counting error."""
        sizes = self.dots @ (self.measures.weights + self.measures.per) * self.open
        sizes = (sizes + 1e-6 * self.open + 1e-12) * self.grouped.counted[:, None]
        return ratio(sizes, self.grouped.by_group(sizes)[self.grouped.group])

    @cached_property
    def corrections(self) -> Floats:
        """[P, M] what the spot checks add to each photo's dots."""
        added = np.nan_to_num(self.total.value - self.total.dots) * self.adds
        return added[self.grouped.group] * self.doubt

    def of(self, dots: Floats) -> Floats:
        """[K, M] for some sums of dots [K, C]. A ratio to nothing is NaN."""
        below = np.where(self.divides, dots @ self.measures.per, 1)
        return self.measures.values(dots) / np.where(below > 0, below, np.nan)

    def spread_of_ratios(self, dots: Floats, group: Ints, groups: int) -> Floats:
        """[2, groups, ratios and shares], between plots with these dots [N, C]."""
        measures, own = self.measures, self.divides
        sides = dots @ measures.weights[:, own], dots @ measures.per[:, own], group, groups
        is_share = measures.of_kind(Kind.SHARE)[own]
        return np.where(is_share, between_plots.of_share(*sides), between_plots.of_ratio(*sides))

    @cached_property
    def _by_plot(self) -> Floats:
        by_plot = self.grouped.by_plot
        return self.measures.values(by_plot(self.dots)) + by_plot(self.corrections)


def listed(values: Floats) -> Any:
    """As nested lists, with None for NaN."""
    return np.where(np.isfinite(values), values, None).tolist()  # type: ignore[call-overload]


def significant(values: Floats) -> Floats:
    """To six figures, or to four decimals where that keeps more."""
    sizes = np.abs(np.nan_to_num(values, posinf=0))
    scale = 10 ** np.maximum(5 - np.floor(np.log10(np.where(sizes > 0, sizes, 1))), 4)
    return np.where(sizes < 1e-13, 0 * values + 0.0, np.round(values * scale) / scale) + 0.0

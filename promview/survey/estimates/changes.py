"""The change between two visits, over the plots that were seen at both."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence import between_plots
from promview.confidence.sampling.fit import add_up
from promview.survey.details.fields import VISIT
from promview.survey.estimates.figures import Figure, Figures
from promview.survey.estimates.groupings import PlacedPhoto, numbered
from promview.wording import counted

_SAME_AREA = 0.9  # the smaller over the larger


class _Seen(NamedTuple):
    """One plot at one visit. The photos of a site that has no named plots are one plot."""

    group: int
    site: str
    plot: str


class Changes:
    """K comparisons: each visit to a plot with the one before it, and with its first."""

    def __init__(self, figures: Figures) -> None:
        self._figures, grouped = figures, figures.grouped
        each = [
            _Seen(group, photo.place.site, photo.place.plot)
            for group, photo in zip(grouped.group.tolist(), grouped.counts.photos, strict=True)
        ]
        self._photos: dict[_Seen, list[PlacedPhoto]] = defaultdict(list)
        for seen, photo in zip(each, grouped.counts.photos, strict=True):
            self._photos[seen].append(photo)
        self._seen = numbered(each, self._photos)  # [P]
        self.notes: list[str] = []
        pairs = self._pairs()
        # The two groups of each comparison, which are one name in two rounds.
        self.compared = sorted({(first.group, second.group) for first, second in pairs})
        self._of = numbered(((a.group, b.group) for a, b in pairs), self.compared)  # [pairs]
        self._sides = [numbered((pair[side] for pair in pairs), self._photos) for side in (0, 1)]
        self.plots = np.bincount(self._of, minlength=len(self.compared))  # [K]

    def figure(self) -> Figure:
        """[K, M] the mean change per plot. Of a ratio or a share, its change over those plots."""
        figures, plots = self._figures, self.plots[:, None]
        measures, total, own = figures.measures, figures.total, figures.divides
        groups = np.array(self.compared, int).reshape(-1, 2).T
        dots, added = self._by_seen(figures.dots), self._by_seen(figures.corrections)
        before, after = (measures.values(dots[side]) for side in self._sides)
        differences = after - before + added[self._sides[1]] - added[self._sides[0]]
        value, plain = self._sum(differences) / plots, self._sum(after - before) / plots
        between = np.array(between_plots.of_mean(differences, self._of, len(plots), measures.unit))

        ratios = [figures.of(self._sum(dots[side])) for side in self._sides]
        shift = np.diff((total.value - total.dots)[groups], axis=0)[0]
        plain = np.where(own, ratios[1] - ratios[0], plain)
        value = np.where(own, plain + shift, value)
        spreads = (figures.spread_of_ratios(dots[s], self._of, len(plots)) for s in self._sides)
        between[..., own] = _of_difference(*spreads)

        counting = _of_difference(*map(self._counting, groups, self._sides))
        # One plot shows no variation, and a full review no error: that is no interval of 0.
        counting = np.where(np.isnan(between) & (counting.sum(axis=0) == 0), np.nan, counting)
        counting = np.where(np.isnan(between) & (plots > 1), np.nan, counting)
        blank = np.where(figures.complete[groups].all(axis=0), 0, np.nan)
        return Figure(value + blank, plain + blank, counting, between, least=-np.inf)

    def _counting(self, group: Ints, seen: Ints) -> Floats:
        """[2, K, M] the paired plots' part of the counting error at one visit, for each plot."""
        figures = self._figures
        share, unchecked = (
            self._sum(self._by_seen(v)[seen]) for v in (figures.doubt, figures.open)
        )
        part = np.where(figures.divides, 1, np.sqrt(share) / self.plots[:, None])
        return np.where(unchecked > 0, figures.total.counting[:, group] * part, 0)

    def _by_seen(self, values: Floats | Bools) -> Floats:
        return add_up(values, self._seen, len(self._photos))

    def _sum(self, values: Floats) -> Floats:
        return add_up(values, self._of, len(self.compared))

    def _pairs(self) -> list[tuple[_Seen, _Seen]]:
        groups = self._figures.grouped.groups
        with_plots = {groups[seen.group].name for seen in self._photos if seen.plot}
        visits: dict[tuple[str, str, str], list[_Seen]] = defaultdict(list)
        partial = set()
        for seen in sorted(self._photos):
            plot = groups[seen.group].name, seen.site, seen.plot
            photos = self._photos[seen]
            # Without a plot, two days at one site may be two halves of it.
            is_whole = plot[0] not in with_plots and all(VISIT in p.details for p in photos)
            if not all(photo.has_count for photo in photos):
                partial.add(plot)
            elif photos[0].place.visit and (seen.plot or is_whole):
                visits[plot].append(seen)
        wanted = {
            (first.group, second.group)
            for seen in visits.values()
            for first, second in (*pairwise(seen), *((seen[0], later) for later in seen[1:]))
        }
        later = defaultdict(list)
        for first, second in sorted(wanted):
            later[first].append(second)
        pairs, uneven = [], set()
        for plot, own in visits.items():
            at = {each.group: each for each in own}
            for pair in ((a, at[group]) for a in own for group in later[a.group] if group in at):
                is_even = self._is_even(*pair)
                pairs += [pair] * (is_even or bool(pair[0].plot))
                uneven |= set() if is_even else {plot}
        if partial and pairs:
            self.notes.append(
                f"Changes leave out a visit to {counted(len(partial), 'plot')}, at which a photo "
                "has no count."
            )
        if named := sum(bool(plot[2]) for plot in uneven):
            self.notes.append(
                f"The number of photos or their area differs between visits to "
                f"{counted(named, 'plot')}, so part of a change may be in the ground that was seen."
            )
        if len(uneven) > named:
            self.notes.append(
                "Visits that cover different amounts of ground are compared only by named plots."
            )
        return pairs

    def _is_even(self, *seen: _Seen) -> bool:
        """Whether as much ground was photographed each time."""
        areas = [[photo.area for photo in self._photos[each]] for each in seen]
        if any(None in each for each in areas):
            return len(areas[0]) == len(areas[1])
        sums = [sum(filter(None, each)) for each in areas]
        return bool(min(sums) >= _SAME_AREA * max(sums))


def _of_difference(before: Floats, after: Floats) -> Floats:
    """Distances [2, ...] for after - before, from those of each."""
    return np.asarray(np.hypot(after, before[::-1]))

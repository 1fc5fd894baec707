"""Totals for whole sites, from the density on their plots and the areas that people gave."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from promview.confidence.sampling.fit import add_up
from promview.documents import folded
from promview.errors import PromviewError
from promview.survey.details.fields import SITE, SITE_AREA, all_details, set_details, square_metres
from promview.survey.estimates.figures import Figure, Figures
from promview.survey.estimates.groupings import Group, PlacedPhoto, numbered
from promview.survey.survey import Survey
from promview.wording import number

_ALL, _TOO_MUCH = 0.99, 1.05  # of a site, photographed. Areas are seldom known more closely.


def given_areas(photos: Iterable[PlacedPhoto]) -> dict[str, set[float]]:
    """What each site's photos say that its area is."""
    areas: dict[str, set[float]] = defaultdict(set)
    for photo in photos:
        own = areas[photo.place.site]
        if typed := photo.details.get(SITE_AREA):
            with suppress(PromviewError):  # an older survey's own field of this name
                own.add(square_metres(typed))
    return areas


def set_site_areas(survey: Survey, areas: Mapping[str, str]) -> None:
    """As typed, by site; "" stands for the photos that have none. It is one step to undo."""
    typed, details = {folded(site): text for site, text in areas.items()}, all_details(survey)
    sites = {photo: folded(values.get(SITE, "")) for photo, values in details.items()}
    changes: dict[str | None, dict[str, str]] = {
        photo: {SITE_AREA: typed[site]} for photo, site in sites.items() if site in typed
    }
    if set(sites.values()) <= typed.keys():  # or an area for all photos would show through
        changes[None] = {SITE_AREA: ""}
    set_details(survey, changes)


class Sites:
    def __init__(self, by_site: Figures) -> None:
        self._groups = groups = by_site.grouped.groups
        given = given_areas(by_site.grouped.counts.photos)
        area = np.array([[*given[g.name]] if len(given[g.name]) == 1 else [np.nan] for g in groups])
        seen = by_site.area / area
        self.notes = [
            f"{_named(site)} has more than one area ({number(min(areas))} and "
            f"{number(max(areas))} m²), so it has no total for the whole site."
            for site, areas in given.items()
            if len(areas) > 1
        ]
        causes = {
            "The photos of {} cover more than its area": (seen > _TOO_MUCH).any(axis=1),
            "Some photos of {} have no frame area": np.isfinite(area[:, 0])
            & (np.isnan(seen) & by_site.complete).any(axis=1),
        }
        for cause, found in causes.items():
            self.notes += [
                f"{cause.format(f'“{site}”' if site else 'the site')}, so it has no total for the "
                "whole site."
                for site in dict.fromkeys(groups[at].name for at in np.flatnonzero(found))
            ]
        scaled = by_site.per_m2.times(np.where(seen > _TOO_MUCH, np.nan, area))
        # Ground that was photographed is known, so only the rest varies from the plots.
        between = np.where(seen >= _ALL, 0, scaled.between * np.sqrt((1 - seen).clip(0)))
        # Counting error alone would pass for the whole error of a site that one plot stands for.
        counting = scaled.counting + 0 * between
        between = np.where((seen >= _ALL) & np.isnan(counting), np.nan, between)
        least = np.nan_to_num(by_site.total.ends[0]) * np.minimum(1 / seen, 1)
        self.each = replace(scaled, counting=counting, between=between, least=least)

    def together(self, rounds: list[Group]) -> Figure:
        """The sum over the sites of each visit. Each is sampled apart, so each is a stratum."""
        visit, each = numbered((Group("", g.round) for g in self._groups), rounds), self.each
        value, dots, least = (
            add_up(np.asarray(part), visit, len(rounds))
            for part in (each.value, each.dots, each.least)
        )
        counting, between = (
            np.sqrt([add_up(side**2, visit, len(rounds)) for side in part])
            for part in (each.counting, each.between)
        )
        return Figure(value, dots, counting, between, least)


def _named(site: str) -> str:
    return f"“{site}”" if site else "The site"

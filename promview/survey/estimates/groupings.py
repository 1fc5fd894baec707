"""A survey's counts as arrays, with its photos sorted into groups, visits and plots.

Nothing here needs the survey's file, so an export's tables can stand in for it.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from promview.arrays import Bools, Floats, Ints
from promview.confidence.sampling.fit import add_up
from promview.photos.finding import natural_order
from promview.survey.details import visits
from promview.survey.details.fields import PLOT, SITE, Placement
from promview.survey.details.visits import iso_date

SURVEY = "survey"
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class PlacedPhoto:
    id: str
    path: str
    captured_at: str | None
    place: Placement
    details: Mapping[str, str]
    has_count: bool
    area: float | None  # m², of the ground that it adds to totals
    flight: str = ""  # shared by photos that are pieces of one ground


@dataclass(frozen=True, eq=False)
class Counts:
    """The photos that totals are over, and those that they lack, for C classes."""

    photos: Sequence[PlacedPhoto]
    dots: Floats  # [P, C] NaN where there is no count
    exact: Bools  # [P, C] a person went over all that was counted
    fields: Sequence[str]  # the surveyor's own
    _grouped: dict[str, "Grouped"] = field(default_factory=dict, init=False)

    @cached_property
    def repeated(self) -> bool:
        return any(photo.place.round > 1 for photo in self.photos)

    @cached_property
    def groupings(self) -> list[str]:
        """The survey, and whatever some counted photo has a value for."""
        counted = [photo for photo in self.photos if photo.has_count]
        return [SURVEY] + [
            grouping
            for grouping in dict.fromkeys([SITE, PLOT, "date", "folder", *self.fields])
            if grouping != SURVEY and any(group_of(grouping, photo) for photo in counted)
        ]

    def grouped(self, grouping: str) -> "Grouped":
        if grouping not in self._grouped:
            self._grouped[grouping] = Grouped(self, grouping)
        return self._grouped[grouping]


class Group(NamedTuple):
    name: str  # "" for the whole survey, and for photos without a value
    round: int


class Grouped:
    """G groups, one for each name and round, and the N plots that have a count in them."""

    def __init__(self, counts: Counts, grouping: str) -> None:
        self.counts, self.grouping = counts, grouping
        each = [Group(group_of(grouping, photo), photo.place.round) for photo in counts.photos]
        self.groups = sorted(set(each), key=lambda g: (not g.name, natural_order(g.name), g))
        self.group = numbered(each, self.groups)  # [P]
        self.counted = np.array([photo.has_count for photo in counts.photos], bool)  # [P]
        # A photo with no plot's name is a plot of its own, but a flight is no sample of its site.
        flown = _flown(counts.photos)

        def plot(photo: PlacedPhoto) -> tuple[str, ...]:
            place = photo.place
            alone = not (place.plot or (place.site, place.round) in flown)
            return place.site, place.plot, (photo.flight or photo.id) * alone

        plots = [
            (group, plot(photo))
            for group, photo in zip(self.group.tolist(), counts.photos, strict=True)
            if photo.has_count
        ]
        distinct = list(dict.fromkeys(plots))
        self._plot = numbered(plots, distinct)
        self.plot_group = np.array([group for group, _ in distinct], int)  # [N]

    @cached_property
    def members(self) -> list[list[PlacedPhoto]]:
        members: list[list[PlacedPhoto]] = [[] for _ in self.groups]
        for group, photo in zip(self.group.tolist(), self.counts.photos, strict=True):
            members[group].append(photo)
        return members

    @cached_property
    def visits(self) -> list[str]:
        """Each group's label; empty unless plots were visited again."""
        return [
            visits.label({photo.place.visit for photo in photos}) if self.counts.repeated else ""
            for photos in self.members
        ]

    def by_group(self, values: Floats | Bools) -> Floats:
        """[G, K] from the counted photos' rows of [P, K]."""
        return add_up(values[self.counted], self.group[self.counted], len(self.groups))

    def by_plot(self, values: Floats | Bools) -> Floats:
        """[N, K] from the same."""
        return add_up(values[self.counted], self._plot, len(self.plot_group))


def _flown(photos: Sequence[PlacedPhoto]) -> set[tuple[str, int]]:
    """The sites and rounds whose photos are mostly of flights. Two that overlap are no flight."""
    sizes, lead = Counter(photo.flight for photo in photos), Counter[tuple[str, int]]()
    for photo in photos:
        is_flown = photo.flight and sizes[photo.flight] != 2
        lead[photo.place.site, photo.place.round] += 1 if is_flown else -1
    return set(+lead)


def group_of(grouping: str, photo: PlacedPhoto) -> str:
    return group_name(grouping, photo.path, photo.captured_at, photo.place, photo.details)


def group_name(
    grouping: str, path: str, captured_at: str | None, place: Placement, values: Mapping[str, str]
) -> str:
    """The group that a photo with these details is in; "" where it has no value."""
    match grouping:
        case "survey":
            return ""
        case "site":
            return place.site
        case "plot":
            return f"{place.site} / {place.plot}" if place.site and place.plot else place.plot
        case "date":
            return values.get(grouping) or iso_date(place.visit) or (captured_at or "")[:10]
        case "folder":
            return values.get(grouping) or path.rpartition("/")[0]
    return values.get(grouping, "")


def numbered(each: Iterable[_Key], distinct: Iterable[_Key]) -> Ints:
    numbers = {key: number for number, key in enumerate(distinct)}
    return np.array([numbers[key] for key in each], int)

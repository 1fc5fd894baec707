"""Each class's total with its 95% interval, for the survey and for any grouping of its photos."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from promview.arrays import Ints
from promview.confidence.sampling.cells import CONFIRMED, DOTS
from promview.confidence.sampling.estimate import (
    FEWEST_FOR_INTERVAL,
    Estimate,
    estimate,
)
from promview.confidence.sampling.stopping import checks_remaining
from promview.errors import PromviewError
from promview.survey.details import fields
from promview.survey.details.photo_areas import counted_areas
from promview.survey.estimates.answers import Answers
from promview.survey.estimates.checked import checked, of_groups
from promview.survey.estimates.figures import Checked, Figures, listed, significant
from promview.survey.estimates.groupings import SURVEY, Counts, Group, Grouped, PlacedPhoto
from promview.survey.estimates.measures import Measures, measures
from promview.survey.estimates.sums import Sums
from promview.survey.review.decisions import SecondLook, SpotDraw, SpotPredictions, SpotWork
from promview.survey.spot_checks import sweep
from promview.survey.spot_checks.checks import Aim
from promview.survey.spot_checks.methods import methods
from promview.survey.spot_checks.sample import Sample, record_draw
from promview.survey.statuses import TotalBasis
from promview.survey.survey import Survey
from promview.wording import MEAN_DECIMALS, outwards

DEFAULT_PRECISION = 0.1


@dataclass(frozen=True)
class Total:
    """One class in one group. The estimate and all that follows from it are None where too few
    spot checks support them."""

    grouping: str
    group: str  # "" for the whole survey, and for photos without a value
    visit: str  # "" unless plots were visited more than once; visits are never added together
    class_id: str
    class_name: str
    photos: int
    uncounted: int  # further photos with no count of this class, which the total lacks
    count: int | None  # dots, as in counts.csv; None where no photo has a count
    area_m2: float | None  # where every photo has one
    plots: int  # a photo with no plot's name is a plot of its own
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    precision: float | None = None  # the interval's farther end, as a share of the estimate
    basis: TotalBasis = TotalBasis.NONE
    checks: int = 0  # answered in this group
    skipped: int = 0
    plot_mean: float | None = None
    # These two include the spread between plots; None for a single plot.
    plot_low: float | None = None
    plot_high: float | None = None
    unsought: int = 0  # counted photos that rule out an estimate, by lacking this class


@dataclass(frozen=True)
class AimProgress:
    """Towards the named precision. With repeat visits, that of the visit farthest from it."""

    aim: Aim
    checks: int
    skipped: int
    precision: float | None
    remaining: int | None  # about how many more checks; None while it is too early to say
    enough: bool  # checks, unless the sweep for undotted objects has yet to find some
    cells_left: int
    unswept: bool

    @property
    def reached(self) -> bool:
        return self.enough and not (self.unswept and self.cells_left)


class Totals:
    """A reading of the survey, which must not be `stale`. It holds on to nothing in the file."""

    def __init__(self, survey: Survey) -> None:
        self.sample = Sample(survey)
        sums, areas = Sums(survey), counted_areas(survey)
        flights = survey.store.footprints.flights()
        photos = [
            PlacedPhoto(
                photo.id,
                photo.path,
                photo.captured_at,
                sums.places[photo.id],
                sums.details[photo.id],
                photo.has_count,
                areas.get(photo.id),
                flights.get(photo.id, ""),
            )
            for photo in sums.photos
        ]
        own = [name for name in fields.fields(survey) if name not in fields.STANDARD]
        self._counts = Counts(photos, *sums.table(self.sample.classes), own)
        self._classes = Measures(survey.classes, None)
        self.answers = Answers(self._counts, measures(survey), self.check)

    @property
    def groupings(self) -> list[str]:
        return self._counts.groupings

    def everything(self) -> list[Total]:
        return [total for grouping in self.groupings for total in self.by(grouping)]

    def by(self, grouping: str = SURVEY) -> list[Total]:
        if grouping not in self.groupings:
            raise PromviewError(f"No counted photo has a {grouping} to group by.")
        if not (self.sample.counted and self.sample.classes):
            return []
        grouped = self._counts.grouped(grouping)
        figures, totals = Figures(grouped, self._classes, self.check), self._estimate(grouped)
        total, mean, groups = figures.total, figures.per_plot, len(grouped.groups)
        blank = 0 * total.counting[0]  # NaN without an estimate
        counts = {
            "photos": figures.photos,
            "uncounted": figures.uncounted,
            "plots": figures.plots,
            "unsought": figures.unsought,
            "checks": totals.checks[:groups],
            "skipped": totals.skipped[:groups],
        }
        numbers = {
            "count": total.dots,
            "low": total.ends[0],
            "high": total.ends[1],
            "precision": np.where(figures.exact, 0, totals.precision[:groups]) + blank,
            "plot_mean": mean.value + blank,
            "plot_low": mean.ends[0] + blank + 0 * mean.between[0],
            "plot_high": mean.ends[1] + blank + 0 * mean.between[0],
        }
        columns = {name: each.astype(int).tolist() for name, each in counts.items()}
        columns |= {name: listed(significant(each)) for name, each in numbers.items()}
        middle = np.where(figures.exact, total.dots, totals.total[:groups]) + blank
        columns |= {"estimate": listed(middle), "area_m2": listed(figures.area)}
        return [
            _total(
                {name: column[at][kind] for name, column in columns.items()}
                | {"grouping": grouping, "group": group.name, "visit": grouped.visits[at]}
                | {"class_id": each.id, "class_name": each.name},
                figures.exact[at, kind],
            )
            for at, group in enumerate(grouped.groups)
            for kind, each in enumerate(self._classes.all)
        ]

    def check(self, grouped: Grouped, wanted: Measures) -> Checked:
        """What the spot checks say of each total. Photos are known by their ids."""
        index, groups = self._index(grouped), len(grouped.groups)
        return checked(self.sample.table, self.sample.fit, index, groups, wanted)

    def checks(self, grouping: str) -> dict[Group, tuple[int, int]]:
        """How many spot checks were answered in each group, and how many skipped."""
        grouped = self._counts.grouped(grouping)
        totals = self._estimate(grouped)
        answered, skipped = (n.max(axis=1).astype(int) for n in (totals.checks, totals.skipped))
        return {g: (int(answered[at]), int(skipped[at])) for at, g in enumerate(grouped.groups)}

    @cached_property
    def precision(self) -> dict[str, float]:
        """What the checks have reached so far, by class id."""
        groups, totals = self._whole
        reached = np.fmax.reduce(totals.precision[:groups], axis=0, initial=np.nan)
        pairs = zip(self.sample.classes, reached.tolist(), strict=True)
        return {class_id: share for class_id, share in pairs if np.isfinite(share)}

    def methods(self) -> list[str]:
        return methods(self.sample)

    def progress(self) -> AimProgress | None:
        """None while nothing is counted. Until a precision is named, a common one stands in."""
        sample, table = self.sample, self.sample.table
        if not (sample.counted and sample.classes):
            return None
        commonest = int(table.sums[..., [CONFIRMED, DOTS]].sum(axis=(0, 2)).argmax())
        aim = sample.aim or Aim(sample.classes[commonest], DEFAULT_PRECISION)
        kind, (groups, totals) = sample.classes.index(aim.class_id), self._whole
        # A visit on which the class was never seen has no total to take a share of.
        needed = [
            more
            for group in range(groups)
            for more in [checks_remaining(table, sample.fit, totals, (group, kind), aim.precision)]
            if more is not None
        ]
        checks, precision = (
            int(totals.checks[:groups, kind].sum()),
            self.precision.get(aim.class_id),
        )
        remaining = (
            max(needed) if needed and (checks >= FEWEST_FOR_INTERVAL or not any(needed)) else None
        )
        return AimProgress(
            aim=aim,
            checks=checks,
            skipped=int(totals.skipped[:groups, kind].sum()),
            precision=precision,
            remaining=remaining,
            enough=remaining == 0 and precision is not None and precision <= aim.precision,
            cells_left=int(table.open.sum()),
            unswept=sample.unswept,
        )

    @cached_property
    def _whole(self) -> tuple[int, Estimate]:
        grouped = self._counts.grouped(SURVEY)
        rounds = np.unique(grouped.group[grouped.counted])  # those that have a count
        index = np.searchsorted(rounds, self._index(grouped))
        return len(rounds), estimate(self.sample.table, self.sample.fit, index)

    def _estimate(self, grouped: Grouped) -> Estimate:
        index, groups = self._index(grouped), len(grouped.groups)
        return of_groups(self.sample.table, self.sample.fit, index, groups)

    def _index(self, grouped: Grouped) -> Ints:
        """The group of each row of the sample. Its former rows make a last group, never shown."""
        ids, counted = (photo.id for photo in grouped.counts.photos), self.sample.counted
        group = dict(zip(ids, grouped.group.tolist(), strict=True))
        index = np.full(len(self.sample.table.sums), len(grouped.groups))
        index[: len(counted)] = [group[photo.id] for photo in counted]
        return index


def revision(survey: Survey) -> object:
    """Something cheap that differs whenever the totals may."""
    latest = survey.log.last_but(SpotDraw, SecondLook, SpotPredictions, SpotWork)
    return latest, len(survey.photos), survey.summaries.sums(), survey.stale


def draw_next(survey: Survey, random: np.random.Generator | None = None) -> bool:
    """Sweep if that is due, then draw a cell and log it. False if there is none left to draw."""
    survey.refresh()
    sweep.catch_up(survey)
    totals = Totals(survey)
    drawn = totals.sample.draw(random)
    if drawn:
        record_draw(survey, drawn, totals.precision)
    return drawn is not None


def _total(cells: dict[str, Any], is_exact: bool) -> Total:
    if cells["count"] is not None:
        cells["count"] = int(cells["count"])
    if cells["estimate"] is not None:
        cells["basis"] = TotalBasis.FULLY_REVIEWED if is_exact else TotalBasis.SPOT_CHECKS
    if cells["plot_low"] is not None:
        ends = outwards(cells["plot_low"], cells["plot_high"], MEAN_DECIMALS)
        cells["plot_low"], cells["plot_high"] = ends
    return Total(**cells)

"""What an export's tables add up to, for the report and the methods paragraph."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from promview.exchange.export.about import Run
from promview.exchange.export.package import (
    COUNTS,
    DECISIONS,
    DOTS,
    OWN_GROUND,
    TOTALS,
    Package,
    Row,
    date_of,
    in_total,
)
from promview.survey.estimates.groupings import SURVEY
from promview.survey.review.decisions import Change, Unsure, actions

SUMMED = (
    *("model_count", "added", "removed", "relabelled_in", "relabelled_out", "count"),
    *("confirmed", "contested_open", "unsure"),
)
_MOST_EXAMPLES = 12  # more than are shown, as some files may be gone
_REVIEWING = actions(Change, Unsure)


@dataclass
class Reviewer:
    decisions: int = 0
    photos: set[str] = field(default_factory=set)
    days: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Example:
    photo: Row
    counts: list[Row]


class Findings:
    def __init__(self, package: Package) -> None:
        self.package, self.about = package, package.about
        self.statuses: Counter[str] = Counter()  # of the counted photos
        self.sums: dict[str, Counter[str]] = {
            each.name: Counter() for each in package.about.classes
        }
        self.left_out: list[tuple[str, str]] = []  # each photo without a count, and why
        self.missing: list[str] = []  # photos whose reviewed count stands, though the file is gone
        self.lacking: Counter[str] = Counter()  # by class: counted photos with no count of it
        self.days: set[str] = set()  # empty unless every counted photo has a date
        self.frozen: Counter[str] = Counter()  # by class: the model's dots before any learning
        self.plots: set[tuple[str | None, str | None]] = set()  # each site and plot
        self.areas: list[float | None] = []  # m², of each counted photo's own ground
        self.unfamiliar = 0
        self.run_ids: Counter[str] = Counter()
        busiest: list[tuple[int, int, Example]] = []
        for number, (photo, (counts,)) in enumerate(package.by_photo(COUNTS)):
            if photo["count"] is None:
                why = photo["excluded"] and f"Excluded: {photo['excluded']}"
                self.left_out.append((photo["image"], why or photo["reason"] or "Not counted."))
                continue
            self.statuses[photo["status"]] += 1
            self.plots.add((photo["site"], photo["plot"]))
            self.areas.append(in_total(photo, "area_m2"))
            self.run_ids[photo["run"]] += 1
            self.days.add((date_of(photo) or "")[:10])
            self.unfamiliar += photo["unfamiliar"] == "yes"
            if photo.get("file") == "missing":
                self.missing.append(photo["image"])
            for row in counts:
                if row["count"] is None:
                    self.lacking[row["class"]] += 1
                else:
                    self.sums[row["class"]].update({column: row[column] for column in SUMMED})
                    self.frozen[row["class"]] += row.get("frozen_count") or 0
            heapq.heappush(busiest, (photo["count"], -number, Example(photo, counts)))
            if len(busiest) > _MOST_EXAMPLES:
                heapq.heappop(busiest)
        if "" in self.days:
            self.days.clear()
        self.examples = [example for *_, example in sorted(busiest, reverse=True)]

        self.totals: dict[str, list[Row]] = defaultdict(list)  # by grouping
        for row in package.rows(TOTALS):
            self.totals[row["grouping"]].append(row)
        self.whole = self.totals.pop(SURVEY, [])

        self.reviewers: dict[str, Reviewer] = defaultdict(Reviewer)
        self.imported = 0
        for row in package.rows(DECISIONS):
            if row["in_force"] == "yes" and row["action"] in _REVIEWING:
                self.imported += row["action"] == "import"
                reviewer = self.reviewers[row["who"] or ""]
                reviewer.decisions += 1
                reviewer.photos.add(row["image"])
                reviewer.days.add(row["at"][:10])

    @property
    def photos(self) -> int:
        return self.statuses.total()

    @property
    def runs(self) -> list[Run]:
        """The model runs whose dots stand in some counted photo."""
        return [run for run in self.about.runs if self.run_ids[run.id]]

    @property
    def repeated(self) -> bool:
        """Whether some plots were visited more than once."""
        return any(row["visit"] for row in self.whole)

    @property
    def shares_ground(self) -> bool:
        return OWN_GROUND in self.package.tables

    def checked(self) -> tuple[int, int]:
        """How many of the dots in the totals a person made or confirmed, and out of how many."""
        if not self.shares_ground:
            return self.total("confirmed"), self.total("count")
        dots = Counter(dot["checked"] for dot in self.package.rows(DOTS) if dot["in_total"] != "no")
        return dots["yes"], dots.total()

    def distinct(self, groupings: Iterable[str]) -> list[str]:
        """Without those that repeat an earlier one, as folders often do the sites."""
        seen, kept = [_numbers(self.whole)], []
        for grouping in groupings:
            if (numbers := _numbers(self.totals[grouping])) not in seen:
                seen.append(numbers)
                kept.append(grouping)
        return kept

    def total(self, column: str) -> int:
        return sum(sums[column] for sums in self.sums.values())

    def spot_checks(self, column: str) -> int:
        """The `checks` or the `skipped` ones, over all visits."""
        by_class: Counter[str] = Counter()
        for row in self.whole:
            by_class[row["class"]] += row[column]
        return max(by_class.values(), default=0)


def _numbers(rows: list[Row]) -> list[tuple[int, int]]:
    return sorted((row["count"] or 0, row["photos"]) for row in rows)

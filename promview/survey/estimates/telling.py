"""Answers as people read them, alike in the window and the report."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from promview.survey.details.visits import UNDATED
from promview.survey.estimates.answers import Answer
from promview.survey.estimates.groupings import SURVEY
from promview.survey.estimates.measures import CLASSES_PRESENT, Measure
from promview.survey.review.decisions import MeasureKind as Kind
from promview.survey.statuses import Covers, Quantity, TotalBasis
from promview.wording import MEAN_DECIMALS, NONE, counted, listed, number, outwards

TITLES = {
    Quantity.TOTAL: "Total",
    Quantity.PER_PLOT: "Mean per plot",
    Quantity.PER_M2: "Per m²",
    Quantity.WHOLE_SITE: "On the whole site",
    Quantity.CHANGE: "Change per plot",
}
_COVERED = {
    Covers.COUNTING: "counting error only",
    Covers.PLOTS: "variation between plots only, and take the dots as they stand",
    Covers.BOTH: "counting error and variation between plots",
}
_MARKS = {Covers.BOTH: "*", Covers.PLOTS: "†", Covers.COUNTING: "‡"}  # alike in every table
_MOST_NAMED = 6


class Told(NamedTuple):
    """An answer's numbers as they are shown: a share in percent, and the ends rounded outwards."""

    numbers: tuple[float, ...]  # the value and its ends, as far as there are any
    value: str
    interval: str  # empty where there is none, and where the value is exact


def told(answer: Answer | None) -> Told:
    if answer is None or answer.value is None:
        return Told((), NONE, "")
    is_share, is_change = answer.measure.kind == Kind.SHARE, answer.quantity == Quantity.CHANGE
    scale, sign = (100, " points" if is_change else "%") if is_share else (1, "")
    value, ends = scale * answer.value, [scale * (end or 0) for end in (answer.low, answer.high)]
    size = max(map(abs, (value, *ends))) if is_change or not value else value
    decimals = _decimals(answer, size)
    ends = list(outwards(ends[0], ends[1], decimals)) if ends[0] != ends[1] else []
    value = round(value, decimals)

    def text(figure: float) -> str:
        if not figure:
            return "0"
        return ("−" if figure < 0 else "+" * is_change) + number(abs(figure), max(decimals, 0))

    interval = (" to " if is_change else "–").join(map(text, ends))
    return Told((value, *ends), text(value) + sign, interval and interval + "%" * (sign == "%"))


def _decimals(answer: Answer, size: float) -> int:
    """Three figures, but no parts of an object in a total."""
    figures = min(2 - math.floor(math.log10(size or 100)), 12)
    if answer.quantity == Quantity.WHOLE_SITE and answer.covers != Covers.COUNTING and figures < 0:
        return figures  # a few plots cannot give a site's last digits
    figures = max(figures, 0)
    if answer.measure.kind in (Kind.RATIO, Kind.VALUE) or answer.quantity == Quantity.PER_M2:
        return figures
    if answer.measure.kind == Kind.SHARE:
        return max(figures - 1, 0)
    is_total = answer.quantity in (Quantity.TOTAL, Quantity.WHOLE_SITE)
    is_total |= answer.plots == 1
    return 0 if is_total else min(figures, MEAN_DECIMALS)


def is_exact(answer: Answer) -> bool:
    reviewed = answer.basis == TotalBasis.FULLY_REVIEWED
    return reviewed and answer.low is not None and answer.low == answer.high


def title(measure: Measure) -> str:
    return f"{measure.name} ({measure.unit})" if measure.unit else measure.name


def headline_title(answer: Answer) -> str:
    is_mean = (answer.measure.kind, answer.quantity) == (Kind.SPECIES, Quantity.PER_PLOT)
    return title(answer.measure) + " per plot" * is_mean


def group_title(answer: Answer) -> str:
    nameless = "Whole survey" if answer.grouping == SURVEY else f"No {answer.grouping}"
    return answer.group or nameless


def visit_title(answer: Answer) -> str:
    return f"{answer.since} → {answer.visit}" if answer.since else answer.visit


class Legend:
    """Says what some answers' intervals cover, with a mark for those that differ from the first."""

    def __init__(self, answers: Iterable[Answer | None]) -> None:
        shown = [each for each in answers if each and each.value is not None]
        ranged = [each for each in shown if each.low != each.high]
        kinds = list(dict.fromkeys(each.covers for each in ranged))
        self._marks = {covers: _MARKS[covers] for covers in kinds[1:]}
        self.has_intervals = bool(kinds)
        sentences = [f"The 95% intervals cover {_COVERED[covers]}." for covers in kinds[:1]]
        sentences += [f"{mark} These cover {_COVERED[c]}." for c, mark in self._marks.items()]
        if {Covers.PLOTS, Covers.BOTH} & {*kinds}:
            sentences.append("Plots are taken to be a random sample.")
        bare = [each for each in shown if each.low == each.high]
        reviewed = [each.basis == TotalBasis.FULLY_REVIEWED for each in bare]
        self.all_reviewed = bool(bare) and all(reviewed) and not kinds
        if self.all_reviewed:
            sentences.append("Every figure is from fully reviewed photos.")
        elif any(map(is_exact, bare)):
            sentences.append("Exact means fully reviewed.")
        if any(each.basis == TotalBasis.NONE for each in bare):
            sentences.append("A figure with no interval is from the dots as they stand, unchecked.")
        if any(
            each.low is None and each.plots and each.quantity != Quantity.TOTAL for each in bare
        ):
            sentences.append("One plot cannot show how plots vary.")
        self.text = " ".join(sentences)
        self.plain = re.sub("[*†‡] These", "Some", self.text)  # for a plot

    def under(self, answer: Answer | None) -> str:
        """What goes under or beside the value."""
        if answer is None:
            return ""
        interval = told(answer).interval
        said = interval and interval + self._marks.get(answer.covers, "")
        said = said or "exact" * (is_exact(answer) and not self.all_reviewed)
        lacks = answer.uncounted and answer.quantity == Quantity.TOTAL
        photos = f"{answer.photos:,} of {counted(answer.photos + answer.uncounted, 'photo')}"
        return " · ".join(filter(None, (said, photos))) if lacks else said


@dataclass
class Crosstab:
    rows: list[tuple[str, ...]] = field(default_factory=list)  # each one's names, broadest first
    columns: list[str] = field(default_factory=list)
    cells: list[list[Answer | None]] = field(default_factory=list)

    @classmethod
    def of(cls, cells: Iterable[tuple[tuple[str, ...], str, Answer]]) -> "Crosstab":
        """Rows and columns come in the order that they are first met."""
        rows: dict[tuple[str, ...], dict[str, Answer]] = {}
        columns = {}
        for row, column, answer in cells:
            rows.setdefault(row, {})[column] = columns[column] = answer
        return cls([*rows], [*columns], [[own.get(c) for c in columns] for own in rows.values()])

    @property
    def legend(self) -> Legend:
        return Legend(cell for row in self.cells for cell in row)


def by_group(
    answers: Sequence[Answer], measures: Sequence[Measure], dated: bool = True
) -> Crosstab:
    """Groups and visits down the side, and measures along the top."""
    rows: dict[tuple[str, ...], dict[str, Answer]] = {}
    for each in answers:
        # A group may well be called "Whole survey".
        rows.setdefault((each.grouping, group_title(each), visit_title(each) * dated), {})[
            each.measure.id
        ] = each
    used = {key for own in rows.values() for key in own}
    measures = [each for each in measures if each.id in used]
    cells = [[own.get(each.id) for each in measures] for own in rows.values()]
    return Crosstab([tuple(filter(None, row[1:])) for row in rows], [*map(title, measures)], cells)


def by_quantity(answers: Iterable[Answer]) -> Crosstab:
    """Of one group at one visit: measures down the side."""
    return Crosstab.of(((title(a.measure),), TITLES[a.quantity], a) for a in answers)


def latest_round(totals: Iterable[Answer]) -> int:
    """That of the last visit with a count, but not of photos whose visit is not known."""
    return max((a.round for a in totals if a.photos and a.visit != UNDATED), default=1)


def headlines(
    answers: Sequence[Answer], most: int, per_plot: Sequence[Answer] = ()
) -> list[Answer]:
    """Of one answer for each measure, those to lead with: the commonest classes, and the first of
    what is made of them. Species are told `per_plot`, where there are several."""
    species = {a.measure.id: a for a in per_plot if a.measure.kind == Kind.SPECIES and a.plots > 1}
    known = [species.get(a.measure.id, a) for a in answers if a.value is not None]
    known = [each for each in known if each.measure.name != CLASSES_PRESENT or len(known) <= most]
    made = [each for each in known if each.measure.kind != Kind.CLASS]
    classes = [each for each in known if each.measure.kind == Kind.CLASS]
    classes.sort(key=lambda each: -abs(each.value or 0))
    room = max(most - len(made), most // 2)
    return (made[: most - len(classes[:room])] + classes)[:most]


def change_in_words(changes: Sequence[Answer]) -> str:
    """Of the whole survey, between the first and the last visits that can be compared."""
    if not changes:
        return ""
    last = max(each.round for each in changes)
    first = next(each for each in changes if each.round == last)
    own = [a for a in changes if (a.since, a.round) == (first.since, last) and a.low is not None]
    start = f"From {first.since} to {first.visit}, over {counted(first.plots, 'plot')} seen at both"
    if not own:
        return f"{start}, there is no interval to tell a change by."
    ways = {
        "rose": [each.measure.name for each in own if (each.low or 0) > 0],
        "fell": [each.measure.name for each in own if (each.high or 0) < 0],
    }
    said = [f"{_some(names)} {way}" for way, names in ways.items() if names]
    if len(own) > sum(map(len, ways.values())):
        said.append("the rest show no clear change" if said else "nothing shows a clear change")
    unchecked = all(each.basis == TotalBasis.NONE for each in own)
    return f"{start}, {'; '.join(said)}." + " That is by the dots, unchecked." * unchecked


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return listed([*names[:_MOST_NAMED], f"{more} more"] if more > 1 else names)


def in_time(visits: Sequence[str]) -> list[float]:
    """Where each visit lies along a plot's axis, from 0 to 1: by date, if all have one."""
    places = list(range(len(visits)))
    with suppress(ValueError):
        places = [date.fromisoformat(visit[:10]).toordinal() for visit in visits]
    span = max(places, default=0) - min(places, default=0)
    return [(place - min(places)) / span if span else 0.5 for place in places]


def with_room(places: Sequence[float], widths: Sequence[float]) -> list[int]:
    """Which of an axis's names to show: the last, the first, and any other that fits."""
    shown: list[int] = []
    for at in [len(places) - 1, *range(len(places) - 1)] if places else ():
        if all(abs(places[at] - places[n]) >= (widths[at] + widths[n]) / 2 for n in shown):
            shown.append(at)
    return sorted(shown)

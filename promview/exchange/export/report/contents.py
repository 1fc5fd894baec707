"""Which answers the report shows, and in what order. The check follows the same list."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from promview.exchange.export.package import ANSWERS, BOUNDARIES, MEASURES, Row
from promview.exchange.export.report.findings import Findings
from promview.exchange.tables.answers import BOUNDARY, boundary_answers, read_answer, read_measure
from promview.survey.details.fields import PLOT, SITE
from promview.survey.estimates import telling
from promview.survey.estimates.answers import Answer
from promview.survey.estimates.groupings import SURVEY
from promview.survey.estimates.telling import TITLES, Crosstab, by_group, title, visit_title
from promview.survey.review.decisions import MeasureKind
from promview.survey.statuses import Quantity

_HEADLINES = 4
_MOST_LINES = 240  # of one table, over all of its blocks of columns
_MOST_GROUPINGS, _MOST_COMPARISONS, _MOST_PLOTTED = 4, 8, 9
_ACROSS = 6  # columns of figures on a page, where they are short


@dataclass(frozen=True)
class Sheet:
    heading: str
    corner: str  # over the rows' names
    table: Crosstab
    note: str = ""

    @cached_property
    def blocks(self) -> list[Crosstab]:
        """The table, cut into as many columns as fit across a page."""
        table, legend = self.table, self.table.legend
        texts = (t for row in table.cells for a in row for t in telling.told(a)[1:])
        across = _ACROSS - 2 * (max(map(len, texts), default=0) > 13) + (not legend.has_intervals)
        blocks = -(-len(table.columns) // across) or 1
        step, rows = -(-len(table.columns) // blocks) or 1, max(_MOST_LINES // blocks, 12)
        return [
            Crosstab(
                table.rows[:rows],
                table.columns[start : start + step],
                [row[start : start + step] for row in table.cells[:rows]],
            )
            for start in range(0, len(table.columns), step)
        ]


class Contents:
    def __init__(self, findings: Findings) -> None:
        self.findings, package = findings, findings.package
        known = {row["measure"]: read_measure(row) for row in package.rows(MEASURES)}
        self.measures = list(known.values())
        self._answers: dict[tuple[str, str], list[Answer]] = defaultdict(list)
        self._groups: dict[tuple[str, str], set[tuple[str, ...]]] = defaultdict(set)
        for row in package.rows(ANSWERS):
            key = row["grouping"], row["quantity"]
            self._groups[key].add((row["group"], row["visit"], row["since"]))
            if len(self._groups[key]) <= _MOST_LINES or row["grouping"] == SURVEY:
                self._answers[key].append(read_answer(row, known))
        self.round = telling.latest_round(self.of(Quantity.TOTAL))
        latest = self.latest(Quantity.TOTAL)
        self.visit = latest[0].visit if latest else ""  # the one that the report leads with
        self.headlines = telling.headlines(latest, _HEADLINES, self.latest(Quantity.PER_PLOT))
        self.has_plots = PLOT in findings.totals

    def of(self, quantity: Quantity, grouping: str = SURVEY) -> list[Answer]:
        return self._answers[grouping, quantity]

    def latest(self, quantity: Quantity) -> list[Answer]:
        return [each for each in self.of(quantity) if each.round == self.round]

    @property
    def classes(self) -> list[Row]:
        """The rows of totals.csv for the whole survey at that visit."""
        return [row for row in self.findings.whole if (row["visit"] or "") == self.visit]

    @property
    def made(self) -> list[Answer]:
        """The totals of what is made of classes."""
        return [a for a in self.latest(Quantity.TOTAL) if a.measure.kind != MeasureKind.CLASS]

    @cached_property
    def wider(self) -> list[Sheet]:
        """Photos need be no sample of anything, unless they have plots or areas."""
        quantities = Quantity.PER_M2, Quantity.WHOLE_SITE
        answers = [each for quantity in quantities for each in self.latest(quantity)]
        if not (self.has_plots or answers):
            return []
        per_plot = [each for each in self.latest(Quantity.PER_PLOT) if each.plots > 1]
        note = "A photo with no plot’s name is a plot of its own."
        if any(a.measure.kind in (MeasureKind.RATIO, MeasureKind.SHARE) for a in per_plot):
            note += " A ratio or a share is of the plots’ sums."
        table = telling.by_quantity(per_plot + answers * bool(per_plot or self.of(quantities[1])))
        heading = ", ".join(filter(None, ["The ground that the plots sample", self.visit]))
        return [Sheet(heading, "", table, note)] * bool(table.rows)

    @cached_property
    def over_time(self) -> list[list[Answer]]:
        """Each plotted measure at every visit: per plot, so that visits to more plots compare."""
        answers = self.of(Quantity.PER_PLOT if self.has_plots else Quantity.TOTAL)
        answers = [each for each in answers if each.round <= self.round and each.value is not None]
        chosen = telling.headlines(self.latest(Quantity.TOTAL), _MOST_PLOTTED)
        series = ([a for a in answers if a.measure == each.measure] for each in chosen)
        return [each for each in series if len(each) > 1]

    @cached_property
    def changes(self) -> list[Sheet]:
        changes = self.of(Quantity.CHANGE)
        shown = list(dict.fromkeys(map(visit_title, changes)))
        if len(shown) > _MOST_COMPARISONS:  # those that end latest
            shown = sorted(shown, key={visit_title(a): -a.round for a in changes}.__getitem__)
        table = Crosstab.of(
            ((title(a.measure),), f"{visit_title(a)} ({a.plots:,})", a)
            for a in changes
            if visit_title(a) in shown[:_MOST_COMPARISONS]
        )
        note = "In brackets are the plots that were seen at both visits."
        note += " More comparisons are in changes.csv." * (len(shown) > _MOST_COMPARISONS)
        return [Sheet("Mean change per plot", "", table, note)] * bool(changes)

    @cached_property
    def by_groups(self) -> list[Sheet]:
        sheets, package = [], self.findings.package
        rows = list(package.rows(BOUNDARIES)) if BOUNDARIES in package.tables else []
        held = boundary_answers(rows, self.measures)
        for quantity in Quantity.TOTAL, Quantity.PER_M2:
            if own := [each for each in held if each.quantity == quantity]:
                heading = f"{TITLES[quantity]}, by {BOUNDARY}"
                sheets.append(Sheet(heading, "Boundary", by_group(own, self.measures)))
        if self.findings.repeated:
            table = by_group(self.of(Quantity.TOTAL), self.measures)
            table.rows = [row[1:] for row in table.rows]
            sheets.append(Sheet("Totals at each visit", "Visit", table))
        # Dates and folders give way, as nobody chose to record them.
        wanted = sorted(self.findings.totals, key=lambda each: each in ("date", "folder"))
        for grouping in self.findings.distinct(wanted)[:_MOST_GROUPINGS]:
            sampled = self.has_plots and any(
                a.plots > 1 for a in self.of(Quantity.PER_PLOT, grouping)
            )
            # A treatment with more plots has a larger total, which says nothing of its ground.
            quantities = [Quantity.TOTAL] * (grouping == SITE or not sampled)
            quantities += [Quantity.PER_PLOT, Quantity.CHANGE] * sampled
            for quantity in [*quantities, Quantity.WHOLE_SITE] if grouping != PLOT else ():
                sheets += self._sheet(quantity, grouping)
        return sheets

    @cached_property
    def by_plot(self) -> list[Sheet]:
        """The longest table, which goes last."""
        return self._sheet(Quantity.TOTAL, PLOT)

    def _sheet(self, quantity: Quantity, grouping: str) -> list[Sheet]:
        answers, rows = self.of(quantity, grouping), len(self._groups[grouping, quantity])
        if quantity in (Quantity.CHANGE, Quantity.WHOLE_SITE):  # of each group, the latest alone
            last = {each.group: each.round for each in answers}
            since = {a.group: a.since for a in reversed(answers) if a.round == last[a.group]}
            answers = [a for a in answers if (a.round, a.since) == (last[a.group], since[a.group])]
        if not answers:
            return []
        heading, table = f"{TITLES[quantity]}, by {grouping}", by_group(answers, self.measures)
        sheet = Sheet(heading, grouping.capitalize(), table)
        shown = len(sheet.blocks[0].rows)
        note = f"These are {shown:,} of the {rows:,} rows in answers.csv."
        return [replace(sheet, note=note * (shown < rows))]

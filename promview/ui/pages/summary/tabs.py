"""The summary's table, chart and changes. Each is drawn from a reading and what is chosen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from PySide6.QtWidgets import QSizePolicy, QWidget

from promview.survey.details.fields import PLOT
from promview.survey.details.visits import UNDATED
from promview.survey.estimates import telling
from promview.survey.estimates.answers import Answer
from promview.survey.estimates.groupings import SURVEY, Group
from promview.survey.estimates.measures import Measure
from promview.survey.estimates.telling import TITLES, Legend, group_title, title, told
from promview.survey.review.decisions import MeasureKind
from promview.survey.statuses import Quantity
from promview.ui.pages.summary import charts
from promview.ui.pages.summary.reading import Summary
from promview.ui.pages.summary.table import AnswersTable
from promview.ui.widgets import ElidedLabel, card, column, label, row
from promview.ui.widgets.plots import themed_plot
from promview.ui.widgets.theme import colours
from promview.wording import counted, number

HINTS = {
    Quantity.PER_M2: "Counts per m² need every frame’s size or area: see Survey > Details.",
    Quantity.WHOLE_SITE: "A total for a whole site needs its area, and a frame area for each "
    "photo. Give them under Site areas and Survey > Details.",
}


@dataclass(frozen=True)
class Chosen:
    summary: Summary
    quantity: Quantity
    round: int | None  # None for every visit
    measure: Measure | None  # for the plots; None for all classes, or the leading measure
    colours: Mapping[str, str]  # by class id

    def whole(self, quantity: Quantity) -> list[Answer]:
        return [a for a in self.summary.whole[quantity] if self.round in (None, a.round)]

    def groups(self, quantity: Quantity) -> list[Answer]:
        if (self.summary.grouping, quantity) == (PLOT, Quantity.PER_PLOT):
            quantity = Quantity.TOTAL
        # A boundary's round is 0: its name says which flight it is on.
        return [a for a in self.summary.groups[quantity] if a.round in (0, self.round or a.round)]

    @property
    def leading_round(self) -> int:
        return self.round or telling.latest_round(self.summary.whole[Quantity.TOTAL])

    @property
    def plotted(self) -> Measure | None:
        totals = [a for a in self.summary.whole[Quantity.TOTAL] if a.round == self.leading_round]
        classes = [each for each in totals if each.measure.kind == MeasureKind.CLASS]
        return self.measure or next((a.measure for a in telling.headlines(classes, 1)), None)

    @property
    def column_colours(self) -> dict[str, str]:
        return {m.name: self.colours[m.id] for m in self.summary.measures if m.id in self.colours}


class TableTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._summary: Summary | None = None
        self.table, self.note = AnswersTable("Answers"), label(role="small", wrap=True)
        self.cell = ElidedLabel()
        self.table.moved.connect(self._explain)
        self.setLayout(column(card(self.table, column(self.cell, self.note, gap=2))))

    def draw(self, chosen: Chosen) -> None:
        self._summary = summary = chosen.summary
        whole, groups = chosen.whole(chosen.quantity), chosen.groups(chosen.quantity)
        if summary.grouping == SURVEY and len({each.round for each in whole}) == 1:
            everything = (chosen.whole(each) for each in Quantity if each != Quantity.CHANGE)
            table = telling.by_quantity(answer for own in everything for answer in own)
        else:
            table = telling.by_group(whole + groups, summary.measures, dated=not chosen.round)
        self.table.show_table(table, chosen.column_colours)
        hint = "" if whole or groups else HINTS.get(chosen.quantity, "")
        self.note.setText(hint or self.table.answers.legend.text)
        self._explain()

    def _explain(self) -> None:
        answer = self.table.answers.answer(self.table.currentIndex())
        if answer is None or not answer.round or self._summary is None:
            self.cell.setText("")
            return
        key = answer.grouping, Group(answer.group, answer.round)
        answered, skipped = self._summary.checks.get(key, (0, 0))
        photos = counted(answer.photos + answer.uncounted, "photo")
        dots = told(replace(answer, value=answer.from_dots)).value
        facts = [
            f"{dots} from the dots alone" * (answer.from_dots is not None),
            f"counted in {answer.photos:,} of {photos}" if answer.uncounted else photos,
            counted(answer.plots, "plot") * (1 < answer.plots != answer.photos),
            counted(answered, "spot check"),
            f"{number(skipped)} skipped" * bool(skipped),
        ]
        self.cell.setText(f"{answer.measure.name}: {' · '.join(filter(None, facts))}")


class ChartTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plot, self.note = themed_plot(), label(role="small", wrap=True)
        self.heading = ElidedLabel(role="heading")
        self.setLayout(column(card(self.heading, self.plot, self.note)))

    def draw(self, chosen: Chosen) -> None:
        def at_visit(answers: Sequence[Answer]) -> list[Answer]:
            return [
                a for a in answers if a.round in (0, chosen.leading_round) and a.value is not None
            ]

        whole, measure = at_visit(chosen.whole(chosen.quantity)), chosen.plotted
        groups = [a for a in at_visit(chosen.groups(chosen.quantity)) if a.measure == measure]
        if groups and measure:
            subject, bars = title(measure), {group_title(each): each for each in groups}
        else:
            subject = "Each class"
            bars = {a.measure.name: a for a in whole if a.measure.kind == MeasureKind.CLASS}
        cut = f"The {charts.MOST_BARS} largest of {len(bars):,}. " * (len(bars) > charts.MOST_BARS)
        if cut:
            largest = sorted(bars.items(), key=lambda bar: -(bar[1].value or 0))
            bars = dict(largest[: charts.MOST_BARS])
        visit = next((each.visit for each in bars.values()), "")
        self.heading.setText(" · ".join(filter(None, (subject, TITLES[chosen.quantity], visit))))
        charts.draw_bars(self.plot, bars, chosen.colours)
        self.note.setText(
            cut + Legend(bars.values()).plain if bars else HINTS.get(chosen.quantity, "")
        )


class ChangeTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.plot = AnswersTable("Changes"), themed_plot()
        self.heading = ElidedLabel(role="heading")
        self.plot_note, self.note = label(role="small", wrap=True), label(role="small", wrap=True)
        layout = row(gap=10)
        for part, share in (
            (card(self.heading, self.plot, self.plot_note), 1),
            (card(self.table, self.note, title="Mean change per plot"), 2),
        ):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            layout.addWidget(part, share)
        self.setLayout(layout)

    def draw(self, chosen: Chosen) -> None:
        summary, changes = chosen.summary, chosen.whole(Quantity.CHANGE)
        answers = changes + chosen.groups(Quantity.CHANGE)
        spans = {telling.visit_title(each) for each in answers}
        table = telling.by_group(answers, summary.measures, dated=len(spans) > 1)
        span = f"{spans.pop()}. " if len(spans) == 1 else ""
        self.table.show_table(table, chosen.column_colours)
        self.note.setText(
            f"{span}Over the plots that were seen at both visits. {self.table.answers.legend.text}"
            if table.rows
            else "No plot was counted at two visits. Name the plots under Survey > Details."
        )
        # Visits to more plots have larger totals, which is no change.
        per_plot = chosen.quantity == Quantity.TOTAL and PLOT in summary.groupings
        quantity, measure = Quantity.PER_PLOT if per_plot else chosen.quantity, chosen.plotted

        def own(answers: Sequence[Answer]) -> list[Answer]:
            known = (each for each in answers if each.value is not None and each.visit != UNDATED)
            return [each for each in known if each.measure == measure]

        lines = defaultdict(list)
        for each in own(replace(chosen, round=None).groups(quantity)):
            lines[each.group].append(each)
        faint = list(lines.values()) if len(lines) <= charts.MOST_LINES else []
        whole, colour = (
            own(summary.whole[quantity]),
            chosen.colours.get(measure.id if measure else ""),
        )
        charts.draw_over_time(self.plot, whole, faint, colour or colours().accent)
        self.heading.setText(f"{title(measure)} · {TITLES[quantity]}" if measure else "")
        said = f"A faint line for each {summary.grouping}. " * bool(faint) + Legend(whole).plain
        self.plot_note.setText(said if whole else HINTS.get(quantity, ""))

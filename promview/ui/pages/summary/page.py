"""Totals with their intervals, which classes are confused, and what review time has bought."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QGridLayout,
    QHeaderView,
    QSizePolicy,
    QTableView,
)

from promview.confidence.sampling.estimate import FEWEST_FOR_INTERVAL
from promview.survey.estimates.groupings import SURVEY
from promview.survey.estimates.review_time import Moment, precision_history
from promview.survey.estimates.totals import AimProgress, Total, Totals, revision
from promview.survey.store.summaries import Pair
from promview.survey.survey import Survey
from promview.ui.background.tasks import timer
from promview.ui.controller import Controller
from promview.ui.pages.page import Page
from promview.ui.pages.summary import charts
from promview.ui.pages.summary.table import PER_AREA, PLOT_MEAN, TOTAL, MeasuredTotal, TotalsModel
from promview.ui.widgets import Banner, ElidedLabel, card, column, label, row, swatch
from promview.ui.widgets.plots import themed_plot
from promview.wording import counted

CORRECTED, CONTESTED = "Corrected in review", "Contested by the model"
NOTES = {
    TOTAL: "Totals cover the photographed ground inside the frames, not a population. Intervals "
    "take the reviewer to be right.",
    PLOT_MEAN: "The interval includes the spread between plots, and takes them to be a random "
    "sample. A photo with no plot’s name is a plot of its own.",
    PER_AREA: "The total divided by the frames’ area, where every photo of the group has one.",
}


@dataclass(frozen=True)
class Summary:
    groupings: list[str]
    grouping: str
    totals: list[Total]
    progress: AimProgress | None
    confusion: dict[str, Counter[Pair]]
    history: list[Moment]


def _read(survey: Survey, grouping: str) -> Summary:
    totals = Totals(survey)
    grouping = grouping if grouping in totals.groupings else SURVEY
    return Summary(
        totals.groupings,
        grouping,
        totals.by(grouping),
        totals.progress(),
        {CORRECTED: survey.summaries.corrections(), CONTESTED: survey.summaries.contests()},
        precision_history(survey, totals.precision),
    )


class SummaryPage(Page):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.summary: Summary | None = None
        self._reader = controller.reader(self)
        self._asked: object = None
        self.grouping, self.measure, self.kind, self.source = (QComboBox() for _ in range(4))
        self.measure.addItems([TOTAL, PLOT_MEAN, PER_AREA])
        self.source.addItems([CORRECTED, CONTESTED])
        names = "Group by", "Measure", "Class", "Confusion from"
        boxes = self.grouping, self.measure, self.kind, self.source
        for box, name in zip(boxes, names, strict=True):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setMaximumWidth(240)
            box.activated.connect(self.refresh)
        self.model, self.table = TotalsModel(self), QTableView()
        self.banner, self.note = Banner(closable=False, flush=True), label(role="small", wrap=True)
        self.totals_plot, self.confusion_plot = themed_plot(), themed_plot()
        self.precision_plot = themed_plot("Within", "Minutes of review")
        self.totals_note, self.confusion_note, self.precision_note = (
            ElidedLabel(role="small") for _ in range(3)
        )
        self._resized = timer(self, 100, self._draw)
        self._lay_out()
        self.main_control = self.grouping
        controller.banner_made.emit(self.banner, False)

    def refresh(self) -> None:
        grouping = self.grouping.currentData() or SURVEY
        if self._asked != (wanted := (grouping, revision(self.survey))):
            self._asked = wanted
            self._reader.read(partial(_read, grouping=grouping), self._arrived)
        self._draw()

    def stop(self) -> None:
        self._reader.stop()
        self._resized.stop()

    def pick_class(self, position: int) -> None:
        """Show that class alone, or all again."""
        self.kind.setCurrentIndex(0 if self.kind.currentIndex() == position + 1 else position + 1)
        self._draw()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.banner.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def _lay_out(self) -> None:
        table = self.table
        table.setModel(self.model)
        table.setAccessibleName("Totals")
        table.setProperty("role", "bare")
        table.setShowGrid(False)
        table.setTabKeyNavigation(False)
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(26)
        table.horizontalHeader().setResizeContentsPrecision(40)
        table.horizontalHeader().setMinimumSectionSize(60)
        for plot in self.totals_plot, self.confusion_plot, self.precision_plot:
            plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tools = row(
            label("Group by"), self.grouping, 8, label("Show"), self.measure, self.kind, None
        )
        confused = row(label("Classes confused", "heading"), None, self.source)
        cards = (
            card(table, self.note),
            card(self.totals_plot, self.totals_note),
            card(confused, self.confusion_plot, self.confusion_note),
            card(self.precision_plot, self.precision_note, title="Precision against review time"),
        )
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, each in enumerate(cards):
            each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            grid.addWidget(each, *divmod(place, 2))
        layout = column(tools, grid, gap=10, margin=12)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def _arrived(self, summary: Summary) -> None:
        reviewed = bool(summary.confusion[CORRECTED])
        if self.summary is None or reviewed != bool(self.summary.confusion[CORRECTED]):
            self.source.setCurrentText(CORRECTED if reviewed else CONTESTED)
        self.summary = summary
        if [self.grouping.itemData(i) for i in range(self.grouping.count())] != summary.groupings:
            self.grouping.clear()
            for grouping in summary.groupings:
                self.grouping.addItem("Whole survey" if grouping == SURVEY else grouping, grouping)
            self.grouping.setCurrentIndex(summary.groupings.index(summary.grouping))
        self._draw()

    def _draw(self) -> None:
        summary, classes = self.summary, self.survey.classes
        if summary is None:
            self.note.setText("Reading the survey…")
            return
        offered = [self.kind.itemText(place) for place in range(1, self.kind.count())]
        if offered != [each.name for each in classes] or not self.kind.count():
            self.kind.clear()
            self.kind.addItem("All classes")
            for each in classes:
                self.kind.addItem(swatch(each.colour), each.name, each.id)
        classes = [each for each in classes if self.kind.currentData() in (None, each.id)]
        class_colours, measure = (
            {each.id: each.colour for each in classes},
            self.measure.currentText(),
        )
        figures = [
            MeasuredTotal.of(total, measure)
            for total in summary.totals
            if total.class_id in class_colours
        ]
        self.model.show(figures, measure, class_colours)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        if figures:
            header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.note.setText(NOTES[measure])
        self._advise(summary.progress)

        charts.draw_totals(self.totals_plot, figures, class_colours)
        cut = len(figures) > charts.MAX_GROUPS * len(class_colours)
        first = f" The first {charts.MAX_GROUPS} groups." if cut else ""
        self.totals_note.setText(f"Bars are dots; points are estimates, with 95% intervals.{first}")
        self._draw_confusion(summary)
        aim = summary.progress.aim if summary.progress else None
        charts.draw_precision(self.precision_plot, summary.history, classes, aim)
        self.precision_note.setText(
            "The dashed line is the precision wanted. Breaks are left out of the time."
            if summary.history[-1].precision
            else f"The curves begin after {FEWEST_FOR_INTERVAL} spot checks."
        )

    def _draw_confusion(self, summary: Summary) -> None:
        source, plot = self.source.currentText(), self.confusion_plot
        pairs = summary.confusion[source]
        sides = ("Model", "Reviewer") if source == CORRECTED else ("Leading class", "Its rival")
        plot.setLabel("left", sides[0])
        plot.setLabel("bottom", sides[1])
        charts.draw_confusion(plot, pairs, self.survey.class_table.names())
        self.confusion_note.setText(
            f"{counted(pairs.total(), 'reviewed object')}. Review seeks out errors, so these are "
            "not error rates."
            if source == CORRECTED
            else f"{counted(pairs.total(), 'region')} in which classes compete."
        )

    def _advise(self, progress: AimProgress | None) -> None:
        if not self.isVisible():
            return
        if progress is None:
            self.banner.say("Nothing is counted yet.")
        elif progress.checks < FEWEST_FOR_INTERVAL and progress.cells_left:
            offer = "Go to spot checks", lambda: self.controller.show_page("spot_checks")
            text = f"Totals get estimates and intervals after {FEWEST_FOR_INTERVAL} spot checks."
            self.banner.say(text, offers=[offer])
        else:
            self.banner.hide()

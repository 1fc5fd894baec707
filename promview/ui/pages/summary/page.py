"""The survey's answers: the leading figures, then every group, and diagnostics on a tab apart."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabBar

from promview.confidence.sampling.estimate import FEWEST_FOR_INTERVAL
from promview.survey.details import overlaps
from promview.survey.details.fields import SITE
from promview.survey.estimates.groupings import SURVEY
from promview.survey.estimates.telling import TITLES, change_in_words, title
from promview.survey.estimates.totals import AimProgress, revision
from promview.survey.statuses import Quantity
from promview.ui.background.tasks import timer
from promview.ui.controller import Controller
from promview.ui.dialogs.measures import MeasuresDialog
from promview.ui.dialogs.site_areas import SiteAreasDialog
from promview.ui.pages.page import Page
from promview.ui.pages.summary.diagnostics import Diagnostics
from promview.ui.pages.summary.headlines import Headlines
from promview.ui.pages.summary.reading import Summary, read_summary
from promview.ui.pages.summary.tabs import ChangeTab, ChartTab, Chosen, TableTab
from promview.ui.widgets import Banner, button, column, label, row

TABLE, CHART, CHANGE, DIAGNOSTICS = range(4)
_MOST_NOTES = 3


class SummaryPage(Page):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.summary: Summary | None = None
        self._reader = controller.reader(self)
        self._asked: object = None
        self._grouping: str | None = None  # until someone chooses, the most telling one
        self.banner, self.headlines = Banner(closable=False, flush=True), Headlines()
        self.change, self.notes = label(wrap=True), label(role="warning", wrap=True)
        self.tabs, self._stack = QTabBar(), QStackedWidget()
        self.grouping, self.quantity = self._box("Rows"), self._box("Show")
        self.visit, self.measure = self._box("Visit"), self._box("Class or measure to plot")
        self.grouping.activated.connect(self._regroup)
        self._visit_chosen = False
        self.visit.activated.connect(lambda: setattr(self, "_visit_chosen", True))
        _offer(
            self.quantity, [(TITLES[each], each) for each in Quantity if each != Quantity.CHANGE]
        )
        self._buttons = (
            button("Groups, ratios, values…", self.edit_measures),
            button("Site areas…", self.edit_site_areas),
        )
        self.table_tab, self.chart_tab, self.change_tab = TableTab(), ChartTab(), ChangeTab()
        self.diagnostics, self.table = Diagnostics(), self.table_tab.table
        self.diagnostics.source.activated.connect(self._draw)
        self._resized = timer(self, 100, self._draw)
        self._lay_out()
        self.main_control = self.tabs
        controller.banner_made.emit(self.banner, False)
        controller.placing_changed.connect(self._placing_changed)

    def refresh(self) -> None:
        wanted = self._grouping, revision(self.survey), overlaps.revision(self.survey)
        if self._asked != wanted:
            self._asked = wanted
            self._reader.read(partial(read_summary, wanted=self._grouping), self._arrived)
        self._draw()

    def stop(self) -> None:
        self._reader.stop()
        self._resized.stop()

    def pick_class(self, position: int) -> None:
        """Plot that class, and go to it in the tables."""
        class_id = self.survey.classes[position].id
        self.measure.setCurrentIndex(max(self.measure.findData(class_id), 0))
        self._draw()
        for table in self.table, self.change_tab.table:
            table.go_to(class_id)

    def edit_measures(self) -> None:
        self.controller.open_dialog(MeasuresDialog(self, self.survey))

    def edit_site_areas(self) -> None:
        dialog = SiteAreasDialog(self, self.survey)
        dialog.accepted.connect(self._show_sites)
        self.controller.open_dialog(dialog)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.banner.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def _placing_changed(self) -> None:
        if self.isVisible() and not self.controller.is_placing:
            self.refresh()

    def _box(self, name: str) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(name)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setMaximumWidth(215)
        box.setMinimumWidth(60)
        box.activated.connect(self._draw)
        return box

    def _lay_out(self) -> None:
        tabs = self.table_tab, self.chart_tab, self.change_tab, self.diagnostics
        for name, tab in zip(("Table", "Chart", "Change", "Diagnostics"), tabs, strict=True):
            self.tabs.addTab(name)
            self._stack.addWidget(tab)
        self.tabs.setAccessibleName("View")
        self.tabs.setExpanding(False)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.currentChanged.connect(self._turn)
        diagnostics = self.diagnostics.confusion_plot, self.diagnostics.precision_plot
        for plot in self.chart_tab.plot, self.change_tab.plot, *diagnostics:
            plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        boxes = self.grouping, self.quantity, self.visit, self.measure
        tools = row(self.tabs, 8, *boxes, None, *self._buttons)
        layout = column(
            self.headlines, self.change, self.notes, tools, self._stack, gap=6, margin=12
        )
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)
        order = self.tabs, *boxes, *self._buttons, self.table, self.change_tab.table
        for first, second in pairwise((*order, self.diagnostics.source)):
            self.setTabOrder(first, second)

    def _regroup(self) -> None:
        self._grouping = self.grouping.currentData()
        self.refresh()

    def _show_sites(self) -> None:
        self.quantity.setCurrentIndex(self.quantity.findData(Quantity.WHOLE_SITE))
        self._grouping = SITE
        self.refresh()

    def _turn(self, tab: int) -> None:
        self._stack.setCurrentIndex(tab)
        self._draw()
        self._resized.start()  # a plot has no size until its tab is shown

    def _arrived(self, summary: Summary) -> None:
        self.summary = summary
        rows = [("Whole survey" if g == SURVEY else f"By {g}", g) for g in summary.groupings]
        _offer(self.grouping, rows)
        self.grouping.setCurrentIndex(summary.groupings.index(summary.grouping))
        visits = {a.round: a.visit for a in summary.whole[Quantity.TOTAL] if a.visit}
        _offer(self.visit, [("Every visit", None), *((name, n) for n, name in visits.items())])
        _offer(
            self.measure, [("Commonest class", None), *((title(m), m.id) for m in summary.measures)]
        )
        if not self._visit_chosen:
            self.visit.setCurrentIndex(max(self.visit.findData(summary.usual_round), 0))
        self.tabs.setTabVisible(CHANGE, bool(visits))
        self._draw()

    def _draw(self) -> None:
        summary, tab = self.summary, self.tabs.currentIndex()
        if summary is None:
            self.table_tab.note.setText("Reading the survey…")
            return
        measure = next((m for m in summary.measures if m.id == self.measure.currentData()), None)
        quantity, classes = Quantity(self.quantity.currentData()), self.survey.classes
        colours = {each.id: each.colour for each in classes}
        chosen = Chosen(summary, quantity, self.visit.currentData(), measure, colours)
        self.visit.setVisible(self.visit.count() > 1 and tab != DIAGNOSTICS)
        self.grouping.setVisible(tab != DIAGNOSTICS)
        self.measure.setVisible(tab != TABLE)
        self._lead(chosen)
        if tab == DIAGNOSTICS:
            shown = [each for each in classes if measure and each.id == measure.id] or classes
            self.diagnostics.draw(summary, shown, self.survey.class_table.names())
        else:
            (self.table_tab, self.chart_tab, self.change_tab)[tab].draw(chosen)
        self._advise(summary.progress)

    def _lead(self, chosen: Chosen) -> None:
        quantity = chosen.quantity if chosen.whole(chosen.quantity) else Quantity.TOTAL
        at_visit = replace(chosen, round=chosen.leading_round)
        answers = at_visit.whole(quantity)
        about = "On the photographed ground" if quantity == Quantity.TOTAL else TITLES[quantity]
        visit = next((f", {each.visit}" for each in answers if each.visit), "")
        self.headlines.show_answers(answers, at_visit.whole(Quantity.PER_PLOT), f"{about}{visit}.")
        notes = chosen.summary.notes
        more = f" The report has {len(notes) - _MOST_NOTES} more notes." * (
            len(notes) > _MOST_NOTES
        )
        change = change_in_words(chosen.whole(Quantity.CHANGE)) or chosen.summary.advice
        said = change, " ".join(notes[:_MOST_NOTES]) + more
        for line, text in zip((self.change, self.notes), said, strict=True):
            line.setText(text)
            line.setVisible(bool(text))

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


def _offer(box: QComboBox, items: Sequence[tuple[str, object]]) -> None:
    """Give a box these texts and values, and keep its choice if that is still among them."""
    if [(box.itemText(at), box.itemData(at)) for at in range(box.count())] != items:
        chosen = box.currentData()
        box.clear()
        for text, value in items:
            box.addItem(text, value)
        box.setCurrentIndex(max(box.findData(chosen), 0))

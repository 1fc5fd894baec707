"""Which classes are confused, and what review time has bought."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QWidget

from promview.confidence.sampling.estimate import FEWEST_FOR_INTERVAL
from promview.survey.estimates.review_time import Moment
from promview.survey.review.decisions import SurveyClass
from promview.survey.spot_checks.checks import Aim
from promview.survey.store.summaries import Pair
from promview.ui.pages.summary.charts import name_ticks, reset
from promview.ui.pages.summary.reading import Summary
from promview.ui.widgets import card, label, row
from promview.ui.widgets.plots import themed_plot
from promview.ui.widgets.theme import colours
from promview.wording import counted

CORRECTED, CONTESTED = "Corrected in review", "Contested by the model"
MAX_CLASSES = 8  # in the confusion plot: those most often involved


class Diagnostics(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._reviewed: bool | None = None
        self.source = QComboBox()
        self.source.setAccessibleName("Confusion from")
        self.source.addItems([CORRECTED, CONTESTED])
        self.confusion_plot = themed_plot()
        self.precision_plot = themed_plot("Within", "Minutes of review")
        self._notes = label(role="small", wrap=True), label(role="small", wrap=True)
        confused = row(label("Classes confused", "heading"), None, self.source)
        layout = row(gap=10)
        layout.addWidget(card(confused, self.confusion_plot, self._notes[0]), 1)
        title = "Precision against review time"
        layout.addWidget(card(self.precision_plot, self._notes[1], title=title), 1)
        self.setLayout(layout)

    def draw(self, summary: Summary, classes: Sequence[SurveyClass], names: dict[str, str]) -> None:
        if self._reviewed != (reviewed := bool(summary.corrections)):
            self._reviewed = reviewed
            self.source.setCurrentText(CORRECTED if reviewed else CONTESTED)
        corrected, plot = self.source.currentText() == CORRECTED, self.confusion_plot
        pairs = summary.corrections if corrected else summary.contests
        plot.setLabel("left", "Model" if corrected else "Leading class")
        plot.setLabel("bottom", "Reviewer" if corrected else "Its rival")
        _draw_confusion(plot, pairs, names)
        self._notes[0].setText(
            f"{counted(pairs.total(), 'reviewed object')}. Review seeks out errors, so these are "
            "not error rates."
            if corrected
            else f"{counted(pairs.total(), 'region')} in which classes compete."
        )
        aim = summary.progress.aim if summary.progress else None
        _draw_precision(self.precision_plot, summary.history, classes, aim)
        self._notes[1].setText(
            "The dashed line is the precision wanted. Breaks are left out of the time."
            if summary.history[-1].precision
            else f"The curves begin after {FEWEST_FOR_INTERVAL} spot checks."
        )


def _draw_confusion(plot: pg.PlotWidget, pairs: Counter[Pair], names: dict[str, str]) -> None:
    """Each pair's first class goes down the side, and its second along the foot."""
    reset(plot)
    involved: Counter[str | None] = Counter()
    for (first, second), number in pairs.items():
        involved.update(dict.fromkeys((first, second), number * (first != second)))
    commonest = [kind for kind, _ in involved.most_common() if kind][:MAX_CLASSES]
    kinds: list[str | None] = [kind for kind in names if kind in commonest]
    kinds += [None] * (None in involved)
    labels = [names[kind] if kind else "nothing" for kind in kinds]
    name_ticks(plot, "left", labels, 170)
    name_ticks(plot, "bottom", labels, (plot.width() - 200) / max(len(labels), 1) - 6)
    theme = colours()
    worst = max((number for (a, b), number in pairs.items() if a != b), default=1)
    for down, first in enumerate(kinds):
        for across, second in enumerate(kinds):
            number = pairs[first, second]
            fill = QColor(theme.sunken if first == second else theme.warning)
            if first != second:
                fill.setAlphaF(0.04 + 0.5 * number / worst)
            tile = {"x": [across], "y": [down], "width": 0.96, "height": 0.92}
            plot.addItem(pg.BarGraphItem(**tile, brush=fill, pen=pg.mkPen(None)))
            ink = theme.muted if first == second else theme.text
            text = pg.TextItem(f"{number:,}" if number else "", ink, anchor=(0.5, 0.5))
            text.setPos(across, down)
            plot.addItem(text)
    plot.invertY(True)
    plot.setRange(xRange=(-0.5, len(kinds) - 0.5), yRange=(-0.5, len(kinds) - 0.5), padding=0)


def _draw_precision(
    plot: pg.PlotWidget, history: Sequence[Moment], classes: Sequence[SurveyClass], aim: Aim | None
) -> None:
    """On a log scale, where a common and a rare class both show."""
    reset(plot)
    begun = any(moment.precision for moment in history)
    plot.getPlotItem().setVisible(begun)
    if not begun:
        return
    heights = [np.log10(aim.precision * 100)] if aim else []
    if aim:
        dashes = pg.mkPen(colours().muted, style=Qt.PenStyle.DashLine)
        plot.addItem(pg.InfiniteLine(heights[0], angle=0, pen=dashes))
    for each in classes:
        known = [(m.minutes, m.precision[each.id]) for m in history if each.id in m.precision]
        if known:
            minutes, shares = np.array(known).T
            y = np.log10(np.maximum(shares * 100, 0.5))
            heights += y.tolist()
            plot.plot(minutes, y, pen=pg.mkPen(each.colour, width=2))
            plot.plot(minutes[-1:], y[-1:], symbol="o", symbolSize=7, symbolBrush=each.colour)
    marks = (1, 2, 5, 10, 20, 50, 100, 200, 500)
    plot.getAxis("left").setTicks([[(np.log10(mark), f"{mark}%") for mark in marks], []])
    heights = heights or [1.0]
    span = min(heights) - 0.2, max(heights) + 0.2
    plot.setRange(xRange=(0, max(history[-1].minutes * 1.05, 1)), yRange=span, padding=0)

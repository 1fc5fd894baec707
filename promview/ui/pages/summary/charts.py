"""The plots of answers: side by side, and over time."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from promview.survey.estimates.answers import Answer
from promview.survey.estimates.telling import in_time, told, with_room
from promview.ui.widgets.plots import retheme
from promview.ui.widgets.theme import colours

MOST_BARS = 20
MOST_LINES = 60  # faint ones, one for each group


def draw_bars(plot: pg.PlotWidget, answers: Mapping[str, Answer], fills: Mapping[str, str]) -> None:
    """From the top down, under each name. `fills` are colours by measure id."""
    reset(plot)
    name_ticks(plot, "left", list(answers), plot.width() * 0.6)
    plot.invertY(True)
    value, low, high = _numbers(list(answers.values()))
    y, theme = np.arange(len(value)), colours()
    brushes = [QColor(fills.get(each.measure.id, theme.accent)) for each in answers.values()]
    edge, ink = pg.mkPen(theme.border), pg.mkPen(theme.text, width=1.5)
    if answers:
        plot.addItem(pg.BarGraphItem(x0=0, x1=value, y=y, height=0.7, brushes=brushes, pen=edge))
    if (known := low < high).any():
        middle, width = (low + high)[known] / 2, (high - low)[known]
        plot.addItem(pg.ErrorBarItem(x=middle, y=y[known], width=width, beam=0.3, pen=ink))
    right = max(high.max(initial=0), 1e-9) * 1.04
    plot.setRange(xRange=(0, right), yRange=(-0.6, max(len(y), 6) - 0.4), padding=0)


def draw_over_time(
    plot: pg.PlotWidget, whole: Sequence[Answer], groups: Sequence[Sequence[Answer]], colour: str
) -> None:
    """One measure at each visit, over a faint line for each group."""
    reset(plot)
    theme, visits = colours(), [each.visit for each in whole]
    x = dict(zip((each.round for each in whole), in_time(visits), strict=True))
    faint, top = QColor(theme.muted), 1e-9
    faint.setAlphaF(0.3)
    for own in ([each for each in group if each.round in x] for group in groups):
        plot.plot([x[each.round] for each in own], values := _numbers(own)[0], pen=pg.mkPen(faint))
        top = max(top, values.max(initial=0))
    places, (value, low, high) = np.array([*x.values()]), _numbers(whole)
    ink = pg.mkPen(theme.text, width=2)
    if (known := low < high).any():
        middle, height = (low + high)[known] / 2, (high - low)[known]
        plot.addItem(pg.ErrorBarItem(x=places[known], y=middle, height=height, beam=0.02, pen=ink))
    plot.plot(places, value, pen=ink, symbol="o", symbolSize=11, symbolBrush=colour, symbolPen=ink)
    measure, span = plot.fontMetrics(), (plot.width() - 60) / 1.3
    names = [measure.elidedText(v, Qt.TextElideMode.ElideMiddle, int(span * 0.3)) for v in visits]
    shown = with_room((places * span).tolist(), [measure.horizontalAdvance(n) + 8 for n in names])
    plot.getAxis("bottom").setTicks([[(places[at], names[at]) for at in shown], []])
    plot.setRange(xRange=(-0.15, 1.15), yRange=(0, high.max(initial=top) * 1.06), padding=0)


def _numbers(answers: Sequence[Answer]) -> np.ndarray:
    """[3, N] each value and its ends, which are the value again where there is no interval."""
    return np.array([(told(each).numbers * 3)[:3] for each in answers], float).reshape(-1, 3).T


def reset(plot: pg.PlotWidget) -> None:
    plot.clear()
    retheme(plot)


def name_ticks(plot: pg.PlotWidget, side: str, names: Sequence[str], room: float) -> None:
    measure = plot.fontMetrics()
    axis, lines = plot.getAxis(side), 1
    if side == "bottom":
        # Names that would not fit side by side take turns on two lines.
        lines += any(measure.horizontalAdvance(name) > room for name in names)
        axis.setHeight(measure.height() * (lines + axis.label.isVisible()) + 10)
    short = [
        "\n" * (place % lines)
        + measure.elidedText(name, Qt.TextElideMode.ElideMiddle, int(room * lines))
        for place, name in enumerate(names)
    ]
    if side == "left":  # or names that are wider than the last ones drawn would be left out
        axis.setWidth(
            max(map(measure.horizontalAdvance, short), default=0) + 12 + 20 * axis.label.isVisible()
        )
    axis.setStyle(tickLength=0, textFillLimits=[(0, 1.0)])
    axis.setTicks([list(enumerate(short)), []])

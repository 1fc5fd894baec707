"""The report's plots, drawn as vectors to sit in the rows of its tables."""

import math
from collections.abc import Mapping, Sequence

from reportlab.graphics.shapes import Circle, Drawing, Line, PolyLine, Rect, String
from reportlab.lib.colors import HexColor, white
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Table

from promview.exchange.export.about import Class
from promview.exchange.export.report.style import (
    ACCENT,
    INK,
    MUTED,
    RULE,
    SANS,
    WIDTH,
    Flowable,
    short,
    text,
)
from promview.survey.estimates.answers import Answer
from promview.survey.estimates.telling import in_time, told, with_room
from promview.survey.review.decisions import MeasureKind

_HEIGHT = 12  # points, as a line of a table's text
_STATUS_COLOURS = {
    "fully reviewed": "#14553c",
    "contested reviewed": "#3a9c74",
    "partly reviewed": "#a3d4bd",
    "unreviewed": "#d9ded8",
}


def bar(
    width: float,
    most: float,
    value: float,
    colour: str,
    interval: tuple[float, float, float] | None,
) -> Flowable:
    """A bar of `value` out of `most`, under a whisker through (low, middle, high)."""
    drawing, scale, middle = Drawing(width, _HEIGHT), (width - 3) / (most or 1), _HEIGHT / 2
    drawing.add(Line(0, -3, 0, _HEIGHT + 3, strokeColor=RULE, strokeWidth=0.6))
    if value:
        fill = HexColor(colour)
        edge = RULE if min(fill.rgb()) > 0.85 else None  # white would vanish on paper
        drawing.add(Rect(0, 1, value * scale, _HEIGHT - 2, fillColor=fill, strokeColor=edge))
    if interval:
        low, centre, high = (end * scale for end in interval)
        for ends in (low, middle, high, middle), (low, 3, low, 9), (high, 3, high, 9):
            drawing.add(Line(*ends, strokeColor=INK, strokeWidth=0.8))
        drawing.add(Circle(centre, middle, 2, fillColor=INK, strokeColor=white, strokeWidth=0.5))
    return drawing


def review_bar(statuses: Mapping[str, int]) -> Flowable:
    """The counted photos, by how far their review has come."""
    drawing, left, total = Drawing(WIDTH, 46), 0.0, sum(statuses.values()) or 1
    for index, (status, colour) in enumerate(_STATUS_COLOURS.items()):
        number, paint = (
            statuses.get(status, 0),
            {"fillColor": HexColor(colour), "strokeColor": None},
        )
        if width := WIDTH * number / total:
            drawing.add(Rect(left, 26, width, 16, **paint))
        left += width
        key = index * WIDTH / len(_STATUS_COLOURS)
        drawing.add(Rect(key, 10, 8, 8, **paint))
        label = f"{number:,} {status}"
        drawing.add(String(key + 12, 11.3, label, fontName=SANS, fontSize=7.5, fillColor=MUTED))
    return drawing


def key(classes: Sequence[Class]) -> Flowable:
    """Each class's ring, as the annotated photos show it, beside its name."""
    across, cells = 4, []
    for each in classes:
        ring = Drawing(_HEIGHT, _HEIGHT)
        for colour, width in (INK, 3), (HexColor(each.colour), 1.8):
            ring.add(Circle(6, 6, 3.6, fillColor=None, strokeColor=colour, strokeWidth=width))
        cells += [ring, text(short(each.name, 60), "cell")]
    cells += [""] * (2 * across - 1)
    rows = [cells[start : start + 2 * across] for start in range(0, 2 * len(classes), 2 * across)]
    style = [("LEFTPADDING", (0, 0), (-1, -1), 0), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    return Table(rows or [[*cells, ""]], [16, WIDTH / across - 16] * across, style=style)


def over_time(width: float, answers: Sequence[Answer], colour: str | None) -> Flowable:
    """One measure at each visit, with its intervals, on an axis from 0."""
    left, foot, height, drawing = 34, 14, 78, Drawing(width, 98)
    values = [told(each).numbers for each in answers]
    top = max(map(max, values)) or 1.0
    power = 10 ** math.floor(math.log10(top / 2))
    step = next(n * power for n in (1, 2, 5, 10) if top <= 3 * n * power)
    ticks = math.ceil(top / step)
    scale, small = height / (ticks * step), {"fontName": SANS, "fontSize": 6.5, "fillColor": MUTED}
    sign = "%" * (answers[0].measure.kind == MeasureKind.SHARE)
    for tick in range(ticks + 1):
        y, label = foot + tick * step * scale, f"{tick * step:,.6g}{sign}"
        drawing.add(Line(left, y, width, y, strokeColor=RULE, strokeWidth=0.4))
        drawing.add(String(left - 3, y - 2, label, textAnchor="end", **small))
    visits = [each.visit for each in answers]
    xs = [left + 18 + (width - left - 36) * place for place in in_time(visits)]
    ys = [foot + numbers[0] * scale for numbers in values]
    drawing.add(PolyLine(list(zip(xs, ys, strict=True)), strokeColor=MUTED, strokeWidth=0.6))
    fill = HexColor(colour) if colour else ACCENT
    for x, y, (_, *ends) in zip(xs, ys, values, strict=True):
        if ends:
            low, high = (foot + end * scale for end in ends)
            for line in (x, low, x, high), (x - 2, low, x + 2, low), (x - 2, high, x + 2, high):
                drawing.add(Line(*line, strokeColor=INK, strokeWidth=0.7))
        drawing.add(Circle(x, y, 2.4, fillColor=fill, strokeColor=INK, strokeWidth=0.5))
    names = [v[:10] if v[:4].isdigit() and len(v) > 20 else short(v, 12) for v in visits]
    for at in with_room(xs, [stringWidth(name, SANS, 6.5) + 3 for name in names]):
        drawing.add(String(xs[at], 3, names[at], textAnchor="middle", **small))
    return drawing

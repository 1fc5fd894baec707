"""The report's answers: its headlines, its tables of figures and its plots over time."""

import re
from collections.abc import Iterator, Sequence

from reportlab.platypus import CondPageBreak, KeepTogether, Spacer, Table

from promview.exchange.export.report import plots
from promview.exchange.export.report.contents import Contents, Sheet
from promview.exchange.export.report.style import WIDTH, Flowable, panel, short, table, text
from promview.survey.estimates.answers import Answer
from promview.survey.estimates.telling import (
    TITLES,
    Legend,
    change_in_words,
    headline_title,
    title,
    told,
)
from promview.survey.statuses import Quantity

_PLOTS_ACROSS = _FEWEST_COLUMNS = 3
_LONGEST_FIGURE = 9  # letters that fit a headline at full size


def headlines(contents: Contents) -> Iterator[Flowable]:
    if not (answers := contents.headlines):
        return
    legend = Legend(answers)
    size = "figure" if max(len(told(a).value) for a in answers) <= _LONGEST_FIGURE else "subheading"
    yield panel(
        [
            [
                text(short(headline_title(each), 160), "label"),
                text(told(each).value, size),
                text(legend.under(each), "muted"),
            ]
            for each in answers
        ]
    )
    when = f" at the latest visit, {short(contents.visit)}" * bool(contents.visit)
    yield text(f"On the photographed ground{when}. {legend.text}", "caption")
    if said := change_in_words(contents.of(Quantity.CHANGE)):
        yield Spacer(0, 4)
        yield text(short(said, 1200))


def made_of_classes(contents: Contents) -> Iterator[Flowable]:
    if not (answers := contents.made):
        return
    legend = Legend(answers)
    rows = [
        [title(a.measure), told(a).value, legend.under(a), "", a.measure.meaning] for a in answers
    ]
    for row in rows:
        row[-1] = text(short(row[-1]) * (row[-1].lower() != row[0].lower()), "small")
    heads = ["Made of classes", "Total", "95% interval" * legend.has_intervals, "", ""]
    yield Spacer(0, 8)
    yield table(heads, rows, [2.6, 1.3, 1.9, 0.2, 4.4])
    yield text(legend.text, "caption")


def sheets(some: Sequence[Sheet]) -> Iterator[Flowable]:
    for sheet in some:
        # Keeping the heading with all of a long table would leave most of a page empty.
        heading, legend = text(short(sheet.heading, 120), "heading"), sheet.table.legend
        heading.keepWithNext = False
        caption = text(f"{legend.text} {sheet.note}", "caption")
        caption.keepWithNext = False
        for number, block in enumerate(sheet.blocks):
            yield CondPageBreak(70 + 60 * (not number) + 28 * min(len(block.rows), 3))
            yield from [Spacer(0, 10)] if number else (heading, caption)
            rows = [
                [", ".join(names), *(_cell(answer, legend) for answer in answers)]
                for names, answers in zip(block.rows, block.cells, strict=True)
            ]
            across = len(sheet.blocks[0].columns)
            shares = [max(across * 0.4, 1.5), *[1] * len(block.columns)]
            # A line breaks only at a space, or else in the middle of a word.
            heads = [
                re.sub(r"\S{14,}", lambda w: w[0].replace("-", "- "), c) for c in block.columns
            ]
            spare = [""] * (_FEWEST_COLUMNS - len(heads))  # keeps a figure near its name
            rows = [row + spare for row in rows]
            yield table([sheet.corner, *heads, *spare], rows, shares + [1] * len(spare))


def over_time(contents: Contents) -> Iterator[Flowable]:
    if not (series := contents.over_time):
        return
    colours = {each.name: each.colour for each in contents.findings.about.classes}
    across = _PLOTS_ACROSS if len(series) not in (1, 2, 4) else 2
    width = WIDTH / across
    cells = [
        [
            text(short(title(own[0].measure), 70), "label"),
            plots.over_time(width - 10, own, colours.get(own[0].measure.name)),
        ]
        for own in series
    ]
    rows = [[*cells[at : at + across], "", ""][:across] for at in range(0, len(cells), across)]
    every = (0, 0), (-1, -1)
    style = [("LEFTPADDING", *every, 0), ("VALIGN", *every, "BOTTOM")]
    quantity = TITLES[series[0][0].quantity]
    legend = Legend(answer for own in series for answer in own)
    said = f"{quantity} at each visit, over the plots seen then. {legend.plain}"
    first, *rest = (Table([row], [width] * across, style=style) for row in rows)
    yield KeepTogether([text("Over time", "heading"), text(said, "caption"), first])
    yield from rest


def _cell(answer: Answer | None, legend: Legend) -> list[Flowable]:
    under = legend.under(answer)
    return [text(told(answer).value, "number"), *[text(under, "small number")] * bool(under)]

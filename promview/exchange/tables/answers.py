"""The rows of answers.csv, changes.csv and measures.csv."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from promview.exchange.export.package import ANSWERS, CHANGES, MEASURES, Columns, Row
from promview.exchange.export.redaction import Redaction
from promview.survey.details.fields import PLOT, SITE, VISIT
from promview.survey.estimates.answers import Answer, Answers
from promview.survey.estimates.groupings import PlacedPhoto
from promview.survey.estimates.measures import Measure, Measures
from promview.survey.estimates.totals import Totals
from promview.survey.review.decisions import DefineMeasure, MeasureKind
from promview.survey.statuses import Covers, Quantity, TotalBasis
from promview.survey.survey import Survey

BOUNDARY = "boundary on the map"  # the grouping of `boundary_answers`
_WHOLE = 0.99
_GROUP: Columns = {
    "grouping": ("string", "survey, or what the photos are grouped by."),
    "group": ("string", "Empty for the whole survey, and for photos without a value."),
}
_MEASURE = "string", "A class, or something made of classes: see measures.csv. Never add them up."
TABLES: dict[str, Columns] = {
    ANSWERS: {
        **_GROUP,
        "visit": ("string", "Empty unless plots were visited again."),
        "round": ("integer", "Numbers the visits in time."),
        "measure": _MEASURE,
        "quantity": (
            "string",
            "total: on the photographed ground. per plot, per m2 and whole site: on the ground "
            "that the plots sample. change: as in changes.csv. A ratio or share is the same in "
            "total and per plot, but for its interval.",
        ),
        "since": ("string", "The earlier visit, of a change."),
        "value": ("number", "Corrected by spot checks where basis says so. A share is out of 1."),
        "low": ("number", "The low end of its 95% interval."),
        "high": ("number", "The high end of its 95% interval."),
        "covers": ("string", "What the interval allows for. It allows for nothing else."),
        "basis": ("string", "spot checks or fully reviewed. Empty: the dots as they stand."),
        "from_dots": ("number", "The value without the spot checks' correction."),
        "plots": (
            "integer",
            "A photo without a plot is one of its own, unless its site was flown.",
        ),
        "photos": ("integer", "The group's photos with a count."),
        "uncounted": ("integer", "Further photos, which lack a count of one of its classes."),
    },
    CHANGES: {
        **_GROUP,
        "class": _MEASURE,
        "from_visit": ("string", "The earlier visit."),
        "to_visit": ("string", "The later visit."),
        "plots": ("integer", "The plots that were seen at both."),
        "change": ("number", "The mean change per plot. Of a ratio or share, that over the plots."),
        "low": (
            "number",
            "The low end of its 95% interval. That covers variation between plots, if there are "
            "several, and counting error, if it is known. answers.csv says which.",
        ),
        "high": ("number", "The high end of that interval."),
    },
    MEASURES: {
        "measure": ("string", "Its name in answers.csv and changes.csv."),
        "kind": ("string", "class, group, ratio, share, value or species."),
        "unit": ("string", "Of a value."),
        "meaning": ("string", "What it is made of."),
    },
}
_IN_CHANGES = {"class": "measure", "from_visit": "since", "to_visit": "visit", "change": "value"}


def answer_rows(answers: Answers, groupings: Iterable[str] | None = None) -> Iterator[Row]:
    for grouping in answers.counts.groupings if groupings is None else groupings:
        for answer in answers.by(grouping, *Quantity):
            row = {column: getattr(answer, column) for column in TABLES[ANSWERS]}
            row["measure"] = answer.measure.name
            yield {key: _cell(value) for key, value in row.items()}


def change_rows(rows: Iterable[Row]) -> Iterator[Row]:
    """From those of answers.csv."""
    for row in rows:
        if row["quantity"] == Quantity.CHANGE:
            yield {
                column: _cell(row[_IN_CHANGES.get(column, column)]) for column in TABLES[CHANGES]
            }


def measure_rows(measures: Measures) -> Iterator[Row]:
    for each in measures.all:
        cells = each.name, each.kind, each.unit, each.meaning
        yield dict(zip(TABLES[MEASURES], map(_cell, cells), strict=True))


def read_measure(row: Row) -> Measure:
    """For showing only: it is known by its name, and has no classes."""
    name, kind = row["measure"], MeasureKind(row["kind"])
    return Measure(name, kind, name, row["unit"] or "", {}, (), row["meaning"] or "")


def read_answer(row: Row, measures: Mapping[str, Measure]) -> Answer:
    words: Row = {column: row[column] or "" for column in ("group", "visit", "since")}
    words |= {"covers": Covers(row["covers"] or ""), "basis": TotalBasis(row["basis"] or "")}
    words |= {"measure": measures[row["measure"]], "quantity": Quantity(row["quantity"])}
    return Answer(**row | words)


def boundary_answers(rows: Sequence[Row], measures: Iterable[Measure]) -> list[Answer]:
    """From the rows of boundaries.csv. Spot checks are not cut by boundaries, so these are dots."""
    classes = {each.name: each for each in measures if each.kind == MeasureKind.CLASS}
    drawn = Counter(name for name, _ in {(row["boundary"], row["number"]) for row in rows})
    answers = []
    for row in rows:
        name = row["boundary"] + f", from {row['first_image']}" * (drawn[row["boundary"]] > 1)
        if row["covered"] is not None and row["covered"] < _WHOLE:
            name += f" ({math.floor(100 * row['covered'])}% of it counted)"
        for quantity, column in (Quantity.TOTAL, "count"), (Quantity.PER_M2, "count_per_m2"):
            said = row[column], None, None, Covers.NOTHING, TotalBasis.NONE, row[column]
            answers.append(
                Answer(BOUNDARY, name, "", 0, classes[row["class"]], quantity, *said, 0, 0, 0)
            )
    return [each for each in answers if each.value is not None]


def public_answers(survey: Survey) -> Answers:
    """Under the survey's own protection, but with the files' own names."""
    totals, redaction = Totals(survey), Redaction(survey)
    counts = totals.answers.counts

    def public(photo: PlacedPhoto) -> PlacedPhoto:
        shown = filter(redaction.shows_field, photo.details)
        details = {field: redaction.detail(field, photo.details[field]) for field in shown}
        place: Row = {f: redaction.detail(f, getattr(photo.place, f)) for f in (SITE, PLOT, VISIT)}
        return replace(photo, place=replace(photo.place, **place), details=details)

    defined = [
        structs.replace(
            d, title=redaction.measure("title", d.title), unit=redaction.measure("unit", d.unit)
        )
        for d in (entry.decision for entry in survey.log.live(DefineMeasure))
    ]
    counts = replace(counts, photos=list(map(public, counts.photos)))
    return Answers(counts, Measures(survey.classes, defined), totals.check)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return str(value) or None
    return int(value) if isinstance(value, float) and value.is_integer() else value

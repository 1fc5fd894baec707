"""An export's answers, worked out from its own tables and log.

So they show nothing that those withhold, and the check can work them out in just the same way.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from promview.exchange.export.options import Progress
from promview.exchange.export.package import (
    ANSWERS,
    CHANGES,
    COUNTS,
    MEASURES,
    Package,
    Row,
    in_total,
)
from promview.exchange.tables.answers import TABLES, answer_rows, change_rows, measure_rows
from promview.exchange.tables.csv_files import write_table
from promview.survey.details.fields import STANDARD, Details, Placement
from promview.survey.estimates.answers import Answers
from promview.survey.estimates.figures import Checker
from promview.survey.estimates.groupings import Counts, PlacedPhoto
from promview.survey.estimates.measures import Measures
from promview.survey.estimates.sums import in_rounds_of
from promview.survey.review.decisions import DefineMeasure
from promview.survey.statuses import FileStatus, PhotoStatus


def write_answers(
    package: Package,
    details: Details,
    defined: Iterable[DefineMeasure],
    check: Checker,
    progress: Progress,
) -> None:
    answers = answers_of(package, details, defined, check)
    for table, rows in {
        MEASURES: measure_rows(answers.measures),
        ANSWERS: reported_rows(answers, progress),
        CHANGES: change_rows(package.rows(ANSWERS)),
    }.items():
        write_table(package.folder / table, list(TABLES[table]), rows)
    package.about.answer_notes = answers.notes


def reported_rows(answers: Answers, progress: Progress) -> Iterator[Row]:
    groupings = answers.counts.groupings
    for done, grouping in enumerate(groupings):
        progress(done / len(groupings), "Working out the answers")
        yield from answer_rows(answers, [grouping])


def answers_of(
    package: Package, details: Details, defined: Iterable[DefineMeasure], check: Checker
) -> Answers:
    classes, photos, cells = package.about.classes, [], []
    for photo, (counts,) in package.by_photo(COUNTS):
        if photo["excluded"] is None or photo["file"] == FileStatus.ALTERED:
            photos.append(photo)
            # A review of a photo's own ground makes its part of a total exact, but not its count.
            is_exact = photo.get("flight") and photo["status"] == PhotoStatus.FULLY_REVIEWED
            cells += [
                (
                    own := in_total(row, "count"),
                    row["interval_basis"] == "full review" or bool(is_exact and own is not None),
                )
                for row in counts
            ]
    placed, apart = (
        {p["photo_id"]: _place(p) for p in photos if bool(p["round"]) == has_round}
        for has_round in (True, False)
    )
    placed |= in_rounds_of(placed, apart)
    table = np.array(cells, float).reshape(len(photos), len(classes), 2)
    in_totals = [
        PlacedPhoto(
            photo["photo_id"],
            photo["image"],
            photo["captured_at"],
            placed[photo["photo_id"]],
            details.of(photo["photo_id"]),
            photo["count"] is not None,
            in_total(photo, "area_m2"),
            str(photo.get("flight") or ""),
        )
        for photo in photos
    ]
    own = [field for field in details.fields if field not in STANDARD]
    made = Counts(in_totals, table[..., 0], table[..., 1] > 0, own)
    return Answers(made, Measures(classes, defined), check)


def _place(photo: Row) -> Placement:
    return Placement(photo["site"] or "", photo["plot"] or "", photo["visit"] or "", photo["round"])

"""The rows of counts.csv: one for each photo and class."""

from collections.abc import Iterator
from pathlib import Path

from promview.exchange.export.redaction import Redaction
from promview.exchange.tables.csv_files import Cell, write_table
from promview.survey.estimates.intervals import Intervals
from promview.survey.statuses import PhotoStatus
from promview.survey.store.photo_table import Photo
from promview.survey.store.summaries import Tally
from promview.survey.survey import Survey

# Each column's type, as a Frictionless table schema names it, and its meaning.
COLUMNS = {
    "image": ("string", "The photo's path inside the survey's folder."),
    "class": ("string", "What was counted."),
    "count": ("integer", "Dots inside the frame after review. Empty where there is no count."),
    "count_low": ("integer", "The low end of the photo's 95% interval."),
    "count_high": ("integer", "The high end of the photo's 95% interval."),
    "interval_basis": ("string", "What the interval rests on."),
    "model_count": ("integer", "The model's dots inside the frame, after learning, before review."),
    "raw_count": ("number", "The sum of the class's density inside the frame."),
    "filtered_count": ("number", "The same sum, weighted by prominence."),
    "contested_mass": ("number", "raw_count minus filtered_count."),
    "prominence": ("number", "filtered_count divided by raw_count. Not a probability."),
    "contested_open": ("integer", "Contested regions with this class that nobody has settled."),
    "status": ("string", "How far the photo's review has come; or uncounted, or failed."),
    "captured_at": ("string", "When the photo was taken, as its file says."),
    "latitude": ("number", "Where the photo was taken, in WGS 84 degrees."),
    "longitude": ("number", "Where the photo was taken, in WGS 84 degrees."),
    "added": ("integer", "Dots that the model lacks."),
    "removed": ("integer", "Model dots that a person took away."),
    "relabelled_in": ("integer", "Model dots of another class that a person gave this one."),
    "relabelled_out": ("integer", "Model dots of this class that a person gave another."),
    "confirmed": ("integer", "Dots that a person made or confirmed, outside unsure areas."),
    "unsure": ("integer", "Areas marked unsure, or disputed, that may hold this class."),
    "model": ("string", "The model whose dots stand in this photo."),
    "excluded": ("string", "Why the photo is left out of every count, if it is."),
    "reason": ("string", "Why there is no count, or why the latest try to count failed."),
    "frozen_count": ("integer", "The frozen model's dots inside the frame, before any learning."),
    "count_in_total": (
        "integer",
        "The part of count that totals use: shared ground is in one photo's.",
    ),
}
_TALLIED = (
    *("count", "model_count", "contested_open", "added", "removed"),
    *("relabelled_in", "relabelled_out", "confirmed", "unsure", "frozen_count"),
)
NOT_LOOKED_FOR: dict[str, Cell] = {
    "status": PhotoStatus.UNCOUNTED.value,
    "reason": "Neither a model nor a person has looked for this class in this photo.",
}
_NO_MASS = 5e-5  # what rounds to a raw count of 0


class CountRows:
    """Makes the rows for one photo at a time. The survey must not change meanwhile."""

    def __init__(self, survey: Survey, redaction: Redaction | None = None) -> None:
        """By default under the survey's own protection."""
        survey.refresh()
        self._survey = survey
        self._redaction = redaction or Redaction(survey)
        self._classes = survey.classes
        self._intervals = Intervals(survey)

    def __iter__(self) -> Iterator[dict[str, Cell]]:
        for photo in self._survey.photos:
            yield from self.of_photo(photo)

    def photo_cells(self, photo: Photo) -> dict[str, Cell]:
        """The cells that all of a photo's rows share."""
        run, redaction = self._survey.run(photo.run) if photo.run else None, self._redaction
        reason = photo.error and redaction.error(photo.error)
        if photo.status == PhotoStatus.UNCOUNTED:
            reason = self._survey.why_no_count(photo)
        position = redaction.blur.position(photo.latitude, photo.longitude)
        return {
            "image": photo.path,
            "status": photo.status.value,
            "captured_at": photo.captured_at,
            "latitude": position[0] if position else None,
            "longitude": position[1] if position else None,
            "model": redaction.model(run.card.name) if run else None,
            "excluded": photo.excluded and redaction.reason(photo.excluded),
            "reason": reason,
        }

    def of_photo(self, photo: Photo) -> Iterator[dict[str, Cell]]:
        common = self.photo_cells(photo)
        own, tallies = self._survey.tallies(photo.id), self._survey.whole_tallies(photo.id)
        intervals = self._intervals.of_photo(photo, tallies)
        for each in self._classes:
            row = dict.fromkeys(COLUMNS) | common | {"class": each.name}
            if photo.has_count:
                row |= _counts(tallies[each.id]) if each.id in tallies else NOT_LOOKED_FOR
                row["count_in_total"] = own[each.id].count if each.id in own else None
            if each.id in intervals:
                row["count_low"], row["count_high"], row["interval_basis"] = intervals[each.id]
            yield row


def _counts(tally: Tally) -> dict[str, Cell]:
    cells: dict[str, Cell] = {column: getattr(tally, column) for column in _TALLIED}
    if tally.raw is not None and tally.filtered is not None:
        cells |= {
            "raw_count": round(tally.raw, 4),
            "filtered_count": round(tally.filtered, 4),
            "contested_mass": round(max(tally.raw - tally.filtered, 0.0), 4),
            "prominence": round(tally.filtered / tally.raw, 4) if tally.raw >= _NO_MASS else None,
        }
    return cells


def write_counts(survey: Survey, path: Path, below: str = "") -> None:
    """`below` is how the wanted photos' paths begin."""
    rows = (row for row in CountRows(survey) if str(row["image"]).startswith(below))
    write_table(path, list(COLUMNS), rows)

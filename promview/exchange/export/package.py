"""An export's tables, read back from its folder.

The workbook, the map, the archive and the report are all made from these, so none of them can
disagree with the tables or show what the tables withhold.
"""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, zip_longest
from pathlib import Path
from typing import IO, Any

from promview.documents import MEGABYTE
from promview.errors import PromviewError
from promview.exchange.export.about import About
from promview.exchange.tables.csv_files import plain_text

MANIFEST = "datapackage.json"
COUNTS = "counts.csv"
WIDE = "counts_wide.csv"
TOTALS = "totals.csv"
ANSWERS = "answers.csv"
CHANGES = "changes.csv"
MEASURES = "measures.csv"
PHOTOS = "photos.csv"
DOTS = "dots.csv"
MODEL_DOTS = "model_dots.csv"
FROZEN_DOTS = "frozen_dots.csv"
OWN_GROUND = "own_ground.csv"
BOUNDARIES = "boundaries.csv"
DECISIONS = "decisions.csv"
LOG = "log.jsonl"
REPORT = "report.pdf"
WORKBOOK = "survey.xlsx"
PHOTO_MAP = "photos.geojson"
DOT_MAP = "dots.geojson"
DARWIN_CORE = "darwin-core.zip"
ANNOTATED = "annotated"
TABLES = (COUNTS, WIDE, TOTALS, PHOTOS, DOTS, MODEL_DOTS, DECISIONS)
_DATE = re.compile(r"\d{4}-\d\d(-\d\d(T.*)?)?")

Columns = dict[str, tuple[str, str]]  # each column's Frictionless type, and its meaning
Row = dict[str, Any]  # None for an empty cell


class Disagreement(PromviewError):
    """Something in an export is not as it was written, or does not follow from the rest."""


def _finite(cell: str) -> float:
    number = float(cell)
    if not math.isfinite(number):
        raise ValueError(cell)
    return number


_READERS: dict[str, Callable[[str], object]] = {
    "string": plain_text,
    "integer": int,
    "number": _finite,
}


@dataclass(frozen=True)
class Package:
    folder: Path
    about: About
    tables: dict[str, Columns]  # by file name

    def rows(self, table: str) -> Iterator[Row]:
        columns = self.tables[table]
        readers = [(name, _READERS[kind]) for name, (kind, _) in columns.items()]
        with (self.folder / table).open(encoding="utf-8-sig", newline="") as file:
            lines = csv.reader(short_lines(file, table, MEGABYTE))
            try:
                if [plain_text(name) for name in next(lines, [])] != list(columns):
                    raise Disagreement(f"{table} does not have the columns in the manifest.")
                for cells in lines:
                    yield {
                        name: read(cell) if cell else None
                        for (name, read), cell in zip(readers, cells, strict=True)
                    }
            except (ValueError, csv.Error) as error:
                raise Disagreement(
                    f"{table}, line {lines.line_num}: its cells do not fit their columns."
                ) from error

    def by_photo(self, *tables: str) -> Iterator[tuple[Row, list[list[Row]]]]:
        """Each row of photos.csv, with that photo's rows from each of `tables`."""
        groups = [groupby(self.rows(table), lambda row: row["image"]) for table in tables]
        waiting = [next(group, None) for group in groups]
        for photo in self.rows(PHOTOS):
            found: list[list[Row]] = []
            for index, rows in enumerate(waiting):
                if rows and rows[0] == photo["image"]:
                    found.append(list(rows[1]))
                    waiting[index] = next(groups[index], None)
                else:
                    found.append([])
            yield photo, found
        for table, rows in zip(tables, waiting, strict=True):
            if rows:
                raise Disagreement(
                    f"{table} has rows for {rows[0]} that {PHOTOS} has no place for."
                )


def date_of(photo: Row) -> str | None:
    """A date that was typed overrules the camera's clock, unless they agree."""
    typed, captured = photo["visit"] or "", photo["captured_at"] or ""
    return typed if _DATE.fullmatch(typed) and not captured.startswith(typed) else captured or None


def in_total(row: Row, column: str) -> Any:
    """The part of a row's `count` or `area_m2` that totals use."""
    return row.get({"count": "count_in_total", "area_m2": "area_in_total_m2"}[column], row[column])


def is_litter(name: str) -> bool:
    """Whether a file is one that a file manager or a spreadsheet leaves in a folder unasked."""
    known = (".ds_store", "thumbs.db", "desktop.ini", ".directory")
    return name.casefold() in known or name.startswith(("._", "~$", ".~lock."))


def short_lines(file: IO[Any], name: str, longest: int) -> Iterator[Any]:
    while line := file.readline(longest):
        if len(line) == longest:
            raise Disagreement(f"{name} has a line of over {longest // MEGABYTE} MB.")
        yield line


def require_same(where: str, found: Iterable[Row], expected: Iterable[Row], source: str) -> None:
    """Raise for the first cell of `expected` that `found` does not repeat."""
    for row, wanted in zip_longest(found, expected):
        if row is None:
            raise Disagreement(f"{where} lacks a row for {_about(wanted)}, which is in {source}.")
        if wanted is None:
            raise Disagreement(f"{where} has a row for {_about(row)}, which is not in {source}.")
        for column, value in wanted.items():
            if row.get(column) != (None if value == "" else value):
                raise Disagreement(
                    f"{where}, {_about(wanted)}: {column} is {_shown(row.get(column))}, "
                    f"but {_shown(value)} follows from {source}."
                )


def _about(row: Mapping[str, Any]) -> str:
    names = ("number", "image", "group", "class", "measure", "dot_id", "eventID", "vernacularName")
    known = [f"entry {row[n]}" if n == "number" else str(row[n]) for n in names if row.get(n)]
    return ", ".join(known) or _shown(next(iter(row.values()), None))


def _shown(value: object) -> str:
    if value is None or value == "":
        return "empty"
    return f"“{value[:80]}”" if isinstance(value, str) else f"{value!s:.80}"

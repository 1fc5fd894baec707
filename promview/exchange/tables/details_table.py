"""Survey details from a spreadsheet with one row for each photo, plot or site."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from promview.documents import folded
from promview.errors import PromviewError
from promview.exchange.photo_names import PhotoIndex
from promview.exchange.tables.spreadsheet import (
    NoSuchTableError,
    Row,
    Table,
    header_key,
    read_table,
)
from promview.survey.details.fields import (
    AREAS,
    PLOT,
    SITE,
    SPELLINGS,
    VISIT,
    Values,
    all_details,
    clean,
    field_name,
    set_details,
    square_metres,
)
from promview.survey.details.visits import is_day_first, iso_date
from promview.survey.survey import Survey

_IMAGE = "image"
_WANTED = {
    _IMAGE: (
        *("photo", "path", "relative path", "file", "file name"),
        *("image name", "photo name", "image file", "photo file", "photo id", "picture"),
    ),
    **SPELLINGS,
}
_NO_VALUE = frozenset({"na", "n/a", "#n/a", "nan", "null", "-", "–"})
_DAY_ZERO = date(1899, 12, 30)  # from which spreadsheets count days
_AREA_UNITS = {"km|kilomet": "km2", "cm|centimet": "cm2", "ha|hectare": "ha"}
_OTHER_UNITS = re.compile(r"\b(acres?|ac|feet|ft2?|yards?|yd2?|miles?|mi2?|in2|mm2?|dm2?)\b")


@dataclass
class Sheet:
    """What a spreadsheet says, ready for `set_details`."""

    changes: dict[str | None, Values] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)  # names that no photo, plot or site has

    def text(self) -> str:
        said = f"Details were read for {len(self.changes):,} of the photos."
        if not self.unmatched:
            return said
        names = ", ".join(self.unmatched[:5]) + ", …" * (len(self.unmatched) > 5)
        return f"{said} Rows that match nothing in the survey: {len(self.unmatched):,} ({names})."


def import_details(survey: Survey, path: Path) -> Sheet:
    """Nothing is saved unless the whole file can be understood."""
    sheet = read_sheet(path, {p.id: p.path for p in survey.photos}, all_details(survey))
    set_details(survey, sheet.changes)
    return sheet


def read_sheet(path: Path, paths: Mapping[str, str], details: Mapping[str, Values]) -> Sheet:
    """`paths` and `details` are by photo id. An empty cell leaves a detail as it is."""
    key, table = _keyed_table(path)
    if key == SITE and any(header_key(header).startswith("area") for header in table.headers):
        raise PromviewError(
            f"The area in {path.name} could be the site’s or a photo’s. "
            "Name the column site area or frame area."
        )
    photos_of = _photo_finder(table, paths) if key == _IMAGE else _finder(key, table, details)
    sheet, lines = Sheet(), dict[str, int]()
    for row, values in zip(table.rows, _values(table), strict=True):
        name = row.cells[table.columns[key]]
        if not name:
            if values:
                raise table.error(row, f"it has details but no {key}.")
            continue
        photos = photos_of(row, values)
        if key == SITE:
            del values[SITE]  # it only finds the photos, and is no new spelling
        if not photos:
            sheet.unmatched.append(name)
        for photo in photos:
            earlier = sheet.changes.get(photo, {})
            for column in earlier.keys() & values.keys():
                if folded(earlier[column]) != folded(values[column]):
                    problem = f"{name} is on line {lines[photo]} too, with another {column}."
                    raise table.error(row, problem)
            sheet.changes[photo], lines[photo] = {**values, **earlier}, row.line
    if not sheet.changes:
        example = f" The first is “{sheet.unmatched[0][:80]}”." if sheet.unmatched else ""
        raise PromviewError(f"No row of {path.name} names any {key} in this survey.{example}")
    return sheet


def _keyed_table(path: Path) -> tuple[str, Table]:
    """The table, with the column that says which photos a row is about."""
    for key in _IMAGE, PLOT, SITE:
        with suppress(NoSuchTableError):
            return key, read_table(path, _WANTED, required=(key,))
    raise PromviewError(
        f"{path.name} needs a column named image, with each photo’s file name, or one named plot "
        "or site, for photos whose plot or site is known already."
    )


def _values(table: Table) -> list[dict[str, str]]:
    """Each row's details, by field."""
    standard = {index: column for column, index in table.columns.items()}
    columns = {
        index: standard.get(index) or field_name(header[:80])
        for index, header in enumerate(table.headers)
        if header and standard.get(index) != _IMAGE
    }
    if len(set(map(folded, columns.values()))) < len(columns):
        raise PromviewError(f"Two of the columns of {table.name} have the same name.")
    day_first = is_day_first(table.texts(VISIT)) if VISIT in table.columns else None
    areas = {column: _plain_areas(table, column) for column in AREAS if column in table.columns}

    def value(column: str, text: str) -> str:
        if column in areas:
            plain, unit = areas[column]
            text = f"{square_metres(plain.get(text, text), unit):.10g}"
        elif column == VISIT and re.fullmatch("[34][0-9]{4}", text):  # a date cell's number
            text = (_DAY_ZERO + timedelta(days=int(text))).isoformat()
        elif column == VISIT:
            text = iso_date(text, day_first) or text
        return clean(column, text)

    rows = []
    for row in table.rows:
        cells = {column: row.cells[index] for index, column in columns.items()}
        try:
            rows.append(
                {
                    column: value(column, text)
                    for column, text in cells.items()
                    if text and not (column in (*AREAS, VISIT) and folded(text) in _NO_VALUE)
                }
            )
        except PromviewError as error:
            raise table.error(row, str(error)) from error
    return rows


def _plain_areas(table: Table, column: str) -> tuple[dict[str, str], str]:
    """The areas that are bare numbers, read together so that they share one decimal mark, and the
    header's unit."""
    place = table.columns[column]
    header = folded(table.headers[place]).replace("^", "")
    if other := _OTHER_UNITS.search(header):
        raise PromviewError(f"{table.name} gives areas in {other[0]}. Use m², cm², ha or km².")
    unit = next((unit for words, unit in _AREA_UNITS.items() if re.search(words, header)), "")
    rows = [row for row in table.rows if re.fullmatch(r"[\d\s.,'’]+", row.cells[place])]
    bare = replace(table, rows=rows)
    return dict(zip(bare.texts(column), map(str, bare.numbers(column)[:, 0]), strict=True)), unit


_Finder = Callable[[Row, Values], Sequence[str]]


def _photo_finder(table: Table, paths: Mapping[str, str]) -> _Finder:
    ids = {path: photo_id for photo_id, path in paths.items()}
    index = PhotoIndex(Path("/"), ids)

    def find(row: Row, values: Values) -> list[str]:
        name = row.cells[table.columns[_IMAGE]]
        found = index.matches(name)
        if len(found) > 1:  # the row's site, plot or visit may be the name of its folder
            said = {folded(text) for text in values.values()}
            inside = [path for path in found if said >= set(folded(path).split("/")[:-1])]
            if len(inside) != 1:
                both = " or ".join(found[:2])
                raise table.error(row, f"{name} could be {both}. Give its folder as well.")
            found = inside
        return [ids[path] for path in found]

    return find


def _finder(key: str, table: Table, details: Mapping[str, Values]) -> _Finder:
    """By plot or by site."""
    by_name = defaultdict(list)
    for photo_id, values in details.items():
        by_name[folded(values.get(key, ""))].append(photo_id)

    def find(row: Row, values: Values) -> list[str]:
        found = [
            photo_id
            for photo_id in by_name[folded(values[key])]
            if all(
                folded(details[photo_id].get(column, values[column])) == folded(values[column])
                for column in (SITE, VISIT)
                if column in values
            )
        ]
        if len({details[photo_id].get(SITE) for photo_id in found} - {None}) > 1:
            raise table.error(row, f"several sites have a plot {values[PLOT]}. Add a site column.")
        return found

    return find

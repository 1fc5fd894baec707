"""The export's tables as one Excel workbook."""

import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import Any

from promview.errors import PromviewError
from promview.exchange.export.options import Progress
from promview.exchange.export.package import (
    ANSWERS,
    CHANGES,
    COUNTS,
    DECISIONS,
    MEASURES,
    PHOTOS,
    TOTALS,
    WIDE,
    WORKBOOK,
    Disagreement,
    Package,
    Row,
    require_same,
)

_SHEETS = {
    "Totals": TOTALS,
    "Answers": ANSWERS,
    "Changes": CHANGES,
    "Measures": MEASURES,
    "By photo": WIDE,
    "Counts": COUNTS,
    "Photos": PHOTOS,
    "Decisions": DECISIONS,
}
_MOST_ROWS = 1_048_575  # Excel's limit, less the header
_LONGEST_TEXT = 32_767
_MOST_GROWTH = 60  # from CSV to a workbook's XML, where a cell of one digit takes under 60 bytes


def write_workbook(package: Package, progress: Progress) -> None:
    import xlsxwriter

    with TemporaryDirectory(dir=package.folder) as scratch:
        book = xlsxwriter.Workbook(
            package.folder / WORKBOOK, {"constant_memory": True, "tmpdir": scratch}
        )
        book.set_properties({"title": package.about.title})
        heading = book.add_format(
            {"bold": True, "font_color": "white", "bg_color": "#1d7a56", "valign": "vcenter"}
        )
        try:
            for name, columns, rows in _sheets(package, progress, "Writing the workbook"):
                _fill(book.add_worksheet(name), columns, rows, heading)
        finally:
            try:
                book.close()
            except xlsxwriter.exceptions.FileCreateError as error:
                raise PromviewError(f"Cannot write {WORKBOOK}: is the disk full?") from error


def _tables(package: Package) -> dict[str, str]:
    return {name: table for name, table in _SHEETS.items() if table in package.tables}


def _sheets(
    package: Package, progress: Progress, step: str
) -> Iterator[tuple[str, list[str], Iterator[Row]]]:
    """Each sheet's name, columns and rows. A table too long for one sheet goes on in another."""

    def reported(table: str, share: float) -> Iterator[Row]:
        for number, row in enumerate(package.rows(table)):
            if number % 1000 == 0:
                progress(share, step)
            yield row

    sheets = _tables(package)
    for index, (name, table) in enumerate(sheets.items()):
        columns, rows = list(package.tables[table]), reported(table, index / len(sheets))
        yield name, columns, islice(rows, _MOST_ROWS)
        for part, first in enumerate(rows, 2):
            yield f"{name} {part}", columns, chain([first], islice(rows, _MOST_ROWS - 1))
    meanings = (
        {"sheet": name, "column": column, "meaning": meaning}
        for name, table in sheets.items()
        for column, (_, meaning) in package.tables[table].items()
    )
    yield "Columns", ["sheet", "column", "meaning"], meanings


def _fill(sheet: Any, columns: list[str], rows: Iterator[Row], heading: Any) -> None:
    widths = [len(column) + 4 for column in columns]
    sheet.set_row(0, 22)
    for index, column in enumerate(columns):
        _write_text(sheet, 0, index, column, heading)
    line = 0
    for line, row in enumerate(rows, 1):
        for index, value in enumerate(row.values()):
            if isinstance(value, str):
                _write_text(sheet, line, index, value)
                widths[index] = max(widths[index], len(value) + 2)
            elif value is not None:
                sheet.write_number(line, index, value)
    for index, width in enumerate(widths):
        sheet.set_column(index, index, min(width, 60))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, line, len(columns) - 1)


def _write_text(sheet: Any, line: int, index: int, text: str, *style: Any) -> None:
    """Never a formula or a link, whatever it looks like."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a string into the file as markup.
        sheet.write_rich_string(line, index, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(line, index, text, *style)


def check_workbook(package: Package, progress: Progress) -> None:
    import openpyxl

    with (package.folder / WORKBOOK).open("rb") as file:
        tables = sum((package.folder / table).stat().st_size for table in _tables(package).values())
        with zipfile.ZipFile(file) as parts:
            if sum(part.file_size for part in parts.infolist()) > _MOST_GROWTH * (tables + 50_000):
                raise Disagreement(f"{WORKBOOK} holds far more than the CSV tables do.")
        book = openpyxl.load_workbook(file, read_only=True)
        names = []
        for name, columns, rows in _sheets(package, progress, "Comparing the workbook"):
            if name not in book:
                raise Disagreement(f"{WORKBOOK} has no sheet called {name}.")
            names.append(name)
            lines = book[name].iter_rows(values_only=True)
            found = (dict(zip(columns, map(_comparable, line), strict=False)) for line in lines)
            expected = chain([dict(zip(columns, columns, strict=True))], rows)
            wanted = ({key: _comparable(value) for key, value in row.items()} for row in expected)
            require_same(f"{WORKBOOK}, sheet {name}", found, wanted, "the CSV tables")
        if book.sheetnames != names:
            raise Disagreement(f"{WORKBOOK} has other sheets than were exported.")


def _comparable(value: object) -> object:
    """A cell as far as Excel keeps it: 16 digits, so many characters, and controls escaped."""
    if isinstance(value, float):
        return float(f"{value:.16g}")
    if isinstance(value, str):
        if "_x" in value:
            from openpyxl.utils.escape import unescape

            value = unescape(unescape(value))
        return value[:_LONGEST_TEXT]
    return value

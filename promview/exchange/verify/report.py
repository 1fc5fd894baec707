"""Checks the report's figures against the tables.

Reports of every version must pass, so this looks for each row's label and numbers, in order, and
minds neither wording nor rounding.
"""

import io
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from promview.documents import MEGABYTE, read_bytes
from promview.exchange.export.package import REPORT, Disagreement, Package, Row
from promview.exchange.export.report.contents import Contents, Sheet
from promview.exchange.export.report.findings import SUMMED, Findings
from promview.survey.estimates.telling import headline_title, title, told

Line = tuple[str, Sequence[float | None]]  # a label, and the numbers that follow it

_NUMBER = re.compile(r"−?\d[\d,]*(?:\.\d+)?(?:e-\d+)?")
_SOME_PHOTOS = re.compile(r"[\d,]+of[\d,]+photo")
_FOOTER = re.compile(r"^promview.*·digest\w{64}\nPage\d+$", re.MULTILINE)
_MOST_DRAWING = 20 * MEGABYTE  # the instructions for one page take a hundredth of this
_MOST_PAGES = 500
_EMPTY_CELLS = 16  # that a row may have among its numbers


def check_report(package: Package) -> None:
    findings, cells = Findings(package), _cells(read_bytes(package.folder / REPORT))
    at = 0
    for label, values in (_lines if package.about.format > 1 else _lines_of_format_1)(findings):
        at = _find(cells, at, label, [value for value in values if value is not None])
        if not at:
            raise Disagreement(
                f"{REPORT} does not show what the tables do. The first that it lacks is: "
                f"{label[:80]} {', '.join(str(value) for value in values if value is not None)}"
            )
    # A page's footer may fall inside the paragraph.
    check_methods(findings, REPORT, _FOOTER.sub("", "\n".join(cells)))


def check_methods(findings: Findings, where: str, text: str) -> None:
    """The figures in the methods paragraph."""
    total, claims = findings.total, [f"in {findings.photos:,} photo"]
    if findings.reviewers:
        checked, dots = findings.checked()
        claims += [
            f"confirmed {checked:,} of the {dots:,} dot",
            f"adding {total('added'):,}, removing {total('removed'):,} and",
        ]
    for claim in claims:
        if _squeezed(claim) not in _squeezed(text):
            raise Disagreement(f"{where} does not say “{claim}…”, which follows from the tables.")


def _lines(findings: Findings) -> Iterator[Line]:
    yield findings.about.title, []
    contents = Contents(findings)
    for answer in contents.headlines:
        yield headline_title(answer), told(answer).numbers
    yield from _totals(contents.classes)
    for answer in contents.made:
        yield title(answer.measure), told(answer).numbers
    yield from _sheets([*contents.wider, *contents.changes, *contents.by_groups])
    yield from _effort(findings)
    yield from _review(findings)
    yield from _sheets(contents.by_plot)


def _sheets(sheets: Sequence[Sheet]) -> Iterator[Line]:
    for sheet in sheets:
        for block in sheet.blocks:
            for names, answers in zip(block.rows, block.cells, strict=True):
                yield ", ".join(names), [n for answer in answers for n in told(answer).numbers]


def _lines_of_format_1(findings: Findings) -> Iterator[Line]:
    yield findings.about.title, []
    yield from _effort(findings)
    yield from _totals(findings.whole)
    for row in findings.whole if "plot" in findings.totals else ():
        if row["plot_low"] is not None:
            label = ", ".join(filter(None, (row["class"], row["visit"])))
            yield label, [row[name] for name in ("plots", "plot_mean", "plot_low", "plot_high")]
    yield from _review(findings)
    classes = len(findings.sums)
    for grouping in findings.distinct(findings.totals)[:4]:
        yield from _totals(findings.totals[grouping][: max(64 // classes, 1) * classes])


def _effort(findings: Findings) -> Iterator[Line]:
    yield "", [findings.photos]
    yield (
        "photos counted",
        [None if findings.repeated else sum(row["count"] or 0 for row in findings.whole)],
    )


def _review(findings: Findings) -> Iterator[Line]:
    for name, sums in findings.sums.items():
        yield name, [sums.get(column) for column in SUMMED[:-1]]


def _totals(rows: list[Row]) -> Iterator[Line]:
    group = None
    for row in rows:
        if group != (group := (row["group"], row["visit"])) and row["group"]:
            yield ", ".join(filter(None, group)), []
        ends = ("", "") if row["basis"] == "fully reviewed" else ("low", "high")
        per_m2 = ("count_per_m2", *(f"count_per_m2_{end}" for end in ends))
        yield row["class"], [row.get(column) for column in ("count", *per_m2, "estimate", *ends)]


def _find(cells: list[str], start: int, label: str, values: list[float]) -> int:
    """The place after the first cell from `start` that has this label and these numbers; or 0."""
    # A long label is shortened, and other scripts do not come back from a PDF as they went in.
    legible = 0 < len(label) <= 160 and label.isprintable() and max(label) < "\u0250"
    wanted = _squeezed(label) if legible else ""
    if not (wanted or values):
        return start or 1
    for at in range(start, len(cells)):
        if wanted and cells[at] != wanted:
            continue
        after = at + bool(wanted)
        following = " ".join(cells[after : after + 2 * len(values) + _EMPTY_CELLS])
        printed = _NUMBER.findall(_SOME_PHOTOS.sub("", following))
        if len(printed) >= len(values) and all(map(_is_rounded_from, printed, values)):
            return at + 1
    return 0


def _is_rounded_from(printed: str, value: float) -> bool:
    number = Decimal(printed.replace(",", "").replace("−", "-"))
    return abs(number - Decimal(str(value))) < Decimal(1).scaleb(int(number.as_tuple().exponent))


def _cells(content: bytes) -> list[str]:
    """The text of each paragraph and table cell, without the spaces that wrapping changes."""
    import pypdf

    cells = [""]

    def begin(operator: bytes, *_: Any) -> None:
        if operator == b"BT":
            cells.append("")

    def add(text: str, *_: Any) -> None:
        cells[-1] += _squeezed(text)

    try:
        pages, drawing = pypdf.PdfReader(io.BytesIO(content)).pages, 0
        for page in pages:
            drawing += len(stream.get_data()) if (stream := page.get_contents()) is not None else 0
            if drawing > _MOST_DRAWING or len(pages) > _MOST_PAGES:
                raise Disagreement(f"{REPORT} holds far more than a report does.")
            page.extract_text(visitor_operand_before=begin, visitor_text=add)
    except pypdf.errors.PyPdfError as error:
        raise Disagreement(f"{REPORT} cannot be read as a PDF.") from error
    return list(filter(None, cells))


def _squeezed(text: str) -> str:
    return "".join(text.split())

"""The report's table of totals, each row with its bar and interval."""

import math
from collections.abc import Iterator

from promview.exchange.export.package import Row
from promview.exchange.export.report.contents import Contents
from promview.exchange.export.report.plots import bar
from promview.exchange.export.report.style import WIDTH, Flowable, short, table, text
from promview.wording import interval, number, outwards

_PLOT_SHARE, _NARROW_PLOT_SHARE = 0.27, 0.12  # of the page's width


def survey_totals(contents: Contents) -> Iterator[Flowable]:
    """Columns that would be empty all the way down are left out."""
    yield text(short(", ".join(filter(None, ["Totals", contents.visit])), 120), "heading")
    if not (rows := contents.classes):
        yield text("No photo has been counted.")
        return
    colours = {each.name: each.colour for each in contents.findings.about.classes}
    most = max(max(row["count"] or 0, row["high"] or 0) for row in rows)
    lacks = any(row["uncounted"] for row in rows)
    has_area = any(row["area_m2"] for row in rows)
    estimated = any(row["estimate"] is not None for row in rows)
    columns = [("Class", 3.4), ("Count", 1.2)]
    columns += [("Per m² photographed", 3.4 if estimated else 2.2)] * has_area
    columns += [("Estimate", 1.5), ("95% interval", 2.2)] * estimated
    columns += [("Photos lacking", 1.4)] * lacks
    plot = _NARROW_PLOT_SHARE if has_area and estimated else _PLOT_SHARE
    cells = []
    for row in rows:
        line = [row["class"], number(row["count"])]
        line += [_per_area(row)] if has_area else []
        line += _estimate(row) if estimated else []
        line += [f"{row['uncounted']:,}"] * lacks
        whisker = None if row["low"] is None else (row["low"], row["estimate"], row["high"])
        drawn = bar(WIDTH * plot - 12, most, row["count"] or 0, colours[row["class"]], whisker)
        cells.append([*line, drawn])
    heads, shares = zip(*columns, strict=True)
    made = table([*heads, ""], cells, [*shares, sum(shares) * plot / (1 - plot)])
    made.setStyle([("LEFTPADDING", (-1, 0), (-1, -1), 12), ("RIGHTPADDING", (-1, 0), (-1, -1), 0)])
    yield made
    if estimated:
        yield text(
            "Bars show the dots counted. The point and whisker show the total that the checks "
            "imply, with a 95% interval that covers counting error only."
            + " Counts per m² come from that total."
            * has_area,
            "caption",
        )


def _per_area(row: Row) -> str:
    middle, low, high = (row[f"count_per_m2{end}"] for end in ("", "_low", "_high"))
    if low is None or row["basis"] == "fully reviewed":
        return _density(middle)
    # To the upper end's three figures, so that both ends can be rounded outwards.
    decimals = max(2 - math.floor(math.log10(high or 1)), 0)
    low, high, middle = (
        number(x, decimals if x else 0) for x in (*outwards(low, high, decimals), middle)
    )
    return f"{middle} ({low}–{high})"


def _density(value: float | None) -> str:
    return number(value) if value is None or value >= 100 else f"{value:.3g}"


def _estimate(row: Row) -> list[str]:
    if row["estimate"] is None:
        return ["–", "none"]
    exact = row["basis"] == "fully reviewed"
    return [
        number(row["estimate"]),
        "fully reviewed" if exact else interval(row["low"], row["high"]),
    ]

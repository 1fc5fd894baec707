"""The columns of an export's tables, and the cells that follow from other cells.

The writer and the check both take these cells from here.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from promview.exchange.export import decisions, ground, package
from promview.exchange.export.about import FORMAT_VERSION
from promview.exchange.export.package import Columns, Row
from promview.exchange.tables import counts
from promview.survey.details.fields import STANDARD, Details, Placement, placements
from promview.survey.estimates.groupings import group_name
from promview.survey.review.dots import Dot, positions
from promview.survey.review.state import PhotoState

_SHARED = counts.COLUMNS
_PLACE: Columns = {
    "site": ("string", "From the survey's details."),
    "plot": ("string", "From the survey's details."),
    "visit": ("string", "As typed, or else the day on which the photo was taken."),
    "round": ("integer", "Numbers the visits in time. Never add counts of different rounds."),
    "area_m2": ("number", "The ground that the count covers, less excluded and no-data areas."),
}
_TAKEN = {name: _SHARED[name] for name in ("captured_at", "latitude", "longitude")}
_PHOTOS: Columns = {
    "image": _SHARED["image"],
    "status": _SHARED["status"],
    "count": ("integer", "Dots of all classes. Empty where there is no count."),
    **_PLACE,
    **_TAKEN,
    **{name: _SHARED[name] for name in ("excluded", "reason", "model")},
    "unfamiliar": ("string", "yes if the photo is unlike those that the model was trained on."),
    "photo_id": ("string", "The photo's name in log.jsonl."),
    "sha256": ("string", "The checksum of the photo's file when it was counted."),
    "bytes": ("integer", "The file's size."),
    "width": ("integer", "Pixels, upright."),
    "height": ("integer", "Pixels, upright."),
    "run": ("string", "The model run whose dots stand. The manifest describes it."),
    "reach": ("number", "Pixels within which two dots can be one object."),
    "file": ("string", "present, missing, altered (since review) or replaced (by a new photo)."),
}
_MODEL_DOTS: Columns = {
    "image": _SHARED["image"],
    "class": _SHARED["class"],
    "x": ("number", "Pixels from the left edge of the upright photo."),
    "y": ("number", "Pixels from the top edge of the upright photo."),
    "dot_id": ("string", "The dot's name in log.jsonl. It stays through relabelling and moving."),
}
_DOTS: Columns = _MODEL_DOTS | {
    "origin": ("string", "model, or person once someone has placed, moved or relabelled it."),
    "checked": ("string", "yes if a person made or confirmed it, otherwise no."),
}
_IN_FLIGHT: Columns = {
    "flight": ("integer", "The same for photos that were placed together, and share their ground."),
    "area_in_total_m2": ("number", "The part of area_m2 that totals use."),
}
_IN_TOTAL: Columns = {"in_total": ("string", "no if another photo counts this object or ground.")}
_IN_BOUNDARY: Columns = {"boundaries": ("string", "The numbers in boundaries.csv that hold it.")}
_WITHIN: Columns = {"uncertainty_m": ("number", "On a flight, about 95% of dots lie this near.")}
_ON_MAP: Columns = {
    "latitude": ("number", "Where the dot is, in WGS 84 degrees. On a GeoTIFF or a flight."),
    "longitude": ("number", "Where the dot is, in WGS 84 degrees. On a GeoTIFF or a flight."),
}
_PER_AREA_ENDS: Columns = {
    "count_per_m2_low": ("number", "The low end of the 95% interval, divided by area_m2."),
    "count_per_m2_high": ("number", "The high end of the 95% interval, divided by area_m2."),
}
_TOTALS: Columns = {
    "grouping": ("string", "survey, or what the photos are grouped by."),
    "group": ("string", "Empty for the whole survey, and for photos without a value."),
    "visit": ("string", "Empty unless plots were visited again. Visits are never added together."),
    "class": _SHARED["class"],
    "count": ("integer", "The sum of count_in_total in counts.csv. Empty if there is none."),
    "estimate": ("number", "The total, corrected by random spot checks. Empty with too few."),
    "low": ("number", "The low end of the total's 95% interval."),
    "high": ("number", "The high end of the total's 95% interval."),
    "precision": ("number", "The interval's farther end, as a share of the estimate."),
    "basis": ("string", "What the interval rests on."),
    "checks": ("integer", "Spot checks that were answered in this group."),
    "skipped": ("integer", "Spot checks that were drawn and not answered. They widen it."),
    "photos": ("integer", "The photos in the total."),
    "uncounted": ("integer", "Further photos with no count of this class, which it lacks."),
    "area_m2": ("number", "The ground that the total covers, where every photo has an area."),
    "count_per_m2": ("number", "estimate, or count where there is none, divided by area_m2."),
    "plots": ("integer", "The plots in the group. A photo without a plot is one of its own."),
    "plot_mean": ("number", "The mean per plot."),
    "plot_low": ("number", "The low end of its 95% interval, with the spread between plots."),
    "plot_high": ("number", "The high end of that interval."),
    **_PER_AREA_ENDS,
}
_PER_AREA: Columns = {"count_per_m2": ("number", "count divided by area_m2."), **_PER_AREA_ENDS}


class Layout:
    def __init__(
        self,
        classes: Sequence[str],
        fields: Sequence[str],
        *,
        areas: bool,
        maps: bool,
        flights: bool = False,
        boundaries: bool = False,
    ) -> None:
        """`areas` and `maps` say whether any photo has an area, and any dot a position.
        `flights` and `boundaries` say whether the survey has any."""
        taken = {name.casefold() for name in (*_PHOTOS, "total", *(_IN_FLIGHT if flights else ()))}
        self.class_columns = {name: _unused(name, taken) for name in classes}
        self.field_columns = {f: _unused(f, taken) for f in fields if f not in STANDARD}
        self._area_columns = {n: _unused(f"{n} per m2", taken) for n in classes if areas}
        self._own_columns = {n: _unused(f"{n} in total", taken) for n in classes if flights}
        own = dict.fromkeys(self.field_columns.values(), ("string", "From the survey's details."))
        wide = {
            **{name: _SHARED[name] for name in ("image", "status")},
            **{c: ("integer", f"The count of {n}.") for n, c in self.class_columns.items()},
            "total": _PHOTOS["count"],
            **{c: ("integer", f"The part of {n} in totals.") for n, c in self._own_columns.items()},
            **{c: ("number", f"{n} divided by area_m2.") for n, c in self._area_columns.items()},
            **_PLACE,
            **own,
            **_TAKEN,
            "excluded": _SHARED["excluded"],
        }
        self.tables: dict[str, Columns] = {
            package.COUNTS: _SHARED | _PLACE | _PER_AREA,
            package.WIDE: wide,
            package.TOTALS: _TOTALS,
            package.PHOTOS: _PHOTOS | own,
            package.DOTS: _DOTS | (_ON_MAP if maps else {}),
            package.MODEL_DOTS: _MODEL_DOTS,
            package.DECISIONS: decisions.COLUMNS,
        }
        if flights:
            self.tables[package.PHOTOS] |= _IN_FLIGHT
            self.tables[package.DOTS] |= _IN_TOTAL | (_WITHIN if maps else {})
            self.tables[package.OWN_GROUND] = ground.OWN_GROUND
        if boundaries:
            self.tables[package.DOTS] |= _IN_BOUNDARY
            self.tables[package.BOUNDARIES] = ground.IN_BOUNDARIES

    def placed(self, details: Details, photos: Sequence[Row]) -> dict[str, Row]:
        """These photos' rows, by id, with their site, plot, visit, round and own fields."""
        rows = {photo["photo_id"]: dict(photo) for photo in photos}
        # An excluded photo belongs to no round, and must not make one for the others.
        for excluded in (False, True):
            places = placements(
                (key, details.of(key), row["captured_at"])
                for key, row in rows.items()
                if bool(row["excluded"]) == excluded
            )
            for key, place in places.items():
                values = details.of(key)
                rows[key] |= vars(place) | {"round": None if excluded else place.round}
                rows[key] |= {column: values.get(f) for f, column in self.field_columns.items()}
        return rows

    def wide_row(self, photo: Row, count_rows: Iterable[Row]) -> Row:
        row = {column: photo.get(column) for column in self.tables[package.WIDE]}
        row["total"] = photo["count"]
        for each in count_rows:
            row[self.class_columns[each["class"]]] = each["count"]
            if self._own_columns:
                row[self._own_columns[each["class"]]] = each["count_in_total"]
            if self._area_columns:
                row[self._area_columns[each["class"]]] = each["count_per_m2"]
        return row


def group_of(grouping: str, photo: Row, details: Details) -> str:
    """The group in totals.csv of a row of photos.csv."""
    site, plot, visit = (photo[column] or "" for column in ("site", "plot", "visit"))
    place, values = Placement(site, plot, visit, photo["round"]), details.of(photo["photo_id"])
    return group_name(grouping, photo["image"], photo["captured_at"], place, values)


def photo_cells(photo: Row, count: int | None) -> Row:
    """What a row of counts.csv with this count takes from its photo's row."""
    repeated = ("image", "status", "model", "excluded", "reason", *_TAKEN, *_PLACE)
    cells = {column: photo[column] for column in repeated}
    return cells | counts.NOT_LOOKED_FOR if count is None and photo["count"] is not None else cells


def per_area_cells(row: Row, format_version: int = FORMAT_VERSION) -> Row:
    """For a row of counts.csv or totals.csv. Format 1 divided the dots, and gave no interval."""
    area, estimate = row["area_m2"], row.get("estimate")
    if format_version == 1:
        return {"count_per_m2": _per_area(row["count"], area)}
    return {
        "count_per_m2": _per_area(row["count"] if estimate is None else estimate, area),
        "count_per_m2_low": _per_area(row.get("low", row.get("count_low")), area),
        "count_per_m2_high": _per_area(row.get("high", row.get("count_high")), area),
    }


def rounded_area(area: float | None) -> float | None:
    """Without the noise that adding floats leaves."""
    return area and float(f"{area:.13g}")


def _per_area(number: float | None, area: float | None) -> float | None:
    return float(f"{number / area:.6g}") if area and number is not None else None


def counted_dots(state: PhotoState) -> list[Dot]:
    dots = state.dots.all()
    return [dots[index] for index in state.whole_scope.contains(positions(dots)).nonzero()[0]]


def dot_rows(
    image: str, state: PhotoState, dots: list[Dot], class_names: Mapping[str, str]
) -> list[Row]:
    """For these of a photo's `counted_dots`."""
    return [
        dot_row(image, dot, class_names) | {"in_total": "yes" if own else "no"}
        for dot, own in zip(dots, state.scope.contains(positions(dots)), strict=True)
    ]


def dot_row(image: str, dot: Dot, class_names: Mapping[str, str]) -> Row:
    return {
        "image": image,
        "class": class_names[dot.class_id],
        # The model's positions are rounded already.
        "x": round(dot.x, 2) if dot.checked else dot.x,
        "y": round(dot.y, 2) if dot.checked else dot.y,
        "dot_id": dot.id,
        "origin": dot.origin,
        "checked": "yes" if dot.checked else "no",
    }


def _unused(name: str, taken: set[str]) -> str:
    """A class or a field may well be called "site" or "count"."""
    candidates = (f"{name} ({number})" if number > 1 else name for number in count(1))
    column = next(each for each in candidates if each.casefold() not in taken)
    taken.add(column.casefold())
    return column

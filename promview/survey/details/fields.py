"""What people know about each photo: its site, plot, visit, area and any field of their own.

Details are decisions in the log, so they can be undone, merged and audited like any other.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from promview.documents import folded, one_line
from promview.errors import PromviewError
from promview.survey.details.visits import iso_date, rounds
from promview.survey.review.decisions import SetDetails
from promview.survey.store.log import Entry
from promview.survey.survey import Survey

SITE, PLOT, VISIT, AREA = "site", "plot", "visit", "frame_area_m2"
SITE_AREA = "site_area_m2"  # of the whole site. One of its photos is enough to give it.
FRAME_SIZE = "frame_size"  # of a quadrat, such as 50 × 50 cm. It is for photos with a frame.
AREAS = {AREA: "Frame area (m²)", SITE_AREA: "Site area (m²)"}
STANDARD = {SITE: "Site", PLOT: "Plot", VISIT: "Visit", **AREAS, FRAME_SIZE: "Frame’s inner size"}
_UNITS = ("", " m2", " cm2", " ha", " km2")
SPELLINGS = {
    SITE: ("site name", "site id", "site code"),
    PLOT: ("plot name", "plot id", "plot no", "plot number", "quadrat", "quadrat id"),
    VISIT: ("visit date", "visit no", "visit number", "survey date", "date"),
    AREA: tuple(
        name + unit
        for name in ("frame area", "area", "quadrat area", "plot area")
        for unit in _UNITS
    ),
    SITE_AREA: tuple(name + unit for name in ("site area", "site size") for unit in _UNITS),
}
MOST_FIELDS = 100
LONGEST_TEXT = 2000
_SQUARE_METRES = {"": 1.0, "m2": 1.0, "sq m": 1.0, "cm2": 1e-4, "ha": 1e4, "km2": 1e6}
_METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254, "ft": 0.3048}
_LENGTH = rf"(\d{{0,5}}(?:[.,]\d{{1,2}}|\.\d+|\d)) ?({'|'.join(_METRES)})?"

Values = Mapping[str, str]  # by field


@dataclass(frozen=True)
class Placement:
    site: str
    plot: str
    visit: str  # as typed, or else the day the photo was taken
    round: int  # from 1, in order of time. Photos of different rounds are never added up


class Details:
    """Everyone's details, folded from the entries in force. Make another after a change."""

    def __init__(self, entries: Iterable[Entry[SetDetails]]) -> None:
        self.common: dict[str, str] = {}  # for every photo that has no value of its own
        self.own: dict[str, dict[str, str]] = {}  # by photo id
        for entry in entries:
            values = self.own.setdefault(entry.photo, {}) if entry.photo else self.common
            for field, text in entry.decision.values.items():
                if text:
                    values[field] = text
                else:
                    values.pop(field, None)

    def of(self, photo_id: str) -> dict[str, str]:
        return self.common | self.own.get(photo_id, {})

    @property
    def fields(self) -> list[str]:
        """Those that have a value somewhere: the standard ones, then the surveyor's own."""
        used = dict.fromkeys(f for values in (self.common, *self.own.values()) for f in values)
        return [f for f in STANDARD if f in used] + [f for f in used if f not in STANDARD]


def read_details(survey: Survey) -> Details:
    return Details(survey.log.live(SetDetails))


def where_and_when(values: Values) -> str:
    """A photo's site, plot and visit, as far as they are known."""
    return " · ".join(values[field] for field in (SITE, PLOT, VISIT) if field in values)


def details_of(survey: Survey, photo_id: str) -> dict[str, str]:
    """One photo's, without reading the others'."""
    return Details(survey.log.of_photo(photo_id, SetDetails)).of(photo_id)


def all_details(survey: Survey) -> dict[str, dict[str, str]]:
    """Every photo's details, by id."""
    details = read_details(survey)
    return {photo_id: details.of(photo_id) for (photo_id,) in survey.photos.columns("id")}


def fields(survey: Survey) -> list[str]:
    return read_details(survey).fields


def placements(photos: Iterable[tuple[str, Values, str | None]]) -> dict[str, Placement]:
    """Where and when each (photo id, details, capture time) belongs. Leave out excluded photos.

    Without a plot, only a typed visit says that ground was photographed again: two days at one
    site may well be two halves of it.
    """
    rows, spelt = {}, dict[tuple[str, str], str]()
    visits: dict[tuple[str, str], set[str]] = {}
    for photo_id, values, captured_at in photos:
        site, plot, typed = (
            spelt.setdefault((field, folded(text)), text)
            for field in (SITE, PLOT, VISIT)
            for text in [values.get(field, "")]
        )
        visit = typed or (captured_at or "")[:10]
        rows[photo_id] = site, plot, visit
        if plot or typed:
            visits.setdefault((site, plot), set()).add(visit)
    numbers = rounds({visit for *_, visit in rows.values()}, visits.values())
    return {photo_id: Placement(*row, numbers[row[2]]) for photo_id, row in rows.items()}


def set_details(survey: Survey, changes: Mapping[str | None, Values]) -> int:
    """Set fields by photo id, or with None for all photos that have no value of their own.

    Empty text clears a field. It is one step to undo. Returns how many values changed.
    """
    details, changed = read_details(survey), 0
    names = {folded(field): field for field in details.fields}
    # "north" and "North" are one site, spelt as it was first.
    spelt = {
        (f, folded(t)): t for v in (*details.own.values(), details.common) for f, t in v.items()
    }
    with survey.step():
        for photo_id, given in changes.items():
            before = details.own.get(photo_id, {}) if photo_id else details.common
            values = {}
            for name, typed in given.items():
                field = field_name(name)
                field = names.setdefault(folded(field), field)
                text, was = clean(field, typed), before.get(field, "")
                if folded(text) != folded(was):  # else its spelling is being corrected
                    text = spelt.setdefault((field, folded(text)), text)
                if text != was:
                    values[field] = text
            if len(names) > MOST_FIELDS:
                raise PromviewError(f"A survey can have up to {MOST_FIELDS} fields.")
            if values:
                survey.record(SetDetails(values), photo_id)
                changed += len(values)
    return changed


def field_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= 80:
        raise PromviewError("A field needs a name of up to 80 letters.")
    standard = (f for f, title in STANDARD.items() if folded(name) in (f, folded(title)))
    return next(standard, name)


def clean(field: str, typed: str) -> str:
    """A value as it is stored, or PromviewError where it cannot be understood."""
    text = one_line(unicodedata.normalize("NFC", typed))
    if len(text) > LONGEST_TEXT:
        raise PromviewError(f"The {field} is longer than {LONGEST_TEXT:,} letters.")
    if text and field in AREAS:
        return f"{square_metres(text):.10g}"
    if text and field == FRAME_SIZE and not sides_in_metres(text):
        raise PromviewError(f"“{text[:40]}” is not a size with a unit, such as 50 × 50 cm or 1 m.")
    return (iso_date(text) or text) if field == VISIT else text


def sides_in_metres(typed: str) -> tuple[float, float] | None:
    """Of a size such as 50 × 50 cm, 0,5m x 1m or 50 cm, which is a square. None if it is none."""
    parts = re.fullmatch(rf"{_LENGTH}(?: ?(?:[x×*]|by) ?{_LENGTH})?", folded(typed))
    if not (parts and (unit := parts[4] or parts[2])):
        return None
    first = float(parts[1].replace(",", ".")) * _METRES[parts[2] or unit]
    second = float(parts[3].replace(",", ".")) * _METRES[unit] if parts[3] else first
    return (first, second) if first and second else None


def frame_area(values: Values, has_frame: bool) -> float:
    """Square metres as typed, or else by the size of a photo's frame. 0 where neither is known."""
    sides = sides_in_metres(values.get(FRAME_SIZE, "")) if has_frame else None
    return float(values.get(AREA) or (f"{math.prod(sides):.10g}" if sides else 0))


def square_metres(typed: str, unit: str = "") -> float:
    """An area such as 0.25, 0,25 m², 2500 cm2 or 1.5 ha. `unit` applies where it has none."""
    parts = re.fullmatch(r"(\d*[.,]?\d+(?:e[+-]?\d\d?)?) ?(.*)", folded(typed).replace("^", ""))
    factor = _SQUARE_METRES.get(parts[2] or folded(unit)) if parts else None
    if parts and re.fullmatch(r"[1-9]\d{0,2},\d{3}", parts[1]) and factor:
        raise PromviewError(f"The area “{typed}” could be read two ways. Write it without a comma.")
    area = float(parts[1].replace(",", ".")) * factor if parts and factor else 0.0
    if not 0 < area < math.inf:
        raise PromviewError(f"“{typed[:40]}” is not an area. Give it in m², such as 0.25.")
    return area


def from_folders(paths: Mapping[str, str], levels: Sequence[str]) -> dict[str | None, Values]:
    """Changes that give each photo (id: path) its folders' names, outermost first, as `levels`.

    An empty field name passes over that level.
    """
    return {
        photo_id: {f: name for f, name in zip(levels, path.split("/")[:-1], strict=False) if f}
        for photo_id, path in paths.items()
    }

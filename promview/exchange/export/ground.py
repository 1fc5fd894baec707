"""The tables and columns that say which ground each photo counts, and where its dots are.

A photo's own ground is given in its pixels, so it says nothing of where the photo was taken.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from promview.exchange.export.package import BOUNDARIES, DOTS, Columns, Disagreement, Package, Row
from promview.exchange.export.redaction import Redaction
from promview.photos.placing.poses import to_lon_lat
from promview.survey.review.decisions import Boundary
from promview.survey.review.dots import Dot, positions
from promview.survey.review.scope import Seam, Share
from promview.survey.store.photo_table import Photo
from promview.survey.survey import Survey

OWN_GROUND: Columns = {
    "image": ("string", "A photo that shares ground with others. Any other counts in full."),
    "part": (
        "string",
        "outline N: a corner of a piece of its own ground. none: it has no own ground. "
        "taken or given: an object at a seam, which counts here or elsewhere whatever the outline.",
    ),
    "x": ("number", "Pixels from the left edge of the upright photo."),
    "y": ("number", "Pixels from the top edge of the upright photo."),
    "radius": ("number", "Pixels round such an object, within which the same holds."),
}
IN_BOUNDARIES: Columns = {
    "number": ("integer", "One boundary on one flight or visit, as dots.csv names it."),
    "boundary": ("string", "The name that it was given on the map."),
    "first_image": ("string", "The first photo of that flight or visit."),
    "class": ("string", "What was counted."),
    "count": ("integer", "The dots inside it, with shared ground once. Empty if nobody looked."),
    "area_m2": ("number", "The ground inside it where this class was counted."),
    "count_per_m2": ("number", "count divided by area_m2."),
    "covered": ("number", "The share of it that is counted ground. Empty among GPS points."),
}
_NONE, _GIVEN, _TAKEN = "none", "given", "taken"


def share_rows(image: str, share: Share | None) -> Iterator[Row]:
    if share is None:
        return
    if share.outlines == ():
        yield dict.fromkeys(OWN_GROUND) | {"image": image, "part": _NONE}
    for number, corners in enumerate(share.outlines or (), 1):
        for x, y in corners:
            yield {"image": image, "part": f"outline {number}", "x": x, "y": y, "radius": None}
    for x, y, radius, counts in share.seams:
        yield {
            "image": image,
            "part": _TAKEN if counts else _GIVEN,
            "x": x,
            "y": y,
            "radius": radius,
        }


def share_of(rows: Sequence[Row]) -> Share | None:
    """The reverse of `share_rows`."""
    outlines, seams, has_none = [], [], False
    for part, some in groupby(rows, lambda row: row["part"]):
        points = [(row["x"], row["y"], row["radius"]) for row in some]
        if part == _NONE:
            has_none = True
        elif any(None in point[: 3 if part in (_GIVEN, _TAKEN) else 2] for point in points):
            raise Disagreement(f"The own ground of {rows[0]['image']} has an empty cell.")
        elif part in (_GIVEN, _TAKEN):
            seams += [Seam(x, y, radius, part == _TAKEN) for x, y, radius in points]
        else:
            outlines.append(tuple((x, y) for x, y, _ in points))
    return Share(tuple(outlines) if outlines or has_none else None, tuple(seams)) if rows else None


def dot_places(
    survey: Survey, photo: Photo, dots: Sequence[Dot], redaction: Redaction
) -> list[Row]:
    """Each dot's cells of position, which are empty where it has none.

    Under a blur a flight's dots take their photo's position. Blurred one by one, they would trace
    the border between two cells of the grid.
    """
    pose, xy = survey.store.footprints.pose(photo.id), positions(dots)
    if dots and (place := photo.georeference) and not redaction.protection.is_on:
        degrees = place.lon_lat(xy).round(8).tolist()
        return [{"longitude": longitude, "latitude": latitude} for longitude, latitude in degrees]
    if not (dots and pose and pose.origin) or photo.map:
        return [{} for _ in dots]
    if redaction.protection.is_on:
        at = redaction.blur.position(photo.latitude, photo.longitude)
        cells = (
            {"latitude": at[0], "longitude": at[1], "uncertainty_m": redaction.blur.uncertainty}
            if at
            else {}
        )
        return [cells for _ in dots]
    ground = pose.to_ground(xy)
    degrees, metres = to_lon_lat(ground, pose.origin).round(7), pose.uncertainty(ground).round(1)
    return [
        {"longitude": longitude, "latitude": latitude, "uncertainty_m": within}
        for (longitude, latitude), within in zip(degrees.tolist(), metres.tolist(), strict=True)
    ]


class BoundaryTable:
    """The rows of boundaries.csv, and which of them hold each dot."""

    def __init__(self, survey: Survey, redaction: Redaction) -> None:
        self.rows: list[Row] = []
        self._holders: dict[str, list[tuple[int, set[str] | None]]] = defaultdict(list)
        if not survey.log.count(Boundary):
            return
        from promview.survey.details import boundaries, map_sheets

        found = [
            (sheet, held)
            for sheet in map_sheets.sheets(survey)
            for held in boundaries.held(survey, sheet, list(map_sheets.patches(survey, sheet)))
        ]
        for number, (sheet, held) in enumerate(found, 1):
            for photo, dots in held.dots.items():
                self._holders[photo].append((number, dots))
            for each in survey.classes:
                count, area, covered = held.of_class(each.id)
                area = area and float(f"{area:.6g}")
                self.rows.append(
                    {
                        "number": number,
                        "boundary": redaction.boundary(held.name),
                        "first_image": redaction.images[sheet.photos[0].path],
                        "class": each.name,
                        "count": count,
                        "area_m2": area,
                        "count_per_m2": _density(count, area),
                        "covered": covered and round(covered, 3),
                    }
                )

    def holding(self, photo: str, dot: Dot) -> str:
        return " ".join(
            str(n) for n, dots in self._holders[photo] if dots is None or dot.id in dots
        )


def boundary_rows(package: Package) -> Iterable[Row]:
    """What boundaries.csv must say, by dots.csv."""
    counts = Counter(
        (number, dot["class"])
        for dot in package.rows(DOTS)
        if dot.get("in_total") != "no"
        for number in (dot.get("boundaries") or "").split()
    )
    for row in package.rows(BOUNDARIES):
        is_unsought = row["count"] is None and not row["area_m2"] and not row["covered"]
        count = counts.get((str(row["number"]), row["class"]), None if is_unsought else 0)
        yield row | {"count": count, "count_per_m2": _density(count, row["area_m2"])}


def _density(count: int | None, area: float | None) -> float | None:
    return float(f"{count / area:.6g}") if area and count is not None else None

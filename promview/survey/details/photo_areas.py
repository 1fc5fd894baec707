"""How much ground each photo's count covers, for counts per square metre."""

from collections import defaultdict

from promview.photos.coverage import GRID, Coverage
from promview.photos.quadrats.perspective import even_points, is_in_perspective
from promview.survey.details.fields import AREA, FRAME_SIZE, frame_area, read_details
from promview.survey.review.decisions import Decision, Exclude, Frame, Include
from promview.survey.review.scope import Scope
from promview.survey.review.state import PhotoState, on_photo
from promview.survey.store.log import Entry
from promview.survey.store.photo_table import Only
from promview.survey.survey import Survey


def scopes(survey: Survey) -> dict[str, PhotoState]:
    """Each photo's frame and exclusions, by id. These states have no dots, so they are cheap."""
    common: list[tuple[int, Entry[Decision]]] = []
    own: dict[str, list[tuple[int, Entry[Decision]]]] = defaultdict(list)
    for order, entry in enumerate(survey.log.live(Frame, Exclude, Include)):
        (own[entry.photo] if entry.photo else common).append((order, entry))
    # Only the last for each size of photo can matter.
    frames = {getattr(entry.decision, "size", None): (order, entry) for order, entry in common}
    return {
        photo_id: PhotoState(
            (width or 0, height or 0),
            [],
            0,
            (entry for _, entry in sorted([*frames.values(), *own[photo_id]])),
        )
        for photo_id, width, height in survey.photos.columns("id", "width", "height")
    }


def counted_areas(survey: Survey) -> dict[str, float]:
    """Square metres in totals by photo id, where known. It is 0 if others count all its ground."""
    return {photo_id: own for photo_id, (_, own) in whole_and_own_areas(survey).items()}


def whole_and_own_areas(survey: Survey) -> dict[str, tuple[float, float]]:
    """Each photo's area with the ground that it shares, and without. A flight knows its own
    scale better than an area that was typed for all photos."""
    areas = {photo_id: (area, area) for photo_id, area in _framed_areas(survey).items()}
    table = survey.store.footprints
    if not (flights := table.flights()):
        return areas
    from promview.survey.details import sharing

    typed, in_metres = read_details(survey).own, table.in_metres()
    for photo_id in flights:
        whole, own = sharing.areas(row) if (row := table.get(photo_id)) else (0, 0)
        known = areas[photo_id][0] if photo_id in areas else None
        if photo_id in in_metres and AREA not in typed.get(photo_id, {}):
            known = float(f"{whole:.6g}")
        if known and whole:
            areas[photo_id] = known, float(f"{known * own / whole:.6g}")
    return areas


def _framed_areas(survey: Survey) -> dict[str, float]:
    """The typed area of the frame, or a GeoTIFF's own, less what is excluded or has no data."""
    details, areas = read_details(survey), {}
    maps = {photo.id: photo.georeference for photo in survey.photos.where(Only.MAPS)}
    if not maps and {AREA, FRAME_SIZE}.isdisjoint(details.fields):
        return {}
    for photo_id, state in scopes(survey).items():
        typed, place = frame_area(details.of(photo_id), state.frame is not None), maps.get(photo_id)
        if not state.size[0] or state.lacks_frame:
            continue
        coverage, counted = survey.photos.coverage(photo_id), state.scope
        whole = typed * (on_photo(state.frame, state.size) if state.frame else 1)
        # A map knows its own scale better than an area that was typed for all photos.
        if place and AREA not in details.own.get(photo_id, {}):
            area = place.square_metres(state.whole) * _share(counted, state, coverage)
        elif state.frame and (whole < typed or counted.excluded) and is_in_perspective(state.frame):
            ground = even_points(state.frame)
            area = typed * float((counted.contains(ground) & state.whole.contains(ground)).mean())
        elif typed and (counted.excluded or coverage):
            framed = _share(Scope(counted.frame), state, None)
            area = whole * _share(counted, state, coverage) / framed if framed else 0.0
        else:
            area = whole
        if area > 0:
            areas[photo_id] = float(f"{area:.6g}")
    return areas


def _share(scope: Scope, state: PhotoState, coverage: Coverage | None) -> float:
    cover = scope.cover((GRID, GRID), (state.size[0] / GRID, state.size[1] / GRID))
    return float((cover * coverage.share if coverage else cover).mean())

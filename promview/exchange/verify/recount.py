"""Works an export's counts out again from its model dots and its log, and compares every table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from promview.exchange.export.decisions import ExportedLog, decision_rows
from promview.exchange.export.ground import boundary_rows, share_of
from promview.exchange.export.layout import (
    Layout,
    counted_dots,
    dot_rows,
    group_of,
    per_area_cells,
    photo_cells,
    rounded_area,
)
from promview.exchange.export.options import Progress
from promview.exchange.export.package import (
    BOUNDARIES,
    COUNTS,
    DECISIONS,
    DOTS,
    FROZEN_DOTS,
    LOG,
    MANIFEST,
    MODEL_DOTS,
    OWN_GROUND,
    PHOTOS,
    TOTALS,
    WIDE,
    Disagreement,
    Package,
    Row,
    in_total,
    require_same,
)
from promview.survey.counting.results import dots_from, result_id
from promview.survey.details.fields import Details
from promview.survey.estimates.copies import COPY_OF, SAVED_FROM
from promview.survey.estimates.groupings import SURVEY
from promview.survey.estimates.tally import looked_for
from promview.survey.review.decisions import BeginRun, Frame, Model, SetDetails
from promview.survey.review.dots import Dot, positions
from promview.survey.review.state import NO_DATA, PhotoState
from promview.survey.statuses import FileStatus, PhotoStatus
from promview.survey.store.summaries import Tally

_RECOUNTED = (
    *("count", "model_count", "added", "removed", "relabelled_in", "relabelled_out", "confirmed"),
)
_NO_COUNT = PhotoStatus.UNCOUNTED, PhotoStatus.FAILED
_REPLAY = "the model's dots and the decisions"
_ROUNDING = 2e-4


class _Format1State(PhotoState):
    """Format 1 gave a photo any frame, and a count even where no ground was left in it."""

    why_no_ground = None

    def _set_frame(self, frame: Frame) -> None:
        self.frame = frame.area


def recount(package: Package, log: ExportedLog, progress: Progress) -> tuple[int, int]:
    """Returns how many photos and counted dots there are."""
    about, tables = package.about, package.tables
    photos = list(package.rows(PHOTOS))
    images = {photo["photo_id"]: photo["image"] for photo in photos}
    if not len(photos) == len(images) == len(set(images.values())):
        raise Disagreement(f"{PHOTOS} lists a photo twice.")
    require_same(
        DECISIONS, package.rows(DECISIONS), decision_rows(log, images, about.class_names), LOG
    )
    _check_runs(package, log)
    if about.format > 1:
        log.date_reviews({run.id: run.class_ids for run in about.runs})

    details = Details(log.live(SetDetails))
    layout = Layout(
        [each.name for each in package.about.classes],
        details.fields,
        areas=any(photo["area_m2"] for photo in photos),
        maps="latitude" in tables[DOTS],
        flights=OWN_GROUND in tables,
    )
    placed = list(layout.placed(details, photos).values())
    # Stand-ins do not say which visit came first, and format 1 numbered each plot's on their own.
    if about.coordinates != "exact" or about.format == 1:
        placed = [
            row | {"round": photo["round"]} for row, photo in zip(placed, photos, strict=True)
        ]
    require_same(PHOTOS, photos, placed, LOG)

    counts_of: dict[str, list[int | None]] = {}  # of the counted photos, by id
    kept = {(COPY_OF + p["image"], p["sha256"]) for p in photos if p["excluded"] is None}
    pictures = {SAVED_FROM + p["image"] for p in photos if p["excluded"] is None}
    by_photo = package.by_photo(COUNTS, DOTS, WIDE, MODEL_DOTS, *{FROZEN_DOTS} & tables.keys())
    shares = (
        {p["image"]: share_of(rows) for p, (rows,) in package.by_photo(OWN_GROUND)}
        if OWN_GROUND in tables
        else {}
    )
    for number, (photo, (counts, dots, wide, *model)) in enumerate(by_photo):
        if number % 20 == 0:
            progress(number / len(photos), "Counting again from the dots and decisions")
        state, is_copy = (
            _replay(package, log, photo, model[0], model[-1]).with_share(
                shares.get(photo["image"])
            ),
            (photo["excluded"], photo["sha256"]) in kept or photo["excluded"] in pictures,
        )
        _check_photo(package, photo, state, is_copy, counts, dots)
        require_same(WIDE, wide, [layout.wide_row(photo, counts)], COUNTS)
        if photo["count"] is not None:
            counts_of[photo["photo_id"]] = [in_total(row, "count") for row in counts]
    _check_totals(package, photos, counts_of, details)
    if BOUNDARIES in tables:
        require_same(BOUNDARIES, package.rows(BOUNDARIES), boundary_rows(package), DOTS)
    return len(photos), sum(photo["count"] or 0 for photo in photos)


def _check_runs(package: Package, log: ExportedLog) -> None:
    logged = {e.decision.run: e.decision.after for e in log.live(BeginRun)}
    for run in package.about.runs:
        model = Model(run.model.name, run.model.checksum)
        if logged.get(run.id, model if log.restored else None) != model:
            raise Disagreement(
                f"{MANIFEST}: the model {model.name} or its checksum is not the one in {LOG}."
            )
        if run.learnt_to and run.learnt_to != log.last_change:
            raise Disagreement(f"{MANIFEST}: the last decision learnt from is not that of {LOG}.")


def _replay(
    package: Package, log: ExportedLog, photo: Row, model: list[Row], frozen: list[Row]
) -> PhotoState:
    about, key = package.about, photo["photo_id"]
    class_ids = {name: key for key, name in about.class_names.items()}
    class_ids |= {each.name: each.id for each in about.classes}
    dots, frozen_dots = (
        [Dot(r["dot_id"], r["x"], r["y"], class_ids.get(r["class"], ""), "model") for r in rows]
        for rows in (model, frozen)
    )
    xy, labels = positions(frozen_dots), [dot.class_id for dot in frozen_dots]
    run = next((run for run in about.runs if run.id == photo["run"]), None)
    # A frozen dot's id is a hash of them all. Learning keeps a dot's id and place, or adds a dot.
    places, prefix = {dot.id: dot[1:3] for dot in frozen_dots}, f"{result_id(key, xy, labels)}-"
    follows = dots == frozen_dots or bool(run and run.learnt_to)
    follows &= all(d.id.startswith(prefix) and places.get(d.id, d[1:3]) == d[1:3] for d in dots)
    if not follows or frozen_dots != dots_from(key, xy, labels):
        raise Disagreement(
            f"{FROZEN_DOTS if follows and frozen is not model else MODEL_DOTS}, {photo['image']}: "
            "a dot was added, removed, moved or relabelled, so the dots do not match their ids."
        )
    size = photo["width"] or 0, photo["height"] or 0
    known = (*run.class_ids, *run.learnt_class_ids) if run else ()
    kind = PhotoState if about.format > 1 else _Format1State
    state = kind(size, dots, photo["reach"], log.of_photo(key), model_classes=known)
    state.frozen_dots = frozen_dots
    # An export does not hold a mosaic's mask, so only the lack of dots can be checked.
    if photo.get("reason") == NO_DATA and not counted_dots(state):
        state.why_no_ground = NO_DATA
    return state


def _check_photo(
    package: Package,
    photo: Row,
    state: PhotoState,
    is_copy: bool,
    counts: list[Row],
    dots: list[Row],
) -> None:
    image, about = photo["image"], package.about
    model = next((run.model.name for run in about.runs if run.id == photo["run"]), None)
    excluded = state.excluded or (photo["excluded"] if is_copy else None)
    has_count = photo["status"] not in _NO_COUNT and excluded is None
    standing = counted_dots(state) if has_count else []
    tallies = looked_for(state.as_whole()) if has_count else {}
    own_tallies = looked_for(state) if has_count and state.share else tallies
    if has_count and about.format == 1:
        flags = state.counted_flags.values()
        for each in about.classes:
            tallies.setdefault(each.id, Tally(unsure=sum(each.id in f.classes for f in flags)))

    columns = (*_RECOUNTED, "unsure", *["frozen_count"] * (about.format > 1))

    def count_rows() -> Iterator[Row]:
        for each in about.classes:
            row = {c: getattr(tallies.get(each.id), c, None) for c in columns}
            if about.format > 1:
                row["count_in_total"] = getattr(own_tallies.get(each.id), "count", None)
            yield {"class": each.name} | row | photo_cells(photo, row["count"])

    require_same(COUNTS, counts, count_rows(), _REPLAY)
    dots = [{"in_total": "yes"} | dot for dot in dots]
    require_same(DOTS, dots, dot_rows(image, state, standing, about.class_names), _REPLAY)
    total = len(standing) if has_count else None
    own = {"image": image, "count": total, "excluded": excluded, "model": model}
    require_same(PHOTOS, [photo], [own], _REPLAY)
    if photo["status"] not in _possible_statuses(state, photo):
        raise Disagreement(
            f"{COUNTS}, {image}: the status “{photo['status']}” does not follow from the decisions."
        )
    for row in counts:
        _check_interval(f"{COUNTS}, {image}", row, "count_low", "count_high")
        _check_per_area(package, COUNTS, row)
        raw, filtered = row["raw_count"], row["filtered_count"]
        if raw is not None and abs(max(raw - filtered, 0) - row["contested_mass"]) > _ROUNDING:
            raise Disagreement(
                f"{COUNTS}, {image}, {row['class']}: contested_mass is not raw less filtered."
            )


def _possible_statuses(state: PhotoState, photo: Row) -> tuple[str, ...]:
    """Which regions are contested is in the density, which an export does not hold."""
    if state.why_no_ground or (photo.get("file") == FileStatus.MISSING and not state.touched):
        return _NO_COUNT
    if state.fully_reviewed:
        return (
            (PhotoStatus.PARTLY_REVIEWED,) if state.counted_flags else (PhotoStatus.FULLY_REVIEWED,)
        )
    if state.full_reviews:
        return (PhotoStatus.PARTLY_REVIEWED,)
    if not photo["run"]:
        return _NO_COUNT
    return (
        (PhotoStatus.PARTLY_REVIEWED, PhotoStatus.CONTESTED_REVIEWED)
        if state.touched
        else (PhotoStatus.UNREVIEWED,)
    )


def _check_interval(where: str, row: Row, *ascending: str) -> None:
    values = [row[column] for column in ascending if row[column] is not None]
    if values != sorted(values):
        raise Disagreement(f"{where}, {row['class']}: {', '.join(ascending)} are out of order.")


def _check_per_area(package: Package, table: str, row: Row) -> None:
    require_same(table, [row], [row | per_area_cells(row, package.about.format)], "its area")


def _check_totals(
    package: Package, photos: list[Row], counts_of: Mapping[str, list[int | None]], details: Details
) -> None:
    classes = [each.name for each in package.about.classes]
    found: dict[str, dict[tuple[str, str], list[Row]]] = {SURVEY: {}}
    lacking: Counter[str] = Counter()
    for row in package.rows(TOTALS):
        groups = found.setdefault(row["grouping"], {})
        if row["photos"] or any(row[column] is not None for column in ("count", "estimate")):
            groups.setdefault((row["group"] or "", row["class"]), []).append(row)
        if row["grouping"] == SURVEY:
            lacking[row["class"]] += row["uncounted"]
        _check_interval(f"{TOTALS}, {row['group'] or SURVEY}", row, "low", "estimate", "high")
    wanted = sum(p["excluded"] is None or p.get("file") == FileStatus.ALTERED for p in photos)
    for kind, name in enumerate(classes if counts_of and package.about.format > 1 else ()):
        if lacking[name] != wanted - sum(each[kind] is not None for each in counts_of.values()):
            raise Disagreement(f"{TOTALS}, {name}: uncounted does not follow from {COUNTS}.")
    for grouping, groups in found.items():
        members: dict[str, dict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for photo in photos:
            if photo["photo_id"] in counts_of:
                members[group_of(grouping, photo, details)][photo["round"]].append(photo)
        where = f"{TOTALS}, by {grouping}"
        for group, rounds in members.items():
            for kind, name in enumerate(classes):
                rows = groups.pop((group, name), [])
                sums = (
                    _summed([(photo, counts_of[photo["photo_id"]][kind]) for photo in each])
                    for _, each in sorted(rounds.items())
                )
                expected = [{"group": group, "class": name} | row for row in sums if row["photos"]]
                require_same(where, rows, expected, COUNTS)
                for row in rows:
                    _check_per_area(package, TOTALS, row)
        for rows in groups.values():
            require_same(where, rows, [], COUNTS)


def _summed(counts: list[tuple[Row, int | None]]) -> Row:
    areas = [in_total(photo, "area_m2") for photo, count in counts if count is not None]
    area = rounded_area(sum(areas) if None not in areas and any(areas) else None)
    return {"count": sum(count or 0 for _, count in counts), "photos": len(areas), "area_m2": area}

"""Writes an export's tables from a survey, one photo at a time."""

from collections.abc import Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import cast

import msgspec

from promview import __version__
from promview.exchange.export import about, ground
from promview.exchange.export import package as names
from promview.exchange.export.about import FORMAT_VERSION, About
from promview.exchange.export.answers import write_answers
from promview.exchange.export.decisions import ExportedLog, decision_rows
from promview.exchange.export.layout import (
    Layout,
    counted_dots,
    dot_row,
    dot_rows,
    group_of,
    per_area_cells,
    photo_cells,
    rounded_area,
)
from promview.exchange.export.options import ExportOptions, Progress, stage
from promview.exchange.export.package import Package, Row
from promview.exchange.export.public_log import write_log
from promview.exchange.export.redaction import Redaction
from promview.exchange.export.saved_options import saved_options
from promview.exchange.tables import answers
from promview.exchange.tables.counts import CountRows
from promview.exchange.tables.csv_files import table_writer, write_table
from promview.survey.counting import scales
from promview.survey.details import overlaps
from promview.survey.details.fields import Details, read_details
from promview.survey.details.photo_areas import whole_and_own_areas
from promview.survey.estimates.groupings import SURVEY
from promview.survey.estimates.totals import Total, Totals
from promview.survey.files.merging import agreement_of
from promview.survey.review.decide import common_frame
from promview.survey.review.decisions import Change, DefineMeasure, Merge, SetDetails
from promview.survey.store.photo_table import Only, Photo
from promview.survey.survey import Run, Survey


def write_tables(
    survey: Survey, folder: Path, options: ExportOptions, progress: Progress
) -> Package:
    survey.refresh()
    redaction = Redaction(survey, options.protection)
    images = {photo.id: redaction.images[photo.path] for photo in survey.photos}

    progress(0, "Writing the decisions")
    entries, head = write_log(folder / names.LOG, survey, redaction)
    with (folder / names.LOG).open("rb") as file:
        log = ExportedLog(file, survey.id)
        details, areas = Details(log.live(SetDetails)), whole_and_own_areas(survey)
        defined = [entry.decision for entry in log.live(DefineMeasure)]
        maps = not redaction.protection.is_on and bool(survey.photos.where(Only.MAPS))
        maps |= redaction.protection.coordinates != "none" and bool(
            survey.store.footprints.in_metres()
        )
        flights, boundaries = (
            survey.store.footprints.flights(),
            ground.BoundaryTable(survey, redaction),
        )
        classes = [each.name for each in survey.classes]
        layout = Layout(
            classes,
            details.fields,
            areas=bool(areas),
            maps=maps,
            flights=bool(flights),
            boundaries=bool(boundaries.rows),
        )
        if learnt := _learnt(survey):
            layout.tables[names.FROZEN_DOTS] = layout.tables[names.MODEL_DOTS]
        rows = decision_rows(log, images, survey.class_table.names())
        write_table(folder / names.DECISIONS, list(layout.tables[names.DECISIONS]), rows)

    photos = [
        {"photo_id": p.id, "image": p.path, "captured_at": p.captured_at, "excluded": p.excluded}
        for p in survey.photos
    ]
    private_details = read_details(survey)
    private, public = layout.placed(private_details, photos), layout.placed(details, photos)
    numbers: dict[str, int] = {}
    for key, row in public.items():
        row |= {"image": images[key], "round": private[key]["round"]}
        row["area_m2"], row["area_in_total_m2"] = areas.get(key, (None, None))
        row["flight"] = (
            numbers.setdefault(flights[key], len(numbers) + 1) if key in flights else None
        )
    _write_photos(survey, folder, layout, public, boundaries, redaction, stage(progress, 0, 0.8))

    progress(0.8, "Working out the totals")
    totals = Totals(survey)
    withheld = {field for field in private_details.fields if not redaction.shows_field(field)}
    groupings = [each for each in totals.groupings if each == SURVEY or each not in withheld]
    groups = {
        (by, group_of(by, row, private_details)): group_of(by, public[key], details)
        for key, row in private.items()
        for by in groupings
    }
    rows = (_total(total, groups, redaction) for by in groupings for total in totals.by(by))
    write_table(folder / names.TOTALS, list(layout.tables[names.TOTALS]), rows)
    told = _about(survey, options, redaction, entries, head)
    told.runs = [msgspec.structs.replace(run, **learnt.get(run.id, {})) for run in told.runs]
    told.spot_check_methods = totals.methods()
    package = Package(folder, told, layout.tables | answers.TABLES)
    write_answers(package, details, defined, totals.check, stage(progress, 0.85, 1))
    return package


def _learnt(survey: Survey) -> dict[str, Row]:
    """What there is to say of the latest run's learning, by its id. All of its photos share it."""
    run = survey.run()
    for photo in survey.store.results.sample(run.id, 1) if run else ():
        if run and (state := survey.state(photo)).learnt:
            (last,), new = survey.log.latest(1, Change), state.model_classes[len(run.classes) :]
            return {run.id: {"learnt_to": last.id, "learnt_class_ids": tuple(new)}}
    return {}


def _about(
    survey: Survey, options: ExportOptions, redaction: Redaction, entries: int, head: str
) -> About:
    merges, frame = list(survey.log.live(Merge)), common_frame(survey)
    runs, notes = survey.runs(), overlaps.notes(survey, redaction.images.__getitem__)
    scientific = options.scientific_names
    return About(
        format=FORMAT_VERSION,
        version=__version__,
        survey_id=survey.id,
        title=redaction.title(options.title.strip(), saved_options(survey).title),
        exported_at=datetime.now(UTC).isoformat(timespec="seconds"),
        exported_by=options.author.strip() or survey.reviewer,
        licence=options.licence,
        coordinates=redaction.protection.coordinates,
        blurred_within_m=redaction.blur.uncertainty,
        frame=frame.corners if frame else None,
        agreement=agreement_of(merges).text() if merges else "",
        ground_counted_twice=bool(notes),
        overlap_notes=tuple(notes),
        log_entries=entries,
        log_head=head,
        classes=[
            about.Class(c.id, c.name, c.colour, scientific.get(c.name, c.scientific_name))
            for c in survey.classes
        ],
        class_names=survey.class_table.names(),
        runs=[_run(run, redaction, scales.told(survey, run.id)[0]) for run in runs],
    )


def _run(run: Run, redaction: Redaction, scale: str) -> about.Run:
    # By way of JSON, where the NaN of a figure that could not be measured becomes null.
    model = msgspec.json.decode(msgspec.json.encode(run.card), type=about.Model)
    if (name := redaction.model(model.name)) != model.name:
        model = about.Model(name, model.checksum, model.classes, calibration=model.calibration)
    model.summary, model.trained_on = map(
        redaction.without_paths, (model.summary, model.trained_on)
    )
    choice = run.choice
    return about.Run(
        run.id,
        model,
        run.card.unit,
        choice.object_size,
        choice.densities is not None,
        run.classes,
        scale=scale,
    )


def _write_photos(
    survey: Survey,
    folder: Path,
    layout: Layout,
    placed: Mapping[str, Row],
    boundaries: ground.BoundaryTable,
    redaction: Redaction,
    progress: Progress,
) -> None:
    count_rows, class_names = CountRows(survey, redaction), survey.class_table.names()
    with ExitStack() as files:
        write = {
            table: files.enter_context(table_writer(folder / table, list(layout.tables[table])))
            for table in layout.tables.keys() - {names.TOTALS, names.DECISIONS}
        }
        for photo in survey.photos:
            if photo.position % 20 == 0:
                progress(photo.position / len(placed), "Writing the counts and dots")
            state, image = survey.state(photo.id), placed[photo.id]["image"]
            row = placed[photo.id] | count_rows.photo_cells(photo) | _file_cells(photo)
            dots = counted_dots(state) if photo.has_count else []
            row |= {
                "image": image,
                "reach": state.dots.reach,
                "count": len(dots) if photo.has_count else None,
            }
            counts: list[Row] = [
                each | photo_cells(row, cast(int | None, each["count"]))
                for each in count_rows.of_photo(photo)
            ]
            for each in counts:
                each |= per_area_cells(each)
                write[names.COUNTS](each)
            write[names.PHOTOS](row)
            write[names.WIDE](layout.wide_row(row, counts))
            for dot in state.dots.model:
                write[names.MODEL_DOTS](dot_row(image, dot, class_names))
            for dot in state.frozen_dots if names.FROZEN_DOTS in write else ():
                write[names.FROZEN_DOTS](dot_row(image, dot, class_names))

            rows, places = (
                dot_rows(image, state, dots, class_names),
                ground.dot_places(survey, photo, dots, redaction),
            )
            for dot, each, place in zip(dots, rows, places, strict=True):
                write[names.DOTS](each | place | {"boundaries": boundaries.holding(photo.id, dot)})
            for each in ground.share_rows(image, state.share):
                write[names.OWN_GROUND](each)
        for each in boundaries.rows:
            write[names.BOUNDARIES](each)


def _file_cells(photo: Photo) -> Row:
    unfamiliar = None if photo.strangeness is None else ("no", "yes")[photo.strangeness > 1]
    facts = {name: getattr(photo, name) for name in ("sha256", "bytes", "width", "height", "run")}
    facts["file"] = photo.file.value
    return facts | {"unfamiliar": unfamiliar}


def _total(total: Total, groups: Mapping[tuple[str, str], str], redaction: Redaction) -> Row:
    """`groups` gives each group's name as the export may show it."""
    row = {k: round(v, 4) if isinstance(v, float) else v for k, v in vars(total).items()} | {
        "group": groups[total.grouping, total.group],
        "visit": redaction.visit_label(total.visit),
        "class": total.class_name,
        "area_m2": rounded_area(total.area_m2),
    }
    return row | per_area_cells(row)

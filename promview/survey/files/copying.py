"""Taking into a survey what another copy of it holds, for merging and for restoring."""

from collections.abc import Mapping, Sequence
from typing import Any

from promview.survey.counting.results import Result
from promview.survey.files.photo_files import FACTS, describe
from promview.survey.review.decisions import (
    SHARING,
    Decision,
    DefineClass,
    Replayed,
    Review,
    SurveyClass,
    UndoOrRedo,
)
from promview.survey.store.log import Entry, undone_steps
from promview.survey.store.results import RunRow
from promview.survey.survey import Run, Survey

Row = Mapping[str, Any]  # of one of the survey's tables, by column


def copy_run(survey: Survey, row: RunRow) -> None:
    """Add a run, and the classes of its model."""
    run = Run.of(row)
    survey.store.runs.add(row)
    for class_id, name in zip(run.classes, run.card.classes, strict=True):
        survey.class_table.add(class_id, name, run.card.scientific_names.get(name, ""))


def copy_photo(survey: Survey, photo: Row) -> None:
    """Add a row of the photos table, or its facts where this copy has not read the file."""
    survey.photos.insert(photo["id"], len(survey.photos), photo["path"])
    if survey.photos[photo["id"]].sha256 is None:
        describe(survey, photo["id"], {column: photo.get(column) for column in FACTS})


def copy_result(survey: Survey, photo: Row, result: Result) -> None:
    survey.store.results.put(photo["id"], photo["run"], result.packed, result.candidates)
    survey.photos.update(photo["id"], strangeness=result.strangeness)
    survey.invalidate(photo["id"])


def copy_entries(survey: Survey, entries: Sequence[Entry[Decision]]) -> None:
    """Append entries as they are, and do what they did where they were made."""
    photos: set[str | None] = set()
    steps = set()  # that were undone or redone
    for entry in entries:
        survey.log.insert(entry)
        match entry.decision:
            case UndoOrRedo(step=step):
                steps.add(step)
            case DefineClass(after=SurveyClass() as defined):
                survey.class_table.put(defined)
            case DefineClass(before=SurveyClass() as removed):
                survey.class_table.release(removed.id)
            case Replayed():
                photos.add(entry.photo)
    if any(entry.is_a(Review) and "classes" not in entry.body for entry in entries):
        survey.log.date_reviews()
    undone = undone_steps(survey.log.live(UndoOrRedo)) if steps else set()
    for step in steps:
        survey.log.close_step(step, step in undone)
        photos |= {entry.photo for entry in survey.log.of_step(step) if entry.is_a(Replayed)}
    if steps or any(entry.is_a(*SHARING) for entry in entries):
        survey.share_again([None])
    for photo in photos:
        if photo is None or survey.photos.get(photo):
            survey.invalidate(photo)

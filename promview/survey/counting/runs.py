"""Model runs in the survey file: what is left to count, and storing what comes back."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from promview.errors import PromviewError
from promview.models.cards.card import Card
from promview.models.counters.counter import Choice
from promview.models.counters.scale_finding import PhotoScale
from promview.survey.counting import scales
from promview.survey.counting.results import Result
from promview.survey.review.decide import common_frame
from promview.survey.review.decisions import BeginRun, DropClass, Exclude, Frame, Judgement, Model
from promview.survey.review.scope import Scope
from promview.survey.store.log import new_id
from promview.survey.store.photo_table import Only
from promview.survey.survey import Run, Survey


@dataclass(frozen=True)
class Job:
    photo: str
    path: str
    scope: Scope
    described: bool = True  # whether learning may follow, and so will want descriptions
    scale: PhotoScale | None = None  # until it is found


@dataclass(frozen=True)
class Outcome:
    photo: str
    facts: dict[str, Any] = field(default_factory=dict)
    result: Result | None = None
    error: str | None = None


def latest_choice(survey: Survey) -> Choice:
    run = survey.run()
    if run is None:
        raise PromviewError("No model has counted this survey yet. Choose one.")
    return run.choice


def unfinished(survey: Survey) -> bool:
    """Whether the latest run was stopped, or photos were added since. Failures do not count."""
    run = survey.run()
    return bool(run and survey.photos.any_untried_by(run.id))


def jobs(survey: Survey, *, again: bool) -> list[Job]:
    """Every photo, or those that the latest run has not counted, failed ones included."""
    table, latest = survey.photos, survey.setting("run")
    photos = table.where(Only.PRESENT) if again else table.not_counted_by(latest, Only.PRESENT)
    common = Scope(common_frame(survey))
    special = {entry.photo for entry in survey.log.live(Frame, Exclude)}
    known = {} if again else scales.of_latest_run(survey)
    return [
        Job(
            photo.id,
            photo.path,
            survey.state(photo.id).whole_scope if photo.id in special else common,
            scale=known.get(photo.id),
        )
        for photo in photos
    ]


def begin_run(survey: Survey, choice: Choice | None, card: Card) -> str:
    """Start a run, or (with None) go on with the latest. Returns its id."""
    latest = survey.run()
    if choice is None:
        if latest is None or latest.card.checksum != card.checksum:
            raise PromviewError(
                f"The model {card.name} is not the one that began counting this survey. "
                "Count the survey again to use it; your decisions are kept."
            )
        return latest.id
    table, classes = survey.class_table, list[str]()
    with survey.step():
        for name in card.classes:
            classes.append(table.find(name) or table.new_id(name))
            table.add(classes[-1], name, card.scientific_names.get(name, ""))
        if len(set(classes)) < len(classes):
            names = ", ".join(card.classes)
            raise PromviewError(f"Two of the model's classes have one name: {names}.")
        if survey.dropped.issuperset(classes):  # or the chosen model would count nothing
            for class_id in classes:
                survey.record(DropClass(class_id, False), undoable=False)
        run = Run(new_id(), _from_anywhere(choice), card, tuple(classes))
        survey.store.runs.add(run.row())
        survey.set_setting("run", run.id)
        before = Model(latest.card.name, latest.card.checksum) if latest else None
        survey.record(BeginRun(run.id, before, Model(card.name, card.checksum), choice.object_size))
    return run.id


def _from_anywhere(choice: Choice) -> Choice:
    """The same choice, whichever folder promview is started in next time."""
    model = Path(choice.model)
    is_path = model.exists() and (model.is_file() or choice.model != model.name)
    return replace(
        choice,
        model=str(model.resolve()) if is_path else choice.model,
        densities=choice.densities and str(Path(choice.densities).resolve()),
    )


def store(survey: Survey, run_id: str, outcome: Outcome) -> None:
    """A failure leaves the photo's earlier result, and every decision, as they were."""
    photo, result, error = survey.photos[outcome.photo], outcome.result, outcome.error
    if photo.run == run_id:  # a merge has brought this result meanwhile
        return
    with survey.step():
        altered = result and photo.sha256 not in (None, outcome.facts["sha256"])
        if altered and any(survey.log.of_photo(photo.id, Judgement)):
            result, error = None, f"{photo.path} has been altered since it was reviewed."
        if result:
            survey.store.results.put(photo.id, run_id, result.packed, result.candidates)
            survey.update_photo(photo.id, strangeness=result.strangeness, **outcome.facts)
        else:
            survey.photos.update(photo.id, tried_run=run_id, error=error)
        survey.invalidate(photo.id)

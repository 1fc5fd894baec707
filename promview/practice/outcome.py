"""How the practice survey's counts compare with the truth, which is known because it is drawn."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

from promview.geometry import match
from promview.photos.labels import LabelledPhoto
from promview.survey.estimates.totals import Total, Totals
from promview.survey.learning.descriptions import UNNAMED
from promview.survey.review import queue
from promview.survey.review.dots import positions
from promview.survey.store.summaries import Tally
from promview.survey.survey import Survey
from promview.wording import counted, interval


@dataclass
class Score:
    """One class. Errors are summed quadrat by quadrat, so too many and too few do not cancel."""

    true_count: int = 0
    model_count: int = 0  # before any learning
    count: int = 0
    model_error: int = 0
    error: int = 0


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, Score]
    intervals: dict[str, str]  # from spot checks, by class name
    findings: list[str]  # sentences

    @classmethod
    def of(cls, survey: Survey, truth: Sequence[LabelledPhoto]) -> "Outcome":
        by_class, totals = scores(survey, truth), Totals(survey).by()
        checked = [t for t in totals if t.low is not None and t.class_name in by_class]
        findings = [verdict(overall(by_class)), *_naming(survey, truth), _checks(checked, by_class)]
        if still_open := queue.progress(survey).open:
            findings.append(
                f"The queue still holds {counted(still_open, 'region')}. On your own photos, go on "
                "until corrections are rare, then spot check to the precision that you need."
            )
        return cls(by_class, {t.class_name: interval(t.low, t.high) for t in checked}, findings)


def scores(survey: Survey, truth: Sequence[LabelledPhoto]) -> dict[str, Score]:
    """By class name, over whatever the survey counts: inside its frames, outside its exclusions."""
    names, ids = {each.id: each.name for each in survey.classes}, _class_ids(survey, truth)
    found: dict[str, Score] = defaultdict(Score)
    for photo, known in _counted(survey, truth):
        inside = compress(known.classes, survey.state(photo).scope.contains(known.xy))
        true_counts, tallies = Counter(ids[name] for name in inside), survey.tallies(photo)
        for class_id in dict.fromkeys([*names, *true_counts]):
            tally, true_count = tallies.get(class_id, Tally()), true_counts[class_id]
            score = found[names.get(class_id, class_id)]
            score.true_count += true_count
            score.model_count += tally.frozen_count
            score.count += tally.count
            score.model_error += abs(tally.frozen_count - true_count)
            score.error += abs(tally.count - true_count)
    return dict(found)


def overall(by_class: dict[str, Score]) -> Score:
    columns = zip(*(vars(score).values() for score in by_class.values()), strict=True)
    return Score(*map(sum, columns))


def verdict(score: Score) -> str:
    before, after = score.model_error, score.error
    among = f"among {score.true_count:,} flower heads"
    if after < before:
        share = 1 - after / before
        return (
            f"Your review cut the counting error by {share:.0%}: from {before} to {after}, {among}."
        )
    if after > before:
        return f"The counting error rose with your review: from {before} to {after}, {among}."
    return f"The counts are the same as the model’s, which is out by {after} {among}."


def _naming(survey: Survey, truth: Sequence[LabelledPhoto]) -> Iterator[str]:
    called, ids = _called(survey, truth), _class_ids(survey, truth)
    drawn = sum(each.total() for each in called.values())
    named = {each: ids[each] for each in called if ids[each] != UNNAMED and called[each][ids[each]]}
    if right := sum(called[species][class_id] for species, class_id in named.items()):
        yield (
            f"With {counted(len(named), 'name')}, you named {right:,} of the {drawn:,} flowers "
            "that the model has no name for."
        )
    elif drawn:
        yield f"{drawn:,} flowers still have no name. The Grid page sorts them into groups."


def _checks(checked: list[Total], by_class: dict[str, Score]) -> str:
    if not checked:
        return "Without spot checks, you could not have known how far out: totals have no interval."
    true = {each.class_name: by_class[each.class_name].true_count for each in checked}
    held = sum((each.low or 0) <= true[each.class_name] <= (each.high or 0) for each in checked)
    most = max(checked, key=lambda each: true[each.class_name])
    return (
        f"Your spot checks put {most.class_name} at {interval(most.low, most.high)}, and "
        f"{true[most.class_name]:,} were drawn. The truth lies inside {held} of your "
        f"{counted(len(checked), 'interval')}."
    )


def _counted(survey: Survey, truth: Sequence[LabelledPhoto]) -> list[tuple[str, LabelledPhoto]]:
    labelled = {photo.name: photo for photo in truth}
    return [(p.id, labelled[p.path]) for p in survey.photos if p.has_count and p.path in labelled]


def _known(survey: Survey) -> dict[str, str]:
    """The labels use the model's names, which the surveyor may since have changed."""
    run = survey.run()
    return dict(zip(run.card.classes, run.classes, strict=True)) if run else {}


def _called(survey: Survey, truth: Sequence[LabelledPhoto]) -> dict[str, Counter[str | None]]:
    """The classes of the dots on each species that the model lacks. None is for no dot."""
    called: dict[str, Counter[str | None]] = defaultdict(Counter)
    known = _known(survey)
    for photo, drawn in _counted(survey, truth):
        state = survey.state(photo)
        dots = state.dots.all()
        pairs = dict(zip(*match(drawn.xy, positions(dots), 2 * state.dots.reach), strict=True))
        for head in state.scope.contains(drawn.xy).nonzero()[0]:
            if (species := drawn.classes[head]) not in known:
                called[species][dots[pairs[head]].class_id if head in pairs else None] += 1
    return called


def _class_ids(survey: Survey, truth: Sequence[LabelledPhoto]) -> dict[str, str]:
    """By the labels' names. A species that the model lacks is whatever the surveyor called it."""
    known = _known(survey)
    unnamed = UNNAMED if UNNAMED in known.values() else None
    ids = {name: known.get(name) or unnamed or name for photo in truth for name in photo.classes}
    votes = Counter(
        {
            (species, class_id): count
            for species, classes in _called(survey, truth).items()
            for class_id, count in classes.items()
            if class_id and class_id not in known.values()
        }
    )
    named: dict[str, str] = {}
    for (species, class_id), _ in votes.most_common():
        if class_id not in named.values():  # one name cannot be right for two species
            named.setdefault(species, class_id)
    return ids | named

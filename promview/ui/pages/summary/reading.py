"""All that the summary shows of one grouping, read on a thread."""

from collections import Counter
from dataclasses import dataclass

from promview.exchange.export.ground import BoundaryTable
from promview.exchange.export.redaction import Redaction
from promview.exchange.tables.answers import BOUNDARY, boundary_answers
from promview.survey.details import overlaps
from promview.survey.details.fields import PLOT, SITE
from promview.survey.estimates.answers import Answer
from promview.survey.estimates.groupings import SURVEY, Counts, Group
from promview.survey.estimates.measures import Measure
from promview.survey.estimates.review_time import Moment, precision_history
from promview.survey.estimates.telling import latest_round
from promview.survey.estimates.totals import AimProgress, Totals
from promview.survey.protection import Protection
from promview.survey.review.decisions import Boundary
from promview.survey.statuses import Quantity
from promview.survey.store.summaries import Pair
from promview.survey.survey import Survey

_ROWS_IN_SIGHT = 12


@dataclass(frozen=True)
class Summary:
    groupings: list[str]
    grouping: str
    measures: list[Measure]
    whole: dict[Quantity, list[Answer]]
    groups: dict[Quantity, list[Answer]]  # empty for the grouping of the whole survey
    checks: dict[tuple[str, Group], tuple[int, int]]  # answered and skipped, by grouping and group
    notes: list[str]
    advice: str  # on how to get at change, where visits may have been added up
    progress: AimProgress | None
    corrections: Counter[Pair]
    contests: Counter[Pair]
    history: list[Moment]

    @property
    def usual_round(self) -> int | None:
        """The latest visit, where it has most groups and all visits would not fit on the page."""
        rows = {(each.group, each.round) for each in self.groups[Quantity.TOTAL]}
        latest = latest_round(self.whole[Quantity.TOTAL])
        has_most = 2 * sum(number == latest for _, number in rows) > len(dict(rows))
        return latest if has_most and len(rows) > _ROWS_IN_SIGHT else None


def read_summary(survey: Survey, wanted: str | None) -> Summary:
    """Unless a grouping is `wanted` that the survey has, by the most telling one."""
    totals, drawn = Totals(survey), any(survey.log.live(Boundary))
    answers = totals.answers
    groupings = list(dict.fromkeys([*totals.groupings, *[BOUNDARY] * drawn]))
    grouping = next(g for g in (wanted or PLOT, BOUNDARY, SITE, SURVEY) if g in groupings)
    whole, groups = ({quantity: list[Answer]() for quantity in Quantity} for _ in range(2))
    for answer in answers.by(SURVEY, *Quantity):
        whole[answer.quantity].append(answer)
    if grouping not in totals.groupings:
        rows = BoundaryTable(survey, Redaction(survey, Protection())).rows
        own = boundary_answers(rows, answers.measures.all)
    else:
        own = answers.by(grouping, *Quantity) if grouping != SURVEY else []
    for answer in own:
        groups[answer.quantity].append(answer)
    return Summary(
        groupings,
        grouping,
        answers.measures.all,
        whole,
        groups,
        {
            (by, group): checks
            for by in (() if answers.is_empty else {SURVEY, grouping} & {*totals.groupings})
            for group, checks in totals.checks(by).items()
        },
        [*overlaps.notes(survey), *_lacking(answers.counts), *answers.notes],
        _on_visits(answers.counts),
        totals.progress(),
        survey.summaries.corrections(),
        survey.summaries.contests(),
        precision_history(survey, totals.precision),
    )


def _lacking(counts: Counts) -> list[str]:
    photos = sum(not photo.has_count for photo in counts.photos)
    return [f"Photos with no count, which are in no total: {photos:,}."] * bool(photos)


def _on_visits(counts: Counts) -> str:
    if counts.repeated or PLOT in counts.groupings or "date" not in counts.groupings:
        return ""
    days = sum(bool(group.name) for group in counts.grouped("date").groups)
    return (
        f"These totals add up photos from {days:,} days. If you visited the same plots again, name "
        "them under Survey > Details to see what changed."
    ) * (days > 1)

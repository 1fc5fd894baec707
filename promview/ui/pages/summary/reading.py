"""All that the summary shows of one grouping, read on a thread."""

from collections import Counter
from dataclasses import dataclass

from promview.survey.details.fields import PLOT, SITE
from promview.survey.estimates.answers import Answer
from promview.survey.estimates.groupings import SURVEY, Counts, Group
from promview.survey.estimates.measures import Measure
from promview.survey.estimates.review_time import Moment, precision_history
from promview.survey.estimates.telling import latest_round
from promview.survey.estimates.totals import AimProgress, Totals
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


def read_summary(survey: Survey, grouping: str | None) -> Summary:
    """Without a grouping that the survey has, by plot or else by site, if it has those."""
    totals = Totals(survey)
    answers = totals.answers
    grouping = next(
        each
        for each in (grouping, *[PLOT] * (not grouping), SITE, SURVEY)
        if each in totals.groupings
    )
    assert grouping
    return Summary(
        totals.groupings,
        grouping,
        answers.measures.all,
        {each: answers.by(SURVEY, each) for each in Quantity},
        {each: answers.by(grouping, each) if grouping != SURVEY else [] for each in Quantity},
        {
            (by, group): checks
            for by in (() if answers.is_empty else {SURVEY, grouping})
            for group, checks in totals.checks(by).items()
        },
        [*_lacking(answers.counts), *answers.notes],
        totals.progress(),
        survey.summaries.corrections(),
        survey.summaries.contests(),
        precision_history(survey, totals.precision),
    )


def _lacking(counts: Counts) -> list[str]:
    photos = sum(not photo.has_count for photo in counts.photos)
    return [f"Photos with no count, which are in no total: {photos:,}."] * bool(photos)

"""How often the reviewer still corrects anything, and whether the queue is worth going on with."""

from dataclasses import dataclass

from promview.survey.learning.history import latest_answers
from promview.survey.review import queue
from promview.survey.survey import Survey

RUN = 10  # answers in each rate
_DECISIONS = 200
_JUDGED_ON = 30  # answers
_FEW = 3  # corrections among those


@dataclass(frozen=True)
class Outlook:
    rates: list[float]  # corrections for each answer, in runs of ten that end with the latest
    move_on: bool  # to spot checks
    text: str


def outlook(survey: Survey) -> Outlook:
    corrected = [each.model != each.person for each in latest_answers(survey, _DECISIONS)]
    starts = range(len(corrected) % RUN, len(corrected), RUN)
    rates = [sum(corrected[start : start + RUN]) / RUN for start in starts]
    last = corrected[-_JUDGED_ON:]
    text = f"You corrected {sum(last)} of the last {len(last)}." if len(last) >= RUN else ""
    if corrected and not queue.progress(survey).open:
        return Outlook(rates, True, "The queue is done. Spot checks will measure what is left.")
    if len(last) == _JUDGED_ON and sum(last) <= _FEW:
        return Outlook(
            rates, True, "Few corrections now. Spot checks are a better use of your time."
        )
    return Outlook(rates, False, text)

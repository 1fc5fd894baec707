"""Applying what a survey's answers teach, here and now."""

from collections.abc import Callable
from contextlib import suppress

from promview.arrays import Floats
from promview.survey.learning.refitting import Refitting, has_learnt
from promview.survey.review.decisions import Change
from promview.survey.survey import Survey

# Told the share that is done and the step in hand. It may raise, to cancel.
Progress = Callable[[float, str], object]


class CatchingUp:
    """Remembers what it has studied, for a caller that catches up again and again."""

    def __init__(self, survey: Survey) -> None:
        from promview.survey.learning.worker import Worker  # too slow for launch

        self._survey, self._refitting, self._worker = survey, Refitting(survey), Worker()
        self.wanted: dict[str, Floats] = {}  # places by photo, to be described before all else

    def catch_up(self, *, dots_only: bool = False, progress: Progress | None = None) -> None:
        steps, reply = self._refitting.steps(dots_only, self.wanted), None
        with suppress(StopIteration):
            while True:
                task = steps.send(reply)
                if progress:
                    progress(*self._refitting.progress)
                reply = task(self._worker)
        self._survey.refresh()


def catch_up(survey: Survey, *, dots_only: bool = False, progress: Progress | None = None) -> None:
    """`dots_only` is enough for counts and exports, and may leave the queue's order as it is."""
    if not dots_only or _counts_may_change(survey):
        CatchingUp(survey).catch_up(dots_only=dots_only, progress=progress)


def _counts_may_change(survey: Survey) -> bool:
    """Not without answers, and not once a person has counted every class in every photo.

    But learnt dots must all follow one lesson, which an export names.
    """
    if any(has_learnt(survey, photo) for photo in survey.store.results.refitted()):
        return True
    if not survey.log.latest(1, Change):
        return False
    survey.refresh()
    exact = {
        (photo, class_id) for photo, class_id, _, sure, *_ in survey.summaries.counts() if sure
    }
    photos, classes = (photo.id for photo in survey.photos if photo.has_count), survey.classes
    return any((photo, each.id) not in exact for photo in photos for each in classes)

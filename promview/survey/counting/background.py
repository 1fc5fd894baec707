"""Counting in a child process, so that the caller never waits and never imports torch."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from promview.errors import PromviewError
from promview.models.cards.card import Card
from promview.models.counters.counter import Choice
from promview.processes import Send, give_way
from promview.survey.counting import scales
from promview.survey.counting.runs import Job, Outcome, begin_run, jobs, latest_choice, store
from promview.survey.counting.worker import Worker, take_errands
from promview.survey.survey import Survey

Source = Choice | Callable[[], Choice]  # a model, or what makes one in the child


class _Opened(NamedTuple):
    choice: Choice
    card: Card


class _Scaled(NamedTuple):
    found: scales.Scales


class Counting:
    """Counts every photo with `choice`, or (with None) what the latest run has left.

    Call `poll` from the survey's thread until `finished`. The survey is untouched until the
    model has loaded.
    """

    def __init__(
        self,
        survey: Survey,
        choice: Source | None = None,
        first: str = "",
        worker: Worker | None = None,
    ) -> None:
        """Counting starts at the photo with the id `first`. It takes a `worker` over."""
        self._survey, self._again = survey, choice is not None
        todo = jobs(survey, again=choice is not None)
        start = next((i for i, job in enumerate(todo) if job.photo == first), 0)
        self.total, self.done, self.failed = len(todo), 0, 0
        self.finished = False
        self._run = ""
        self._began = 0.0
        source, folder = choice or latest_choice(survey), survey.folder
        self._worker = worker or Worker()
        self.errand = self._worker.errand
        usual = 1.0 if self._again else scales.usual_factor(survey)
        self._worker.do(partial(_count, source, folder, todo[start:] + todo[:start], usual))
        self._messages = self._worker.messages

    @property
    def has_begun(self) -> bool:
        return bool(self._run)

    @property
    def seconds_left(self) -> float | None:
        if not self.done:
            return None
        return (time.monotonic() - self._began) / self.done * (self.total - self.done)

    def poll(self, seconds: float = 0.01) -> None:
        """Store finished photos for about this long. Raises PromviewError if counting broke off."""
        if self.finished or self._messages.empty():
            return
        deadline = time.monotonic() + seconds
        try:
            with self._survey.step():
                while not isinstance(message := self._messages.get(), PromviewError):
                    self._take(message)
                    if self._messages.empty() or time.monotonic() > deadline:
                        break
            if isinstance(message, PromviewError) and not (self._run and self.done == self.total):
                raise message
        except BaseException:
            self.cancel()
            raise
        if self.done == self.total:
            self.cancel()

    def _take(self, message: object) -> None:
        if isinstance(message, _Opened):
            choice = message.choice if self._again else None
            self._run = begin_run(self._survey, choice, message.card)
            self._began = time.monotonic()
        elif isinstance(message, _Scaled):
            scales.keep(self._survey, message.found)
        elif isinstance(message, Outcome):
            store(self._survey, self._run, message)
            self.done += 1
            self.failed += message.error is not None

    def cancel(self) -> None:
        """Stop now. Photos that are stored stay, and a later Counting goes on from there."""
        self.finished = True
        self._worker.stop()


def _count(source: Source, folder: Path, todo: list[Job], usual: float, send: Send) -> None:
    from promview.models.cards.catalogue import open_counter
    from promview.models.counters.scale_finding import is_taught_on
    from promview.survey.counting.jobs import count_photos, with_scales

    choice = source if isinstance(source, Choice) else source()
    counter = open_counter(choice)
    send(_Opened(choice, counter.card))
    take_errands(send)

    def find_scales() -> list[Job]:
        ready, found = with_scales(counter, folder, todo, usual)
        send(_Scaled(found))
        return ready

    # The surveyor waits for the first photo, and reviews while the others are counted. One that
    # was pointed at is at the model's own scale, so it need not wait for the others' to be found.
    is_known = len(todo) > 1 and is_taught_on(counter.card, folder / todo[0].path)
    ready = todo if is_known else find_scales()
    for outcome in count_photos(counter, folder, ready[:1]):
        send(outcome)
    give_way(10)
    for outcome in count_photos(counter, folder, (find_scales() if is_known else ready)[1:]):
        send(outcome)

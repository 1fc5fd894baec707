"""Learning in a child process, while the reviewer goes on."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from typing import Any

from promview.arrays import Floats
from promview.errors import PromviewError
from promview.events import Event
from promview.processes import Send
from promview.survey.counting import worker
from promview.survey.counting.driver import CountingDriver
from promview.survey.learning.descriptions import Describing
from promview.survey.learning.followed import Changed, Followed
from promview.survey.learning.hand import Hand
from promview.survey.learning.refitting import Refitting, Steps, Task
from promview.survey.survey import Survey

__all__ = ["Followed", "Hand", "Learning"]


class Learning:
    """Call `poll` often, from the survey's thread. Each call takes one short step."""

    def __init__(
        self,
        survey: Survey,
        in_hand: Callable[[], Hand] = Hand,
        counting: CountingDriver | None = None,
    ) -> None:
        """While `counting` has a child, that one describes, so that only one holds torch."""
        self._survey, self._in_hand = survey, in_hand
        self._counting = counting or CountingDriver(survey)
        self._counting.progressed.connect(self._make_room)
        self._lent: tuple[Describing, Future[Any]] | None = None
        self._has_torch = False
        self.wanted: dict[str, Floats] = {}  # places by photo, to be described before all else
        self.followed: Event[Followed] = Event()  # all since the last answer, as it grows
        self.failed: Event[str] = Event()  # then it rests until the next answer
        self._child: worker.Worker | None = None
        self._steps: Steps | None = None
        self._seen: object = None  # the lesson and the hand when the steps last began
        self._changes: list[Changed] = []
        self._lesson, self._failed_at, self._closed = "", "", False
        self._start_afresh()
        survey.watch(self._survey_changed)

    @property
    def busy(self) -> bool:
        """Whether any photo may still lag behind the answers."""
        lesson = self._refitting.lesson
        resting = self._closed or (bool(lesson) and lesson == self._failed_at)
        if self.wanted and not self._closed:
            return True
        return not resting and (bool(self._steps) or self._seen != (lesson, self._in_hand()))

    def is_behind(self, photo: str) -> bool:
        """Whether this photo has yet to follow the answers."""
        run, lesson = self._survey.run(), self._refitting.lesson
        return bool(run and lesson and self._survey.store.results.is_behind(photo, run.id, lesson))

    def poll(self) -> None:
        if not self.busy:
            return
        reply = None
        if self._steps is None:
            self._seen = self._refitting.lesson, self._in_hand()
            self._steps = self._refitting.steps(wanted=self.wanted)
        elif self._lent:
            lent, errand = self._lent
            if not errand.done():
                return
            self._lent = None
            if errand.cancelled():
                self._hand_over(lent)
                return
            reply = errand.result()
        elif self._child:
            if self._child.messages.empty():
                return
            reply = self._child.messages.get()
        try:
            if isinstance(reply, PromviewError):
                raise reply
            task = self._steps.send(reply)
        except StopIteration:
            self._steps = None
        except PromviewError as error:
            self._failed_at = self._refitting.lesson
            self.wanted.clear()
            self._start_afresh()
            self.failed.emit(str(error))
        else:
            if isinstance(task, Describing) and (taken := self._counting.errand(task)):
                self._lent = task, taken
            else:
                self._hand_over(task)

    def _hand_over(self, task: Task) -> None:
        self._child = self._child or worker.Worker("Learning", 5, "Your answers are saved.")
        self._child.do(partial(_do, task))
        self._has_torch |= isinstance(task, Describing)

    def _make_room(self) -> None:
        """Only the end of a process gives torch's memory back."""
        job = self._counting.job
        if self._has_torch and job and not job.done:
            self._start_afresh()
            self._seen = None

    def close(self) -> None:
        self._closed = True
        self._end_child()

    def _end_child(self) -> None:
        if self._child:
            self._child.stop()
        self._child = self._steps = self._lent = None
        self._has_torch = False

    def _start_afresh(self) -> None:
        self._end_child()
        self._refitting = Refitting(self._survey, self._in_hand)
        self._refitting.changed.connect(self._changed)

    def _survey_changed(self, photos: set[str]) -> None:
        if photos:
            self._seen = None

    def _changed(self, changes: list[Changed]) -> None:
        if self._lesson != self._refitting.lesson:
            self._lesson, self._changes = self._refitting.lesson, []
        if changes:
            self._changes = self._changes + changes
            self.followed.emit(Followed.of(self._changes, self._survey.class_table.names()))


def _do(task: Task, send: Send) -> None:
    send(task(_child_state()))


@cache
def _child_state() -> object:
    from promview.survey.learning.worker import Worker  # too slow for launch

    return Worker()

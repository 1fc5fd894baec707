"""Which model counts a survey, and whether it fits the photos."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Final, Literal

from promview.events import Event
from promview.models.cards.card import Card
from promview.models.counters.counter import Choice
from promview.processes import Send, end_with_parent, run_in_child
from promview.survey.counting import scales
from promview.survey.counting.driver import CountingDriver
from promview.survey.survey import Run, Survey

BEST_FIT: Final = "best fit"
NO_MODEL: Final = "no model"
ModelRequest = Choice | Literal["best fit", "no model"]
# Does slow work elsewhere, then calls back with its result on the survey's thread. The work is
# given an event that is set if it is no longer wanted.
InBackground = Callable[[Callable[[threading.Event], Any], Callable[[Any], object]], object]
_Misfit = tuple[str, str | None] | None  # what is wrong, and a model that fits better

# The survey's settings.
_BY_HAND = "dotted by hand"  # no model is wanted
_FIT = "model fit"  # what was found of the latest run's model
_OUTLASTS = 100  # photos; counting fewer may end before the fit is judged
_SAMPLE = 50  # photos from which the few that judge a model's fit are taken


@dataclass(frozen=True)
class Advice:
    message: str
    is_warning: bool
    better_model: str | None = None


def is_dotted_by_hand(survey: Survey) -> bool:
    return survey.run() is None and bool(survey.setting(_BY_HAND))


def is_undecided(survey: Survey) -> bool:
    """Whether it is not yet known if a model will count it."""
    return survey.run() is None and not survey.setting(_BY_HAND)


def has_model(survey: Survey) -> bool:
    """Whether a model has counted any class that the survey has not dropped."""
    run = survey.run()
    return run is not None and any(each.id in run.classes for each in survey.classes)


class ModelChooser:
    def __init__(self, survey: Survey, counting: CountingDriver, background: InBackground) -> None:
        self._survey, self._counting, self._background = survey, counting, background
        self.advised: Event[Advice | None] = Event()  # None withdraws the last advice
        self.said: Event[str] = Event()
        self.pointing_wanted: Event[()] = Event()  # no model fits, and nothing is dotted yet
        self._checked_run: str | None = None
        self._picked: str | None = None  # the model that was picked for the surveyor
        self._is_picked = False  # of the checked run
        self._advice: Advice | None = None

    def begin(self, request: ModelRequest) -> None:
        """Go on with the counting that the survey has left or, if it has no run, start one."""
        if self._survey.run() and not has_model(self._survey):
            self._go_without()
        elif self._survey.run():
            if self._counting.resumable:
                self._counting.start(None)
            self.check_fit()
        elif request == NO_MODEL:
            self._go_without()
        elif isinstance(request, Choice):
            self._counting.start(request)
        elif is_dotted_by_hand(self._survey):
            self._go_without()
        else:
            self.said.emit("Finding the model that fits these photos…")
            self._ask(partial(_best_fit, self._sample()), self._count_with_best)

    def check_fit(self) -> None:
        """Advise on the latest run's model and scale, once. Call it when the survey changes."""
        run = self._survey.run()
        if run is None or not has_model(self._survey):
            return
        if run.id != self._checked_run:
            self._checked_run, self._advice = run.id, None
            self._is_picked, self._picked = self._picked == run.card.name, None
            self.advised.emit(None)
            self._judge(run)
        if (advice := self._advice_on(run)) != self._advice:
            self._advice = advice
            self.advised.emit(advice)

    def _judge(self, run: Run) -> None:
        def judged(misfit: _Misfit) -> None:
            if run.id == self._checked_run:
                self._survey.set_setting(_FIT, {"run": run.id, "misfit": misfit})
                self.check_fit()

        if self._survey.setting(_FIT, {}).get("run") == run.id:
            return
        if self._is_picked or not run.card.familiarity:
            judged(None)
        else:
            self._ask(partial(_misfit, run.card, self._sample(), run.choice.object_size), judged)

    def _ask(self, work: Callable[[Send], Any], done: Callable[[Any], object]) -> None:
        """In a child process, since the backbone needs torch: the counter's, if it will last."""
        job = self._counting.job
        lasts = job and job.total - job.done > _OUTLASTS
        errand = self._counting.errand(partial(work, _ignore)) if lasts else None

        def ask(stop: threading.Event) -> Any:
            with suppress(CancelledError):
                while errand and not stop.is_set():
                    with suppress(TimeoutError):
                        return errand.result(timeout=0.05)
            return run_in_child("Judging the model’s fit", work, _ignore, niceness=5, kill=stop)

        self._background(ask, done)

    def _count_with_best(self, name: str | None) -> None:
        # The surveyor may have chosen one meanwhile, or begun to point.
        if not (self._counting.is_running() or self._survey.run() or self._counting.is_prepared):
            self._picked = name
            self.said.emit("" if name else "No model here knows such photos, so none has counted.")
            if name:
                self._counting.start(Choice(name))
            else:
                self._go_without()

    def _go_without(self) -> None:
        self._survey.set_setting(_BY_HAND, True)
        if not any(count for count, _ in self._survey.sums().values()):
            self.pointing_wanted.emit()

    def _advice_on(self, run: Run) -> Advice | None:
        fit = self._survey.setting(_FIT, {})
        if fit.get("run") == run.id and fit["misfit"]:
            return Advice(fit["misfit"][0], True, fit["misfit"][1])
        words, is_sure = scales.told(self._survey, run.id)
        said = [words] if words else []
        if self._is_picked:
            picked = f"The {run.card.name} model fits these photos best."
            said = [picked, *(said or run.card.cautions[:1])]
        return Advice(" ".join(said), not is_sure) if said else None

    def _sample(self) -> list[Path]:
        photos, folder = self._survey.photos, self._survey.folder
        positions = range(0, len(photos), max(1, len(photos) // _SAMPLE))
        return [folder / photos.page(each, 1)[0].path for each in positions]


def _ignore() -> None:
    """The child sends nothing but its result."""


# These two import their work late, as it is too slow for launch.
def _best_fit(paths: list[Path], _: Send) -> str | None:
    from promview.models.cards.suitability import best_fit

    end_with_parent()
    return best_fit(paths)


def _misfit(card: Card, paths: list[Path], object_size: float | None, _: Send) -> _Misfit:
    from promview.models.cards.suitability import misfit

    end_with_parent()
    found = misfit(card, paths, object_size)
    return (found.message, found.better) if found else None

"""The strip of hints over the practice survey, and its ending."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Signal

from promview.practice.outcome import Outcome
from promview.practice.steps import Step, hint
from promview.practice.survey import TRUTH, create_practice_survey
from promview.survey.counting.driver import CountingDriver
from promview.survey.survey import Survey
from promview.ui.background.reader import SurveyReader
from promview.ui.background.tasks import Task, run_task
from promview.ui.dialogs.practice_result import PracticeResultDialog
from promview.ui.widgets import Banner

_STEP = "practice step"  # the survey's setting
_WAYS = {
    Step.FRAME: "Show the frame",
    Step.REGIONS: "Show the photo",
    Step.GROUPS: "Show the groups",
    Step.SPOT_CHECKS: "Show a cell",
    Step.EXPORT: "Export…",
}


def prepare(task: Task) -> Path:
    """The practice survey's file. The first time, its quadrats are drawn."""
    return create_practice_survey(lambda share: task.report(share, "Drawing the quadrats…"))


class PracticeGuide(Banner):
    restarted = Signal(Path)  # the new practice survey's file

    def __init__(
        self, survey: Survey, counting: CountingDriver, ways: Mapping[Step, Callable[[], object]]
    ) -> None:
        """`ways` lead to where each step is done."""
        super().__init__(closable=False, flush=True)
        self._survey, self._counting, self._ways = survey, counting, ways
        self._step = Step(survey.setting(_STEP, Step.FRAME))
        self._reader = SurveyReader(survey, counting.is_running, self)
        self._outcome: Outcome | None = None
        self._offered: Step | None = None
        counting.finished.connect(lambda _: self.refresh())
        self.refresh()

    def follow_action(self, name: str) -> None:
        if name == "exported" and self._step == Step.EXPORT:
            self._go(Step.ENDING)

    def _go(self, step: int) -> None:
        self._step = Step(step)
        self._survey.set_setting(_STEP, int(step))
        self.refresh()

    def refresh(self) -> None:
        if self._step == Step.ENDING:
            self._reader.read(_score, self._scored)
            self._show(" ".join(self._outcome.findings[:3]) if self._outcome else "Scoring…")
            return
        is_counting = self._counting.is_running() or self._survey.run() is None
        if text := hint(self._survey, self._step, is_counting):
            self._show(text)
        else:
            self._go(self._step + 1)

    def _scored(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._show(" ".join(outcome.findings[:3]))

    def _show(self, text: str) -> None:
        # New buttons at every decision would take the keyboard from someone tabbing to them.
        if self._offered == self._step:
            self.message.setText(text)
            return
        self._offered = step = self._step
        if step == Step.ENDING:
            offers = [("By class…", self._show_scores), ("Start again", self._start_again)]
            self.say(text, "info", offers)
        else:
            onward = "See your result" if step == Step.EXPORT else "Skip this step"
            self.say(text, "info", [(_WAYS[step], self._ways[step]), (onward, self._skip)])

    def _skip(self) -> None:
        self._go(self._step + 1)

    def _show_scores(self) -> None:
        if self._outcome:
            PracticeResultDialog(self.window(), self._outcome).open()

    def _start_again(self) -> None:
        run_task(self, lambda _: create_practice_survey(afresh=True), self.restarted.emit)


def _score(survey: Survey) -> Outcome:
    from promview.exchange.labels.reading import read_labels  # not at launch

    return Outcome.of(survey, read_labels(survey.folder / TRUTH))

"""The survey's intervals for the live table, worked out in the background at a pause in review."""

import time
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from promview.survey.opening import snapshot
from promview.ui.controller import Controller
from promview.ui.tasks import Task, run_task

PAUSE_MS = 800
RESTRAINT = 4  # the pause is at least this many times as long as the last reading took


class Reading(NamedTuple):
    intervals: dict[str, tuple[float, float]]  # by class id
    repeat_visits: bool  # whose counts must never be added together


class SurveyTotals(QObject):
    changed = Signal()

    def __init__(self, controller: Controller, parent: QObject) -> None:
        super().__init__(parent)
        self._survey = controller.survey
        self.reading = Reading({}, False)
        self._outdated = True
        self._task: Task | None = None
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._read)
        self._survey.watch(self._outdate)

    def want(self) -> None:
        """Bring the reading up to date, once the reviewer has paused."""
        if self._outdated and self._task is None:
            self._pause.start()

    def stop(self) -> None:
        self._pause.stop()

    def _outdate(self, _: set[str]) -> None:
        self._outdated = True

    def _read(self) -> None:
        self._outdated = False
        # Without checks there are no intervals, and without details no visits.
        if next(self._survey.log.live("spot draw", "details"), None) is None:
            self._take(Reading({}, False))
            return
        path, began = self._survey.path, time.monotonic()

        def ended() -> None:
            self._task = None
            self._pause.setInterval(
                max(PAUSE_MS, round((time.monotonic() - began) * RESTRAINT * 1000))
            )

        self._task = run_task(self, lambda _: _reading(path), self._take)
        self._task.ended.connect(ended)

    def _take(self, reading: Reading) -> None:
        if reading != self.reading:
            self.reading = reading
            self.changed.emit()
        self.want()


def _reading(path: Path) -> Reading:
    from promview.survey.totals import Totals

    with snapshot(path) as copy:
        totals = Totals(copy).by()
    ends = {t.class_id: (t.low, t.high) for t in totals if t.low is not None and t.high is not None}
    return Reading(ends, any(total.visit for total in totals))

"""The check in hand, and what each key and click does to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from promview.events import Event
from promview.geometry import Box, Point
from promview.survey.estimates.totals import AimProgress, Total, Totals, revision
from promview.survey.review.decisions import Spot, SurveyClass
from promview.survey.spot_checks import checks, sweep
from promview.survey.spot_checks.checks import Aim, Check, Work
from promview.survey.spot_checks.sample import Drawn, record_draw
from promview.survey.statuses import CheckStatus
from promview.survey.survey import Survey
from promview.wording import counted

# Does the work on a Survey of its own, and calls back with its result. True asks for it at once.
Read = Callable[[Callable[[Survey], "Reading"], Callable[["Reading"], object], bool], object]


@dataclass(frozen=True)
class Reading:
    """What takes the whole survey to work out."""

    progress: AimProgress | None
    totals: list[Total]
    precision: dict[str, float]
    drawn: Drawn | None
    skipped: bool  # whether there is a check to return to


def _reading(survey: Survey, draw: bool, beyond_aim: bool) -> Reading:
    totals = Totals(survey)
    progress = totals.progress()
    wanted = draw and progress is not None and (beyond_aim or not progress.enough)
    drawn = totals.sample.draw() if wanted else None
    skipped = (progress and progress.skipped) or checks.unanswered(survey, CheckStatus.SKIPPED)
    return Reading(progress, totals.by(), totals.precision, drawn, bool(skipped))


class SpotCheckSession:
    def __init__(self, survey: Survey, read: Read) -> None:
        self._survey, self._read = survey, read
        self.updated: Event[()] = Event()
        self.said: Event[str] = Event()
        self.place_wanted: Event[str, Box] = Event()  # somewhere to settle on the review page
        self.check: Check | None = None
        self.work = Work()
        self.reading: Reading | None = None
        self.drawing = False  # a cell has been asked for
        self.is_placing = False  # so a photo's own ground, and with it its checks, may yet change
        self.swept: float | None = None  # the share done, while the backbone sweeps
        self._put_off: bool | None = None  # the `beyond_aim` of a draw that waits for placing
        self._marked: int | None = None
        self._chosen: str | None = None
        self._revision: object = None

    def refresh(self) -> None:
        check = checks.current(self._survey)
        self.work = checks.work(self._survey, check) if check else Work()
        if check != self.check or self._marked not in self.shown:
            self._marked = None
        if self.check and not (check or self.drawing or checks.applies(self._survey, self.check)):
            self.said.emit("That photo’s counted ground has changed, so its checks start afresh.")
        self.check = check
        if not self.drawing and self._revision != (now := revision(self._survey)):
            self._revision = now
            self._read(partial(_reading, draw=False, beyond_aim=False), self._show, False)

    def note_placing(self, is_placing: bool) -> None:
        """No cell is drawn meanwhile, as a photo that gives up ground would lose its checks."""
        self.is_placing = is_placing
        if not is_placing and self._put_off is not None:
            beyond_aim, self._put_off = self._put_off, None
            self._draw(beyond_aim)

    def begin_sweep(self) -> str:
        """What to sweep for now, to be handed to `end_sweep`. Empty if nothing is."""
        if self.swept is not None or not sweep.is_due(self._survey):
            return ""
        self.swept = 0.0
        return sweep.subject(self._survey)

    def sweep_progressed(self, share: float) -> None:
        before, self.swept = self.swept or 0.0, share
        if int(20 * before) != int(20 * share):
            self.updated.emit()

    def end_sweep(self, subject: str, likely: sweep.Likely) -> None:
        sweep.keep(self._survey, subject, likely)
        self.swept = self._revision = None
        self.refresh()
        self.updated.emit()

    @property
    def correcting(self) -> bool:
        """Whether the check in hand shows its dots, to be put right."""
        return bool(self.check and self.check.shown)

    @property
    def shown(self) -> list[int]:
        """The spots that have a dot to draw."""
        spots = enumerate(self.work.spots)
        return [p for p, s in spots if s.answer or (not self.correcting and (s.model or s.blind))]

    @property
    def marked(self) -> int | None:
        """The spot that keys act on: the one clicked, or else the next difference."""
        return self._marked if self._marked is not None else next(iter(self.work.differences), None)

    @property
    def spot(self) -> Spot | None:
        return None if self.marked is None else self.work.spots[self.marked]

    @property
    def chosen(self) -> SurveyClass | None:
        classes = self._survey.classes
        return next(
            (each for each in classes if each.id == self._chosen), next(iter(classes), None)
        )

    @property
    def has_check(self) -> bool:
        return self.check is not None

    @property
    def can_take(self) -> bool:
        return self.work.comparing and self.spot is not None and not self.correcting

    @property
    def has_skipped(self) -> bool:
        return bool(self.reading and self.reading.skipped)

    def go_on(self) -> None:
        """Start, or say that the dots are right, or compare, or keep one's own answer."""
        if self.check is None:
            if not self.drawing:
                self._draw(beyond_aim=True)
        elif self.work.comparing and self.spot and not self.correcting:
            self._decide(self.spot.answer)
        else:
            with self._survey.step():
                checks.compare(self._survey, self.check)
                self._finish_if_settled(self.check)
            self._changed()

    def take_models(self) -> None:
        if self.can_take and self.spot:
            self._decide(self.spot.model)

    def remove(self) -> None:
        """The marked dot or, while dotting or correcting, the last one made."""
        dotted = [place for place, s in enumerate(self.work.spots) if s.answer and not s.model]
        if self.marked is None and dotted and (self.correcting or not self.work.comparing):
            self._marked = dotted[-1]
        self._decide(None)

    def pick_class(self, position: int) -> None:
        class_id = self._survey.classes[position].id
        if self.spot:
            self._decide(class_id)
        else:
            self._chosen = class_id
            self.updated.emit()

    def add(self, point: Point) -> None:
        if self.check and self.chosen:
            try:
                checks.add(self._survey, self.check, point, self.chosen.id)
            except checks.OutsideCellError as error:
                self.said.emit(str(error))
            self._changed()

    def mark(self, place: int | None) -> None:
        self._marked = place
        self.updated.emit()

    def mark_next(self) -> None:
        later = [place for place in self.shown if self.marked is None or place > self.marked]
        self.mark(next(iter(later or self.shown), None))

    def deselect(self) -> None:
        self.mark(None)

    def skip(self) -> None:
        if self.check:
            cost = (
                "" if self.check.first else " The cell widens the interval until you return to it."
            )
            checks.skip(self._survey, self.check)
            self.said.emit(f"Skipped.{cost}")
            self._changed()

    def return_to_skipped(self) -> None:
        if skipped := checks.unanswered(self._survey, CheckStatus.SKIPPED):
            checks.resume(self._survey, skipped[0])
        elif unsure := checks.unanswered(self._survey, CheckStatus.DONE):
            self.said.emit("This check counts as skipped until its unsure place is settled.")
            self.place_wanted.emit(unsure[0].photo, unsure[0].box)
        self.refresh()
        self.updated.emit()

    def set_aim(self, aim: Aim) -> None:
        checks.set_aim(self._survey, aim)

    def _decide(self, class_id: str | None) -> None:
        if self.check and self.marked is not None:
            with self._survey.step():
                checks.decide(self._survey, self.check, self.marked, class_id)
                if not self.correcting:
                    self._finish_if_settled(self.check)
            self._changed()

    def _finish_if_settled(self, check: Check) -> None:
        work = checks.work(self._survey, check)
        if work.comparing and not work.differences:
            checks.finish(self._survey, check)
            objects = sum(spot.answer is not None for spot in work.spots)
            corrected = sum(spot.answer != spot.model for spot in work.spots)
            outcome = counted(corrected, "correction") if corrected else "nothing to correct"
            name = "Second look at check" if check.first else "Check"
            self.said.emit(f"{name} {check.number}: {counted(objects, 'object')}, {outcome}.")

    def _changed(self) -> None:
        self._marked = None
        if checks.current(self._survey) is None:
            self._draw(beyond_aim=False)
        else:
            self.refresh()
            self.updated.emit()

    def _draw(self, beyond_aim: bool) -> None:
        self.drawing, self._revision = True, revision(self._survey)
        if self.is_placing:
            self._put_off = beyond_aim
        else:
            self._read(partial(_reading, draw=True, beyond_aim=beyond_aim), self._drawn, True)
        self.refresh()
        self.updated.emit()

    def _drawn(self, reading: Reading) -> None:
        self.drawing = False
        # An undo may have reopened a check while this one was being drawn.
        if reading.drawn and checks.current(self._survey) is None:
            record_draw(self._survey, reading.drawn, reading.precision)
        self._show(reading)

    def _show(self, reading: Reading) -> None:
        self.reading = reading
        self.refresh()
        self.updated.emit()

"""The right side of the spot-check page: the step in hand, the aim and the totals so far."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QProgressBar, QWidget

from promview import wording
from promview.confidence.sampling.estimate import FEWEST_FOR_INTERVAL
from promview.survey.estimates.totals import AimProgress, Total
from promview.survey.review.decisions import Spot
from promview.survey.spot_checks import checks
from promview.survey.spot_checks.checks import Aim
from promview.survey.spot_checks.session import SpotCheckSession
from promview.survey.survey import Survey
from promview.ui.counts_table import CountRow, CountsTable
from promview.ui.widgets import (
    ElidedLabel,
    clear,
    column,
    escape_mnemonics,
    label,
    restyle,
    row,
    rule,
    scrolled,
    swatch,
)
from promview.ui.widgets.action_buttons import ActionButton, Actions
from promview.wording import counted

PRECISIONS = (0.01, 0.02, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.5)


class SpotCheckPanel(QWidget):
    def __init__(self, survey: Survey, session: SpotCheckSession, actions: Actions) -> None:
        super().__init__()
        self._survey, self._session = survey, session
        self.step, self.heading = label(role="small"), label(role="heading", wrap=True)
        self.detail = label(role="muted", wrap=True)
        self.go_on = ActionButton(actions["spot_checks.session.go_on"], "Start", primary=True)
        self.take = ActionButton(actions["spot_checks.session.take_models"], "Take the other")
        self.skip = ActionButton(actions["spot_checks.session.skip"], "Skip cell")
        self.back = ActionButton(
            actions["spot_checks.session.return_to_skipped"], "Back to skipped"
        )
        self.aim_class, self.aim_precision = QComboBox(), QComboBox()
        self.bar, self.outlook = QProgressBar(), label(wrap=True)
        self.tables: list[CountsTable] = []
        self._totals, self._adds = column(gap=6), ElidedLabel(role="small")
        for box, name in (self.aim_class, "Class to aim for"), (self.aim_precision, "Precision"):
            box.setAccessibleName(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.activated.connect(self._aim_chosen)
        self.aim_class.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        about = QWidget()
        about.setLayout(column(self.step, self.heading, self.detail, None, gap=3))
        about.setMinimumHeight(128)
        aim = row(self.aim_class, label("within"), self.aim_precision)
        aim.setStretch(0, 1)
        work = about, self.go_on, row(self.take, self.skip), self._adds
        standing = label("Precision wanted", "heading"), aim, 2, self.bar, self.outlook, self.back
        parts = *work, rule(), *standing, 4, self._totals, None
        self.setLayout(column(scrolled(column(*parts, gap=6, margin=12))))

    def refresh(self) -> None:
        session = self._session
        progress = session.reading.progress if session.reading else None
        step, heading, detail, action = self._words() if session.check else self._idle(progress)
        self.step.setText(step)
        self.heading.setText(heading)
        self.detail.setText(detail)
        self.go_on.setText(escape_mnemonics(action or "Draw a cell"))
        self.go_on.setEnabled(bool(action))
        self.take.setEnabled(session.can_take)
        self.take.setVisible(session.work.comparing and not session.correcting)
        self.skip.setEnabled(session.has_check)
        self.back.setVisible(session.has_skipped)
        self.back.setEnabled(session.has_skipped)
        adds = session.check and session.chosen
        self._adds.setText(f"A click adds: {adds.name}" if adds else "")
        self._show_progress(progress)
        self._show_totals(session.reading.totals if session.reading else [])

    def _words(self) -> tuple[str, str, str, str]:
        session = self._session
        step = f"Check {session.check.number:,}" if session.check else ""
        marked = "A class’s key relabels the marked dot, and Delete removes it." * bool(
            session.spot
        )
        if session.correcting:
            detail = marked or (
                "Click an object that has no dot, and right-click a false dot. For a wrong class, "
                "click the dot and press the right key."
            )
            spots = session.work.spots
            corrections = sum(spot.answer != spot.model for spot in spots)
            step += f"  ·  {counted(corrections, 'correction')}" * bool(corrections)
            if not any(spot.answer for spot in spots):
                return step, "Is anything here?", detail, "Nothing here"
            action = "Now they are right" if corrections else "All are right"
            return step, "Does every object have the right dot?", detail, action
        again = bool(session.check and session.check.first)
        step = f"Second look at {step.lower()}" if again else step
        if not session.work.comparing:
            detail = marked or (
                "Pick a class, then click each object whose centre is inside. The dots stay hidden "
                + ("to measure what the eye passes over." if again else "until you have finished.")
            )
            dotted = any(spot.answer for spot in session.work.spots)
            return (
                step,
                "Dot everything in the cell",
                detail,
                "Compare" if dotted else "Nothing here",
            )
        step += f"  ·  {counted(len(session.work.differences), 'difference')} to settle"
        if session.spot is None:
            return step, "Nothing left to settle", "", "Finish"
        answer = self._name(session.spot.answer)
        return step, *self._difference(session.spot), f"Keep: {answer}"

    def _difference(self, spot: Spot) -> tuple[str, str]:
        check, survey = self._session.check, self._survey
        now, before = ("Now", "Before") if check and check.first else ("You", "Model")
        heading = f"{now}: {self._name(spot.answer)}.  {before}: {self._name(spot.model)}."
        detail = "Look again. A class’s key gives any other answer."
        if check and not (spot.answer and spot.model) and checks.straddles(survey, check, spot):
            detail += " If it straddles the edge and has a dot on either side, take the other."
        return heading, detail

    def _name(self, class_id: str | None) -> str:
        return self._survey.class_table.names()[class_id] if class_id else "nothing"

    def _idle(self, progress: AimProgress | None) -> tuple[str, str, str, str]:
        if self._session.drawing and self._session.is_placing:
            detail = "The cell follows by itself, once it is known whether any photos overlap."
            return "", "Counting and placing the photos first…", detail, ""
        if self._session.drawing or self._session.reading is None:
            return "", "Drawing a cell…" if self._session.drawing else "Reading the survey…", "", ""
        if progress is None:
            return "", "Nothing is counted yet", "Spot checks measure a model’s counts.", ""
        step = f"{counted(progress.checks, 'check')} done" if progress.checks else ""
        if not progress.cells_left:
            return (
                step,
                "No cell is left to draw",
                "All have been checked, reviewed or skipped.",
                "",
            )
        if progress.reached:
            detail = "You can stop here. The Summary page has the totals for every group."
            return step, "The precision is reached", detail, "Check another cell"
        if progress.enough:
            detail = "Until that is done, the model may be blind somewhere that no check has been."
            return step, "Looking for objects without a dot…", detail, "Check another cell"
        if progress.checks or progress.skipped:
            return step, "More checks narrow the intervals", "", "Draw a cell"
        detail = (
            "Check a few cells drawn at random, and each total gets an interval that holds even "
            "where the model is wrong. Set the frame first: changing it starts a photo afresh."
        )
        return step, "How far off are the totals?", detail, "Start"

    def _show_progress(self, progress: AimProgress | None) -> None:
        for box in self.aim_class, self.aim_precision:
            box.setEnabled(progress is not None)
        if progress is None:
            return
        if not (self.aim_class.view().isVisible() or self.aim_precision.view().isVisible()):
            self._offer(progress.aim)
        remaining = progress.remaining
        to_go = (
            max(FEWEST_FOR_INTERVAL * 2 - progress.checks, 1) if remaining is None else remaining
        )
        self.bar.setRange(0, max(progress.checks + to_go, 1))
        self.bar.setValue(self.bar.maximum() if progress.reached else progress.checks)
        now = (
            ""
            if progress.precision is None
            else f"Now within {wording.precision(progress.precision)}. "
        )
        if progress.enough:
            text = now
        elif remaining:
            if progress.precision is not None and progress.precision <= progress.aim.precision:
                now = "Too little is checked to rely on the intervals yet. "
            text = f"{now}About {remaining:,} more check{'s' * (remaining > 1)}."
        elif progress.checks < FEWEST_FOR_INTERVAL and progress.cells_left:
            text = f"The first estimate comes after {FEWEST_FOR_INTERVAL} checks."
        else:
            text = now or "None has been found, so there is no total to take a share of."
        if progress.skipped:
            text += f"\nWidened by {counted(progress.skipped, 'skipped cell')}."
        if (swept := self._session.swept) is not None:
            text += f"\nLooking for objects without a dot: {swept:.0%}."
        self.outlook.setText(text)
        restyle(self.outlook, "role", "good" if progress.reached else "body")

    def _offer(self, aim: Aim) -> None:
        aim = checks.aim(self._survey) or aim  # a reading lags a choice just made
        self.aim_class.clear()
        for each in self._survey.classes:
            self.aim_class.addItem(swatch(each.colour), each.name, each.id)
        self.aim_class.setCurrentIndex(self.aim_class.findData(aim.class_id))
        self.aim_precision.clear()
        precisions = sorted({*PRECISIONS, aim.precision})
        for precision in precisions:
            self.aim_precision.addItem(f"{precision * 100:g}%", precision)
        self.aim_precision.setCurrentIndex(precisions.index(aim.precision))

    def _aim_chosen(self) -> None:
        self._session.set_aim(Aim(self.aim_class.currentData(), self.aim_precision.currentData()))

    def _show_totals(self, totals: list[Total]) -> None:
        """A table for each visit. Its rows also choose the class to add."""
        classes, chosen = self._survey.classes, self._session.chosen
        visits = list(dict.fromkeys(total.visit for total in totals)) or [""]
        if len(visits) != len(self.tables):
            clear(self._totals)
            self.tables = [CountsTable("Totals", ("Dots", "Estimate")) for _ in visits]
            for table in self.tables:
                table.class_clicked.connect(self._session.pick_class)
                self._totals.addWidget(table)
        figures = {(t.visit, t.class_id): (t.count, t.estimate, _ends(t)) for t in totals}
        for table, visit in zip(self.tables, visits, strict=True):
            rows = [
                CountRow(c.name, c.colour, c.key, *figures.get((visit, c.id), (None, None, None)))
                for c in classes
            ]
            table.set_title(visit or "Totals")
            table.show_rows(rows, classes.index(chosen) if chosen in classes else None)


def _ends(total: Total) -> tuple[float, float] | None:
    return None if total.low is None or total.high is None else (total.low, total.high)

"""The right side of the review page: the region in hand, and the counts as they stand."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from promview.photos.quadrats.found import is_cut
from promview.survey.counting.model_choice import has_model, is_undecided
from promview.survey.estimates.intervals import bases_in_words
from promview.survey.review import queue
from promview.survey.review.decisions import SurveyClass
from promview.survey.review.editor import Editor
from promview.survey.review.question import ask
from promview.survey.statuses import RegionStatus
from promview.survey.store.photo_table import Photo
from promview.survey.survey import Survey
from promview.ui.counts_table import CountRow, CountsTable
from promview.ui.pages.review.layers import ANYTHING
from promview.ui.pages.review.learning_panel import LearningPanel
from promview.ui.pages.review.live_totals import LiveTotals
from promview.ui.pages.review.region_panel import RegionPanel, Share
from promview.ui.survey_photos import NO_CLASS
from promview.ui.widgets import ElidedLabel, button, column, label, row, scrolled
from promview.ui.widgets.action_buttons import ActionButton, Actions
from promview.wording import counted

_BESIDE_TABLES = 385  # screen points that all else takes


class Sidebar(QWidget):
    def __init__(self, survey: Survey, editor: Editor, actions: Actions) -> None:
        super().__init__()
        self._survey, self._editor, self._navigator = survey, editor, editor.navigator
        self.confirm = ActionButton(actions["review.confirm"], "Confirm", primary=True)
        self.unsure = ActionButton(actions["review.editor.mark_unsure"], "Unsure")
        self.skip = ActionButton(actions["review.skip"], "Skip")
        self.whole = ActionButton(actions["review.editor.review_photo"], "Photo is fully reviewed")
        self.region = RegionPanel(self.confirm, self.unsure, self.skip)
        self.hint = ElidedLabel(role="small")
        self.photo_counts, self.survey_counts = CountsTable("This photo"), CountsTable("All photos")
        for table in self.photo_counts, self.survey_counts:
            table.class_clicked.connect(editor.pick_class)
        self._other_table = button("All photos", self._switch_table, "link")
        self._other_table.setToolTip("Show the other counts")
        self._wants_survey = False  # where there is room for only one table
        self.survey_counts.setToolTip("Its 95% intervals come from spot checks.")
        visits = "Plots were visited more than once. Summary gives each visit’s totals."
        self._visits = label(visits, "small", wrap=True)
        self.basis = label(role="small", wrap=True)
        self._totals = LiveTotals(survey, editor.is_counting, self)
        self._totals.changed.connect(self._totals_changed)
        self.learning = LearningPanel(survey, actions)
        self.look_alikes = ActionButton(actions["review.show_look_alikes"], "A page of look-alikes")
        self.add_class = button("Add a class", actions["controller.point"].trigger, "link")
        self.edit_class = button("Change or drop", actions["review.edit_class"].trigger, "link")
        for link, run in (
            (self.add_class, "controller.point"),
            (self.edit_class, "review.edit_class"),
        ):
            link.setToolTip(actions[run].toolTip())
        links = row(self.add_class, self.edit_class, None, self._other_table, gap=0)
        tables = self.photo_counts, self.survey_counts, self.hint, links
        parts = self.region, self.look_alikes, self.learning, *tables, self.whole, self._visits
        self.setLayout(column(scrolled(column(*parts, self.basis, None, gap=6, margin=12))))

    @property
    def has_dots(self) -> bool:
        return any(count for count, _ in self._survey.sums().values())

    def refresh(self, photo: Photo) -> None:
        self._show_region(photo)
        self._show_counts(photo)
        self._totals.want()
        self.learning.refresh()
        self.look_alikes.setEnabled(has_model(self._survey))
        chosen, marked = self._editor.chosen, self._editor.marked
        if marked:
            self.hint.setText("A class’s key relabels the dot; Del removes it.")
        else:
            self.hint.setText(f"A click adds: {chosen.name}" if chosen else "No classes yet.")
        self.edit_class.setEnabled(chosen is not None)
        self.whole.setEnabled(self._editor.can_review_photo)

    def stop(self) -> None:
        self._totals.stop()
        self.learning.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_tables()

    def _switch_table(self) -> None:
        self._wants_survey = not self._wants_survey
        self._arrange_tables()

    def _arrange_tables(self) -> None:
        """Both where they fit, and otherwise one, with a link to the other."""
        has_totals = not self._totals.reading.repeat_visits
        fit = 2 * self.photo_counts.maximumHeight() + _BESIDE_TABLES <= self.height()
        is_switched = has_totals and self._wants_survey and not fit
        self.photo_counts.setVisible(not is_switched)
        self.survey_counts.setVisible(is_switched or (has_totals and fit))
        self._other_table.setVisible(has_totals and not fit)
        self._other_table.setText("This photo" if is_switched else "All photos")
        self._visits.setVisible(not has_totals)

    def _totals_changed(self) -> None:
        self._show_counts(self._survey.photos[self._navigator.photo])

    def _show_region(self, photo: Photo) -> None:
        region, progress = self._navigator.region, queue.progress(self._survey)
        self.region.show_progress(progress.settled + progress.unsure, sum(progress))
        self.unsure.setEnabled(bool(region or self._editor.marked))
        self.skip.setEnabled(region is not None)
        if region is None:
            self.region.show_region(*self._idle_text(photo, progress))
            begun = progress.settled or progress.unsure
            onward = "Go on reviewing" if begun else "Start reviewing"
            finished = self._editor.queue_finished
            no_model = not (progress.open or has_model(self._survey) or self._editor.is_counting())
            no_model &= self.has_dots or not is_undecided(self._survey)
            if no_model:
                onward = "Count from my dots" if self.has_dots else "Point at what to count"
            self.confirm.setText("Go to spot checks" if finished and not no_model else onward)
            self.confirm.setEnabled(bool(progress.open or finished or no_model))
            return
        classes = {each.id: each for each in self._survey.classes}
        dots = self._navigator.state.dots.inside(region.outline)
        # Less than one object's mass leaves the rest to "nothing".
        something = region.mass if 0 < region.mass < ANYTHING[1] else 1.0
        shares = [
            Share(classes[class_id].name, classes[class_id].colour, share * something)
            for class_id, share in region.shares.items()
            if class_id in classes
        ]
        shares.append(Share("nothing", NO_CLASS, 1 - something))
        question = ask(region, dots, {each.id: each.name for each in classes.values()})
        self.region.show_region(*question, [each for each in shares if each.share >= 0.005])
        self.confirm.setText("Next" if region.state == RegionStatus.SETTLED else "Confirm")
        self.confirm.setEnabled(True)

    def _idle_text(self, photo: Photo, progress: queue.QueueSize) -> tuple[str, str]:
        """What to say when no region is in hand."""
        if photo.excluded:
            return "This photo is left out", photo.excluded
        if photo.error:
            return "This photo could not be counted", photo.error
        if progress.open:
            here = f" This photo has {photo.open:,}, outlined in yellow." if photo.open else ""
            heading = f"{counted(progress.open, 'region')} to review"
            return heading, f"These are the places where the model is least sure.{here}"
        if self._editor.is_counting():
            return "Counting…", "Doubtful regions are queued here as photos are counted."
        if is_undecided(self._survey) and not self._survey.classes:
            return "Looking at the photos…", "If no model knows such scenes, you point at three."
        if not has_model(self._survey):
            by_hand = "To dot by hand, click each object, then mark the photo fully reviewed."
            return "No model has counted", by_hand if self._survey.classes else ""
        unsure = f" {counted(progress.unsure, 'region')} marked unsure." if progress.unsure else ""
        return "Nothing left in the queue", (
            f"The queue cannot find what the model never saw. Spot checks can.{unsure}"
        )

    def _show_counts(self, photo: Photo) -> None:
        survey, classes = self._survey, self._survey.classes
        tallies, sums = survey.tallies(photo.id), survey.sums()
        intervals = self._totals.intervals
        found = intervals.of_photo(photo)
        basis = (
            f"This photo’s intervals rest on: {bases_in_words(found.values())}."
            if found
            else intervals.why_none(photo)
        )
        if not photo.has_count:
            basis = photo.excluded or survey.why_no_count(photo) or ""
        elif unseen := [each.name for each in classes if each.id not in tallies]:
            basis += f" Nobody has looked for {', '.join(unseen)} here."
        state = survey.state(photo.id)
        if state.frame and is_cut(state.frame, state.size):
            basis = f"The photo’s edge cuts the frame, so only part of it is counted. {basis}"
        self.basis.setText(basis.strip())
        reading = self._totals.reading
        here, overall = [], []
        for each in classes:
            named = each.name, each.colour, each.key
            tally = tallies.get(each.id)
            model = tally.model_count if tally and tally.raw is not None else None
            count = tally.count if tally else None
            here.append(
                CountRow(*named, model, count, found[each.id][:2] if each.id in found else None)
            )
            total, model_total = sums.get(each.id, (None, None))
            overall.append(CountRow(*named, model_total, total, reading.intervals.get(each.id)))
        chosen = self._editor.chosen
        position = classes.index(chosen) if chosen else None
        self.photo_counts.show_rows(here, position)
        self.survey_counts.set_title("Updating…" if survey.stale else _over(survey, classes))
        self.survey_counts.show_rows(overall, position)
        self._arrange_tables()


def _over(survey: Survey, classes: list[SurveyClass]) -> str:
    """Which photos the running totals are over."""
    sums = survey.summaries.sums()
    photos = {sums[each.id][2] for each in classes if each.id in sums}
    return "All photos" if photos <= {len(survey.photos)} else "Counted so far"

"""Holds the open survey for the shell and its pages, and passes news and requests between them.

A page hands its widgets and dialogs only what they show.
"""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from promview.geometry import Box
from promview.models.counters.counter import Choice
from promview.survey.counting.driver import CountingDriver
from promview.survey.learning import switch
from promview.survey.learning.driver import Followed, Hand, Learning
from promview.survey.review import decide, decisions
from promview.survey.review.decisions import Decision
from promview.survey.review.grid import Crop
from promview.survey.store.log import Entry
from promview.survey.survey import Survey
from promview.survey.teaching.pointing import Pointing
from promview.ui.background.reader import SurveyReader
from promview.ui.background.tasks import SLICE_SECONDS, timer
from promview.ui.canvas.exposure import exposure
from promview.ui.dialogs.dialog import Dialog
from promview.ui.survey_photos import PhotoFiles
from promview.ui.widgets.action_buttons import Actions

POLL_MS = 150
LEARN_AFTER_MS = 600  # opening, so that the first photo is drawn first
AFTER_KEY_MS = 40
LEARNING_MS = 10  # between its steps, while it has any
_EXPOSURE = "exposure"  # the survey's setting
_CORRECTIONS = (
    decisions.Add,
    decisions.Remove,
    decisions.Relabel,
    decisions.UndoOrRedo,
    decisions.BeginRun,
)
DESCRIPTIONS = {
    decisions.Add: "adding a dot",
    decisions.Remove: "removing a dot",
    decisions.Relabel: "relabelling a dot",
    decisions.Move: "moving a dot",
    decisions.Confirm: "confirming a dot",
    decisions.Settle: "confirming a region",
    decisions.ReviewPhoto: "marking a photo fully reviewed",
    decisions.Unsure: "marking a region unsure",
    decisions.Frame: "changing the frame",
    decisions.ImportLabels: "importing labels",
    decisions.SpotDotting: "a dot in the spot check",
    decisions.SpotComparing: "a step of the spot check",
    decisions.SpotSkip: "skipping a cell",
    decisions.SpotResume: "going back to a skipped cell",
    decisions.DefineMeasure: "changing a group, ratio or value",
    decisions.DropClass: "dropping a class",
    decisions.SwitchLearning: "switching learning",
    decisions.SplitGroup: "splitting a group",
    decisions.JoinGroups: "joining groups",
    decisions.Exclude: "leaving something out",
    decisions.Boundary: "a change of boundaries",
    decisions.ShareGround: "switching how shared ground counts",
}


class Controller(QObject):
    changed = Signal(object)  # the set of changed photos' ids, once for each burst of changes
    history_moved = Signal(object)  # the entries that were just undone or redone
    place_wanted = Signal(str, object)
    crops_wanted = Signal(str, object)  # a heading, and what reads the crops from a Survey
    groups_wanted = Signal(str)  # a class's id
    news_changed = Signal()  # `followed` is another
    page_wanted = Signal(str)
    said = Signal(str)
    banner_made = Signal(object, bool)  # a page's Banner, and whether it is a prompt
    placing_changed = Signal()
    actions_outdated = Signal()  # what the menus should offer has changed

    def __init__(self, survey: Survey, actions: Actions) -> None:
        super().__init__()
        self.survey, self.actions = survey, actions
        self.photo: str | None = None  # the one on the review page
        self.is_placing = False  # photos may yet turn out to share ground
        self.version = 0  # rises with every change, ahead of `changed`
        self.counting = CountingDriver(survey)
        self.counting.progressed.connect(self._keep_polling)
        self.pointing = Pointing(survey, self.counting)
        self.in_hand: Callable[[], Hand] = Hand  # the page in sight says what must not move
        self.followed = Followed([], "")  # what learning has changed since the last answer
        self.learning = Learning(survey, lambda: self.in_hand(), self.counting)
        self.learning.followed.connect(self._show_news)
        self.files = PhotoFiles(survey, self)
        self.files.measured.connect(lambda photo: self._note({photo}))
        self.exposure = exposure()
        self.exposure.set(*survey.setting(_EXPOSURE, (0, 0)))
        self.exposure.changed.connect(self._save_exposure)
        self._changed: set[str] = set()
        self._corrected = ""  # the id of the last entry that made the news old
        self._announce_timer = timer(self, 0, self._announce)
        self._poll_timer = timer(self, POLL_MS, self.counting.poll)
        self._refresh_timer = timer(self, 5, lambda: survey.refresh(SLICE_SECONDS))
        self._refresh_timer.start()
        self._learn_timer = timer(self, 0, self._learn)
        self._learn_timer.start(LEARN_AFTER_MS)
        survey.watch(self._note)

    def close(self) -> None:
        self.blockSignals(True)
        self.exposure.changed.disconnect(self._save_exposure)
        self.pointing.cancel()
        self.counting.stop()
        self.learning.close()
        for each in self._announce_timer, self._poll_timer, self._refresh_timer, self._learn_timer:
            each.stop()
        self.files.stop()
        self.survey.close()

    def reader(self, parent: QObject) -> SurveyReader:
        return SurveyReader(self.survey, self.counting.is_running, parent)

    def open_dialog(self, dialog: Dialog) -> None:
        dialog.said.connect(self.said)
        dialog.place_wanted.connect(self.show_place)
        dialog.count_wanted.connect(self.count_again)
        dialog.open()

    def show_place(self, photo_id: str, box: Box | None = None) -> None:
        """Show a photo, or part of it, on the review page."""
        self.show_page("review")
        self.place_wanted.emit(photo_id, box)

    def show_page(self, name: str) -> None:
        self.page_wanted.emit(name)

    def note_placing(self, is_placing: bool) -> None:
        self.is_placing = is_placing
        self.placing_changed.emit()

    def say(self, text: str) -> None:
        """A passing word at the foot of the window."""
        self.said.emit(text)

    def count_again(self, choice: Choice) -> None:
        self.pointing.cancel()
        self.counting.start(choice, self.photo or "")

    @property
    def has_run(self) -> bool:
        return self.survey.run() is not None

    @property
    def has_classes(self) -> bool:
        return bool(self.survey.classes)

    def point(self) -> None:
        self.show_page("review")
        self.pointing.begin()

    def start_again(self) -> None:
        self.show_page("review")
        self.pointing.start_again()

    def count_from_dots(self) -> None:
        self.pointing.count_from_dots(self.photo or "")

    @property
    def is_learning(self) -> bool:
        return switch.is_on(self.survey)

    def switch_learning(self) -> None:
        switch.set_learning(self.survey, on := not self.is_learning)
        self.say(
            "Look-alikes follow your answers."
            if on
            else "Learning is off: each answer changes only its own dot, and learnt dots go back."
        )

    @property
    def has_news(self) -> bool:
        return bool(self.followed.changes)

    def show_followed(self) -> None:
        self.show_crops("Changed by your answers", self.followed.crops)

    def show_crops(self, heading: str, read: Callable[[Survey], list[Crop]]) -> None:
        self.show_page("grid")
        self.crops_wanted.emit(heading, read)

    def show_frames(self) -> None:
        self.show_page("review")
        self.actions["review.find_frames"].trigger()

    def show_groups(self, class_id: str) -> None:
        self.show_page("grid")
        self.groups_wanted.emit(class_id)

    @property
    def can_undo(self) -> bool:
        return self.survey.log.step_to_undo() is not None

    @property
    def can_redo(self) -> bool:
        return self.survey.log.step_to_redo() is not None

    def undo(self) -> None:
        self._report_history("Undid", decide.undo(self.survey))

    def redo(self) -> None:
        self._report_history("Redid", decide.redo(self.survey))

    def _report_history(self, verb: str, entries: list[Entry[Decision]]) -> None:
        if entries:
            description = DESCRIPTIONS.get(type(entries[0].decision), "the last change")
            alike = len(entries) > 1 and len({entry.action for entry in entries}) == 1
            self.say(f"{verb} {f'{len(entries):,} changes' if alike else description}.")
            self.history_moved.emit(entries)

    def _save_exposure(self) -> None:
        self.survey.set_setting(_EXPOSURE, (self.exposure.brightness, self.exposure.contrast))

    def delay_learning(self) -> None:
        """So that the answer to a key is drawn before the next step."""
        self._learn_timer.start(AFTER_KEY_MS)

    def _learn(self) -> None:
        # A new model's first dots must not have to share the processor.
        job = self.counting.job
        waits = self.pointing.active or (job is not None and not job.done)
        busy = not waits and self.learning.busy
        self._learn_timer.start(LEARNING_MS if busy else POLL_MS)
        if busy:
            self.learning.poll()

    def _show_news(self, followed: Followed) -> None:
        self.followed = followed
        self.news_changed.emit()
        self.actions_outdated.emit()

    def _note(self, photos: set[str]) -> None:
        self.version += 1
        # The news stays over a confirmation, but not over the next correction.
        if (latest := self.survey.log.latest(1, *_CORRECTIONS)) and latest[0].id != self._corrected:
            self._corrected = latest[0].id
            self._show_news(Followed([], ""))
        self._changed |= photos
        self._announce_timer.start()
        self._refresh_timer.start()

    def _keep_polling(self) -> None:
        if self.counting.is_running():
            self._poll_timer.start()

    def _announce(self) -> None:
        photos, self._changed = self._changed, set()
        self.changed.emit(photos)

"""Places a survey's photos in the background, and says where ground may still count twice."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, QTimer, Signal

from promview.survey.details import overlaps, placing
from promview.survey.files import saved_twice
from promview.survey.files.opening import reading
from promview.survey.review.decisions import SetDetails, UndoOrRedo
from promview.survey.store.photo_table import Only
from promview.survey.survey import Survey
from promview.ui.background.reader import SurveyReader
from promview.ui.background.tasks import Task, run_task, timer
from promview.ui.widgets import Banner, Banners
from promview.wording import counted

PLACE_AFTER_MS = 1000  # so that opening a survey, and its first regions, have the processor


class PlacingNotices(QObject):
    map_wanted = Signal()
    busy_changed = Signal(bool)

    def __init__(self, survey: Survey, must_wait: Callable[[], bool], banners: Banners) -> None:
        super().__init__(banners)
        self._survey, self._must_wait = survey, must_wait
        self.banner = Banner(flush=True)
        banners.add(self.banner)
        self._task: Task | None = None
        self._placed_for: object = None
        self._seen: object = None  # what the notes were last worked out from
        self._notes: list[str] = []
        self._reader = SurveyReader(survey, must_wait, self)
        self._timer = timer(self, PLACE_AFTER_MS, self._place)
        survey.closing.callback(self._stop)

    def _stop(self) -> None:
        self._timer.stop()
        self._reader.stop()
        if self._task:
            self._task.cancel()

    def place_soon(self) -> None:
        self._placed_for = self._outings()
        self._timer.start()

    def place_counted(self) -> None:
        self.busy_changed.emit(True)
        self.place_soon()

    def refresh(self) -> None:
        if self._placed_for is None or self._task or self._must_wait():
            return
        if self._placed_for != self._outings():
            self.place_soon()
        elif not self._timer.isActive() and self._seen != (seen := overlaps.revision(self._survey)):
            self._seen = seen
            self._reader.read(overlaps.notes, self._show_notes)

    def _outings(self) -> object:
        """Something cheap that differs whenever the outings may."""
        return self._survey.log.count(SetDetails, UndoOrRedo), self._survey.photos.count(Only.READ)

    def _place(self) -> None:
        if self._task or self._must_wait():
            self._timer.start()
            return
        self._task = task = run_task(self, self._search(), self._found, self._failed)

        def tell_if_more_follows() -> None:
            self.busy_changed.emit(self._timer.isActive() or self._task not in (None, task))

        task.progressed.connect(self._show_progress)
        # Its result, which may start the next step, is delivered just after it ends.
        task.ended.connect(lambda: QTimer.singleShot(0, self, tell_if_more_follows))
        self.busy_changed.emit(True)

    def _search(self) -> Callable[[Task], Callable[[], object] | None]:
        """The work for a thread. It returns the next step to save, if any is left."""
        survey, path, folder = self._survey, self._survey.path, self._survey.folder

        def search(task: Task) -> Callable[[], object] | None:
            with reading(path) as own:
                unread, todo = placing.unread(own), placing.waiting(own)
                keys, known = [each.key for each in placing.outings(own)], own.photos.pictures()
                photos = own.photos.where(Only.READ, Only.PRESENT)
                if todo or own.store.footprints.flights():  # so that no key waits for scipy
                    import_module("promview.survey.details.sharing")
                sample = placing.middle_photos(own)
            if facts := placing.flight_facts(unread, sample, folder, task.report_count):
                return partial(placing.read_in, survey, facts)
            if todo is None:
                return None
            copies = saved_twice.search(photos, folder, known)
            if any(len({known.get(file, file) for file in files}) > 1 for files in copies):
                return partial(saved_twice.store, survey, copies)
            found = placing.search(todo, folder, task.report_count)
            return partial(self._store, found, keys) if found.outings or not todo else None

        return search

    def _store(self, found: placing.Placing, keys: list[str]) -> None:
        placing.store(self._survey, found, keys)
        if found.rows:
            placed = counted(len(found.rows), "photo")
            text = f"{placed} placed. Shared ground counts once, and is dimmed in the other photos."
            self.banner.say(text, offers=[("Show the map", self.map_wanted.emit)])

    def _found(self, save: Callable[[], object] | None) -> None:
        if (save and self._notes) or self.banner.message.text().startswith("Placing"):
            self.banner.hide()
        self._task, self._seen, self._notes = None, None, self._notes if save is None else []
        if save:
            save()
            self._timer.start(0)
        else:
            self._timer.setInterval(PLACE_AFTER_MS)
            self.refresh()

    def _failed(self, message: str) -> None:
        self._task = None
        self.banner.say(f"Shared ground may count twice. {message}", "warning")

    def _show_progress(self, share: float) -> None:
        if share > 0.2 and self._task:  # by then it is more than a sample
            self.banner.say(
                f"Placing the photos, {share:.0%}. Until then, any shared ground counts twice."
            )

    def _show_notes(self, notes: list[str]) -> None:
        if notes != self._notes:
            self._notes = notes
            has_map = bool(self._survey.store.footprints.flights())
            offers = [("Show the map", self.map_wanted.emit)] * has_map
            self.banner.say(" ".join(notes), "warning", offers)
            self.banner.setVisible(bool(notes))

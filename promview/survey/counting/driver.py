"""Starting, stopping and resuming the background counting of an open survey."""

from concurrent.futures import Future
from typing import Any

from promview.errors import PromviewError
from promview.events import Event
from promview.survey.counting.background import Counting, Source
from promview.survey.counting.runs import unfinished
from promview.survey.counting.worker import Errand, Work, Worker
from promview.survey.survey import Survey


class CountingDriver:
    """Call `poll` now and then while it is running."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.job: Counting | None = None
        self.progressed: Event[()] = Event()  # also when it starts and stops
        self.finished: Event[int] = Event()  # how many photos failed
        self.failed: Event[str] = Event()
        self._first_choice: Source | None = None  # kept until the survey has a run
        self._photos_added = False
        self._prepared: Worker | None = None

    def is_running(self) -> bool:
        return self.job is not None

    @property
    def is_prepared(self) -> bool:
        return self._prepared is not None

    @property
    def resumable(self) -> bool:
        return self.job is None and (self._first_choice is not None or unfinished(self._survey))

    def start(self, choice: Source | None, first: str = "") -> None:
        """Count every photo with a choice or, with None, those that the latest run has left."""
        self.stop()
        self._first_choice, self._photos_added = choice, False
        worker, self._prepared = self._prepared, None
        self.job = Counting(self._survey, choice, first, worker)
        self.progressed.emit()

    def errand(self, errand: Errand) -> Future[Any] | None:
        """As `Worker.errand`, if a child is counting."""
        job = self.job
        return job.errand(errand) if job else None

    def prepare(self, work: Work) -> None:
        """Have the process that will count next do this first."""
        self._prepared = self._prepared or Worker()
        self._prepared.do(work)

    def unprepare(self) -> None:
        if self._prepared:
            self._prepared.stop()
            self._prepared = None

    def resume(self) -> None:
        self.start(self._first_choice)

    def retry(self) -> None:
        """Count the photos that failed."""
        run = self._survey.run()
        # A mended map changes its folder's checksum, so maps are all read again, as a new run.
        self.start(run.choice if run and run.choice.densities else None)

    def count_new_photos(self) -> None:
        """Now, or after the counting that is under way, which has its list of photos already."""
        self._photos_added = self.job is not None
        if self.resumable:
            self.resume()

    def stop(self) -> None:
        job, self.job = self.job, None
        if job:
            job.cancel()
            if job.has_begun or (self._survey.run() and not callable(self._first_choice)):
                self._first_choice = None
            self.progressed.emit()

    def poll(self) -> None:
        job = self.job
        if job is None:
            return
        try:
            job.poll()
        except PromviewError as error:
            self._photos_added = False
            self.failed.emit(str(error))
        else:
            if job.finished:
                self.finished.emit(job.failed)
        finally:
            if job.finished and job is self.job:
                self.stop()
        if self._photos_added:
            self.count_new_photos()
        self.progressed.emit()

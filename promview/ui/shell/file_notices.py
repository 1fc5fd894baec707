"""Says when photos have moved or changed, and when backups fail."""

from collections import Counter
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from promview.survey.counting.driver import CountingDriver
from promview.survey.files.folder_changes import Changes
from promview.survey.files.relinking import FolderLostError, likely_folder
from promview.survey.statuses import FileStatus
from promview.survey.store.photo_table import Only, Photo
from promview.survey.survey import Survey
from promview.ui.background.tasks import run_task
from promview.ui.dialogs.photo_files import (
    apply_changes,
    look_for_changes,
)
from promview.ui.survey_photos import PhotoFiles
from promview.ui.widgets import Banner, Banners
from promview.wording import counted


class FileNotices(QObject):
    files_wanted = Signal(object)  # where to search for the photos, "ask" or None
    photos_found = Signal()  # the folder was looked through, and they are there

    def __init__(
        self, survey: Survey, files: PhotoFiles, counting: CountingDriver, banners: Banners
    ) -> None:
        super().__init__(banners)
        self._survey, self._files, self._counting = survey, files, counting
        self.files, self.backups = Banner(flush=True), Banner(flush=True)
        banners.add(self.files, self.backups)
        self._lost: Path | None = None  # the folder in which the photos are not
        run_task(self, look_for_changes(survey), self._compared, self._comparison_failed)

    def _compared(self, found: Changes) -> None:
        try:
            news = apply_changes(self._survey, self._counting, found)
        except FolderLostError:
            self._show_lost(found.folder)
            return
        self._show_files(news)
        self.photos_found.emit()

    def _comparison_failed(self, message: str) -> None:
        self.files.say(f"Cannot look for new or changed photos. {message}", "warning")

    def _show_lost(self, folder: Path) -> None:
        self._lost = folder
        find = ("Find the photos…", lambda: self.files_wanted.emit("ask"))
        self.files.say(
            f"The photos are no longer in {folder}. Your work is safe.", "warning", [find]
        )

        def guessed(place: Path | None) -> None:
            if place and self._lost:
                use = ("Use that folder", lambda: self.files_wanted.emit(place))
                self.files.say(f"The photos seem to have moved to {place}.", "warning", [use, find])

        file, sample = self._survey.path, self._survey.photos.sample()
        run_task(self, lambda _: likely_folder(file, folder, sample), guessed)

    def files_resolved(self) -> None:
        self._lost = None
        self._show_files("")
        self.photos_found.emit()

    def _show_files(self, news: str) -> None:
        troubles = Counter(map(_trouble, self._survey.photos.where(Only.FILE_TROUBLE)))
        parts = [f"{counted(photos, 'photo')} {what}" for what, photos in sorted(troubles.items())]
        if parts:
            self.files.say(
                f"{'; '.join(parts)}.",
                "warning",
                [("See which…", lambda: self.files_wanted.emit(None))],
            )
        elif news:
            self.files.say(news)
        else:
            self.files.hide()

    def refresh(self) -> None:
        if trouble := self._survey.backup_trouble:
            self._survey.backup_trouble = None
            self.backups.say(trouble, "warning")
        if self._lost and self._files.folder != self._lost:
            self.files_resolved()


def _trouble(photo: Photo) -> str:
    if photo.file == FileStatus.ALTERED:
        return "altered since review, and left out"
    return "missing, whose review stands" if photo.has_count else "missing, and not counted"

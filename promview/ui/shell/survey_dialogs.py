"""Opens each dialog of a survey with what it needs. Their modules are imported on first use."""

from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from promview.survey.review.decisions import ShareGround
from promview.ui.controller import Controller


class SurveyDialogs(QObject):
    exported = Signal()
    files_resolved = Signal()  # lost photos were found, or something was decided about them

    def __init__(self, controller: Controller, window: QWidget) -> None:
        super().__init__(controller)
        self._controller, self._window = controller, window
        self._survey, self._open = controller.survey, controller.open_dialog

    @property
    def has_photo(self) -> bool:
        return self._controller.photo is not None

    def export(self) -> None:
        """An export of this survey that is still running comes back into sight."""
        from promview.ui.dialogs.export.dialog import ExportDialog

        direct = Qt.FindChildOption.FindDirectChildrenOnly
        for earlier in self._window.findChildren(ExportDialog, options=direct):
            if earlier.task and earlier.survey is self._survey:
                earlier.open()
                return
        dialog = ExportDialog(self._window, self._survey)
        dialog.exported.connect(self.exported)
        self.destroyed.connect(dialog.survey_closed)
        self._open(dialog)

    def export_dots(self) -> None:
        from promview.ui.dialogs.export_dots import ExportDotsDialog

        self._open(ExportDotsDialog(self._window, self._survey.path, self._survey.folder))

    def import_labels(self) -> None:
        from promview.ui.dialogs.import_labels import ImportLabelsDialog

        self._open(ImportLabelsDialog(self._window, self._survey))

    def models(self) -> None:
        from promview.ui.dialogs.models import ModelsDialog

        run = self._survey.run()
        self._open(ModelsDialog(self._window, run.card.name if run else ""))

    def recount(self) -> None:
        from promview.ui.dialogs.recount import RecountDialog

        dialog = RecountDialog(self._window, self._survey.run())
        dialog.pointing_wanted.connect(self._controller.start_again)
        self._open(dialog)

    def save_model(self) -> None:
        from promview.ui.dialogs.save_model import SaveModelDialog

        self._open(SaveModelDialog(self._window, self._survey))

    def leave_photo_out(self) -> None:
        from promview.ui.dialogs.exclusions import ReasonDialog

        if photo := self._controller.photo:
            self._open(ReasonDialog(self._window, self._survey, photo, None))

    def left_out(self) -> None:
        from promview.ui.dialogs.exclusions import LeftOutDialog

        self._open(LeftOutDialog(self._window, self._survey, self._controller.photo))

    @property
    def is_shared_once(self) -> bool:
        return all(entry.decision.once for entry in self._survey.log.latest(1, ShareGround))

    def switch_sharing(self) -> None:
        self._survey.record(ShareGround(not self.is_shared_once))

    def details(self) -> None:
        from promview.ui.dialogs.details import DetailsDialog

        self._open(DetailsDialog(self._window, self._survey, self._controller.undo))

    def photo_files(self, search: Path | Literal["ask"] | None = None) -> None:
        """`search` is a place in which to start looking for the photos."""
        from promview.ui.dialogs.photo_files import PhotoFilesDialog

        dialog = PhotoFilesDialog(self._window, self._survey, self._controller.counting)
        dialog.resolved.connect(self.files_resolved)
        self._open(dialog)
        if search == "ask":
            dialog.choose_folder()
        elif search:
            dialog.find_in(search)

    def second_reviewer(self) -> None:
        from promview.ui.dialogs.merge import SecondReviewerDialog

        self._open(SecondReviewerDialog(self._window, self._survey))

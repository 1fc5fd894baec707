"""The main window: the start page, or the workspace of one open survey."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QByteArray, QMimeData, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QMainWindow, QStackedWidget

from promview import __version__
from promview.error_log import log_path
from promview.errors import PromviewError
from promview.models.counters.counter import Choice
from promview.photos.finding import is_photo
from promview.practice import survey as practice
from promview.survey.counting.model_choice import BEST_FIT, ModelRequest
from promview.survey.files.opening import open_survey, survey_file
from promview.survey.store.database import SUFFIX
from promview.survey.survey import Survey
from promview.ui.background import tasks
from promview.ui.canvas.pictures import forget_pictures
from promview.ui.shell.key_sheet import KeySheet
from promview.ui.shell.menus import Menus
from promview.ui.shell.start import StartPage, remember_survey
from promview.ui.shell.workspace import Workspace
from promview.ui.widgets import show_message, theme


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self._opening: tasks.Task | None = None
        self.menus = Menus(self, self._owner)
        self.start = StartPage()
        self.start.folder_wanted.connect(self.choose_folder)
        self.start.survey_wanted.connect(self.choose_survey)
        self.start.practice_wanted.connect(self.open_practice)
        self.start.recent_chosen.connect(self.open_path)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self.setCentralWidget(self._stack)
        self.setWindowTitle("promview")
        self.setAcceptDrops(True)
        self.menus.rebuild()
        self.start.setFocus()
        place = theme.settings().value("geometry")
        if not (isinstance(place, QByteArray) and self.restoreGeometry(place)):
            room = self.screen().availableSize()
            self.resize(min(1500, room.width()), min(940, room.height() - 30))

    @property
    def has_survey(self) -> bool:
        return self.workspace is not None

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open a folder of photos"):
            self.open_path(Path(name))

    def choose_survey(self) -> None:
        kinds = f"Surveys (*{SUFFIX})"
        if name := QFileDialog.getOpenFileName(self, "Open a survey", filter=kinds)[0]:
            self.open_path(Path(name))

    def open_practice(self) -> None:
        from promview.ui.shell.practice_guide import prepare

        self.close_survey()
        self._prepare(prepare, Choice(practice.MODEL), "Getting the practice survey ready…")

    def open_path(self, path: Path, model: ModelRequest | None = None) -> None:
        """Open a survey file or a folder. `model` is the model for a survey that has none yet."""
        model = model or (BEST_FIT if self.workspace else self.start.picker.choice)
        self.close_survey()
        try:
            if path.is_dir() and not survey_file(path).exists():
                self._create(path, model)
            else:
                self._show(open_survey(path), model)
        except PromviewError as error:
            from promview.ui.dialogs.restore import recovery_offers

            self.start.error.say(
                str(error), "danger", recovery_offers(self, path, error, self.open_path)
            )

    def close_survey(self) -> None:
        if self._opening:
            self._opening.cancel()
            self._opening = None
        self.start.error.hide()
        workspace, self.workspace = self.workspace, None
        if workspace is None:
            return
        for dialog in self.findChildren(QDialog):
            dialog.close()
        for task in workspace.findChildren(tasks.Task):
            task.cancel()
        self._stack.removeWidget(workspace)
        workspace.close_survey()
        workspace.deleteLater()
        forget_pictures()
        self.setWindowTitle("promview")
        self.start.refresh()
        self.start.picker.reload()
        self.start.setFocus()
        self.menus.rebuild()

    def show_page(self, name: str) -> None:
        if self.workspace:
            self.workspace.tabs.clearFocus()
            self.workspace.show_page(name)

    def switch_theme(self) -> None:
        theme.choose_theme("light" if theme.colours() is theme.DARK else "dark")

    def follow_system_theme(self) -> None:
        theme.choose_theme("system")

    def show_keys(self) -> None:
        KeySheet(self, self.workspace.page_name if self.workspace else "review").open()

    def verify_export(self) -> None:
        from promview.ui.dialogs.export.verify import VerifyDialog

        VerifyDialog(self).open()

    def restore_survey(self) -> None:
        from promview.ui.dialogs.restore import RestoreDialog

        self.close_survey()
        RestoreDialog(self, None, self.open_path).open()

    def show_about(self) -> None:
        show_message(
            self,
            f"promview {__version__}",
            "Counts things by class in field photos. It works offline, and sends nothing anywhere."
            "\n\nThe method is that of O’Reilly, Leontidis and Hanheide, "
            "“How Many, but How Sure?”, "
            f"arXiv:2610.23611.\n\nUnexpected errors are logged in {log_path()}",
        )

    def _create(self, folder: Path, model: ModelRequest) -> None:
        def create(_: tasks.Task) -> Path:
            with open_survey(folder) as survey:
                return survey.path

        self._prepare(create, model, "Looking for photos…")

    def _prepare(self, work: Callable[[tasks.Task], Path], model: ModelRequest, text: str) -> None:
        """Make a survey's file in the background, then open it."""
        self._opening = tasks.run_task(
            self, work, lambda file: self.open_path(file, model), self._refuse
        )
        self.start.progress.follow(self._opening, text)

    def _refuse(self, message: str) -> None:
        self.start.error.say(message, "danger")

    def _show(self, survey: Survey, model: ModelRequest) -> None:
        self.workspace = workspace = Workspace(survey, self.menus, self)
        self._stack.addWidget(workspace)
        self._stack.setCurrentWidget(workspace)
        folder = workspace.controller.files.folder
        # Qt reads "[*]" in a title as the place for an unsaved mark, unless it is doubled.
        self.setWindowTitle(f"{folder.name.replace('[*]', '[*][*]')} – promview")
        remember_survey(survey.path, folder)
        if practice.is_practice(survey):
            from promview.practice.steps import Step
            from promview.survey.learning.descriptions import UNNAMED
            from promview.ui.shell.practice_guide import PracticeGuide

            model = Choice(practice.MODEL)
            controller = workspace.controller
            ways: dict[Step, Callable[[], object]] = {
                Step.FRAME: controller.show_frames,
                Step.REGIONS: lambda: controller.show_page("review"),
                Step.GROUPS: lambda: controller.show_groups(UNNAMED),
                Step.SPOT_CHECKS: lambda: controller.show_page("spot_checks"),
                Step.EXPORT: workspace.dialogs.export,
            }
            guide = PracticeGuide(survey, controller.counting, ways)
            guide.restarted.connect(self.open_path, Qt.ConnectionType.QueuedConnection)
            workspace.action_done.connect(guide.follow_action)
            controller.changed.connect(guide.refresh)
            workspace.banners.add(guide)
        workspace.begin(model)

    def _owner(self, name: str) -> object | None:
        if name == "window":
            return self
        if self.workspace is None:
            return None
        if name == "controller":
            return self.workspace.controller
        if name == "dialogs":
            return self.workspace.dialogs
        return self.workspace.page if name == self.workspace.page_name else None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped(event.mimeData()):
            event.acceptProposedAction()
            self.start.set_dropping(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.start.set_dropping(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.start.set_dropping(False)
        if path := _dropped(event.mimeData()):
            event.acceptProposedAction()
            self.open_path(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        theme.settings().setValue("geometry", self.saveGeometry())
        self.hide()
        self.close_survey()
        tasks.stop_all()


def _dropped(data: QMimeData) -> Path | None:
    """The folder or survey that was dropped. A photo stands for the folder that it is in."""
    for url in data.urls():
        if url.isLocalFile():
            path = Path(url.toLocalFile())
            if path.is_dir() or path.suffix.lower() == SUFFIX:
                return path
            if is_photo(path.name):
                return path.parent
    return None

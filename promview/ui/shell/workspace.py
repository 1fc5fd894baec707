"""Everything in the window that belongs to one open survey: its header, notices and pages."""

import pkgutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTabBar, QWidget

from promview.errors import PromviewError
from promview.models.counters.counter import Choice
from promview.survey.counting.model_choice import ModelChooser, ModelRequest
from promview.survey.store.photo_table import Only
from promview.survey.survey import Survey
from promview.ui.actions import ACTIONS
from promview.ui.background.tasks import run_task, timer
from promview.ui.controller import Controller
from promview.ui.pages.page import Page
from promview.ui.shell.counting_status import CountingStatus
from promview.ui.shell.menus import Menus
from promview.ui.shell.model_notices import ModelNotices
from promview.ui.shell.page_list import PAGES
from promview.ui.shell.survey_dialogs import SurveyDialogs
from promview.ui.widgets import (
    Banners,
    ElidedLabel,
    button,
    column,
    escape_mnemonics,
    panel,
    plain_tooltip,
    row,
)
from promview.ui.widgets.action_buttons import tool_button
from promview.ui.widgets.theme import icon

STATUS_MS = 6000
TITLE_WIDTH = 224
_PAGE = "page"  # the survey's setting
WATCH_AFTER_MS = 500  # the first photo is drawn before the folder is looked through


class Workspace(QWidget):
    action_done = Signal(str)  # an action's `run`, "page:NAME" or "exported"

    def __init__(self, survey: Survey, menus: Menus, window: QWidget) -> None:
        super().__init__()
        self.survey, self._menus = survey, menus
        self.controller = controller = Controller(survey, menus.actions)
        controller.setParent(self)
        self.dialogs = SurveyDialogs(controller, window)
        self._chooser = ModelChooser(survey, controller.counting, self._in_background)
        self.page_name = ""
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self._class_keys: dict[str, QAction] = {}
        self.banners = Banners()
        self.notices = ModelNotices(controller.counting, self.banners)
        self.status = ElidedLabel(role="small")
        self.counting = CountingStatus(controller.counting)
        self._status_timer = timer(self, STATUS_MS, self.status.clear)
        self.tabs = QTabBar()
        for entry in PAGES:
            self.tabs.addTab(entry.title)
        self.tabs.setUsesScrollButtons(False)
        self.tabs.currentChanged.connect(self._tab_chosen)

        self._model = button("", self.dialogs.recount, "link")
        self._model.setToolTip("Count again, with another model or scale, or by pointing")
        self.learning = QCheckBox("Learn from my answers")
        self.learning.setToolTip("Dots that look like one that you have corrected follow it")
        self.learning.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.learning.clicked.connect(menus.actions["controller.switch_learning"].trigger)
        foot = row(self.status, self.counting, self.learning, self._model, gap=12)
        foot.setStretch(0, 1)
        foot.setContentsMargins(12, 0, 8, 0)
        footer = panel("foot", foot)
        footer.setFixedHeight(26)
        layout = column(self._header(), self.banners, self._stack, footer, gap=0)
        layout.setStretchFactor(self._stack, 1)
        self.setLayout(layout)

        controller.changed.connect(self._refresh)
        controller.page_wanted.connect(self.show_page)
        controller.banner_made.connect(lambda made, prompt: self.banners.add(made, prompt=prompt))
        controller.said.connect(self._say)
        controller.actions_outdated.connect(menus.refresh)
        controller.counting.finished.connect(lambda _: self._say("Counting has finished."))
        menus.done.connect(self.action_done)
        self.action_done.connect(controller.delay_learning)
        self.dialogs.exported.connect(lambda: self.action_done.emit("exported"))
        self._connect_notices()
        self._follow_survey()
        QTimer.singleShot(WATCH_AFTER_MS, self, self._watch_files)

    @property
    def page(self) -> Page:
        return self._pages[self.page_name]

    def begin(self, request: ModelRequest) -> None:
        """Start or resume counting, and show the page on which the survey was left."""
        self.tabs.clearFocus()
        left = self.survey.setting(_PAGE)
        self.show_page(left if left in (entry.name for entry in PAGES) else "review")
        self._chooser.begin(request)

    def show_page(self, name: str) -> None:
        place = [entry.name for entry in PAGES].index(name)
        if name not in self._pages:
            self._pages[name] = pkgutil.resolve_name(PAGES[place].source)(self.controller)
            self._stack.addWidget(self._pages[name])
        self.page_name = name
        self._stack.setCurrentWidget(self.page)
        self.controller.in_hand = self.page.hand
        self.tabs.setCurrentIndex(place)
        self.page.refresh()
        self._menus.rebuild()
        if not self.tabs.hasFocus():
            self.page.setFocus()
        self.action_done.emit(f"page:{name}")

    def close_survey(self) -> None:
        self.blockSignals(True)
        for page in self._pages.values():
            page.stop()
        with suppress(PromviewError):  # a survey whose drive has gone must still close
            if self.page_name not in ("", self.survey.setting(_PAGE, "review")):
                self.survey.set_setting(_PAGE, self.page_name)
        self.controller.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.page_name and self.isVisible():
            self.page.refresh()

    def _in_background(self, work: Callable[[Any], object], done: Callable[[Any], object]) -> None:
        run_task(self, lambda task: work(task.stop), done)

    def _connect_notices(self) -> None:
        self._chooser.said.connect(self._say)
        self._chooser.pointing_wanted.connect(self.controller.point)
        self.notices.pointing_wanted.connect(self.controller.start_again)
        self.controller.pointing.updated.connect(self.notices.model.hide)
        self.controller.learning.failed.connect(self.notices.show_learning_failure)
        self._chooser.advised.connect(self.notices.show_advice)
        self.action_done.connect(self.notices.follow_action)
        self.notices.picker_wanted.connect(self.dialogs.recount)
        self.notices.model_wanted.connect(lambda name: self.controller.count_again(Choice(name)))
        self.notices.failed_photo_wanted.connect(self._show_failed_photo)

    def _show_failed_photo(self) -> None:
        for photo in self.survey.photos.where(Only.FAILED)[:1]:
            self.controller.show_place(photo.id)

    def _watch_files(self) -> None:
        from promview.ui.shell.file_notices import FileNotices
        from promview.ui.shell.placing_notices import PlacingNotices

        controller = self.controller
        if not controller.signalsBlocked():  # the survey may have been closed meanwhile
            notices = FileNotices(self.survey, controller.files, controller.counting, self.banners)
            notices.files_wanted.connect(self.dialogs.photo_files)
            self.dialogs.files_resolved.connect(notices.files_resolved)
            controller.changed.connect(notices.refresh)
            placing = PlacingNotices(self.survey, controller.counting.is_running, self.banners)
            placing.map_wanted.connect(lambda: self.show_page("map"))
            placing.busy_changed.connect(controller.note_placing)
            notices.photos_found.connect(placing.place_soon)
            controller.counting.finished.connect(lambda _: placing.place_counted())
            controller.changed.connect(placing.refresh)

    def _header(self) -> QWidget:
        title = ElidedLabel(self.controller.files.folder.name, "heading")
        title.setToolTip(plain_tooltip(str(self.survey.path)))
        title.setFixedWidth(TITLE_WIDTH)
        runs = "controller.undo", "controller.redo", "window.show_keys"
        export = button("Export…", self._menus.actions["dialogs.export"].trigger)
        export.setIcon(icon("export"))
        export.setToolTip(self._menus.actions["dialogs.export"].toolTip())
        tools = [tool_button(self._menus.actions[run]) for run in runs]
        line = row(title, self.tabs, None, *tools, 6, export, gap=4)
        line.setContentsMargins(14, 0, 10, 0)
        line.setAlignment(self.tabs, Qt.AlignmentFlag.AlignBottom)
        return panel("bar", line)

    def _tab_chosen(self, place: int) -> None:
        if PAGES[place].name != self.page_name:
            self.show_page(PAGES[place].name)

    def _refresh(self, photos: set[str]) -> None:
        self._follow_survey()
        self._chooser.check_fit()
        self.page.survey_changed(photos)
        self._menus.refresh()

    def _say(self, text: str) -> None:
        self.status.setText(text)
        self._status_timer.start()

    def _follow_survey(self) -> None:
        run = self.survey.run()
        self._model.setText(escape_mnemonics(f"Model: {run.card.name[:40]}") if run else "No model")
        self.learning.setVisible(run is not None)
        self.learning.setChecked(self.controller.is_learning)
        taken = {key.upper() for action in ACTIONS for key in action.keys}
        wanted = {each.key.upper() for each in self.survey.classes if each.key} - taken
        for key in wanted - self._class_keys.keys():
            self._class_keys[key] = made = QAction(self, shortcut=QKeySequence(key))
            made.setAutoRepeat(False)
            made.triggered.connect(lambda _, key=key: self._pick_class(key))
            self.addAction(made)

    def _pick_class(self, key: str) -> None:
        for position, each in enumerate(self.survey.classes):
            if each.key.upper() == key:
                self.page.pick_class(position)

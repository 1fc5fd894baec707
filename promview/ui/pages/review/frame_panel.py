"""The right side of the review page while found frames are gone through, and their corners."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from promview.errors import PromviewError
from promview.geometry import Area
from promview.photos.quadrats.found import FoundFrame, is_cut
from promview.survey.details import quadrats
from promview.survey.details.fields import FRAME_SIZE, read_details
from promview.survey.review.framing import Framing
from promview.survey.review.navigator import Navigator
from promview.survey.survey import Survey
from promview.ui.background.tasks import Task, run_task, timer
from promview.ui.canvas.tools import CornerTool
from promview.ui.survey_photos import PhotoFiles
from promview.ui.widgets import Banner, button, column, label, row, rule
from promview.ui.widgets.action_buttons import ActionButton, Actions
from promview.wording import counted

FIRST_SEARCH_MS = 700  # after opening, so that the first photo is drawn first
_DRAG = "Drag any corner that is off. D marks a corner, and the arrows then move it."
_NONE = "Click its four inner corners. If there is none, all of the photo counts."
_CUT = "The photo’s edge cuts this frame. Only the part in the photo is counted, and is its area."
_GUESSED = " A side is out of sight, so that area is an estimate."


class FramePanel(QWidget):
    changed = Signal()  # it has begun or ended, or has another `tool`

    def __init__(
        self, survey: Survey, files: PhotoFiles, navigator: Navigator, actions: Actions
    ) -> None:
        super().__init__()
        self._survey, self._files, self._navigator = survey, files, navigator
        self.framing = framing = Framing(survey, navigator)
        self.tool: CornerTool | None = None
        self._shown: tuple[str, Area | None] | None = None  # what `tool` began with
        self._search: Task | None = None
        self._next = timer(self, 0, self._go_on)
        self._title, self._left = label(role="title", wrap=True), label(role="small")
        self._advice, self._measures = label(role="muted", wrap=True), label(wrap=True)
        self.cut, self._refusal = Banner(closable=False), label(role="danger", wrap=True)
        self.size_field = QLineEdit(maxLength=40, placeholderText="Such as 50 × 50 cm")
        self.size_field.setAccessibleName("Size of the frame")
        self.size_field.editingFinished.connect(self._take_size)
        self._accept = ActionButton(actions["review.confirm"], "Accept", primary=True)
        self._all = button("Accept all that are whole", self._accept_all)
        self._all.setToolTip("Then shows you the photos whose frame is cut, or was not found")
        later = (
            ActionButton(actions["review.skip"], "Skip"),
            ActionButton(actions["review.cancel"], "Not now"),
        )
        head = self._left, self._title, self._advice, self._accept, row(*later), self._all
        size = label("Its inner size, for all photos", "heading"), self.size_field, self._refusal
        self.setLayout(column(*head, self.cut, rule(), *size, self._measures, None, margin=12))
        self._refusal.hide()
        framing.updated.connect(self._updated)
        self._next.start(FIRST_SEARCH_MS)

    def accept(self) -> None:
        """What Enter does."""
        tool = self.tool
        if tool is None or not self._take_size():
            return
        if 0 < len(tool.corners) < 4:
            raise PromviewError("Click all four corners first, or press N to skip this photo.")
        self.size_field.clearFocus()  # or the next frame's keys would be typed into it
        self.framing.accept(tool.area)

    def begin_size(self, typed: str) -> None:
        self.size_field.setFocus()
        self.size_field.selectAll()
        self.size_field.insert(typed)

    def stop(self) -> None:
        self._next.stop()
        if self._search:
            self._search.cancel()

    def refresh(self) -> None:
        survey, photo, framing = self._survey, self._navigator.photo, self.framing
        frame = self.tool.area if self.tool else None
        self._left.setText(f"{counted(framing.left, 'photo')} to go")
        if self.tool is None:
            title, advice = "Looking for the frames…", ""
        elif frame:
            title, advice = "Is this the frame’s inner edge?", _DRAG
        else:
            title, advice = "No frame was found here", _NONE
        self._title.setText(title)
        self._advice.setText(advice)
        self._accept.setText("Count the whole photo" if self.tool and not frame else "Accept")
        self._accept.setEnabled(self.tool is not None)
        self._all.setEnabled(framing.left > 1 and not framing.is_accepting_all)
        self.cut.hide()
        if frame and (file := self._files.get(photo)) and is_cut(frame, file.size):
            self.cut.say(_CUT + _GUESSED * framing.is_guessed, "warning")
        measures = quadrats.measures(survey, photo, frame) if frame else ""
        self._measures.setText(measures or "With a size, counts are also given per m².")
        if not self.size_field.isModified():
            self.size_field.setText(read_details(survey).common.get(FRAME_SIZE, ""))

    def _take_size(self) -> bool:
        self._refusal.hide()
        if self.size_field.isModified():
            try:
                quadrats.set_size(self._survey, self.size_field.text())
            except PromviewError as error:
                self._refusal.setText(str(error))
                self._refusal.show()
                return False
            self.size_field.setModified(False)
            self._updated()
        return True

    def _accept_all(self) -> None:
        if self._take_size():
            if self.tool and self.tool.is_moved:
                self.accept()
            self.framing.accept_all()

    def _updated(self) -> None:
        framing = self.framing
        ready = framing.active and not (framing.is_searching or framing.is_accepting_all)
        shown = (self._navigator.photo, framing.proposal) if ready else None
        # A size changes where an unseen side is put, but must not undo what was dragged.
        same_photo = shown and self._shown and shown[0] == self._shown[0]
        if shown != self._shown and not (same_photo and self.tool and self.tool.is_moved):
            self.tool, self._shown = self._corner_tool(shown[1]) if shown else None, shown
        if framing.active:
            self.refresh()
            self._next.start(0)
        self.changed.emit()

    def _corner_tool(self, frame: Area | None) -> CornerTool:
        return CornerTool(frame.corners if frame else (), self.refresh)

    def _go_on(self) -> None:
        if self.framing.accept_next() or self._search:
            return
        if wanted := self.framing.wanted():
            photo, path = wanted
            self._search = run_task(self, partial(_find, path), partial(self._found, photo))

    def _found(self, photo: str, found: FoundFrame | None) -> None:
        self._search = None
        self.framing.searched(photo, found)
        self._next.start(0)


def _find(path: Path, _: Task) -> FoundFrame | None:
    from promview.photos.quadrats.finding import find_frame  # not at launch

    try:
        return find_frame(path)
    except PromviewError:  # the canvas says why the photo cannot be read
        return None

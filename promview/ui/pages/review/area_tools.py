"""Things drawn on a photo with a tool: the frame, a finished or left-out area, and the scale."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from promview.geometry import Area
from promview.survey.counting.runs import latest_choice
from promview.survey.details import quadrats
from promview.survey.review import decide
from promview.survey.review.navigator import Navigator
from promview.survey.survey import Survey
from promview.ui.canvas.tools import PolygonTool, RectangleTool, RulerTool, Tool
from promview.ui.dialogs.frame import FrameDialog
from promview.ui.survey_photos import PhotoFiles
from promview.ui.widgets import Banner, ask_first


class AreaTools(QObject):
    tool_changed = Signal()
    said = Signal(str)
    dialog_made = Signal(object)  # for the page to open
    count_wanted = Signal(object)  # the Choice to count the survey again with

    def __init__(
        self, survey: Survey, files: PhotoFiles, navigator: Navigator, page: QWidget
    ) -> None:
        super().__init__(page)
        self._survey, self._files, self._navigator, self._page = survey, files, navigator, page
        self.tool: Tool | None = None
        self.instruction = ""
        self.offer = Banner(flush=True)
        self.found = Banner(flush=True)  # that the photos show a frame
        navigator.moved.connect(self._moved)

    @property
    def has_frame(self) -> bool:
        return self._navigator.state.frame is not None or self._navigator.state.lacks_frame

    @property
    def has_run(self) -> bool:
        return self._survey.run() is not None

    def draw_rectangle(self) -> None:
        self.start_tool(RectangleTool(self._frame_drawn), "Drag out the frame.")

    def draw_polygon(self) -> None:
        self.start_tool(PolygonTool(self._frame_drawn), "Click each corner, then press Enter.")

    def type_frame(self) -> None:
        file = self._files.get(self._navigator.photo)
        whole = Area.rectangle(0, 0, *(file.size if file else (1, 1)))
        FrameDialog(self._page, self._navigator.state.frame or whole, self._set_frame).open()

    def frame_all(self) -> None:
        self._set_frame(self._navigator.state.frame, True)

    def remove_frame(self) -> None:
        self._set_frame(None, False)

    def remove_frames(self) -> None:
        self._set_frame(None, True)

    def complete_area(self) -> None:
        def drawn(area: Area) -> None:
            self.cancel_tool()
            decide.settle(self._survey, self._navigator.photo, area)

        self.start_tool(RectangleTool(drawn), "Drag round an area in which every dot is right.")

    def leave_area_out(self) -> None:
        from promview.ui.dialogs.exclusions import ReasonDialog

        def drawn(area: Area) -> None:
            self.cancel_tool()
            photo = self._navigator.photo
            self.dialog_made.emit(ReasonDialog(self._page, self._survey, photo, area))

        self.start_tool(RectangleTool(drawn), "Drag round the area to leave out.")

    def set_scale(self) -> None:
        self.start_tool(RulerTool(self._measured), "Drag across one typical object.")

    def start_tool(self, tool: Tool, instruction: str) -> None:
        self.tool, self.instruction = tool, f"{instruction} Esc cancels."
        self.tool_changed.emit()

    def cancel_tool(self) -> None:
        if self.tool:
            self.tool, self.instruction = None, ""
            self.tool_changed.emit()

    def _moved(self) -> None:
        self.cancel_tool()
        self.offer.hide()

    def _frame_drawn(self, frame: Area) -> None:
        self.cancel_tool()
        self._set_frame(frame, False)
        if len(self._survey.photos) > 1:
            offers = [("Use it for all photos", self.frame_all)]
            self.offer.say("Only dots inside the frame count in this photo.", offers=offers)

    def _set_frame(self, frame: Area | None, everywhere: bool) -> None:
        self.offer.hide()
        size = self._navigator.state.size
        if everywhere:
            decide.set_frame(self._survey, None, frame, size if all(size) else None)
        else:
            quadrats.accept(self._survey, self._navigator.photo, frame)
        if self._navigator.region:  # it may no longer count
            self._navigator.show_photo(self._navigator.photo)
        where = "all photos" if everywhere else "this photo"
        sizes = {each for each in self._survey.photos.columns("width", "height") if all(each)}
        if frame and everywhere and len(sizes) > 1:
            where += " of this size. Others need their own"
        self.said.emit(f"The frame is {'set for' if frame else 'removed from'} {where}.")

    def _measured(self, width: float) -> None:
        self.cancel_tool()
        choice = replace(latest_choice(self._survey), object_size=round(width, 1))
        ask_first(
            self._page,
            f"Count again, looking for objects about {width:.0f} pixels wide?",
            "Every photo is counted at this scale. Your decisions are kept.",
            "Count again",
            lambda: self.count_wanted.emit(choice),
        )

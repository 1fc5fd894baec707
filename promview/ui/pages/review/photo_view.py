"""The middle of the review page: the photo in hand under its heatmap and dots, and their legend."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from promview.arrays import Floats
from promview.geometry import Area, Point
from promview.survey.details.quadrats import pixel_width
from promview.survey.learning.hand import Hand
from promview.survey.review.editor import Editor
from promview.survey.survey import Survey
from promview.ui.canvas.canvas import PhotoCanvas
from promview.ui.canvas.halos import Halos
from promview.ui.canvas.heatmap import Heatmap, MapKind, values_at
from promview.ui.canvas.tools import ExampleTool, Tool
from promview.ui.pages.review.canvas_grid import CanvasGrid
from promview.ui.pages.review.densities import Densities
from promview.ui.pages.review.heatmap_bar import HeatmapBar
from promview.ui.pages.review.layers import overlay_layers, region_layers, sure_and_doubtful
from promview.ui.pages.review.legend import Legend, values_text
from promview.ui.survey_photos import PhotoFiles, SurveyDots
from promview.ui.widgets import column


class PhotoView(QWidget):
    def __init__(self, survey: Survey, files: PhotoFiles, editor: Editor, bar: HeatmapBar) -> None:
        super().__init__()
        self._survey, self._files, self._bar = survey, files, bar
        self._editor, self._navigator = editor, editor.navigator
        self.grid, self.legend, self.densities = CanvasGrid(), Legend(), Densities(survey, self)
        layout = column(self.grid, self.legend, gap=0)
        layout.setStretchFactor(self.grid, 1)
        self.setLayout(layout)
        self.grid.canvas_made.connect(self._connect_canvas)
        self.grid.arrange(bar.maps)

    @property
    def canvas(self) -> PhotoCanvas:
        return self.grid.canvases[0]

    def hand(self) -> Hand:
        photo, canvas = self._navigator.photo, self.canvas
        if canvas.gripped or canvas.tool:
            return Hand(photo, {photo: None})
        hand = Hand.of(self._navigator, self._editor.marked)
        under = self._dots.at(canvas.pointer, canvas.view) if canvas.pointer else None
        if under is None:
            return hand
        x, y = self._dots.xy[under].tolist()
        pointed_at = Area.rectangle(x - 0.5, y - 0.5, 1, 1)
        return Hand(photo, {photo: [*(hand.held.get(photo) or ()), pointed_at]})

    def hide_layers(self, hidden: bool) -> None:
        for canvas in self.grid.canvases:
            canvas.hide_layers(hidden)

    def draw(
        self, changed: Sequence[Point], tool: Tool | None, instruction: str, magnifying: bool
    ) -> None:
        """`changed` are the places of dots that have followed the answers."""
        navigator, marked, maps = self._navigator, self._editor.marked, self._bar.maps
        if maps != self.grid.maps:
            self.grid.arrange(maps)
        file = self._files.get(navigator.photo)
        notice = "" if file else self._files.failure(navigator.photo) or ""
        self._dots = SurveyDots.of(navigator.state, self._survey.classes)
        pointing = isinstance(tool, ExampleTool)
        overlays = overlay_layers(navigator, self._dots, marked, changed, pointing)
        is_dimmed = bool(navigator.state.share) and not pointing
        sure, doubts = sure_and_doubtful(navigator)
        judging = bool(navigator.region or marked or tool)
        heats = [self._heat(map, doubts) for map in maps]
        for canvas, heat, map in zip(self.grid.canvases, heats, maps, strict=True):
            title = "" if len(heats) == 1 else map.value if map else "Photo"
            title = title or "Other photos count the dimmed ground." * is_dimmed
            over = overlays if canvas is self.canvas else region_layers(navigator)
            canvas.show_photo(file, notice)
            # Side by side, the photo has a canvas to itself.
            under = Halos(heat, sure, judging) if heat and len(heats) == 1 else heat
            canvas.set_layers([under, *over] if under else over)
            canvas.set_caption(instruction or title)
            canvas.set_magnifying(magnifying)
            canvas.set_tool(tool)
        shown = [heat for heat in heats if heat]
        peak = shown[0].peak if shown else 0.0
        self.legend.describe([heat.map for heat in shown], self._bar.class_id is not None, peak)

    def _connect_canvas(self, canvas: PhotoCanvas) -> None:
        editor = self._editor
        canvas.hovered.connect(self._show_values)
        if canvas is not self.canvas:
            return  # the others show no dots, so a click there could add one twice
        canvas.dots_movable = True
        canvas.photo_clicked.connect(lambda x, y: editor.add_dot((x, y)))
        canvas.dot_clicked.connect(lambda dot: editor.mark(self._dots.dot(dot)))
        canvas.dot_right_clicked.connect(lambda dot: editor.remove_dot(self._dots.dot(dot)))
        canvas.dot_dragged.connect(lambda dot, x, y: editor.move_dot(self._dots.dot(dot), (x, y)))

    def _heat(self, map: MapKind | None, doubts: Floats) -> Heatmap | None:
        unpacked, wanted = self.densities.get(self._navigator.photo), self._bar.class_id
        state = self._navigator.state
        known = state.model_classes
        if state.dropped.issuperset(known) or wanted not in (None, *known):
            return None
        if map is None or unpacked is None:
            return None
        channel = known.index(wanted) if wanted else None
        return Heatmap(*unpacked, map, channel, self._bar.opacity.value() / 100, doubts)

    def _show_values(self, point: Point | None) -> None:
        text = f"{point[0]:.0f}, {point[1]:.0f}" if point else ""
        if point and (width := pixel_width(self._survey, self._navigator.photo, point)):
            text += f"   ·   {width:.2g} mm a pixel"
        if point and (heat := self._heat(MapKind.PROMINENCE, np.zeros((0, 2)))):
            names = self._survey.class_table.names()
            channels = [names[each] for each in self._navigator.state.model_classes]
            values = values_text(values_at(heat.density, point), channels, heat.channel, heat.peak)
            text = f"{values}   ·   {text}"
        self.legend.values.setText(text)

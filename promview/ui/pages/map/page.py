"""The map: where things are, what is reviewed and what is missing."""

from functools import partial
from itertools import count

import numpy as np
from PySide6.QtGui import QImage

from promview.errors import PromviewError
from promview.geometry import Area
from promview.survey.details import boundaries
from promview.ui.background.tasks import Task, run_task
from promview.ui.canvas.canvas import PhotoCanvas
from promview.ui.canvas.heatmap import Heatmap
from promview.ui.canvas.outlines import SETTLED, Hatching
from promview.ui.canvas.tools import PolygonTool
from promview.ui.canvas.view import Layer
from promview.ui.controller import Controller
from promview.ui.pages.map import mosaic, panel, scene
from promview.ui.pages.map.layers import Crosses, NamedOutline, Picture, ScaleBar, Tint
from promview.ui.pages.map.scene import Reading, Scene
from promview.ui.pages.page import Page
from promview.ui.widgets import row

NOTHING = (
    "There is nothing to map. Overlapping photos appear here as one mosaic once they are counted "
    "and placed, and photos with GPS as points."
)
DRAWING = "Click each corner, or aim with the arrows and press A. Enter closes it; Esc gives up."


class MapPage(Page):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.scene: Scene | None = None
        self.mosaic: QImage | None = None
        self.heat: QImage | Heatmap | None = None
        self._asked: object = None
        self._painted: object = None  # what the mosaic is of
        self._painting: Task | None = None
        self._reader, self._heat_reader = controller.reader(self), controller.reader(self)
        self.canvas, self.panel = PhotoCanvas(), panel.MapPanel()
        self.canvas.setAccessibleName("Map")
        self.canvas.photo_clicked.connect(self._open)
        self.canvas.dot_clicked.connect(self._open_dot)
        self.panel.changed.connect(self.refresh)
        self.panel.drawing_wanted.connect(self.draw_boundary)
        self.panel.removal_wanted.connect(partial(boundaries.remove, self.survey))
        self.setLayout(row(self.canvas, self.panel, gap=0))
        self.main_control = self.canvas
        self.canvas.show_photo(None, "Reading the survey…")

    def refresh(self) -> None:
        key = self.panel.sheet.currentData()
        if self._asked != (wanted := (key, self.controller.version)):
            self._asked = wanted
            self._reader.read(partial(scene.read, key=key), self._arrived)
        self._draw()

    def stop(self) -> None:
        self._reader.stop()
        self._heat_reader.stop()
        if self._painting:
            self._painting.cancel()

    def draw_boundary(self) -> None:
        self.canvas.set_tool(PolygonTool(self._drawn) if self.scene else None)
        self.canvas.setFocus()
        self._draw()

    @property
    def is_drawing(self) -> bool:
        return self.canvas.tool is not None

    def finish(self) -> None:
        if self.canvas.tool:
            self.canvas.tool.finish()

    def add_corner(self) -> None:
        if self.canvas.tool:
            self.canvas.tool.click(self.canvas.view.middle, self.canvas.view)
            self.canvas.update()

    def open_middle(self) -> None:
        self._open(*self.canvas.view.middle)

    def zoom(self, way: str) -> None:
        self.canvas.zoom(1.4 ** int(way), self.canvas.view.middle)

    def fit(self) -> None:
        self.canvas.zoom_to(self.canvas.camera.photo)

    def give_up(self) -> None:
        self.canvas.set_tool(None)
        self._draw()

    def _drawn(self, area: Area) -> None:
        if shown := self.scene:
            outline = Area.of(shown.on_plane(np.array(area.corners)))
            name = self.panel.name.text().strip() or self.panel.name.placeholderText()
            try:
                boundaries.draw(self.survey, name, outline, shown.patches)
            except PromviewError as error:
                self.controller.say(str(error))
            else:
                self.panel.name.clear()
        self.give_up()

    def _open(self, x: float, y: float) -> None:
        if self.scene and (place := self.scene.place((x, y))):
            self.controller.show_place(*place)

    def _open_dot(self, dot: int) -> None:
        if self.scene:
            self._open(*self.scene.dots.xy[dot])

    def _arrived(self, reading: Reading) -> None:
        before, shown = self.scene, reading.scene
        self.scene = shown
        self.panel.show_reading(reading, self.survey.classes)
        self._asked = self.panel.sheet.currentData(), self.controller.version
        taken = boundaries.boundaries(self.survey)
        names = (f"Boundary {number}" for number in count(1))
        self.panel.name.setPlaceholderText(next(name for name in names if name not in taken))
        if not (before and shown and np.array_equal(before.matrix, shown.matrix)):
            self.mosaic = self.heat = None
            self.canvas.set_tool(None)
        if shown is None:
            self.canvas.show_photo(None, NOTHING)
        elif shown.is_orthomosaic:
            self.canvas.show_photo(self.controller.files.get(shown.patches[0].photo.id))
        else:
            self.canvas.show_sheet(shown.sheet.key, shown.size)
        self._paint(shown)
        self._draw()

    def _paint(self, shown: Scene | None) -> None:
        def show_heat(heat: QImage | Heatmap | None) -> None:
            self.heat = heat if self.scene is shown else self.heat
            self._draw()

        def show_mosaic(picture: QImage) -> None:
            self.mosaic, self._painting = picture, None
            self._draw()

        if shown and not shown.sheet.is_points:
            self._heat_reader.read(partial(mosaic.prominence, scene=shown), show_heat)
        is_flight = shown and not (shown.sheet.is_points or shown.is_orthomosaic)
        ground = [patch.own for patch in shown.patches] if shown and is_flight else None
        if ground != self._painted:
            if self._painting:
                self._painting.cancel()
            self._painted, self._painting, folder = ground, None, self.survey.folder
            if shown and ground:
                work = partial(mosaic.photos, shown, folder)
                self._painting = run_task(self, lambda task: work(task.report_count), show_mosaic)

    def _draw(self) -> None:
        busy = "Laying the photos out…" * bool(self._painting)
        self.canvas.set_caption(DRAWING if self.is_drawing else busy)
        self.controller.actions_outdated.emit()
        if (shown := self.scene) is None:
            return
        shows = self.panel.shows
        layers: list[Layer] = [Picture(self.mosaic)] if self.mosaic else []
        if shows(panel.REVIEWED):
            layers.append(Tint(shown.reviewed, SETTLED))
        if shows(panel.HEAT) and self.heat:
            layers.append(Picture(self.heat) if isinstance(self.heat, QImage) else self.heat)
        if shows(panel.GAPS):
            layers += [Hatching(shown.gaps), Crosses(shown.unplaced)]
        if shows(panel.DOTS):
            layers.append(shown.dots)
        layers += [NamedOutline(held.name, shown.on_map(held.outline)) for held in shown.held]
        self.canvas.set_layers([*layers, ScaleBar(shown.metre)] if shown.metre else layers)

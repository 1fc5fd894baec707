"""Puts the review page together, and keeps its parts showing the navigator's place."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from promview.errors import PromviewError
from promview.geometry import Area, Box, Point, around
from promview.survey.counting.model_choice import has_model, is_undecided
from promview.survey.learning import look_alikes
from promview.survey.learning.hand import Hand
from promview.survey.review import queue
from promview.survey.review.decisions import Decision
from promview.survey.review.editor import Editor
from promview.survey.review.grid import PAGE_LENGTH, Crop
from promview.survey.review.navigator import Navigator
from promview.survey.store.log import Entry
from promview.ui.background.tasks import timer
from promview.ui.canvas.canvas import PhotoCanvas
from promview.ui.canvas.pictures import pictures
from promview.ui.canvas.tools import ExampleTool
from promview.ui.controller import Controller
from promview.ui.pages.page import Page
from promview.ui.pages.review.area_tools import AreaTools
from promview.ui.pages.review.exposure_button import exposure_button
from promview.ui.pages.review.frame_panel import FramePanel
from promview.ui.pages.review.heatmap_bar import HeatmapBar
from promview.ui.pages.review.photo_list import PhotoList
from promview.ui.pages.review.photo_view import PhotoView
from promview.ui.pages.review.pointing_panel import PointingPanel
from promview.ui.pages.review.prefetcher import Prefetcher
from promview.ui.pages.review.sidebar import Sidebar
from promview.ui.widgets import column, panel, row
from promview.ui.widgets.action_buttons import menu_button, tool_button

SAVE_PLACE_MS = 60  # soon, but after the next region has been drawn
SAVE_VIEW_MS = 1000  # not in the middle of a gesture
_HEATMAP = "heatmap"  # the survey's setting
FRAME_ACTIONS = (
    "find_frames",
    "area_tools.draw_rectangle",
    "area_tools.draw_polygon",
    "area_tools.type_frame",
    "area_tools.frame_all",
    "area_tools.remove_frame",
    "area_tools.remove_frames",
)


class ReviewPage(Page):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        survey, files = self.survey, controller.files
        self.navigator = navigator = Navigator(survey)
        self.editor = Editor(
            survey, navigator, controller.counting.is_running, lambda photo: bool(files.get(photo))
        )
        self.area_tools = AreaTools(survey, files, navigator, self)
        self.photos, self.heatmap_bar = PhotoList(survey, files), HeatmapBar()
        self.heatmap_bar.offer(survey.classes)
        if choices := survey.setting(_HEATMAP):
            self.heatmap_bar.restore(*choices)
        self.view = PhotoView(survey, files, self.editor, self.heatmap_bar)
        self.pointing = controller.pointing
        self.sidebar = Sidebar(survey, self.editor, controller.actions)
        self.pointing_panel = PointingPanel(self.pointing, controller.actions)
        self.frame_panel = FramePanel(survey, files, navigator, controller.actions)
        self.framing = self.frame_panel.framing
        self._sides, self._example_tool = QStackedWidget(), ExampleTool(self._pointed)
        self.magnifying = False
        self._version = -1  # the controller's, when this page last caught up
        self._densities = self.view.densities
        self._save_timer = timer(self, SAVE_PLACE_MS, self._save_view)
        self._lay_out()

        self.canvas.view_moved.connect(self._view_moved)
        self.main_control = self.canvas
        self._prefetcher = Prefetcher(
            survey, files, navigator, self.canvas, self._densities, self.photos.neighbours
        )
        self.heatmap_bar.changed.connect(self._heatmap_changed)
        self.photos.chosen.connect(navigator.show_photo)
        self.area_tools.tool_changed.connect(self.framing.end)
        self.area_tools.tool_changed.connect(self._draw)
        self.area_tools.said.connect(controller.said)
        self.area_tools.dialog_made.connect(controller.open_dialog)
        self.area_tools.count_wanted.connect(controller.count_again)
        controller.banner_made.emit(self.area_tools.offer, True)
        controller.banner_made.emit(self.area_tools.found, False)
        self._densities.loaded.connect(self._density_loaded)
        navigator.moved.connect(self._moved)
        self.pointing.updated.connect(self._pointing_updated)
        self.frame_panel.changed.connect(self._framing_changed)
        self.framing.noticed.connect(self._frames_noticed)
        self.framing.said.connect(controller.say)
        self.editor.updated.connect(self._marked_changed)
        self.editor.said.connect(controller.say)
        controller.news_changed.connect(self._news_changed)
        controller.place_wanted.connect(self._place_wanted)
        controller.history_moved.connect(self._history_moved)
        controller.counting.progressed.connect(self._counting_progressed)
        navigator.restore()
        self._news_changed()

    @property
    def canvas(self) -> PhotoCanvas:
        return self.view.canvas

    @property
    def drawn(self) -> bool:
        """Whether the place in hand is on the screen in full, heatmap and all."""
        return self.canvas.sharp and not self._densities.awaited(self.navigator.photo)

    @property
    def has_class(self) -> bool:
        return self.editor.chosen is not None

    def refresh(self) -> None:
        self.controller.photo = self.navigator.photo
        self.navigator.refresh()
        self.heatmap_bar.offer(self.survey.classes)
        self._draw()
        self._refresh_sides()

    def survey_changed(self, photos: set[str]) -> None:
        if self._version == self.controller.version:
            return
        if (
            photos
            and self.navigator.photo not in photos
            and self.heatmap_bar.offers(self.survey.classes)
        ):
            self._refresh_sides()
        else:
            self.refresh()

    def _refresh_sides(self) -> None:
        self._version = self.controller.version
        photo = self.survey.photos[self.navigator.photo]
        self.photos.refresh(photo)
        self.sidebar.refresh(photo)
        if self.pointing.active:
            self.pointing_panel.refresh()
        if self.framing.active:
            self.frame_panel.refresh()
        self._prefetcher.start()

    def hand(self) -> Hand:
        return self.view.hand()

    def pick_class(self, position: int) -> None:
        self.editor.pick_class(position)

    def stop(self) -> None:
        self._prefetcher.stop()
        self._densities.empty()
        self.photos.stop()
        self.sidebar.stop()
        self.frame_panel.stop()
        self._flush_view()

    # Actions

    def confirm(self) -> None:
        if self.area_tools.tool:
            self.area_tools.tool.finish()
        elif self.photos.find_text.hasFocus():
            self.photos.step(1)
            self.setFocus()
        elif self.framing.active:
            self.frame_panel.accept()
        elif not self.pointing.active:
            self.go_on()
        elif self.pointing_panel.name.hasFocus():
            self.setFocus()
        elif self.pointing.examples:
            self.pointing.finish(self.navigator.photo)

    def go_on(self) -> None:
        """What Enter does when no tool or text has a use for it."""
        if self.navigator.region and self.canvas.failure:
            self.navigator.skip()
            self.controller.say("That region stays open, as its photo could not be shown.")
        elif self.navigator.region or queue.progress(self.survey).open:
            self.editor.confirm()
        elif self.editor.is_counting():
            return
        elif has_model(self.survey):
            self.controller.show_page("spot_checks")
        elif self.sidebar.has_dots:
            self.controller.count_from_dots()
        elif not is_undecided(self.survey):  # an early key must not forestall a model that fits
            self.pointing.begin()

    def cancel(self) -> None:
        if self.area_tools.tool:
            self.area_tools.cancel_tool()
        elif self.framing.active:
            self.framing.decline()
        elif not self.photos.find_text.hasFocus():
            self.pointing.cancel()
            self.editor.deselect()
        self.setFocus()

    def skip(self) -> None:
        (self.framing if self.framing.active else self.navigator).skip()

    def mark_next(self) -> None:
        (self.frame_panel.tool or self.editor).mark_next()
        self.canvas.update()

    def find_frames(self) -> None:
        self.pointing.cancel()
        self.framing.begin()

    def add_dot(self) -> None:
        """Add a dot without the mouse: at the region's peak, or in the middle of the view."""
        middle = self.canvas.view.middle
        if self.pointing.active:
            self._pointed(middle, None)
        elif tool := self.area_tools.tool or self.frame_panel.tool:
            tool.click(middle, self.canvas.view)
            self.canvas.update()
        else:
            self.editor.add_dot(self.editor.free_place() or middle)

    @property
    def has_look_alikes(self) -> bool:
        return has_model(self.survey)

    def show_look_alikes(self) -> None:
        """Of the marked dot or, without one, of the most doubtful of the chosen class."""
        dot, chosen, photo = self.editor.marked, self.editor.chosen, self.navigator.photo
        assert chosen
        class_id = dot.class_id if dot else chosen.id
        like = Crop(photo, dot, 2 * self.navigator.state.dots.reach, None, 0) if dot else None
        read = partial(look_alikes.page, class_id=class_id, length=PAGE_LENGTH, like=like)
        self.controller.show_crops(
            f"Look-alikes, all dotted as {self.survey.class_table.names()[class_id]}", read
        )

    def edit_class(self) -> None:
        from promview.ui.dialogs.edit_class import ClassDialog

        if chosen := self.editor.chosen:
            self.controller.open_dialog(ClassDialog(self, self.survey, chosen))

    def next_photo(self) -> None:
        self.photos.step(1)

    def previous_photo(self) -> None:
        self.photos.step(-1)

    def find_photo(self) -> None:
        self.photos.find_text.setFocus()
        self.photos.find_text.selectAll()

    def zoom_in(self) -> None:
        self.canvas.zoom(1.4)

    def zoom_out(self) -> None:
        self.canvas.zoom(1 / 1.4)

    def fit(self) -> None:
        """The whole photo or, if that is what shows, the region in hand."""
        self.navigator.view = None if self.navigator.view else self.navigator.region_view
        self._show_view()
        self._save_timer.start(SAVE_VIEW_MS)

    def switch_magnifier(self) -> None:
        self.magnifying = not self.magnifying
        self._draw()

    def hide_overlays(self) -> None:
        self.setFocus()
        self.view.hide_layers(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._begins_size(event):
            self.frame_panel.begin_size(event.text())
        else:
            super().keyPressEvent(event)

    def _begins_size(self, event: QEvent) -> bool:
        """Beside a found frame, a digit is the start of its size and no class's key."""
        if (
            not isinstance(event, QKeyEvent)
            or event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            return False
        return self.framing.active and event.text().isdecimal()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self.view.hide_layers(False)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._begins_size(event):
            event.accept()
            return True
        # The key's release would go to another window or page.
        if event.type() in (QEvent.Type.WindowDeactivate, QEvent.Type.Hide):
            self.view.hide_layers(False)
        if event.type() == QEvent.Type.Hide:
            self.area_tools.offer.hide()
            if not event.spontaneous():
                self.pointing.cancel()
                self.framing.end()
            self._flush_view()
        return super().event(event)

    # Keeping the parts in step

    def _lay_out(self) -> None:
        actions = self.controller.actions
        frame_actions = [actions[f"review.{name}"] for name in FRAME_ACTIONS]
        frame = menu_button("frame", "Count frame", frame_actions)
        runs = "review.area_tools.set_scale", "review.switch_magnifier", "review.fit"
        buttons = exposure_button(), frame, *(tool_button(actions[run]) for run in runs)
        tools = row(self.heatmap_bar, None, *buttons, gap=2)
        tools.setContentsMargins(8, 6, 8, 6)
        middle = column(tools, self.view, gap=0)
        middle.setStretchFactor(self.view, 1)
        self._sides.addWidget(self.sidebar)
        self._sides.addWidget(self.pointing_panel)
        self._sides.addWidget(self.frame_panel)
        left, right = panel("left", column(self.photos)), panel("right", column(self._sides))
        left.setFixedWidth(244)
        right.setFixedWidth(340)
        self.setLayout(row(left, middle, right, gap=0))

    def _news_changed(self) -> None:
        self.sidebar.learning.show_news(self.controller.followed.text)
        if self.isVisible() and self._changed_here() != self._marked_as_changed:
            self._draw()

    def _changed_here(self) -> list[Point]:
        changes, photo = self.controller.followed.changes, self.navigator.photo
        return [(each.dot.x, each.dot.y) for each in changes if each.photo == photo]

    def _pointed(self, at: Point, width: float | None) -> None:
        self.pointing.point(self.navigator.photo, at, width)

    def _frames_noticed(self) -> None:
        busy = self.pointing.active or self.area_tools.tool or self.editor.marked
        if self.isVisible() and self.framing.is_first_thing and not busy:
            self.find_frames()
        else:
            offers = [("Find it in each photo", self.controller.show_frames)]
            self.area_tools.found.say("These photos show a quadrat’s frame.", offers=offers)

    def _framing_changed(self) -> None:
        tool = self.frame_panel.tool
        self.area_tools.found.hide()
        self._sides.setCurrentWidget(self._side)
        if tool is not self.canvas.tool:
            self._draw()
            if self.isVisible() and not self.frame_panel.size_field.hasFocus():
                self.setFocus()
            if tool:  # with room to drag a corner that lies at or beyond the photo's edge
                whole = self.canvas.camera.photo
                reach = Area.of([*tool.corners, whole[:2], whole[2:]]).box
                self.canvas.zoom_to(around(reach, 0, 0.03 * (reach[2] - reach[0])))

    @property
    def _side(self) -> QWidget:
        idle = self.frame_panel if self.framing.active else self.sidebar
        return self.pointing_panel if self.pointing.active else idle

    def _pointing_updated(self) -> None:
        if self.pointing.active:
            self.framing.end()
        side = self._side
        if side is not self._sides.currentWidget():
            self.setFocus()
            self._sides.setCurrentWidget(side)
            if self.pointing.active:
                self.navigator.let_go()
                self.pointing_panel.begin()
        if subject := self.pointing.subject:
            self.editor.choose(subject.id)
        self.refresh()

    def _moved(self) -> None:
        pictures().drop_requests()
        self._save_timer.start(SAVE_PLACE_MS)
        self.refresh()
        self._show_view()
        self.view.legend.values.clear()
        self.controller.actions_outdated.emit()

    def _show_view(self) -> None:
        self.canvas.zoom_to(self.navigator.view or self.canvas.camera.photo)

    def _view_moved(self, box: Box) -> None:
        if self.canvas.moving:  # by the reviewer's hand
            self.navigator.view = box
            self._save_timer.start(SAVE_VIEW_MS)

    def _flush_view(self) -> None:
        if self._save_timer.isActive():
            self._save_timer.stop()
            with suppress(PromviewError):  # a survey whose drive has gone must still close
                self._save_view()

    def _save_view(self) -> None:
        self.navigator.save()
        if (choices := list(self.heatmap_bar.choices)) != self.survey.setting(_HEATMAP):
            self.survey.set_setting(_HEATMAP, choices)

    def _marked_changed(self) -> None:
        self.refresh()
        dot, view = self.editor.marked, self.canvas.view
        left, top, right, bottom = view.box
        if dot and not (left < dot.x < right and top < dot.y < bottom):
            self.canvas.slide(view.point(view.middle) - view.point((dot.x, dot.y)))

    def _place_wanted(self, photo: str, box: Box | None) -> None:
        if self.isVisible():
            self.navigator.show_photo(photo, box)

    def _history_moved(self, entries: list[Entry[Decision]]) -> None:
        if self.isVisible():
            self.navigator.follow(entries)
            self.framing.catch_up()

    def _heatmap_changed(self) -> None:
        self._save_timer.start(SAVE_VIEW_MS)
        self._draw()

    def _density_loaded(self, photo: str) -> None:
        if photo == self.navigator.photo:
            self._draw()

    def _counting_progressed(self) -> None:
        if self.navigator.region is None and self.isVisible():
            self.sidebar.refresh(self.survey.photos[self.navigator.photo])

    def _draw(self) -> None:
        had_no_photo = self.canvas.photo is None
        tool = self.area_tools.tool or self.frame_panel.tool
        tool = tool or (self._example_tool if self.pointing.active else None)
        self._marked_as_changed = changed = self._changed_here()
        self.view.draw(changed, tool, self.area_tools.instruction, self.magnifying)
        if had_no_photo and self.canvas.photo:
            self._show_view()

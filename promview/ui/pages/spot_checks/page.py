"""Shows the drawn cell, with its dots to be corrected or, for a second look, without them."""

from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from promview.arrays import Floats
from promview.geometry import Point, around
from promview.survey.learning.hand import Hand
from promview.survey.review.dots import positions
from promview.survey.review.state import PhotoState
from promview.survey.spot_checks import sweep
from promview.survey.spot_checks.checks import Check
from promview.survey.spot_checks.session import SpotCheckSession
from promview.ui.background.tasks import Task, run_task
from promview.ui.canvas.canvas import ARROWS, PhotoCanvas
from promview.ui.canvas.dots import Dots
from promview.ui.canvas.outlines import Dimming, Hatching, Spotlight, Target
from promview.ui.canvas.view import Layer
from promview.ui.controller import Controller
from promview.ui.pages.page import Page
from promview.ui.pages.spot_checks.introduction import introduction
from promview.ui.pages.spot_checks.layers import Crosshair, Rings
from promview.ui.pages.spot_checks.panel import SpotCheckPanel
from promview.ui.survey_photos import NO_CLASS
from promview.ui.widgets import column, panel, row

MARGIN = 0.07  # of the cell's width, so that an object on its edge is seen whole


class SpotChecksPage(Page):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._reader = controller.reader(self)
        self.session = session = SpotCheckSession(self.survey, self._reader.read)
        self.canvas, self.panel = (
            PhotoCanvas(),
            SpotCheckPanel(self.survey, session, controller.actions),
        )
        self.magnifying = False
        self._showing: str | None = None  # the check that the canvas was zoomed to
        self._crosshair: Point | None = None  # for dotting without a mouse
        self._drawn: list[int] = []  # the spot behind each dot on the canvas
        side = panel("right", column(self.panel))
        side.setFixedWidth(340)
        self._introduction = introduction()
        self._introduction.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._stage = QStackedWidget()
        self._stage.addWidget(self.canvas)
        self._stage.addWidget(self._introduction)
        self.setLayout(row(self._stage, side, gap=0))
        self.canvas.installEventFilter(self)
        self.canvas.photo_clicked.connect(lambda x, y: session.add((x, y)))
        self.canvas.dot_clicked.connect(lambda dot: session.mark(self._drawn[dot]))
        self.canvas.dot_right_clicked.connect(self._remove)
        session.updated.connect(self._updated)
        controller.placing_changed.connect(self._placing_changed)
        session.said.connect(controller.say)
        session.place_wanted.connect(controller.show_place)

    def refresh(self) -> None:
        self.session.note_placing(self._is_placing)
        self.session.refresh()
        self._sweep()
        self._draw()

    def pick_class(self, position: int) -> None:
        self.session.pick_class(position)

    def hand(self) -> Hand:
        check = self.session.check
        return Hand(held={check.photo: None} if check else {})

    def stop(self) -> None:
        self._reader.stop()
        for task in self.findChildren(Task):
            task.cancel()

    @property
    def _is_placing(self) -> bool:
        """Photos are placed once they are counted."""
        return self.controller.is_placing or self.controller.counting.is_running()

    def _placing_changed(self) -> None:
        self.session.note_placing(self._is_placing)
        self.panel.refresh()

    def _sweep(self) -> None:
        if self.controller.counting.is_running() or self.survey.stale:
            return
        session, file = self.session, self.survey.path
        if subject := session.begin_sweep():

            def failed(why: str) -> None:
                self.controller.say(why)
                session.end_sweep(subject, {})

            done = partial(session.end_sweep, subject)
            task = run_task(
                self, lambda own: sweep.look_in_child(file, own.report, own.stop), done, failed
            )
            task.progressed.connect(lambda share, _: session.sweep_progressed(share))

    def add_dot(self) -> None:
        if self._crosshair:
            self.session.add(self._crosshair)
        else:
            self._move_crosshair(0, 0)

    def zoom_in(self) -> None:
        self.canvas.zoom(1.4, self._crosshair)

    def zoom_out(self) -> None:
        self.canvas.zoom(1 / 1.4, self._crosshair)

    def fit(self) -> None:
        if check := self.session.check:
            self.canvas.zoom_to(around(check.box, 0, MARGIN * (check.box[2] - check.box[0])))

    def switch_magnifier(self) -> None:
        self.magnifying = not self.magnifying
        self.canvas.set_magnifying(self.magnifying)

    def hide_overlays(self) -> None:
        self.setFocus()
        self.canvas.hide_layers(True)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.canvas.hide_layers(False)
        if not isinstance(event, QKeyEvent):
            return False
        if event.type() == QEvent.Type.KeyRelease and not event.isAutoRepeat():
            self.canvas.hide_layers(False)
        if event.type() == QEvent.Type.KeyPress and event.key() in ARROWS:
            way = ARROWS[Qt.Key(event.key())]
            steps = 4 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self._move_crosshair(-way.x() * steps, -way.y() * steps)
            return True
        return False

    def _move_crosshair(self, across: float, down: float) -> None:
        if check := self.session.check:
            start, end = np.reshape(check.box, (2, 2))
            step = (end - start).max() / 24
            place = np.array(self._crosshair or (start + end) / 2) + np.array([across, down]) * step
            x, y = place.clip(start, end - 0.01).tolist()
            self._crosshair = x, y
            self._keep_in_view((x, y))
            self._draw()

    def _keep_in_view(self, point: Point) -> None:
        left, top, right, bottom = self.canvas.view.box
        if not (left < point[0] < right and top < point[1] < bottom):
            self.fit()

    def _remove(self, dot: int) -> None:
        self.session.mark(self._drawn[dot])
        self.session.remove()

    def _updated(self) -> None:
        self._sweep()
        self._draw()
        if spot := self.session.spot:
            self._keep_in_view((spot.x, spot.y))
        self.controller.actions_outdated.emit()

    def _draw(self) -> None:
        check, canvas = self.session.check, self.canvas
        self.panel.refresh()
        front = canvas if check or self.session.drawing else self._introduction
        if front is not self.main_control:
            self._stage.setCurrentWidget(front)
            self.main_control = front
            self.setFocus()
        if check is None:
            self._showing = None
            canvas.show_photo(None)
            canvas.set_caption("")
            return
        canvas.show_photo(self.controller.files.get(check.photo))
        canvas.set_caption(self.survey.photos[check.photo].path)
        if self._showing != check.id:
            self._showing, self._crosshair = check.id, None
            self.fit()
        canvas.set_layers(self._layers(check, self.survey.state(check.photo)))

    def _layers(self, check: Check, state: PhotoState) -> list[Layer]:
        session, scope = self.session, state.scope
        layers: list[Layer] = [Hatching(scope.excluded)]
        if state.share:
            layers.append(Dimming(state.own_pieces))
        if scope.frame and scope.frame != check.area:
            layers.append(Spotlight(scope.frame, dimming=70, dashed=True))
        layers.append(Spotlight(check.area, dimming=90))
        spots = session.work.spots
        if session.work.comparing:
            inside = set(state.dots.inside(check.area))
            beside = [
                d for d in state.dots.around(check.box, 2 * state.dots.reach) if d not in inside
            ]
            beside = list(compress(beside, scope.contains(positions(beside))))
            kinds = [dot.class_id for dot in beside]
            layers.append(self._dots(positions(beside), kinds, [False] * len(beside), state))
        differing = [spots[place][:2] for place in session.work.differences]
        layers.append(Rings(differing))
        self._drawn = [p for p in session.shown if spots[p].answer or not spots[p].decided]
        drawn = [spots[place] for place in self._drawn]
        layers.append(
            self._dots(
                np.array([spot[:2] for spot in drawn]).reshape(-1, 2),
                [spot.answer or spot.model for spot in drawn],
                [s.answer != s.model if session.correcting else bool(s.answer) for s in drawn],
                state,
            )
        )
        if spot := session.spot:
            layers.append(Target((spot.x, spot.y)))
        if self._crosshair:
            layers.append(Crosshair(self._crosshair))
        return layers

    def _dots(
        self, xy: Floats, kinds: Sequence[str | None], own: list[bool], state: PhotoState
    ) -> Dots:
        classes = self.survey.classes
        places: dict[str | None, int] = {each.id: place for place, each in enumerate(classes)}
        return Dots(
            xy=xy,
            kind=np.array([places.get(kind, len(classes)) for kind in kinds], int),
            checked=np.array(own, bool),
            colours=[*(each.colour for each in classes), NO_CLASS],
            keys=[*(each.key for each in classes), ""],
            object_size=2 * state.dots.reach,
        )

"""A scripted reviewer takes a new subject from the start page to an export that verifies.

    python benchmarks/first_survey.py DATA/subjects/pears/score

It uses only the mouse and keys of the real window, knows the labels, and pauses before each action.
"""

import argparse
import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from time import perf_counter as clock

import numpy as np
from PySide6.QtCore import QEventLoop, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

from promview.confidence.sampling.estimate import FEWEST_FOR_INTERVAL
from promview.exchange.labels.reading import read_labels
from promview.geometry import match
from promview.survey.learning.outlook import outlook
from promview.survey.review.dots import positions
from promview.ui.shell.app import open_window

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier
PATIENCE = 600  # seconds
LOOKING = 3  # pauses, to find an example


def idle(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def until(condition):
    """Returns the seconds that it took."""
    began = clock()
    while not condition():
        assert clock() - began < PATIENCE, "the window did not get there"
        idle(0.02)
    return clock() - began


class Hands:
    """The mouse and keys, counted."""

    def __init__(self, window, pace, shots):
        self.window, self.pace, self._shots = window, pace, shots
        self.used = Counter()

    @property
    def front(self):
        dialogs = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return dialogs[-1] if dialogs else self.window

    def sees(self, text):
        return any(text in e.text() and e.isVisible() for e in self.front.findChildren(QLabel))

    def shoot(self, name):
        if self._shots:
            idle(0.25)
            self.window.screen().grabWindow(0).save(str(self._shots / f"{name}.png"))

    def _act(self, kind):
        idle(self.pace)
        self.used[kind] += 1
        self.front.activateWindow()
        until(self.front.isActiveWindow)

    def press(self, key):
        self._act("keys")
        QTest.keySequence(QApplication.focusWidget() or self.front, QKeySequence(key))

    def type(self, text):
        self._act("keys")
        self.used["keys"] += len(text) - 1
        QTest.keyClicks(QApplication.focusWidget(), text)

    def push(self, text):
        self._act("clicks")
        buttons = self.front.findChildren(QAbstractButton)
        QTest.mouseClick(next(b for b in buttons if b.isVisible() and b.text() == text), LEFT)

    def click(self, canvas, point, button=LEFT):
        self._act("clicks")
        QTest.mouseClick(canvas, button, PLAIN, canvas.position(point).toPoint())

    def drag(self, canvas, start, end):
        self._act("drags")
        first, last = (
            canvas.mapTo(self.window, canvas.position(p).toPoint()) for p in (start, end)
        )
        handle = self.window.windowHandle()
        QTest.mousePress(handle, LEFT, PLAIN, first)
        QTest.mouseMove(handle, last)
        QTest.mouseRelease(handle, LEFT, PLAIN, last)

    def drop(self, folder):
        self._act("drags")
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(folder)])
        for kind in QDragEnterEvent, QDropEvent:
            event = kind(QPointF(300, 200), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window, event)


class Reviewer:
    def __init__(self, hands, labels):
        self.hands, self._labels = hands, {photo.name: photo for photo in labels}
        self.workspace = hands.window.workspace
        self.controller, self.survey = self.workspace.controller, self.workspace.survey
        self.page = self.workspace.page

    def truth(self, photo=None):
        return self._labels[self.survey.photos[photo or self.controller.photo].path]

    def key_of(self, name):
        return next(each.key for each in self.survey.classes if each.name == name)

    def point_at(self, name):
        """Returns the seconds from the third example to the dots."""
        hands, before = self.hands, self.survey.run()
        hands.type(name)
        hands.press("Return")
        while self.controller.pointing.active:
            until(lambda: self.page.canvas.sharp)
            truth = self.truth()
            for index in np.flatnonzero(np.array(truth.classes) == name)[:3]:
                if self.controller.pointing.active:
                    hands.shoot(f"pointing at {name}")
                    idle(hands.pace * (LOOKING - 1))
                    half = np.array([np.sqrt(truth.sizes[index].prod()) / 2, 0])
                    hands.drag(self.page.canvas, truth.xy[index] - half, truth.xy[index] + half)
            if self.controller.pointing.active:
                hands.press("S")
        known = (None, before and before.id)
        return until(lambda: self.survey.photos[self.controller.photo].run not in known)

    def answer(self):
        """Make the region in hand right. Returns how many dots and objects it was asked about."""
        hands, truth, navigator = self.hands, self.truth(), self.page.navigator
        until(lambda: self.page.canvas.sharp)
        outline, dots = navigator.region.outline, navigator.state.dots.all()
        objects, paired = match(truth.xy, positions(dots), np.hypot(*truth.sizes.T) / 2)
        classes = {dot: truth.classes[found] for found, dot in zip(objects, paired, strict=True)}
        names, inside = self.survey.class_table.names(), outline.contains(positions(dots))
        missed = np.setdiff1d(np.flatnonzero(outline.contains(truth.xy)), objects)
        for index in np.flatnonzero(inside):
            dot, right = dots[index], classes.get(index)
            if right != names[dot.class_id]:
                if self.page.editor.marked != dot:
                    hands.click(self.page.canvas, (dot.x, dot.y))
                hands.press(self.key_of(right) if right else "Del")
        for index in missed:
            hands.click(self.page.canvas, truth.xy[index])
            if self.page.editor.chosen.name != truth.classes[index]:
                hands.press(self.key_of(truth.classes[index]))
        hands.press("Return")
        return max(1, inside.sum() + len(missed))

    def review(self, most):
        answers, seen = 0, False
        while answers < most and not outlook(self.survey).move_on:
            if self.page.navigator.region:
                answers += self.answer()
            elif self.page.editor.queue_finished:
                break
            else:
                self.hands.press("Return")
            if self.controller.has_news and not seen:
                seen = True
                self.hands.shoot("news")
        self.hands.shoot("reviewed")
        return answers

    def spot_check(self):
        hands = self.hands
        hands.press("Ctrl+3")
        page, session = self.workspace.page, self.workspace.page.session
        hands.shoot("spot checks")
        hands.press("Return")
        while True:
            until(lambda: not session.drawing)
            if (check := session.check) is None or check.number > FEWEST_FOR_INTERVAL:
                break
            until(lambda: page.canvas.sharp)
            truth = self.truth(check.photo)
            inside, spots = np.flatnonzero(check.area.contains(truth.xy)), session.work.spots
            places = np.reshape([spot[:2] for spot in spots], (-1, 2))
            reach = 1.4 * self.survey.state(check.photo).dots.reach
            own, true = match(places, truth.xy[inside], reach)
            for place in np.delete(places, own, axis=0):
                hands.click(page.canvas, place, Qt.MouseButton.RightButton)
            for place, index in zip(own, inside[true], strict=True):
                if self.survey.class_table.find(truth.classes[index]) != spots[place].answer:
                    hands.click(page.canvas, places[place])
                    hands.press(self.key_of(truth.classes[index]))
            for index in np.delete(inside, true):
                if session.chosen.name != truth.classes[index]:
                    hands.press(self.key_of(truth.classes[index]))
                hands.click(page.canvas, truth.xy[index])
            hands.shoot("spot check")
            while session.check and session.check.id == check.id:
                hands.press("Return")

    def error(self):
        """The sum of each photo's and class's count errors, over the true total."""
        wrong = total = 0
        for photo in self.survey.photos:
            true, tallies = Counter(self.truth(photo.id).classes), self.survey.tallies(photo.id)
            total += true.total()
            for each in self.survey.classes:
                wrong += abs(
                    true[each.name] - (tallies[each.id].count if each.id in tallies else 0)
                )
        return wrong / total

    def export(self):
        hands = self.hands
        hands.press("Ctrl+4")
        idle(hands.pace)
        hands.shoot("summary")
        hands.press("Ctrl+E")
        hands.shoot("export")
        hands.press("Return")
        until(lambda: hands.sees("Digest"))
        hands.push("Verify")
        until(lambda: hands.sees("Intact."))
        hands.shoot("verified")


def survey(source, scratch, options):
    labels = read_labels(source)
    folder = scratch / source.parent.name
    folder.mkdir()
    for photo in labels:
        shutil.copy(photo.path, folder)
    window = open_window(QApplication.instance() or QApplication([]), None)
    window.setGeometry(0, 0, 1366, 768)
    hands, began = Hands(window, options.pace, options.shots), clock()
    hands.shoot("start")
    hands.drop(folder)
    until(lambda: window.workspace)
    reviewer = Reviewer(hands, labels)
    controller = reviewer.controller
    asked = until(lambda: controller.pointing.active or controller.has_run)
    if not controller.pointing.active:
        print(f"{reviewer.survey.run().card.name} was taken to fit")
        hands.press("Ctrl+R")
        hands.push("None of these: point at it")
    waits = []
    for name, _ in Counter(c for photo in labels for c in photo.classes).most_common():
        if waits:
            hands.press("Ctrl+N")
        waits.append(reviewer.point_at(name))
    hands.shoot("dotted")
    until(lambda: not controller.counting.is_running())
    pointed = reviewer.error()
    answers = reviewer.review(options.answers)
    until(lambda: not controller.learning.busy)
    reviewed, used, minutes = reviewer.error(), dict(hands.used), (clock() - began) / 60
    reviewer.spot_check()
    reviewer.export()
    print(
        f"{folder.name}: {len(labels)} photos, {sum(len(p.classes) for p in labels)} objects. "
        f"Asked after {asked:.1f} s; dotted {', '.join(f'{s:.1f}' for s in waits)} s after the "
        f"third example, with an error of {pointed:.2f}.\n"
        f"After {answers} answers the error was {reviewed:.2f}: {used}, {minutes:.1f} minutes.\n"
        f"With spot checks, and verified: {dict(hands.used)}, {(clock() - began) / 60:.1f} minutes."
    )
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of photos with boxes as labels")
    parser.add_argument("--answers", type=int, default=100, help="at most")
    parser.add_argument("--pace", type=float, default=1.0, help="seconds before each action")
    parser.add_argument("--shots", type=Path, help="a folder for a picture of each screen")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PROMVIEW_HOME"] = str(Path(scratch, "home"))
        survey(options.photos, Path(scratch), options)


if __name__ == "__main__":
    main()

"""A scripted reviewer spot-checks the seal photos in the real window, to "pups within 5%".

    python benchmarks/spot_check_session.py DATA/seals/test [--work DIR]

It answers from the labels with learning on, exports and verifies, and counts its keys and clicks.
The draws are the app's own, so no two runs are the same.
"""

import argparse
import os
import shutil
import tempfile
import time
from collections import Counter
from itertools import compress
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from spot_check_cases import SEAL_FRAME, counted

from promview.exchange.labels.reading import read_labels
from promview.exchange.verify.verify import verify_export
from promview.geometry import match
from promview.survey.spot_checks import checks
from promview.ui.background import tasks
from promview.ui.canvas.pictures import pictures
from promview.ui.dialogs.export.dialog import ExportDialog
from promview.ui.shell.app import open_window


class ScriptedReviewer:
    def __init__(self, window, labels):
        self.window, self.labels = window, labels
        self.keys = self.clicks = 0
        self.waits = []  # seconds from each check's last key to the next cell

    @property
    def page(self):
        return self.window.workspace.page

    def wait(self):
        while QApplication.processEvents() or tasks.busy() or pictures().busy:
            time.sleep(0.005)  # QTest.qWait would keep Python's other threads waiting too

    def press(self, *keys):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self.keys += 1
            self.wait()

    def click(self, x, y, button=Qt.MouseButton.LeftButton):
        canvas = self.page.canvas
        place = canvas.position((x, y)).toPoint()
        QTest.mouseClick(canvas, button, pos=place)
        self.clicks += 1
        self.wait()

    def name_the_aim(self):
        panel = self.page.panel
        for box, wanted in (panel.aim_class, "pup"), (panel.aim_precision, "5%"):
            self.press("Tab")
            box.setFocus()
            while steps := box.findText(wanted) - box.currentIndex():
                self.press("Down" if steps > 0 else "Up")
        self.page.setFocus()

    def dot_the_cell(self):
        """Put right the dots that are shown, if any are."""
        session, survey = self.page.session, self.page.controller.survey
        photo, check = self.labels[survey.photos[session.check.photo].path], session.check
        classes = {each.name: each for each in survey.classes}
        inside = check.area.contains(photo.xy) & np.isin(photo.classes, list(classes))
        xy, wanted = photo.xy[inside], [classes[name] for name in compress(photo.classes, inside)]
        spots, reach = session.work.spots, 1.4 * survey.state(check.photo).dots.reach
        places = np.reshape([spot[:2] for spot in spots], (-1, 2))
        pairs = dict(zip(*match(places, xy, reach), strict=True))
        for place, spot in enumerate(spots):
            if place not in pairs:
                self.click(spot.x, spot.y, Qt.MouseButton.RightButton)
            elif wanted[pairs[place]].id != spot.answer:
                self.click(spot.x, spot.y)
                self.press(wanted[pairs[place]].key)
        missed = [label for label in range(len(xy)) if label not in pairs.values()]
        for label in sorted(missed, key=lambda i: (wanted[i] != session.chosen, wanted[i].id)):
            if wanted[label] != session.chosen:
                self.press(wanted[label].key)
            # A click is rounded to the screen's pixels, and must still fall in the cell.
            self.click(*xy[label].clip(np.add(check.box[:2], 1), np.add(check.box[2:], -1)))

    def finish_the_check(self):
        check = self.page.session.check
        while self.page.session.check == check:
            began = time.perf_counter()
            self.press("Return")
        self.waits.append(time.perf_counter() - began)

    def export(self, out):
        self.press("Ctrl+E")
        self.window.findChild(ExportDialog).form.folder.line.setText(str(out))
        self.press("Return")
        return verify_export(out).message


def start(folder, file):
    """The window on a counted survey, and the reviewer at it."""
    window = open_window(QApplication.instance() or QApplication([]), None)
    window.open_path(file)
    window.activateWindow()
    QTest.qWaitForWindowActive(window)
    reviewer = ScriptedReviewer(window, {photo.name: photo for photo in read_labels(folder)})
    reviewer.wait()
    return reviewer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, help="keeps the counted survey for next time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PROMVIEW_HOME"] = scratch
        file = Path(scratch, "checked.promview")
        shutil.copy(counted(options.folder, options.work or Path(scratch)), file)
        reviewer = start(options.folder, file)
        reviewer.press("Ctrl+3")
        reviewer.name_the_aim()
        reviewer.press("Return")
        while reviewer.page.session.check:
            reviewer.dot_the_cell()
            reviewer.finish_the_check()
        again = len(checks.second_looks(reviewer.page.survey))
        standing = reviewer.page.session.reading
        verdict = reviewer.export(Path(scratch, "export"))
        reviewer.window.close()
    truth = Counter(
        name
        for photo in reviewer.labels.values()
        for name in compress(photo.classes, SEAL_FRAME.contains(photo.xy))
    )
    print(
        f"{standing.progress.checks} checks, {again} second looks,"
        f" {reviewer.keys} keys, {reviewer.clicks} clicks"
    )
    print(f"{1000 * median(reviewer.waits):.0f} ms from one cell to the next. {verdict}")
    for total in standing.totals:
        print(
            f"{total.class_name}: {total.estimate:.0f} ({total.low:.0f} to {total.high:.0f}),"
            f" labelled {truth[total.class_name]}"
        )


if __name__ == "__main__":
    main()

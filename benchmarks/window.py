"""How quickly the window answers."""

import compileall
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter as clock

import numpy as np
import psutil
import pyqtgraph as pg
from made_surveys import LARGE, count_as_made, large_photos, large_survey, made_density
from PIL import Image
from PySide6.QtCore import QEventLoop, QPointF, QRectF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from rows import compared

import promview
from promview.models.cards import catalogue
from promview.models.counters.counter import Choice
from promview.survey.spot_checks import sweep
from promview.ui.background import tasks
from promview.ui.canvas.canvas import PhotoCanvas
from promview.ui.canvas.dots import Dots
from promview.ui.canvas.heatmap import Heatmap, MapKind
from promview.ui.canvas.pictures import PhotoFile, forget_pictures, pictures
from promview.ui.pages.review import frame_panel
from promview.ui.shell import placing_notices
from promview.ui.shell.app import open_window

PACE = 0.6  # seconds between a quick reviewer's keys
CANVAS = (806, 566)  # as on a 1366 × 768 screen
BUSY_FOLDER = 1500  # photos; enough that counting outlasts the keys on a quick processor

app = pg.mkQApp()
frame_panel.FIRST_SEARCH_MS = 10**9  # the drawn photos have frames, and the keys are for the queue

PLAIN_LAUNCH = """
import pyqtgraph as pg
app = pg.mkQApp(); plot = pg.PlotWidget(); plot.show(); app.processEvents(); plot.repaint()
print(flush=True)
"""
OUR_LAUNCH = """
import sys, time
from pathlib import Path
from PySide6.QtWidgets import QApplication
import promview.cli
from promview.ui.shell.app import open_window
app, path = QApplication([]), Path(sys.argv[1]) if sys.argv[1:] else None
window = open_window(app, path)
while path and not (window.workspace and window.workspace.page.drawn):
    app.processEvents(); time.sleep(0.002)
app.processEvents(); window.repaint()
assert "torch" not in sys.modules
print(flush=True)
window.close()
"""


def idle(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec()


def until(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def megabytes():
    """In use by the window and the processes that it has started."""
    window = psutil.Process()
    return sum(each.memory_info().rss for each in (window, *window.children())) / 1e6


@contextmanager
def window_on(folder):
    """The window on a copy of a folder's survey, so that every run starts alike."""
    copy = folder / ".benchmark.promview"
    shutil.copyfile(folder / "survey.promview", copy)
    window = open_window(app, None)
    window.resize(1366, 730)
    window.activateWindow()
    idle(0.3)
    try:
        began = clock()
        window.open_path(copy)
        until(lambda: window.workspace.page.drawn)
        yield window, clock() - began
    finally:
        window.close()
        window.deleteLater()
        idle(0.05)
        copy.unlink()


def timed_key(window, key):
    """From a key to the drawing that answers it, with the photo sharp and the heatmap on it."""
    page, began = window.workspace.page, clock()
    QTest.keyPress(window.windowHandle(), key)
    until(lambda: page.drawn)
    taken = clock() - began
    QTest.keyRelease(window.windowHandle(), key)
    return taken


def launch(scratch):
    def once(script, *arguments):
        began = clock()
        command = [sys.executable, "-c", script, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            assert child.stdout.readline(), "it ended before it showed a window"
            return clock() - began

    # As an install does, and as pip did for the baseline. A checkout may be set never to.
    compileall.compile_dir(Path(promview.__file__).parent, quiet=1)
    survey = large_survey(scratch / "1000", 1000)
    scripts = (PLAIN_LAUNCH,), (OUR_LAUNCH,), (OUR_LAUNCH, survey)
    plain, start, opened = np.median([[once(*each) for each in scripts] for _ in range(5)], axis=0)
    return [
        compared("launch to the start page", start, plain, 1.5),
        compared("launch to a survey's first photo", opened, plain, 1.5),
    ]


def keys(scratch, presses=100, model=catalogue.DEFAULT):
    """Forty 24 MP photos hold a queue, a model is counting the rest, and the learner refits."""
    folder = large_photos(scratch / "keys", BUSY_FOLDER)
    count_as_made(folder, 40, 300, catalogue.read_card(Choice(model)))
    times, plain, visited, used, refitting = [], [], [], [], []
    with window_on(folder) as (window, _):
        counting = window.workspace.controller.counting
        until(lambda: counting.job.done)
        for press in range(presses):
            idle(PACE / 2)
            if press % 3 == 1:
                QTest.keyClick(window.windowHandle(), Qt.Key.Key_2)
            idle(PACE / 2)
            refitting.append(window.workspace.controller.learning.busy)
            times.append(timed_key(window, Qt.Key.Key_Return))
            visited.append(window.workspace.controller.photo)
            used.append(megabytes())
        view, item = plain_view(), pg.ImageItem(axisOrder="row-major")
        view.centralWidget.addItem(item)
        for path in sorted(folder.glob("*.jpg"))[:10]:
            began = clock()
            item.setImage(np.asarray(Image.open(path)), autoLevels=False)
            view.viewport().repaint()
            plain.append(clock() - began)
        view.close()
        assert counting.job, "counting ended before the keys did"
    hops = np.mean(np.array(visited[1:]) != visited[:-1])
    shares = f"{hops:.0%} in another photo, {np.mean(refitting):.0%} while it refits"
    work = f"key to next region, 95th percentile ({shares})"
    return [
        compared(work, np.percentile(times, 95), np.percentile(plain, 95), 0.1),
        compared(
            "most memory meanwhile, with the counter's and the learner's, beside 1 GB",
            max(used),
            1000,
            1,
            "MB",
        ),
    ]


def plain_view():
    view = pg.GraphicsView()
    view.setCentralItem(pg.ViewBox(lockAspect=True, invertY=True))
    view.resize(*CANVAS)
    view.show()
    idle(0.2)
    return view


def gestures(scratch):
    """Zooming in, panning about and zooming out, at the steps of a touchpad."""
    path = large_photos(scratch / "keys", BUSY_FOLDER) / "00000.jpg"
    density, random = made_density(0, LARGE, 5000), np.random.default_rng(0)
    xy, kind = random.random((5000, 2)) * LARGE, random.integers(0, 4, 5000)
    colours = ["#56b4e9", "#f5a300", "#f781bf", "#00c08b"]
    heat = Heatmap(density, float(density.values.max()), MapKind.PROMINENCE, None, 0.7)
    canvas = PhotoCanvas()
    canvas.resize(*CANVAS)
    canvas.show()
    canvas.show_photo(PhotoFile(path, LARGE))
    canvas.set_layers([heat, Dots(xy, kind, kind < 0, colours, "1234", 48)])
    circle = [QPointF(12 * np.cos(turn), 12 * np.sin(turn)) for turn in np.linspace(0, 6.28, 60)]
    moves = [*[1.04] * 30, *circle, *[1.04] * 30, *circle, *[1 / 1.04] * 60, *circle]
    boxes, ours, plain = [], [], []
    until(lambda: canvas.sharp)
    for move in moves:
        began = clock()
        canvas.slide(move) if isinstance(move, QPointF) else canvas.zoom(move)
        QApplication.processEvents()
        ours.append(clock() - began)
        boxes.append(canvas.view.box)
        time.sleep(1 / 60)
    canvas.close()
    forget_pictures()

    view = plain_view()
    bgra = heat.colours(density.values).view(np.uint8).reshape(*density.values.shape[1:], 4)
    overlay = pg.ImageItem(bgra[..., [2, 1, 0, 3]], axisOrder="row-major")
    overlay.setRect(0, 0, *LARGE)
    brushes = np.array([pg.mkBrush(colour) for colour in colours])[kind]
    photo = pg.ImageItem(np.asarray(Image.open(path)), axisOrder="row-major")
    for item in photo, overlay, pg.ScatterPlotItem(pos=xy, brush=brushes, size=10):
        view.centralWidget.addItem(item)
    idle(0.2)
    for box in boxes:
        began = clock()
        view.centralWidget.setRange(QRectF(QPointF(*box[:2]), QPointF(*box[2:])), padding=0)
        QApplication.processEvents()
        plain.append(clock() - began)
        time.sleep(1 / 60)
    view.close()
    return [
        compared("pan and zoom, mean frame", np.mean(ours), np.mean(plain), 1 / 3),
        compared(
            "pan and zoom, 95th percentile, beside 60 a second", np.percentile(ours, 95), 1 / 60, 1
        ),
    ]


def size(scratch):
    def measured(photos):
        with window_on(large_survey(scratch / str(photos), photos)) as (window, opening):
            decisions = []
            for _ in range(12):
                idle(0.15)
                decisions.append(timed_key(window, Qt.Key.Key_Return))
        return opening, np.median(decisions)

    small, large = np.median([[measured(1000), measured(10_000)] for _ in range(5)], axis=0)
    return [
        compared(f"{work} in the window, 10,000 photos beside 1,000", ours, baseline, 1.5)
        for work, ours, baseline in zip(("open", "one decision"), large, small, strict=True)
    ]


def memory(scratch, changes=1000):
    folder = large_photos(scratch / "memory", 200)
    count_as_made(folder, 200, 300)
    used = []
    with window_on(folder) as (window, _):
        for change in range(changes):
            # Whole photos, and every fifth time a region at full size.
            way = Qt.Key.Key_W if change // 199 % 2 else Qt.Key.Key_S
            timed_key(window, way)
            if change % 5 == 0:
                timed_key(window, Qt.Key.Key_Return)
            used.append(megabytes())
    early, late = max(used[changes // 10 : changes // 5]), max(used[-changes // 10 :])
    return [
        compared("most memory on 24 MP photos, beside 1 GB", max(used), 1000, 1, "MB"),
        compared(
            f"memory after {changes:,} photo changes, beside a fifth as many",
            late,
            early,
            1.1,
            "MB",
        ),
    ]


def pages(scratch):
    """Showing each other page, and drawing the first spot check."""
    names = "grid", "spot_checks", "summary"
    placing_notices.PLACE_AFTER_MS = 10**9  # or `ready` would wait for it, which no page does

    def ready():
        while QApplication.processEvents() or tasks.busy() or pictures().busy:
            time.sleep(0.001)

    def measured(photos):
        with window_on(large_survey(scratch / str(photos), photos)) as (window, _):
            survey = window.workspace.controller.survey
            sweep.keep(survey, sweep.subject(survey), {})  # no page waits for that
            for name in names:
                ready()
                began = clock()
                window.show_page(name)
                if name == "spot_checks":
                    ready()
                    QTest.keyClick(window.windowHandle(), Qt.Key.Key_Return)
                ready()
                yield clock() - began

    small, large = np.median([[[*measured(n)] for n in (1000, 10_000)] for _ in range(3)], axis=0)
    return [
        compared(f"the {name.replace('_', ' ')} page, 10,000 photos beside 1,000", ours, base, 11)
        for name, ours, base in zip(names, large, small, strict=True)
    ]

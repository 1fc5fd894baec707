"""Make the manual's pictures: the real window and models, on photos that are drawn here.

python packaging/screenshot.py [SCENE ...]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from promview.geometry import Area
from promview.models.counters.counter import Choice
from promview.practice.drawing.quadrat import Head, draw_quadrat
from promview.survey.counting.jobs import count_survey
from promview.survey.counting.model_choice import NO_MODEL
from promview.survey.details import quadrats
from promview.survey.details.fields import PLOT, SITE, VISIT, set_details
from promview.survey.details.placing import place_survey
from promview.survey.files.opening import open_survey
from promview.ui.background import tasks
from promview.ui.canvas.pictures import pictures, thumbnails
from promview.ui.shell.app import open_window
from promview.ui.shell.window import MainWindow
from promview.ui.widgets import theme

OUT = Path(__file__).parents[1] / "docs" / "pictures"
SIZE = 1366, 768
PHOTO = 1200, 900
PLOTS = 4
PATIENCE = 300  # seconds
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def wait(condition: Callable[[], object], lasting: float = 0.5) -> None:
    """Until the condition has held for this many seconds."""
    started = since = time.monotonic()
    while time.monotonic() - since < lasting:
        loop = QEventLoop()
        QTimer.singleShot(30, loop.quit)
        loop.exec()
        if not condition():
            since = time.monotonic()
        if since - started > PATIENCE:
            raise TimeoutError("The window did not get there.")


def settle(window: MainWindow, lasting: float = 0.5) -> None:
    def is_still() -> bool:
        if not window.workspace:
            return False
        controller = window.workspace.controller
        learning = controller.learning.busy and not controller.pointing.active
        working = controller.counting.job or controller.survey.stale or learning
        return not (working or tasks.busy() or pictures().busy or thumbnails().busy)

    wait(is_still, lasting)


def press(window: MainWindow, *keys: str) -> None:
    for key in keys:
        QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(key))
        settle(window)


def shoot(window: MainWindow, name: str) -> None:
    settle(window, 2)
    picture = ImageQt.fromqpixmap(window.grab()).convert("RGB")
    # An octree keeps the few pixels of a dot's colour, which a median cut gives to the grass.
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(OUT / f"{name}.png", optimize=True)
    print(f"Wrote {name}.png", flush=True)


def drag_across(window: MainWindow, head: Head) -> None:
    canvas, handle = window.workspace.page.canvas, window.windowHandle()
    first, last = (
        canvas.mapTo(window, canvas.position((head.x + way * head.size / 2, head.y)).toPoint())
        for way in (-1, 1)
    )
    QTest.mousePress(handle, LEFT, PLAIN, first)
    QTest.mouseMove(handle, last)
    QTest.mouseRelease(handle, LEFT, PLAIN, last)
    settle(window)


def pointing(window: MainWindow, folder: Path) -> None:
    drawn = [draw_quadrat(seed, PHOTO, unknown=True) for seed in (1, 2)]
    for number, quadrat in enumerate(drawn, 1):
        Image.fromarray(quadrat.pixels).save(folder / f"drawn {number}.jpg", quality=92)
    window.open_path(folder, NO_MODEL)
    settle(window, 2)
    QTest.keyClicks(QApplication.focusWidget(), "flower head")
    press(window, "Return")
    for kind in "daisy", "yellow composite", "knapweed":
        heads = [head for head in drawn[0].heads if head.class_name == kind]
        drag_across(window, min(heads, key=lambda head: head.wear))
    wait(window.workspace.controller.survey.run)
    shoot(window, "pointing")


def plots(window: MainWindow, folder: Path) -> None:
    """Two visits to each plot. The pictures with more daisies are June's."""
    drawn = [draw_quadrat(seed, PHOTO, unknown=True) for seed in range(1, 2 * PLOTS + 1)]
    drawn.sort(key=lambda quadrat: sum(head.class_name == "daisy" for head in quadrat.heads))
    details, frames = {}, {}
    for number, quadrat in enumerate(drawn):
        visit, plot = ("May", "June")[number // PLOTS], str(number % PLOTS + 1)
        name = f"{visit} {plot}.jpg"
        Image.fromarray(quadrat.pixels).save(folder / name, quality=92)
        details[name], frames[name] = {SITE: "Meadow", PLOT: plot, VISIT: visit}, quadrat.frame
    with open_survey(folder) as survey:
        count_survey(survey, Choice("meadow"))
        set_details(survey, {photo.id: details[photo.path] for photo in survey.photos})
        quadrats.set_size(survey, "50 x 36 cm")
        for photo in list(survey.photos):
            quadrats.accept(survey, photo.id, Area.of(frames[photo.path]))
    window.open_path(folder)
    settle(window, 2)
    press(window, "Return")
    shoot(window, "review")
    press(window, "Ctrl+2")
    grid = window.workspace.page
    for _ in grid.survey.classes:
        if not grid.is_grouped:
            press(window, "S")
    wait(lambda: grid.has_groups)
    shoot(window, "groups")
    press(window, "Ctrl+4", "Right", "Right", "1")
    shoot(window, "change")


def flight(window: MainWindow, folder: Path) -> None:
    """Two lines of four photos, cut from within one drawn quadrat."""
    ground, random = Image.fromarray(draw_quadrat(3, (2000, 1400)).pixels), np.random.default_rng(0)
    for number in range(8):
        line, place = divmod(number, 4)
        x, y = 560 + 290 * (3 - place if line else place), 540 + 320 * line
        turned = ground.rotate(random.normal(0, 3), Image.Resampling.BICUBIC, center=(x, y))
        photo = turned.crop((x - 420, y - 380, x + 420, y + 380))
        photo.save(folder / f"drawn {number + 1}.jpg", quality=92)
    with open_survey(folder) as survey:
        count_survey(survey, Choice("meadow"))
        place_survey(survey)
    window.open_path(folder)
    settle(window, 2)
    press(window, "Ctrl+5")
    page = window.workspace.page
    wait(lambda: page.mosaic and page.heat)
    press(window, "B")
    for corner in (0.15, 0.2), (0.55, 0.15), (0.6, 0.8), (0.2, 0.85):
        place = page.canvas.position(np.multiply(corner, page.scene.size)).toPoint()
        QTest.mouseClick(page.canvas, LEFT, PLAIN, place)
    press(window, "Return")
    wait(lambda: page.scene.held)
    shoot(window, "map")


def main() -> None:
    scenes = {scene.__name__: scene for scene in (pointing, plots, flight)}
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    OUT.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["PROMVIEW_HOME"] = home
        window = open_window(QApplication([]), None)
        theme.choose_theme("light")
        window.resize(*SIZE)
        try:
            for name in sys.argv[1:] or scenes:
                (folder := Path(home) / f"drawn {name}").mkdir()
                scenes[name](window, folder)
                window.close_survey()
        finally:
            window.close()


if __name__ == "__main__":
    main()

"""The real window, driven by mouse and keys. Leaking a widget, thread or process fails."""

import gc
import multiprocessing
import threading

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

from promview.survey.counting.jobs import count_survey
from promview.survey.files.opening import open_survey
from promview.survey.learning.driver import Learning
from promview.ui.background import tasks
from promview.ui.canvas.pictures import forget_pictures, pictures, thumbnails
from promview.ui.shell.window import MainWindow
from promview.ui.widgets.theme import apply_theme

PATIENCE_MS = 60_000
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Surveyor:
    """Someone at the window."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.launch()

    def launch(self):
        self.window = MainWindow()
        self.window.resize(1366, 730)
        self.window.show()
        self._activate(self.window)

    def quit(self):
        self.window.close()
        self.window.deleteLater()
        _flush()

    def restart(self):
        path = self.survey.path
        self.quit()
        self.launch()
        self.open(path)

    @property
    def controller(self):
        return self.window.workspace.controller

    @property
    def survey(self):
        return self.controller.survey

    @property
    def page(self):
        return self.window.workspace.page

    @property
    def dialog(self):
        """The dialog in front, if there is one."""
        shown = [each for each in self.window.findChildren(QDialog) if each.isVisible()]
        return shown[-1] if shown else None

    def open(self, path, wish=None):
        """Open a folder or survey, and wait until it is counted."""
        self.window.open_path(path, wish)
        self.settle()

    def show(self, page):
        self.window.show_page(page)
        self.settle()
        return self.page

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait until nothing is being counted, loaded or drawn."""

        def idle():
            for _ in range(3):
                QApplication.processEvents()
            counting = self.window.workspace and (self.controller.counting.job or self.survey.stale)
            return not (counting or tasks.busy() or pictures().busy or thumbnails().busy)

        self.wait(idle)

    def press(self, *keys):
        """Keys as the key sheet writes them: press("2", "Return", "Ctrl+Z")."""
        for key in keys:
            QTest.keySequence(self._focus(), QKeySequence(key))
            self.settle()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(self._focus(), letter)
        self.settle()

    def click(self, target):
        """A widget, or the visible button with this text."""
        if isinstance(target, str):
            buttons = (self.dialog or self.window).findChildren(QAbstractButton)
            (target,) = [each for each in buttons if each.isVisible() and each.text() == target]
        QTest.mouseClick(target, LEFT)
        self.settle()

    def choose(self, text):
        """An item of a menu, by the start of its text."""
        menus = [each.menu() for each in self.window.menuBar().actions()]
        items = [item for menu in menus for item in menu.actions() if item.isVisible()]
        (item,) = [each for each in items if each.text().startswith(text)]
        assert item.isEnabled()
        item.trigger()
        self.settle()

    def click_photo(self, canvas, x, y, button=LEFT):
        QTest.mouseClick(canvas, button, PLAIN, canvas.position((x, y)).toPoint())
        self.settle()

    def point_at(self, canvas, x, y):
        QTest.mouseMove(self.window.windowHandle(), self._in_window(canvas, (x, y)))
        self.settle()

    def drag(self, canvas, start, end):
        """From one point of the photo to another."""
        first, last = (self._in_window(canvas, point) for point in (start, end))
        handle = self.window.windowHandle()
        QTest.mousePress(handle, LEFT, PLAIN, first)
        for place in (first + last) / 2, last:
            QTest.mouseMove(handle, place)
        QTest.mouseRelease(handle, LEFT, PLAIN, last)
        self.settle()

    def words(self):
        """All the text in sight in the front dialog, or else in the window."""
        labels = (self.dialog or self.window).findChildren(QLabel)
        return "\n".join(each.text() for each in labels if each.isVisible())

    def _in_window(self, canvas, point):
        return canvas.mapTo(self.window, canvas.position(point).toPoint())

    def _focus(self):
        front = self.dialog or self.window
        self._activate(front)
        return QApplication.focusWidget() or front

    def _activate(self, widget):
        if not widget.isActiveWindow() or QApplication.activeWindow() is not widget:
            widget.activateWindow()
            self.wait(lambda: QApplication.activeWindow() is widget)


def _flush():
    for _ in range(2):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(autouse=True)
def nothing_leaks(qapp):
    threads, children = set(threading.enumerate()), set(multiprocessing.active_children())
    widgets = set(qapp.topLevelWidgets())
    gc.disable()  # as in the app: Qt's objects must not be destroyed on a worker thread
    yield
    forget_pictures()
    for thread in threading.enumerate():
        if thread.name == "promview loader":  # each ends by itself, with the piece in hand
            thread.join(PATIENCE_MS / 1000)
    _flush()
    gc.collect()
    gc.enable()
    _flush()
    assert not set(qapp.topLevelWidgets()) - widgets
    assert not set(threading.enumerate()) - threads
    assert not set(multiprocessing.active_children()) - children


@pytest.fixture
def learning():
    """Lets the window learn, which takes a child process and seconds."""


@pytest.fixture
def finding_frames():
    """Lets the window look for a quadrat's frame unasked, at a moment of its own."""


@pytest.fixture
def surveyor(qtbot, nothing_leaks, monkeypatch, request):
    """At the start page."""
    monkeypatch.setattr("promview.ui.shell.workspace.WATCH_AFTER_MS", 0)
    if "learning" not in request.fixturenames:
        monkeypatch.setattr(Learning, "busy", False)
    soon = 0 if "finding_frames" in request.fixturenames else 10 * PATIENCE_MS
    monkeypatch.setattr("promview.ui.pages.review.frame_panel.FIRST_SEARCH_MS", soon)
    apply_theme()
    someone = Surveyor(qtbot)
    yield someone
    someone.quit()


@pytest.fixture
def reviewer(surveyor, plots):
    """At the review page of `plots`, counted."""
    with open_survey(plots.folder) as survey:
        count_survey(survey, plots.choice())
    surveyor.open(plots.folder)
    return surveyor
